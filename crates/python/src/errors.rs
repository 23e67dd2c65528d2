//! The library's errors and warnings as Python's own.

use std::cell::RefCell;
use std::ffi::CString;

use pyo3::exceptions::*;
use pyo3::prelude::*;
use semilink_algebra::Error as ArrayError;
use semilink_io::ErrorKind as FileError;
use semilink_kernel::ResourceError;
use semilink_lang::{Error, ErrorKind, Source};

pyo3::import_exception!(numpy.exceptions, AxisError);
pyo3::import_exception!(numpy.linalg, LinAlgError);

fn report(error: &Error, source: Option<&str>) -> String {
    error.report(Source { name: "<eval>", text: source.unwrap_or_default() })
}

/// `source` is the program that failed, if it was one.
pub fn to_exception(py: Python<'_>, error: &Error, source: Option<&str>) -> PyErr {
    let message = report(error, source);
    match error.kind() {
        ErrorKind::Syntax => PySyntaxError::new_err(message),
        ErrorKind::Name if source.is_some() => PyNameError::new_err(message),
        // Outside a program, only a parameter can be unknown.
        ErrorKind::Name | ErrorKind::Type => PyTypeError::new_err(message),
        ErrorKind::Value => PyValueError::new_err(message),
        ErrorKind::Overflow => PyOverflowError::new_err(message),
        ErrorKind::Assertion => PyAssertionError::new_err(message),
        ErrorKind::Array(cause) => of_array(cause, error, message),
        ErrorKind::File(file) => match file.kind() {
            FileError::Array(cause) => of_array(cause, error, message),
            FileError::System(cause) => of_system(py, cause, message),
            FileError::Database(_) => PyOSError::new_err(message),
            _ => PyValueError::new_err(message),
        },
    }
}

fn of_array(cause: &ArrayError, error: &Error, message: String) -> PyErr {
    match cause {
        ArrayError::Index { .. } | ArrayError::IndexCount { .. } => PyIndexError::new_err(message),
        ArrayError::Axis { .. } => AxisError::new_err(message),
        // Python shows this one's message in quotes, so it is kept to a line.
        ArrayError::Absent { .. } => PyKeyError::new_err(format!("{error}; {}", error.help().unwrap_or_default())),
        ArrayError::UnknownColumn { .. } | ArrayError::UnknownVertex { .. } => PyKeyError::new_err(error.to_string()),
        ArrayError::Overflow { .. } => PyOverflowError::new_err(message),
        ArrayError::Type { .. } => PyTypeError::new_err(message),
        ArrayError::MatrixShape { .. }
        | ArrayError::Singular { .. }
        | ArrayError::NotPositiveDefinite { .. }
        | ArrayError::NoConvergence { .. }
        | ArrayError::NotFinite { .. } => LinAlgError::new_err(message),
        ArrayError::Resource(ResourceError::Cancelled) => PyKeyboardInterrupt::new_err(message),
        ArrayError::Resource(ResourceError::Device { .. }) => PyRuntimeError::new_err(message),
        ArrayError::Resource(_) | ArrayError::TooLarge { .. } => PyMemoryError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// The subclass of `OSError` for the cause, with our message.
fn of_system(py: Python<'_>, cause: &std::io::Error, message: String) -> PyErr {
    let exception = PyErr::from(std::io::Error::new(cause.kind(), message));
    match exception.value(py).setattr("errno", cause.raw_os_error()) {
        Ok(()) => exception,
        Err(other) => other,
    }
}

thread_local! {
    /// Python's own way to catch warnings changes the whole process.
    static WITHHELD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

/// The result of `work`, and the warnings that it would have given on this thread.
pub fn withholding_warnings<R>(work: impl FnOnce() -> R) -> (R, Vec<String>) {
    let outer = WITHHELD.replace(Some(Vec::new()));
    (work(), WITHHELD.replace(outer).unwrap_or_default())
}

/// `depth` counts frames up to the user's.
pub fn warn(py: Python<'_>, warnings: &[Error], source: Option<&str>, depth: i32) -> PyResult<()> {
    warnings.iter().map(|warning| report(warning, source)).try_for_each(|text| {
        if WITHHELD.with_borrow_mut(|withheld| withheld.as_mut().map(|texts| texts.push(text.clone()))).is_some() {
            return Ok(());
        }
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(text)?, depth)
    })
}
