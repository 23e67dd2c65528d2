//! Opening a workbook, and choosing its sheets.

use std::io::{self, BufReader, Read};

use calamine::{Reader, SheetType, SheetVisible};
use semilink_kernel::{check_memory, parallel};

use super::rows::{Workbook, damaged, for_each_row};
use super::sheet::read_sheet;
use crate::archive::{self, zip_error};
use crate::contained::contained;
use crate::contents::{Notes, chosen, listed, not_one};
use crate::error::Result;
use crate::input::{self, Input};
use crate::{Comments, Error, Format, Part, ReadOptions};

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
    wanted.into_iter().map(part).collect::<Result<_>>().map_err(|error| match error.help() {
        _ if options.name.is_some() || names.len() == 1 => error,
        help => {
            let help = help.map_or(String::new(), |help| format!("{help}; "));
            error.with_help(format!("{help}sheet= chooses one of {}", listed(&names)))
        }
    })
}

fn is_empty(workbook: &mut Workbook, sheet: &str) -> Result<bool> {
    let mut is_empty = true;
    for_each_row(workbook, sheet, &ReadOptions::new().comments(Comments::Never), |_, _| {
        is_empty = false;
        Ok(false)
    })?;
    Ok(is_empty)
}
