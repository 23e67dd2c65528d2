//! The loop tree: stages of loops, whose leaves are small nests that a kernel runs whole.
//!
//! The executor runs this tree, and `scalar` spells the same tree out in loads and stores, to print
//! and to interpret.

mod copy;
mod linear;

use std::sync::Arc;

pub(super) use copy::{Axis, Transfer};
pub use linear::Counter;
pub(super) use linear::{Extent, Linear};

use super::kernels::{Offsets, Runs};
use super::winograd::{Pass, Winograd};

/// A buffer, by its number in the tree. The first five are the program's own arrays.
pub type Slot = usize;
pub(super) const LEFT: Slot = 0;
pub(super) const RIGHT: Slot = 1;
pub(super) const OUT: Slot = 2;
pub(super) const BIAS: Slot = 3;
pub(super) const RESIDUAL: Slot = 4;
pub(super) const ARRAYS: usize = 5;

/// Of a loop or a buffer, as it is printed.
pub type Name = Arc<str>;

#[derive(Default)]
pub(super) struct Tree {
    pub loops: Vec<Loop>,
    pub buffers: Vec<Storage>,
    /// Stages that read only the right operand, and may be run once for many calls.
    pub ahead: Vec<Stage>,
    pub stages: Vec<Stage>,
}

/// A counter.
#[derive(Clone)]
pub struct Loop {
    /// As it is printed.
    pub name: Name,
    /// The most steps that it takes.
    pub len: usize,
}

/// An array or a temporary.
#[derive(Clone)]
pub struct Storage {
    /// As it is printed.
    pub name: Name,
    /// Which of `LEFT`, `RIGHT` and `OUT` has the same type.
    pub like: Slot,
    /// Its cells, if it is a temporary.
    pub len: usize,
    /// Who writes it.
    pub scope: Scope,
    /// Whether kernels read lanes that no stage writes, which must then hold some value.
    pub prefilled: bool,
}

/// Who writes a buffer.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// One of the program's arrays.
    Given,
    /// Written by a stage that runs ahead.
    Ahead,
    /// Written by one stage and read by a later one.
    Shared,
    /// Each thread has its own.
    Local,
}

/// One pass of the threads. No two values of the `parallel` counters write the same shared cell.
pub(super) struct Stage {
    pub produces: Slot,
    pub parallel: Vec<Counter>,
    pub locals: Vec<Slot>,
    /// Its time, in streamed elements.
    pub work: usize,
    /// What each thread runs once, before its share of the body.
    pub prologue: Vec<Node>,
    pub body: Vec<Node>,
}

impl Stage {
    /// One without local buffers.
    pub fn plain(produces: Slot, parallel: Vec<Counter>, work: usize, body: Vec<Node>) -> Self {
        Self { produces, parallel, locals: Vec::new(), work, prologue: Vec::new(), body }
    }
}

pub(super) enum Node {
    Loop(Counter, Vec<Node>),
    /// Fills a local buffer anew.
    Produce(Slot, Vec<Node>),
    Copy(Box<Transfer>),
    Product(Box<Product>),
    Transform(Box<Transform>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Place {
    pub buffer: Slot,
    pub offset: Linear,
}

impl Place {
    pub fn start_of(buffer: Slot) -> Self {
        Self { buffer, offset: Linear::default() }
    }

    pub fn plus(&self, offset: Linear) -> Self {
        Self { buffer: self.buffer, offset: self.offset.clone() + offset }
    }
}

/// The radix and stride of each digit of a position, outermost first. The first radix is no bound.
pub(super) type Digits = Vec<(usize, isize)>;

/// Several loops counted as one, and where that leads in two arrays.
pub(super) struct Fused {
    pub name: Name,
    pub extent: Extent,
    pub digits: [Digits; 2],
    /// The offsets of the positions that a kernel starts from.
    pub offsets: Vec<Offsets>,
}

impl Fused {
    /// Lists the offsets of every `step`th position.
    pub fn new(name: Name, extent: Extent, digits: [Digits; 2], step: usize) -> Self {
        let offset = |digits: &Digits, mut position: usize| {
            let Some((&(_, outermost), inner)) = digits.split_first() else { return 0 };
            let mut offset = 0;
            for &(radix, stride) in inner.iter().rev() {
                (offset, position) = (offset + (position % radix) as isize * stride, position / radix);
            }
            offset + position as isize * outermost
        };
        let offsets =
            (0..extent.most).step_by(step).map(|at| [offset(&digits[0], at), offset(&digits[1], at)]).collect();
        Self { name, extent, digits, offsets }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kernel {
    /// The lanes are columns, which share a row's value.
    Tile,
    /// The lanes are columns, and the row operand has a value for each.
    Lanewise,
    /// The lanes are steps of the depth.
    Dots,
}

/// A block of a contraction, covered by register tiles.
pub(super) struct Product {
    pub kernel: Kernel,
    pub row_values: Place,
    pub col_values: Place,
    pub out: Place,
    /// Offsets in `row_values` and `out`.
    pub rows: Fused,
    /// Offsets in `col_values` and `out`.
    pub cols: Fused,
    /// Offsets in `row_values` and `col_values`. Both have a digit for each of `depth_loops`.
    pub depth: Fused,
    pub depth_loops: Vec<(Name, Extent)>,
    pub runs: Option<Runs>,
    /// The rows and columns of a tile.
    pub tile: [usize; 2],
    /// Whether the loop over rows of tiles is outside that over columns.
    pub rows_outside: bool,
    /// Where this is not 0, the sums go on from those in `out`.
    pub resume: Linear,
    /// Whether `col_values` may be read up to the end of a vector.
    pub padded: bool,
    /// The distance to the columns that come next, if they should be fetched meanwhile.
    pub next_cols: Option<isize>,
    /// Whether `out` is too large to be in a near cache.
    pub far_out: bool,
    /// Whether tiles fetch later rows in place of columns. The rows then follow each other without gaps.
    pub far_rows: bool,
}

/// One of Winograd's transforms, of a square at each of `items`, in each of `lanes`.
pub(super) struct Transform {
    pub size: Winograd,
    pub pass: Pass,
    pub source: Place,
    pub target: Place,
    /// From row to row and from column to column of a square, in the source and in the target.
    pub strides: [[isize; 2]; 2],
    pub items: Fused,
    pub lanes: (Name, Extent),
}
