//! Reading sheets, a cell at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use semilink_assoc::table::{Cell, Column, ColumnType};
use semilink_kernel::{check_memory, parallel};

use super::{EXACT, SHEET};
use crate::archive::{self, zip_error};
use crate::contained::contained;
use crate::contents::{Notes, chosen, listed, not_one};
use crate::error::Result;
use crate::input::{self, Input};
use crate::number::duration;
use crate::records::{Assembly, Datum, Field, Gatherer, HEADING_RECORDS, Heading, Selection, looks_numeric};
use crate::{AnyArray, Comments, Error, Format, Part, ReadOptions};

type Workbook = Xlsx<BufReader<input::Reader>>;

fn damaged(error: XlsxError) -> Error {
    match error {
        XlsxError::Io(error) => Error::from(error).in_damaged_stream(),
        other => Error::damaged(other),
    }
}

/// Unpacks every member once, to nowhere. That checks their sums, and that their sizes are within bounds, before a
/// parser holds any of them.
fn check_archive(input: &Input, options: &ReadOptions) -> Result<()> {
    let (mut archive, mut total, mut held) = (archive::open(input)?, 0, 0);
    for member in 0..archive.len() {
        let mut stream = archive.by_index(member).map_err(zip_error)?;
        let (start, is_streamed) =
            (stream.header_start(), stream.name().is_ok_and(|name| name.starts_with("xl/worksheets/")));
        let mut unpack = || {
            while let more @ 1.. = io::copy(&mut stream.by_ref().take(1 << 22), &mut io::sink())? {
                parallel::check_cancelled()?;
                (total, held) = (total + more, held + if is_streamed { 0 } else { more });
                input::check_unpacked(input.len(), total, options)?;
                check_memory(held.into(), 12)?;
            }
            Result::Ok(())
        };
        unpack().map_err(|error| error.in_damaged_stream().at_byte(start))?;
    }
    Ok(())
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<Vec<Part>> {
    check_archive(input, options)?;
    crate::progress::expect(input.len());
    let mut workbook = contained(|| Workbook::new(BufReader::new(input.reader())).map_err(damaged))?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let (names, are_hidden): (Vec<_>, Vec<_>) =
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible != SheetVisible::Visible)).unzip();
    let mut wanted = chosen(&names, options.name.as_ref(), Format::Xlsx)?;
    if options.name.is_none() && wanted.len() > 1 {
        wanted.retain(|&sheet| !matches!(contained(|| is_empty(&mut workbook, &names[sheet])), Ok(true)));
    }
    if !options.every_part && wanted.len() > 1 {
        let first = wanted.remove(wanted.iter().position(|&sheet| !are_hidden[sheet]).unwrap_or(0));
        let others = listed(&Vec::from_iter(wanted.iter().map(|&sheet| &names[sheet])));
        let warning = Error::unsupported(format!("only the sheet {:?} was read, and not {others}", names[first]));
        notes.warn(warning.with_help("choose one with sheet=, or read them all with all=True"));
        wanted = vec![first];
    }
    if wanted.is_empty() {
        return Err(not_one(&[""; 0], Format::Xlsx).with_help("every sheet is empty"));
    }
    let part = |sheet: usize| {
        let read = || contained(|| read_sheet(&mut workbook, &names[sheet], options, notes));
        Ok(Part::new(&names[sheet], notes.in_part(Format::Xlsx, &names[sheet], read)?))
    };
    wanted.into_iter().map(part).collect()
}

fn is_empty(workbook: &mut Workbook, sheet: &str) -> Result<bool> {
    let mut is_empty = true;
    for_each_row(workbook, sheet, &ReadOptions::new().comments(Comments::Never), |_, _| {
        is_empty = false;
        Ok(false)
    })?;
    Ok(is_empty)
}

/// A cell that is not blank.
enum Content {
    Plain(Datum<'static>),
    Text(String),
}

impl Content {
    fn of(cell: &DataRef<'_>) -> Option<Self> {
        let text = match cell {
            &DataRef::Bool(truth) => return Some(Self::Plain(Datum::Bool(truth))),
            &DataRef::Int(integer) => return Some(Self::Plain(Datum::Integer(integer))),
            &DataRef::Float(float) if float.fract() == 0.0 && float.abs() <= EXACT as f64 => {
                return Some(Self::Plain(Datum::Integer(float as i64)));
            }
            &DataRef::Float(float) => return Some(Self::Plain(Datum::Float(float))),
            DataRef::Empty => return None,
            DataRef::SharedString(text) => (*text).to_owned(),
            DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
            DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").replace('T', " "),
            DataRef::DateTime(moment) => spelled(moment),
            DataRef::Error(error) => error.to_string(),
        };
        (!text.trim().is_empty()).then_some(Self::Text(text))
    }

    fn datum(&self) -> Datum<'_> {
        match self {
            Self::Plain(datum) => *datum,
            Self::Text(text) => Datum::Text(text),
        }
    }
}

/// As in ISO 8601, without a date or a time that is not there.
fn spelled(moment: &ExcelDateTime) -> String {
    /// The day after 9999-12-31.
    const END: f64 = 2_958_466.0;
    if moment.is_duration() || !(1.0..END).contains(&moment.as_f64()) {
        return duration((moment.as_f64() * 86_400_000.0).round() as i128 * 1_000_000);
    }
    let (year, month, day, hours, minutes, seconds, millis) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match ((i128::from(hours) * 60 + i128::from(minutes)) * 60 + i128::from(seconds)) * 1000 + i128::from(millis) {
        0 => date,
        time => format!("{date} {}", duration(time * 1_000_000)),
    }
}

/// The columns and contents of a row's cells, from the left.
type Row = Vec<(usize, Content)>;

/// Calls `visit` with the number from 1 and the cells of each row that is not blank, a comment or skipped, for as long as
/// it says to go on. Gives a warning about the formulas on the way that have no value.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
    mut visit: impl FnMut(usize, &Row) -> Result<bool>,
) -> Result<Option<Error>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut row, mut last, mut is_top, mut uncomputed) = (Row::new(), None, true, None);
    loop {
        let cell = cells.next_cell_with_formula_metadata().map_err(damaged)?;
        let place = cell.as_ref().map(|cell| [cell.pos.0 as usize, cell.pos.1 as usize]);
        if let Some([number, _]) = last.filter(|last: &[usize; 2]| place.is_none_or(|place| place[0] != last[0])) {
            parallel::check_cancelled()?;
            let is_comment =
                |mark: u8| matches!(row.first(), Some((_, Content::Text(text))) if text.as_bytes()[0] == mark);
            let is_passed = match options.comments {
                // A header may well start with a column named "#".
                Comments::AtTop => is_top && row.len() == 1 && is_comment(b'#'),
                Comments::Anywhere(mark) => is_comment(mark),
                Comments::Never => false,
            };
            if !(row.is_empty() || is_passed || number < options.skip) {
                is_top = false;
                if !visit(number + 1, &row)? {
                    break;
                }
            }
            row.clear();
        }
        let Some((cell, place)) = cell.zip(place) else { break };
        if last >= Some(place) || place[0] >= SHEET[0] || place[1] >= SHEET[1] {
            return Err(Error::damaged("a cell is out of order, or outside the sheet").at("row", place[0] + 1));
        }
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            uncomputed.get_or_insert((place[0] + 1, 0)).1 += 1;
        }
        last = Some(place);
        row.extend(Content::of(&cell.value).map(|content| (place[1], content)));
    }
    Ok(uncomputed.map(|(first, count): (usize, usize)| {
        let subject = if count == 1 { "1 formula has".to_owned() } else { format!("{count} formulas have") };
        Error::malformed(format!("{subject} no stored value, and so no entry"))
            .at("row", first)
            .with_help("open the workbook in a spreadsheet, which computes them, and save it")
    }))
}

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

/// Whether a column is all numbers that were written as text because a sheet has no float for them.
fn has_spelled_numbers(column: &Column) -> bool {
    let is_spelled = |text: &str| match text.parse::<i64>() {
        Ok(integer) => !(-EXACT..=EXACT).contains(&integer),
        Err(_) => matches!(text, "nan" | "inf" | "-inf") || (text.ends_with('j') && looks_numeric(text)),
    };
    column.iter().flatten().all(|cell| matches!(cell, Cell::Text(text) if is_spelled(text)))
}

fn read_sheet(workbook: &mut Workbook, sheet: &str, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    let mut first: Vec<BTreeMap<usize, String>> = Vec::new();
    for_each_row(workbook, sheet, options, |_, row| {
        first.push(row.iter().map(|(col, content)| (*col, content.datum().spelled())).collect());
        Ok(first.len() < HEADING_RECORDS)
    })?;
    let record = |row: &BTreeMap<usize, String>, cols: &[usize]| {
        Vec::from_iter(cols.iter().map(|col| row.get(col).cloned().unwrap_or_default()))
    };
    let used = Vec::from_iter(BTreeSet::from_iter(first.iter().flat_map(BTreeMap::keys).copied()));
    let heading = Heading::find(&Vec::from_iter(first.iter().map(|row| record(row, &used))), None, options, notes)?;
    let header = heading.names.and(first.get(heading.len.wrapping_sub(1)));

    let (mut body, mut seen) = (Body::default(), 0);
    let uncomputed = for_each_row(workbook, sheet, options, |number, row| {
        seen += 1;
        if seen > heading.len { body.push(number, row).map(|()| true) } else { Ok(true) }
    })?;
    uncomputed.into_iter().for_each(|warning| notes.warn(warning));
    // A table need not start in column A, and its positions count from its own first column.
    let used = BTreeSet::from_iter(body.columns.keys().chain(header.into_iter().flat_map(BTreeMap::keys)).copied());
    let cols = Vec::from_iter(used.first().zip(used.last()).into_iter().flat_map(|(&left, &right)| left..=right));
    let mut selection = Selection::new(cols.len(), header.map(|row| record(row, &cols)), options)?;
    if header.is_some() && selection.is_table() {
        let others = selection.wanted.split_off(selection.key_count);
        selection.wanted.extend(others.into_iter().filter(|&position| used.contains(&cols[position])));
    }
    Gatherer::check_room(body.rows.len() * selection.wanted.len(), 0)?;

    let mut fields: Vec<Field> = Vec::new();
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
    }
    Assembly { selection: &selection, unit: "row", line_of: &|record| body.rows[record], notes }.finish(fields)
}
