//! A column, and what its source says about its type.

use semilink_algebra::Set;
use semilink_assoc::table::{Cell, Column, ColumnType};
use semilink_program::{DType, Scalar};
use semilink_sparse::csr::NONE;

use crate::error::Result;
use crate::number::{convert, not_a};
use crate::{Error, Text, ValueType, parse_number, tabular};

/// How much a column's source says about its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Typing {
    /// Nothing: text may be numbers, and empty text is a blank.
    Guessed,
    Declared,
    /// Numbers of a type that is narrower than a table's.
    Narrow(DType),
    /// Integers whose bits are those of a `u64`.
    Unsigned,
}

/// A column, as a source gives it or a writer takes it.
#[derive(Clone)]
pub(crate) struct Field {
    pub column: Column,
    pub typing: Typing,
}

impl Field {
    pub fn guessed(column: Column) -> Self {
        Self { column, typing: Typing::Guessed }
    }

    pub fn declared(column: Column) -> Self {
        Self { column, typing: Typing::Declared }
    }

    /// A column whose cells have this type, though it may hold them in a wider one.
    pub fn of_type(column: Column, value_type: ValueType) -> Self {
        let narrow = value_type.number().filter(|dtype| matches!(dtype, DType::I32 | DType::F32));
        Self { column, typing: narrow.map_or(Typing::Declared, Typing::Narrow) }
    }

    /// The column in the type that it was written from, where the format has no such type.
    pub fn restored(self, written: ValueType) -> Result<Self> {
        let parse_set = |cell: Cell<'_>| {
            let text = cell.to_string();
            let members: Vec<Option<String>> =
                serde_json::from_str(&text).map_err(|_| Error::bad_value(&text, "a list of texts in JSON"))?;
            to_set(members.iter().map(Option::as_deref))
        };
        let column = match (self.column.column_type(), written) {
            (ColumnType::Text, ValueType::C128) => self.column.parsed(Some(ColumnType::Complex))?,
            (ColumnType::Text, ValueType::Set) => {
                self.column.iter().map(|cell| cell.map(parse_set).transpose()).collect::<Result<_>>()?
            }
            (ColumnType::Integer, ValueType::Bool) => converted(&self.column, DType::Bool)?,
            (ColumnType::Integer, ValueType::I32) => converted(&self.column, DType::I32)?,
            (ColumnType::Float, ValueType::F32) => self.column.clone(),
            _ => return Ok(self.clone()),
        };
        Ok(Self::of_type(column, written))
    }

    /// The column in a type that it was promised to have. Fails on a cell that has not.
    pub fn conformed(self, promised: ValueType) -> Result<Self> {
        let Self { column, .. } = self.restored(promised)?;
        let parse = |dtype: DType| {
            let number =
                |cell: Cell<'_>| parse_number(&cell.to_string(), dtype).ok_or_else(|| not_a(&cell.to_string(), dtype));
            let numbers = column.iter().flatten().map(number).collect::<Result<Vec<_>>>()?.into_iter();
            Result::Ok(if dtype.is_integral() {
                numbers.map(Scalar::cast::<i64>).collect()
            } else {
                numbers.map(Scalar::cast::<f64>).collect()
            })
        };
        let column = match (column.column_type(), promised.number()) {
            (known, _) if promised == known.into() => column,
            (ColumnType::Text, Some(dtype)) => converted(&parse(dtype)?, dtype)?,
            (ColumnType::Set, _) => return Err(Error::unsupported(format!("sets cannot be read as {promised}"))),
            (_, Some(dtype)) => converted(&column, dtype)?,
            (_, None) if promised == ValueType::Set => column.widened(ColumnType::Set)?,
            (_, None) => column.to_text()?,
        };
        Ok(Self::of_type(column, promised))
    }

    pub fn narrow(&self) -> Option<DType> {
        if let Typing::Narrow(dtype) = self.typing { Some(dtype) } else { None }
    }

    pub fn value_type(&self) -> ValueType {
        self.narrow().map_or(self.column.column_type().into(), ValueType::from)
    }

    /// With text in place of integers that `i64` cannot hold.
    pub fn signed(self) -> Self {
        let integer = |cell| if let Some(Cell::Integer(integer)) = cell { Some(integer) } else { None };
        let integers = || self.column.iter().map(integer);
        match self.typing {
            Typing::Unsigned if integers().flatten().any(i64::is_negative) => Self::guessed(
                integers().map(|integer| integer.map(|integer| integer.cast_unsigned().to_string())).collect(),
            ),
            Typing::Unsigned => Self { typing: Typing::Declared, ..self },
            _ => self,
        }
    }
}

/// The set that a list stands for. A list of one null is the universe.
pub(crate) fn to_set<'a>(members: impl ExactSizeIterator<Item = Option<&'a str>>) -> Result<Set<Text>> {
    let universe = (members.len() == 1).then(Set::universe);
    let set = members.map(|member| member.map(Text::from)).collect::<Option<_>>().or(universe);
    set.ok_or_else(|| Error::unsupported("a list has a null among its texts, so it is no set"))
}

/// A column of numbers in another type, which must not change them but by rounding.
pub(super) fn converted(column: &Column, dtype: DType) -> Result<Column> {
    let filled = Vec::from_iter((0..column.len() as u32).filter(|&row| !column.is_blank(row as usize)));
    let numbers = tabular::numbers(&column.take(&filled)?).expect("the column holds numbers");
    let mut places = vec![NONE; column.len()];
    filled.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
    Ok(tabular::column_of_numbers(&convert(numbers, Some(dtype))?)?.take(&places)?)
}
