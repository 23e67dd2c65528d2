//! The part of a group of indices that one iteration of the loops around it covers.

use crate::contract::groups::Dim;
use crate::contract::tree::{Counter, Digits, Extent, Linear, Name, Slot};

#[derive(Clone)]
pub(super) struct Part {
    pub dim: Dim,
    pub start: Linear,
    pub extent: Extent,
}

/// A part of each dim, outermost first. Only the first that is longer than 1 can be cut short.
#[derive(Clone, Default)]
pub(super) struct Block {
    /// The loops that move it.
    pub loops: Vec<Counter>,
    pub parts: Vec<Part>,
}

impl Block {
    pub fn whole(dims: impl IntoIterator<Item = Dim>) -> Self {
        let parts = dims.into_iter().map(|dim| Part { start: Linear::default(), extent: Extent::fixed(dim.len), dim });
        Self { loops: Vec::new(), parts: parts.collect() }
    }

    /// The parts that have a loop inside the block.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Part> + Clone {
        self.parts.iter().filter(|part| !part.extent.is_one())
    }

    /// The most positions in it.
    pub fn most(&self) -> usize {
        self.parts.iter().map(|part| part.extent.most).product()
    }

    /// The number of its positions.
    pub fn extent(&self) -> Extent {
        self.live().next().map_or(Extent::fixed(1), |first| first.extent.scaled(self.most() / first.extent.most, 0))
    }

    /// Whether that is always a multiple of `unit`.
    pub fn is_multiple_of(&self, unit: usize) -> bool {
        let Extent { most, limits } = self.extent();
        let numbers = limits.iter().flat_map(|limit| limit.terms.iter().map(|term| term.1).chain([limit.constant]));
        numbers.chain([most as isize]).all(|number| number % unit as isize == 0)
    }

    /// What its positions are called.
    pub fn name(&self) -> Name {
        let mut live = self.live().map(Part::name);
        let first = live.next().unwrap_or_else(|| "none".into());
        live.fold(first, |outer, inner| format!("{outer}.{inner}").into())
    }

    /// Where it starts in an array.
    pub fn origin(&self, slot: Slot) -> Linear {
        self.parts.iter().map(|part| &part.start * part.dim.strides[slot]).sum()
    }

    /// Where its positions lie in an array.
    pub fn digits(&self, slot: Slot) -> Digits {
        self.live().map(|part| (part.extent.most, part.dim.strides[slot])).collect()
    }

    /// Where its positions lie if each is `stride` after the one before.
    pub fn packed(&self, mut stride: usize) -> Digits {
        let digit = |part: &Part| {
            stride *= part.extent.most;
            (part.extent.most, (stride / part.extent.most) as isize)
        };
        let mut digits: Digits = self.live().rev().map(digit).collect();
        digits.reverse();
        digits
    }

    /// Whether its positions lie side by side in an array.
    pub fn is_contiguous(&self, slot: Slot) -> bool {
        self.digits(slot) == self.packed(1)
    }

    /// Is 0 only in the first block.
    pub fn progress(&self) -> Linear {
        self.loops.iter().map(|&counter| Linear::counter(counter)).sum()
    }
}

impl Part {
    /// The name of its loop inside the block.
    pub fn name(&self) -> Name {
        if self.start.terms.is_empty() { self.dim.name.clone() } else { format!("{}.inner", self.dim.name).into() }
    }
}
