//! Rows of figures, on standard output.

use std::io::{self, Write};

use clap::ValueEnum;
use console::{Alignment, measure_text_width, pad_str};
use semilink_lang::output::{printable, shortened};

#[derive(Clone, Copy, ValueEnum)]
pub enum Report {
    /// Aligned and rounded, for reading
    Table,
    /// Every figure, for a program
    Json,
}

pub fn print_table(headings: &[&str], rows: &[Vec<String>]) -> io::Result<()> {
    let shown = |cell: &str| shortened(&printable(cell), 120).into_owned();
    let rows = rows.iter().map(|row| Vec::from_iter(row.iter().map(|cell| shown(cell))));
    let lines = Vec::from_iter([headings.iter().map(|heading| shown(heading)).collect()].into_iter().chain(rows));
    let width = |column: usize| lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or(0);
    let (widths, mut out): (Vec<usize>, _) = ((0..headings.len()).map(width).collect(), io::stdout().lock());
    lines.iter().try_for_each(|line| {
        let cells = line.iter().zip(&widths).map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None));
        writeln!(out, "{}", Vec::from_iter(cells).join("  ").trim_end())
    })
}
