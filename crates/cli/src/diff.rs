//! `semilink diff`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use semilink_io::{ValueType, secret};
use semilink_lang::ops::compare::{Pair, Report, Tolerance};
use semilink_lang::{Error, Result, output};

use crate::reading::Reading;

pub const RULES: &str = "\
Two numbers match if |a - b| <= atol + rtol * |b|. By default they must be equal, except that
float32 against float64 gets an rtol of 1e-7, which covers the rounding from one to the other.
NaN matches NaN. Keyed arrays are compared by key. An entry that only one array has is a
difference, but beside a tensor a sparse array has 0 where it has no entry.

The exit status is 0 if the arrays match, 1 for a difference or bad input, and 2 for bad usage.

Examples:
  semilink diff found.npy expected.mtx --rtol 1e-6 --input x.npy
  semilink diff old.csv new.csv --row origin --col destination --value miles";

#[derive(Args)]
pub struct Diff {
    /// The array that was found
    a: PathBuf,

    /// The array that was expected
    b: PathBuf,

    /// The tolerance relative to the value in B [default: 0, or 1e-7 for float32 against float64]
    #[arg(long, value_name = "X", value_parser = parse_tolerance, allow_hyphen_values = true)]
    rtol: Option<f64>,

    /// The absolute tolerance
    #[arg(long, value_name = "X", value_parser = parse_tolerance, allow_hyphen_values = true, default_value = "0")]
    atol: f64,

    /// What A and B were computed from: the report gives its value at the first difference
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// How to write the report
    #[arg(long, default_value = "table")]
    format: ReportFormat,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReportFormat {
    /// A few lines, for reading
    Table,
    /// What `first_mismatch` gives: null if the arrays match
    Json,
}

fn parse_tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    let is_valid = |part: &f64| Tolerance::try_new(*part, 0.0).is_ok();
    text.parse().ok().filter(is_valid).ok_or("expected a finite number that is 0 or more, as in 1e-6")
}

impl Diff {
    /// Writes the report, and returns whether the arrays match.
    pub fn run(&self) -> Result<bool> {
        let options = self.reading.options();
        let read = |path: &PathBuf| crate::read_array(path, &options);
        let pair = Pair::new(read(&self.a)?, read(&self.b)?)?;
        // Text has no type, so a `float32` that went through CSV comes back as a nearby `float64`.
        let is_mixed = [ValueType::F32, ValueType::F64].iter().all(|float| pair.value_types().contains(float));
        let tolerance = Tolerance::try_new(self.rtol.unwrap_or(if is_mixed { 1e-7 } else { 0.0 }), self.atol)?;
        let report = pair.report(tolerance, self.input.as_ref().map(read).transpose()?)?;
        let text = match self.format {
            ReportFormat::Json => output::json(&report.to_value()?)?,
            ReportFormat::Table => {
                let names = [&self.a, &self.b].map(|path| format!("{} has", secret::hidden(&path.to_string_lossy())));
                let lines = report.parts([&names[0], &names[1]]);
                lines.iter().map(|line| output::printable(line)).collect::<Vec<_>>().join("\n")
            }
        };
        match writeln!(io::stdout(), "{text}").map_err(Error::from) {
            // A reader that has had enough must not turn a difference into a success.
            Err(error) if !crate::is_closed_pipe(&error) => Err(error),
            _ => Ok(matches!(report, Report::Agreement { .. })),
        }
    }
}
