//! Contraction + schedule → loop tree.

mod block;
mod direct;
mod pack;
mod qast;
mod winograd;

use block::Block;
pub(super) use qast::space as qast_space;
use semilink_algebra::{Error, Result};

use super::contraction::Contraction;
use super::groups::{Dim, cut_point};
use super::kernels::Runs;
use super::schedule::{Algorithm, Group, Lanes, Schedule, Tiling};
use super::target::Target;
use super::tree::*;
use super::winograd::Winograd;

/// Offsets are listed for a whole block, which bounds its size.
pub(super) const MOST_IN_BLOCK: usize = 1 << 16;
pub(super) const MOST_LANEWISE_ROWS: usize = 8;
pub(super) const MOST_DOTS: usize = 4;

/// Why a schedule does not suit.
type Refusal = &'static str;

pub(super) fn lower(contraction: &Contraction, schedule: Schedule, target: &Target) -> Result<Tree> {
    let mut builder = Builder::new(contraction, target);
    let built = match schedule {
        Schedule::Device(_) => Err("it is for arrays on the GPU"),
        _ if !contraction.has_terms() => {
            builder.without_terms();
            Ok(())
        }
        Schedule::Qast(knobs) => builder.qast(knobs),
        Schedule::Tiled(tiling) => check(&tiling, target).and_then(|()| match tiling.algorithm.winograd() {
            None => builder.direct(&tiling),
            Some(size) => builder.winograd(size, &tiling),
        }),
    };
    built.map_err(|reason| Error::argument(format!("the schedule \"{schedule}\" is not valid here: {reason}")))?;
    Ok(builder.tree)
}

impl Algorithm {
    pub(super) fn winograd(self) -> Option<Winograd> {
        match self {
            Self::Direct => None,
            Self::Winograd2 => Some(Winograd::Two),
            Self::Winograd4 => Some(Winograd::Four),
        }
    }
}

fn check(tiling: &Tiling, target: &Target) -> Result<(), Refusal> {
    let Tiling { tile_rows, tile_vectors, row_block, col_block, depth_block, .. } = *tiling;
    let has_tile = match tiling.lanes {
        Lanes::Right | Lanes::Left => target.has_tile(tile_rows, tile_vectors),
        Lanes::Batch => (1..=MOST_LANEWISE_ROWS).contains(&tile_rows) && (1..=64).contains(&tile_vectors),
        Lanes::Depth => [tile_rows, tile_vectors].iter().all(|side| (1..=MOST_DOTS).contains(side)),
    };
    if !has_tile {
        return Err(match (tiling.lanes, target.is_full(), target.tile_vectors()) {
            (Lanes::Batch, ..) => "with lanes=batch, a register tile is from 1x1 to 8x64",
            (Lanes::Depth, ..) => "with lanes=depth, a register tile is from 1x1 to 4x4",
            (_, true, 2) => "on this CPU, a register tile is from 1x1 to 8x1, 6x2, 4x3 or 2x4",
            (_, true, _) => "on this CPU, a register tile is from 1x1 to 8x3 or 6x4",
            (.., 1) => "for this semiring, a register tile is from 1x1 to 6x1",
            (.., 2) => "for this semiring on this CPU, a register tile is from 1x1 to 6x2",
            _ => "for this semiring on this CPU, a register tile is from 1x1 to 6x4",
        });
    }
    if ![row_block, col_block, depth_block].iter().all(|size| (1..=MOST_IN_BLOCK).contains(size)) {
        return Err("each side of a block must be from 1 to 65536");
    }
    if tiling.parallel > 2 { Err("parallel must be 0, 1 or 2") } else { Ok(()) }
}

/// Where the values of a block lie, along each of its two groups.
struct View {
    place: Place,
    digits: [Digits; 2],
}

impl View {
    /// The block of an array that starts at `base` when these blocks do.
    fn of(base: &Place, slot: Slot, blocks: [&Block; 2]) -> Self {
        Self {
            place: base.plus(blocks[0].origin(slot) + blocks[1].origin(slot)),
            digits: blocks.map(|block| block.digits(slot)),
        }
    }
}

struct Builder<'a> {
    contraction: &'a Contraction,
    target: &'a Target,
    tree: Tree,
    /// Those of the stage that is being built.
    locals: Vec<Slot>,
}

impl<'a> Builder<'a> {
    fn new(contraction: &'a Contraction, target: &'a Target) -> Self {
        let [left, right] = contraction.operands.each_ref().map(|operand| &operand.name);
        let result = &contraction.result_name;
        let [bias, residual] =
            contraction.addends.each_ref().map(|addend| addend.as_ref().map_or(result, |addend| &addend.0));
        let arrays = [left, right, result, bias, residual].into_iter().enumerate();
        let buffers = arrays.map(|(slot, name)| Storage {
            name: name.clone(),
            like: slot.min(OUT),
            len: 0,
            scope: Scope::Given,
            prefilled: false,
        });
        Self { contraction, target, tree: Tree { buffers: buffers.collect(), ..Tree::default() }, locals: Vec::new() }
    }

    /// Adds a loop to `loops` unless it would have one step, and returns its counter.
    fn repeat(&mut self, loops: &mut Vec<Counter>, name: impl FnOnce() -> Name, len: usize) -> Linear {
        if len == 1 {
            return Linear::default();
        }
        loops.push(self.tree.loops.len());
        self.tree.loops.push(Loop { name: name(), len });
        Linear::counter(self.tree.loops.len() - 1)
    }

    /// A temporary for values of one of the first three arrays, and named after it.
    fn buffer(&mut self, like: Slot, suffix: &str, len: usize, scope: Scope, prefilled: bool) -> Place {
        let name = format!("{}.{suffix}", self.tree.buffers[like].name).into();
        if scope == Scope::Local {
            self.locals.push(self.tree.buffers.len());
        }
        self.tree.buffers.push(Storage { name, like, len, scope, prefilled });
        Place::start_of(self.tree.buffers.len() - 1)
    }

    /// Loops over blocks of at most `size` positions.
    fn cut(&mut self, dims: &[Dim], size: usize) -> Block {
        let (outer, last_step) = cut_point(dims, size);
        let mut block = Block::whole(dims.iter().cloned());
        for part in 0..outer {
            self.split(&mut block, part, if part + 1 == outer { last_step } else { 1 }, "outer");
        }
        block
    }

    /// Adds a loop over pieces of one part of a block, and returns where a piece starts within the part.
    fn split(&mut self, block: &mut Block, part: usize, step: usize, suffix: &str) -> Linear {
        let part = &mut block.parts[part];
        let is_whole_dim = step == 1 && part.start.terms.is_empty();
        let name = || if is_whole_dim { part.dim.name.clone() } else { format!("{}.{suffix}", part.dim.name).into() };
        let start = &self.repeat(&mut block.loops, name, part.extent.most.div_ceil(step)) * step as isize;
        (part.extent, part.start) = (part.extent.piece(&start, step), part.start.clone() + start.clone());
        start
    }

    /// Cuts a block again, along its first live part, into pieces of about `size` positions. Returns a piece, with
    /// only the new loop, and its first position in the block.
    fn cut_again(&mut self, block: &Block, size: usize, suffix: &str) -> (Block, Linear) {
        let mut piece = Block { loops: Vec::new(), parts: block.parts.clone() };
        let Some(first) = block.parts.iter().position(|part| !part.extent.is_one()) else {
            return (piece, Linear::default());
        };
        let inner = block.most() / block.parts[first].extent.most;
        let start = self.split(&mut piece, first, (size / inner).max(1), suffix);
        (piece, &start * inner as isize)
    }

    /// A stage around `body`, whose first `parallel` loops the threads share.
    fn stage(&mut self, produces: Slot, loops: &[Counter], parallel: usize, work: usize, body: Vec<Node>) -> Stage {
        let (locals, body) = (std::mem::take(&mut self.locals), nest(&loops[parallel..], body));
        Stage { locals, ..Stage::plain(produces, loops[..parallel].to_vec(), work, body) }
    }

    /// The most values that can be expected to stay in the second-level cache.
    fn near_cells(&self) -> usize {
        self.target.l2_bytes / 2 / self.target.bytes
    }

    /// The time of the contraction, in streamed elements.
    fn work(&self) -> usize {
        let cells = self.contraction.operands.iter().map(|operand| operand.axes.iter().map(|axis| axis.len).product());
        cells.fold(self.contraction.steps() / self.target.width, usize::saturating_add)
    }

    /// A block of tiles, in the order of `inner`. `views` are the row operand's, the column operand's and the sums'.
    fn product(
        &self,
        kernel: Kernel,
        tile: [usize; 2],
        inner: Group,
        [rows, cols, depth]: [&Block; 3],
        views: [View; 3],
    ) -> Product {
        let [row_values, col_values, out] = views;
        let ([own_rows, row_depth], [own_cols, col_depth], [out_rows, out_cols]) =
            (row_values.digits, col_values.digits, out.digits);
        let fused = |block: &Block, digits, step| Fused::new(block.name(), block.extent(), digits, step);
        let [col_step, depth_step] = if kernel == Kernel::Dots { [1, usize::MAX] } else { [tile[1], 1] };
        let storage = &self.tree.buffers[col_values.place.buffer];
        let is_far = storage.len > self.near_cells() && (storage.scope == Scope::Ahead || inner == Group::Cols);
        let panels = cols.most().div_ceil(tile[1]);
        let panel = depth.most() * tile[1].min(cols.most().next_multiple_of(self.target.width));
        let runs = match (row_depth.last(), col_depth.last()) {
            (Some(&(len, 1)), Some(&(_, pitch @ 1..))) => Runs::of(len, depth.most(), pitch as usize),
            _ => None,
        };
        Product {
            kernel,
            runs,
            rows: fused(rows, [own_rows, out_rows], 1),
            cols: fused(cols, [own_cols, out_cols], col_step),
            depth: fused(depth, [row_depth, col_depth], depth_step),
            depth_loops: depth.live().map(|part| (part.name(), part.extent.clone())).collect(),
            tile,
            rows_outside: inner == Group::Rows,
            resume: depth.progress(),
            padded: storage.scope != Scope::Given,
            next_cols: is_far.then_some(if inner == Group::Rows { panels * panel } else { panel } as isize),
            far_out: false,
            far_rows: false,
            row_values: row_values.place,
            col_values: col_values.place,
            out: out.place,
        }
    }

    /// Writes a box of the result through the epilogue. Each axis has its extent and its stride in `sums`.
    fn finish<'b>(
        &self,
        origin: impl Fn(Slot) -> Linear,
        sums: Option<Place>,
        axes: impl Iterator<Item = (&'b Dim, Extent, isize)>,
    ) -> Node {
        let axis = |(dim, extent, stride): (&Dim, Extent, isize)| Axis {
            name: format!("{}.cell", dim.name).into(),
            extent,
            strides: [dim.strides[OUT], stride, dim.strides[BIAS], dim.strides[RESIDUAL]],
            window: None,
        };
        let place = |buffer: Slot| Place { buffer, offset: origin(buffer) };
        let [bias, residual] =
            [BIAS, RESIDUAL].map(|slot| self.contraction.addends[slot - BIAS].as_ref().map(|_| place(slot)));
        Transfer {
            bias,
            residual,
            relu: self.contraction.relu,
            ..Transfer::new(axes.map(axis).collect(), place(OUT), sums)
        }
        .into_node()
    }

    /// Every cell is the semiring's zero.
    fn without_terms(&mut self) {
        let dims: Vec<Dim> =
            self.contraction.result.iter().map(|&index| Dim::of(self.contraction, index, [0; 2])).collect();
        if dims.iter().all(|dim| dim.len > 0) {
            let fill =
                self.finish(|_| Linear::default(), None, dims.iter().map(|dim| (dim, Extent::fixed(dim.len), 0)));
            let stage = self.stage(OUT, &[], 0, 0, vec![fill]);
            self.tree.stages.push(stage);
        }
    }
}

/// `body` inside these loops, outermost first.
fn nest(loops: &[Counter], body: Vec<Node>) -> Vec<Node> {
    loops.iter().rev().fold(body, |body, &counter| vec![Node::Loop(counter, body)])
}

/// The loops over blocks, outermost first, and how many of them are parallel.
fn block_loops(tiling: &Tiling, [batch, rows, cols]: [&Block; 3]) -> (Vec<Counter>, usize) {
    let order = if tiling.outer == Group::Rows { [batch, rows, cols] } else { [batch, cols, rows] };
    let shared = if tiling.parallel == 0 { 0 } else { tiling.parallel + 1 };
    let parallel = order[..shared].iter().map(|block| block.loops.len()).sum();
    (order.iter().flat_map(|block| &block.loops).copied().collect(), parallel)
}

/// Each live part of these blocks, with its stride in a view of them.
fn parts_in<'b>(blocks: [&'b Block; 2], view: &'b View) -> impl Iterator<Item = (&'b Dim, Extent, isize)> {
    let strides = view.digits.iter().flatten().map(|digit| digit.1);
    blocks.into_iter().flat_map(Block::live).zip(strides).map(|(part, stride)| (&part.dim, part.extent.clone(), stride))
}
