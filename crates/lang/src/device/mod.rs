//! Where values are: on the host, or on the process's GPU.
//!
//! A tensor on the GPU is a formula with remote operands, so element-wise operators and reductions need no code of their
//! own here. An operation that has no kernel goes through `on_host`.

mod fallback;
mod product;
mod resident;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

pub(crate) use fallback::{announce, on_host};
pub use fallback::{stacked, take_warnings};
pub(crate) use product::{operands, product};
pub use resident::Resident;
pub use semilink_gpu::{Adapter, AdapterKind, Device, Restrictions, adapters, why_none};
use semilink_program::DType;

use crate::value::Operand;
use crate::{Error, Items, Result, Value};

static DEVICE: Mutex<Option<Device>> = Mutex::new(None);
static IS_PREFERRED: AtomicBool = AtomicBool::new(false);

/// The GPU, which is opened when it is first needed.
pub fn current() -> Result<Device> {
    let mut slot = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    let device = slot.clone().map_or_else(Device::new, Ok)?;
    Ok(slot.insert(device).clone())
}

/// Opens it anew, as a lesser one.
pub fn restrict(restrictions: Restrictions) -> Result<()> {
    *DEVICE.lock().unwrap_or_else(PoisonError::into_inner) = Some(Device::restricted(restrictions)?);
    Ok(())
}

/// Whether programs move their arrays to the GPU unasked. To say yes fails if there is none.
pub fn prefer(is_preferred: bool) -> Result<()> {
    is_preferred.then(current).transpose()?;
    IS_PREFERRED.store(is_preferred, Ordering::Relaxed);
    Ok(())
}

/// What [`prefer`] was last told.
#[inline]
pub fn is_preferred() -> bool {
    IS_PREFERRED.load(Ordering::Relaxed)
}

/// Whether it, or anything in it, is on the GPU.
#[inline]
pub fn holds(value: &Value) -> bool {
    match value {
        Value::Dense(formula) => formula.is_remote(),
        Value::Resident(_) => true,
        other => other.items().is_some_and(Items::has_remote),
    }
}

/// Whether a kernel for tensors can take it.
pub(crate) fn is_real_tensor(value: &Value) -> bool {
    match value {
        Value::Dense(formula) => formula.dtype() != DType::C128,
        Value::Literal(number) => number.dtype() != DType::C128,
        Value::List(items) | Value::Tuple(items) => !items.has_remote() && items.iter().all(is_real_tensor),
        Value::None => true,
        _ => false,
    }
}

/// An array on the GPU.
pub fn to_device(value: Value) -> Result<Value> {
    if let Value::Resident(_) = value {
        return Ok(value);
    }
    match value.into_operand()? {
        Operand::Dense(formula) => Ok(Value::Dense(current()?.receive(formula)?)),
        Operand::Sparse(array) if array.cells().value_type().number().is_some_and(|dtype| dtype != DType::C128) => {
            Resident::new(current()?, array).map(Value::Resident)
        }
        Operand::Sparse(array) => {
            Err(Error::wrong_type(format!("the GPU holds real numbers, not {}", array.cells().value_type()))
                .with_help("pattern(A) gives every entry the value True"))
        }
    }
}

/// The value with nothing in it on the GPU.
pub fn to_host(value: Value) -> Result<Value> {
    match value {
        _ if !holds(&value) => Ok(value),
        Value::Dense(formula) => Ok(formula.evaluate()?.into()),
        Value::Resident(array) => Ok(Value::Sparse(array.on_host().clone())),
        other => other.with_items(to_host),
    }
}

/// The type of an array that has axes, if it is real.
fn real_type(value: &Value) -> Option<DType> {
    let dtype = match value {
        Value::Dense(formula) if !formula.shape().is_empty() => Some(formula.dtype()),
        Value::Sparse(array) => array.cells().value_type().number(),
        _ => None,
    };
    dtype.filter(|&dtype| dtype != DType::C128)
}

/// Whether it is an array, and the GPU is preferred for such.
pub(crate) fn belongs(value: &Value) -> bool {
    is_preferred() && real_type(value).is_some()
}

/// An array on the GPU if that can hold it, and any other value as it is.
pub(crate) fn offered(value: Value) -> Result<Value> {
    let device = current()?;
    let fits =
        real_type(&value).is_some_and(|dtype| matches!(value, Value::Sparse(_)) || device.check_type(dtype).is_ok());
    if fits { to_device(value) } else { Ok(value) }
}

/// An operand, on the GPU if that is preferred. A type that it lacks is then an error.
#[inline]
pub(crate) fn placed(value: Value) -> Result<Value> {
    if !is_preferred() {
        return Ok(value);
    }
    let is_list = matches!(value, Value::List(_)) && is_real_tensor(&value);
    if is_list || real_type(&value).is_some() { to_device(value) } else { Ok(value) }
}
