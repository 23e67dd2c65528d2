//! Reducing the entries: all together, or by row.

use std::hint::select_unpredictable;

use semilink_algebra::reduction::{Sum, total_of};
use semilink_algebra::{Element, Error, Reduction, Result};
use semilink_kernel::{Filler, Isa, lanes};

use super::bitmap::Bitmap;
use super::tasks::{Tasks, in_pieces};
use super::{Compressed, Csr, Pattern, tabulate};

/// A float sum takes this many entries of a row at a time, with zeros past its end.
const LANES: usize = 8;

/// Where rows are this short, it adds this many whichever rows they are in, and picks the sum that it wants.
const SHORT: usize = 4;

/// A single row, with an entry for each of `len` things that `mark` gives a 1. It takes the first of some.
pub(super) fn line_where(len: usize, mark: impl Fn(usize, &mut [u8]) + Sync) -> Result<Pattern> {
    let words = in_pieces(len.div_ceil(64), 64, &|words, out| {
        for first in words.map(|word| 64 * word) {
            let mut bytes = [0; 64];
            mark(first, &mut bytes[..(len - first).min(64)]);
            out.push(lanes::bits_of(bytes));
        }
    })?;
    Ok(Pattern::from_bitmap(1, len, Bitmap::new(words)?))
}

/// The number of entries before a column of a single row that `line_where` made.
pub(super) fn entries_before(line: &Pattern, col: usize) -> usize {
    match line.form() {
        super::Form::Bitmap(bitmap) => bitmap.rank(col),
        _ => unreachable!("the line is a bitmap"),
    }
}

impl Compressed {
    /// A single row, with an entry for each row here that has any.
    pub(super) fn used_line(&self) -> Result<Pattern> {
        let offsets = self.offsets();
        line_where(self.rows(), |first, marks| {
            let bounds = offsets[first..].iter().zip(&offsets[first + 1..]);
            marks
                .iter_mut()
                .zip(bounds)
                .for_each(|(mark, (start, end))| *mark = (start.wrapping_sub(*end) >> (usize::BITS - 1)) as u8);
        })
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

    /// A single row, with one value for each row, or else each column, that has entries. Only a
    /// float sum changes the order of its terms, and the number of threads changes nothing.
    pub fn reduce_axis<R: Reduction<T>>(&self, rowwise: bool, reduction: &R) -> Result<Csr<R::Output>> {
        if rowwise { self.reduce_rows(reduction) } else { self.reduce_cols(reduction) }
    }

    fn reduce_rows<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let (rows, values) = (self.pattern.compressed()?, self.values());
        let (line, offsets) = (rows.used_line()?, rows.offsets());
        let totals = Tasks::new(rows.rows(), &|row| offsets[row] / 4).fill(
            &|rows| entries_before(&line, rows.end) - entries_before(&line, rows.start),
            &|rows, out| {
                let offsets = &offsets[rows.start..=rows.end];
                if const { size_of::<R::Total>() <= 8 }
                    && let (Some(zero), Some(values)) = (reduction.zero_lane(), values.as_slice())
                {
                    let zero = reduction.widen(zero);
                    if offsets[rows.len()] - offsets[0] <= SHORT * rows.len() {
                        return write_rows(reduction, offsets, out, move |start, end| {
                            unrolled(reduction, &values[start..], end - start)
                        });
                    }
                    return Isa::current().vectorize(
                        #[inline(always)]
                        || {
                            write_rows(
                                reduction,
                                offsets,
                                out,
                                #[inline(always)]
                                move |start, end| in_lanes(reduction, zero.clone(), &values[start..], end - start),
                            )
                        },
                    );
                }
                write_rows(reduction, offsets, out, |start, end| {
                    total_of(reduction, start..end, &move |entry| values[entry].clone())
                })
            },
        )?;
        Ok(Csr::new(line, totals))
    }
}

/// Appends the finished `total` of the entries of each row that has any.
#[inline(always)]
fn write_rows<T, R: Reduction<T>>(
    reduction: &R,
    offsets: &[usize],
    out: &mut Filler<'_, R::Output>,
    total: impl Fn(usize, usize) -> R::Total,
) -> Result<()> {
    let (mut starts, mut all_fit) = ([0; 512], true);
    for first in (0..offsets.len() - 1).step_by(starts.len() - 1) {
        // Empty rows are left out first, since a branch on them would be mispredicted.
        let (block, mut count) = (&offsets[first..offsets.len().min(first + starts.len())], 0);
        starts[0] = block[0];
        for bounds in block.windows(2) {
            count += usize::from(bounds[0] < bounds[1]);
            starts[count % 512] = bounds[1];
        }
        out.extend_with(
            count,
            #[inline(always)]
            |row| {
                let total = total(starts[row % 512], starts[(row + 1) % 512]);
                all_fit &= reduction.fits(&total);
                reduction.finish(total)
            },
        );
    }
    if all_fit { Ok(()) } else { Err(Error::overflow(R::NAME)) }
}

/// The total of the first `len` of `values`. Up to [`SHORT`] take no branch.
#[inline(always)]
fn unrolled<T: Element, R: Reduction<T>>(reduction: &R, values: &[T], len: usize) -> R::Total {
    let (Some(block), ..=SHORT) = (values.first_chunk::<SHORT>(), len) else {
        return total_of(reduction, 0..len, &|entry| values[entry].clone());
    };
    let totals: [_; SHORT] = lanes::from_fn(|last| total_of(reduction, 0..last + 1, &|entry| block[entry].clone()));
    totals[(len - 1) % SHORT].clone()
}

/// Like [`unrolled`], in a vector register. Up to [`LANES`] take no branch.
#[inline(always)]
fn in_lanes<T: Element, R: Reduction<T>>(reduction: &R, zero: R::Total, values: &[T], len: usize) -> R::Total {
    let whole = (len - 1) / LANES * LANES;
    let (Some(last), ..=4096) = (values[whole..].first_chunk::<LANES>(), len) else {
        return total_of(reduction, 0..len, &|entry| values[entry].clone());
    };
    let (term, rest) =
        (|value: &T| reduction.widen(reduction.lift(value.clone())), lanes::opaque((len - whole) as isize));
    let mut totals: [_; LANES] =
        lanes::from_fn(|lane| select_unpredictable((lane as isize) < rest, term(&last[lane]), zero.clone()));
    lanes::keep_in_memory(&mut totals);
    for block in values[..whole].as_chunks::<LANES>().0 {
        totals = lanes::zip(totals, lanes::from_fn(|lane| term(&block[lane])), |a, b| reduction.combine(a, b));
        lanes::keep_loop();
    }
    lanes::keep_in_memory(&mut totals);
    lanes::fold_pairwise(totals, |a, b| reduction.combine(a, b))
}
