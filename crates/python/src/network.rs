//! A sparse network that is made ready once.

use pyo3::prelude::*;
use semilink_lang::ops::network;
use semilink_program::DType;

use crate::values::{Object, to_object, to_value};
use crate::work;

/// The compiled part of `SparseNetwork`.
#[pyclass(frozen, module = "semilink._core")]
pub struct Network(network::Network);

#[pymethods]
impl Network {
    #[new]
    fn new(weights: &Object<'_>, bias: &Object<'_>, clamp: &Object<'_>, is_single: Option<bool>) -> PyResult<Self> {
        let (py, weights, bias, clamp) = (weights.py(), to_value(weights)?, to_value(bias)?, to_value(clamp)?);
        let dtype = is_single.map(|is_single| if is_single { DType::F32 } else { DType::F64 });
        work::run(py, || {
            let network = network::Network::new(weights, &bias, &clamp, dtype)?;
            network.prepare().map(|()| Self(network))
        })
    }

    fn infer<'py>(&self, inputs: &Object<'py>, fused: bool) -> PyResult<Object<'py>> {
        let (py, inputs) = (inputs.py(), to_value(inputs)?);
        to_object(py, work::run_warning(py, |warnings| self.0.infer(inputs, fused, warnings)?.finished(), 2)?)
    }

    fn live_rows<'py>(&self, inputs: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, inputs) = (inputs.py(), to_value(inputs)?);
        to_object(py, work::run_warning(py, |warnings| self.0.live_rows(inputs, warnings), 2)?)
    }

    /// The weights, biases and clamp, from which it can be made again.
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        to_object(py, work::run(py, || self.0.parts())?)
    }
}
