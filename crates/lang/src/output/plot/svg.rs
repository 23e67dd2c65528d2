//! Pictures as SVG. Plotters escapes all their text.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::Degrees;
use super::bins::{Bins, Colour, NOT_A_NUMBER, rounded};
use crate::output::shortened;

/// More would make a file of many megabytes.
pub(super) const MOST_BINS: usize = 160;

/// The most pixels along a side of the matrix, and of one bin.
const SIDE: usize = 4 * MOST_BINS;
const LARGEST_BIN: usize = 40;

/// A label's most characters, the pixels that one takes at most, and those between two labels.
const LABEL: usize = 20;
const CHARACTER: i32 = 8;
const LINE: usize = 16;

const FONT: (&str, i32) = ("sans-serif", 15);
const TITLE_FONT: (&str, i32) = ("sans-serif", 19);

type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;
type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;

fn page(title: &str, (width, height): (i32, i32), draw: impl FnOnce(&Page<'_>) -> Drawn<()>) -> Drawn<String> {
    let (mut text, title) = (String::new(), shortened(title, 110));
    let width = width.max(9 * title.width() as i32 + 32);
    let page = SVGBackend::with_string(&mut text, (width as u32, height as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    page.draw_text(&title, &TextStyle::from(TITLE_FONT), (16, 14))?;
    draw(&page)?;
    page.present()?;
    drop(page);
    Ok(text)
}

fn fill(page: &Page<'_>, corners: [(i32, i32); 2], [red, green, blue]: Colour) -> Drawn<()> {
    page.draw(&Rectangle::new(corners, RGBColor(red, green, blue).filled()))
}

fn anchored(across: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT).pos(Pos::new(across, VPos::Center))
}

pub(super) fn matrix(title: &str, bins: &Bins<'_>) -> Drawn<String> {
    let [rows, cols] = bins.shape;
    // Whole pixels leave no seams between the bins.
    let [tall, wide] = bins.shape.map(|count| (SIDE / count).min(LARGEST_BIN));
    let labels = |axis: usize, pixels: usize| {
        let step = if pixels >= LINE { 1 } else { (2 * LINE).div_ceil(pixels) };
        Vec::from_iter(
            (0..bins.shape[axis])
                .step_by(step)
                .map(|bin| ((bin * pixels + pixels / 2) as i32, bins.label(axis, bin, LABEL))),
        )
    };
    let (row_labels, col_labels) = (labels(0, tall), labels(1, wide));
    let reach =
        |labels: &[(i32, String)]| CHARACTER * labels.iter().map(|(_, label)| label.width()).max().unwrap_or(0) as i32;
    let are_upright = reach(&col_labels) < (2 * LINE).min(wide.max(LINE)) as i32 + 1 || col_labels.len() == 1;
    let (left, top) = (24 + reach(&row_labels), 50);
    let (right, bottom) = (left + (cols * wide) as i32, top + (rows * tall) as i32);
    let (legend, foot) = (bins.legend(), bottom + 20 + if are_upright { LINE as i32 } else { reach(&col_labels) });
    let size = (right.max(left + 460) + 24, foot + if legend.is_some() { 56 } else { 4 });
    page(title, size, |page| {
        for row in 0..rows {
            let (colours, mut x) =
                (Vec::from_iter((0..cols).map(|col| bins.share(row, col).map(|share| bins.colour(share)))), left);
            for run in colours.chunk_by(PartialEq::eq) {
                let (y, end) = (top + (row * tall) as i32, x + (run.len() * wide) as i32);
                run[0].map_or(Ok(()), |colour| fill(page, [(x, y), (end, y + tall as i32)], colour))?;
                x = end;
            }
        }
        page.draw(&Rectangle::new([(left - 1, top - 1), (right + 1, bottom + 1)], RGBColor(120, 120, 120)))?;
        row_labels
            .iter()
            .try_for_each(|(y, label)| page.draw_text(label, &anchored(HPos::Right), (left - 8, top + y)))?;
        for (x, label) in &col_labels {
            match are_upright {
                true => page.draw_text(label, &anchored(HPos::Center), (left + x, bottom + 14))?,
                false => page.draw_text(
                    label,
                    &anchored(HPos::Right).transform(FontTransform::Rotate270),
                    (left + x, bottom + 8),
                )?,
            }
        }
        legend.map_or(Ok(()), |legend| scale(page, bins, &legend, (left, foot)))
    })
}

fn scale(page: &Page<'_>, bins: &Bins<'_>, legend: &str, (left, top): (i32, i32)) -> Drawn<()> {
    const STEPS: i32 = 64;
    let right = left + 3 * STEPS;
    for step in 0..STEPS {
        let share = if bins.ends[0] < bins.ends[1] { f64::from(step) / f64::from(STEPS - 1) } else { 1.0 };
        fill(page, [(left + 3 * step, top), (left + 3 * step + 3, top + 14)], bins.colour(share))?;
    }
    page.draw_text(&rounded(bins.ends[0]), &anchored(HPos::Left), (left, top + 28))?;
    page.draw_text(&rounded(bins.ends[1]), &anchored(HPos::Right), (right, top + 28))?;
    page.draw_text(legend, &anchored(HPos::Left), (right + 12, top + 7))?;
    if bins.has_nan() {
        fill(page, [(right + 12, top + 21), (right + 26, top + 35)], NOT_A_NUMBER)?;
        page.draw_text("NaN", &anchored(HPos::Left), (right + 32, top + 28))?;
    }
    Ok(())
}

/// Both axes are logarithmic, so a power law is a line.
pub(super) fn degrees(title: &str, axes: &[(&str, Degrees)]) -> Drawn<String> {
    const PANEL: i32 = 420;
    let all = || axes.iter().flat_map(|(_, degrees)| degrees);
    let range = |most: Option<&usize>| (0.8..1.3 * most.map_or(1, |&most| most).max(8) as f64).log_scale();
    page(title, (PANEL * axes.len() as i32, PANEL), |page| {
        let panels = page.margin(40, 0, 0, 0).split_evenly((1, axes.len()));
        for ((name, degrees), panel) in axes.iter().zip(&panels) {
            let mut chart = ChartBuilder::on(panel);
            chart.margin(14).x_label_area_size(44).y_label_area_size(64);
            let mut chart = chart
                .build_cartesian_2d(range(all().map(|point| point.0).max()), range(all().map(|point| point.1).max()))?;
            let label = |number: &f64| if *number < 1.0 { String::new() } else { rounded(*number) };
            let mut mesh = chart.configure_mesh();
            mesh.max_light_lines(0)
                .x_labels(8)
                .y_labels(8)
                .x_label_formatter(&label)
                .y_label_formatter(&label)
                .label_style(FONT);
            mesh.x_desc(format!("entries in a {}", name.trim_end_matches('s'))).y_desc(*name).draw()?;
            let dot = RGBColor(33, 102, 172).mix(0.75).filled();
            chart.draw_series(
                degrees.iter().map(|(&degree, &count)| Circle::new((degree as f64, count as f64), 3, dot)),
            )?;
        }
        Ok(())
    })
}
