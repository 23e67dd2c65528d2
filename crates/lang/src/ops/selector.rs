//! What one index selects from one axis.

use semilink_assoc::{Key, Keys};
use semilink_io::{AnyLabels, closest};
use semilink_kernel::check_memory;
use semilink_program::{DType, Index, resolve_position};
use semilink_sparse::{Labels, Positions};

use crate::{Error, Result, Value};

/// An index by position.
pub(super) enum ByPosition {
    Index(Index),
    List(Vec<i128>),
}

impl ByPosition {
    pub fn of(index: &Value) -> Result<Self> {
        let wrong = |value: &Value| {
            let help = matches!(value, Value::Text(_) | Value::Prefix(_))
                .then(|| "this array has positions, not keys".to_owned());
            value.expected("a position, a slice or a list of positions").with_any_help(help)
        };
        let position = |value: &Value| value.as_position()?.ok_or_else(|| wrong(value));
        let bound = |value: &Value| if matches!(value, Value::None) { Ok(None) } else { position(value).map(Some) };
        Ok(match index {
            Value::None => Self::Index(Index::NewAxis),
            Value::Positions(inner) => return Self::of(&inner[0]),
            Value::Slice(parts) => {
                let step = bound(&parts[2])?.unwrap_or(1);
                let step = i64::try_from(step).map_err(|_| wrong(&parts[2]))?;
                Self::Index(Index::Range { start: bound(&parts[0])?, end: bound(&parts[1])?, inclusive: false, step })
            }
            Value::Dense(list) if list.shape().len() == 1 && matches!(list.dtype(), DType::I32 | DType::I64) => {
                // The list, what it resolves to, and the part that it selects.
                check_memory(list.shape()[0] as u128, 48)?;
                let list = list.clone().evaluate()?.to_typed::<i64>()?;
                Self::List(list.iter().map(|&position| position.into()).collect())
            }
            _ => match index.as_sequence()? {
                Some(items) => Self::List(items.iter().map(position).collect::<Result<_>>()?),
                None => Self::Index(Index::At(position(index)?)),
            },
        })
    }
}

/// The part of an axis that an index selects.
pub(super) enum Selection {
    All,
    /// One label, which drops the axis: its number if it has one, and its text for a message.
    One(Option<u32>, String),
    /// The labels of the new axis, and the number that each has on the old one, or `NONE`.
    Many(AnyLabels, Vec<u32>),
}

pub(super) fn selects_all(index: &Value) -> bool {
    matches!(index, Value::Slice(parts) if parts.iter().all(|part| matches!(part, Value::None)))
}

impl Selection {
    pub fn of(index: &Value, labels: &AnyLabels, axis: usize) -> Result<Self> {
        let wrong_key = |key: &Value, example: &str| {
            let help =
                format!("this axis has {}, such as {example}; to select by position, use position(...)", labels.kind());
            let error = key.expected("a key");
            if error.help().is_some() { error } else { error.with_help(help) }
        };
        let example = |otherwise: &str| {
            (labels.count() > 0).then(|| labels.describe(0)).flatten().unwrap_or(otherwise.to_owned())
        };
        match (labels, index) {
            _ if selects_all(index) => Ok(Self::All),
            (AnyLabels::Positions(positions), _) => by_position(ByPosition::of(index)?, positions, axis),
            (AnyLabels::Absent | AnyLabels::Stretchable, _) => {
                by_position(ByPosition::of(index)?, &Positions::whole(1), axis)
            }
            (_, Value::Positions(_)) => {
                Ok(match by_position(ByPosition::of(index)?, &Positions::whole(labels.count()), axis)? {
                    Self::Many(_, numbers) => keys_numbered(labels, numbers)?,
                    Self::One(Some(number), _) => {
                        Self::One(Some(number), labels.describe(number as usize).unwrap_or_default())
                    }
                    other => other,
                })
            }
            (AnyLabels::Text(keys), Value::Prefix(prefix)) => {
                let start = keys.partition_point(|key| key < &**prefix);
                let end = keys.partition_point(|key| key < &**prefix || key.starts_with(&**prefix));
                keys_numbered(labels, (start as u32..end as u32).collect())
            }
            (AnyLabels::Text(keys), _) => {
                by_key(index, labels, keys, |key| key.to_text().map_err(|_| wrong_key(key, &example(r#""a""#))))
            }
            (AnyLabels::Integers(keys), _) => by_key(index, labels, keys, |key| {
                Ok(Box::new(key.as_integer()?.ok_or_else(|| wrong_key(key, &example("1")))? as i64))
            }),
        }
    }
}

fn by_position(index: ByPosition, positions: &Positions, axis: usize) -> Result<Selection> {
    let len = positions.length();
    let (labels, numbers) = match index {
        ByPosition::Index(Index::At(index)) => {
            let position = resolve_position(index, axis, len)?;
            return Ok(Selection::One(positions.find(position).map(|number| number as u32), position.to_string()));
        }
        ByPosition::Index(index) => positions.sliced(index.span(axis, len)?)?,
        ByPosition::List(list) => positions.picked(
            &list
                .into_iter()
                .map(|index| resolve_position(index, axis, len))
                .collect::<semilink_algebra::Result<Vec<_>>>()?,
        )?,
    };
    Ok(Selection::Many(AnyLabels::Positions(labels), numbers))
}

/// Keys stay sorted and distinct, in whatever order they were asked for.
fn keys_numbered(labels: &AnyLabels, mut numbers: Vec<u32>) -> Result<Selection> {
    numbers.sort_unstable();
    numbers.dedup();
    Ok(Selection::Many(labels.take(&numbers)?, numbers))
}

fn by_key<K: Key + ?Sized, P: std::ops::Deref<Target = K>>(
    index: &Value,
    labels: &AnyLabels,
    keys: &Keys<K>,
    key_of: impl Fn(&Value) -> Result<P>,
) -> Result<Selection> {
    let number = |key: &K| keys.position(key).map(|number| number as u32);
    if let Value::Slice(parts) = index {
        if !matches!(parts[2], Value::None) {
            return Err(Error::bad_value("a range of keys has no step")
                .with_help("to select by position, use position(start, stop, step)"));
        }
        let bound = |part: &Value| (!matches!(part, Value::None)).then(|| key_of(part)).transpose();
        let start = bound(&parts[0])?.map_or(0, |low| keys.partition_point(|key| *key < *low));
        let end = bound(&parts[1])?.map_or(keys.len(), |high| keys.partition_point(|key| *key <= *high));
        return keys_numbered(labels, (start as u32..end as u32).collect());
    }
    match index.as_sequence()? {
        Some(items) => keys_numbered(
            labels,
            items.iter().filter_map(|item| key_of(item).map(|key| number(&key)).transpose()).collect::<Result<_>>()?,
        ),
        None => key_of(index).map(|key| Selection::One(number(&key), format!("{:?}", &*key))),
    }
}

/// Says that a key is unknown, and which one it may stand for.
pub(super) fn explain_unknown(index: &Value, labels: &AnyLabels) -> Option<String> {
    let (Value::Text(key), AnyLabels::Text(keys)) = (index, labels) else { return None };
    let near = || closest(key, keys.iter()).map_or(String::new(), |near| format!("; did you mean {near:?}?"));
    keys.position(key).is_none().then(|| format!("there is no key {key:?} on that axis{}", near()))
}
