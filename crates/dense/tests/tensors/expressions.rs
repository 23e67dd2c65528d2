//! Fused element-wise expressions, typed and built at run time.

use fastrand::Rng;
use semilink::op::{BinaryOp, Plus};
use semilink::{Cancellation, Context, Error, ResourceError, Tensor, tensor};
use semilink_program::AnyTensor;
use semilink_program::formula::{BinaryKind, Formula, UnaryKind};

use crate::support::{cells, on_every_machine, random_shape, random_view};

/// `shape` with some leading axes dropped and some others of length 1.
fn broadcastable(rng: &mut Rng, shape: &[usize]) -> Vec<usize> {
    let dropped = if rng.bool() { 0 } else { rng.usize(..=shape.len()) };
    shape[dropped..].iter().map(|&side| if rng.u8(..4) == 0 { 1 } else { side }).collect()
}

#[test]
fn typed_and_run_time_expressions_match_the_plain_loop_on_any_strides() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..150 {
        let shape = random_shape(&mut rng, 50_000);
        let [a, b, c] = [shape.clone(), broadcastable(&mut rng, &shape), broadcastable(&mut rng, &shape)]
            .map(|shape| random_view(&mut rng, &shape, |rng| rng.f32() - 0.5));
        let [x, y, z] = [&a, &b, &c].map(|operand| operand.broadcast_to(&shape).to_vec());
        let plain = Tensor::from_vec(&shape, (0..x.len()).map(|i| (x[i] * y[i] + z[i]).max(0.0) - y[i]).collect());

        let run_time = || {
            let [a, b, c] = [&a, &b, &c].map(|operand| Formula::from(AnyTensor::from(operand.as_strided().clone())));
            let sum = a.binary(BinaryKind::Multiply, b.clone())?.binary(BinaryKind::Add, c)?;
            sum.unary(UnaryKind::Relu)?.binary(BinaryKind::Subtract, b)?.evaluate()?.to_typed::<f32>()
        };
        let both = || [((&a * &b + &c).relu() - &b).eval(), Tensor::from_strided(run_time().unwrap())];
        on_every_machine(|| assert!(both().iter().all(|result| *result == plain), "{shape:?}"), |()| String::new());
    }
}

#[test]
fn a_long_run_time_expression_is_cut_into_passes() {
    let ones = Formula::from(AnyTensor::from(Tensor::<i64>::ones([40]).as_strided().clone()));
    let total = (0..20_000).fold(ones.clone(), |total, _| total.binary(BinaryKind::Add, ones.clone()).unwrap());
    let doubled = (0..40).fold(total, |value, _| value.clone().binary(BinaryKind::Add, value).unwrap());
    assert_eq!(doubled.evaluate().unwrap().to_typed::<i64>().unwrap().buffer()[..], [20_001 << 40; 40]);
}

#[test]
fn nan_propagates_wherever_it_sits() {
    for place in 0..40 {
        let values = Tensor::from_fn([40], |i| if i[0] == place { f64::NAN } else { -1.0 });
        let zeros = Tensor::<f64>::zeros([40]);
        let results = || [values.relu().eval(), values.maximum(&zeros).eval(), zeros.minimum(values.abs()).eval()];
        for result in on_every_machine(results, |results| results.iter().map(cells).collect::<String>()) {
            assert!(result.iter().enumerate().all(|(i, value)| if i == place {
                value.is_nan()
            } else {
                *value == 0.0
            }));
        }
    }
}

#[test]
fn integers_wrap_and_divide_to_floats() {
    let a = Tensor::from(vec![i32::MAX, -7]);
    assert_eq!((&a + 1).eval().to_vec(), [i32::MIN, -6]);
    assert_eq!((&a / 2).eval().to_vec(), [1_073_741_823.5, -3.5]);
    assert_eq!((10 - a.cast::<i64>()).eval().to_vec(), [-2_147_483_637i64, 17]);
}

#[test]
fn only_an_unshared_operand_gives_up_its_buffer() {
    let address = |tensor: &Tensor<f64>| tensor.as_slice().unwrap().as_ptr();
    let a = Tensor::<f64>::ones([5000]);
    let doubled = (a.clone() * 2.0).eval();
    assert_eq!((a.sum(), doubled.sum()), (5000.0, 10_000.0));

    let before = address(&doubled);
    let mut result = (doubled + &a).eval();
    assert_eq!((address(&result), result.sum()), (before, 15_000.0));
    (&a * 4.0).eval_into(&mut result);
    assert_eq!((address(&result), result.sum()), (before, 20_000.0));

    let kept = result.clone();
    (&a * 5.0).eval_into(&mut result);
    assert_eq!((kept.sum(), result.sum()), (20_000.0, 25_000.0));
}

#[test]
fn a_result_never_overwrites_what_it_still_reads() {
    let mut a = Tensor::from_fn([50, 50], |i| (i[0] * 50 + i[1]) as i32);
    let expected = Tensor::from_fn([50, 50], |i| 51 * (i[0] + i[1]) as i32);
    let transposed = a.transpose();
    assert_eq!((a.clone() + transposed).eval(), expected);
    (&a + a.transpose()).eval_into(&mut a);
    assert_eq!(a, expected);
}

#[test]
fn an_expression_does_not_see_a_later_write() {
    let mut a = Tensor::from(vec![1, 2]);
    let doubled = &a * 2;
    a[[0]] = 100;
    assert_eq!(doubled.eval().to_vec(), [2, 4]);
}

#[test]
fn closures_work_on_any_type() {
    let words = Tensor::from_fn([40, 30], |i| format!("{}", i[0] * i[1]));
    let joined =
        words.transpose().zip(Tensor::from(vec!['!'; 40]), |word: String, mark| format!("{word}{mark}")).eval();
    assert_eq!(joined, Tensor::from_fn([30, 40], |i| format!("{}!", i[0] * i[1])));
    assert_eq!(words.map(|word| word.len()).max(), 4);
}

#[test]
fn an_operator_may_override_its_lane_method() {
    struct Marked;
    impl BinaryOp<i32> for Marked {
        type Output = bool;

        fn apply(&self, _: i32, _: i32) -> bool {
            false
        }

        fn apply_lanes<const N: usize>(&self, _: [i32; N], _: [i32; N]) -> [bool; N] {
            [true; N]
        }
    }
    assert_eq!(Tensor::<i32>::zeros([67]).zip(0, Marked).eval().sum(), 64);
}

#[test]
fn failures_are_errors() {
    let (a, b) = (Tensor::<f32>::zeros([2, 3]), Tensor::<f32>::zeros([2]));
    assert_eq!(a.try_zip(&b, Plus).unwrap_err().to_string(), "`+`: shapes (2, 3) and (2,) do not match");
    let switch = Cancellation::new();
    switch.cancel();
    let cancelled = Context::default().with_cancellation(switch).run(|| (&a + 1.0).try_eval());
    assert_eq!(cancelled, Err(Error::Resource(ResourceError::Cancelled)));
}

#[test]
fn union_and_intersect_broadcast_and_name_their_errors() {
    let (a, b) = (tensor![[1i32, 0], [3, 4]], tensor![10i32, 20]);
    assert_eq!(a.union(&b, Plus), tensor![[11, 20], [13, 24]]);
    assert_eq!(
        a.intersect(&tensor![true, false], |a: i32, keep: bool| keep && a > 1).to_vec(),
        [false, false, true, false]
    );
    let wrong = tensor![1i32, 2, 3];
    assert_eq!(a.try_union(&wrong, Plus).unwrap_err().to_string(), "`union`: shapes (2, 2) and (3,) do not match");
    assert!(a.try_intersect(&wrong, Plus).unwrap_err().to_string().starts_with("`intersect`"));
}

#[test]
fn an_expression_prints_its_shape_whatever_its_operators() {
    assert_eq!(format!("{:?}", tensor![[1i32, 2]].map(|value| value + 1)), "Expr { shape: [1, 2], .. }");
}

#[test]
fn comparisons_choose_and_clip() {
    let (a, b) =
        (Tensor::from_fn([3, 40], |i| (i[0] * 40 + i[1]) as f32 - 60.0), Tensor::from_fn([40], |i| i[0] as f32));
    let plain = |f: &dyn Fn(f32, f32) -> f32| Tensor::from_fn([3, 40], |i| f(a[[i[0], i[1]]], b[[i[1]]]));
    let chosen = on_every_machine(|| (a.less(&b) ^ !a.greater_equal(-9.0)).if_else(&b, -&a).eval(), cells);
    assert_eq!(chosen, plain(&|a, b| if (a < b) != (a < -9.0) { b } else { -a }));
    assert_eq!(a.clip(-5.0, &b).eval(), plain(&|a, b| a.clamp(-5.0, b)));
    assert!(Tensor::from(vec![f32::NAN]).clip(0.0, 1.0).is_nan().all());
    let error = a.equal(0.0).try_if_else(&b, b.slice(..2)).unwrap_err();
    assert_eq!(error.to_string(), "`if_else`: shapes (3, 40) and (2,) do not match");
}

#[test]
fn an_operand_that_lies_across_the_others_is_read_in_tiles() {
    let a = Tensor::from_fn([333, 700], |i| (i[0] * 700 + i[1]) as i32);
    let b = Tensor::from_fn([700, 333], |i| (i[1] * 700 + i[0]) as i32).transpose();
    assert_eq!(on_every_machine(|| (&a + &b).eval(), cells), (&a * 2).eval());
}
