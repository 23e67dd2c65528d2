//! Running an operation that has no kernel for the GPU.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{offered, to_host};
use crate::{Error, Result, Value};

/// The operations that have been announced, and those of them that are yet to be taken.
static ANNOUNCED: Mutex<(BTreeSet<String>, Vec<String>)> = Mutex::new((BTreeSet::new(), Vec::new()));
static HAS_PENDING: AtomicBool = AtomicBool::new(false);

/// Says, once in the process, that an operation runs on the CPU. Fails if that is forbidden.
pub(crate) fn announce(operation: impl Display) -> Result<()> {
    let fact = format!("{operation} has no kernel for the GPU with these arguments");
    if std::env::var_os("SEMILINK_GPU_ONLY").is_some_and(|flag| !flag.is_empty() && flag != "0") {
        return Err(Error::bad_value(fact).with_help("SEMILINK_GPU_ONLY forbids running it on the CPU"));
    }
    let (known, pending) = &mut *ANNOUNCED.lock().unwrap_or_else(PoisonError::into_inner);
    if known.insert(fact.clone()) {
        pending.push(fact + ", so it runs on the CPU");
        HAS_PENDING.store(true, Ordering::Release);
    }
    Ok(())
}

/// What has been announced since the last call.
pub fn take_warnings() -> Vec<Error> {
    if !HAS_PENDING.load(Ordering::Acquire) {
        return Vec::new();
    }
    let (_, pending) = &mut *ANNOUNCED.lock().unwrap_or_else(PoisonError::into_inner);
    HAS_PENDING.store(false, Ordering::Release);
    pending.drain(..).map(Error::bad_value).collect()
}

/// A list of tensors as one, if any is on the GPU. Any other value stays as it is.
pub fn stacked(value: Value) -> Result<Value> {
    if !matches!(&value, Value::List(items) | Value::Tuple(items) if items.has_remote()) {
        return Ok(value);
    }
    on_host("stacking a list", vec![value], |mut list| list.remove(0).into_tensor().map(Value::from))
}

/// Runs an operation on copies of its operands, and takes its result back to the GPU.
#[cold]
pub(crate) fn on_host(
    operation: impl Display,
    operands: Vec<Value>,
    run: impl FnOnce(Vec<Value>) -> Result<Value>,
) -> Result<Value> {
    let result = run(operands.into_iter().map(to_host).collect::<Result<_>>()?)?;
    // An operation that fails on the CPU too has nothing to announce.
    announce(operation).and_then(|()| offered(result))
}
