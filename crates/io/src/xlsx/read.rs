//! Reading sheets, a cell at a time.

use std::io::{self, BufReader, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use semilink_assoc::table::ColumnType;
use semilink_kernel::{check_memory, parallel};

use super::{EXACT, SHEET};
use crate::archive::{self, zip_error};
use crate::contained::contained;
use crate::contents::{Notes, chosen, listed, not_one};
use crate::error::Result;
use crate::input::{self, Input};
use crate::number::duration;
use crate::records::{Assembly, Datum, Field, Gatherer, HEADING_RECORDS, Heading, Selection};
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
    let (mut archive, limit) = (archive::open(input)?, input::unpacking_limit(input.len(), options));
    let (mut total, mut held) = (0, 0);
    for member in 0..archive.len() {
        let mut stream = archive.by_index(member).map_err(zip_error)?;
        let (start, is_streamed) =
            (stream.header_start(), stream.name().is_ok_and(|name| name.starts_with("xl/worksheets/")));
        loop {
            parallel::check_cancelled()?;
            let more = io::copy(&mut stream.by_ref().take(1 << 22), &mut io::sink());
            let more = more.map_err(|error| Error::from(error).in_damaged_stream().at_byte(start))?;
            (total, held) = (total + more, held + if is_streamed { 0 } else { more });
            check_memory(held.into(), 12)?;
            match more {
                _ if total > limit => return Err(input::unpacks_too_far(input.len(), limit).at_byte(start)),
                0 => break,
                _ => {}
            }
        }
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
/// it says to go on.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
    mut visit: impl FnMut(usize, &Row) -> Result<bool>,
) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut row, mut last, mut is_top) = (Row::new(), None, true);
    loop {
        let cell = cells.next_cell().map_err(damaged)?;
        let place = cell.as_ref().map(|cell| cell.get_position()).map(|(row, col)| [row as usize, col as usize]);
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
                    return Ok(());
                }
            }
            row.clear();
        }
        let Some((cell, place)) = cell.zip(place) else { return Ok(()) };
        if last >= Some(place) || place[0] >= SHEET[0] || place[1] >= SHEET[1] {
            return Err(Error::damaged("a cell is out of order, or outside the sheet").at("row", place[0] + 1));
        }
        last = Some(place);
        row.extend(Content::of(cell.get_value()).map(|content| (place[1], content)));
    }
}

fn read_sheet(workbook: &mut Workbook, sheet: &str, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    let mut first: Vec<Vec<(usize, String)>> = Vec::new();
    for_each_row(workbook, sheet, options, |_, row| {
        first.push(row.iter().map(|(col, content)| (*col, content.datum().spelled())).collect());
        Ok(first.len() < HEADING_RECORDS)
    })?;
    // A table need not start in column A, and its positions count from its own first column.
    let mut left = first.iter().map(|row| row[0].0).min().unwrap_or(0);
    let mut width = first.iter().flatten().map(|(col, _)| col + 1 - left).max().unwrap_or(0);
    let record = |row: Vec<(usize, String)>| {
        let mut fields = vec![String::new(); width];
        row.into_iter().for_each(|(col, text)| fields[col - left] = text);
        fields
    };
    let Heading { mut names, len: above, .. } =
        Heading::find(&Vec::from_iter(first.into_iter().map(record)), None, options, notes)?;

    let (mut columns, mut rows, mut seen, mut text) = (Vec::<Gatherer>::new(), Vec::new(), 0, 0);
    for_each_row(workbook, sheet, options, |number, row| {
        seen += 1;
        for (col, content) in row.iter().filter(|_| seen > above) {
            columns.resize_with(columns.len().max(col + 1), Gatherer::default);
            if *col < left || *col >= left + width {
                names
                    .iter_mut()
                    .for_each(|names| drop(names.splice(..0, vec![String::new(); left.saturating_sub(*col)])));
                (left, width) = (left.min(*col), (left + width).max(col + 1) - left.min(*col));
            }
            text += if let Content::Text(text) = content { text.len() } else { 0 };
            Gatherer::check_room((rows.len() + 1) * width, text)?;
            columns[*col].pad(rows.len());
            columns[*col].push(Some(content.datum()));
        }
        rows.extend((seen > above).then_some(number));
        Ok(true)
    })?;
    names.iter_mut().for_each(|names| names.resize(width, String::new()));
    columns.resize_with(columns.len().max(left + width), Gatherer::default);

    let selection = Selection::new(width, names, options)?;
    let mut fields: Vec<Field> = Vec::new();
    for (wanted, &position) in selection.wanted.iter().enumerate() {
        let mut column = columns.get_mut(left + position).map(std::mem::take).unwrap_or_default();
        column.pad(rows.len());
        let as_written =
            wanted < selection.key_count || selection.dtype(wanted).is_some_and(|dtype| dtype.number().is_none());
        fields.push(match selection.wanted[..wanted].iter().position(|&earlier| earlier == position) {
            Some(earlier) => Field::guessed(fields[earlier].column.to_text()?),
            None if as_written => Field::declared(column.into_text()?),
            None => column.finish(ColumnType::Integer)?,
        });
    }
    Assembly { selection: &selection, unit: "row", line_of: &|record| rows[record], notes }.finish(fields)
}
