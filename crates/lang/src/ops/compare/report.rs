//! The outcome of a comparison, as text and as a value.

use std::fmt;

use semilink_algebra::ShapeText;
use semilink_assoc::FloatKey;
use semilink_io::{AnyArray, AnyLabels, AnySparse, Item, Label, NumberText, Text, Tuple};
use semilink_program::Scalar;

use crate::{Result, Value};

/// The outcome of a comparison.
#[allow(missing_docs, reason = "each field is explained by its variant")]
pub enum Report {
    /// All the entries match.
    Agreement { total: usize },
    /// The shapes differ, so no entries were compared.
    Shapes { found: Vec<u64>, expected: Vec<u64> },
    /// Some entries differ.
    Values(Box<Difference>),
}

/// How the entries of two arrays differ. A value is `None` where its array has no entry.
pub struct Difference {
    /// The places where either array has an entry.
    pub(super) total: usize,
    pub(super) count: usize,
    pub(super) first: Place,
    pub(super) found: Option<Item>,
    pub(super) expected: Option<Item>,
    pub(super) input: Option<Option<Item>>,
    /// Among the places that differ and where both have a number.
    pub(super) greatest: Option<(f64, Place)>,
}

/// A position or key on each axis.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(Vec<Coordinate>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Coordinate {
    Integer(i128),
    Float(FloatKey),
    Text(Text),
    Tuple(Tuple),
}

impl Coordinate {
    fn label(&self) -> Label<'_> {
        match self {
            Self::Integer(integer) => Label::Integer(*integer),
            Self::Float(float) => Label::Float(*float),
            Self::Text(text) => Label::Text(text),
            Self::Tuple(tuple) => Label::Tuple(tuple),
        }
    }

    fn number_in(&self, labels: &AnyLabels) -> Option<usize> {
        match (self, labels) {
            (Self::Integer(position), AnyLabels::Positions(all)) => all.find(*position as u64),
            (Self::Integer(key), AnyLabels::Integers(keys)) => keys.position(&(*key as i64)),
            (Self::Text(key), AnyLabels::Text(keys)) => keys.position(key),
            (Self::Float(key), AnyLabels::Floats(keys)) => keys.position(key),
            (Self::Tuple(key), AnyLabels::Tuples(keys)) => keys.position(key),
            (_, AnyLabels::Stretchable) => Some(0),
            _ => None,
        }
    }
}

impl Place {
    pub(super) fn of_index(index: &[usize]) -> Self {
        Self(index.iter().map(|&position| Coordinate::Integer(position as i128)).collect())
    }

    pub(super) fn of_entry(array: &AnySparse, entry: usize) -> Self {
        let (row, col) = array.pattern().cell(entry);
        let coordinates = array.rows().get(row).into_iter().chain(array.cols().get(col)).map(|label| match label {
            Label::Integer(integer) => Coordinate::Integer(integer),
            Label::Float(float) => Coordinate::Float(float),
            Label::Text(text) => Coordinate::Text(text.into()),
            Label::Tuple(tuple) => Coordinate::Tuple(tuple.clone()),
        });
        Self(coordinates.collect())
    }

    /// A place in a table's column as one in the table.
    pub(super) fn in_column(mut self, name: &str) -> Self {
        self.0.push(Coordinate::Text(name.into()));
        self
    }

    /// The entry that an array of the same rank has here.
    pub(super) fn value_in(&self, array: &AnyArray) -> Option<Item> {
        match array {
            AnyArray::Dense(tensor) => {
                let position = |each: &Coordinate| if let Coordinate::Integer(i) = each { Some(*i) } else { None };
                let index: Vec<_> = self.0.iter().filter_map(position).collect();
                Some(Item::Number(tensor.at(tensor.layout().locate(index.into_iter()).ok()?)))
            }
            AnyArray::Sparse(array) => {
                let (col, row) = self.0.split_last()?;
                let row = row.first().map_or(Some(0), |row| row.number_in(array.rows()))?;
                Some(array.cells().item(array.pattern().find(row, col.number_in(array.cols())?)?))
            }
            AnyArray::Table(table) => {
                let ([key, Coordinate::Text(name)], (keys, rows)) = (&self.0[..], table.sorted_keys().ok()?) else {
                    return None;
                };
                table.column(name).ok()?.get(rows[key.number_in(&keys.clone().into())?] as usize).map(Item::from)
            }
            _ => None,
        }
    }

    fn to_value(&self) -> Result<Value> {
        Value::tuple(self.0.iter().map(|coordinate| Value::label(coordinate.label())))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels: Vec<_> = self.0.iter().map(|coordinate| coordinate.label().to_string()).collect();
        write!(f, "[{}]", labels.join(", "))
    }
}

fn describe(item: Option<&Item>) -> String {
    match item {
        None => "no entry".to_owned(),
        Some(Item::Number(number)) => NumberText(*number).to_string(),
        Some(Item::Text(text)) => format!("{text:?}"),
        Some(Item::Set(set)) => format!("{set:?}"),
    }
}

fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

impl Difference {
    /// Both values. A `float32` is written in full where its short form would hide the difference.
    fn describe_values(&self) -> [String; 2] {
        let items = [self.found.as_ref(), self.expected.as_ref()];
        let texts = items.map(describe);
        if texts[0] != texts[1] {
            return texts;
        }
        items.map(|item| match item {
            Some(&Item::Number(Scalar::F32(number))) => NumberText(f64::from(number).into()).to_string(),
            _ => describe(item),
        })
    }
}

impl Report {
    /// The report in parts, for lines or clauses. `names` introduce the values of the two arrays.
    pub fn parts(&self, [found_name, expected_name]: [&str; 2]) -> Vec<String> {
        let difference = match self {
            Self::Agreement { total } => return vec![format!("no differences in {}", entries(*total))],
            Self::Shapes { found, expected } => {
                let (found, expected) = (ShapeText(found), ShapeText(expected));
                return vec![format!("the shapes differ: {found_name} {found}, {expected_name} {expected}")];
            }
            Self::Values(difference) => difference,
        };
        let Difference { total, count, first, input, greatest, .. } = &**difference;
        let [found, expected] = difference.describe_values();
        let input = input.as_ref().map_or(String::new(), |input| format!(", input {}", describe(input.as_ref())));
        let values = format!("{found_name} {found}, {expected_name} {expected}{input}");
        if first.0.is_empty() {
            return vec![values];
        }
        let greatest = greatest
            .iter()
            .map(|(distance, place)| format!("greatest difference {} at {place}", NumberText((*distance).into())));
        let how_many = format!("{count} of {} differ{}", entries(*total), if *count == 1 { "s" } else { "" });
        [how_many, format!("first at {first}: {values}")].into_iter().chain(greatest).collect()
    }

    /// `None` for an agreement, and otherwise a dict.
    pub fn to_value(&self) -> Result<Value> {
        let pairs = match self {
            Self::Agreement { .. } => return Ok(Value::None),
            Self::Shapes { found, expected } => {
                let shape = |sides: &[u64]| Value::tuple(sides.iter().map(|&side| Value::integer(side.into())));
                vec![("found_shape", shape(found)?), ("expected_shape", shape(expected)?)]
            }
            Self::Values(difference) => {
                let Difference { total, count, first, found, expected, input, greatest } = &**difference;
                let value = |item: &Option<Item>| item.clone().map_or(Value::None, Value::from);
                let greatest = greatest.as_ref();
                vec![
                    ("index", first.to_value()?),
                    ("found", value(found)),
                    ("expected", value(expected)),
                    ("input", input.as_ref().map_or(Value::None, value)),
                    ("count", Value::integer(*count as i128)?),
                    ("total", Value::integer(*total as i128)?),
                    (
                        "greatest_difference",
                        greatest.map_or(Value::None, |&(distance, _)| Value::Literal(distance.into())),
                    ),
                    ("greatest_index", greatest.map_or(Ok(Value::None), |(_, place)| place.to_value())?),
                ]
            }
        };
        Value::dict(pairs)
    }
}
