//! Running the library without the GIL, until it is done or a signal stops it.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use semilink_kernel::interrupt::{self, Sighting};
use semilink_lang::{Error, Result, device, tuning};

use crate::{errors, machine};

thread_local! {
    /// What a signal handler, or a function of the user's, raised during this thread's work.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Runs `work`, and raises its error.
pub fn run<R: Send>(py: Python<'_>, work: impl FnOnce() -> Result<R> + Send) -> PyResult<R> {
    attempt(py, work)?.map_err(|error| errors::to_exception(py, &error, None))
}

/// Runs `work`. The outer error is an interruption, or a fault of our own.
pub fn attempt<R: Send>(py: Python<'_>, work: impl FnOnce() -> Result<R> + Send) -> PyResult<Result<R>> {
    let outcome = detached(py, || interrupt::run(machine::context(), handle_signals, work));
    let outcome = RAISED.take().map_or(outcome, Err)?;
    errors::warn(py, &tuning::take_warnings(), None, 1)?;
    errors::warn(py, &device::take_warnings(), None, 1)?;
    Ok(outcome)
}

/// Keeps an exception to raise when this thread's work ends, and gives an error that ends it.
pub fn defer(exception: PyErr) -> Error {
    let error = Error::bad_value(exception.to_string());
    RAISED.set(Some(exception));
    error
}

/// Like [`run`], for work that must not be left half done. Signals wait for it.
pub fn run_whole(py: Python<'_>, work: impl FnOnce() -> Result<()> + Send) -> PyResult<Result<()>> {
    let outcome = detached(py, || machine::context().run(work));
    RAISED.take().map_or(outcome, Err)
}

/// Runs an operation that may warn.
pub fn run_warning<R: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut Vec<Error>) -> Result<R> + Send,
    caller_depth: i32,
) -> PyResult<R> {
    let mut warnings = Vec::new();
    let result = run(py, || work(&mut warnings));
    errors::warn(py, &warnings, None, caller_depth)?;
    result
}

fn detached<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> PyResult<R> {
    py.detach(|| panic::catch_unwind(AssertUnwindSafe(work))).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        PyRuntimeError::new_err(format!("this is a fault in Semilink: {}", message.unwrap_or("it gave no message")))
    })
}

fn handle_signals() -> Sighting {
    let look = |py: Python<'_>| {
        py.check_signals()?;
        let threading = py.import("threading")?;
        threading.call_method0("main_thread")?.getattr("ident")?.eq(threading.call_method0("get_ident")?)
    };
    match Python::try_attach(look) {
        Some(Ok(true)) => Sighting::Nothing,
        // Only the main thread handles signals, and to look costs a wait for the GIL.
        Some(Ok(false)) | None => Sighting::OutOfReach,
        Some(Err(raised)) => {
            RAISED.set(Some(raised));
            Sighting::Interruption
        }
    }
}
