//! The accumulator of a stream of updates.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use semilink_algebra::op::{First, Last, Max, Min};
use semilink_algebra::reduction::Sum;
use semilink_algebra::{Error as ArrayError, Reduction};
use semilink_io::{AnyArray, Duplicates, FileValue};
use semilink_lang::ops::build;
use semilink_lang::{Error, Result, Value};
use semilink_program::{AnyTensor, DType, Order, Scalar, Typed};

use crate::array::wrap;
use crate::values::{Object, to_value};
use crate::work;

/// An accumulator of any type and rule.
trait Sink: Send {
    fn add(&mut self, rows: &[u64], cols: &[u64], values: &AnyTensor) -> Result<()>;
    fn snapshot(&mut self) -> Result<AnyArray>;
    fn updates(&self) -> u64;
}

impl<T: Typed, R: Reduction<T, Output: FileValue> + Send> Sink for semilink_sparse::Accumulator<T, R> {
    fn add(&mut self, rows: &[u64], cols: &[u64], values: &AnyTensor) -> Result<()> {
        build::check_fit(values, T::DTYPE)?;
        let values =
            values.view(values.layout().broadcast(&[rows.len()])?).to_typed::<T>()?.to_packed(Order::RowMajor)?;
        Ok(self
            .add(rows.iter().zip(cols).zip(values.buffer().iter()).map(|((&row, &col), &value)| (row, col, value)))?)
    }

    fn snapshot(&mut self) -> Result<AnyArray> {
        Ok(AnyArray::from(&self.snapshot()?))
    }

    fn updates(&self) -> u64 {
        self.updates()
    }
}

/// A sparse matrix that takes any number of updates, in batches. Its sides may be up to `2**64 - 1`.
///
/// `duplicates` merges the values of a cell: "sum", "min", "max", "first" or "last". `dtype` is
/// "int64", which is the default, or "float64". Memory follows the number of distinct cells.
#[pyclass(frozen, module = "semilink")]
pub struct Accumulator {
    /// The number of rows and of columns.
    #[pyo3(get)]
    shape: (u64, u64),
    sink: Mutex<Box<dyn Sink>>,
}

/// A list of positions, which unlike the language's may pass 2⁶³.
fn positions<'py>(list: &Object<'py>, axis: usize, len: u64) -> PyResult<PyReadonlyArray1<'py, u64>> {
    let numpy = list.py().import("numpy")?;
    if list.is_instance_of::<pyo3::types::PyList>() || list.is_instance_of::<pyo3::types::PyTuple>() {
        // NumPy would make floats of small and huge integers together.
        return Ok(numpy::PyArray1::from_vec(list.py(), list.extract::<Vec<u64>>()?).readonly());
    }
    let array = numpy.call_method1("asarray", (list,))?;
    let kind: char = array.getattr("dtype")?.getattr("kind")?.extract()?;
    if !matches!(kind, 'i' | 'u') || array.getattr("ndim")?.ne(1)? {
        return Err(PyTypeError::new_err("rows and columns are each a vector of integers"));
    }
    if kind == 'i'
        && array.len()? > 0
        && let least @ ..0 = array.call_method0("min")?.extract::<i64>()?
    {
        work::run(list.py(), || Err(ArrayError::index(least.into(), axis, len).into()))?
    }
    Ok(numpy.call_method1("require", (array, "uint64", "CA"))?.cast_into::<numpy::PyArray1<u64>>()?.try_readonly()?)
}

impl Accumulator {
    /// It is taken only without the GIL, which its holder may need.
    fn sink(&self) -> MutexGuard<'_, Box<dyn Sink>> {
        self.sink.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Accumulator {
    #[new]
    #[pyo3(signature = (shape, duplicates = "sum", dtype = None))]
    fn new(py: Python<'_>, shape: [u64; 2], duplicates: &str, dtype: Option<&Object<'_>>) -> PyResult<Self> {
        let name = |dtype| py.import("numpy")?.call_method1("dtype", (dtype,))?.getattr("name")?.extract::<String>();
        let dtype = dtype.map_or(Ok("int64".to_owned()), name)?;
        let sink = work::run(py, || {
            let rule = build::duplicates(&Value::Text(duplicates.into()))?;
            macro_rules! sink {
                ($type:ty: $($name:ident),*) => {
                    match rule {
                        $(Some(Duplicates::$name) => Box::new(semilink_sparse::Accumulator::<$type, _>::new(shape, $name)) as Box<dyn Sink>,)*
                        _ => Box::new(semilink_sparse::Accumulator::<$type, _>::new(shape, Sum)),
                    }
                };
            }
            match DType::from_name(&dtype) {
                Some(DType::I64) => Ok(sink!(i64: Min, Max, First, Last)),
                Some(DType::F64) => Ok(sink!(f64: Min, Max, First, Last)),
                _ => Err(Error::bad_value(format!("an accumulator holds int64 or float64, not {dtype}"))),
            }
        })?;
        Ok(Self { shape: shape.into(), sink: Mutex::new(sink) })
    }

    /// How many updates it has taken.
    #[getter]
    fn updates(&self, py: Python<'_>) -> u64 {
        py.detach(|| self.sink().updates())
    }

    /// Takes a batch: all of it, or after an error none. `values` may be one for all, and is 1 by default.
    #[pyo3(signature = (rows, cols, values = None))]
    fn add(&self, rows: &Object<'_>, cols: &Object<'_>, values: Option<&Object<'_>>) -> PyResult<()> {
        let (py, values) = (rows.py(), values.map_or(Ok(Value::Literal(Scalar::I64(1))), to_value)?);
        let (rows, cols) = (positions(rows, 0, self.shape.0)?, positions(cols, 1, self.shape.1)?);
        let (rows, cols) = (rows.as_slice()?, cols.as_slice()?);
        work::run(py, || {
            let values = values.into_tensor()?;
            if rows.len() != cols.len() || !(values.shape().is_empty() || values.shape() == [rows.len()]) {
                let (rows, cols, values) = (rows.len(), cols.len(), values.layout().cells());
                return Err(Error::bad_value(format!("there are {rows} rows, {cols} columns and {values} values")));
            }
            self.sink().add(rows, cols, &values)
        })
    }

    /// A `Sparse` of exactly the updates so far. Later ones do not change it.
    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        wrap(py, work::run(py, || self.sink().snapshot())?.into())
    }
}
