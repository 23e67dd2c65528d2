//! A sparse matrix times a matrix or column that has every entry.

use std::ops::Range;

use semilink_algebra::semiring::Kernels;
use semilink_algebra::{Element, Result, Semiring};
use semilink_kernel::{Filler, Isa, check_entries, lanes};

use crate::csr::columns::caches_spanned;
use crate::csr::tasks::Tasks;
use crate::csr::{Cells, Compressed, Csr, Pattern, Values};

/// How many entries ahead the right operand is fetched.
const AHEAD: usize = 24;

/// A vector's values are fetched ahead once they span this many caches. Below that, the CPU hides the misses itself.
const FAR_APART: usize = 4;

/// Where rows are this short, the end of a loop would be mispredicted. So a float semiring takes
/// this many entries whichever rows they are in, and then picks the sum that it wants.
const UNROLLED: usize = 4;

struct Operands<'a, L, R, S> {
    rows: &'a Compressed,
    values: Values<'a, L>,
    dense: &'a [R],
    width: usize,
    semiring: &'a S,
}

impl<T: Element> Csr<T> {
    /// An empty row gives the semiring's zeros if `fills`, and otherwise no entries.
    pub(super) fn times_full<U: Element, S: Semiring<T, U>>(
        &self,
        other: &Csr<U>,
        fills: bool,
        semiring: &S,
    ) -> Result<Csr<S::Output>> {
        let (width, dense) = (other.pattern.cols(), other.expanded_values()?);
        let (rows, pattern) = rows_and_result(&self.pattern, width, fills, size_of::<S::Output>())?;
        let operands = Operands { rows: &rows, values: self.values(), dense: &dense, width, semiring };
        let tasks = Tasks::new(rows.rows(), &|row| rows.offsets()[row].saturating_mul(width.div_ceil(4)) / 2);
        let values = tasks.fill(&|rows| rows.len() * width, &|rows, out| {
            if width == 1 {
                operands.times_vector(rows, out);
            } else if const { matches!(S::KERNELS, Kernels::Full) } {
                Isa::current().vectorize(
                    #[inline(always)]
                    || operands.times_panels(rows, out),
                );
            } else {
                operands.times_matrix(rows, out);
            }
            Ok(())
        })?;
        Ok(if fills { Csr::sharing(pattern, values.into()) } else { Csr::new(pattern, values) })
    }
}

/// The rows that are to be multiplied, and the pattern that their results make.
fn rows_and_result(left: &Pattern, width: usize, fills: bool, value_bytes: usize) -> Result<(Compressed, Pattern)> {
    let rows = left.compressed()?;
    let line = if fills { None } else { Some(rows.used_line()?).filter(|line| !line.is_complete()) };
    check_entries(line.as_ref().map_or(left.rows(), Pattern::nnz) as u128 * width as u128, value_bytes)?;
    let Some(line) = line else { return Ok((rows, Pattern::full(left.rows(), width))) };
    let used = line.compressed()?;
    let result = match width {
        1 => line.transpose()?,
        _ => Pattern::full(used.nnz(), width).with_rows_at(used.indices(), left.rows())?,
    };
    Ok((Pattern::from(rows).with_only_rows(used.indices())?.compressed()?, result))
}

impl<L: Element, R: Element, S: Semiring<L, R>> Operands<'_, L, R, S> {
    /// What a row's sums start from.
    #[inline(always)]
    fn start(&self, entries: &Range<usize>) -> S::Output {
        if entries.is_empty() { self.semiring.zero() } else { self.semiring.start() }
    }

    #[inline(always)]
    fn fetch_ahead(&self, entry: usize, width: usize) {
        if let Some(&col) = self.rows.indices().get(entry + AHEAD) {
            lanes::prefetch(self.dense.as_ptr().wrapping_add(col as usize * width), width.min(64));
        }
    }

    fn times_vector(&self, rows: Range<usize>, out: &mut Filler<'_, S::Output>) {
        let (&Self { values, dense, semiring, .. }, cols) = (self, self.rows.indices());
        let offsets = &self.rows.offsets()[rows.start..=rows.end];
        let rest = move |mut sum, entries: Range<usize>| {
            for (&col, entry) in cols[entries.clone()].iter().zip(entries) {
                sum = semiring.mul_add(sum, values[entry].clone(), dense[col as usize].clone());
            }
            sum
        };
        if let Some(values) = values.as_slice()
            && let Some(later) = cols.get(AHEAD..offsets[rows.len()] + AHEAD)
            && caches_spanned::<R>(&cols[offsets[0]..offsets[rows.len()]]) >= FAR_APART
        {
            return out.extend_with(rows.len(), move |row| {
                let entries = offsets[row]..offsets[row + 1];
                let pairs = cols[entries.clone()].iter().zip(&values[entries.clone()]);
                pairs.zip(&later[entries.clone()]).fold(self.start(&entries), |sum, ((&col, value), &later)| {
                    lanes::prefetch_line(dense.as_ptr().wrapping_add(later as usize));
                    semiring.mul_add(sum, value.clone(), dense[col as usize].clone())
                })
            });
        }
        if const { !matches!(S::KERNELS, Kernels::Generic) }
            && let Some(values) = values.as_slice()
            && offsets[rows.len()] - offsets[0] <= UNROLLED * rows.len()
            && offsets[rows.len()] + UNROLLED <= cols.len()
        {
            return out.extend_with(rows.len(), move |row| {
                let (start, end, mut sum) = (offsets[row], offsets[row + 1], semiring.start());
                let (cols, values) = (&cols[start..start + UNROLLED], &values[start..start + UNROLLED]);
                let sums: [_; UNROLLED + 1] = lanes::from_fn(|terms| {
                    let Some(i) = terms.checked_sub(1) else { return semiring.zero() };
                    sum = semiring.mul_add(sum.clone(), values[i].clone(), dense[cols[i] as usize].clone());
                    sum.clone()
                });
                sums.get(end - start).cloned().unwrap_or_else(|| rest(sum, start + UNROLLED..end))
            });
        }
        let Some(values) = values.as_slice().and_then(|values| values.get(..cols.len())) else {
            return out.extend_with(rows.len(), move |row| {
                rest(self.start(&(offsets[row]..offsets[row + 1])), offsets[row]..offsets[row + 1])
            });
        };
        out.extend_with(rows.len(), move |row| {
            let entries = offsets[row]..offsets[row + 1];
            let pairs = cols[entries.clone()].iter().zip(&values[entries.clone()]);
            pairs.fold(self.start(&entries), |sum, (&col, value)| {
                semiring.mul_add(sum, value.clone(), dense[col as usize].clone())
            })
        });
    }

    fn times_matrix(&self, rows: Range<usize>, out: &mut Filler<'_, S::Output>) {
        let Self { values, dense, width, semiring, .. } = *self;
        for (done, entries) in rows.map(|row| self.rows.range(row)).enumerate() {
            out.extend_with(width, |_| self.start(&entries));
            let sums = &mut out.written()[done * width..];
            for entry in entries {
                self.fetch_ahead(entry, width);
                let factor = &values[entry];
                for (sum, value) in sums.iter_mut().zip(&dense[self.rows.indices()[entry] as usize * width..][..width])
                {
                    *sum = semiring.mul_add(sum.clone(), factor.clone(), value.clone());
                }
            }
        }
    }

    /// Like `times_matrix`, with the sums in registers.
    #[inline(always)]
    fn times_panels(&self, rows: Range<usize>, out: &mut Filler<'_, S::Output>) {
        for entries in rows.map(|row| self.rows.range(row)) {
            let mut first = 0;
            macro_rules! panels {
                ($($lanes:literal)*) => {$(
                    while self.width - first >= $lanes {
                        self.panel::<$lanes>(entries.clone(), first, out);
                        first += $lanes;
                    }
                )*};
            }
            panels!(32 16 8 4 2 1);
        }
    }

    #[inline(always)]
    fn panel<const N: usize>(&self, entries: Range<usize>, first: usize, out: &mut Filler<'_, S::Output>) {
        let mut sums: [_; N] = lanes::from_fn(|_| self.start(&entries));
        for (&col, entry) in self.rows.indices()[entries.clone()].iter().zip(entries) {
            if first == 0 {
                self.fetch_ahead(entry, self.width);
            }
            let row =
                self.dense[col as usize * self.width + first..].first_chunk().expect("the panel is inside the row");
            let factor = &self.values[entry];
            sums = self.semiring.mul_add_lanes(sums, lanes::from_fn(|_| factor.clone()), lanes::cloned(row));
            lanes::keep_loop();
        }
        out.extend_with(N, |lane| sums[lane].clone());
    }
}
