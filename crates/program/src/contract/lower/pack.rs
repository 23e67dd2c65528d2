//! Copying operands: padding one whole, and packing a block into the order in which tiles read it.

use super::block::Block;
use super::{Builder, View, nest};
use crate::contract::groups::{Dim, Source, spread};
use crate::contract::tree::*;

/// The cells that one task pads.
const CELLS_PER_TASK: usize = 8192;

/// How a block of an operand is packed.
#[derive(Clone, Copy)]
pub(super) enum Packing {
    /// Each row or column runs along the depth.
    Lines,
    /// Panels of this many columns, each with a row of whole vectors for each step of the depth.
    Panels(usize),
}

impl Packing {
    /// The columns in each panel of a block, and the number of panels. Columns of several indices make one panel.
    fn panels(size: usize, cols: &Block, builder: &Builder<'_>) -> (usize, usize) {
        let width = cols.most().next_multiple_of(builder.target.width);
        match cols.live().count() {
            _ if width <= size => (width, 1),
            1 => (size, width.div_ceil(size)),
            _ => (spread(width, builder.target), 1),
        }
    }
}

impl Builder<'_> {
    /// Pads an operand, if it needs that, and returns its value at which all indices are 0. The copy is a stage of its
    /// own, or goes to `prologue` if it is small and each thread will read most of it: values that another core has
    /// written take longer to fetch than to copy again.
    pub(super) fn source(&mut self, side: Slot, source: &Source, blocks: usize, prologue: &mut Vec<Node>) -> Place {
        let Some(staging) = &source.staging else { return Place::start_of(side).plus(Linear::constant(source.offset)) };
        let scope = if blocks <= 2 && staging.len <= 2 * self.near_cells() { Scope::Local } else { Scope::Shared };
        let (contraction, copy) = (self.contraction, self.buffer(side, "pad", staging.len, scope, false));
        // The threads share the axes that move with the result, so that each writes about what it will read.
        let mut order = staging.axes.clone();
        if let (Scope::Shared, [outer @ .., _]) = (scope, &mut order[..]) {
            let terms = |axis: usize| contraction.operands[side].axes[axis].terms.iter();
            outer.sort_by_key(|&(axis, ..)| !terms(axis).any(|term| contraction.result.contains(&term.0)));
        }
        let dims: Vec<Dim> = order.iter().map(|&(axis, len, _)| Dim::bare(&format!("axis{axis}"), len)).collect();
        let block = self.cut(&dims, CELLS_PER_TASK);
        let (mut target, mut original, mut axes) = (copy.clone(), Place::start_of(side), Vec::new());
        for (part, &(axis, _, stride)) in block.parts.iter().zip(&order) {
            let subscript = &contraction.operands[side].axes[axis];
            let start = part.start.clone() + *contraction.reach(subscript).start();
            (target, original) = (target.plus(&part.start * stride), original.plus(&start * subscript.stride));
            let axis = Axis::new(&part.name(), part.extent.clone(), stride, subscript.stride);
            axes.push(if contraction.is_padded(subscript) { axis.within(start, subscript.len) } else { axis });
        }
        let body = vec![Transfer::new(axes, target, Some(original)).into_node()];
        if scope == Scope::Local {
            prologue.push(Node::Produce(copy.buffer, nest(&block.loops, body)));
        } else {
            self.tree.stages.push(Stage::plain(copy.buffer, block.loops, staging.len, body));
        }
        copy.plus(Linear::constant(source.offset))
    }

    /// The room for one packed block.
    pub(super) fn packed_len(&self, packing: Packing, [lines, depth]: [&Block; 2]) -> usize {
        match packing {
            Packing::Lines => lines.most() * spread(depth.most(), self.target),
            Packing::Panels(size) => {
                let (width, panels) = Packing::panels(size, lines, self);
                width * panels * depth.most()
            }
        }
    }

    /// Where the values of a block lie, once it has been packed at `place`.
    pub(super) fn packed_view(&self, packing: Packing, place: Place, [lines, depth]: [&Block; 2]) -> View {
        let digits = match packing {
            Packing::Lines => [lines.packed(spread(depth.most(), self.target)), depth.packed(1)],
            Packing::Panels(size) => match Packing::panels(size, lines, self) {
                (width, 1) => [lines.packed(1), depth.packed(width)],
                (width, panels) => [vec![(panels, (width * depth.most()) as isize), (width, 1)], depth.packed(width)],
            },
        };
        View { place, digits }
    }

    /// Room for a packed block for each value of `loops`, in their order. Returns the place of the current one.
    pub(super) fn room_for_each(
        &mut self,
        like: Slot,
        suffix: &str,
        loops: &[Counter],
        block_len: usize,
        prefilled: bool,
    ) -> Place {
        let (mut len, mut offset) = (block_len, Linear::default());
        for &counter in loops.iter().rev() {
            offset = &Linear::counter(counter) * len as isize + offset;
            len *= self.tree.loops[counter].len;
        }
        self.buffer(like, suffix, len, Scope::Ahead, prefilled).plus(offset)
    }

    /// Packs a block of the operand that starts at `base`, and returns its view. The nodes go to `body`, unless the
    /// operand is constant: then one stage packs every block ahead, over `batch` and the blocks' own loops.
    pub(super) fn pack(
        &mut self,
        packing: Packing,
        (base, side): (&Place, Slot),
        batch: &Block,
        blocks: [&Block; 2],
        body: &mut Vec<Node>,
    ) -> View {
        let [lines, depth] = blocks;
        let len = self.packed_len(packing, blocks);
        let prefilled = matches!(packing, Packing::Panels(_)) && !lines.is_multiple_of(self.target.width);
        let batch_loops = batch.loops.iter().filter(|&&counter| base.offset.mentions(counter));
        let loops: Vec<Counter> = batch_loops.chain(&lines.loops).chain(&depth.loops).copied().collect();
        let is_ahead = self.is_constant(base);
        let place = if is_ahead {
            self.room_for_each(side, "packed", &loops, len, prefilled)
        } else {
            self.buffer(side, "packed", len, Scope::Local, prefilled)
        };

        let view = self.packed_view(packing, place, blocks);
        let (piece, piece_digits, target) = match (packing, &view.digits[0][..]) {
            (Packing::Panels(_), &[_, (width, _)]) if lines.live().count() == 1 => {
                let (panel, first) = self.cut_again(lines, width, "panel");
                let digits = panel.packed(1);
                (panel, digits, view.place.plus(&first * depth.most() as isize))
            }
            _ => (Block { loops: Vec::new(), parts: lines.parts.clone() }, view.digits[0].clone(), view.place.clone()),
        };
        let parts = piece.live().zip(&piece_digits).chain(depth.live().zip(&view.digits[1]));
        let axes =
            parts.map(|(part, digit)| Axis::new(&part.name(), part.extent.clone(), digit.1, part.dim.strides[side]));
        let source = View::of(base, side, [&piece, depth]).place;
        let copy = nest(&piece.loops, vec![Transfer::new(axes.collect(), target, Some(source)).into_node()]);
        if is_ahead {
            let work = self.tree.buffers[view.place.buffer].len;
            self.tree.ahead.push(Stage::plain(view.place.buffer, loops, work, copy));
        } else {
            body.push(Node::Produce(view.place.buffer, copy));
        }
        view
    }

    pub(super) fn is_constant(&self, place: &Place) -> bool {
        self.contraction.constant_right && place.buffer == RIGHT
    }
}
