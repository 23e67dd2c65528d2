//! A contraction as a batch of matrix products, whose rows, columns and depth are each several indices.

use semilink_algebra::Result;
use semilink_program::contract::{Contraction, Operand};

use crate::array::Array;
use crate::shader::Space;
use crate::storage::check_count;

/// A number that is linear in the indices: an address, or a position along an axis.
pub(super) struct Linear {
    pub start: isize,
    pub steps: Vec<isize>,
}

pub(super) fn address(contraction: &Contraction, operand: &Operand, array: &Array) -> Linear {
    let mut address = Linear { start: array.layout.offset() as isize, steps: vec![0; contraction.indices.len()] };
    for axis in &operand.axes {
        address.start += axis.offset * axis.stride;
        for &(index, factor) in axis.terms.iter().filter(|term| contraction.len(term.0) > 1) {
            address.steps[index] += factor * axis.stride;
        }
    }
    address
}

/// An operand, and which of the places are its own.
pub(super) struct Side {
    pub array: Array,
    pub address: usize,
    /// The position along each axis that is padded, and that axis's length.
    pub bounds: Vec<(usize, usize)>,
    /// The indices that only it and the result have.
    pub own: Space,
}

/// In each space, place 0 is the address in the result.
pub(super) struct Groups {
    /// Those of the rows, and of the columns.
    pub sides: [Side; 2],
    pub batch: Space,
    pub depth: Space,
    /// The places where every index is 0.
    pub starts: Vec<isize>,
    pub shape: Vec<usize>,
}

impl Groups {
    pub fn new(contraction: &Contraction, arrays: &[Array; 2]) -> Result<Self> {
        contraction.check_size()?;
        let all = 0..contraction.indices.len();
        let mut places =
            vec![Linear { start: 0, steps: all.clone().map(|index| contraction.result_stride(index)).collect() }];
        let mut owned = Vec::new();
        for (operand, array) in contraction.operands.iter().zip(arrays) {
            let (first, mut bounds) = (places.len(), Vec::new());
            places.push(address(contraction, operand, array));
            for axis in operand.axes.iter().filter(|axis| contraction.is_padded(axis)) {
                let reach = contraction.reach(axis);
                check_count(reach.start().unsigned_abs().max(reach.end().unsigned_abs()))?;
                let step = |index: usize| axis.terms.iter().filter(|term| term.0 == index).map(|term| term.1).sum();
                bounds.push((places.len(), axis.len));
                places.push(Linear { start: axis.offset, steps: all.clone().map(step).collect() });
            }
            owned.push((first, bounds));
        }
        let space = |indices: &mut dyn Iterator<Item = usize>| {
            let axis = |index: usize| (contraction.len(index), places.iter().map(|place| place.steps[index]).collect());
            Space::new(places.len(), indices.map(axis))
        };
        let in_result = |users: &dyn Fn([bool; 2]) -> bool| {
            let uses = |index: usize| contraction.operands.each_ref().map(|operand| operand.uses(index));
            space(&mut contraction.result.iter().copied().filter(|&index| users(uses(index))))
        };
        let mut sides = [0, 1].map(|side| {
            let (address, bounds) = owned[side].clone();
            Side { array: arrays[side].clone(), address, bounds, own: in_result(&|uses| uses[side] && !uses[1 - side]) }
        });
        // Neighbouring threads store neighbouring columns, and ⊗ commutes in every semiring here.
        if sides[0].own.pitch(0) < sides[1].own.pitch(0) {
            sides.reverse();
        }
        let depth = space(&mut all.filter(|index| !contraction.result.contains(index)));
        check_count(depth.cells())?;
        let (batch, starts) =
            (in_result(&|[left, right]| left == right), places.iter().map(|place| place.start).collect());
        Ok(Self { sides, batch, depth, starts, shape: contraction.result_layout()?.shape().to_vec() })
    }

    /// The rows and the columns.
    pub fn lens(&self) -> [usize; 2] {
        self.sides.each_ref().map(|side| side.own.cells())
    }

    /// Whether it has a single row or column, and no padding.
    pub fn is_thin(&self) -> bool {
        self.lens().contains(&1) && self.sides.iter().all(|side| side.bounds.is_empty())
    }
}
