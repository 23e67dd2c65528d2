//! A contraction as plain data: its indices, and where they lead in each array.

#![allow(missing_docs, reason = "it is public only for the GPU's kernels")]

use std::ops::RangeInclusive;

use semilink_algebra::{Error, Result};

use super::tree::Name;
use crate::{Dims, Layout, Order};

/// `result[…] = relu(⊕ left[…] ⊗ right[…] + bias[…] + residual[…])`, over the indices that the result lacks.
#[derive(Clone)]
pub struct Contraction {
    /// The name and length of each.
    pub indices: Vec<(Name, usize)>,
    pub operands: [Operand; 2],
    /// The index of each axis of the result, which is row-major.
    pub result: Vec<usize>,
    pub result_name: Name,
    /// For the bias and the residual, the name and the stride of each index.
    pub addends: [Option<(Name, Vec<isize>)>; 2],
    pub relu: bool,
    /// Whether the right operand is the same in many calls, so that packing it costs nothing.
    pub constant_right: bool,
    /// Whether schedules may use Winograd's algorithm.
    pub winograd: bool,
}

#[derive(Clone)]
pub struct Operand {
    pub name: Name,
    pub axes: Vec<Subscript>,
}

/// An axis of an operand, and the position along it. Outside `0..len`, the value is the semiring's zero.
#[derive(Clone)]
pub struct Subscript {
    pub len: usize,
    pub stride: isize,
    pub offset: isize,
    /// Indices, and the factor of each.
    pub terms: Dims<(usize, isize)>,
}

impl Subscript {
    pub fn plain(index: usize, len: usize, stride: isize) -> Self {
        Self { len, stride, offset: 0, terms: Dims::from_slice(&[(index, 1)]) }
    }

    /// The index, if that is all there is to the position.
    pub fn sole_index(&self) -> Option<usize> {
        match self.terms[..] {
            [(index, 1)] if self.offset == 0 => Some(index),
            _ => None,
        }
    }
}

impl Operand {
    pub fn uses(&self, index: usize) -> bool {
        self.axes.iter().any(|axis| axis.terms.iter().any(|term| term.0 == index))
    }
}

impl Contraction {
    pub fn new(indices: Vec<(Name, usize)>, operands: [Operand; 2], result_name: Name, result: Vec<usize>) -> Self {
        Self {
            indices,
            operands,
            result,
            result_name,
            addends: [None, None],
            relu: false,
            constant_right: false,
            winograd: true,
        }
    }

    pub fn len(&self, index: usize) -> usize {
        self.indices[index].1
    }

    pub fn result_layout(&self) -> Result<Layout> {
        Layout::packed(&self.result.iter().map(|&index| self.len(index)).collect::<Dims>(), Order::RowMajor)
    }

    /// The stride of an index in the result.
    pub fn result_stride(&self, index: usize) -> isize {
        let inner = self.result.iter().position(|&other| other == index).map(|axis| &self.result[axis + 1..]);
        inner.map_or(0, |inner| inner.iter().map(|&index| self.len(index) as isize).product())
    }

    pub fn has_epilogue(&self) -> bool {
        self.relu || self.addends.iter().any(Option::is_some)
    }

    /// Whether any cell has a term.
    pub fn has_terms(&self) -> bool {
        self.indices.iter().all(|index| index.1 > 0)
    }

    /// The multiply-adds.
    pub fn steps(&self) -> usize {
        self.indices.iter().fold(1, |steps, index| steps.saturating_mul(index.1))
    }

    fn wide_reach(&self, axis: &Subscript) -> [i128; 2] {
        let spans =
            axis.terms.iter().map(|&(index, factor)| factor as i128 * self.len(index).saturating_sub(1) as i128);
        spans.fold([axis.offset as i128; 2], |[low, high], span| {
            [low.saturating_add(span.min(0)), high.saturating_add(span.max(0))]
        })
    }

    /// The positions that are read along an axis.
    pub fn reach(&self, axis: &Subscript) -> RangeInclusive<isize> {
        let [low, high] = self.wide_reach(axis);
        low as isize..=high as isize
    }

    pub fn is_padded(&self, axis: &Subscript) -> bool {
        let reach = self.reach(axis);
        *reach.start() < 0 || *reach.end() >= axis.len as isize
    }

    /// Fails unless every count and offset that lowering computes has room to spare in an `isize`.
    pub fn check_size(&self) -> Result<()> {
        const MOST: u128 = 1 << 52;
        self.result_layout()?;
        let fits = |operand: &Operand| {
            let (mut cells, mut span) = (1u128, 0u128);
            for axis in &operand.axes {
                let [low, high] = self.wide_reach(axis);
                cells = cells.saturating_mul(high.abs_diff(low).saturating_add(1));
                let farthest = low.unsigned_abs().max(high.unsigned_abs());
                span = span.saturating_add(farthest.saturating_mul(axis.stride.unsigned_abs().max(1) as u128));
            }
            cells <= MOST && span <= MOST
        };
        if self.has_terms() && self.steps() as u128 > MOST {
            return Err(Error::too_large(&self.indices.iter().map(|index| index.1).collect::<Vec<_>>()));
        }
        if self.has_terms() && !self.operands.iter().all(fits) {
            return Err(Error::argument("with its padding, an operand is too large to address"));
        }
        Ok(())
    }
}
