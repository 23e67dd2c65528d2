//! Values as keys.

use semilink_assoc::{FloatKey, Keys};
use semilink_io::{AnyLabels, KeyPart, Tuple};
use semilink_program::{DType, Order};

use super::build::{Axis, check_entries};
use crate::{Error, Result, Value};

pub fn as_float(value: &Value) -> Result<Option<FloatKey>> {
    let is_real = |dtype| matches!(dtype, DType::I32 | DType::I64 | DType::F32 | DType::F64);
    Ok(value.as_scalar()?.filter(|number| is_real(number.dtype())).map(|number| number.cast::<f64>().into()))
}

/// A tuple as a key. An integer is a float where `like` has one.
pub fn as_tuple(value: &Value, like: Option<&Tuple>) -> Result<Option<Tuple>> {
    let Value::Tuple(items) = value else { return Ok(None) };
    let part = |(i, item): (usize, &Value)| {
        let wants_float = matches!(like.and_then(|like| like.0.get(i)), Some(KeyPart::Float(_)));
        Ok(match (item, item.as_integer()?) {
            (Value::Text(text), _) => Some(KeyPart::Text(text.clone())),
            (_, Some(integer)) if !wants_float => Some(KeyPart::Integer(integer as i64)),
            _ => as_float(item)?.map(KeyPart::Float),
        })
    };
    Ok(items.iter().enumerate().map(part).collect::<Result<Option<_>>>()?.map(Tuple))
}

fn tuples(items: &[Value]) -> Result<Axis> {
    let read = |item: &Value, like: Option<&Tuple>| {
        as_tuple(item, like)?.ok_or_else(|| item.expected("a tuple of text and real numbers, like the first key"))
    };
    // A part is a float in every key if it is in any.
    let mut like = read(&items[0], None)?;
    for item in items {
        like = read(item, Some(&like))?;
    }
    let alike = |item: &Value| match read(item, Some(&like))? {
        key if key.is_like(&like) => Ok(key),
        key => Err(Error::wrong_type(format!("the keys {key:?} and {like:?} do not have parts of the same types"))),
    };
    let (keys, numbers) = Keys::<Tuple>::numbering(items.iter().map(alike).collect::<Result<Vec<_>>>()?)?;
    Ok((AnyLabels::Tuples(keys), numbers))
}

/// An axis with the keys in a list: all text, all numbers, or all tuples of those.
pub fn axis(list: &Value) -> Result<Axis> {
    const EXPECTED: &str = "a list of text, of numbers or of tuples";
    match list {
        Value::List(items) | Value::Tuple(items) => match items.first() {
            None | Some(Value::Text(_)) => {
                let texts =
                    items.iter().map(|item| item.to_text().map_err(|_| item.expected("text, like the first key")));
                let (keys, numbers) = Keys::<str>::numbering(texts.collect::<Result<Vec<_>>>()?)?;
                return Ok((AnyLabels::Text(keys), numbers));
            }
            Some(Value::Tuple(_)) => return tuples(items),
            _ => {
                let other = items.iter().find(|item| !matches!(item, Value::Literal(_) | Value::Dense(_)));
                other.map_or(Ok(()), |other| Err(other.expected("keys that are all text or all numbers")))?;
                super::table::check_unrounded(items)?;
            }
        },
        Value::Dense(_) => {}
        _ => return Err(list.expected(EXPECTED)),
    }
    let tensor = list.clone().into_tensor()?;
    check_entries(tensor.layout().cells() as u128)?;
    let tensor = tensor.to_packed(Order::RowMajor)?;
    Ok(match (tensor.shape(), tensor.dtype()) {
        ([0], _) | ([_], DType::I32 | DType::I64) => Keys::<i64>::numbering(tensor.to_typed::<i64>()?.buffer().iter())
            .map(|(keys, numbers)| (AnyLabels::Integers(keys), numbers))?,
        ([_], DType::F32 | DType::F64) => {
            Keys::numbering(tensor.to_typed::<f64>()?.buffer().iter().map(|&float| FloatKey::from(float)))
                .map(|(keys, numbers)| (AnyLabels::Floats(keys), numbers))?
        }
        _ => return Err(Value::from(tensor).expected(EXPECTED)),
    })
}

/// Like [`axis`], and a value that is no list is the one key.
pub fn one_or_many(keys: &Value) -> Result<Axis> {
    let is_list = matches!(keys, Value::List(_)) || matches!(keys, Value::Dense(list) if !list.shape().is_empty());
    if is_list { axis(keys) } else { axis(&Value::list([Ok(keys.clone())])?) }
}

/// Like [`axis`], where integers are floats if they are to go among those of `like`.
pub fn axis_like(keys: Vec<Value>, like: &AnyLabels) -> Result<Axis> {
    let adapted = |key: Value| match like {
        AnyLabels::Floats(_) => Ok(as_float(&key)?.map_or(key, |float| Value::Literal(float.get().into()))),
        AnyLabels::Tuples(all) => match as_tuple(&key, all.iter().next())? {
            Some(tuple) => Value::label(semilink_io::Label::Tuple(&tuple)),
            None => Ok(key),
        },
        _ => Ok(key),
    };
    axis(&Value::list(keys.into_iter().map(adapted))?)
}
