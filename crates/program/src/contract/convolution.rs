//! Recognising a two-dimensional convolution in a contraction, for the schedules that only it has.

use super::contraction::{Contraction, Subscript};
use super::groups::Dim;
use super::tree::{LEFT, RIGHT};

/// `out[n, g, o, y, x] = ⊕ left[n, g, c, y·s + ky·d − p, x·s + kx·d − p] ⊗ right[g, o, c, ky, kx]`, with the axes
/// in any order. An index that is missing has length 1.
pub(super) struct Convolution {
    pub images: Dim,
    pub groups: Dim,
    pub inputs: Dim,
    pub outputs: Dim,
    /// Down and across.
    pub axes: [Slide; 2],
}

/// An axis of the image along which the kernel slides.
pub(super) struct Slide {
    /// The index in the result.
    pub output: Dim,
    /// The index in the kernel.
    pub tap: Dim,
    pub stride: usize,
    pub dilation: usize,
    /// The position of the first tap of the first output.
    pub first: isize,
    /// The image's length, and its stride.
    pub image: (usize, isize),
}

impl Convolution {
    pub fn of(contraction: &Contraction) -> Option<Self> {
        let [left, right] = &contraction.operands;
        let (slides, plain): (Vec<&Subscript>, Vec<_>) = left.axes.iter().partition(|axis| axis.terms.len() == 2);
        let is_plain = |axis: &Subscript| axis.sole_index().is_some() && !contraction.is_padded(axis);
        if !contraction.has_terms() || !plain.iter().copied().chain(&right.axes).all(is_plain) {
            return None;
        }
        let dim = |index: usize| {
            let stride = |side: usize| {
                let axes = contraction.operands[side].axes.iter().filter(|axis| axis.sole_index() == Some(index));
                axes.map(|axis| axis.stride).sum()
            };
            Dim::of(contraction, index, [stride(LEFT), stride(RIGHT)])
        };
        let in_result = |index: usize| contraction.result.contains(&index);
        let mut others: Vec<usize> = (0..contraction.indices.len()).collect();
        let mut slide = |axis: &Subscript| {
            let (output, tap) = if in_result(axis.terms[0].0) {
                (axis.terms[0], axis.terms[1])
            } else {
                (axis.terms[1], axis.terms[0])
            };
            let is_own = |index| others.contains(&index) && plain.iter().all(|axis| axis.sole_index() != Some(index));
            if !in_result(output.0) || right.uses(output.0) || in_result(tap.0) || !is_own(output.0) || !is_own(tap.0) {
                return None;
            }
            others.retain(|&index| index != output.0 && index != tap.0);
            let (stride, dilation) = (usize::try_from(output.1).ok()?, usize::try_from(tap.1).ok()?);
            Some(Slide {
                output: dim(output.0),
                tap: dim(tap.0),
                stride,
                dilation,
                first: axis.offset,
                image: (axis.len, axis.stride),
            })
        };
        let [down, across] = slides[..] else { return None };
        let axes = [slide(down)?, slide(across)?];

        let mut found: [Option<Dim>; 4] = Default::default();
        for index in others {
            let role = match (left.uses(index), right.uses(index), in_result(index)) {
                (true, false, true) => 0,
                (true, true, true) => 1,
                (true, true, false) => 2,
                (false, true, true) => 3,
                _ => return None,
            };
            if found[role].replace(dim(index)).is_some() {
                return None;
            }
        }
        let [images, groups, inputs, outputs] = found.map(|dim| dim.unwrap_or_else(|| Dim::bare("none", 1)));
        Some(Self { images, groups, inputs, outputs, axes })
    }

    pub fn suits_winograd(&self) -> bool {
        self.axes.iter().all(|axis| (axis.tap.len, axis.stride, axis.dilation) == (3, 1, 1))
    }

    /// The images, and the tiles of `side` outputs down and across each.
    pub fn tiles(&self, side: usize) -> [Dim; 3] {
        let [down, across] = self
            .axes
            .each_ref()
            .map(|axis| Dim::bare(&format!("{}.tile", axis.output.name), axis.output.len.div_ceil(side)));
        [self.images.clone(), down, across]
    }

    pub fn is_pointwise(&self) -> bool {
        self.axes.iter().all(|axis| axis.tap.len == 1)
    }
}
