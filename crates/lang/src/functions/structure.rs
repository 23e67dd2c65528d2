//! Shapes, keys, selectors, and conversions between kinds of array.

use semilink_algebra::Error as ArrayError;
use semilink_io::{AnyCells, AnyLabels, AnySparse};
use semilink_program::formula::BinaryKind;
use semilink_program::{Order, Scalar};
use semilink_sparse::Cells;

use super::call::to_value_type;
use super::{Call, functions};
use crate::ops::convert::to_entries;
use crate::ops::{self, convert};
use crate::value::Operand;
use crate::{ErrorKind, Items, Result, Value};

functions! {
    /// The length of each axis. For a keyed array it counts the keys that have entries.
    shape(a)
    "shape([[1, 2, 3], [4, 5, 6]])" => "[2, 3]",
    |call| {
        let sides = shape(&call.required("a", Value::into_operand)?);
        Value::tuple(sides.into_iter().map(|side| Value::integer(side.into())))
    };

    /// The name of the values' type.
    dtype(a)
    "dtype([1, 2.5])" => r#""float64""#,
    |call| Ok(Value::Text(match call.required("a", Value::into_operand)? {
        Operand::Dense(formula) => formula.dtype().name().into(),
        Operand::Sparse(array) => array.cells().value_type().to_string().into(),
    }));

    /// The values in another type: `bool`, `int32`, `int64`, `float32`, `float64`, `complex128`, and
    /// in a sparse or keyed array also `text` or `set`. A float is truncated towards 0 and saturates,
    /// an integer wraps, and text must be a number that the type holds.
    astype(a, dtype)
    r#"astype([1.9, -1.9], "int32")"# => "[1, -1]",
    |call| convert::cast(call.value("a"), call.required("dtype", |dtype| to_value_type(&dtype))?);

    /// The number of entries. A stored 0 is one, and so is every cell of a tensor.
    nnz(a)
    "nnz(sparse([[1, 0], [0, 2]]))" => "2",
    |call| Value::integer(match call.required("a", Value::into_operand)? {
        Operand::Dense(formula) => formula.shape().iter().product::<usize>(),
        Operand::Sparse(array) => array.pattern().nnz(),
    } as i128);

    /// A tensor with `fill` where there is no entry. Keys become their positions in sorted order.
    dense(a, fill = "0")
    "dense(sparse([3, 0]), fill=inf)" => r#"[3.0, "Infinity"]"#,
    |call| match call.required("a", Value::into_operand)? {
        Operand::Dense(formula) => Ok(Value::Dense(formula)),
        Operand::Sparse(array) => Ok(convert::to_dense(&array, fill(call)?)?.into()),
    };

    /// A sparse array of the cells of a tensor that are not `fill`. Of a keyed array, the same
    /// entries with each key's position in sorted order for the key.
    sparse(a, fill = "0")
    "sparse([[0, 7], [0, 0]])" => r#"{"shape": [2, 2], "entries": [[0, 1, 7]]}"#,
    |call| Ok(Value::Sparse(match call.required("a", Value::into_operand)? {
        Operand::Dense(formula) => convert::to_sparse(&formula.evaluate()?, Some(fill(call)?))?,
        Operand::Sparse(array) => convert::without_keys(&array)?,
    }));

    /// A sparse or keyed array without its stored zeros, or its empty sets. Nothing else drops them.
    prune(a)
    "prune(sparse([1, 2]) - 1)" => r#"{"shape": [2], "entries": [[1, 1]]}"#,
    prune;

    /// `True` at every entry, whatever its value.
    pattern(a)
    "pattern(sparse([0, 5]))" => r#"{"shape": [2], "entries": [[1, true]]}"#,
    |call| call.required("a", ops::reduce::pattern);

    /// The cells of a tensor in another shape. One side may be -1, to take what is left. `order` is
    /// `"C"` to count cells by rows and `"F"` by columns.
    reshape(a, shape; order = "\"C\"")
    "reshape([1, 2, 3, 4], (2, -1))" => "[[1, 2], [3, 4]]",
    |call| {
        let order = call.order()?;
        let sides = call.required("shape", |shape| shape.one_or_many(Value::to_integer))?;
        Ok(call.required("a", Value::into_tensor)?.reshape(&sides, order)?.into())
    };

    /// The axes in reverse, as `a.T`, or those of a tensor in the order of `axes`.
    transpose(a, axes = "None")
    "transpose([[1, 2]])" => "[[1], [2]]",
    |call| match call.optional("axes", |axes| axes.one_or_many(|axis| Ok(axis.to_integer()? as isize)))? {
        Some(axes) => {
            let tensor = call.required("a", Value::into_tensor)?;
            Ok(tensor.view(tensor.layout().permuted(&axes)?).into())
        }
        None => call.required("a", ops::transpose),
    };

    /// The keys or positions of the rows that have entries, in order. A vector has only rows.
    rows(a)
    "rows(sparse([[0, 0], [0, 7]]))" => "[1]",
    |call| used_labels(&call.required("a", to_entries)?, true);

    /// The keys or positions of the columns that have entries, in order.
    cols(a)
    "cols(sparse([[3, 0, 4]]))" => "[0, 2]",
    |call| used_labels(&call.required("a", to_entries)?, false);

    /// `a[row, col]`, or `default` where there is no entry. For a vector it is `get(a, key, default)`.
    get(a, row, col = "None", default = "None")
    "get(sparse([[0, 7]]), 0, 0, -1)" => "-1",
    get;

    /// Selects the text keys that start with `text`.
    prefix(text)
    r#"rows(read("examples/routes.csv", "origin", "destination")[prefix("BO"), :])"# => r#"["BOI", "BOS"]"#,
    |call| call.required("text", |text| text.to_text().map(Value::Prefix));

    /// Selects keys by their position in sorted order: one, a list, or those of `start:stop:step`.
    position(start, stop = "None", step = "None")
    r#"rows(read("examples/routes.csv", "origin", "destination")[position(0, 2), :])"# => r#"["ABE", "ABI"]"#,
    |call| {
        let selector = match [call.value("start"), call.value("stop"), call.value("step")] {
            [index, Value::None, Value::None] if !matches!(index, Value::None) => index,
            parts => Value::Slice(Items::new(parts.into())?),
        };
        Items::new(vec![selector]).map(Value::Positions)
    };
}

pub(super) fn shape(array: &Operand) -> Vec<u64> {
    match array {
        Operand::Dense(formula) => formula.shape().iter().map(|&side| side as u64).collect(),
        Operand::Sparse(array) => array.shape(),
    }
}

fn fill(call: &mut Call<'_>) -> Result<Scalar> {
    Ok(call
        .optional("fill", |fill| fill.as_scalar()?.ok_or_else(|| fill.expected("a number")))?
        .unwrap_or(Scalar::I64(0)))
}

fn prune(call: &mut Call<'_>) -> Result<Value> {
    let array = call.required("a", to_entries)?;
    let cells = match array.cells() {
        AnyCells::Sets(sets) => AnyCells::Sets(sets.filter(|entry| !sets.values()[entry].is_empty())?),
        AnyCells::Text(_) => array.cells().clone(),
        AnyCells::Numbers(_, values) => {
            let kept = ops::binary(BinaryKind::NotEqual, values.clone().into(), Value::Literal(false.into()))?
                .into_tensor()?
                .to_packed(Order::RowMajor)?
                .to_typed::<bool>()?;
            array.cells().filter(|entry| kept.buffer()[entry])?
        }
    };
    Ok(Value::Sparse(array.with_cells(cells)?))
}

fn used_labels(array: &AnySparse, rows: bool) -> Result<Value> {
    let (labels, used) = match (array.rows(), rows) {
        (AnyLabels::Absent, false) => return Err(ArrayError::rank("`cols`", "a matrix", &array.shape()).into()),
        (AnyLabels::Absent, _) | (_, false) => (array.cols(), array.pattern().used_cols()?),
        _ => (array.rows(), array.pattern().used_rows()?),
    };
    Items::check_room(used.len())?;
    Items::new(used.iter().filter_map(|&i| labels.get(i as usize)).map(Value::label).collect::<Result<_>>()?)
        .map(Value::List)
}

fn get(call: &mut Call<'_>) -> Result<Value> {
    let array = Value::from(call.required("a", Value::into_array)?);
    let is_vector = shape(&array.clone().into_operand()?).len() == 1;
    let (indices, default) = match [call.value("row"), call.value("col"), call.value("default")] {
        [row, Value::None, default] => (vec![row], default),
        [key, default, Value::None] if is_vector => (vec![key], default),
        [row, col, default] => (vec![row, col], default),
    };
    match ops::index(array, &indices) {
        Err(error) if matches!(error.kind(), ErrorKind::Array(ArrayError::Absent { .. })) => Ok(default),
        outcome => outcome,
    }
}
