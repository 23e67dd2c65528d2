//! `semilink info`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use semilink_algebra::ShapeText;
use semilink_io::terminal::is_active;
use semilink_io::{AnyArray, Contents, Part, secret};
use semilink_lang::Result;
use semilink_lang::output::printable;
use serde_json::{Value as Json, json};

use crate::reading::Reading;
use crate::report::{Report, print_table};

#[derive(Args)]
pub struct Info {
    /// Files, databases, or - for standard input. Without any, the GPUs are listed
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How to write the report. In JSON, each file has an object on a line
    #[arg(long, default_value = "table")]
    format: Report,

    #[command(flatten)]
    reading: Reading,
}

/// What there is to say of one array.
struct Facts {
    kind: &'static str,
    shape: Vec<u64>,
    dtype: String,
    entries: usize,
    /// What the axes of a sparse or keyed array are indexed by, and how it is held.
    sparse: Option<(Vec<&'static str>, String)>,
    /// The name, type and number of blanks of each of a table's columns.
    columns: Option<Vec<(String, String, usize)>>,
}

impl Facts {
    fn of(array: &AnyArray) -> Self {
        let (kind, shape, dtype) = (array.kind(), array.shape(), array.value_type().to_string());
        let facts = Self { kind, shape, dtype, entries: 0, sparse: None, columns: None };
        match array {
            AnyArray::Sparse(array) => {
                let axes = [array.rows().kind(), array.cols().kind()][2 - facts.shape.len()..].to_vec();
                let storage = array.format().to_string();
                Self { entries: array.pattern().nnz(), sparse: Some((axes, storage)), ..facts }
            }
            AnyArray::Table(table) => {
                let columns = table.all_columns().into_iter();
                let columns = Vec::from_iter(columns.map(|(name, column)| {
                    (name.to_string(), column.column_type().to_string(), column.len() - column.count())
                }));
                let is_mixed = table.columns().any(|(_, column)| column.column_type().to_string() != facts.dtype);
                Self {
                    dtype: if is_mixed { "mixed".into() } else { facts.dtype },
                    entries: table.nnz(),
                    columns: Some(columns),
                    ..facts
                }
            }
            _ => Self { entries: facts.shape.iter().product::<u64>() as usize, ..facts },
        }
    }

    /// The share of the cells that have an entry, if there are any cells.
    fn density(&self) -> Option<f64> {
        Some(self.entries as f64 / self.shape.iter().map(|&side| side as f64).product::<f64>())
            .filter(|share| share.is_finite())
    }

    fn percentage(&self) -> String {
        match self.density().map(|share| 100.0 * share) {
            None => "none".to_owned(),
            Some(percent @ (0.0 | 1e-4..)) => format!("{}%", format!("{percent:.2e}").parse().unwrap_or(percent)),
            Some(percent) => format!("{percent:.2e}%"),
        }
    }

    fn json(&self, name: Option<&str>) -> Json {
        let mut object = json!({"name": name, "kind": self.kind, "shape": self.shape, "dtype": self.dtype, "nnz": self.entries, "density": self.density()});
        if let Some((axes, storage)) = &self.sparse {
            (object["axes"], object["storage"]) = (json!(axes), json!(storage));
        }
        if let Some(columns) = &self.columns {
            object["columns"] = columns
                .iter()
                .map(|(name, dtype, blanks)| json!({"name": name, "dtype": dtype, "blanks": blanks}))
                .collect();
        }
        object
    }
}

/// Each array under its name. Those of a list have their positions too.
fn arrays(parts: &[Part]) -> Vec<(Option<String>, Facts)> {
    let named = |part: &Part, i: usize| {
        part.name().map(|name| if part.array().is_some() { name.to_owned() } else { format!("{name}[{i}]") })
    };
    parts
        .iter()
        .flat_map(|part| part.arrays().iter().enumerate().map(move |(i, array)| (named(part, i), Facts::of(array))))
        .collect()
}

impl Info {
    /// Returns whether every file could be read.
    pub fn run(&self) -> Result<bool> {
        if self.files.is_empty() {
            crate::adapters::print(self.format)?;
        }
        let mut succeeded = true;
        for (i, path) in self.files.iter().enumerate() {
            match (crate::read_all(path, &self.reading.options()), self.format) {
                (Ok(contents), Report::Json) => print_json(path, &contents)?,
                (Ok(contents), Report::Table) => print(path, &contents, i > 0)?,
                (Err(error), _) => succeeded &= crate::status(Err(error), crate::NO_SOURCE) == 0,
            }
        }
        Ok(succeeded)
    }
}

/// A file of one array also has that array's facts at the top.
fn print_json(path: &Path, contents: &Contents) -> io::Result<()> {
    let arrays = Vec::from_iter(arrays(contents.parts()).iter().map(|(name, facts)| facts.json(name.as_deref())));
    let mut object = if let [only] = &arrays[..] { only.clone() } else { json!({}) };
    (object["file"], object["format"]) =
        (json!(secret::hidden(&path.to_string_lossy())), json!(contents.format().name()));
    (object["guesses"], object["arrays"]) = (contents.guesses().collect(), arrays.into());
    // JSON itself escapes only some of the characters that act on a terminal.
    let escaped = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    writeln!(io::stdout(), "{}", object.to_string().chars().map(escaped).collect::<String>())
}

fn print(path: &Path, contents: &Contents, follows_another: bool) -> io::Result<()> {
    let (arrays, format) = (arrays(contents.parts()), contents.format().to_string());
    let mut lines = vec![
        ("file", secret::hidden(&path.to_string_lossy()).into_owned()),
        ("format", format.trim_start_matches("an ").to_owned()),
    ];
    lines.extend(contents.guesses().map(|(subject, answer)| (subject, answer.to_owned())));
    let mut below: (&[&str], Vec<Vec<String>>) = (&["name", "kind", "shape", "type", "entries", "density"], Vec::new());
    if let [(name, facts)] = &arrays[..] {
        lines.extend(name.iter().map(|name| ("name", name.clone())));
        lines.extend([
            ("kind", facts.kind.to_owned()),
            ("shape", ShapeText(&facts.shape).to_string()),
            ("type", facts.dtype.clone()),
        ]);
        lines.extend([("entries", facts.entries.to_string()), ("density", facts.percentage())]);
        lines.extend(
            facts.sparse.iter().flat_map(|(axes, storage)| [("axes", axes.join(", ")), ("storage", storage.clone())]),
        );
        let column =
            |(name, dtype, blanks): &(String, String, usize)| vec![name.clone(), dtype.clone(), blanks.to_string()];
        below = (&["column", "type", "blanks"], facts.columns.iter().flatten().map(column).collect());
    } else {
        lines.push(("arrays", arrays.len().to_string()));
        below.1.extend(arrays.into_iter().map(|(name, facts)| {
            let (shape, density) = (ShapeText(&facts.shape).to_string(), facts.percentage());
            vec![
                name.unwrap_or_default(),
                facts.kind.to_owned(),
                shape,
                facts.dtype,
                facts.entries.to_string(),
                density,
            ]
        }));
    }
    let width = 1 + lines.iter().map(|(subject, _)| subject.len()).max().unwrap_or(0);
    let text: String = lines
        .iter()
        .map(|(subject, answer)| format!("{:width$} {}\n", format!("{subject}:"), printable(answer)))
        .collect();
    write!(
        io::stdout(),
        "{}{text}{}",
        if follows_another { "\n" } else { "" },
        if below.1.is_empty() { "" } else { "\n" }
    )?;
    if below.1.is_empty() { Ok(()) } else { print_table(below.0, &below.1) }
}
