//! Combining each cell of a piece with a value for its row, or for its column.

use semilink_algebra::Float;
use semilink_kernel::{Isa, lanes};

use super::plan::Piece;
use crate::fuse::LANES;

/// The cells of a piece in memory.
#[derive(Clone, Copy)]
pub(super) struct Grid<T> {
    pub first: *mut T,
    /// Its `start` is not used.
    pub piece: Piece,
    /// Whether a line is a row, or else a column.
    pub per_row: bool,
}

/// What becomes of a cell `x` whose line has the value `v`.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// `exp(x − v)`, where `x <= v`.
    Decay,
    /// `x × v`.
    Scale,
}

/// Working space.
pub(super) struct Spread<T> {
    isa: Isa,
    repeated: Vec<T>,
}

/// `rows` rows of `len` cells, each read from one place and written to another.
struct Block<T> {
    source: *const T,
    source_stride: usize,
    target: *mut T,
    target_stride: usize,
    rows: usize,
    len: usize,
}

impl<T: Float> Spread<T> {
    pub fn new() -> Self {
        Self { isa: Isa::current(), repeated: Vec::new() }
    }

    /// # Safety
    /// The grids have the same shape and a line for each value. `source` is readable, `target` is
    /// writable, and they overlap only cell for cell.
    pub unsafe fn apply(&mut self, step: Step, source: Grid<T>, values: &[T], target: Grid<T>) {
        let Piece { rows, width, fold, .. } = source.piece;
        let block = |first_row: usize, rows: usize, fold: usize| Block {
            source: source.first.wrapping_add(first_row * source.piece.stride).cast_const(),
            source_stride: fold * source.piece.stride,
            target: target.first.wrapping_add(first_row * target.piece.stride),
            target_stride: fold * target.piece.stride,
            rows,
            len: fold * width,
        };
        // SAFETY: each block is rows of the grids, with a value for each of its rows or columns. Rows
        // that are joined into one have no gaps between them.
        unsafe {
            if source.per_row && width >= 2 * LANES {
                run::<T, true>(self.isa, step, block(0, rows, 1), values);
            } else if source.per_row {
                repeat_each(self.isa, values, width, &mut self.repeated);
                run::<T, false>(self.isa, step, block(0, 1, rows), &self.repeated);
            } else if fold == 1 {
                run::<T, false>(self.isa, step, block(0, rows, 1), values);
            } else {
                values.clone_into(&mut self.repeated);
                while self.repeated.len() < fold * width {
                    self.repeated.extend_from_within(..);
                }
                run::<T, false>(self.isa, step, block(0, rows / fold, fold), &self.repeated);
                run::<T, false>(self.isa, step, block(rows - rows % fold, 1, rows % fold), &self.repeated);
            }
        }
    }
}

/// Each value `times < 2 * LANES` times, and then some padding.
#[inline(never)]
fn repeat_each<T: Float>(isa: Isa, values: &[T], times: usize, out: &mut Vec<T>) {
    #[inline(always)]
    fn with_overlap<T: Copy, const N: usize>(values: &[T], times: usize, out: &mut [T]) {
        assert!(out.len() >= values.len() * times + N);
        for (i, &value) in values.iter().enumerate() {
            lanes::keep_loop();
            // SAFETY: the length was checked above. The next row overwrites what is too much.
            unsafe { out.as_mut_ptr().add(i * times).cast::<[T; N]>().write([value; N]) };
        }
    }
    out.resize(values.len() * times + 2 * LANES, T::ZERO);
    isa.vectorize(
        #[inline(always)]
        || match times {
            ..=4 => with_overlap::<T, 4>(values, times, out),
            5..=LANES => with_overlap::<T, LANES>(values, times, out),
            _ => with_overlap::<T, { 2 * LANES }>(values, times, out),
        },
    );
}

/// # Safety
/// As for [`Spread::apply`], with a value for each row if `PER_ROW`, and otherwise for each column.
#[inline(never)]
unsafe fn run<T: Float, const PER_ROW: bool>(isa: Isa, step: Step, block: Block<T>, values: &[T]) {
    isa.vectorize(
        #[inline(always)]
        // SAFETY: the contract is the same.
        move || unsafe {
            match step {
                Step::Decay => kernel::<T, PER_ROW, true>(&block, values),
                Step::Scale => kernel::<T, PER_ROW, false>(&block, values),
            }
        },
    );
}

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn kernel<T: Float, const PER_ROW: bool, const DECAY: bool>(block: &Block<T>, values: &[T]) {
    let len = block.len;
    for row in 0..block.rows {
        // SAFETY: every read and write is of cells of this row, or of their values.
        unsafe {
            let (source, target) =
                (block.source.add(row * block.source_stride), block.target.add(row * block.target_stride));
            let own = if PER_ROW { values[row] } else { T::ZERO };
            macro_rules! results {
                ($i:expr, $lanes:expr) => {
                    lanes::zip(
                        lanes::load(source.add($i)),
                        if PER_ROW { [own; $lanes] } else { lanes::load(values.as_ptr().add($i)) },
                        #[inline(always)]
                        |cell: T, value: T| if DECAY { T::decay(cell.minus(value)) } else { cell.times(value) },
                    )
                };
            }
            if len < LANES {
                for i in 0..len {
                    lanes::keep_loop();
                    target.add(i).cast::<[T; 1]>().write(results!(i, 1));
                }
                continue;
            }
            // The last lanes may overlap those before, so they are read first and written last.
            let mut last = results!(len - LANES, LANES);
            lanes::keep_in_memory(&mut last);
            let mut i = 0;
            while i + LANES < len {
                lanes::keep_loop();
                target.add(i).cast::<[T; LANES]>().write(results!(i, LANES));
                i += LANES;
            }
            target.add(len - LANES).cast::<[T; LANES]>().write(last);
        }
    }
}
