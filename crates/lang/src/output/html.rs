//! Tables for a notebook.

use super::grid::{Grid, grids};
use crate::{Result, Value};

/// The cells of an array as HTML tables under a line of text. All text is escaped.
pub fn html(heading: &str, array: &Value) -> Result<String> {
    let tables: String = grids(array)?.iter().map(table).collect();
    // These classes keep MathJax from taking text between dollar signs for a formula.
    Ok(format!(r#"<div class="tex2jax_ignore mathjax_ignore"><p>{}</p>{tables}</div>"#, escaped(heading)))
}

fn table(grid: &Grid) -> String {
    let cell = |tag: &str, col: usize, text: &str| {
        let side = if grid.text_columns.contains(&col) { "left" } else { "right" };
        format!(r#"<{tag} style="text-align: {side}">{}</{tag}>"#, escaped(text))
    };
    let caption: String = grid.title.iter().map(|title| format!("<caption>{}</caption>", escaped(title))).collect();
    let names: String = grid.names.iter().enumerate().map(|(col, name)| cell("th", col, name)).collect();
    let head = if names.is_empty() { names } else { format!("<thead><tr>{names}</tr></thead>") };
    let row = |cells: &Vec<String>| {
        format!("<tr>{}</tr>", cells.iter().enumerate().map(|(col, text)| cell("td", col, text)).collect::<String>())
    };
    format!("<table>{caption}{head}<tbody>{}</tbody></table>", grid.rows.iter().map(row).collect::<String>())
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&#x27;")
}
