//! Winograd's algorithm: for a block of tiles, transform the input, multiply, and transform back.
//!
//! The channels lie along the lanes throughout, and a block's temporaries stay in its thread's cache.

use super::block::{Block, Part};
use super::pack::Packing;
use super::{Builder, Refusal, View, block_loops, nest};
use crate::contract::convolution::Convolution;
use crate::contract::groups::spread;
use crate::contract::schedule::{Group, Lanes, Tiling};
use crate::contract::tree::*;
use crate::contract::winograd::{Pass, Winograd};

/// The blocks of one task.
struct Task<'a> {
    size: Winograd,
    convolution: &'a Convolution,
    group: Block,
    /// Images, and tiles down and across.
    tiles: Block,
    outputs: Block,
    inputs: Block,
}

/// The pixels under a block of tiles, with their channels innermost.
struct Patch {
    place: Place,
    /// From image to image, down, and across.
    strides: [isize; 3],
}

impl Task<'_> {
    fn positions(&self) -> usize {
        self.size.inputs().pow(2)
    }

    /// Where each tile starts in a patch.
    fn corners(&self, patch: &Patch) -> Digits {
        let side = self.size.outputs() as isize;
        let parts = self.tiles.parts.iter().zip([1, side, side]).zip(patch.strides);
        parts
            .filter(|((part, _), _)| !part.extent.is_one())
            .map(|((part, pixels), stride)| (part.extent.most, pixels * stride))
            .collect()
    }

    /// The strides of a square whose cells, in row-major order, are `stride` apart.
    fn square(&self, stride: usize) -> [isize; 2] {
        [(self.size.inputs() * stride) as isize, stride as isize]
    }

    fn transform(&self, pass: Pass, [source, target]: [(&Place, [isize; 2]); 2], items: Fused, lanes: &Part) -> Node {
        let (strides, lanes) = ([source.1, target.1], (lanes.name(), lanes.extent.clone()));
        Node::Transform(Box::new(Transform {
            size: self.size,
            pass,
            source: source.0.clone(),
            target: target.0.clone(),
            strides,
            items,
            lanes,
        }))
    }

    fn each_tile(&self, digits: [Digits; 2]) -> Fused {
        Fused::new(self.tiles.name(), self.tiles.extent(), digits, 1)
    }
}

impl Builder<'_> {
    pub(super) fn winograd(&mut self, size: Winograd, tiling: &Tiling) -> Result<(), Refusal> {
        let convolution = Convolution::of(self.contraction)
            .filter(|convolution| convolution.suits_winograd() && self.target.is_full());
        let convolution = &convolution
            .ok_or("Winograd's algorithm needs a 3 x 3 convolution under +.* on floats, with stride and dilation 1")?;
        if !self.contraction.winograd {
            return Err("Winograd's algorithm is turned off");
        }
        if (tiling.lanes, tiling.pack_rows, tiling.pack_cols) != (Lanes::Right, true, true) {
            return Err("Winograd's algorithm needs lanes=right and pack=both");
        }
        let task = Task {
            size,
            convolution,
            group: self.cut(std::slice::from_ref(&convolution.groups), 1),
            tiles: self.cut(&convolution.tiles(size.outputs()), tiling.row_block),
            outputs: self.cut(std::slice::from_ref(&convolution.outputs), tiling.col_block),
            inputs: self.cut(std::slice::from_ref(&convolution.inputs), tiling.depth_block),
        };
        let (width, mut position_loop) = (self.target.width, Vec::new());
        let position = self.repeat(&mut position_loop, || "position".into(), task.positions());
        let panel = tiling.tile_vectors * width;
        let weights = self.transformed_weights(&task, panel, position_loop[0]);

        // A matrix for each position of the square: tiles × input channels, and tiles × output channels.
        let pitches = [convolution.inputs.len, task.outputs.most()]
            .map(|channels| spread(channels.next_multiple_of(width), self.target));
        let [input_step, sum_step] = pitches.map(|pitch| spread(task.tiles.most() * pitch, self.target));
        let inputs = self.buffer(LEFT, "transformed", task.positions() * input_step, Scope::Local, false);
        let sums = self.buffer(
            OUT,
            "transformed",
            task.positions() * sum_step,
            Scope::Local,
            !task.outputs.is_multiple_of(width),
        );

        let (patch, gather) = self.gather(&task);
        let items = task.each_tile([task.corners(&patch), task.tiles.packed(pitches[0])]);
        let ends = [(&patch.place, [patch.strides[1], patch.strides[2]]), (&inputs, task.square(input_step))];
        let channels = Block::whole([convolution.inputs.clone()]);
        let input =
            Node::Produce(inputs.buffer, vec![gather, task.transform(Pass::Input, ends, items, &channels.parts[0])]);

        let first_input = &position * input_step as isize + task.inputs.parts[0].start.clone();
        let views = [
            View { place: inputs.plus(first_input), digits: [task.tiles.packed(pitches[0]), task.inputs.packed(1)] },
            weights,
            View {
                place: sums.plus(&position * sum_step as isize),
                digits: [task.tiles.packed(pitches[1]), task.outputs.packed(1)],
            },
        ];
        let product = self.product(
            Kernel::Tile,
            [tiling.tile_rows, panel],
            tiling.inner,
            [&task.tiles, &task.outputs, &task.inputs],
            views,
        );
        let products = nest(&position_loop, nest(&task.inputs.loops, vec![Node::Product(Box::new(product))]));

        let patch = self.patch(&task, OUT, task.outputs.most(), 0, false);
        let items = task.each_tile([task.tiles.packed(pitches[1]), task.corners(&patch)]);
        let ends = [(&sums, task.square(sum_step)), (&patch.place, [patch.strides[1], patch.strides[2]])];
        let output = task.transform(Pass::Output, ends, items, &task.outputs.parts[0]);
        let rest = vec![
            Node::Produce(sums.buffer, products),
            Node::Produce(patch.place.buffer, vec![output]),
            self.scatter(&task, &patch),
        ];

        // Blocks of output channels that follow each other on one thread share the transformed input.
        let (mut loops, parallel) = block_loops(tiling, [&task.group, &task.tiles, &task.outputs]);
        let shares_input = tiling.outer == Group::Rows && tiling.parallel < 2;
        let inner = loops.split_off(loops.len() - if shares_input { task.outputs.loops.len() } else { 0 });
        let body = [input].into_iter().chain(nest(&inner, rest)).collect();
        let stage = self.stage(OUT, &loops, parallel, self.work() / 2, body);
        self.tree.stages.push(stage);
        Ok(())
    }

    /// Room for the pixels of a block of tiles, and `border` more down and across.
    fn patch(&mut self, task: &Task<'_>, like: Slot, channels: usize, border: usize, prefilled: bool) -> Patch {
        let [images, down, across] = [0, 1, 2].map(|part| task.tiles.parts[part].extent.most);
        let pixel = spread(channels.next_multiple_of(self.target.width), self.target);
        let row = spread((across * task.size.outputs() + border) * pixel, self.target);
        let image = (down * task.size.outputs() + border) * row;
        let place = self.buffer(like, "patch", images * image, Scope::Local, prefilled);
        Patch { place, strides: [image, row, pixel].map(|stride| stride as isize) }
    }

    /// Copies the input under a block of tiles, with its padding.
    fn gather(&mut self, task: &Task<'_>) -> (Patch, Node) {
        let (Convolution { inputs, axes: slides, .. }, side) = (task.convolution, task.size.outputs());
        let patch = self.patch(task, LEFT, inputs.len, 2, !inputs.len.is_multiple_of(self.target.width));
        let images = &task.tiles.parts[0];
        let mut source = Place::start_of(LEFT).plus(task.group.origin(LEFT) + task.tiles.origin(LEFT));
        let mut axes = vec![
            Axis::new(&images.name(), images.extent.clone(), patch.strides[0], images.dim.strides[LEFT]),
            Axis::new(&inputs.name, Extent::fixed(inputs.len), 1, inputs.strides[LEFT]),
        ];
        for ((slide, part), &stride) in slides.iter().zip(&task.tiles.parts[1..]).zip(&patch.strides[1..]) {
            let start = &part.start * side as isize + slide.first;
            source = source.plus(&start * slide.image.1);
            axes.push(
                Axis::new(&slide.output.name, part.extent.scaled(side, 2), stride, slide.image.1)
                    .within(start, slide.image.0),
            );
        }
        let copy = Transfer::new(axes, patch.place.clone(), Some(source)).into_node();
        let node = Node::Produce(patch.place.buffer, vec![copy]);
        (patch, node)
    }

    /// Writes the pixels of a block of tiles that are inside the result.
    fn scatter(&self, task: &Task<'_>, patch: &Patch) -> Node {
        let (side, [images, outputs]) = (task.size.outputs(), [&task.tiles.parts[0], &task.outputs.parts[0]]);
        let pixels = [0, 1].map(|axis| {
            let (dim, tiles) = (&task.convolution.axes[axis].output, &task.tiles.parts[axis + 1]);
            let start = &tiles.start * side as isize;
            Part { dim: dim.clone(), extent: Extent::fixed(dim.len).piece(&start, tiles.extent.most * side), start }
        });
        let parts = [images, &pixels[0], &pixels[1], outputs];
        let origin = |slot| {
            parts.iter().map(|part| &part.start * part.dim.strides[slot]).sum::<Linear>() + task.group.origin(slot)
        };
        let strides = patch.strides.into_iter().chain([1]);
        self.finish(
            origin,
            Some(patch.place.clone()),
            parts.iter().zip(strides).map(|(part, stride)| (&part.dim, part.extent.clone(), stride)),
        )
    }

    /// Adds the stage that transforms and packs the weights, and returns their view at the current position.
    fn transformed_weights(&mut self, task: &Task<'_>, panel: usize, position: Counter) -> View {
        let (blocks, packing) = ([&task.outputs, &task.inputs], Packing::Panels(panel));
        let loops = [&task.group.loops[..], &task.outputs.loops, &[position], &task.inputs.loops].concat();
        let place = self.room_for_each(RIGHT, "transformed", &loops, self.packed_len(packing, blocks), false);
        let mut first = place.clone();
        let step = first.offset.terms.iter().find(|term| term.0 == position).expect("it is one of the loops").1;
        first.offset.terms.retain(|term| term.0 != position);

        let (outputs, first_output) = self.cut_again(&task.outputs, panel, "panel");
        let (inputs, first_input) = self.cut_again(&task.inputs, 16, "piece");
        let pitch = outputs.most().next_multiple_of(self.target.width);
        let kernels = self.buffer(
            RIGHT,
            "patch",
            inputs.most() * 9 * pitch,
            Scope::Local,
            !outputs.is_multiple_of(self.target.width),
        );
        let taps = Block::whole(task.convolution.axes.iter().map(|slide| slide.tap.clone()));
        let parts = [&inputs.parts[0], &taps.parts[0], &taps.parts[1], &outputs.parts[0]].into_iter().zip([
            9 * pitch,
            3 * pitch,
            pitch,
            1,
        ]);
        let axes = parts.map(|(part, stride)| {
            Axis::new(&part.name(), part.extent.clone(), stride as isize, part.dim.strides[RIGHT])
        });
        let source =
            Place::start_of(RIGHT).plus(task.group.origin(RIGHT) + outputs.origin(RIGHT) + inputs.origin(RIGHT));
        let copy = Transfer::new(axes.collect(), kernels.clone(), Some(source)).into_node();

        let target = first.plus(&first_output * task.inputs.most() as isize + &first_input * pitch as isize);
        let items = Fused::new(inputs.name(), inputs.extent(), [inputs.packed(9 * pitch), inputs.packed(pitch)], 1);
        let ends = [(&kernels, [3 * pitch as isize, pitch as isize]), (&target, task.square(step as usize))];
        let body = vec![
            Node::Produce(kernels.buffer, vec![copy]),
            task.transform(Pass::Weights, ends, items, &outputs.parts[0]),
        ];
        let loops =
            [&task.group.loops[..], &task.outputs.loops, &task.inputs.loops, &outputs.loops, &inputs.loops].concat();
        let stage = self.stage(place.buffer, &loops, loops.len(), self.tree.buffers[place.buffer].len, body);
        self.tree.ahead.push(stage);
        self.packed_view(packing, place, blocks)
    }
}
