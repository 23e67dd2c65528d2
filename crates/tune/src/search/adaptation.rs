//! Carrying what this CPU has shown from one program to the next, by refitting the model's last layer.

use crate::model::Prediction;

/// The model's own last layer counts for as much as this many measurements.
const TRUST: f64 = 8.0;
const SWEEPS: usize = 40;

/// A ridge regression of the model's errors on its last layer's inputs.
#[derive(Clone, Default)]
pub(super) struct Adaptation {
    /// The normal equations, each with its right side last.
    equations: Vec<Vec<f64>>,
    measurements: usize,
    weights: Vec<f64>,
}

impl Adaptation {
    /// The logarithm of the time, up to a constant for each program.
    pub fn corrected(&self, prediction: &Prediction) -> f64 {
        let terms = self.weights.iter().zip(&prediction.summary).map(|(weight, &value)| weight * f64::from(value));
        prediction.log_seconds + terms.sum::<f64>()
    }

    /// Takes in the trials of one program, each with the logarithm of its time.
    pub fn learn(&mut self, trials: &[(&Prediction, f64)]) {
        let row = |&(prediction, time): &(&Prediction, f64)| -> Vec<f64> {
            prediction.summary.iter().map(|&value| value.into()).chain([time - prediction.log_seconds]).collect()
        };
        let rows: Vec<Vec<f64>> = trials.iter().map(row).collect();
        let Some(width) = rows.first().map(|row| row.len() - 1) else { return };
        let mean = |column: usize| rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64;
        let means: Vec<f64> = (0..=width).map(mean).collect();
        self.equations.resize(width, vec![0.0; width + 1]);
        self.weights.resize(width, 0.0);
        for row in &rows {
            for (i, equation) in self.equations.iter_mut().enumerate() {
                equation.iter_mut().enumerate().for_each(|(j, sum)| *sum += (row[i] - means[i]) * (row[j] - means[j]));
            }
        }
        self.measurements += rows.len();
        let ridge = TRUST * (0..width).map(|i| self.equations[i][i]).sum::<f64>() / self.measurements as f64 + 1e-9;
        // Gauss and Seidel's iteration, from the last solution.
        for i in (0..width).cycle().take(SWEEPS * width) {
            let equation = &self.equations[i];
            let fitted: f64 = equation.iter().zip(&self.weights).map(|(factor, weight)| factor * weight).sum();
            self.weights[i] += (equation[width] - fitted - ridge * self.weights[i]) / (equation[i] + ridge);
        }
    }
}
