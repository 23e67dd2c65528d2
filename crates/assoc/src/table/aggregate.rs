//! One value for each group of a column's cells.

use std::cmp::Ordering;

use semilink_algebra::{Complex, Element, Error, Result, Set};
use semilink_kernel::{Buffer, check_memory, l2_cache_bytes, lanes, parallel, scatter};
use semilink_sparse::csr::{NONE, in_pieces, tabulate};

use super::ranks::Ranks;
use super::select::those;
use super::{Aggregate, Column, ColumnType, Data, Listed};

/// A sum of floats that carries what its rounding lost, so that its error does not grow with its length.
#[derive(Clone, Copy, Default)]
struct FloatSum {
    sum: f64,
    lost: f64,
}

impl FloatSum {
    #[inline]
    fn plus(self, term: f64) -> Self {
        let sum = self.sum + term;
        let taken = sum - self.sum;
        Self { sum, lost: self.lost + ((self.sum - (sum - taken)) + (term - taken)) }
    }

    fn merged(self, other: Self) -> Self {
        Self { lost: self.lost + other.lost, ..self }.plus(other.sum)
    }

    fn total(self) -> f64 {
        if self.lost.is_finite() { self.sum + self.lost } else { self.sum }
    }
}

/// Rows by their ranks.
pub(super) struct Groups {
    ranks: Ranks,
    /// For each rank, how many rows have it and the first of those.
    members: Buffer<(u32, u32)>,
    /// The ranks that are groups, unless all are.
    used: Option<Vec<u32>>,
}

/// How many rows ahead a total is fetched, where they do not fit the cache.
const AHEAD: usize = 32;

/// How many rows are worth totals of their own.
fn share(rows: usize, ranks: usize) -> usize {
    (8 * ranks).max(1 << 16).max(rows.div_ceil(16))
}

/// For each rank, `step` of its rows in order, from `start`. Shares of the rows that depend on their number
/// alone each have totals of their own, which `merge` puts together in order.
fn fold<A: Element + Copy>(
    Ranks { of_row, count }: &Ranks,
    start: A,
    step: impl Fn(A, usize) -> A + Sync,
    merge: impl Fn(A, A) -> A + Sync,
) -> Result<Buffer<A>> {
    let share = share(of_row.len(), *count);
    let mut shares: Vec<_> = parallel::chunks(0..of_row.len(), share).map(|rows| (rows, Buffer::scratch(0))).collect();
    parallel::run_parts(parallel::threads_for(2 * of_row.len()), &mut shares, |shares| {
        for (rows, totals) in shares {
            *totals = Buffer::filled(*count, start)?;
            let (totals, ranks, first) = (&mut totals[..], &of_row[rows.clone()], rows.start);
            let later = ranks.get(AHEAD..).filter(|_| size_of_val(totals) > 2 * l2_cache_bytes()).unwrap_or_default();
            scatter::for_each(
                ranks,
                u32::clone,
                #[inline(always)]
                |i, rank| {
                    if let Some(&rank) = later.get(i) {
                        lanes::prefetch_line(totals.as_ptr().wrapping_add(rank as usize));
                    }
                    totals[rank as usize] = step(totals[rank as usize], first + i);
                },
            );
        }
        Result::<()>::Ok(())
    })?;
    if let [(_, only)] = &mut shares[..] {
        return Ok(std::mem::replace(only, Buffer::scratch(0)));
    }
    tabulate(*count, |rank| shares.iter().map(|(_, totals)| totals[rank]).reduce(&merge).unwrap_or(start))
}

/// What gives a cell's value unless it is blank, without a look at the column's type.
fn reader<T: Copy + Sync>(listed: &Listed<T>) -> impl Fn(usize) -> Option<T> + Sync + Copy {
    let (values, present) = (&listed.values[..], listed.present.as_ref().map(|present| &present[..]));
    move |row| present.is_none_or(|present| present[row]).then(|| values[row])
}

impl Groups {
    /// If `is_whole`, there is one group even of no rows.
    pub fn new(mut ranks: Ranks, is_whole: bool) -> Result<Self> {
        ranks.count = ranks.count.max(is_whole.into());
        let merge = |a: (u32, u32), b: (u32, u32)| (a.0 + b.0, a.1.min(b.1));
        let members = fold(&ranks, (0, NONE), |so_far, row| merge(so_far, (1, row as u32)), merge)?;
        let has_gaps = !is_whole && members.iter().any(|&(rows, _)| rows == 0);
        Ok(Self { used: has_gaps.then(|| those(ranks.count, |rank| members[rank].0 > 0)).transpose()?, ranks, members })
    }

    pub fn len(&self) -> usize {
        self.used.as_ref().map_or(self.ranks.count, Vec::len)
    }

    /// Whether the groups are so many that one thread makes all the totals of a column.
    pub fn are_many(&self) -> bool {
        share(self.ranks.of_row.len(), self.ranks.count) >= self.ranks.of_row.len()
    }

    #[inline]
    fn rank_of(&self, group: usize) -> usize {
        self.used.as_ref().map_or(group, |used| used[group] as usize)
    }

    fn each<U: Send>(&self, f: impl Fn(usize) -> U + Sync) -> Result<Buffer<U>> {
        tabulate(self.len(), |group| f(self.rank_of(group)))
    }

    pub fn first_rows(&self) -> Result<Buffer<u32>> {
        self.each(|rank| self.members[rank].1)
    }

    pub fn sizes(&self) -> Result<Column> {
        Ok(Data::Integer(self.each(|rank| self.members[rank].0.into())?.into()).into())
    }

    /// For each rank, its cells that are not blank.
    fn counts(&self, column: &Column) -> Result<Buffer<u32>> {
        if column.count() == column.len() {
            return tabulate(self.ranks.count, |rank| self.members[rank].0);
        }
        fold(&self.ranks, 0, |count, row| count + u32::from(!column.is_blank(row)), |a, b| a + b)
    }

    /// The row whose cell `beats` all the earlier ones of its group.
    fn winners<T: Element + Copy>(
        &self,
        cell: impl Fn(usize) -> Option<T> + Sync,
        beats: impl Fn(T, T) -> bool + Sync,
    ) -> Result<Buffer<u32>> {
        let merge = |earlier: Option<(T, u32)>, later: Option<(T, u32)>| match (earlier, later) {
            (Some(old), Some(new)) if !beats(new.0, old.0) => earlier,
            _ => later.or(earlier),
        };
        let best = fold(&self.ranks, None, |best, row| merge(best, cell(row).map(|value| (value, row as u32))), merge)?;
        self.each(|rank| best[rank].map_or(NONE, |(_, row)| row))
    }

    fn extremes(&self, column: &Column, wanted: Ordering) -> Result<Buffer<u32>> {
        column.check_order()?;
        match column.data() {
            Data::Integer(listed) => self.winners(reader(listed), |new, old| new.cmp(&old) == wanted),
            Data::Float(listed) => self.winners(reader(listed), |new, old| {
                !old.is_nan() && new.partial_cmp(&old).is_none_or(|order| order == wanted)
            }),
            _ => {
                let ranks = column.loose_ranks()?.of_row;
                self.winners(|row| Some(ranks[row]).filter(|&rank| rank != NONE), |new, old| new.cmp(&old) == wanted)
            }
        }
    }

    fn float_sums(&self, cell: impl Fn(usize) -> Option<f64> + Sync) -> Result<Buffer<FloatSum>> {
        fold(
            &self.ranks,
            FloatSum::default(),
            |sum, row| cell(row).map_or(sum, |term| sum.plus(term)),
            FloatSum::merged,
        )
    }

    fn sums(&self, column: &Column, are_means: bool) -> Result<Data> {
        let counts = self.counts(column)?;
        let (present, divisor) =
            (self.each(|rank| counts[rank] > 0)?, |rank: usize| if are_means { counts[rank].into() } else { 1.0 });
        Ok(match column.data() {
            Data::Bool(_) => return self.sums(&column.widened(ColumnType::Integer)?, are_means),
            Data::Integer(listed) => {
                let cell = reader(listed);
                let sums = fold(&self.ranks, 0i128, |sum, row| sum + i128::from(cell(row).unwrap_or(0)), |a, b| a + b)?;
                if are_means {
                    Data::Float(Listed::new(self.each(|rank| sums[rank] as f64 / divisor(rank))?, present))
                } else if sums.iter().all(|&sum| i64::try_from(sum).is_ok()) {
                    Data::Integer(Listed::new(self.each(|rank| sums[rank] as i64)?, present))
                } else {
                    return Err(Error::overflow("sum"));
                }
            }
            Data::Float(listed) => {
                let sums = self.float_sums(reader(listed))?;
                Data::Float(Listed::new(self.each(|rank| sums[rank].total() / divisor(rank))?, present))
            }
            Data::Complex(listed) => {
                let cell = reader(listed);
                let (re, im) =
                    (self.float_sums(|row| Some(cell(row)?.re))?, self.float_sums(|row| Some(cell(row)?.im))?);
                Data::Complex(Listed::new(
                    self.each(|rank| Complex::new(re[rank].total(), im[rank].total()) / divisor(rank))?,
                    present,
                ))
            }
            _ if column.count() == 0 => Column::blanks(ColumnType::Float, self.len())?.into_data(),
            _ => return Err(Error::undefined(if are_means { "a mean" } else { "a sum" }, column.column_type())),
        })
    }

    /// `summary` of the distinct ones of `ranks` in each group's rows, in order.
    fn of_distinct<U: Send>(&self, ranks: &[u32], summary: impl Fn(&[u32]) -> U + Sync) -> Result<Buffer<U>> {
        let runs = Ranks::runs(&self.ranks.of_row, self.ranks.count)?;
        in_pieces(self.len(), 16 * ranks.len().div_ceil(self.len().max(1)).max(1), &|groups, out| {
            let mut own = Vec::new();
            for group in groups {
                own.clear();
                own.extend(
                    runs.of(self.rank_of(group)).iter().map(|&row| ranks[row as usize]).filter(|&rank| rank != NONE),
                );
                own.sort_unstable();
                own.dedup();
                out.push(summary(&own));
            }
        })
    }

    fn sets(&self, column: &Column) -> Result<Data> {
        let (ranks, counts) = (column.ranks()?, self.counts(column)?);
        let Data::Set(sets) = column.take(&ranks.first_rows()?)?.converted(ColumnType::Set)?.into_data() else {
            unreachable!("they were converted")
        };
        check_memory(column.len() as u128, 16)?;
        let union = |ranks: &[u32]| {
            let members = ranks.iter().map(|&rank| sets.values[rank as usize].members()).collect::<Option<Vec<_>>>();
            members.map_or_else(Set::universe, |members| members.concat().into_iter().collect())
        };
        Ok(Data::Set(Listed::new(self.of_distinct(&ranks.of_row, union)?, self.each(|rank| counts[rank] > 0)?)))
    }

    pub fn aggregate(&self, column: &Column, aggregate: Aggregate) -> Result<Column> {
        let present = |row: usize| (!column.is_blank(row)).then_some(());
        Ok(Column::from(match aggregate {
            Aggregate::Count => {
                let counts = self.counts(column)?;
                Data::Integer(self.each(|rank| counts[rank].into())?.into())
            }
            Aggregate::CountDistinct => {
                Data::Integer(self.of_distinct(&column.loose_ranks()?.of_row, |ranks| ranks.len() as i64)?.into())
            }
            Aggregate::Sum | Aggregate::Mean => self.sums(column, aggregate == Aggregate::Mean)?,
            Aggregate::Min => return column.take(&self.extremes(column, Ordering::Less)?),
            Aggregate::Max => return column.take(&self.extremes(column, Ordering::Greater)?),
            Aggregate::First | Aggregate::Last => {
                return column.take(&self.winners(present, |(), ()| aggregate == Aggregate::Last)?);
            }
            Aggregate::Set => self.sets(column)?,
        }))
    }
}
