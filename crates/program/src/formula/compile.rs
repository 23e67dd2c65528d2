//! A formula as a list of loops over a few block-sized registers.

use super::kernels::{Kernel, Opcode};
use super::{BinaryKind, Formula};
use crate::{AnyTensor, DType};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Input(usize),
    Step(usize),
}

pub(super) struct Step {
    opcode: Opcode,
    /// An operator that takes fewer has its first again.
    pub operands: [Source; 3],
    dtype: DType,
    /// `None` once a later step has taken over its work.
    pub kernel: Option<Kernel>,
    pub register: usize,
}

/// The result is that of the last step or, if there is none, the only input.
pub(super) struct Compiled {
    pub inputs: Vec<AnyTensor>,
    pub steps: Vec<Step>,
    pub registers: usize,
    pub dtype: DType,
}

impl Compiled {
    pub fn new(formula: &Formula) -> Self {
        let mut compiled = Self { inputs: Vec::new(), steps: Vec::new(), registers: 0, dtype: formula.dtype() };
        compiled.emit(formula);
        compiled.join_pairs();
        compiled.assign_registers();
        compiled
    }

    /// Appends the steps of `formula`, except those that are there already.
    fn emit(&mut self, formula: &Formula) -> Source {
        let (opcode, terms) = match (formula.0.value.get(), &formula.0.operation) {
            (None, Some((opcode, terms))) => (*opcode, terms),
            (value, _) => {
                let tensor = value.expect("a term without an operator is a tensor");
                let known = self.inputs.iter().position(|input| input.is_same_view(tensor));
                return Source::Input(known.unwrap_or_else(|| {
                    self.inputs.push(tensor.clone());
                    self.inputs.len() - 1
                }));
            }
        };
        let first = self.emit(&terms[0]);
        let operands = [0, 1, 2].map(|i| terms.get(i).filter(|_| i > 0).map_or(first, |term| self.emit(term)));
        let known = self.steps.iter().position(|step| step.opcode == opcode && step.operands == operands);
        Source::Step(known.unwrap_or_else(|| {
            let kernel = Some(opcode.kernel(terms[0].dtype()).expect("the types were checked"));
            self.steps.push(Step { opcode, operands, dtype: formula.dtype(), kernel, register: 0 });
            self.steps.len() - 1
        }))
    }

    /// Lets a sum, difference or product of floats do another whose result only it reads. That
    /// saves a trip through the cache, and reads more operands at once. The rounding is the same.
    fn join_pairs(&mut self) {
        for number in 0..self.steps.len() {
            let Step { opcode: Opcode::Binary(outer), operands: [left, right, _], dtype, .. } = self.steps[number]
            else {
                continue;
            };
            for (source, other, inner_is_right) in [(left, right, false), (right, left, true)] {
                let Source::Step(earlier) = source else { continue };
                let Step { opcode: Opcode::Binary(inner), operands: [a, b, _], .. } = self.steps[earlier] else {
                    continue;
                };
                let (opcode, operands) = match outer {
                    _ if source != other => (Opcode::Pair { inner, outer, inner_is_right }, [a, b, other]),
                    BinaryKind::Multiply => (Opcode::Squared(inner), [a, b, a]),
                    _ => continue,
                };
                let readers = self.steps.iter().filter(|step| step.operands.contains(&source)).count();
                if let (1, Some(kernel)) = (readers, opcode.kernel(dtype)) {
                    self.steps[number] = Step { opcode, operands, kernel: Some(kernel), ..self.steps[number] };
                    self.steps[earlier] = Step { operands: [Source::Input(0); 3], kernel: None, ..self.steps[earlier] };
                    break;
                }
            }
        }
    }

    /// Gives each step the first register whose value is dead, or that it may update in place.
    fn assign_registers(&mut self) {
        let mut holders: Vec<usize> = Vec::new();
        for number in 0..self.steps.len() {
            if self.steps[number].kernel.is_none() {
                continue;
            }
            let is_free = |&holder: &usize| {
                let in_place = self.steps[holder].dtype == self.steps[number].dtype;
                let readers = &self.steps[number + usize::from(in_place)..];
                readers.iter().all(|reader| !reader.operands.contains(&Source::Step(holder)))
            };
            let register = holders.iter().position(is_free).unwrap_or(holders.len());
            holders.resize(holders.len().max(register + 1), number);
            holders[register] = number;
            self.steps[number].register = register;
        }
        self.registers = holders.len();
    }
}
