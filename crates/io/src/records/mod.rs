//! What the formats with columns share: choosing columns, giving them types, and making arrays of them and from them.

mod assemble;
mod description;
mod field;
mod frame;
mod gather;
mod heading;
mod selection;
mod typing;
mod values;

pub(crate) use assemble::Assembly;
pub(crate) use description::{Axis, Description, Scheme, entries};
pub(crate) use field::{Field, Typing, to_set};
pub(crate) use frame::{Frame, Tensors};
pub(crate) use gather::{Datum, Gatherer};
pub(crate) use heading::{HEADING_RECORDS, Heading, looks_like_data};
pub(crate) use selection::Selection;
pub(crate) use values::{looks_like_code, looks_numeric};

use crate::contents::Notes;
use crate::error::Result;
use crate::{AnyArray, ReadOptions};

/// Reads a source whose columns have names and types. `fetch` gives the columns that a selection wants.
///
/// What Semilink wrote comes back as it was, unless the options say what to make of its columns.
pub(crate) fn read_typed(
    names: Vec<String>,
    description: Option<&str>,
    options: &ReadOptions,
    notes: &Notes,
    fetch: impl FnOnce(&Selection<'_>) -> Result<Vec<Field>>,
) -> Result<AnyArray> {
    let description = description.map(|text| Description::parse(text, &names, notes)).transpose()?.flatten();
    let is_merged = options.dtype.is_some() || options.duplicates.is_some();
    let as_written = description.as_ref().filter(|description| {
        options.first_for_columns().is_none() && !(is_merged && matches!(description.scheme, Scheme::Table { .. }))
    });
    let selection = Selection::new(names.len(), Some(names), options)?;
    let mut fields = fetch(&selection)?;
    if let Some(description) = &description {
        let retyped = fields
            .into_iter()
            .zip(&selection.wanted)
            .map(|(field, &position)| field.restored(description.columns[position].1));
        fields = retyped.collect::<Result<_>>()?;
    }
    match as_written {
        Some(description) => description.restore(fields, options),
        None => Assembly { selection: &selection, unit: "record", line_of: &|record| record + 1, notes }.finish(fields),
    }
}
