//! The leaf that pads, packs, unpacks and applies the epilogue.

use super::{Extent, Linear, Name, Node, Place};

/// Below this many cells, to start a kernel takes as long as its work.
const SMALL_RECTANGLE: usize = 256;

/// `target = relu(source + bias + residual)` over a box of cells, for the parts that there are.
pub(in crate::contract) struct Transfer {
    /// Outermost first.
    pub axes: Vec<Axis>,
    pub target: Place,
    /// Without one, and outside its windows, the value is the semiring's zero.
    pub source: Option<Place>,
    pub bias: Option<Place>,
    pub residual: Option<Place>,
    pub relu: bool,
}

#[derive(Clone)]
pub(in crate::contract) struct Axis {
    pub name: Name,
    pub extent: Extent,
    /// In the target, the source, the bias and the residual.
    pub strides: [isize; 4],
    pub window: Option<Window>,
}

/// Step `i` of an axis is inside the source where `start + i` is in `0..len`.
#[derive(Clone)]
pub(in crate::contract) struct Window {
    pub start: Linear,
    pub len: usize,
}

impl Axis {
    pub fn new(name: &Name, extent: Extent, target: isize, source: isize) -> Self {
        Self { name: name.clone(), extent, strides: [target, source, 0, 0], window: None }
    }

    pub fn within(self, start: Linear, len: usize) -> Self {
        Self { window: Some(Window { start, len }), ..self }
    }

    fn continues_into(&self, inner: &Self) -> bool {
        let span = inner.strides.map(|stride| stride.wrapping_mul(inner.extent.most as isize));
        self.window.is_none() && inner.window.is_none() && inner.extent.limits.is_empty() && self.strides == span
    }
}

impl Transfer {
    pub fn new(axes: Vec<Axis>, target: Place, source: Option<Place>) -> Self {
        Self { axes, target, source, bias: None, residual: None, relu: false }
    }

    /// The leaf, with its axes in the target's order and merged. A kernel takes the last two, so if
    /// the source lies along another axis than the target, that one is moved next to last. So is a
    /// longer one, in place of a very short one.
    pub fn into_node(mut self) -> Node {
        self.axes.retain(|axis| !axis.extent.is_one() || axis.window.is_some());
        self.axes.sort_by_key(|axis| (axis.extent.most > 1, std::cmp::Reverse(axis.strides[0])));
        self.axes.dedup_by(|inner, outer| {
            let merges = outer.continues_into(inner);
            if merges {
                let name = format!("{}.{}", outer.name, inner.name).into();
                *outer = Axis { name, extent: outer.extent.scaled(inner.extent.most, 0), ..inner.clone() };
            }
            merges
        });
        if let [outer @ .., last] = &mut self.axes[..]
            && !matches!(last.strides[1], 0..=2)
            && let Some(along) = outer.iter().rposition(|axis| axis.strides[1] == 1 && axis.extent.most > 1)
        {
            outer[along..].rotate_left(1);
        } else if let [.., third, second, last] = &mut self.axes[..]
            && second.extent.most * last.extent.most < SMALL_RECTANGLE
            && third.extent.most > 2 * second.extent.most
        {
            std::mem::swap(third, second);
        }
        Node::Copy(Box::new(self))
    }
}
