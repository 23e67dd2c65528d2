//! Adam (Kingma and Ba, 2015), with weight decay apart from the gradient.

use semilink_dense::Tensor;

use super::tape::{Matrix, cells};

/// How slowly the mean gradient and its mean square forget.
const MEMORY: [f32; 2] = [0.9, 0.99];
const DECAY: f32 = 0.03;

pub(super) struct Adam {
    /// Both means, for each value of each parameter.
    moments: Vec<Vec<[f32; 2]>>,
    steps: i32,
}

impl Adam {
    pub fn new(parameters: &[Matrix]) -> Self {
        Self { moments: parameters.iter().map(|matrix| vec![[0.0; 2]; matrix.len()]).collect(), steps: 0 }
    }

    /// `decays` says which parameters are drawn towards 0.
    pub fn step(
        &mut self,
        parameters: &mut [Matrix],
        gradients: &[Vec<f32>],
        rate: f32,
        decays: impl Fn(usize) -> bool,
    ) {
        self.steps = self.steps.saturating_add(1);
        let [first, second] = MEMORY.map(|memory| 1.0 / (1.0 - memory.powi(self.steps)));
        for (place, (parameter, moments)) in parameters.iter_mut().zip(&mut self.moments).enumerate() {
            let kept = if decays(place) { 1.0 - rate * DECAY } else { 1.0 };
            let values = cells(parameter).iter().zip(&gradients[place]).zip(moments);
            let values = values.map(|((value, gradient), [mean, square])| {
                *mean += (1.0 - MEMORY[0]) * (gradient - *mean);
                *square += (1.0 - MEMORY[1]) * (gradient * gradient - *square);
                kept * value - rate * first * *mean / ((second * *square).sqrt() + 1e-8)
            });
            *parameter = Tensor::from_vec(parameter.shape(), values.collect());
        }
    }
}
