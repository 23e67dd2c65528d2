//! `semilink convert`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use semilink_io::{Format, IfExists, WriteOptions};
use semilink_lang::Result;

use crate::reading::{Reading, parse_format};

pub const EXAMPLES: &str = "\
Every array, sheet or table is copied if the target can hold several. Otherwise choose one with --name.

Examples:
  semilink convert routes.csv routes.parquet --row origin --col destination --value miles
  semilink convert edges.txt.gz graph.mtx --row 0 --col 1 --origin 0
  semilink convert book.xlsx - --sheet Orders
  semilink convert routes.parquet postgresql://localhost/travel --table routes";

#[derive(Args)]
pub struct Convert {
    /// A file, a database, or - for standard input
    source: PathBuf,

    /// A file, whose extension gives its format, a database, or - for standard output
    target: PathBuf,

    /// The target's format, whatever its name [default for -: csv]
    #[arg(long, visible_alias = "format", value_name = "FORMAT", value_parser = parse_format)]
    write_as: Option<Format>,

    /// The name of the array, sheet or table in the target [default: the source's, or --name if the source has none]
    #[arg(long, value_name = "NAME")]
    to_name: Option<String>,

    /// What to do about a table that is there already [default: replace one that Semilink wrote, or else fail]
    #[arg(long, value_name = "RULE")]
    if_exists: Option<Rule>,

    /// In CSV, write text that a spreadsheet would run as a formula with no apostrophe in front
    #[arg(long)]
    verbatim: bool,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rule {
    Fail,
    Replace,
    Append,
}

impl Convert {
    pub fn run(&self) -> Result<()> {
        // A mistake in the target's name is reported before any time goes into reading.
        let named = || if self.target == Path::new("-") { Ok(Format::Csv) } else { Format::for_writing(&self.target) };
        let format = self.write_as.map_or_else(named, Ok)?;
        let (mut reading, mut name) = (self.reading.clone(), self.to_name.clone());
        if format.has_parts() && name.is_none() && !reading.source_has_parts(&self.source) {
            name = reading.name.take();
        }
        let contents = match format.has_parts() {
            true => crate::read_all(&self.source, &reading.options())?,
            false => crate::read_usual(&self.source, &reading.options())?,
        };
        let mut options = WriteOptions::new().format(format).verbatim(self.verbatim);
        if let Some(name) = &name {
            options = options.name(name);
        }
        if let Some(rule) = self.if_exists {
            options = options.if_exists([IfExists::Fail, IfExists::Replace, IfExists::Append][rule as usize]);
        }
        Ok(semilink_io::write_all(&self.target, contents.parts(), &options)?)
    }
}
