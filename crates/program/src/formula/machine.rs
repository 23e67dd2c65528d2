//! Running a compiled formula, a block at a time.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use semilink_algebra::Element;
use semilink_kernel::{Buffer, Isa};
use smallvec::SmallVec;

use super::compile::{Compiled, Source, Step};
use super::kernels::Kernel;
use crate::fuse::{BLOCK, Cursor, Mode, Node, Values, Walk, sealed};
use crate::{C128, Dims, Layout, Strided, Typed, with_tensor};

impl Compiled {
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

/// Gives the runs of one input.
enum Input<'a> {
    /// Its first cell, and the bytes in each.
    Direct(*const u8, usize),
    Gathered(Box<dyn FnMut(usize, usize) -> *const u8 + 'a>),
}

/// A step, with its operands and result as places in the table of addresses.
struct Instruction {
    kernel: Kernel,
    operands: [usize; 3],
    result: usize,
}

/// One thread's readers and registers.
struct Machine<'a> {
    instructions: Dims<Instruction>,
    inputs: Dims<Input<'a>>,
    /// Of the current run of each input, and then of each register.
    addresses: SmallVec<[*const u8; 8]>,
    /// Never initialised as a whole. `C128` is the largest and most aligned of the types.
    _registers: Buffer<C128>,
    register_len: usize,
    isa: Isa,
}

impl<'a> Machine<'a> {
    fn new(compiled: &'a Compiled, walk: &Walk) -> Self {
        fn input<'a, T: Element>(tensor: &'a Strided<T>, walk: &Walk) -> Input<'a> {
            let mut reader = tensor.cursor(walk);
            match reader.origin() {
                Some(origin) => Input::Direct(origin.cast(), size_of::<T>()),
                None => Input::Gathered(Box::new(move |start, len| reader.run(start, len).0.cast())),
            }
        }
        let inputs: Dims<_> =
            compiled.inputs.iter().map(|any| with_tensor!(any, tensor => input(tensor, walk))).collect();
        let place = |source| match source {
            Source::Input(input) => input,
            Source::Step(step) => inputs.len() + compiled.steps[step].register,
        };
        let instruction = |step: &Step| {
            let (operands, result) = (step.operands.map(place), inputs.len() + step.register);
            step.kernel.map(|kernel| Instruction { kernel, operands, result })
        };
        let (instructions, register_len) =
            (compiled.steps.iter().filter_map(instruction).collect(), walk.cells().min(BLOCK));
        let registers = Buffer::<C128>::scratch(compiled.registers * register_len);
        let register = |number: usize| registers.start().wrapping_add(number * register_len).cast_const().cast();
        let addresses = inputs.iter().map(|_| std::ptr::null()).chain((0..compiled.registers).map(register)).collect();
        Self { instructions, inputs, addresses, _registers: registers, register_len, isa: Isa::current() }
    }

    /// Where the cells are, if the formula is just a tensor that lies in the order of the walk.
    fn origin(&self) -> Option<*const u8> {
        if let ([], [Input::Direct(origin, _)]) = (&self.instructions[..], &self.inputs[..]) {
            Some(*origin)
        } else {
            None
        }
    }

    /// Runs the steps on `len` cells, and returns where the result is.
    ///
    /// # Safety
    /// If given, `out` is as for [`Cursor::write`].
    unsafe fn execute(&mut self, start: usize, len: usize, out: Option<(Mode, *mut u8)>) -> *const u8 {
        let (addresses, instructions) = (&mut self.addresses[..], &self.instructions[..]);
        assert!(len <= self.register_len || instructions.len() <= usize::from(out.is_some()));
        for (input, address) in self.inputs.iter_mut().zip(&mut *addresses) {
            *address = match input {
                Input::Direct(origin, size) => origin.wrapping_add(start * *size),
                Input::Gathered(fetch) => fetch(start, len),
            };
        }
        let mut target = addresses[0].cast_mut();
        for (number, &Instruction { kernel, operands: [a, b, c], result }) in instructions.iter().enumerate() {
            let register = (Mode::cached(self.isa), addresses[result].cast_mut());
            let mode;
            (mode, target) = out.filter(|_| number + 1 == instructions.len()).unwrap_or(register);
            // SAFETY: each operand is a run of `len` values of the type that the kernel was chosen
            // for, still live by `assign_registers`, which shares a register only within a type.
            unsafe { kernel(mode, [addresses[a], addresses[b], addresses[c]], len, target) };
        }
        target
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
    const IS_STORED: bool = true;

    fn is_direct(&self) -> bool {
        self.0.origin().is_some()
    }

    /// One step from inputs that are read where they lie needs no register.
    fn writes_any_length(&self) -> bool {
        self.0.instructions.len() <= 1 && self.0.inputs.iter().all(|input| matches!(input, Input::Direct(..)))
    }

    fn origin(&self) -> Option<*const T> {
        self.0.origin().map(<*const u8>::cast)
    }

    #[inline(always)]
    fn run(&mut self, start: usize, len: usize) -> Values<'_, T> {
        // SAFETY: no output is given.
        Values::new(unsafe { self.0.execute(start, len, None) }.cast())
    }

    unsafe fn write(&mut self, mode: Mode, start: usize, len: usize, out: *mut T) {
        // SAFETY: the caller vouches for `out`. With no steps, the result is the input's run.
        unsafe {
            let result = self.0.execute(start, len, Some((mode, out.cast())));
            if self.0.instructions.is_empty() {
                out.copy_from(result.cast(), len);
            }
        }
    }
}
