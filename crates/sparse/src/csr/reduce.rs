//! Reducing the entries: all together, by row or by column.

use std::ops::Range;

use semilink_algebra::reduction::{Sum, finish_checked, total_of};
use semilink_algebra::{Element, Reduction, Result};
use semilink_kernel::{Buffer, parallel};

use super::bitmap::Bitmap;
use super::tasks::{Tasks, WORK_PER_TASK, in_pieces};
use super::{Compressed, Csr, Pattern, tabulate};

/// The most sets of column totals, each of which one thread can fill.
const MOST_PARTS: usize = 16;

/// A single row, with an entry for each of `len` things for which `is_used` holds.
fn line_where(len: usize, is_used: impl Fn(usize) -> bool + Sync) -> Result<Pattern> {
    let words = in_pieces(len.div_ceil(64), 64, &|words, out| {
        for first in words.map(|word| 64 * word) {
            out.push((first..len.min(first + 64)).fold(0, |word, i| word | u64::from(is_used(i)) << (i % 64)));
        }
    })?;
    Ok(Pattern::from_bitmap(1, len, Bitmap::new(words)?))
}

/// The number of entries before a column of a single row that `line_where` made.
fn entries_before(line: &Pattern, col: usize) -> usize {
    match line.form() {
        super::Form::Bitmap(bitmap) => bitmap.rank(col),
        _ => unreachable!("the line is a bitmap"),
    }
}

impl Compressed {
    /// A single row, with an entry for each row here that has any.
    pub(super) fn used_line(&self) -> Result<Pattern> {
        let offsets = self.offsets();
        line_where(self.rows(), |row| offsets[row] < offsets[row + 1])
    }

    /// Consecutive parts of the entries, each with the columns that it spans. There are as many
    /// as leave their totals a small share of the work.
    fn parts(&self) -> Result<Vec<(Range<usize>, Range<usize>)>> {
        let indices = self.indices();
        if indices.len() < MOST_PARTS * WORK_PER_TASK {
            return Ok(vec![(0..indices.len(), 0..self.cols())]);
        }
        let shares: Vec<_> = parallel::chunks(0..indices.len(), indices.len().div_ceil(MOST_PARTS)).collect();
        let spans = in_pieces(shares.len(), indices.len() / MOST_PARTS, &|numbers, out| {
            numbers.for_each(|number| out.push(span_of(&indices[shares[number].clone()], self.cols())));
        })?;
        let mut parts: Vec<_> = shares.into_iter().zip(spans.iter().cloned()).collect();
        while parts.iter().map(|(_, cols)| cols.len()).sum::<usize>() > self.cols() + indices.len() / 4 {
            let joined = parts.chunks(2).map(|pair| {
                let (first, last) = (&pair[0], &pair[pair.len() - 1]);
                (first.0.start..last.0.end, first.1.start.min(last.1.start)..first.1.end.max(last.1.end))
            });
            parts = joined.collect();
        }
        Ok(parts)
    }
}

/// A range that has all of `indices`, which are below `cols`.
fn span_of(indices: &[u32], cols: usize) -> Range<usize> {
    let (mut low, mut high) = (u32::MAX, 0);
    for block in indices.chunks(4096) {
        (low, high) = semilink_kernel::Isa::current().vectorize(
            #[inline(always)]
            || block.iter().fold((low, high), |(low, high), &col| (low.min(col), high.max(col))),
        );
        if (high - low) as usize > cols / 4 * 3 {
            return 0..cols;
        }
    }
    low as usize..high as usize + 1
}

/// The totals of the columns from `first` on, over one part of the entries.
struct Totals<T> {
    first: usize,
    is_used: Buffer<bool>,
    totals: Buffer<T>,
}

impl<T> Totals<T> {
    #[inline(always)]
    fn get(&self, col: usize) -> Option<&T> {
        let place = col.wrapping_sub(self.first);
        self.is_used.get(place).is_some_and(|&is_used| is_used).then(|| &self.totals[place])
    }
}

impl Pattern {
    /// A single row, with the number of entries of each row, or else each column, that has any.
    pub fn counts(&self, rowwise: bool) -> Result<Csr<i64>> {
        if !rowwise {
            return Csr::uniform(self.clone(), true).reduce_cols(&Sum);
        }
        let (rows, used) = (self.compressed()?, self.used_rows()?);
        let counts = tabulate(used.len(), |i| rows.range(used[i] as usize).len() as i64)?;
        Ok(Csr::new(Self::single_row(self.rows(), used), counts))
    }
}

impl<T: Element> Csr<T> {
    /// One value for all the entries. `reduction` must be commutative.
    pub fn reduce_all<R: Reduction<T>>(&self, reduction: &R) -> Result<R::Output> {
        semilink_program::reduce::reduce_all(&self.value_vector(), reduction)
    }

    /// A single row, with one value for each row, or else each column, that has entries. Each
    /// value merges its entries in order, and is grouped by the pattern alone.
    pub fn reduce_axis<R: Reduction<T>>(&self, rowwise: bool, reduction: &R) -> Result<Csr<R::Output>> {
        if rowwise { self.reduce_rows(reduction) } else { self.reduce_cols(reduction) }
    }

    fn reduce_rows<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let (rows, values) = (self.pattern.compressed()?, self.values());
        let (line, offsets) = (rows.used_line()?, rows.offsets());
        let totals = Tasks::new(rows.rows(), &|row| offsets[row] / 4).fill(
            &|rows| entries_before(&line, rows.end) - entries_before(&line, rows.start),
            &|rows, out| {
                for bounds in offsets[rows.start..=rows.end].windows(2).filter(|bounds| bounds[0] < bounds[1]) {
                    let total = total_of(reduction, bounds[0]..bounds[1], &|entry| values[entry].clone());
                    out.push(finish_checked(reduction, total)?);
                }
                Ok(())
            },
        )?;
        Ok(Csr::new(line, totals))
    }

    fn reduce_cols<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let (rows, values) = (self.pattern.compressed()?, self.values());
        if values.is_empty() {
            return Ok(Csr::new(Pattern::single_row(rows.cols(), Vec::new()), Buffer::from(Vec::new())));
        }
        let term = |entry: usize| reduction.widen(reduction.lift(values[entry].clone()));
        let parts = rows.parts()?;
        let threads = parallel::threads_for(4 * values.len());
        let tasks = Tasks { ranges: parallel::chunks(0..parts.len(), 1).collect(), threads, work: values.len() };
        let parts = tasks.fill(&Range::len, &|number, out| {
            let (entries, cols) = parts[number.start].clone();
            let start = reduction.zero_lane().map_or_else(|| term(0), |zero| reduction.widen(zero));
            let (mut is_used, mut totals) = (Buffer::filled(cols.len(), false)?, Buffer::filled(cols.len(), start)?);
            for entries in parallel::chunks(entries, 1 << 20) {
                parallel::check_cancelled()?;
                let (is_used, totals) = (&mut is_used[..cols.len()], &mut totals[..cols.len()]);
                for (&col, entry) in rows.indices()[entries.clone()].iter().zip(entries) {
                    let place = col as usize - cols.start;
                    let goes_on = std::mem::replace(&mut is_used[place], true) | reduction.zero_lane().is_some();
                    let total = &mut totals[place];
                    *total = if goes_on { reduction.combine(total.clone(), term(entry)) } else { term(entry) };
                }
            }
            out.push(Totals { first: cols.start, is_used, totals });
            Ok(())
        })?;
        joined(&parts, rows.cols(), &|cols, parts, out| {
            for col in cols {
                let found = parts.iter().filter_map(|part| part.get(col).cloned());
                if let Some(total) = found.reduce(|left, right| reduction.combine(left, right)) {
                    out.push(finish_checked(reduction, total)?);
                }
            }
            Ok(())
        })
    }
}

type Finish<'a, T, O> =
    dyn Fn(Range<usize>, &[&Totals<T>], &mut semilink_kernel::Filler<'_, O>) -> Result<()> + Sync + 'a;

/// `finish` gets some columns, and the parts that span any of them.
fn joined<T: Element, O: Element>(parts: &[Totals<T>], cols: usize, finish: &Finish<'_, T, O>) -> Result<Csr<O>> {
    let mut is_used = Buffer::filled(cols, false)?;
    for part in parts {
        is_used[part.first..].iter_mut().zip(part.is_used.iter()).for_each(|(any, &is_used)| *any |= is_used);
    }
    let line = line_where(cols, |col| is_used[col])?;
    let totals = Tasks::new(cols, &|_| 0).fill(
        &|cols| entries_before(&line, cols.end) - entries_before(&line, cols.start),
        &|cols, out| {
            let spans = |part: &&Totals<T>| part.first < cols.end && cols.start < part.first + part.totals.len();
            finish(cols.clone(), &parts.iter().filter(spans).collect::<Vec<_>>(), out)
        },
    )?;
    Ok(Csr::new(line, totals))
}
