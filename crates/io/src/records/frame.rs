//! Any array as named columns, for the formats that hold only those.

use semilink_assoc::table::{Cell, Column, Data, Table};
use semilink_program::{AnyTensor, Index, Order};
use semilink_sparse::Labels;
use semilink_sparse::csr::tabulate;

use super::{Axis, Description, Field, Scheme, Typing};
use crate::error::Result;
use crate::{AnyArray, AnyLabels, AnySparse, KeyPart, Text, positions, tabular};

/// A wider matrix is written as one column.
const WIDEST_GRID: usize = 1024;

/// How a tensor is laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tensors {
    /// A matrix has a column for each of its own. Any other tensor is one column, by rows.
    Grid,
    /// Each cell has its position beside it, since a database keeps no order.
    Entries,
}

pub(crate) struct Frame {
    pub names: Vec<Text>,
    pub fields: Vec<Field>,
    pub scheme: Scheme,
}

fn integers(len: usize, integer: impl Fn(usize) -> i64 + Sync) -> Result<Column> {
    Ok(Data::Integer(tabulate(len, integer)?.into()).into())
}

/// A column for each part of the labels, with a cell for each label.
fn label_columns(labels: &AnyLabels) -> Result<Vec<Column>> {
    let AnyLabels::Tuples(keys) = labels else {
        return Ok(vec![match labels.has_keys() {
            true => tabular::row_keys(labels)?.to_column()?,
            false => integers(labels.count(), |i| positions::at(labels, i).cast_signed())?,
        }]);
    };
    let Some(first) = keys.iter().next() else { return Ok(vec![Column::from([""; 0]); 2]) };
    macro_rules! parts {
        ($i:ident, $variant:ident($part:ident) => $cell:expr) => {
            keys.iter().map(|key| if let KeyPart::$variant($part) = &key.0[$i] { Some($cell) } else { None }).collect()
        };
    }
    let column = |(i, like): (usize, &KeyPart)| match like {
        KeyPart::Integer(_) => parts!(i, Integer(integer) => *integer),
        KeyPart::Float(_) => parts!(i, Float(float) => float.get()),
        KeyPart::Text(_) => parts!(i, Text(text) => &**text),
    };
    Ok(first.0.iter().enumerate().map(column).collect())
}

impl Frame {
    pub fn of(array: &AnyArray, tensors: Tensors) -> Result<Self> {
        match array {
            AnyArray::Dense(tensor) => Self::of_tensor(tensor, tensors),
            AnyArray::Sparse(array) => Self::of_entries(array),
            AnyArray::Table(table) => Ok(Self::of_table(table)),
        }
    }

    pub fn len(&self) -> usize {
        self.fields.first().map_or(0, |field| field.column.len())
    }

    pub fn description(&self) -> String {
        let columns = self.names.iter().zip(&self.fields).map(|(name, field)| (name.to_string(), field.value_type()));
        Description { scheme: self.scheme.clone(), columns: columns.collect() }.to_json()
    }

    fn of_table(table: &Table) -> Self {
        let is_numbered = table.key_name().is_none()
            && table.columns().len() > 0
            && table.keys().iter().zip(0..).all(|(key, row)| matches!(key, Some(Cell::Integer(key)) if key == row));
        let unused = (0..).map(|marks| format!("row{}", "_".repeat(marks))).find(|name| table.column(name).is_err());
        let key = (!is_numbered).then(|| (table.key_name().or(unused.as_deref()).unwrap_or_default(), table.keys()));
        let columns =
            key.into_iter().chain(table.columns()).map(|(name, column)| (name.into(), Field::declared(column.clone())));
        let (names, fields) = columns.unzip();
        Self {
            names,
            fields,
            scheme: Scheme::Table { has_keys: !is_numbered, keys_are_named: table.key_name().is_some() },
        }
    }

    fn of_entries(array: &AnySparse) -> Result<Self> {
        let (rows, nnz) = (array.pattern().compressed()?, array.pattern().nnz());
        let row_numbers = Vec::from_iter(array.pattern().cells().map(|(row, _)| row as u32));
        let axes = match array.rows() {
            AnyLabels::Absent => {
                vec![(if array.cols().has_keys() { "key" } else { "index" }, array.cols(), rows.indices())]
            }
            _ => vec![("row", array.rows(), &row_numbers[..nnz]), ("col", array.cols(), rows.indices())],
        };
        let (mut names, mut fields, mut schemes) = (Vec::new(), Vec::new(), Vec::new());
        for (name, labels, numbers) in axes {
            let columns = label_columns(labels)?;
            let axis = match labels {
                AnyLabels::Tuples(_) => Axis::Tuples(columns.len()),
                _ if labels.has_keys() => Axis::Keys,
                _ => Axis::Positions(labels.side().unwrap_or(1)),
            };
            let is_far = matches!(axis, Axis::Positions(side) if side > 1 << 63);
            for (i, column) in columns.iter().enumerate() {
                names.push(if matches!(axis, Axis::Tuples(_)) { format!("{name}_{i}").into() } else { name.into() });
                fields.push(Field {
                    column: column.take(numbers)?,
                    typing: if is_far { Typing::Unsigned } else { Typing::Declared },
                });
            }
            schemes.push(axis);
        }
        names.push("value".into());
        fields.push(Field::of_type(tabular::column_of_cells(array.cells())?, array.cells().value_type()));
        Ok(Self { names, fields, scheme: Scheme::Entries { axes: schemes } })
    }

    fn of_tensor(tensor: &AnyTensor, tensors: Tensors) -> Result<Self> {
        let (shape, len) = (tensor.shape().to_vec(), tensor.layout().cells());
        let values =
            |vector: &AnyTensor| Result::Ok(Field::of_type(tabular::column_of_numbers(vector)?, tensor.dtype().into()));
        let place = |name: &str, position: &(dyn Fn(usize) -> usize + Sync)| {
            Result::Ok((name.into(), Field::declared(integers(len, |cell| position(cell) as i64)?)))
        };
        let flat = || Result::Ok(("value".into(), values(&tensor.reshape(&[len as i128], Order::RowMajor)?)?));
        let columns: Vec<(Text, Field)> = match (tensors, &shape[..]) {
            (Tensors::Grid, &[_, width @ 1..=WIDEST_GRID]) => {
                let by_columns = tensor.layout().transposed();
                let column = |col: usize| {
                    Ok((col.to_string().into(), values(&tensor.view(by_columns.sliced(&[Index::from(col)])?))?))
                };
                (0..width).map(column).collect::<Result<_>>()?
            }
            (Tensors::Grid, _) => vec![flat()?],
            (Tensors::Entries, &[_, width]) => {
                vec![place("row", &|cell| cell / width)?, place("col", &|cell| cell % width)?, flat()?]
            }
            (Tensors::Entries, _) => vec![place("index", &|cell| cell)?, flat()?],
        };
        let (names, fields) = columns.into_iter().unzip();
        Ok(Self { names, fields, scheme: Scheme::Tensor { shape, has_positions: tensors == Tensors::Entries } })
    }
}
