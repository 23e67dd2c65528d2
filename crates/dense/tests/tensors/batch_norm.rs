//! A folded layer does the work of the layer and its normalisation.

use fastrand::Rng;
use semilink::{BatchNorm, Tensor, tensor};

use crate::support::random_view;

#[test]
fn a_folded_layer_gives_the_normalised_output() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..10 {
        let [weights, input] = [&[5, 3, 2][..], &[3, 2]].map(|shape| random_view(&mut rng, shape, Rng::f64));
        let [bias, mean, variance, scale, shift] = [(); 5].map(|()| random_view(&mut rng, &[5], Rng::f64));
        let layer = |weights: &Tensor<f64>, bias: &Tensor<f64>, channel: usize| {
            bias[[channel]] + weights.slice(channel).iter().zip(input.iter()).map(|(w, x)| w * x).sum::<f64>()
        };
        let norm = BatchNorm::new(&mean, &variance).scale(&scale).shift(&shift);
        let folded = weights.fold_batch_norm(Some(&bias), &norm);
        for i in 0..5 {
            let normalised = (layer(&weights, &bias, i) - mean[[i]]) / (variance[[i]] + 1e-5).sqrt();
            assert!((layer(&folded.0, &folded.1, i) - (normalised * scale[[i]] + shift[[i]])).abs() < 1e-12);
        }
    }
}

#[test]
fn statistics_that_cannot_be_folded_are_errors() {
    let (weights, ones) = (Tensor::<f64>::ones([2, 3]), Tensor::ones([2]));
    for (norm, message) in [
        (BatchNorm::new(&ones, &ones).shift(&Tensor::ones([3])), "2 output channels, but the shift has shape (3,)"),
        (BatchNorm::new(&ones, &tensor![1.0, -1.0]), "the variance of channel 1 is -1"),
        (BatchNorm::new(&ones, &tensor![0.0, 1.0]).epsilon(0.0), "the variance of channel 0 is 0"),
        (BatchNorm::new(&ones, &ones).epsilon(f64::NAN), "epsilon must be"),
    ] {
        let found = weights.try_fold_batch_norm(None, &norm).unwrap_err().to_string();
        assert!(found.contains(message), "{found}");
    }
}
