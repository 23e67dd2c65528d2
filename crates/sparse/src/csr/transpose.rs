//! Exchanging rows and columns.

use std::ops::Range;

use semilink_algebra::{Element, Result};
use semilink_kernel::{parallel, scatter};
use semilink_program::{Order, Strided};

use super::assemble::{Extent, Outline};
use super::distribute::distribute;
use super::tasks::{Tasks, accumulate, in_pieces};
use super::{Cells, Compressed, Csr, Form, Operand, Pattern, Plan};

impl Pattern {
    pub(super) fn transposed(&self) -> Result<Self> {
        Ok(match self.form() {
            Form::Full => Self::full(self.cols(), self.rows()),
            Form::Bitmap(bitmap) if self.is_line() => Self::from_bitmap(self.cols(), self.rows(), bitmap.clone()),
            _ if self.cols() == 1 => Self::single_row(self.rows(), self.used_rows()?),
            _ if self.rows() == 1 => {
                Self::full(self.nnz(), 1).with_rows_at(self.compressed()?.indices(), self.cols())?
            }
            _ => Csr::uniform(self.clone(), ()).scattered(|_| ())?.pattern,
        })
    }
}

/// About this many entries are dealt into their columns at a time, if they lie close together.
const LOCAL: usize = 24 * 1024;
const BLOCK: usize = 1024;

/// Ranges of columns, each with the entries among which all its own lie, unless those overlap much.
fn bands(rows: &Compressed) -> Result<Option<(usize, Vec<Range<usize>>)>> {
    let (indices, count) = (rows.indices(), rows.nnz().max(rows.cols()).div_ceil(LOCAL));
    let width = rows.cols().div_ceil(count.max(1)).max(1);
    let bands_of = |block: usize| {
        let cols =
            super::columns::span_of(&indices[block * BLOCK..indices.len().min((block + 1) * BLOCK)], rows.cols());
        cols.start / width..cols.end.div_ceil(width)
    };
    let (blocks, mut spans) = (indices.len().div_ceil(BLOCK), vec![0..0; rows.cols().div_ceil(width)]);
    if (0..blocks).step_by(blocks / 4 + 1).any(|block| bands_of(block).len() > 4) {
        return Ok(None);
    }
    let met = in_pieces(blocks, BLOCK, &|blocks, out| blocks.for_each(|block| out.push(bands_of(block))))?;
    if met.iter().map(Range::len).sum::<usize>() > 3 * blocks {
        return Ok(None);
    }
    for (block, bands) in met.iter().enumerate() {
        for span in &mut spans[bands.clone()] {
            *span = if span.end == 0 { block * BLOCK } else { span.start }..indices.len().min((block + 1) * BLOCK);
        }
    }
    Ok((spans.iter().map(Range::len).sum::<usize>() <= 3 * indices.len()).then_some((width, spans)))
}

/// The transpose of a matrix that has [`bands`].
fn by_bands(rows: &Compressed, width: usize, spans: Vec<Range<usize>>) -> Plan<'_> {
    let (ranges, work) = (parallel::chunks(0..rows.cols(), width).collect(), rows.nnz() + rows.cols());
    let tasks = Tasks { ranges, threads: parallel::threads_for(8 * work), work };
    Plan::new(Outline { tasks, bound: rows.nnz(), extent: Extent::Rows(rows.rows()) }, move |cols, piece, picks| {
        // Entries of other columns are counted and written after the last.
        let (span, others) = (spans[cols.start / width].clone(), cols.len());
        let next = piece.ends.spare(others + 1);
        next.fill(0);
        let key = |&col: &u32| (col as usize).wrapping_sub(cols.start).min(others);
        scatter::count(&rows.indices()[span.clone()], key, next);
        accumulate(next);
        let (count, mut numbers) = (next[others], [0; BLOCK]);
        let (indices, sources) = (piece.indices.spare(span.len()), picks.left.spare(span.len()));
        for entries in parallel::chunks(span, BLOCK) {
            rows.write_row_numbers(entries.clone(), &mut numbers[..entries.len()]);
            deal(&rows.indices()[entries.clone()], &numbers, entries.start, cols.start, next, indices, sources);
        }
        piece.ends.advance(others);
        piece.indices.advance(count);
        picks.left.advance(count);
        Ok(())
    })
}

/// Writes the row and number of each entry from `first` on to the next place of its column.
#[inline(never)]
fn deal(
    cols: &[u32],
    rows: &[u32],
    first: usize,
    first_col: usize,
    next: &mut [usize],
    indices: &mut [u32],
    sources: &mut [usize],
) {
    let (Some(others), sources) = (next.len().checked_sub(1), &mut sources[..indices.len()]) else { return };
    let (key, rows) = (|&col: &u32| (col as usize).wrapping_sub(first_col).min(others), &rows[..cols.len()]);
    scatter::deal(cols, key, next, |i, place| (indices[place], sources[place]) = (rows[i], first + i));
}

impl<T: Element> Csr<T> {
    pub(super) fn transposed(&self) -> Result<Self> {
        let (pattern, values) = (&self.pattern, &self.values[..]);
        if pattern.is_line() || values.len() <= 1 {
            Ok(self.with_pattern(pattern.transposed()?))
        } else if pattern.is_complete() {
            let by_columns = semilink_program::Layout::packed(&[pattern.cols(), pattern.rows()], Order::ColumnMajor)?;
            Self::from_tensor(&Strided::new(self.values.clone(), by_columns))
        } else {
            self.scattered(|entry| values[entry].clone())
        }
    }

    fn scattered(&self, value: impl Fn(usize) -> T + Sync) -> Result<Self> {
        let rows = self.pattern.compressed()?;
        if let Some((width, spans)) = bands(&rows)? {
            return self.picked(&by_bands(&rows, width, spans), Operand::Left);
        }
        let dealt =
            distribute(rows.cols(), rows.indices(), &|entries, out| rows.write_row_numbers(entries, out), value)?
                .dealt()?;
        Ok(Self::sharing(Compressed::new(rows.rows(), dealt.offsets, dealt.cols).into(), dealt.values.into()))
    }
}
