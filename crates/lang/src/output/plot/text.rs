//! Pictures made of characters.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::bins::{Bins, rounded};
use super::{Degrees, Plot};
use crate::Result;

const SHADES: [char; 4] = ['░', '▒', '▓', '█'];
const MOST_ROWS: usize = 32;
const LABEL: usize = 12;

fn painted(bins: &Bins<'_>, share: Option<f64>, has_colours: bool) -> String {
    match share {
        None => " ".to_owned(),
        // On a dark terminal the darkest blue of a pattern would not show.
        Some(share) if has_colours && bins.has_values => {
            let [red, green, blue] = bins.colour(share);
            format!("\x1b[38;2;{red};{green};{blue}m█\x1b[0m")
        }
        Some(share) if share.is_nan() => "?".to_owned(),
        Some(share) => SHADES[((share * SHADES.len() as f64) as usize).min(SHADES.len() - 1)].to_string(),
    }
}

pub(super) fn matrix(plot: &Plot, width: usize, has_colours: bool) -> Result<String> {
    let room = width.saturating_sub(LABEL + 4).clamp(8, 2 * MOST_ROWS);
    let bins = plot.bins([MOST_ROWS, room])?;
    // A character is about twice as tall as it is wide.
    let ([rows, cols], repeats) = (bins.shape, if 2 * bins.shape[1] <= room { 2 } else { 1 });
    let labels = Vec::from_iter((0..rows).map(|row| bins.label(0, row, LABEL)));
    let margin = labels.iter().map(|label| label.width()).max().unwrap_or(0);
    let (indent, rule) = (" ".repeat(margin), "─".repeat(cols * repeats));
    let mut text = format!("{indent} ┌{rule}┐\n");
    for (row, label) in labels.iter().enumerate() {
        let cells: String =
            (0..cols).map(|col| painted(&bins, bins.share(row, col), has_colours).repeat(repeats)).collect();
        let _ = writeln!(text, "{}{label} │{cells}│", " ".repeat(margin - label.width()));
    }
    let (first, last) =
        (bins.label(1, 0, LABEL), if cols > 1 { bins.label(1, cols - 1, LABEL) } else { String::new() });
    let gap = " ".repeat((cols * repeats).saturating_sub(first.width() + last.width()).max(1));
    let _ = writeln!(text, "{indent} └{rule}┘\n{}", format!("{indent}  {first}{gap}{last}").trim_end());
    if let Some(legend) = bins.legend() {
        let scale: String = (0..8).map(|step| painted(&bins, Some(f64::from(step) / 7.0), has_colours)).collect();
        let nan = if bins.has_nan() {
            format!(", {} for NaN", painted(&bins, Some(f64::NAN), has_colours))
        } else {
            String::new()
        };
        let _ = writeln!(text, "{legend}: {} {scale} {}{nan}", rounded(bins.ends[0]), rounded(bins.ends[1]));
    }
    Ok(text)
}

/// A bar for each range of degrees from one power of two to the next.
pub(super) fn degrees(axes: &[(&str, Degrees)], width: usize) -> String {
    let mut text = String::new();
    for (name, degrees) in axes {
        let powers =
            degrees.first_key_value().zip(degrees.last_key_value()).map(|(low, high)| low.0.ilog2()..=high.0.ilog2());
        let bar = |power: u32| {
            let (low, high) = (1usize << power, (2usize << power) - 1);
            (
                if power == 0 { "1".to_owned() } else { format!("{low}-{high}") },
                degrees.range(low..=high).map(|(_, count)| count).sum::<usize>(),
            )
        };
        let bars = Vec::from_iter(powers.into_iter().flatten().map(bar));
        let most = bars.iter().map(|bar| bar.1).max().unwrap_or(1);
        let (left, right) =
            (bars.iter().map(|bar| bar.0.len()).fold(7, usize::max), most.to_string().len().max(name.len()));
        let room = width.saturating_sub(left + right + 4).clamp(4, 60);
        let _ = writeln!(text, "\n{:>left$}  {name:>right$}", "entries");
        for (range, count) in bars {
            let eighths = (8 * room * count).div_ceil(most);
            let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
            let _ = writeln!(text, "{}", format!("{range:>left$}  {count:>right$}  {bar}").trim_end());
        }
    }
    text
}
