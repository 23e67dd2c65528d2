//! A matrix at the resolution of a picture, and the colours that stand for its bins.

use semilink_io::{AnyLabels, AnySparse, Label};
use semilink_program::{C128, Scalar};
use semilink_sparse::Labels;

use crate::Result;
use crate::output::{printable, shortened};

pub(super) type Colour = [u8; 3];

const DENSITY: &[Colour] = &[[158, 202, 225], [49, 130, 189], [8, 48, 107]];
/// Viridis.
const RISING: &[Colour] = &[[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const SIGNED: &[Colour] = &[[33, 102, 172], [146, 197, 222], [232, 232, 232], [244, 165, 130], [178, 24, 43]];
pub(super) const NOT_A_NUMBER: Colour = [255, 0, 255];

pub(super) struct Bins<'a> {
    axes: [&'a AnyLabels; 2],
    /// The positions in a bin along each axis. Bins of unequal sizes would show as stripes.
    steps: [u64; 2],
    pub shape: [usize; 2],
    /// By rows: the number of entries, or the mean of their values. A bin without entries has `None`.
    levels: Vec<Option<f64>>,
    pub has_values: bool,
    /// The levels at the two ends of the scale.
    pub ends: [f64; 2],
}

/// A number to three digits.
pub(super) fn rounded(number: f64) -> String {
    match number.abs() {
        0.0 | 1e2..1e7 => format!("{number:.0}"),
        1e-3..1e2 => format!("{number:.2e}").parse::<f64>().unwrap_or(number).to_string(),
        _ => format!("{number:.2e}"),
    }
}

impl<'a> Bins<'a> {
    pub fn new(array: &'a AnySparse, has_values: bool, most: [usize; 2]) -> Result<Self> {
        let axes = [array.rows(), array.cols()];
        let sides = axes.map(|labels| labels.side().unwrap_or(1).max(1));
        let steps = [0, 1].map(|axis| sides[axis].div_ceil(most[axis] as u64));
        let shape = [0, 1].map(|axis| sides[axis].div_ceil(steps[axis]) as usize);
        let bin_of = |axis: usize, i: usize| {
            let position = axes[axis].positions().map_or(i as u64, |positions| positions.at(i));
            (position / steps[axis]) as usize
        };
        let [rows, cols] = [0, 1].map(|axis| Vec::from_iter((0..axes[axis].count()).map(|i| bin_of(axis, i))));
        let mut values =
            has_values.then(|| array.cells().number_vector("a heat map").map(|values| values.iter())).transpose()?;
        let mut totals = vec![(0.0, 0.0); shape[0] * shape[1]];
        for (row, col) in array.pattern().cells() {
            let (count, sum) = &mut totals[rows[row] * shape[1] + cols[col]];
            *count += 1.0;
            *sum += match values.as_mut().and_then(Iterator::next) {
                Some(complex @ Scalar::C128(_)) => complex.cast::<C128>().norm(),
                real => real.map_or(0.0, Scalar::cast),
            };
        }
        let level = |(count, sum): (f64, f64)| (count > 0.0).then(|| if has_values { sum / count } else { count });
        let levels = Vec::from_iter(totals.into_iter().map(level));
        let finite = || levels.iter().flatten().copied().filter(|level| level.is_finite());
        let ends = match [finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(0.0)] {
            [low, high] if low < 0.0 && high > 0.0 => [-high.max(-low), high.max(-low)],
            ends => ends,
        };
        Ok(Self { axes, steps, shape, levels, has_values, ends })
    }

    /// Where a bin lies on the scale, from 0 to 1. Counts have a logarithmic one.
    pub fn share(&self, row: usize, col: usize) -> Option<f64> {
        let level = self.levels[row * self.shape[1] + col]?;
        let [level, low, high] =
            [level, self.ends[0], self.ends[1]].map(|x| if self.has_values { x / 2.0 } else { x.ln() });
        Some(if high > low || level.is_nan() { ((level - low) / (high - low)).clamp(0.0, 1.0) } else { 1.0 })
    }

    pub fn colour(&self, share: f64) -> Colour {
        let stops = match self.ends {
            _ if share.is_nan() => return NOT_A_NUMBER,
            _ if !self.has_values => DENSITY,
            [low, high] if low < 0.0 && high > 0.0 => SIGNED,
            _ => RISING,
        };
        // A few steps are enough for the eye, and let neighbours be drawn as one.
        let place = (share * 64.0).round() / 64.0 * (stops.len() - 1) as f64;
        let (first, second, mix) = (stops[place.floor() as usize], stops[place.ceil() as usize], place.fract());
        [0, 1, 2].map(|part| (f64::from(first[part]) * (1.0 - mix) + f64::from(second[part]) * mix).round() as u8)
    }

    pub fn has_nan(&self) -> bool {
        self.levels.iter().flatten().any(|level| level.is_nan())
    }

    /// What the scale measures, unless there is nothing to tell apart.
    pub fn legend(&self) -> Option<String> {
        let [height, width] = self.steps.map(|step| rounded(step as f64));
        match (self.has_values, self.steps == [1, 1]) {
            _ if self.levels.iter().all(Option::is_none) => None,
            (true, true) => Some("value".to_owned()),
            (true, false) => Some(format!("mean of each {height} × {width} block")),
            (false, true) => None,
            (false, false) => Some(format!("entries in each {height} × {width} block")),
        }
    }

    /// The first key or position of a bin, in at most `width` characters.
    pub fn label(&self, axis: usize, bin: usize, width: usize) -> String {
        let (labels, first) = (self.axes[axis], bin as u64 * self.steps[axis]);
        let text = match labels {
            AnyLabels::Absent => String::new(),
            _ if !labels.has_keys() && first.to_string().len() > width => rounded(first as f64),
            _ if !labels.has_keys() => first.to_string(),
            _ => match (first < labels.count() as u64).then(|| labels.get(first as usize)).flatten() {
                Some(Label::Text(text)) => printable(text).into_owned(),
                other => other.map_or(String::new(), |label| printable(&label.to_string()).into_owned()),
            },
        };
        shortened(&text, width).into_owned()
    }
}
