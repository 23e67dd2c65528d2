//! The options of `read`, as flags.

use clap::{Args, ValueEnum};
use semilink_io::{Column, Comments, Duplicates, Format, ReadOptions, ValueType};

#[derive(Args)]
#[command(next_help_heading = "How to read the files")]
pub struct Reading {
    /// The column of row keys: its name, or its position from 0
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    row: Option<Column>,

    /// The column of column keys
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    col: Option<Column>,

    /// The column of values
    #[arg(long, value_name = "COLUMN", value_parser = parse_column)]
    value: Option<Column>,

    /// Whether the first row names the columns [default: worked out]
    #[arg(long)]
    header: Option<bool>,

    /// The type of the keys [default: text]
    #[arg(long, value_parser = ["text", "int"])]
    keys: Option<String>,

    /// The type of the values: bool, int32, int64, float32, float64, complex128, text or set
    #[arg(long, value_name = "TYPE", value_parser = parse_value_type)]
    dtype: Option<ValueType>,

    /// What to make of an entry that is given twice [default: an error]
    #[arg(long, value_name = "RULE")]
    duplicates: Option<DuplicateRule>,

    /// A text that counts as an empty value; may be repeated
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    missing: Vec<String>,

    /// A character that starts a comment line anywhere, or `none` [default: # at the top]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_comments)]
    comments: Option<Comments>,

    /// The character between fields [default: worked out]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_character)]
    delimiter: Option<u8>,

    /// The decimal mark [default: worked out]
    #[arg(long, value_name = "MARK", value_parser = [".", ","])]
    decimal: Option<String>,

    /// Lines to pass over at the top
    #[arg(long, value_name = "LINES")]
    skip: Option<usize>,

    /// The encoding of text, such as windows-1252 [default: worked out]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The files' format: csv, tsv, edges, mtx or npy [default: from each file]
    #[arg(long, value_name = "FORMAT", value_parser = parse_format)]
    read_as: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DuplicateRule {
    Sum,
    Min,
    Max,
    First,
    Last,
}

impl From<DuplicateRule> for Duplicates {
    fn from(rule: DuplicateRule) -> Self {
        match rule {
            DuplicateRule::Sum => Self::Sum,
            DuplicateRule::Min => Self::Min,
            DuplicateRule::Max => Self::Max,
            DuplicateRule::First => Self::First,
            DuplicateRule::Last => Self::Last,
        }
    }
}

impl Reading {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::new();
        macro_rules! set {
            ($($setter:ident: $setting:expr,)*) => {$(
                if let Some(setting) = $setting {
                    options = options.$setter(setting);
                }
            )*};
        }
        set! {
            row: self.row.clone(),
            col: self.col.clone(),
            value: self.value.clone(),
            header: self.header,
            integer_keys: self.keys.as_ref().map(|keys| keys == "int"),
            dtype: self.dtype,
            duplicates: self.duplicates.map(Duplicates::from),
            missing: (!self.missing.is_empty()).then(|| self.missing.clone()),
            comments: self.comments,
            delimiter: self.delimiter,
            decimal_comma: self.decimal.as_ref().map(|mark| mark == ","),
            skip: self.skip,
            encoding: self.encoding.as_deref(),
            format: self.read_as,
        }
        options
    }
}

fn parse_column(text: &str) -> Result<Column, std::convert::Infallible> {
    Ok(text.parse::<usize>().map_or_else(|_| Column::from(text), Column::from))
}

fn parse_value_type(name: &str) -> Result<ValueType, &'static str> {
    ValueType::from_name(name).ok_or("the types are bool, int32, int64, float32, float64, complex128, text and set")
}

fn parse_format(name: &str) -> Result<Format, &'static str> {
    Format::from_name(name).ok_or("the formats are csv, tsv, edges, mtx and npy")
}

fn parse_character(text: &str) -> Result<u8, &'static str> {
    if let [character] = *text.as_bytes() { Ok(character) } else { Err("expected a single ASCII character") }
}

fn parse_comments(text: &str) -> Result<Comments, &'static str> {
    if text == "none" { Ok(Comments::Never) } else { parse_character(text).map(Comments::Anywhere) }
}
