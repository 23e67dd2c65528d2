//! Giving each column the type that its source, its cells and the options call for.

use std::sync::Arc;

use semilink_algebra::Set;
use semilink_assoc::table::{Cell, Column, ColumnType, Data, Listed};
use semilink_assoc::text::renumber;
use semilink_program::{DType, Scalar};
use semilink_sparse::csr::{NONE, tabulate};

use super::Assembly;
use super::values::{Convention, Distinct};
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

/// A column of text with blanks for the cells that are absent.
fn blanked(column: Column, is_absent: impl Fn(&str) -> bool + Sync) -> Result<Column> {
    let (keys, mut codes) = match column.into_data() {
        Data::Text(keys, codes) => (keys, codes),
        numbers => return Ok(numbers.into()),
    };
    let table = tabulate(keys.len(), |code| if is_absent(&keys[code]) { NONE } else { code as u32 })?;
    if table.contains(&NONE) {
        match Arc::get_mut(&mut codes).filter(|codes| !codes.contains(&NONE)) {
            Some(codes) => renumber(codes, &table)?,
            None => {
                codes = tabulate(codes.len(), |row| table.get(codes[row] as usize).copied().unwrap_or(NONE))?.into()
            }
        }
    }
    Ok(Data::Text(keys, codes).into())
}

/// A column of numbers in another type, which must not change them but by rounding.
fn converted(column: &Column, dtype: DType) -> Result<Column> {
    let filled = Vec::from_iter((0..column.len() as u32).filter(|&row| !column.is_blank(row as usize)));
    let numbers = tabular::numbers(&column.take(&filled)?).expect("the column holds numbers");
    let mut places = vec![NONE; column.len()];
    filled.iter().zip(0..).for_each(|(&row, place)| places[row as usize] = place);
    Ok(tabular::column_of_numbers(&convert(numbers, Some(dtype))?)?.take(&places)?)
}

impl Assembly<'_> {
    pub(super) fn keys(&self, field: Field) -> Result<Column> {
        let Field { column, typing } = field.signed();
        let column = if typing == Typing::Guessed { blanked(column, str::is_empty)? } else { column };
        match (self.selection.options.integer_keys, column.column_type()) {
            (Some(true), ColumnType::Text) => Distinct::of(&column, self, true)?.expect("it is text").integer_keys(),
            (Some(true), ColumnType::Bool | ColumnType::Float) => converted(&column, DType::I64),
            (Some(false), _) => Ok(column.to_text()?),
            _ => Ok(column),
        }
    }

    /// Blanks the values that are absent, and gives declared numbers the type that was asked for.
    fn cleaned(&self, field: Field, dtype: Option<ValueType>) -> Result<Field> {
        let (selection, Field { column, typing }) = (self.selection, field.signed());
        let column = match column.column_type() {
            _ if typing == Typing::Guessed => blanked(column, |cell| selection.is_absent(cell))?,
            _ if selection.options.missing.is_empty() => column,
            ColumnType::Integer | ColumnType::Float => self.without_missing_numbers(&column)?,
            _ => blanked(column, |cell| selection.is_missing(cell))?,
        };
        let column = match (column.column_type(), dtype, dtype.and_then(ValueType::number)) {
            (known, Some(dtype), _) if typing == Typing::Guessed || dtype == known.into() => column,
            (ColumnType::Set, Some(dtype), Some(_)) => {
                return Err(Error::unsupported(format!("sets cannot be read as {dtype}")));
            }
            (ColumnType::Text, ..) | (_, None, _) => column,
            (_, _, Some(dtype)) => converted(&column, dtype)?,
            (_, _, None) => column.to_text()?,
        };
        Ok(Field { column, typing })
    }

    fn without_missing_numbers(&self, column: &Column) -> Result<Column> {
        let number = |marker: &String| match parse_number(marker, DType::I64) {
            Some(integer) => Some(Cell::Integer(integer.cast())),
            None => parse_number(marker, DType::F64).map(|float| Cell::Float(float.cast())),
        };
        let markers = Vec::from_iter(self.selection.options.missing.iter().filter_map(number));
        let is_nan = |cell: &Cell<'_>| matches!(cell, Cell::Float(float) if float.is_nan());
        let is_marker =
            |cell: Cell<'_>| markers.iter().any(|marker| *marker == cell || (is_nan(marker) && is_nan(&cell)));
        let present = tabulate(column.len(), |row| column.get(row).is_some_and(|cell| !is_marker(cell)))?;
        Ok(match column.data() {
            Data::Integer(listed) => Data::Integer(Listed::new(listed.values.clone(), present)).into(),
            Data::Float(listed) => Data::Float(Listed::new(listed.values.clone(), present)).into(),
            _ => column.clone(),
        })
    }

    /// Gives each column of values its type.
    pub(super) fn typed(&self, fields: Vec<Field>) -> Result<Vec<Field>> {
        let selection = self.selection;
        let dtypes = (selection.key_count..).map(|wanted| selection.dtype(wanted));
        let fields = fields.into_iter().zip(dtypes.clone()).map(|(field, dtype)| self.cleaned(field, dtype));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        // Under a header, a column that is not all numbers may well be one of codes. Elsewhere it has a fault.
        let may_be_codes = |dtype: Option<_>| dtype.is_none() && selection.is_table() && selection.names.is_some();
        let mut numeric = Vec::new();
        for (Field { column, typing }, dtype) in fields.iter().zip(dtypes.clone()) {
            let may_be_numbers = dtype.map_or(*typing == Typing::Guessed, |dtype| dtype.number().is_some());
            let cells = Distinct::of(column, self, may_be_numbers)?;
            numeric.push(cells.filter(|cells| dtype.is_some() || cells.are_numbers(may_be_codes(dtype))));
        }
        // A column that shows no decimal mark of its own follows the others. Those that were scanned as floats
        // no longer show theirs.
        let mut known = numeric.iter().flatten().filter_map(|cells| cells.convention().known());
        let has_floats = fields.iter().any(|field| field.column.column_type() == ColumnType::Float);
        let usual = known.next().filter(|&first| !has_floats && known.all(|other| other == first));
        let typed = |column: &Column, cells: Option<Distinct<'_>>, dtype: Option<ValueType>| {
            if dtype == Some(ValueType::Set) && selection.options.dtype.is_none() {
                return Ok(column.widened(ColumnType::Set)?);
            }
            let Some(cells) = cells else { return Ok(column.clone()) };
            let comma = match cells.convention() {
                Convention::Ambiguous(cell) => usual.ok_or_else(|| cells.ambiguity(cell))?,
                convention => convention.known().unwrap_or(false),
            };
            if comma {
                self.notes.guess("decimal mark", "comma");
            }
            match cells.numbers(dtype.and_then(ValueType::number), comma) {
                Err(error) if may_be_codes(dtype) && error.line().is_some() => Ok(column.clone()),
                outcome => outcome,
            }
        };
        let all = fields.iter().zip(numeric).zip(dtypes);
        all.map(|((field, cells), dtype)| {
            Ok(Field { column: typed(&field.column, cells, dtype)?, typing: field.typing })
        })
        .collect()
    }
}
