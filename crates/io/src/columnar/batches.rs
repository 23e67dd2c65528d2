//! From columns to Arrow's batches of rows.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::types::{Float32Type, Float64Type, Int32Type, Int64Type, UInt64Type};
use arrow_array::{ArrayRef, ArrowPrimitiveType, BooleanArray, PrimitiveArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{Field as ArrowField, Schema, SchemaRef};
use semilink_assoc::table::{Cell, Data, Listed};
use semilink_kernel::parallel;
use semilink_program::DType;

use super::{DESCRIPTION, arrow_error};
use crate::error::Result;
use crate::records::{Field, Frame, Typing};

/// The most rows in a batch, and about the most bytes. A text that we hold once is repeated in each of its rows there.
const BATCH: usize = 1 << 16;
const BATCH_BYTES: usize = 1 << 25;

fn nulls<T>(listed: &Listed<T>, rows: &Range<usize>) -> Option<NullBuffer> {
    listed.present.as_ref().map(|present| NullBuffer::from(&present[rows.clone()]))
}

fn numbers<T: Copy, A: ArrowPrimitiveType>(
    listed: &Listed<T>,
    rows: &Range<usize>,
    convert: impl Fn(T) -> A::Native,
) -> ArrayRef {
    let values = listed.values[rows.clone()].iter().map(|&value| convert(value)).collect();
    Arc::new(PrimitiveArray::<A>::new(values, nulls(listed, rows)))
}

fn array(Field { column, typing }: &Field, rows: &Range<usize>) -> ArrayRef {
    match (column.data(), typing) {
        (Data::Bool(listed), _) => Arc::new(BooleanArray::new(listed.values[rows.clone()].into(), nulls(listed, rows))),
        (Data::Integer(listed), Typing::Narrow(DType::I32)) => {
            numbers::<_, Int32Type>(listed, rows, |value| value as i32)
        }
        (Data::Integer(listed), Typing::Unsigned) => numbers::<_, UInt64Type>(listed, rows, i64::cast_unsigned),
        (Data::Integer(listed), _) => numbers::<_, Int64Type>(listed, rows, |value| value),
        (Data::Float(listed), Typing::Narrow(DType::F32)) => {
            numbers::<_, Float32Type>(listed, rows, |value| value as f32)
        }
        (Data::Float(listed), _) => numbers::<_, Float64Type>(listed, rows, |value| value),
        (Data::Complex(listed), _) => {
            let parts = vec![
                numbers::<_, Float64Type>(listed, rows, |z| z.re),
                numbers::<_, Float64Type>(listed, rows, |z| z.im),
            ];
            let names = ["real", "imag"].map(|name| ArrowField::new(name, parts[0].data_type().clone(), true));
            Arc::new(StructArray::new(Vec::from(names).into(), parts, nulls(listed, rows)))
        }
        (Data::Text(..), _) => {
            let text = |row| if let Some(Cell::Text(text)) = column.get(row) { Some(text) } else { None };
            Arc::new(rows.clone().map(text).collect::<StringArray>())
        }
        (Data::Set(_), _) => {
            let mut lists = ListBuilder::new(StringBuilder::new());
            for row in rows.clone() {
                match column.get(row) {
                    Some(Cell::Set(set)) => match set.members() {
                        Some(members) => lists.append_value(members.iter().map(Some)),
                        None => lists.append_value([None::<&str>]),
                    },
                    _ => lists.append_null(),
                }
            }
            Arc::new(lists.finish())
        }
    }
}

/// The names and types of the columns, and the array's description.
pub(super) fn schema(frame: &Frame) -> SchemaRef {
    let field = |(name, field): (&crate::Text, &Field)| {
        ArrowField::new(&**name, array(field, &(0..0)).data_type().clone(), true)
    };
    let fields = Vec::from_iter(frame.names.iter().zip(&frame.fields).map(field));
    Schema::new_with_metadata(fields, std::collections::HashMap::from([(DESCRIPTION.to_owned(), frame.description())]))
        .into()
}

pub(super) fn for_each(
    frame: &Frame,
    schema: &SchemaRef,
    mut write: impl FnMut(&RecordBatch) -> Result<()>,
) -> Result<()> {
    let widest = |field: &Field| match field.column.data() {
        Data::Text(texts, _) => texts.iter().map(str::len).max(),
        Data::Set(sets) => {
            sets.values.iter().map(|set| set.members().into_iter().flatten().map(|member| 4 + member.len()).sum()).max()
        }
        _ => None,
    };
    let row_bytes: usize = frame.fields.iter().map(|field| 8 + widest(field).unwrap_or(0)).sum();
    parallel::chunks(0..frame.len(), (BATCH_BYTES / row_bytes).clamp(1, BATCH)).try_for_each(|rows| {
        parallel::check_cancelled()?;
        let arrays = frame.fields.iter().map(|field| array(field, &rows)).collect();
        write(&RecordBatch::try_new(schema.clone(), arrays).map_err(arrow_error)?)
    })
}
