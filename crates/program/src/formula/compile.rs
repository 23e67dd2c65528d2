//! A formula as a list of loops over a few block-sized registers.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use semilink_algebra::Element;
use semilink_kernel::{Buffer, Isa};

use super::Formula;
use super::operators::{Kernel, Opcode};
use crate::fuse::{BLOCK, Cursor, Node, Values, Walk, sealed};
use crate::{AnyTensor, C128, DType, Dims, Layout, Typed, with_tensor};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Input(usize),
    Step(usize),
}

struct Step {
    opcode: Opcode,
    /// A unary operator's operand is given twice.
    operands: [Source; 2],
    dtype: DType,
    kernel: Kernel,
    register: usize,
}

/// The result is that of the last step or, if there is none, the only input.
pub(super) struct Compiled {
    inputs: Vec<AnyTensor>,
    steps: Vec<Step>,
    registers: usize,
    dtype: DType,
}

impl Compiled {
    pub fn new(formula: &Formula) -> Self {
        let mut compiled = Self { inputs: Vec::new(), steps: Vec::new(), registers: 0, dtype: formula.dtype() };
        compiled.emit(formula);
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
        let operands = [first, terms.get(1).map_or(first, |second| self.emit(second))];
        let known = self.steps.iter().position(|step| step.opcode == opcode && step.operands == operands);
        Source::Step(known.unwrap_or_else(|| {
            let kernel = opcode.kernel(terms[0].dtype()).expect("the types were checked");
            self.steps.push(Step { opcode, operands, dtype: formula.dtype(), kernel, register: 0 });
            self.steps.len() - 1
        }))
    }

    /// Gives each step the first register whose value is dead, or that it may update in place.
    fn assign_registers(&mut self) {
        let mut holders: Vec<usize> = Vec::new();
        for number in 0..self.steps.len() {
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

    pub fn typed<T: Typed>(self) -> TypedProgram<T> {
        assert_eq!(self.dtype, T::DTYPE);
        TypedProgram(self, PhantomData)
    }
}

/// A compiled formula whose values are known to be of type `T`.
pub(super) struct TypedProgram<T>(Compiled, PhantomData<T>);

impl<T> sealed::Sealed for TypedProgram<T> {}

impl<T: Typed> Node for TypedProgram<T> {
    type Item = T;
    type Cursor<'a> = TypedMachine<'a, T>;

    fn layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
        self.0.inputs.iter().for_each(|input| visit(input.layout()));
    }

    fn cursor(&self, walk: &Walk) -> TypedMachine<'_, T> {
        TypedMachine(Machine::new(&self.0, walk), PhantomData)
    }

    fn spare_buffer<U: Element>(&mut self, layout: &Layout) -> Option<Arc<Buffer<U>>> {
        self.0.inputs.iter_mut().find_map(|input| with_tensor!(input, tensor => tensor.spare_buffer(layout)))
    }
}

/// Gives the address of a run of one input.
type Fetch<'a> = Box<dyn FnMut(usize, usize) -> *const u8 + 'a>;

/// One thread's readers and registers.
struct Machine<'a> {
    steps: &'a [Step],
    inputs: Vec<Fetch<'a>>,
    addresses: Dims<*const u8>,
    /// Never initialised as a whole. `C128` is the largest and most aligned of the types.
    registers: Buffer<C128>,
    register_len: usize,
    isa: Isa,
}

impl<'a> Machine<'a> {
    fn new(compiled: &'a Compiled, walk: &Walk) -> Self {
        let fetch = |input: &'a AnyTensor| {
            with_tensor!(input, tensor => {
                let mut reader = tensor.cursor(walk);
                Box::new(move |start, len| reader.run(start, len).0.cast::<u8>()) as Fetch<'a>
            })
        };
        let (inputs, register_len) = (compiled.inputs.iter().map(fetch).collect(), walk.cells().min(BLOCK));
        let registers = Buffer::scratch(compiled.registers * register_len);
        Self { steps: &compiled.steps, inputs, addresses: Dims::new(), registers, register_len, isa: Isa::current() }
    }

    /// Runs the steps on `len` cells, and returns where the result is.
    ///
    /// # Safety
    /// If given, `out` has room for the result, and overlaps an input only cell for cell.
    unsafe fn execute(&mut self, start: usize, len: usize, out: Option<*mut u8>) -> *const u8 {
        assert!(len <= self.register_len);
        self.addresses.clear();
        for fetch in &mut self.inputs {
            self.addresses.push(fetch(start, len));
        }
        let register =
            |step: &Step| self.registers.start().wrapping_add(step.register * self.register_len).cast::<u8>();
        let address = |source: Source| match source {
            Source::Input(input) => self.addresses[input],
            Source::Step(step) => register(&self.steps[step]).cast_const(),
        };
        let mut result = self.addresses[0];
        for (number, step) in self.steps.iter().enumerate() {
            let target = out.filter(|_| number + 1 == self.steps.len()).unwrap_or_else(|| register(step));
            // SAFETY: each operand is a run of `len` values of the type that the kernel was chosen
            // for, still live by `assign_registers`, which shares a register only within a type.
            unsafe { (step.kernel)(self.isa, [address(step.operands[0]), address(step.operands[1])], len, target) };
            result = target;
        }
        result
    }
}

pub(super) struct TypedMachine<'a, T>(Machine<'a>, PhantomData<T>);

// SAFETY: `execute` leaves `len` values of the formula's type, which `typed` checked is `T`.
unsafe impl<T: Typed> Cursor for TypedMachine<'_, T> {
    type Item = T;
    type Run<'a>
        = Values<'a, T>
    where
        Self: 'a;

    #[inline(always)]
    fn run(&mut self, start: usize, len: usize) -> Values<'_, T> {
        // SAFETY: no output is given.
        Values::new(unsafe { self.0.execute(start, len, None) }.cast())
    }

    unsafe fn write(&mut self, _: Isa, start: usize, len: usize, out: *mut T) {
        // SAFETY: the caller vouches for `out`. With no steps, the result is the input's run.
        unsafe {
            let result = self.0.execute(start, len, Some(out.cast()));
            if self.0.steps.is_empty() {
                out.copy_from(result.cast(), len);
            }
        }
    }
}
