//! Reading whole columns: each thread takes one column of one group of rows at a time.

use arrow_array::Array;
use arrow_schema::{DataType, Schema};
use semilink_assoc::table::{ColumnType, Data};
use semilink_assoc::text::Interner;
use semilink_kernel::{check_memory, parallel};
use semilink_program::DType;

use super::cells::{Converter, Store};
use crate::Error;
use crate::contained::contained;
use crate::error::Result;
use crate::records::{Field, Selection, Typing};

/// Calls its last argument with the arrays of a group, for the column at a position.
pub(super) type Arrays<'a> = &'a (dyn Fn(usize, usize, &mut dyn FnMut(&dyn Array) -> Result<()>) -> Result<()> + Sync);

pub(super) fn is_text(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View)
}

/// What a column of Arrow's becomes.
fn plan(data_type: &DataType) -> Option<(ColumnType, Typing)> {
    use DataType::*;
    Some(match data_type {
        Boolean => (ColumnType::Bool, Typing::Declared),
        Int8 | Int16 | Int32 | UInt8 | UInt16 => (ColumnType::Integer, Typing::Narrow(DType::I32)),
        Int64 | UInt32 => (ColumnType::Integer, Typing::Declared),
        UInt64 => (ColumnType::Integer, Typing::Unsigned),
        Float16 | Float32 => (ColumnType::Float, Typing::Narrow(DType::F32)),
        Float64 | Null => (ColumnType::Float, Typing::Declared),
        Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => (ColumnType::Text, Typing::Guessed),
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | FixedSizeBinary(16) => {
            (ColumnType::Text, Typing::Declared)
        }
        Date32 | Date64 | Time32(_) | Time64(_) | Timestamp(..) | Duration(_) => (ColumnType::Text, Typing::Declared),
        List(member) | LargeList(member) if is_text(member.data_type()) || member.data_type().is_null() => {
            (ColumnType::Set, Typing::Declared)
        }
        Struct(parts)
            if parts
                .iter()
                .map(|part| (&**part.name(), part.data_type()))
                .eq([("real", &Float64), ("imag", &Float64)]) =>
        {
            (ColumnType::Complex, Typing::Declared)
        }
        Dictionary(_, values) if !matches!(**values, Dictionary(..)) => return plan(values),
        _ => return None,
    })
}

/// The wanted columns, from groups of rows of these lengths.
pub(super) fn read(
    schema: &Schema,
    selection: &Selection<'_>,
    lens: &[usize],
    arrays: Arrays<'_>,
) -> Result<Vec<Field>> {
    let plan = |&position: &usize| {
        let field = schema.field(position);
        plan(field.data_type()).ok_or_else(|| {
            Error::unsupported(format!(
                "the column {:?} has the type {}, which cannot be read",
                field.name(),
                field.data_type()
            ))
            .with_help("name the others in columns=")
        })
    };
    let plans = selection.wanted.iter().map(plan).collect::<Result<Vec<_>>>()?;
    let len = lens.iter().map(|&len| len as u128).sum::<u128>();
    check_memory(len.saturating_mul(plans.len() as u128), 10)?;
    let (len, threads) = (len as usize, parallel::threads_for(4 * len as usize * plans.len()));
    let mut stores = plans.iter().map(|&(column_type, _)| Store::new(column_type, len)).collect::<Result<Vec<_>>>()?;

    // Rows and columns often have the same keys. If they share a set of them, they need no alignment.
    let shares_keys = selection.key_count == 2 && plans[..2].iter().all(|plan| plan.0 == ColumnType::Text);
    let owner = |column: usize| if shares_keys && column == 1 { 0 } else { column };
    let interners = Vec::from_iter(plans.iter().map(|_| Interner::new(threads)));
    let (mut rests, mut tasks) = (Vec::from_iter(stores.iter_mut().map(Store::slots)), Vec::new());
    for (group, &len) in lens.iter().enumerate() {
        tasks.extend(rests.iter_mut().enumerate().map(|(column, rest)| (group, column, rest.split_off(len))));
    }
    parallel::run_parts(threads, tasks, |tasks| {
        let mut converters = Vec::from_iter(plans.iter().map(|_| None));
        for (group, column, mut slots) in tasks {
            let converter = converters[column].get_or_insert_with(|| Converter::new(&interners[owner(column)]));
            let miscounted = || Error::damaged("a column's length is not that of its group of rows");
            let mut take = |array: &dyn Array| {
                parallel::check_cancelled()?;
                (array.len() <= slots.len()).then_some(()).ok_or_else(miscounted)?;
                converter.fill(array, slots.split_off(array.len()))
            };
            let position = selection.wanted[column];
            contained(|| arrays(group, position, &mut take))
                .and_then(|()| (slots.len() == 0).then_some(()).ok_or_else(miscounted))
                .map_err(|error| error.in_part("column", schema.field(position).name()))?;
        }
        Result::Ok(())
    })?;

    let mut keys = Vec::new();
    for (i, interner) in interners.into_iter().enumerate() {
        let sharers = stores[i..].iter_mut().take((i..plans.len()).take_while(|&other| owner(other) == i).count());
        keys.push(interner.finish(&mut Vec::from_iter(sharers.filter_map(Store::codes)))?);
    }
    let field = |(i, store): (usize, Store)| {
        let data: Data = store.finish(&keys[owner(i)]);
        Field { column: data.into(), typing: plans[i].1 }
    };
    Ok(stores.into_iter().enumerate().map(field).collect())
}
