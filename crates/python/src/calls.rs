//! Programs, the table of functions, and the command.

use std::cell::RefCell;
use std::ffi::OsString;
use std::rc::Rc;

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use semilink_lang::functions::FUNCTIONS;
use semilink_lang::{Interpreter, Program, Result, is_name};

use crate::values::{to_object, to_value};
use crate::{errors, work};

/// A loop tends to run the same few short programs, and on small arrays parsing them takes as long
/// as the work. Each thread keeps its latest, as `re` keeps patterns. No result is kept.
fn parsed(source: &str) -> Result<Rc<Program>> {
    const KEPT: usize = 16;
    const LONGEST: usize = 1024;
    thread_local! {
        static LATEST: RefCell<Vec<(String, Rc<Program>)>> = const { RefCell::new(Vec::new()) };
    }
    LATEST.with_borrow_mut(|latest| {
        if let Some((_, program)) = latest.iter().find(|(known, _)| known == source) {
            return Ok(Rc::clone(program));
        }
        let program = Rc::new(Program::parse(source)?);
        if source.len() <= LONGEST {
            latest.truncate(KEPT - 1);
            latest.insert(0, (source.to_owned(), Rc::clone(&program)));
        }
        Ok(program)
    })
}

/// Runs a program in Semilink's language, and returns the value of its last statement.
///
/// Each keyword gives a variable. NumPy arrays are read where they lie, and no variable is
/// changed. A scalar comes back as a Python number.
///
/// >>> import semilink as sl
/// >>> sl.eval("sum((a - b) * (a - b))", a=[1, 2], b=[3, 5])
/// 13
#[pyfunction]
#[pyo3(signature = (source, /, **variables))]
pub fn eval<'py>(py: Python<'py>, source: &str, variables: Option<&Bound<'py, PyDict>>) -> PyResult<Bound<'py, PyAny>> {
    let mut interpreter = Interpreter::default();
    for (name, object) in variables.into_iter().flatten() {
        let name = name.cast::<PyString>()?.to_str()?;
        if !is_name(name) {
            return Err(PyValueError::new_err(format!("{name:?} cannot be the name of a variable")));
        }
        interpreter.set(name, to_value(&object)?).map_err(|error| errors::to_exception(py, &error, None))?;
    }
    let result = work::attempt(py, || interpreter.run(&*parsed(source)?))?;
    errors::warn(py, &interpreter.take_warnings(), Some(source), 1)?;
    to_object(py, result.map_err(|error| errors::to_exception(py, &error, Some(source)))?)
}

/// A parameter's name, its default as source text, whether it must be given by name, and whether it is variadic.
type Parameter = (&'static str, Option<&'static str>, bool, bool);

/// The name, parameters, help, example and example's result of each function.
#[pyfunction]
pub fn functions() -> Vec<(&'static str, Vec<Parameter>, &'static str, &'static str, &'static str)> {
    let describe = |function: &&'static semilink_lang::functions::Function| {
        let parameters =
            function.parameters.iter().map(|each| (each.name, each.default, each.keyword_only, each.variadic));
        (function.name, parameters.collect(), function.help, function.example.0, function.example.1)
    };
    FUNCTIONS.iter().map(describe).collect()
}

/// Calls the function with this number in [`functions`].
#[pyfunction]
pub fn call<'py>(
    number: usize,
    positional: &Bound<'py, PyTuple>,
    named: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = positional.py();
    let mut call = FUNCTIONS.get(number).ok_or_else(|| PyIndexError::new_err("there is no such function"))?.call();
    let mut push = |name: Option<&str>, object: Bound<'py, PyAny>| {
        call.push(name, to_value(&object)?).map(drop).map_err(|error| errors::to_exception(py, &error, None))
    };
    positional.iter().try_for_each(|object| push(None, object))?;
    named.iter().try_for_each(|(name, object)| push(Some(name.cast::<PyString>()?.to_str()?), object))?;
    to_object(py, work::run_warning(py, |warnings| call.run(warnings)?.finished(), 2)?)
}

#[pyfunction]
pub fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| semilink_cli::main(arguments))
}
