//! The typed loops at the leaves of a tree. The executor, which is not generic, calls them through two traits.

mod clones;
mod dots;
mod floats;
mod rectangle;
mod semiring;
mod tile;
mod transform;

use std::alloc::Layout;

pub(super) use clones::cells_of;
pub(super) use semiring::with_products;

use super::winograd::{Pass, Winograd};

/// Offsets in two arrays, counted in values.
pub(super) type Offsets = [isize; 2];

/// The taps come `len` at a time, but for the last few. Within such a run, each moves on by one of the rows' values and
/// by `pitch` of the columns'.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Runs {
    pub len: usize,
    pub pitch: usize,
}

impl Runs {
    /// For a depth of `total` taps, whose innermost `len` are regular.
    pub fn of(len: usize, total: usize, pitch: usize) -> Option<Self> {
        [4, 3].into_iter().find(|&run| len == total || len.is_multiple_of(run)).map(|len| Self { len, pitch })
    }
}

/// Register tiles of one shape: for each `height` of the `rows`, one in each of the `panels`.
///
/// A row of a tile starts at `row[1] + panel[1]` in `out`. It gets the ⊕, over all `taps`, of the value at
/// `row[0] + tap[0]` in `row_values` ⊗ the `cols` values from `panel[0] + tap[1]` in `col_values`.
#[derive(Clone, Copy)]
pub(super) struct Tiles<'a> {
    pub row_values: *const u8,
    pub col_values: *const u8,
    pub out: *mut u8,
    /// A whole number of tiles, and at least one.
    pub rows: &'a [Offsets],
    pub panels: &'a [Offsets],
    pub taps: &'a [Offsets],
    pub runs: Option<Runs>,
    pub height: usize,
    pub cols: usize,
    /// Whether `out` holds sums to go on from.
    pub resume: bool,
    /// Whether `col_values` may be read up to the end of a vector.
    pub padded: bool,
    /// Whether the operands have only values that a quick tile can take.
    pub plain: bool,
    /// Whether each tile should fetch the sums of the next.
    pub far_out: bool,
    pub ahead: Ahead,
}

/// What tiles fetch for later, in bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Ahead {
    /// From a panel to the one to fetch, or to the next rows.
    pub next: isize,
    /// Tiles that take runs share that work. The first row of them starts here, and each goes on from the last.
    pub share: isize,
    /// How far such a tile moves on with each tap.
    pub pace: usize,
    /// Nothing is fetched for a panel whose `next` leads to this address or past it.
    pub end: usize,
}

/// One call of a tile of dot products, whose operands both run along the depth.
///
/// The cell at `rows[i][1] + cols[j][1]` in `out` gets the dot product of the `depth` values from
/// `rows[i][0]` in `row_values` and from `cols[j][0]` in `col_values`.
pub(super) struct Dots<'a> {
    pub row_values: *const u8,
    pub col_values: *const u8,
    pub out: *mut u8,
    pub rows: &'a [Offsets],
    pub cols: &'a [Offsets],
    /// The most rows and columns, which choose the kernel and with it the order of the sums.
    pub shape: [usize; 2],
    pub depth: usize,
    pub resume: bool,
}

/// The kernels of one semiring on one CPU.
///
/// Each method is unsafe for one reason: every address that its job describes must be valid, for
/// this semiring's types, and the cells written must be this thread's alone.
pub(super) trait Products: Sync {
    unsafe fn tiles(&self, job: &Tiles<'_>);

    /// Like `tiles`, but each column has a row value of its own, next to the one before.
    unsafe fn lanewise(&self, job: &Tiles<'_>);

    unsafe fn dots(&self, _: &Dots<'_>) {
        unreachable!("only float sums of products are scheduled as dots")
    }

    /// Whether a quick tile can take the `count` values at each `tap[side]`.
    unsafe fn is_plain(&self, _values: *const u8, _taps: &[Offsets], _side: usize, _count: usize) -> bool {
        true
    }
}

/// A start, and the strides from row to row and from column to column.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub start: *mut u8,
    pub strides: [isize; 2],
}

impl Plane {
    #[inline(always)]
    fn at<T>(self, row: usize, col: usize) -> *mut T {
        self.start.cast::<T>().wrapping_offset(row as isize * self.strides[0] + col as isize * self.strides[1])
    }
}

/// `target = relu(source + bias + residual)`, for the parts that there are. `source` may be `target`.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub rows: usize,
    pub cols: usize,
    pub target: Plane,
    pub source: Plane,
    pub bias: Option<Plane>,
    pub residual: Option<Plane>,
    pub relu: bool,
}

/// One pass of a Winograd transform over the square at each of `items`, `lanes` wide.
pub(super) struct Squares<'a> {
    pub size: Winograd,
    pub pass: Pass,
    pub source: Plane,
    pub target: Plane,
    pub items: &'a [Offsets],
    /// Both buffers have room for these, rounded up to whole vectors.
    pub lanes: usize,
}

/// The kernels that move values of one type. They are unsafe as those of [`Products`] are.
pub(super) trait Cells: Sync {
    fn layout(&self) -> Layout;

    fn needs_drop(&self) -> bool {
        false
    }

    /// Gives each of `len` empty slots a clone of `sample`.
    unsafe fn initialise(&self, start: *mut u8, len: usize, sample: *const u8);

    unsafe fn drop_all(&self, _start: *mut u8, _len: usize) {}

    /// Values that need dropping replace what is there. Only floats have an epilogue.
    unsafe fn copy(&self, job: &Rectangle);

    /// Returns whether the outputs of a last pass are all finite.
    unsafe fn transform(&self, _: &Squares<'_>) -> bool {
        unreachable!("only floats are scheduled for Winograd's algorithm")
    }
}

/// Repeats `$body` with `$i` a constant below `$count`. Left to itself, the compiler may keep a
/// loop, and with it the sums in memory.
macro_rules! unrolled {
    ($i:ident < $count:expr, $body:block) => {
        unrolled!(@each $i, $count, $body, 0 1 2 3 4 5 6 7)
    };
    (@each $i:ident, $count:expr, $body:block, $($n:literal)*) => {
        $(if const { $n < $count } {
            let $i: usize = $n % $count;
            $body
        })*
    };
}
use unrolled;

/// A closure that is certain to be inlined, where the attribute itself may not be written.
macro_rules! inlined {
    ($($closure:tt)*) => {
        std::convert::identity(#[inline(always)] $($closure)*)
    };
}
use inlined;
