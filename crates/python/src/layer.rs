//! A convolution or a linear layer that packs its weights once.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use semilink_lang::functions::FUNCTIONS;
use semilink_lang::ops::layer;
use semilink_lang::ops::program::Space;

use crate::values::{Object, to_object, to_value};
use crate::{errors, work};

/// The compiled part of `Conv2d` and `Linear`.
#[pyclass(frozen, module = "semilink._core")]
pub struct Layer(layer::Layer);

#[pymethods]
impl Layer {
    /// From the arguments of `conv2d` or of `linear`.
    #[new]
    fn new(is_convolution: bool, arguments: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (py, name) = (arguments.py(), if is_convolution { "conv2d" } else { "linear" });
        let mut call = FUNCTIONS.iter().find(|function| function.name == name).expect("the table has both").call();
        for (name, object) in arguments {
            call.push(Some(name.cast::<PyString>()?.to_str()?), to_value(&object)?)
                .map_err(|error| errors::to_exception(py, &error, None))?;
        }
        work::run(py, || call.into_layer().map(Self))
    }

    fn with_schedule(&self, py: Python<'_>, schedule: Option<&str>) -> PyResult<Self> {
        work::run(py, || self.0.with_schedule(schedule).map(Self))
    }

    fn infer<'py>(&self, inputs: &Object<'py>, residual: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, inputs, residual) = (inputs.py(), to_value(inputs)?, to_value(residual)?);
        to_object(py, work::run(py, || self.0.infer(inputs, residual))?)
    }

    /// Without a space, only the default.
    fn schedules(&self, py: Python<'_>, shape: Vec<usize>, space: Option<&str>) -> PyResult<Vec<String>> {
        let space = match space {
            None => Space::Default,
            Some("tiled") => Space::Tiled,
            Some("qast") => Space::Qast,
            Some(other) => {
                return Err(PyValueError::new_err(format!("the space is \"tiled\" or \"qast\", not {other:?}")));
            }
        };
        work::run(py, || self.0.schedules(&shape, space))
    }

    fn loop_tree(&self, py: Python<'_>, shape: Vec<usize>) -> PyResult<String> {
        work::run(py, || self.0.loop_tree(&shape))
    }

    /// The weights and the bias.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        to_object(py, work::run(py, || self.0.arrays())?)
    }
}
