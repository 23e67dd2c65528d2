//! The dense product, under every semiring.

use std::fmt::Debug;
use std::sync::Arc;

use fastrand::Rng;
use semilink::op::{Max, Plus};
use semilink::semiring::*;
use semilink::{Complex, Context, Element, Extended, Semiring, Set, Tensor};

use crate::support::{cells, on_every_machine, random_view, small};

fn plain<T: Element, S: Semiring<T>>(a: &Tensor<T>, b: &Tensor<T>, ring: &S) -> Tensor<S::Output> {
    let (depth, cols, left, right) = (a.shape()[1], b.shape()[1], a.to_vec(), b.to_vec());
    Tensor::from_fn([a.shape()[0], cols], |cell| {
        let terms = (0..depth).map(|k| ring.mul(left[cell[0] * depth + k].clone(), right[k * cols + cell[1]].clone()));
        terms.reduce(|sum, term| ring.add(sum, term)).unwrap_or_else(|| ring.zero())
    })
}

/// The values must be exact in any order of addition.
fn check<T: Element, S: Semiring<T, Output: Debug> + Copy>(ring: S, rounds: usize, value: impl Fn(&mut Rng) -> T) {
    const SIDES: [usize; 12] = [0, 1, 1, 2, 5, 6, 7, 16, 17, 31, 65, 100];
    // The sign of a zero depends on the order of the terms.
    let print = |product: &Tensor<S::Output>| cells(product).replace("-0.0", "0.0");
    let mut rng = Rng::with_seed(5);
    for _ in 0..rounds {
        let [rows, depth, cols] = [(); 3].map(|()| SIDES[rng.usize(..SIDES.len())]);
        let (a, b) = (random_view(&mut rng, &[rows, depth], &value), random_view(&mut rng, &[depth, cols], &value));
        let expected = print(&plain(&a, &b, &ring));
        assert_eq!(print(&on_every_machine(|| a.matmul(&b, ring), print)), expected, "{rows} x {depth} x {cols}");
    }
}

/// Rare enough that some panels have none, and go to the quick tiles.
fn with_specials(rng: &mut Rng) -> f32 {
    match rng.u16(..1500) {
        0 => f32::NAN,
        1..4 => f32::INFINITY,
        4..7 => f32::NEG_INFINITY,
        _ => small(rng),
    }
}

#[test]
fn arithmetic_products_match_the_plain_loop() {
    check(PlusTimes, 80, with_specials);
    check(PlusTimes, 40, |rng| f64::from(with_specials(rng)));
    check(PlusTimes, 20, |rng| rng.i32(..));
    check(PlusTimes, 10, Rng::bool);
    check(PlusTimes, 10, |rng| Complex::new(f64::from(small(rng)), f64::from(small(rng))));
}

#[test]
fn tropical_products_match_the_plain_loop() {
    let mostly_positive =
        |rng: &mut Rng| if rng.u8(..250) == 0 { with_specials(rng) } else { with_specials(rng).abs() };
    check(MinPlus, 60, with_specials);
    check(MaxPlus, 30, |rng| f64::from(with_specials(rng)));
    check(MinTimes, 30, mostly_positive);
    check(MaxTimes, 30, with_specials);
    check(MaxMin, 30, with_specials);
    check(MinMax, 30, with_specials);
    check(MinPlus, 20, |rng| if rng.bool() { i32::MAX } else { rng.i32(..) });
}

#[test]
fn products_on_truth_text_and_sets_match_the_plain_loop() {
    check(OrAnd, 20, |rng| rng.u8(..8) == 0);
    check(PlusPair, 10, small);
    check(MaxMin, 10, |rng| Extended::Value(Arc::<str>::from(rng.lowercase().to_string())));
    check(UnionIntersect, 6, |rng| Set::from([rng.u8(..30), rng.u8(..30)]));
    check(CustomSemiring::new(Max, Plus), 20, |rng| rng.i16(-100..100));
}

#[test]
fn values_that_need_dropping_are_dropped_once() {
    struct KeepOne(Arc<()>);
    impl Semiring<Arc<()>> for KeepOne {
        type Output = Arc<()>;

        fn zero(&self) -> Arc<()> {
            self.0.clone()
        }

        fn add(&self, left: Arc<()>, _: Arc<()>) -> Arc<()> {
            left
        }

        fn mul(&self, left: Arc<()>, _: Arc<()>) -> Arc<()> {
            left
        }
    }
    let token = Arc::new(());
    let (a, b) = (Tensor::full([1100, 13], token.clone()), Tensor::full([1100, 5], token.clone()));
    let product = a.transpose().matmul(&b, KeepOne(token.clone()));
    drop((a, b));
    assert_eq!(Arc::strong_count(&token), 1 + product.len());
}

#[test]
fn a_large_product_has_the_same_bits_on_any_number_of_threads() {
    let mut rng = Rng::with_seed(6);
    for [rows, depth, cols] in [[130, 1100, 270], [7, 600, 900], [900, 700, 1], [1, 700, 5000]] {
        let (a, b) = (Tensor::from_fn([rows, depth], |_| rng.f32()), Tensor::from_fn([depth, cols], |_| rng.f32()));
        let on = |threads| Context::default().with_threads(threads).run(|| a.matmul(&b, PlusTimes));
        let exact = plain(&a.cast::<f64>().eval(), &b.cast::<f64>().eval(), &PlusTimes);
        assert!(on(1) == on(2) && on(1) == on(5), "{rows} x {depth} x {cols}");
        assert!(((on(2).cast::<f64>() - &exact) / &exact).abs().max() < 1e-5, "{rows} x {depth} x {cols}");
    }
}

#[test]
fn a_vector_loses_its_axis() {
    let (m, v) = (Tensor::from_vec([2, 2], vec![1.0, 2.0, 3.0, 4.0]), Tensor::from(vec![1.0, 10.0]));
    assert_eq!(m.matmul(&v, PlusTimes), Tensor::from(vec![21.0, 43.0]));
    assert_eq!(v.matmul(&m, MinPlus), Tensor::from(vec![2.0, 3.0]));
    assert_eq!(v.matmul(&v, PlusTimes), Tensor::full([], 101.0));
    let error = m.try_matmul(&Tensor::<f64>::zeros([3]), PlusTimes).unwrap_err();
    assert_eq!(error.to_string(), "cannot multiply shapes (2, 2) and (3,): the inner lengths differ");
}

#[test]
fn stacks_of_matrices_broadcast() {
    let mut rng = Rng::with_seed(7);
    let stacks: [[&[usize]; 3]; 5] =
        [[&[3], &[3], &[3]], [&[4], &[], &[4]], [&[], &[2], &[2]], [&[2, 1], &[37], &[2, 37]], [&[0], &[1], &[0]]];
    for ([left, right, both], [rows, depth, cols]) in
        stacks.into_iter().zip([[7, 5, 33], [2, 9, 4], [5, 1, 6], [2, 3, 2], [2; 3]])
    {
        let shape = |batch: &[usize], own: [usize; 2]| [batch, &own].concat();
        let a = random_view(&mut rng, &shape(left, [rows, depth]), small);
        let b = random_view(&mut rng, &shape(right, [depth, cols]), small);
        let matrices = |tensor: &Tensor<f32>, own: [usize; 2]| {
            let cells = tensor.broadcast_to(shape(both, own)).to_vec();
            cells.chunks(own[0] * own[1]).map(|cells| Tensor::from_vec(own, cells.to_vec())).collect::<Vec<_>>()
        };
        let pairs = matrices(&a, [rows, depth]).into_iter().zip(matrices(&b, [depth, cols]));
        let expected = pairs.flat_map(|(a, b)| plain(&a, &b, &MinPlus).to_vec()).collect();
        assert_eq!(a.matmul(&b, MinPlus), Tensor::from_vec(shape(both, [rows, cols]), expected));
    }
    let (stack, vector) = (Tensor::from_vec([2, 1, 2], vec![1.0, 2.0, 3.0, 4.0]), Tensor::from(vec![1.0, 10.0]));
    assert_eq!(stack.matmul(&vector, PlusTimes), Tensor::from_vec([2, 1], vec![21.0, 43.0]));
    assert!(stack.try_matmul(&Tensor::<f64>::zeros([3, 2, 1]), PlusTimes).is_err());
}
