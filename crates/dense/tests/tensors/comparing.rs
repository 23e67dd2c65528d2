//! Finding where two tensors differ.

use std::panic::{UnwindSafe, catch_unwind};

use fastrand::Rng;
use semilink::{Complex, Mismatch, Number, Tensor, Tolerance, assert_close};

use crate::support::{on_every_machine, random_shape, random_view};

fn matches<T: Number>(found: T, expected: T, tolerance: Tolerance) -> bool {
    Tensor::from(vec![found]).first_mismatch(&vec![expected].into(), tolerance).is_none()
}

fn panic_message(work: impl FnOnce() + UnwindSafe) -> String {
    *catch_unwind(work).unwrap_err().downcast().unwrap()
}

#[test]
fn the_report_matches_the_plain_loop_on_any_strides() {
    let (mut rng, mut differing) = (Rng::with_seed(1), 0);
    for _ in 0..300 {
        let (shape, rarity) = (random_shape(&mut rng, 100_000), [2, 100, 20_000][rng.usize(..3)]);
        let value = |rng: &mut Rng| if rng.u32(..rarity) == 0 { rng.i32(-4..=4) } else { 0 };
        let (a, b) = (random_view(&mut rng, &shape, value), random_view(&mut rng, &shape, value));
        let mut plain = Vec::new();
        Tensor::from_fn(&shape, |index| {
            let (x, y) = (*a.try_get(index).unwrap(), *b.try_get(index).unwrap());
            plain.extend((x != y).then(|| (index.to_vec(), x, y)));
        });
        let compare = || (a.all_equal(&b), a.first_mismatch(&b, Tolerance::EXACT));
        let (all_equal, mismatch) = on_every_machine(compare, |outcome| format!("{outcome:?}"));
        assert_eq!((all_equal, mismatch.is_none()), (plain.is_empty(), plain.is_empty()));
        if let Some(Mismatch::Values { index, found, expected, count, greatest_difference, greatest_index, .. }) =
            mismatch
        {
            assert_eq!((&(index, found, expected), count), (&plain[0], plain.len()));
            let (index, x, y) = plain.iter().min_by_key(|(_, x, y)| -(x - y).abs()).unwrap();
            assert_eq!((&greatest_index, greatest_difference), (index, f64::from(x - y).abs()));
            differing += 1;
        }
    }
    assert!((50..250).contains(&differing), "{differing}");
}

#[test]
fn nan_and_infinities_match_only_themselves() {
    let values = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0];
    for tolerance in [Tolerance::EXACT, Tolerance::new(f64::MAX, f64::MAX)] {
        for (i, j) in (0..16).map(|pair| (pair / 4, pair % 4)) {
            assert_eq!(matches(values[i], values[j], tolerance), i == j);
            assert_eq!(matches(Complex::new(1.0, values[i]), Complex::new(1.0, values[j]), tolerance), i == j);
        }
    }
    assert!(matches(0.0, -0.0, Tolerance::EXACT));
    let mismatch = Tensor::from(vec![f64::INFINITY, f64::NAN]).first_mismatch(&Tensor::zeros([2]), Tolerance::EXACT);
    assert!(mismatch.unwrap().to_string().ends_with("greatest difference NaN at [1]"));
}

#[test]
fn the_tolerance_is_inclusive_and_relative_to_the_expected_value() {
    assert!(matches(4.0, 8.0, Tolerance::new(0.5, 0.0)) && !matches(8.0, 4.0, Tolerance::new(0.5, 0.0)));
    assert!(matches(8.0, 4.0, Tolerance::new(0.5, 2.0)));
    let (found, expected) = (Complex::new(3.0f32, 14.0), Complex::new(0.0, 10.0));
    assert!(matches(found, expected, Tolerance::new(0.5, 0.0)) && !matches(found, expected, Tolerance::new(0.0, 4.9)));
    assert!([-1.0, f64::NAN, f64::INFINITY].iter().all(|&part| Tolerance::try_new(0.0, part).is_err()));
}

#[test]
fn large_integers_are_not_rounded() {
    let one = Tolerance::new(0.0, 1.0);
    for base in [1 << 53, i64::MAX - 2, i64::MIN] {
        assert!(matches(base + 1, base + 1, Tolerance::EXACT) && !matches(base + 1, base, Tolerance::EXACT));
        assert!(matches(base + 1, base, one) && !matches(base + 2, base, one));
    }
    assert!(!matches(u64::MAX, u64::MAX - 1, Tolerance::EXACT) && !matches(i64::MAX, i64::MIN, one));
}

#[test]
fn different_shapes_are_a_mismatch_even_if_they_broadcast() {
    let (row, matrix) = (Tensor::<f64>::ones([3]), Tensor::ones([1, 3]));
    let mismatch = row.first_mismatch(&matrix, Tolerance::EXACT).unwrap();
    assert_eq!(mismatch.to_string(), "the shapes differ: found (3,), expected (1, 3)");
    assert!(!row.all_equal(&matrix));
}

#[test]
fn the_assertion_suits_the_type_and_only_borrows() {
    let x = Tensor::from(vec![1.0f32, 2.0]);
    assert_close!(&x * 1.000_001, x);
    assert_close!(x, [1.0, 2.5], atol = 0.5, rtol = 0, input = [true, false],);
    assert_close!(&x, x);
    assert_eq!(
        panic_message(|| assert_close!(1.000_001, 1.0, atol = 0)),
        "not close (rtol 1e-9, atol 0.0): found 1.000001, expected 1.0; difference 9.999999999177334e-7"
    );
    assert!(panic_message(|| assert_close!(i64::MAX, i64::MAX - 1)).ends_with("difference 1.0"));
    let message = panic_message(|| assert_close!([1, 2], [1, 3], input = [0; 3]));
    assert!(message.contains("first at [1]") && message.ends_with("shapes (3,) and (2,) do not match"), "{message}");
}

fn activations() -> Tensor<f32> {
    Tensor::from_vec([2, 3], vec![1.5, -2.0, 0.0, -0.5, 3.0, -7.0])
}

/// A copy of `x`, with `rule` applied in two plain loops.
fn by_loops(x: &Tensor<f32>, rule: fn(f32) -> f32) -> Tensor<f32> {
    let mut copy = x.clone();
    for i in 0..x.shape()[0] {
        for j in 0..x.shape()[1] {
            copy[[i, j]] = rule(copy[[i, j]]);
        }
    }
    copy
}

#[test]
fn relu_treats_each_entry_alone_and_leaves_its_input() {
    let x = activations();
    let y = x.relu().eval();
    assert_eq!(y.to_vec(), [1.5, 0.0, 0.0, 0.0, 3.0, 0.0]);
    assert!(y.all_equal(&by_loops(&x, |value| value.max(0.0))) && x.all_equal(&activations()));
    for (i, j) in (0..6).map(|cell| (cell / 3, cell % 3)) {
        let mut changed = x.clone();
        changed[[i, j]] = 9.0;
        let mismatch = changed.relu().eval().first_mismatch(&y, Tolerance::EXACT);
        assert!(matches!(mismatch, Some(Mismatch::Values { index, count: 1, .. }) if index == [i, j]));
    }
}

#[test]
fn a_fault_in_relu_is_found_by_position_with_its_input() {
    let message = panic_message(|| {
        let x = activations();
        assert_close!(by_loops(&x, |value| if value < -1.0 { 0.0 } else { value }), x.relu(), input = x);
    });
    assert_eq!(
        message,
        "not close (rtol 1e-5, atol 1e-6): 1 of 6 cells differs; first at [1, 0]: found -0.5, expected 0.0, \
         input -0.5; greatest difference 0.5 at [1, 0]"
    );
}
