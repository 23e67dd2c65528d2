//! From the rows of a sheet to an array.

use std::collections::{BTreeMap, BTreeSet};

use semilink_assoc::table::{Cell, Column, ColumnType, Data};

use super::EXACT;
use super::rows::{Content, Row, Workbook, damaged, for_each_row};
use crate::contents::Notes;
use crate::error::Result;
use crate::records::{
    Assembly, Field, Gatherer, HEADING_RECORDS, Heading, Selection, Typing, looks_like_code, looks_numeric,
};
use crate::{AnyArray, Error, ReadOptions};

/// The cells below the header, by their columns in the sheet.
#[derive(Default)]
struct Body {
    columns: BTreeMap<usize, Gatherer>,
    /// The number of each record's row.
    rows: Vec<usize>,
    text_bytes: usize,
}

impl Body {
    fn push(&mut self, number: usize, row: &Row) -> Result<()> {
        for (col, content) in row {
            self.text_bytes += if let Content::Text(text) = content { text.len() } else { 0 };
            Gatherer::check_room((self.rows.len() + 1) * (self.columns.len() + 1), self.text_bytes)?;
            let column = self.columns.entry(*col).or_default();
            column.pad(self.rows.len());
            column.push(Some(content.datum()));
        }
        self.rows.push(number);
        Ok(())
    }
}

/// Whether it is a number that was written as text because a sheet has no float for it.
fn is_spelled_number(text: &str) -> bool {
    match text.parse::<i64>() {
        Ok(integer) => !(-EXACT..=EXACT).contains(&integer),
        Err(_) => matches!(text, "nan" | "inf" | "-inf") || (text.ends_with('j') && looks_numeric(text)),
    }
}

fn has_spelled_numbers(column: &Column) -> bool {
    column.iter().flatten().all(|cell| matches!(cell, Cell::Text(text) if is_spelled_number(text)))
}

/// Whether a column of text might as well be numbers. One cell that looks like a code shows that it is not.
fn has_numbers_as_text(field: &Field) -> bool {
    let is_number = |text: &str| looks_numeric(text) && !looks_like_code(text.trim());
    field.typing == Typing::Declared
        && matches!(field.column.data(), Data::Text(texts, _) if texts.iter().all(is_number))
}

/// A row's cells as text, by their columns.
type Texts = BTreeMap<usize, String>;

fn record(row: &Texts, cols: &[usize]) -> Vec<String> {
    cols.iter().map(|col| row.get(col).cloned().unwrap_or_default()).collect()
}

/// The header's cells by their columns, if there is one, and how many rows are above the data.
fn find_header(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
    notes: &Notes,
) -> Result<(Option<Texts>, usize)> {
    let (mut first, mut are_text): (Vec<Texts>, _) = (Vec::new(), Vec::new());
    for_each_row(workbook, sheet, options, |_, row| {
        are_text
            .push(row.iter().all(|(_, content)| matches!(content, Content::Text(text) if !is_spelled_number(text))));
        first.push(row.iter().map(|(col, content)| (*col, content.datum().spelled())).collect());
        Ok(first.len() < HEADING_RECORDS)
    })?;
    let used = Vec::from_iter(BTreeSet::from_iter(first.iter().flat_map(BTreeMap::keys).copied()));
    // Years that are stored as text, above numbers, are names.
    let is_open =
        options.header.is_none() && options.first_for_columns().is_none() && are_text.starts_with(&[true, false]);
    let heading = Heading::find(
        &Vec::from_iter(first.iter().map(|row| record(row, &used))),
        None,
        &ReadOptions { header: options.header.or(is_open.then_some(true)), ..options.clone() },
        notes,
    )?;
    Ok((heading.names.map(|_| first.swap_remove(heading.len - 1)), heading.len))
}

/// A warning about merged cells that leave blanks among the records in these rows and columns.
fn merged_cells(workbook: &mut Workbook, sheet: &str, rows: &[usize], cols: &BTreeSet<usize>) -> Result<Option<Error>> {
    // Finding them takes another pass over the sheet.
    let Some(&top) = rows.first().filter(|_| !cols.is_empty()) else { return Ok(None) };
    let ranges = workbook.merge_cells_by_sheet_name(sheet).map_err(damaged)?;
    let among_records = ranges.iter().filter(|range| {
        let (left, right) = (range.start.1 as usize, range.end.1 as usize);
        range.end.0 as usize + 1 >= top && cols.range(left..).next().is_some_and(|&col| col <= right)
    });
    Ok(among_records.map(|range| range.start.0 as usize + 1).min().map(|row| {
        Error::malformed("merged cells have their value in the first, and the others are blank")
            .at("row", row)
            .with_help("if it is meant for them all, unmerge them and fill them in")
    }))
}

pub(super) fn read_sheet(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
    notes: &Notes,
) -> Result<AnyArray> {
    let (header, above) = find_header(workbook, sheet, options, notes)?;
    let header = header.as_ref();
    let (mut body, mut seen) = (Body::default(), 0);
    let uncomputed = for_each_row(workbook, sheet, options, |number, row| {
        seen += 1;
        if seen > above { body.push(number, row).map(|()| true) } else { Ok(true) }
    })?;
    uncomputed.into_iter().for_each(|warning| notes.warn(warning));
    // A table need not start in column A, and its positions count from its own first column.
    let used = BTreeSet::from_iter(body.columns.keys().chain(header.into_iter().flat_map(BTreeMap::keys)).copied());
    let cols = Vec::from_iter(used.first().zip(used.last()).into_iter().flat_map(|(&left, &right)| left..=right));
    let mut selection = Selection::new(cols.len(), header.map(|row| record(row, &cols)), options)?;
    // Among numbers, text such as `1.200` was typed under another convention than the workbook's.
    selection.suspects_points = true;
    if header.is_some() && selection.is_table() {
        let others = selection.wanted.split_off(selection.key_count);
        selection.wanted.extend(others.into_iter().filter(|&position| used.contains(&cols[position])));
    }
    Gatherer::check_room(body.rows.len() * selection.wanted.len(), 0)?;

    let (mut fields, mut with_blanks) = (Vec::<Field>::new(), BTreeSet::new());
    for (wanted, &position) in selection.wanted.iter().enumerate() {
        let mut column = cols.get(position).and_then(|col| body.columns.remove(col)).unwrap_or_default();
        column.pad(body.rows.len());
        let as_written =
            wanted < selection.key_count || selection.dtype(wanted).is_some_and(|dtype| dtype.number().is_none());
        fields.push(
            match selection.wanted[..wanted.min(selection.key_count)].iter().position(|&key| key == position) {
                Some(key) => Field::guessed(fields[key].column.clone()),
                None if as_written => Field::declared(column.into_text()?),
                None => match column.finish(ColumnType::Integer)? {
                    field if header.is_none() && has_spelled_numbers(&field.column) => Field::guessed(field.column),
                    field => field,
                },
            },
        );
        with_blanks.extend(cols.get(position).filter(|_| fields[wanted].column.count() < body.rows.len()));
        if !as_written && selection.dtype(wanted).is_none() && has_numbers_as_text(&fields[wanted]) {
            let warning = Error::malformed(format!(
                "the column {:?} is text, as its numbers are stored",
                selection.name(position)
            ));
            notes
                .warn(warning.with_help(r#"say which it is meant to be with dtype=, as "float64", "int64" or "text""#));
        }
    }
    merged_cells(workbook, sheet, &body.rows, &with_blanks)?.into_iter().for_each(|warning| notes.warn(warning));
    Assembly { selection: &selection, unit: "row", line_of: &|record| body.rows[record], notes }.finish(fields)
}
