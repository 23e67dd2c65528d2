//! `A[...] = value` and `del A[...]`. Other arrays never see the change, and an error makes none.

use foldhash::HashSet;
use semilink_algebra::Error as ArrayError;
use semilink_io::{AnyCells, AnyLabels, AnySparse, Duplicates, ValueType};
use semilink_program::{AnyTensor, Index, Order, Span, resolve_position};
use semilink_sparse::csr::NONE;
use semilink_sparse::{Cells, Labelled, Labels};

use super::build::{self, Axis, Values};
use super::combine::{Operator, overlay};
use super::convert::{cast_cells, check_fit, has_keys, is_vector, position, require_alike};
use super::index::{index, one_per_axis, region, unpacked};
use super::mask::Mask;
use super::selector::{ByPosition, Selection, listed_keys};
use crate::{Error, Items, Result, Value, device};

/// Replaces the part of `target` that `indices` select.
pub fn assign(target: &mut Value, indices: &[Value], value: Value) -> Result<()> {
    if [&*target, &value].into_iter().chain(indices).any(device::holds) {
        return changed_on_host(target, [&[value], indices].concat(), |target, rest| {
            assign(target, &rest[1..], rest[0].clone())
        });
    }
    replace(target, &unpacked(target, indices)?, value).map_err(|error| error.during("[] ="))
}

/// No kernel writes into an array. It stays where it was.
#[cold]
fn changed_on_host(
    target: &mut Value,
    others: Vec<Value>,
    change: impl FnOnce(&mut Value, &[Value]) -> Result<()>,
) -> Result<()> {
    let others = others.into_iter().map(device::to_host).collect::<Result<Vec<_>>>()?;
    if !device::holds(target) {
        return change(target, &others);
    }
    *target = device::on_host("changing part of an array", vec![target.clone()], |mut copy| {
        change(&mut copy[0], &others).map(|()| copy.remove(0))
    })?;
    Ok(())
}

fn replace(target: &mut Value, indices: &[Value], value: Value) -> Result<()> {
    if let Value::Table(table) = target {
        *table = super::table::assigned(table, &super::table::both_axes(table, indices)?, value)?;
        return Ok(());
    }
    let value = value.untabled()?;
    if let Value::Sparse(array) | Value::Ranked(array) = target {
        if let Some(mask) = Mask::of(array, indices)? {
            *target = patched(array, &mask.outside(array)?, mask.filled_from(value)?)?;
            return Ok(());
        }
        let indices = per_axis(array, indices)?;
        let (patch, value_type) = (patch(array, &indices, value)?, array.cells().value_type());
        if has_keys(array) && array.pattern().nnz() == 0 {
            // Empty lists cannot say which kinds of key and value are meant, so the first entries do.
            let both_numbers = value_type.number().and(patch.cells().value_type().number()).is_some();
            let keeps_type = both_numbers || value_type == ValueType::Set;
            *target = Value::Sparse(if keeps_type { fitted(patch, value_type)? } else { patch });
            return Ok(());
        }
        *target = patched(array, &without(array, &indices)?, patch)?;
        return Ok(());
    }
    let mut tensor = target.clone().into_tensor()?;
    let values = value.into_tensor()?;
    check_fit(&values, tensor.dtype())?;
    let (merged, region) = region(tensor.shape(), indices)?;
    let packed = merged.as_ref().map(|_| tensor.to_packed(Order::RowMajor)).transpose()?;
    // Once the target lets go, a tensor that nobody else shares is written where it lies.
    *target = Value::None;
    let outcome = match packed.zip(merged) {
        None => tensor.scatter(&region, &values),
        Some((packed, merged)) => {
            let shape: Vec<_> = tensor.shape().iter().map(|&side| side as i128).collect();
            let reshape = |tensor: AnyTensor, sides| tensor.reshape(sides, Order::RowMajor).expect("it is packed");
            tensor = reshape(packed, &merged);
            let outcome = tensor.scatter(&region, &values);
            tensor = reshape(tensor, &shape);
            outcome
        }
    };
    *target = tensor.into();
    Ok(outcome?)
}

/// Removes the entries that `indices` select from a sparse or keyed array, or a table.
pub fn remove(target: &mut Value, indices: &[Value]) -> Result<()> {
    if [&*target].into_iter().chain(indices).any(device::holds) {
        return changed_on_host(target, indices.to_vec(), remove);
    }
    let indices = &unpacked(target, indices)?[..];
    let array = match target {
        Value::Sparse(array) | Value::Ranked(array) => array,
        Value::Table(table) => {
            return super::table::without(table, &super::table::both_axes(table, indices)?).map(|rest| *table = rest);
        }
        Value::Dense(_) => {
            return Err(Error::wrong_type("a tensor has an entry in every cell, so none can be removed"));
        }
        other => return Err(other.expected("a sparse or keyed array, or a table")),
    };
    let rest = match Mask::of(array, indices)? {
        Some(mask) => mask.outside(array)?,
        None => without(array, &per_axis(array, indices)?)?,
    };
    *target = Value::Sparse(rest.replacing(array)?);
    Ok(())
}

/// The entries of both, in the type and any pinned format of `old`.
fn patched(old: &AnySparse, rest: &AnySparse, patch: AnySparse) -> Result<Value> {
    let patch = fitted(patch, old.cells().value_type())?;
    Ok(Value::Sparse(patch.combine(rest, |patch, rest| overlay(Operator::First, patch, rest))?.replacing(old)?))
}

fn fitted(patch: AnySparse, to: ValueType) -> Result<AnySparse> {
    let given = patch.cells().value_type();
    match (patch.cells(), to.number()) {
        (AnyCells::Numbers(_, values), Some(dtype)) => check_fit(values, dtype)?,
        _ if given == to || (given, to) == (ValueType::Text, ValueType::Set) => {}
        _ => {
            return Err(Error::wrong_type(format!("an array of {to} cannot hold {given}"))
                .with_help("convert the array, or the values, with astype"));
        }
    }
    Ok(patch.with_cells(cast_cells(patch.cells(), to)?)?)
}

/// The labels of each axis that the array has.
fn axes(array: &AnySparse) -> Vec<&AnyLabels> {
    [array.rows(), array.cols()].into_iter().skip(usize::from(is_vector(array))).collect()
}

/// One index for each axis, with keys in place of what only this array's keys can answer.
fn per_axis(array: &AnySparse, indices: &[Value]) -> Result<Vec<Value>> {
    if indices.iter().any(|index| matches!(index, Value::None)) {
        return Err(Error::bad_value("a new axis cannot be assigned to"));
    }
    let by_key = |(axis, (index, labels)): (usize, (Value, &AnyLabels))| match index {
        Value::Positions(_) if labels.has_keys() => {
            let all = existing_keys(&Value::Slice(Items::new(vec![Value::None; 3])?), labels, axis)?;
            super::index(all, &[index])
        }
        Value::Function(_) | Value::Sparse(_) | Value::Ranked(_) if labels.has_keys() => {
            existing_keys(&index, labels, axis)
        }
        index => Ok(index),
    };
    one_per_axis(indices, &array.shape())?.into_iter().zip(axes(array)).enumerate().map(by_key).collect()
}

/// The key, or the list of keys, that `index` finds.
fn existing_keys(index: &Value, labels: &AnyLabels, axis: usize) -> Result<Value> {
    let key = |number: u32| labels.get(number as usize).map_or(Ok(Value::None), Value::label);
    let numbers = match Selection::of(index, labels, axis)? {
        Selection::One(Some(number), _) => return key(number),
        other => other.chosen().numbers().map_or_else(|| (0..labels.count() as u32).collect(), Vec::from),
    };
    Items::new(numbers.into_iter().map(key).collect::<Result<_>>()?).map(Value::List)
}

fn without(array: &AnySparse, indices: &[Value]) -> Result<AnySparse> {
    let mut selected = [vec![true], Vec::new()];
    for (axis, (index, labels)) in indices.iter().zip(axes(array)).enumerate() {
        let marks = &mut selected[axis + usize::from(is_vector(array))];
        *marks = vec![false; labels.count()];
        match Selection::of(index, labels, axis)?.chosen().numbers() {
            None => marks.fill(true),
            Some(numbers) => {
                numbers.iter().filter(|&&number| number != NONE).for_each(|&number| marks[number as usize] = true)
            }
        }
    }
    Ok(array.with_cells(array.cells().filter_cells(|_, row, col| !(selected[0][row] && selected[1][col]))?)?)
}

/// The places on one axis that an index names, in order.
struct Places<'a> {
    labels: &'a AnyLabels,
    axis: usize,
    /// Whether the index is one position or key, so that the values lack this axis.
    is_single: bool,
    list: List,
}

enum List {
    Span(Span),
    Positions(Vec<u64>),
    Keys(Axis),
}

impl<'a> Places<'a> {
    fn of(index: &Value, labels: &'a AnyLabels, axis: usize) -> Result<Self> {
        let (is_single, list) = if labels.has_keys() {
            let is_range = matches!(index, Value::Slice(_) | Value::Prefix(_) | Value::Regex(_) | Value::Set(_));
            let named = if is_range { existing_keys(index, labels, axis)? } else { index.clone() };
            let listed = listed_keys(&named, labels)?;
            let keys = listed.clone().unwrap_or_else(|| vec![named]);
            let keys = if keys.is_empty() {
                (labels.take(&[])?, Vec::new().into())
            } else {
                super::keys::axis_like(keys, labels)?
            };
            (listed.is_none(), List::Keys(keys))
        } else {
            let len = labels.side().unwrap_or(1);
            match ByPosition::of(index)? {
                ByPosition::Index(index) => (matches!(index, Index::At(_)), List::Span(index.span(axis, len)?)),
                ByPosition::List(list) => {
                    let positions = list.into_iter().map(|position| resolve_position(position, axis, len));
                    (false, List::Positions(positions.collect::<semilink_algebra::Result<_>>()?))
                }
            }
        };
        Ok(Self { labels, axis, is_single, list })
    }

    fn len(&self) -> u64 {
        match &self.list {
            List::Span(span) => span.count,
            List::Positions(positions) => positions.len() as u64,
            List::Keys((_, numbers)) => numbers.len() as u64,
        }
    }

    fn repeats(&self) -> bool {
        matches!(&self.list, List::Positions(list) if list.iter().collect::<HashSet<_>>().len() < list.len())
    }

    /// The axis for entries at these places in the list.
    fn select(&self, places: impl Iterator<Item = u64>) -> Result<Axis> {
        let positions: Vec<_> = match &self.list {
            List::Keys((keys, numbers)) => {
                return Ok((keys.clone(), Vec::from_iter(places.map(|i| numbers[i as usize])).into()));
            }
            List::Span(span) => places.map(|i| span.at(i)).collect(),
            List::Positions(positions) => places.map(|i| positions[i as usize]).collect(),
        };
        match self.labels {
            AnyLabels::Positions(all) => build::at_positions(self.axis, all.length(), &positions),
            single => Ok((single.clone(), vec![0; positions.len()].into())),
        }
    }
}

/// The new entries, as an array with the axes of `array`.
fn patch(array: &AnySparse, indices: &[Value], value: Value) -> Result<AnySparse> {
    let places =
        indices.iter().zip(axes(array)).enumerate().map(|(axis, (index, labels))| Places::of(index, labels, axis));
    let places = places.collect::<Result<Vec<_>>>()?;
    let shape: Vec<_> = places.iter().filter(|places| !places.is_single).map(Places::len).collect();
    let (Value::Sparse(source) | Value::Ranked(source)) = value else { return every_cell(&places, &shape, value) };
    require_alike(array, &source)?;
    if source.shape().len() != shape.len() || !(has_keys(&source) || source.shape() == shape) {
        return Err(ArrayError::shape_mismatch(&shape, &source.shape()).into());
    }
    if has_keys(&source) {
        return by_key(&places, indices, &source);
    }
    if places.iter().any(Places::repeats) {
        return Err(Error::bad_value("a position is listed twice, so it is not clear which entries go there"));
    }
    let mut source_axes = [(source.rows(), 0), (source.cols(), 1)].into_iter().skip(usize::from(is_vector(&source)));
    let axes = places.iter().map(|places| {
        let along = if places.is_single { None } else { source_axes.next() };
        let place = |cell: (usize, usize)| along.map_or(0, |(labels, side)| position(labels, [cell.0, cell.1][side]));
        places.select(source.pattern().cells().map(place))
    });
    assemble(axes.collect::<Result<_>>()?, Values::of_cells(source.cells()))
}

fn assemble(axes: Vec<Axis>, values: Values) -> Result<AnySparse> {
    let mut axes = axes.into_iter();
    build::from_entries(axes.next().expect("an array has an axis"), axes.next(), Some(values), Some(Duplicates::Last))
}

/// An entry in each selected cell, from a tensor or a single value.
fn every_cell(places: &[Places<'_>], shape: &[u64], value: Value) -> Result<AnySparse> {
    let cells: u128 = shape.iter().map(|&side| u128::from(side)).product();
    build::check_entries(cells)?;
    let is_text = |value: &Value| matches!(value, Value::Text(_) | Value::Set(_));
    let value = match value {
        Value::List(ref items) | Value::Tuple(ref items) if items.first().is_some_and(is_text) => value,
        _ if is_text(&value) => value,
        numbers => {
            let (tensor, sides) = (numbers.into_tensor()?, shape.iter().map(|&side| side as usize).collect::<Vec<_>>());
            tensor.view(tensor.layout().fitted_to(&sides)?).reshape(&[cells as i128], Order::RowMajor)?.into()
        }
    };
    let width = places[places.len() - 1].len();
    let axes = places.iter().map(|axis| {
        let is_last = axis.axis + 1 == places.len();
        axis.select((0..cells as u64).map(|cell| if is_last { cell % width } else { cell / width }))
    });
    assemble(axes.collect::<Result<_>>()?, Values::of(value, cells as usize)?)
}

/// The entries of a keyed array, which keep their keys. All must lie in the selection.
fn by_key(places: &[Places<'_>], indices: &[Value], source: &AnySparse) -> Result<AnySparse> {
    let single = |places: &Places<'_>| places.select([0].into_iter()).map(|(labels, _)| labels);
    let patch = match places {
        [rows, _] if rows.is_single => Labelled::new(single(rows)?, source.cols().clone(), source.cells().clone())?,
        [_, cols] if cols.is_single => {
            Labelled::new(single(cols)?, source.cols().clone(), source.cells().clone())?.transpose()?
        }
        _ => source.clone(),
    };
    match index(Value::Sparse(patch.clone()), indices)? {
        Value::Sparse(inside) if inside.pattern().nnz() == patch.pattern().nnz() => Ok(patch),
        _ => Err(Error::bad_value("some of the new entries have keys outside the selection")
            .with_help("entries keep their keys: select those first, or assign to `:`")),
    }
}
