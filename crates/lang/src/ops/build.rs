//! Sparse and keyed arrays from lists of their entries.

use semilink_algebra::{Error as ArrayError, Set};
use semilink_io::{AnyCells, AnyLabels, AnySparse, Duplicates, Text};
use semilink_kernel::{Buffer, check_memory};
use semilink_program::{AnyTensor, DType, Order, Position};
use semilink_sparse::csr::Grouping;
use semilink_sparse::{Csr, Labelled, Pattern, Positions};

pub use super::convert::check_fit;
pub use super::keys::axis as keys;
use crate::{Error, Result, Value};

/// The labels of an axis, and for each of some entries the number of its label.
pub type Axis = (AnyLabels, Buffer<u32>);

/// Fails unless there is room to list, sort and group this many entries.
pub(super) fn check_entries(count: u128) -> Result<()> {
    Ok(check_memory(count, 48)?)
}

/// Axis number `axis`, with the positions in a list. Without a length, it ends at the last of them.
pub fn positions(axis: usize, len: Option<u64>, list: &Value) -> Result<Axis> {
    fn covering<P: Position + Ord + Sync>(axis: usize, len: Option<u64>, list: &[P]) -> Result<Axis> {
        let end = || list.iter().max().map_or(0, |last| (last.signed() + 1).clamp(0, u64::MAX.into()) as u64);
        at_positions(axis, len.unwrap_or_else(end), list)
    }
    if let Value::List(items) | Value::Tuple(items) = list
        && items.iter().any(|item| matches!(item, Value::Far(_)))
    {
        check_entries(items.len() as u128)?;
        let position = |item: &Value| item.as_position()?.ok_or_else(|| item.expected("a position"));
        return covering(axis, len, &items.iter().map(position).collect::<Result<Vec<_>>>()?);
    }
    match integers(list, "a list of positions")? {
        AnyTensor::I32(list) => covering(axis, len, list.buffer()),
        list => covering(axis, len, list.to_typed::<i64>()?.buffer()),
    }
}

/// Axis number `axis`, of length `len`, with these positions.
pub fn at_positions(axis: usize, len: u64, positions: &[impl Position + Sync]) -> Result<Axis> {
    let (labels, numbers) = Positions::covering(axis, len, positions)?;
    Ok((AnyLabels::Positions(labels), numbers))
}

fn integers(list: &Value, expected: &str) -> Result<AnyTensor> {
    let is_list = matches!(list, Value::Dense(_) | Value::List(_) | Value::Tuple(_));
    let tensor = is_list.then(|| list.clone().into_tensor()).transpose()?.ok_or_else(|| list.expected(expected))?;
    if tensor.shape().len() != 1 || !(matches!(tensor.dtype(), DType::I32 | DType::I64) || tensor.shape() == [0]) {
        return Err(Value::from(tensor).expected(expected));
    }
    check_entries(tensor.shape()[0] as u128)?;
    Ok(tensor.to_packed(Order::RowMajor)?)
}

/// One value for each of some entries.
pub enum Values {
    /// A vector.
    Numbers(AnyTensor),
    /// Text.
    Text(Vec<Text>),
    /// Sets of text.
    Sets(Vec<Set<Text>>),
}

impl Values {
    /// The items of a list, or else one value `count` times.
    pub fn of(values: Value, count: usize) -> Result<Self> {
        let to_set =
            |item: &Value| if let Value::Set(set) = item { Ok(set.clone()) } else { Err(item.expected("a set")) };
        let to_text = |item: &Value| item.to_text().map_err(|_| item.expected("text, like the first value"));
        Ok(match values {
            Value::Text(text) => Self::Text(vec![text; count]),
            Value::Set(set) => Self::Sets(vec![set; count]),
            Value::List(items) | Value::Tuple(items) if matches!(items.first(), Some(Value::Text(_))) => {
                Self::Text(items.iter().map(to_text).collect::<Result<_>>()?)
            }
            Value::List(items) | Value::Tuple(items) if matches!(items.first(), Some(Value::Set(_))) => {
                Self::Sets(items.iter().map(to_set).collect::<Result<_>>()?)
            }
            numbers => match numbers.into_tensor()? {
                number if number.shape().is_empty() => Self::Numbers(number.view(number.layout().broadcast(&[count])?)),
                list if list.shape().len() == 1 => Self::Numbers(list),
                other => return Err(ArrayError::rank("a list of values", "one axis", other.shape()).into()),
            },
        })
    }

    /// The values of an array's entries, in order.
    pub fn of_cells(cells: &AnyCells) -> Self {
        match cells {
            AnyCells::Numbers(_, values) => Self::Numbers(values.clone()),
            AnyCells::Text(cells) => Self::Text(cells.values().iter().cloned().collect()),
            AnyCells::Sets(cells) => Self::Sets(cells.values().iter().cloned().collect()),
        }
    }

    fn check_count(&self, entries: usize) -> Result<()> {
        let count = match self {
            Self::Numbers(values) => values.shape()[0],
            Self::Text(values) => values.len(),
            Self::Sets(values) => values.len(),
        };
        if count == entries {
            Ok(())
        } else {
            Err(Error::bad_value(format!("there are {count} values for {entries} entries")))
        }
    }

    /// These values at the entries of `pattern`.
    pub fn on(self, pattern: Pattern) -> Result<AnyCells> {
        self.check_count(pattern.nnz())?;
        Ok(match self {
            Self::Numbers(values) => AnyCells::from_numbers(pattern, &values)?,
            Self::Text(values) => AnyCells::Text(Csr::new(pattern, Buffer::from(values))),
            Self::Sets(values) => AnyCells::Sets(Csr::new(pattern, Buffer::from(values))),
        })
    }

    fn merged(&self, grouping: &Grouping, rule: Option<Duplicates>) -> semilink_algebra::Result<AnyCells> {
        match (self, rule) {
            (Self::Numbers(values), _) => AnyCells::merge_numbers(grouping, values, rule),
            (Self::Text(values), _) => AnyCells::merge_text(grouping, values, rule),
            (Self::Sets(sets), _) => AnyCells::merge_sets(grouping, sets, rule),
        }
    }
}

/// The matrix with these entries or, given one axis, the vector. Without values they are counted.
pub fn from_entries(
    first: Axis,
    second: Option<Axis>,
    values: Option<Values>,
    rule: Option<Duplicates>,
) -> Result<AnySparse> {
    let count = first.1.len();
    let (rows, cols) = match second {
        Some(cols) => (first, cols),
        None => ((AnyLabels::Absent, Buffer::filled(count, 0)?), first),
    };
    if cols.1.len() != count {
        return Err(Error::bad_value(format!("there are {count} rows for {} columns", cols.1.len()))
            .with_help("give one row and one column for each entry"));
    }
    values.iter().try_for_each(|values| values.check_count(count))?;
    let built = Labelled::build(rows, cols, values.is_none() || rule.is_some(), |grouping| match &values {
        Some(values) => values.merged(grouping, rule),
        None => AnyCells::counts(grouping),
    });
    built.map_err(asking_for_rule)
}

/// An error that, for an entry given twice, says how to merge them.
pub(crate) fn asking_for_rule(error: ArrayError) -> Error {
    let help = r#"say how to merge them with duplicates="sum", "min", "max", "first" or "last""#;
    let help = matches!(error, ArrayError::Duplicate { .. }).then(|| help.to_owned());
    Error::from(error).with_any_help(help)
}

/// The rule that a word names, or none for `None`.
pub fn duplicates(word: &Value) -> Result<Option<Duplicates>> {
    (!matches!(word, Value::None)).then(|| crate::functions::to_duplicates(word)).transpose()
}
