//! The elementary functions against the system's, in units in the last place.

use fastrand::Rng;
use semilink::{Complex, Expr, Float, Node, Number, Tensor};

use crate::support::{bits, on_every_machine};

const EDGES: [f64; 16] = [
    0.0,
    f64::INFINITY,
    f64::NAN,
    1.0,
    5e-324,
    1e-45,
    88.72,
    88.73,
    103.9,
    104.0,
    709.78,
    709.79,
    745.1,
    745.2,
    f32::MAX as f64,
    f64::MAX,
];

/// The edges, numbers of every size, those near 1, and those near multiples of a right angle.
fn arguments(rng: &mut Rng) -> Vec<f64> {
    let random = (0..40_000).map(|i| match i % 5 {
        0 => f64::from_bits(rng.u64(..)),
        1 => f32::from_bits(rng.u32(..)).into(),
        2 => 1.0 + (rng.f64() - 0.5) * 2f64.powi(-rng.i32(0..30)),
        3 => {
            let width = rng.u32(1..40);
            rng.u64(..1 << width) as f64 * std::f64::consts::FRAC_PI_2
        }
        _ => rng.f64() * 2f64.powi(rng.i32(-8..11)),
    });
    EDGES.into_iter().chain(random).flat_map(|x| [x, -x]).collect()
}

fn assert_within<T: Float, N: Node<Item = T>>(bound: f64, ours: impl Fn(&Tensor<T>) -> Expr<N>, exact: fn(f64) -> f64) {
    // The system's functions are exact beside an `f32`, but may be a unit from an `f64`.
    let (digits, least_exponent, slack) = if size_of::<T>() == 4 { (24, -126.0, 0.0) } else { (53, -1022.0, 1.0) };
    let x: Tensor<T> = arguments(&mut Rng::with_seed(5)).into_iter().map(f64::cast).collect();
    let results = on_every_machine(|| ours(&x).eval(), bits);
    assert_eq!(bits(&ours(&x.slice(..15)).eval()), bits(&results.slice(..15)), "outside the lanes");
    for (x, found) in x.iter().zip(results.iter()) {
        let (found, expected) = (found.cast::<f64>(), exact(x.cast()));
        let rounded = expected.cast::<T>().cast::<f64>();
        let unit = (expected.abs().log2().floor().max(least_exponent) + f64::from(1 - digits)).exp2();
        let is_close = (found - expected).abs() <= (bound + slack) * unit && expected != 0.0 && rounded.is_finite();
        let is_same = found.to_bits() == rounded.to_bits() || (found.is_nan() && expected.is_nan());
        assert!(is_close || is_same, "at {x:?} it gives {found:e}, not {expected:e}");
    }
}

macro_rules! bounds {
    ($($test:ident: $method:ident $bound:literal $exact:expr;)*) => {$(
        #[test]
        fn $test() {
            assert_within($bound, |x: &Tensor<f32>| x.$method(), $exact);
            assert_within($bound, |x: &Tensor<f64>| x.$method(), $exact);
        }
    )*};
}

bounds! {
    sqrt_is_correctly_rounded: sqrt 0.5 f64::sqrt;
    exp_keeps_its_bound: exp 1.1 f64::exp;
    log_keeps_its_bound: log 1.5 f64::ln;
    tanh_keeps_its_bound: tanh 3.0 f64::tanh;
    sigmoid_keeps_its_bound: sigmoid 3.0 |x| x.min(0.0).exp() / (1.0 + (-x.abs()).exp());
    sin_keeps_its_bound: sin 2.0 f64::sin;
    cos_keeps_its_bound: cos 2.0 f64::cos;
}

#[test]
fn complex_values_have_the_functions_too() {
    let z = Tensor::from(vec![Complex::new(0.3, -1.2), Complex::new(-400.0, 2.0)]);
    semilink::assert_close!(z.log().exp(), z);
    semilink::assert_close!(z.sqrt() * z.sqrt(), z);
    semilink::assert_close!(z.sin() * z.sin() + z.cos() * z.cos(), Tensor::ones([2]));
    semilink::assert_close!(z.tanh(), Tensor::from(vec![z[[0]].tanh(), Complex::new(-1.0, 0.0)]));
    semilink::assert_close!((&z * z.conj()).real().sqrt(), z.abs());
    assert_eq!(z.imag().eval().to_vec(), [-1.2, 2.0]);
}
