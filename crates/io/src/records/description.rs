//! What is stored beside the columns of an array, so that it comes back as it was. `docs/files.md` gives its form.

use semilink_assoc::table::{Cell, Column, ColumnType, Data, Table};
use semilink_assoc::{FloatKey, Keys};
use semilink_program::Order;
use semilink_sparse::Labelled;
use serde::{Deserialize, Serialize};

use super::Field;
use super::assemble::grid;
use crate::contents::Notes;
use crate::error::Result;
use crate::number::convert;
use crate::positions::{self, Places};
use crate::{AnyArray, AnyCells, AnyLabels, AnySparse, Error, KeyPart, ReadOptions, Text, Tuple, ValueType, tabular};

/// The newest version that can be read, and the one that is written.
const VERSION: u64 = 1;

/// What the leading columns of a list of entries stand for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Axis {
    /// One column of positions below this length.
    Positions(u64),
    /// One column of keys.
    Keys,
    /// This many columns, the parts of a key.
    Tuples(usize),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Scheme {
    /// The axes' columns, and then the values.
    Entries { axes: Vec<Axis> },
    /// The cells by rows, or with the position of each first.
    Tensor { shape: Vec<usize>, has_positions: bool },
    /// The keys first, unless they are the numbers of the rows.
    Table { has_keys: bool, keys_are_named: bool },
}

#[derive(PartialEq)]
pub(crate) struct Description {
    pub scheme: Scheme,
    pub columns: Vec<(String, ValueType)>,
}

#[derive(Serialize, Deserialize)]
struct Json {
    version: u64,
    #[serde(flatten)]
    scheme: Scheme,
    columns: Vec<(String, String)>,
}

fn misfit(what: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the columns no longer fit the array that Semilink stored: {what}"))
        .with_help("to read them as they are, choose some with row=, col= and value=, or with columns=")
}

impl Axis {
    fn width(self) -> usize {
        if let Self::Tuples(parts) = self { parts } else { 1 }
    }

    /// The labels that some columns make, and the number of each record's.
    fn labels(self, number: usize, mut columns: Vec<Column>) -> Result<positions::Axis> {
        match (self, columns[0].data()) {
            (Self::Positions(side), Data::Integer(listed)) => {
                Ok(positions::covering(number, side, bytemuck::cast_slice::<_, u64>(&listed.values)).map_err(misfit)?)
            }
            (Self::Positions(_), _) => Err(misfit("its positions are not integers")),
            (Self::Keys, _) => Ok(columns.remove(0).axis().map(|(keys, numbers)| (keys.into(), numbers))?),
            (Self::Tuples(_), _) => {
                let part = |column: &Column, row: usize| match column.get(row) {
                    Some(Cell::Integer(integer)) => KeyPart::Integer(integer),
                    Some(Cell::Float(float)) => KeyPart::Float(FloatKey::from(float)),
                    other => KeyPart::Text(other.map(|cell| cell.to_string()).unwrap_or_default().into()),
                };
                let tuples =
                    (0..columns[0].len()).map(|row| Tuple(columns.iter().map(|column| part(column, row)).collect()));
                Ok(Keys::numbering(tuples).map(|(keys, numbers)| (AnyLabels::Tuples(keys), numbers))?)
            }
        }
    }
}

impl Description {
    pub fn to_json(&self) -> String {
        let columns = self.columns.iter().map(|(name, value_type)| (name.clone(), value_type.to_string())).collect();
        serde_json::to_string(&Json { version: VERSION, scheme: self.scheme.clone(), columns }).expect("it has no maps")
    }

    /// `None`, with a warning, if another tool has changed the columns since.
    pub fn parse(text: &str, names: &[String], notes: &Notes) -> Result<Option<Self>> {
        let damaged = |reason: &dyn std::fmt::Display| Error::damaged(format_args!("in Semilink's metadata, {reason}"));
        let json: serde_json::Value = serde_json::from_str(text).map_err(|error| damaged(&error))?;
        if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION) {
            return Err(Error::unsupported(format!(
                "it has version {version} of Semilink's format, but this release knows {VERSION}"
            ))
            .with_help("read it with a later release"));
        }
        let Json { version, scheme, columns } = serde_json::from_value(json).map_err(|error| damaged(&error))?;
        if !columns.iter().map(|(name, _)| name).eq(names) {
            notes.warn(Error::malformed("its columns have changed since Semilink wrote it, so it is read as a table"));
            return Ok(None);
        }
        let columns = columns.into_iter().map(|(name, dtype)| Some((name, ValueType::from_name(&dtype)?))).collect();
        let is_sound = match &scheme {
            Scheme::Entries { axes } => {
                let width = axes
                    .iter()
                    .try_fold(1usize, |width, axis| width.checked_add(axis.width()).filter(|&more| more > width));
                matches!(axes.len(), 1 | 2) && width == Some(names.len())
            }
            Scheme::Tensor { shape, has_positions: true } => names.len() == 2 + usize::from(shape.len() == 2),
            Scheme::Tensor { shape, .. } => shape.len() <= crate::binary::HIGHEST_RANK && !names.is_empty(),
            Scheme::Table { .. } => !names.is_empty(),
        };
        notes.guess("written by", format!("Semilink, in version {version} of its format"));
        let columns =
            Option::filter(columns, |_| is_sound).ok_or_else(|| damaged(&"the columns do not fit the kind"))?;
        Ok(Some(Self { scheme, columns }))
    }

    /// The array, from all its columns.
    pub fn restore(&self, mut fields: Vec<Field>, options: &ReadOptions) -> Result<AnyArray> {
        let len = fields[0].column.len();
        let (shape, has_positions) = match &self.scheme {
            Scheme::Entries { axes } => return entries(axes, fields, options).map(AnyArray::Sparse),
            &Scheme::Table { has_keys, keys_are_named } => {
                let columns = self
                    .columns
                    .iter()
                    .zip(fields)
                    .map(|((name, _), field)| (Text::from(&**name), field.signed().column));
                let mut columns = Vec::from_iter(columns);
                let Some((name, keys)) = has_keys.then(|| columns.remove(0)) else {
                    return Ok(AnyArray::Table(Table::numbered(len, columns)?));
                };
                let table = Table::numbered(len, columns)?.with_keys_in_place(keys, keys_are_named.then_some(name));
                return table.map(AnyArray::Table).map_err(misfit);
            }
            Scheme::Tensor { shape, has_positions } => (shape, *has_positions),
        };
        let cells = if has_positions {
            let flat = [shape.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side))];
            let sides = if shape.len() == 2 { &shape[..] } else { &flat };
            let axes = Vec::from_iter(sides.iter().map(|&side| Axis::Positions(side as u64)));
            entries(&axes, fields, options)?.cells().number_vector("a tensor")?.clone()
        } else {
            fields = fields.into_iter().map(Field::signed).collect();
            if fields.iter().any(|field| field.column.column_type() >= ColumnType::Text || field.column.count() < len) {
                return Err(misfit("a tensor has a number in every cell"));
            }
            let narrow = fields[0].narrow().filter(|&dtype| fields.iter().all(|field| field.narrow() == Some(dtype)));
            convert(grid(len, fields.into_iter().map(|field| field.column).collect(), narrow)?, options.number_type()?)?
        };
        let sides = Vec::from_iter(shape.iter().map(|&side| side as i128));
        Ok(AnyArray::Dense(cells.reshape(&sides, Order::RowMajor).map_err(misfit)?))
    }
}

/// The array whose entries are in some columns: those of its axes, and then its values.
pub(crate) fn entries(axes: &[Axis], mut fields: Vec<Field>, options: &ReadOptions) -> Result<AnySparse> {
    if fields.iter().any(|field| field.column.count() < field.column.len()) {
        return Err(misfit("some of its cells are blank"));
    }
    let (values, rule) = (fields.pop().expect("the values are there").signed(), options.duplicates);
    let mut columns = fields.into_iter().map(|field| field.column);
    let labels = axes.iter().enumerate().map(|(i, axis)| axis.labels(i, columns.by_ref().take(axis.width()).collect()));
    let Places(rows, cols) = Places::new(labels.collect::<Result<_>>()?)?;
    let array = Labelled::build(rows, cols, rule.is_some(), |grouping| {
        tabular::merged(grouping, &values.column, rule, values.narrow())
    });
    let array = array.map_err(|error| Error::from_build(error, "record", |entry| entry + 1))?;
    match (options.dtype, array.cells()) {
        (Some(ValueType::Set), cells @ AnyCells::Text(_)) => Ok(array.with_cells(AnyCells::Sets(cells.sets()?))?),
        (Some(dtype), cells) if dtype != cells.value_type() => {
            positions::with_numbers(&array, |numbers| convert(numbers, options.number_type()?))
        }
        _ => Ok(array),
    }
}
