//! Reductions of tensors and expressions.

use fastrand::Rng;
use semilink::op::{Min, Plus, Union};
use semilink::{Axes, Columnwise, CustomMonoid, Error, Matrix, Rowwise, Set, Tensor, Vector, tensor};

use crate::support::{cells, each_line, on_every_machine, random_axes, random_shape, random_view, small};

#[test]
fn every_reduction_matches_the_plain_loop_on_any_axes_and_strides() {
    let mut rng = Rng::with_seed(3);
    // Arrays this large are read as several streams.
    let large = [vec![300_001], vec![1001, 270], vec![130, 2100], vec![3, 90_003], vec![2, 270_001]];
    for round in 0..280 {
        let shape = large.get(round / 8).cloned().unwrap_or_else(|| random_shape(&mut rng, 100_000));
        let (t, axes) = (random_view(&mut rng, &shape, small), random_axes(&mut rng, shape.len()));
        let extreme =
            |pick: fn(f32, f32) -> f32| each_line(&t, &axes, |v| v.iter().copied().reduce(pick).unwrap_or(0.0));
        let expected = [each_line(&t, &axes, |v| v.iter().sum()), extreme(f32::min), extreme(f32::max)];
        let signs = each_line(&t, &axes, |v| v.iter().map(|&x| if x < 0.0 { -1 } else { 1 }).product::<i64>());
        let check = || {
            let axes = &axes[..];
            assert!([t.sum_axis(axes), t.min_axis(axes), t.max_axis(axes)] == expected, "{shape:?} over {axes:?}");
            assert!(t.map(|x| if x < 0.0 { -1i8 } else { 1 }).prod_axis(axes) == signs, "{shape:?} over {axes:?}");
            assert_eq!(t.sum(), expected[0].iter().sum::<f32>(), "{shape:?}");
        };
        on_every_machine(check, |()| String::new());
    }
}

#[test]
fn a_sum_matches_the_plain_loop_at_every_tail_length() {
    for len in (0..300).chain(1020..1060).chain(1930..1960).chain(2060..2070).chain(65_530..65_540) {
        let t = Tensor::from_fn([len], |i| i[0] as i32);
        let sums = on_every_machine(|| (t.sum(), t.cast::<f64>().sum()), |sums| format!("{sums:?}"));
        let expected = (0..len as i64).sum::<i64>();
        assert_eq!(sums, (expected, expected as f64));
        assert_eq!(t.flip(0).sum(), expected, "{len} cells that are not read where they lie");
    }
}

#[test]
fn float_sums_have_the_same_bits_on_every_machine() {
    let mut rng = Rng::with_seed(4);
    for shape in [&[300_000][..], &[700, 500], &[70_000, 3], &[3, 70_000], &[40, 50, 60]] {
        let t = random_view(&mut rng, shape, |rng| (rng.f64() - 0.5) * 1e6);
        for axes in [vec![0], vec![-1], (0..shape.len() as isize).collect()] {
            on_every_machine(|| t.sum_axis(&axes[..]), |sums| format!("{:?}", sums.map(f64::to_bits).eval().to_vec()));
            on_every_machine(|| t.cast::<f32>().sum_axis(&axes[..]), cells);
        }
    }
}

#[test]
fn float_sums_do_not_drift() {
    let tenths = Tensor::from(vec![0.1f32]).broadcast_to([4_000_000, 2]);
    for tenths in [tenths.to_packed(semilink::Order::RowMajor), tenths] {
        semilink::assert_close!(tenths.sum(), 800_000.0, rtol = 2e-7);
        semilink::assert_close!(tenths.sum_axis(0), [400_000.0; 2], rtol = 2e-7);
        semilink::assert_close!(tenths.reshape([2000, 4000]).sum_axis(1).max(), 400.0, rtol = 2e-7);
    }
    let large_then_ones = Tensor::from_fn([17, 2], |i| if i[0] == 0 { 16_777_216.0f32 } else { 1.0 });
    assert_eq!(large_then_ones.sum_axis(Columnwise).to_vec(), [16_777_232.0; 2]);
    assert_eq!(
        large_then_ones.transpose().reshape([-1]).reshape([2, 17]).sum_axis(Rowwise).to_vec(),
        [16_777_232.0; 2]
    );
}

#[test]
fn nan_wins_the_extremes_wherever_it_sits() {
    for place in (0..150).chain([1024, 2047, 2099]) {
        let t = Tensor::from_fn([2100], |i| if i[0] == place { f32::NAN } else { i[0] as f32 });
        let grid = t.reshape([70, 30]);
        let check = || {
            assert!(t.min().is_nan() && t.max().is_nan());
            assert!(grid.max_axis(Rowwise)[[place / 30]].is_nan() && grid.min_axis(Columnwise)[[place % 30]].is_nan());
        };
        on_every_machine(check, |()| String::new());
    }
}

#[test]
fn integers_widen_and_fail_only_if_the_exact_total_does_not_fit() {
    assert_eq!(Tensor::full([1000], 255u8).sum(), 255_000u64);
    let mut rng = Rng::with_seed(12);
    let halves = Tensor::from_fn([100_001], |_| rng.i64(i64::MIN + 1..));
    assert_eq!(Tensor::concat(&[halves.clone(), (-&halves).eval(), tensor![-7]], 0).sum(), -7);
    assert_eq!(Tensor::full([300_000], u16::MAX).sum(), 300_000 * 65_535);
    assert_eq!(Tensor::full([70], true).sum(), 70i64);
    assert_eq!(Tensor::from(vec![i64::MAX, i64::MAX, -i64::MAX]).sum(), i64::MAX);
    assert_eq!(Tensor::from(vec![i64::MAX, i64::MAX, i64::MAX, 0]).prod(), 0);
    assert_eq!(Tensor::from(vec![u64::MAX - 1, 1]).sum(), u64::MAX);
    assert!(matches!(Tensor::from(vec![i64::MAX, 1]).try_sum(), Err(Error::Overflow { .. })));
    assert!(matches!(Tensor::full([70, 3], 2i32).try_prod_axis(0), Err(Error::Overflow { .. })));
}

#[test]
fn nothing_reduces_to_the_stated_values() {
    let empty = Tensor::<f64>::zeros([0, 3]);
    assert_eq!((empty.sum(), empty.prod(), empty.min(), empty.max(), empty.try_max()), (0.0, 1.0, 0.0, 0.0, None));
    assert_eq!(empty.prod_axis(0).to_vec(), [1.0; 3]);
    assert_eq!(empty.sum_axis(1).shape(), [0]);
}

#[test]
fn axes_can_be_kept_and_are_checked() {
    let t = Tensor::<f64>::ones([2, 3, 4]);
    assert_eq!(t.sum_axis(Axes::keep([0, -1])), Tensor::full([1, 3, 1], 8.0));
    assert_eq!(t.try_sum_axis(3).unwrap_err().to_string(), "`sum`: axis 3 is out of range for an array of rank 3");
    assert_eq!(t.try_sum_axis([2, -1]).unwrap_err().to_string(), "`sum`: axis 2 is given twice");
}

#[test]
fn any_monoid_reduces() {
    let sets = Tensor::from_fn([50, 40], |i| Set::from([i[0] % 3, 10 + i[1]]));
    assert_eq!(sets.reduce_axis(0, Union)[[5]], Set::from([0, 1, 2, 15]));
    assert_eq!(sets.reduce(Union).members().unwrap().len(), 43);
    let xor = CustomMonoid::new(0usize, |a, b| a ^ b);
    assert_eq!(Tensor::from_fn([5001], |i| i[0]).reduce(xor), 5000);
}

#[test]
fn any_closure_reduces() {
    let t = Tensor::from_fn([300, 37], |i| (i[0] * 37 + i[1]) as f64);
    assert_eq!((t.reduce(|a, b| a + b), t.reduce(f64::min)), (t.reduce(Plus), t.reduce(Min)));
    assert_eq!(t.reduce_axis(Rowwise, |a, b| a + b), t.sum_axis(Rowwise));
    assert_eq!(t.reduce_axis(Columnwise, f64::max), t.slice(-1));
    let words = t.map(|x| x.to_string());
    assert_eq!(words.reduce_axis(Rowwise, Ord::max)[[0]], "9");
    assert!(matches!(t.slice(..0).try_reduce(|a, b| a + b), Err(Error::Empty { .. })));
}

/// The same calls on each kind of vector and matrix.
macro_rules! worked_examples {
    ($vector:expr, $matrix:expr) => {
        let (x, signed) = ($vector([1i64, 2, 3, 4]), $vector([1i64, -2, 3, 0]));
        assert_eq!((x.sum(), x.prod(), signed.min(), signed.max()), (10, 24, -2, 3));
        let a = $matrix([[2i64, 1, 3], [1, 4, 1], [5, 1, 6]]);
        assert_eq!((a.sum(), a.prod(), a.reduce(Plus), a.reduce(|a, b| a + b)), (24, 720, 24, 24));
        assert_eq!([a.sum_axis(Rowwise), a.prod_axis(Rowwise)], [[6, 6, 12], [6, 4, 30]].map($vector));
        assert_eq!([a.sum_axis(Columnwise), a.prod_axis(Columnwise)], [[8, 6, 10], [10, 4, 18]].map($vector));
        let a = $matrix([[1i64, 2], [3, 4]]);
        assert_eq!((a.sum(), a.prod(), a.min(), a.max()), (10, 24, 1, 4));
        let a = $matrix([[1i64, 0, 2], [1, 3, 4]]);
        let columns = [a.sum_axis(Columnwise), a.prod_axis(Columnwise), a.min_axis(Columnwise), a.max_axis(Columnwise)];
        assert_eq!(columns, [[2, 3, 6], [1, 0, 8], [1, 0, 2], [1, 3, 4]].map($vector));
        let rows = [a.sum_axis(Rowwise), a.prod_axis(Rowwise), a.min_axis(Rowwise), a.max_axis(Rowwise)];
        assert_eq!(rows, [[3, 8], [0, 12], [0, 1], [2, 4]].map($vector));
    };
}

#[test]
fn the_worked_examples_hold_for_tensors_and_fixed_sizes() {
    worked_examples!(Vector, Matrix);
    worked_examples!(|values| Tensor::from(Vector(values)), |rows| Tensor::from(Matrix(rows)));
    assert_eq!(tensor![[1i64, 0, 2], [1, 3, 4]].sum_axis(Axes::keep(Rowwise)), tensor![[3], [8]]);
}
