//! Rows of figures, on standard output.

use std::io::{self, Write};

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Report {
    /// Aligned and rounded, for reading
    Table,
    /// A list of objects
    Json,
}

pub fn print_table(headings: &[&str], rows: &[Vec<String>]) -> io::Result<()> {
    let headings: Vec<String> = headings.iter().map(|&heading| heading.into()).collect();
    let lines = || [&headings].into_iter().chain(rows);
    let width = |column: usize| lines().map(|line| line[column].chars().count()).max().unwrap_or(0);
    let (widths, mut out): (Vec<usize>, _) = ((0..headings.len()).map(width).collect(), io::stdout().lock());
    lines().try_for_each(|line| {
        let cells: Vec<String> = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        writeln!(out, "{}", cells.join("  ").trim_end())
    })
}
