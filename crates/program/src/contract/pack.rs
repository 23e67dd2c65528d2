//! Copying a block of an operand into the order in which tiles read it.

use std::ops::Range;

use semilink_algebra::Element;
use semilink_kernel::{Buffer, Isa, lanes};

use super::matrix::Matrix;

/// How far packing looks ahead. Its rows are too short for the CPU to see them coming.
const ROWS_AHEAD: usize = 8;

/// The steps copied from one column before the next, when columns are what lies side by side.
const STEPS_AT_A_TIME: usize = 16;

/// A loaded block of one operand, cut into panels: of rows on the left, of columns on the right.
pub(super) struct Block<T> {
    pub range: Range<usize>,
    /// Panel after panel, each depth-major. Its last row or column is repeated to fill a tile.
    pub packed: Buffer<T>,
    /// Whether each panel has only values that the quick tiles can take.
    pub plain: Vec<bool>,
}

impl<T: Element> Block<T> {
    pub fn new() -> Self {
        Self { range: 0..0, packed: Buffer::scratch(0), plain: Vec::new() }
    }

    /// Packs columns `self.range` of `source` in panels of `panel`, padded to a multiple of `unit`,
    /// which divides `panel`.
    pub fn pack(&mut self, source: Matrix<'_, T>, depth: Range<usize>, panel: usize, unit: usize) {
        let cols = self.range.clone();
        assert!(cols.end <= source.cols && depth.end <= source.rows && panel.is_multiple_of(unit));
        let len = depth.len() * cols.len().next_multiple_of(unit);
        if self.packed.capacity() < len {
            self.packed = Buffer::scratch(len);
        }
        self.packed.clear();
        let whole = if source.col_stride == 1 { cols.len() / panel * panel } else { 0 };
        // SAFETY: the ranges are inside `source`. Each panel starts after the `depth.len()` rows of
        // all the columns before it, and together they fill `len` slots.
        unsafe {
            by_rows(source, depth.clone(), cols.start..cols.start + whole, panel, self.packed.start());
            for first in (whole..cols.len()).step_by(panel) {
                let valid = panel.min(cols.len() - first);
                let (part, out) = (cols.start + first..cols.start + first + valid, first * depth.len());
                one_panel(source, depth.clone(), part, valid.next_multiple_of(unit), self.packed.start().add(out));
            }
            self.packed.set_len(len);
        }
    }

    pub fn check_packed(&mut self, panel_len: usize, is_plain: impl Fn(&T) -> bool) {
        self.plain.clear();
        self.plain.extend(self.packed.chunks(panel_len).map(|panel| all(panel, &is_plain)));
    }
}

/// Packs whole panels from a source whose rows lie side by side, reading them in that order.
///
/// # Safety
/// `out` has room for the block, and `cols` is a whole number of panels.
unsafe fn by_rows<T: Element>(
    source: Matrix<'_, T>,
    depth: Range<usize>,
    cols: Range<usize>,
    panel: usize,
    out: *mut T,
) {
    if cols.is_empty() {
        return;
    }
    Isa::current().vectorize(
        #[inline(always)]
        || {
            for (number, step) in depth.clone().enumerate() {
                lanes::prefetch(source.address(step + ROWS_AHEAD, cols.start), cols.len());
                let (mut row, mut out) = (source.row(step, cols.start, cols.len()), out.wrapping_add(number * panel));
                while let Some((part, rest)) = row.split_at_checked(panel) {
                    // SAFETY: this is row `number` of one of the block's panels.
                    unsafe { copy(part, out) };
                    (row, out) = (rest, out.wrapping_add(depth.len() * panel));
                }
            }
        },
    );
}

/// Packs one panel of any source, repeating its last column up to `width`.
///
/// # Safety
/// `depth` and `cols` are inside `source`, `cols` is not empty, and `out` has room for the panel.
unsafe fn one_panel<T: Element>(
    source: Matrix<'_, T>,
    depth: Range<usize>,
    cols: Range<usize>,
    width: usize,
    out: *mut T,
) {
    for first in (0..depth.len()).step_by(STEPS_AT_A_TIME) {
        let steps = STEPS_AT_A_TIME.min(depth.len() - first);
        for i in 0..width {
            let column = source.address(depth.start + first, (cols.start + i).min(cols.end - 1));
            lanes::prefetch(column.wrapping_offset(4 * STEPS_AT_A_TIME as isize * source.row_stride), 1);
            for step in 0..steps {
                // SAFETY: the cell is inside `source`, and its slot inside the panel.
                unsafe {
                    let value = &*column.offset(step as isize * source.row_stride);
                    out.add((first + step) * width + i).write(value.clone());
                }
            }
        }
    }
}

/// A copy of a few vectors, for which `memcpy` takes longer to call than to run.
///
/// # Safety
/// `out` has room for `values`.
#[inline(always)]
pub(super) unsafe fn copy<T: Clone>(values: &[T], out: *mut T) {
    let (whole, rest) = values.as_chunks::<8>();
    // SAFETY: both loops stay below `values.len()`.
    unsafe {
        for (i, chunk) in whole.iter().enumerate() {
            out.cast::<[T; 8]>().add(i).write(lanes::cloned(chunk));
            lanes::keep_loop();
        }
        rest.iter().enumerate().for_each(|(i, value)| out.add(whole.len() * 8 + i).write(value.clone()));
    }
}

/// Like `Iterator::all`, but without the early exit that would keep it from vectorising.
pub(super) fn all<T>(values: &[T], holds: impl Fn(&T) -> bool) -> bool {
    Isa::current().vectorize(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & holds(value)),
    )
}
