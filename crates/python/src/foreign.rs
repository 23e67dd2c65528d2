//! Dask's collections as values of the language. `semilink.distributed` does the work on them.

use std::any::Any;
use std::sync::Arc;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use semilink_lang::{Foreign, Result, Value};

use crate::values::{Object, Opaque, to_object, to_value};
use crate::{array, work};

struct Collection(Py<PyAny>);

/// A number keeps its type, as a tensor without axes.
fn to_argument<'py>(py: Python<'py>, value: &Value) -> PyResult<Object<'py>> {
    match work::run(py, || value.clone().finished())? {
        tensor @ Value::Dense(_) => array::wrap(py, tensor),
        other => to_object(py, other),
    }
}

impl Foreign for Collection {
    fn apply(&self, operation: &str, positional: &[Value], named: &[(&str, Value)]) -> Result<Value> {
        let apply = |py: Python<'_>| {
            let positional = positional.iter().map(|value| to_argument(py, value)).collect::<PyResult<Vec<_>>>()?;
            let named = named.iter().map(|(name, value)| Ok((*name, to_argument(py, value)?)));
            let named = named.collect::<PyResult<Vec<_>>>()?.into_py_dict(py)?;
            let table = py.import("semilink.distributed._table")?;
            to_value(&table.call_method1("apply_for_language", (operation, positional, named))?)
        };
        Python::attach(|py| apply(py).map_err(work::defer))
    }
}

/// A collection as a value that can only be passed on.
#[pyfunction]
pub fn foreign(collection: Py<PyAny>) -> Opaque {
    Opaque(Value::Foreign(Arc::new(Collection(collection))))
}

pub fn collection_of<'py>(py: Python<'py>, array: &dyn Foreign) -> PyResult<Object<'py>> {
    let ours = (array as &dyn Any).downcast_ref::<Collection>();
    ours.map(|ours| ours.0.bind(py).clone()).ok_or_else(|| PyRuntimeError::new_err("this array is not Python's"))
}
