//! A program without its types: a contraction, and the shapes in which its arrays are given.

use std::sync::Arc;

use semilink_algebra::{Element, Error, Result, Semiring, ShapeText};
use semilink_kernel::Isa;

use super::contraction::Contraction;
use super::schedule::Schedule;
use super::target::Target;
use super::{choose, lower, notation};
use crate::{Dims, Layout, Order};

/// What a program computes, from row-major arrays.
#[derive(Clone)]
pub struct Description {
    pub(super) contraction: Arc<Contraction>,
    /// The two operands, and then the bias and the residual if there are any.
    inputs: Arc<[Dims]>,
    pub(super) result: Layout,
}

impl Description {
    /// The arrays have as many cells as the contraction sees in them.
    pub(super) fn new(contraction: Contraction, inputs: &[&[usize]], result: &[usize]) -> Result<Self> {
        contraction.check_size()?;
        let (inputs, result) =
            (inputs.iter().map(|shape| Dims::from_slice(shape)).collect(), Layout::packed(result, Order::RowMajor)?);
        assert_eq!(result.cells(), contraction.result_layout()?.cells());
        Ok(Self { contraction: Arc::new(contraction), inputs, result })
    }

    /// From index notation, and the shape of each array that it reads.
    pub fn parse(text: &str, shapes: &[&[usize]]) -> Result<Self> {
        let contraction = notation::parse(text, shapes)?;
        let result = contraction.result_layout()?;
        Self::new(contraction, shapes, result.shape())
    }

    /// Whether the right operand will be packed once for many calls.
    #[must_use]
    pub fn with_constant_right(mut self, is_constant: bool) -> Self {
        Arc::make_mut(&mut self.contraction).constant_right = is_constant;
        self
    }

    /// Whether schedules may use Winograd's algorithm.
    #[must_use]
    pub fn with_winograd(mut self, is_allowed: bool) -> Self {
        Arc::make_mut(&mut self.contraction).winograd = is_allowed;
        self
    }

    /// What it computes.
    pub fn contraction(&self) -> &Contraction {
        &self.contraction
    }

    /// The shape of the result.
    pub fn shape(&self) -> &[usize] {
        self.result.shape()
    }

    /// The shape of each array that it reads.
    pub fn input_shapes(&self) -> &[Dims] {
        &self.inputs
    }

    /// Whether anything is applied to the sums.
    pub fn has_epilogue(&self) -> bool {
        self.contraction.has_epilogue()
    }

    /// Fails if there is an epilogue and `T` is not a float.
    pub fn check_type<T: 'static>(&self) -> Result<()> {
        use std::any::{TypeId, type_name};
        if self.has_epilogue() && ![TypeId::of::<f32>(), TypeId::of::<f64>()].contains(&TypeId::of::<T>()) {
            return Err(Error::undefined("a bias, a residual or a ReLU", type_name::<T>()));
        }
        Ok(())
    }

    pub(super) fn check_shapes<'a>(&self, given: impl ExactSizeIterator<Item = &'a [usize]>) -> Result<()> {
        if given.len() != self.inputs.len() {
            return Err(Error::argument(format!(
                "the program reads {} arrays, but {} were given",
                self.inputs.len(),
                given.len()
            )));
        }
        match given.zip(self.inputs.iter()).enumerate().find(|(_, (given, own))| *given != &own[..]) {
            Some((number, (given, own))) => Err(Error::argument(format!(
                "array {number} has shape {}, but the program is for {}",
                ShapeText(given),
                ShapeText(own)
            ))),
            None => Ok(()),
        }
    }

    /// The analytic default, in the current context.
    pub fn default_schedule<T: Element, S: Semiring<T>>(&self) -> Schedule {
        Schedule::Tiled(choose::default(&self.contraction, &Target::of::<T, T, S>(Isa::current())))
    }

    /// The tiled space, in the current context.
    pub fn schedules<T: Element, S: Semiring<T>>(&self) -> Vec<Schedule> {
        choose::space(&self.contraction, &Target::of::<T, T, S>(Isa::current()))
            .into_iter()
            .map(Schedule::Tiled)
            .collect()
    }

    /// QAST's space.
    pub fn qast_schedules(&self) -> Result<Vec<Schedule>> {
        Ok(lower::qast_space(&self.contraction).map_err(Error::argument)?.into_iter().map(Schedule::Qast).collect())
    }
}
