//! Dense contractions: products, the steps of an einsum, and convolutions, all as one tiled product.

mod groups;
mod schedules;
mod tile;

use std::sync::Arc;

use groups::Groups;
use schedules::Problem;
use semilink_algebra::Result;
use semilink_program::contract::{self, Contraction, Description, Schedule, advice};
use semilink_program::formula::{BinaryKind, Formula, UnaryKind};
use semilink_program::{AnyTensor, Layout, Order};

use crate::array::Array;
use crate::cells::Cells;
use crate::reduce::{Reducer, reduce};
use crate::ring::Ring;
use crate::{Device, RingKind};

/// The operands of a contraction, which are in the semiring's working type.
pub struct Operands<'a> {
    device: &'a Device,
    kind: RingKind,
    arrays: [Array; 2],
}

impl<'a> Operands<'a> {
    /// Any that is on the host is copied.
    pub fn new(device: &'a Device, kind: RingKind, [left, right]: [&Formula; 2]) -> Result<Self> {
        Ok(Self { device, kind, arrays: [device.array(left)?, device.array(right)?] })
    }

    fn layouts(&self) -> [&Layout; 2] {
        self.arrays.each_ref().map(|array| &array.layout)
    }

    /// See [`contract::matmul`].
    pub fn matmul(self) -> Result<Formula> {
        self.contracted(&contract::of_matrices(self.layouts())?, None).map(Formula::from)
    }

    /// See [`contract::labelled`].
    pub fn labelled(self, labels: [&[usize]; 3]) -> Result<Formula> {
        self.contracted(&contract::of_labels(self.layouts(), labels), None).map(Formula::from)
    }

    /// Runs a program. Its `addends` are left to be added in one pass with whatever follows.
    pub fn run(self, program: &Description, addends: &[Formula], schedule: Option<Schedule>) -> Result<Formula> {
        let ([left, right], contraction) = (self.arrays, program.contraction());
        let sums = Self { arrays: [left.packed()?, right.packed()?], ..self }.contracted(contraction, schedule)?;
        let (dtype, shape, mut result) = (sums.dtype, sums.layout.shape().to_vec(), Formula::from(sums));
        for ((_, strides), addend) in contraction.addends.iter().flatten().zip(addends) {
            let addend = self.device.array(&addend.clone().cast(dtype)?)?.packed()?;
            let strides = Vec::from_iter(contraction.result.iter().map(|&index| strides[index]));
            let layout = Layout::spanning(&shape, &strides)?.0.with_offset(addend.layout.offset());
            result = result.binary(BinaryKind::Add, addend.with_layout(layout).into())?;
        }
        let result = if contraction.relu { result.unary(UnaryKind::Relu)? } else { result };
        result.viewed(|_| Layout::packed(program.shape(), Order::RowMajor))
    }

    /// The schedules of a program that are worth timing, the default first.
    pub fn schedules(&self, program: &Description) -> Result<Vec<Schedule>> {
        Ok(advice::DeviceProblem::schedules(&self.problem(program.contraction())?))
    }

    fn problem(&self, contraction: &Contraction) -> Result<Problem> {
        let ring = Ring::new(self.device, self.kind, self.arrays[0].dtype)?;
        Ok(Problem::new(self.device, self.kind, ring, Groups::new(contraction, &self.arrays)?))
    }

    fn contracted(&self, contraction: &Contraction, schedule: Option<Schedule>) -> Result<Array> {
        let (ring, result) = (Ring::new(self.device, self.kind, self.arrays[0].dtype)?, contraction.result_layout()?);
        if !contraction.has_terms() {
            let zero = AnyTensor::from(ring.zero);
            return Cells::of(self.device, &zero.view(zero.layout().broadcast(result.shape())?).into())?.computed();
        }
        let problem = Arc::new(self.problem(contraction)?);
        if schedule.is_none() && problem.groups.is_thin() {
            return self.term_by_term(contraction, &ring, result.shape());
        }
        let schedule = schedule.or_else(|| advice::advised_on_device(problem.clone()));
        problem.run(schedule)
    }

    /// With a single row or column no value is used twice, so it is a reduction and tiles would only idle.
    fn term_by_term(&self, contraction: &Contraction, ring: &Ring, shape: &[usize]) -> Result<Array> {
        let summed = (0..contraction.indices.len()).filter(|index| !contraction.result.contains(index));
        let order = Vec::from_iter(contraction.result.iter().copied().chain(summed));
        let lens = Vec::from_iter(order.iter().map(|&index| contraction.len(index)));
        let view = |(operand, array): (_, &Array)| {
            let address = groups::address(contraction, operand, array);
            let strides = Vec::from_iter(order.iter().map(|&index| address.steps[index]));
            Ok(array.with_layout(Layout::spanning(&lens, &strides)?.0.with_offset(address.start as usize)))
        };
        let views = contraction.operands.iter().zip(&self.arrays).map(view).collect::<Result<_>>()?;
        let terms = Cells::calling(self.device, views, "ring_multiply(x0, x1)");
        reduce(&terms, &Reducer::of_ring(ring), (shape.len()..lens.len()).collect(), shape)
    }
}
