//! What is believed of each schedule's time as measurements arrive: a Gaussian process around the model's prediction.
//!
//! Times are logarithms here, so a spread of 0.1 is about a tenth.

use semilink_program::contract::{Schedule, Tiling};

/// The spreads of the model's errors: of the whole workload's speed, of how much its slow picks are slower, of what
/// like schedules share, and of what is each one's own. Then the noise of a measurement.
const LEVEL: f64 = 1.0;
const SLOPE: f64 = 0.3;
const SHARED: f64 = 0.08;
const OWN: f64 = 0.02;
const NOISE: f64 = 0.04;
/// How many spreads of benefit of the doubt a schedule gets.
const OPTIMISM: f64 = 1.0;

/// From 1 for the same schedule towards 0.
fn likeness(a: &Schedule, b: &Schedule) -> f64 {
    let (Schedule::Tiled(a), Schedule::Tiled(b)) = (a, b) else { return f64::from(a == b) };
    let choices = [
        (a.algorithm != b.algorithm, 1.2),
        (a.lanes != b.lanes, 1.5),
        (a.pack_rows != b.pack_rows, 0.5),
        (a.pack_cols != b.pack_cols, 0.5),
        ((a.tile_rows, a.tile_vectors) != (b.tile_rows, b.tile_vectors), 0.3),
        (a.inner != b.inner, 0.25),
        (a.outer != b.outer, 0.1),
        (a.parallel != b.parallel, 0.3),
    ];
    let blocks = |own: &Tiling| [own.row_block, own.col_block, own.depth_block].map(|size| size as f64);
    let doublings: f64 = blocks(a).into_iter().zip(blocks(b)).map(|(a, b)| (a / b).log2().abs()).sum();
    (-0.15 * doublings - choices.into_iter().filter(|choice| choice.0).map(|choice| choice.1).sum::<f64>()).exp()
}

pub(super) struct Belief {
    schedules: Vec<Schedule>,
    /// How far behind the model's first pick each is predicted to be.
    behind: Vec<f64>,
    means: Vec<f64>,
    variances: Vec<f64>,
    /// For each measurement, what it has explained of each schedule: a column of a Cholesky factor.
    explained: Vec<Vec<f64>>,
    is_tried: Vec<bool>,
}

impl Belief {
    pub fn new(schedules: Vec<Schedule>, predicted: Vec<f64>) -> Self {
        let least = predicted.iter().copied().fold(f64::INFINITY, f64::min);
        let (behind, is_tried) = (predicted.iter().map(|time| time - least).collect(), vec![false; schedules.len()]);
        let belief =
            Self { schedules, behind, means: predicted, variances: Vec::new(), explained: Vec::new(), is_tried };
        Self { variances: (0..belief.means.len()).map(|own| belief.covariance(own, own)).collect(), ..belief }
    }

    fn covariance(&self, a: usize, b: usize) -> f64 {
        let prior = LEVEL.powi(2)
            + SLOPE.powi(2) * self.behind[a] * self.behind[b]
            + SHARED.powi(2) * likeness(&self.schedules[a], &self.schedules[b])
            + OWN.powi(2) * f64::from(a == b);
        prior - self.explained.iter().map(|column| column[a] * column[b]).sum::<f64>()
    }

    /// Takes in a trial. One that failed has no time.
    pub fn observe(&mut self, tried: usize, time: Option<f64>) {
        self.is_tried[tried] = true;
        let Some(time) = time else { return };
        let spread = (self.variances[tried].max(0.0) + NOISE.powi(2)).sqrt();
        let column: Vec<f64> = (0..self.means.len()).map(|other| self.covariance(tried, other) / spread).collect();
        let surprise = (time - self.means[tried]) / spread;
        for ((mean, variance), share) in self.means.iter_mut().zip(&mut self.variances).zip(&column) {
            (*mean, *variance) = (*mean + share * surprise, *variance - share * share);
        }
        self.explained.push(column);
    }

    /// The untried schedule that could be fastest.
    pub fn next(&self) -> Option<usize> {
        let hope = |own: usize| self.means[own] - OPTIMISM * self.variances[own].max(0.0).sqrt();
        (0..self.means.len()).filter(|&own| !self.is_tried[own]).min_by(|&a, &b| hope(a).total_cmp(&hope(b)))
    }
}
