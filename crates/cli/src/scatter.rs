//! Predicted against measured times, as SVG.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;
use semilink_algebra::Error;
use semilink_tune::Result;

const SIDE: u32 = 380;
const ACROSS: usize = 2;
/// A panel shows an even sample of its records, so that the file stays small.
const MOST_POINTS: usize = 600;

/// A title, and each workload's predicted and measured seconds.
pub type Panel = (String, Vec<[Vec<f64>; 2]>);

type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn draw_panel(area: &DrawingArea<SVGBackend<'_>, Shift>, (title, workloads): &Panel) -> Drawn {
    let points = workloads.iter().enumerate().flat_map(|(workload, [predicted, measured])| {
        measured.iter().zip(predicted).map(move |(x, y)| (workload, 1e3 * x, 1e3 * y))
    });
    let points: Vec<_> = points.filter(|point| point.1.is_normal() && point.2.is_normal()).collect();
    let (least, most) =
        points.iter().fold((1.0f64, 1.0f64), |(low, high), &(_, x, y)| (low.min(x.min(y)), high.max(x.max(y))));
    let (ends, font) = ([least / 1.2, most * 1.2], ("sans-serif", 16));
    let range = || (ends[0]..ends[1]).log_scale();
    let mut chart = ChartBuilder::on(area);
    chart.caption(title, font).margin(10).x_label_area_size(40).y_label_area_size(50);
    let (mut chart, label) = (chart.build_cartesian_2d(range(), range())?, |time: &f64| format!("{}", *time as f32));
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).x_labels(6).y_labels(6).x_label_formatter(&label).y_label_formatter(&label);
    mesh.label_style(font).x_desc("measured, ms").y_desc("predicted, ms").draw()?;
    chart.draw_series([PathElement::new(ends.map(|end| (end, end)), BLACK)])?;
    let sample = points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1));
    chart.draw_series(sample.map(|&(workload, x, y)| Circle::new((x, y), 2, Palette99::pick(workload).filled())))?;
    Ok(())
}

/// Each workload has a colour.
pub fn write(path: &Path, panels: &[Panel]) -> Result<()> {
    let (grid, mut text) = ((panels.len().div_ceil(ACROSS), panels.len().min(ACROSS)), String::new());
    let draw = |text: &mut String| -> Drawn {
        let page = SVGBackend::with_string(text, (SIDE * grid.1 as u32, SIDE * grid.0 as u32)).into_drawing_area();
        page.fill(&WHITE)?;
        page.split_evenly(grid).iter().zip(panels).try_for_each(|(area, panel)| draw_panel(area, panel))?;
        page.present()
    };
    draw(&mut text).map_err(|error| Error::argument(format!("the plot could not be drawn: {error}")))?;
    semilink_io::replace_file(path, |file| Ok(file.write_all(text.as_bytes())?))
}
