//! Means, variances, norms, positions and softmax, against plain loops.

use fastrand::Rng;
use semilink::{Axes, Columnwise, Complex, Error, Matrix, Norm, Rowwise, Tensor, Vector, assert_close, tensor};

use crate::support::{bits, cells, each_line, on_every_machine, random_axes, random_shape, random_view, small};

/// Calls `check` on random tensors and axes, with NaN in some.
fn on_random_lines(seed: u64, check: impl Fn(&Tensor<f32>, &[isize])) {
    let mut rng = Rng::with_seed(seed);
    let long = [vec![300_000], vec![700, 500], vec![70_000, 3], vec![3, 70_000], vec![90, 2100]];
    for round in 0..120 {
        let shape = long.get(round / 6).cloned().unwrap_or_else(|| random_shape(&mut rng, 50_000));
        let rarity = [u32::MAX, u32::MAX, 20_000, 5][rng.usize(..4)];
        let t = random_view(&mut rng, &shape, |rng| if rng.u32(..rarity) == 0 { f32::NAN } else { small(rng) });
        check(&t, &random_axes(&mut rng, shape.len()));
    }
}

fn numbers(values: &[f32]) -> impl Iterator<Item = f32> {
    values.iter().copied().filter(|value| !value.is_nan())
}

fn sum(values: &[f32], term: impl Fn(f64) -> f64) -> f64 {
    values.iter().map(|&value| term(value.into())).sum()
}

#[test]
fn moments_and_norms_match_the_plain_loops() {
    on_random_lines(6, |t, axes| {
        let mean = |v: &[f32]| sum(v, |x| x) / v.len() as f64;
        let variance = |v: &[f32]| {
            let mean = mean(v);
            sum(v, |x| (x - mean).powi(2)) / v.len().saturating_sub(1) as f64
        };
        let check = |ours: &dyn Fn() -> Tensor<f32>, plain: &dyn Fn(&[f32]) -> f64| {
            assert_close!(on_every_machine(ours, bits), each_line(t, axes, |v| plain(v) as f32));
        };
        check(&|| t.mean_axis(axes), &mean);
        check(&|| t.nanmean_axis(axes), &|v| mean(&numbers(v).collect::<Vec<_>>()));
        check(&|| t.std_axis(axes, 1), &|v| variance(v).sqrt());
        check(&|| t.norm_axis(axes, Norm::L1), &|v| sum(v, f64::abs));
        check(&|| t.norm_axis(axes, Norm::L2), &|v| sum(v, |x| x * x).sqrt());
        check(&|| t.norm_axis(axes, Norm::P(3.0)), &|v| sum(v, |x| x.abs().powi(3)).cbrt());
        check(&|| t.logsumexp_axis(axes), &|v| sum(v, f64::exp).ln());
    });
}

#[test]
fn skipping_and_counting_match_the_plain_loops() {
    on_random_lines(7, |t, axes| {
        let extreme = |pick: fn(f32, f32) -> f32| each_line(t, axes, |v| v.iter().copied().reduce(pick).unwrap_or(0.0));
        assert_close!(t.nanmin_axis(axes), extreme(f32::min));
        assert_close!(t.nanmax_axis(axes), extreme(f32::max));
        assert_close!(t.nansum_axis(axes), each_line(t, axes, |v| numbers(v).sum::<f32>()));
        assert_eq!(t.greater(8.0).any_axis(axes), each_line(t, axes, |v| v.iter().any(|&x| x > 8.0)));
        assert_eq!(t.all_axis(axes), each_line(t, axes, |v| v.iter().all(|&x| x != 0.0)));
        assert_eq!(t.count_nonzero_axis(axes), each_line(t, axes, |v| v.iter().filter(|&&x| x != 0.0).count()));
        assert_eq!(t.count_axis(axes), each_line(t, axes, <[f32]>::len));
    });
}

#[test]
fn positions_are_those_of_the_first_nan_or_the_first_extreme() {
    on_random_lines(8, |t, axes| {
        if t.is_empty() {
            return;
        }
        let first = |v: &[f32], pick: fn(f32, f32) -> f32| {
            let best = v.iter().copied().reduce(pick);
            v.iter().position(|x| x.is_nan()).or_else(|| v.iter().position(|&x| Some(x) == best)).unwrap()
        };
        assert_eq!(on_every_machine(|| t.argmin_axis(axes), cells), each_line(t, axes, |v| first(v, f32::min)));
        assert_eq!((t * 2.0).argmax_axis(axes), each_line(t, axes, |v| first(v, f32::max)));
        let whole = t.argmax().iter().zip(t.shape()).fold(0, |cell, (i, side)| cell * side + i);
        assert_eq!(whole, first(&t.to_vec(), f32::max), "{:?}", t.shape());
    });
    let rising = Tensor::from_fn([900, 200], |i| (i[0] + i[1]).min(1050));
    assert_eq!((rising.argmax(), rising.transpose().argmax()), (vec![851, 199], vec![151, 899]));
    assert!(matches!(Tensor::<f64>::zeros([0, 3]).try_argmin_axis(0), Err(Error::Empty { .. })));
}

#[test]
fn softmax_matches_its_definition() {
    on_random_lines(9, |t, axes| {
        let powers = t.map(|x| f64::from(x).exp()).eval();
        let expected = (&powers / powers.sum_axis(Axes::keep(axes))).eval();
        assert_close!(on_every_machine(|| t.softmax_axis(axes), bits), expected.cast::<f32>(), atol = 0.0);
        assert_close!((t.cast::<f64>() + 1e4).softmax_axis(axes), expected, rtol = 1e-13, atol = 0.0);
    });
}

#[test]
fn softmax_takes_infinities_in_any_piece() {
    const INF: f64 = f64::INFINITY;
    for len in [2, 40, 100_000] {
        let ends = [(-INF, 3.0), (-INF, -INF), (0.0, INF), (f64::NAN, INF), (-1e308, 1e308)];
        let t = Tensor::from_fn([5, len], |i| if i[1] + 1 < len { ends[i[0]].0 } else { ends[i[0]].1 });
        for t in [t.clone(), t.to_packed(semilink::Order::ColumnMajor)] {
            let shares = t.softmax_axis(Rowwise);
            assert_close!(shares.slice((.., -1)), tensor![1.0, f64::NAN, f64::NAN, f64::NAN, 1.0]);
            assert_close!(shares.slice((.., 0)), tensor![0.0, f64::NAN, f64::NAN, f64::NAN, 0.0]);
            assert_close!(t.logsumexp_axis(Rowwise), tensor![3.0, -INF, INF, f64::NAN, 1e308]);
        }
    }
}

#[test]
fn offsets_and_extreme_sizes_cost_no_accuracy() {
    assert_eq!(tensor![1e9 + 1.0, 1e9 + 2.0, 1e9 + 3.0].var(1), 1.0);
    assert_eq!(tensor![16_777_214.0f32, 16_777_215.0].var(0), 0.25);
    let alternating = Tensor::from_fn([5000, 2], |i| 1e7f32 + (i[0] % 2) as f32);
    assert_eq!((alternating.var(0), alternating.var_axis(0, 0)), (0.25, tensor![0.25, 0.25]));
    assert_eq!((Tensor::full([1000], 1e8f32 / 3.0).std(0), Tensor::full([100], 1e38f32).std(0)), (0.0, 0.0));
    assert_close!(tensor![1e-200, 1e200].norm(Norm::P(0.01)), 1.0001f64.powi(100) * 1e200);
    assert_eq!(Tensor::full([3], i64::MAX).mean(), i64::MAX as f64);
    assert_close!(
        tensor![[3e200, 4e200], [3e-200, 4e-200], [0.0, 0.0]].norm_axis(1, Norm::L2),
        [5e200, 5e-200, 0.0],
        atol = 0.0
    );
    assert_close!(tensor![3e30f32, 4e30].norm(Norm::L2), 5e30);
    let z = Tensor::from(vec![Complex::new(3.0, 4.0), Complex::new(-3.0, -4.0)]);
    assert_eq!((z.norm(Norm::Max), z.var(0), z.mean()), (5.0, 25.0, Complex::ZERO));
}

#[test]
fn the_mean_of_forty_million_ones_is_one() {
    for shape in [[20_000_000, 2], [2, 20_000_000], [8000, 5000]] {
        let ones = Tensor::<f32>::ones(shape);
        assert!(ones.mean() == 1.0 && [0, 1].into_iter().all(|axis| ones.mean_axis(axis).equal(1.0).all()));
    }
}

#[test]
fn nan_is_skipped_wherever_it_sits() {
    const NAN: f64 = f64::NAN;
    let t = tensor![[NAN, 9.0, 2.0], [9.0, NAN, 2.0], [9.0, 2.0, NAN], [NAN, NAN, NAN]];
    assert_close!(t.max_axis(Rowwise), [NAN; 4]);
    assert_close!(t.nanmax_axis(Rowwise), [9.0, 9.0, 9.0, NAN]);
    assert_close!(t.nanprod_axis(Columnwise), [81.0, 18.0, 4.0]);
}

#[test]
fn nothing_has_the_stated_statistics() {
    let none = Tensor::<f64>::zeros([0, 3]);
    assert!(none.mean().is_nan() && none.var(0).is_nan() && none.all() && !none.any() && none.try_minmax().is_none());
    assert_eq!((none.norm(Norm::L2), none.nanmax(), none.logsumexp()), (0.0, 0.0, f64::NEG_INFINITY));
    assert_eq!(none.softmax_axis(0).shape(), [0, 3]);
    assert_eq!(
        none.try_var_axis(2, 0).unwrap_err().to_string(),
        "`var`: axis 2 is out of range for an array of rank 2"
    );
}

#[test]
fn a_fixed_matrix_reduces_as_a_tensor_does() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..200 {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
        let m =
            Matrix::<f32, 3, 5>::from_fn(|_, _| odd.get(rng.usize(..40)).copied().unwrap_or_else(|| small(&mut rng)));
        let t = Tensor::from(m);
        macro_rules! agree {
            ($($total:ident $axis:ident($($argument:expr)?),)*) => {$(
                assert_close!(m.$total($($argument)?), t.$total($($argument)?));
                assert_close!(m.$axis(Rowwise $(, $argument)?).0, t.$axis(Rowwise $(, $argument)?));
                assert_close!(m.$axis(Columnwise $(, $argument)?).0, t.$axis(Columnwise $(, $argument)?));
            )*};
        }
        agree! {
            sum sum_axis(), prod prod_axis(), min min_axis(), max max_axis(), mean mean_axis(),
            nansum nansum_axis(), nanprod nanprod_axis(), nanmin nanmin_axis(), nanmax nanmax_axis(),
            nanmean nanmean_axis(), var var_axis(1), std std_axis(0), logsumexp logsumexp_axis(),
            norm norm_axis(Norm::L1), norm norm_axis(Norm::L2), norm norm_axis(Norm::Max),
            norm norm_axis(Norm::P(-1.5)), norm norm_axis(Norm::P(2000.0)), norm norm_axis(Norm::P(-2000.0)),
            any any_axis(), all all_axis(), count count_axis(), count_nonzero count_nonzero_axis(),
        }
        assert_eq!(
            (m.argmin().to_vec(), m.argmax_axis(Columnwise).0.to_vec()),
            (t.argmin(), t.argmax_axis(0).to_vec())
        );
        assert_eq!(format!("{:?}", m.minmax_axis(Rowwise).0), format!("{:?}", t.minmax_axis(Rowwise).to_vec()));
        assert_close!(Tensor::from(m.softmax_axis(Columnwise)), t.softmax_axis(Columnwise));
        assert_close!(Tensor::from(m.softmax()), t.softmax());
    }
}

#[test]
fn a_fixed_norm_of_a_high_order_stays_in_range() {
    let x = Vector([3.0f64, -7.0]);
    assert_eq!((x.norm(Norm::P(2000.0)), x.norm(Norm::P(-2000.0))), (7.0, 3.0));
    assert_eq!(Vector([5e-324f64]).norm(Norm::P(30.0)), 5e-324);
}
