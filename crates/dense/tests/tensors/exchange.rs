//! The `serde` and `ndarray` features.

use fastrand::Rng;
use ndarray::{Array, ArrayD, ArrayViewD, s};
use semilink::{Complex, Tensor, tensor};

use crate::support::{random_shape, random_view};

#[test]
fn the_stored_format_stays_readable() {
    let stored = include_str!("tensor-format-1.json").trim_end();
    let t = tensor![[1.0, 4.0], [2.5, 5.0], [-3.0, 6.0]].transpose();
    assert_eq!(serde_json::from_str::<Tensor<f64>>(stored).unwrap(), t);
    assert_eq!(serde_json::to_string(&t).unwrap(), stored);
    let scalar = Tensor::full([], Complex::new(1.0, -2.0));
    assert_eq!(serde_json::from_value::<Tensor<Complex<f64>>>(serde_json::to_value(&scalar).unwrap()).unwrap(), scalar);
}

#[test]
fn a_bad_stored_tensor_is_an_error() {
    for (text, message) in [
        (r#"{"version": 2, "shape": "new"}"#, "format version 2"),
        (r#"{"shape": [1], "data": [1]}"#, "missing field `version`"),
        (r#"{"version": 1, "shape": [2, 2], "data": [1]}"#, "cannot arrange 1 values in shape (2, 2)"),
        (r#"{"version": 1, "shape": [4294967296, 4294967296], "data": []}"#, "too large"),
        (r#"{"version": 1, "shape": [-1], "data": [1]}"#, "invalid value"),
    ] {
        let error = serde_json::from_str::<Tensor<i32>>(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn any_tensor_is_seen_by_ndarray_where_it_lies() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..200 {
        let shape = random_shape(&mut rng, 2000);
        let t = random_view(&mut rng, &shape, |rng| rng.i32(..));
        let t = if rng.bool() { t.broadcast_to([&[2], &shape[..]].concat()) } else { t };
        let view = ArrayViewD::from(&t);
        assert!(view.shape() == t.shape() && view.iter().map(std::ptr::from_ref).eq(t.iter().map(std::ptr::from_ref)));
        assert_eq!(Tensor::from(view), t);
        assert_eq!(Tensor::from(ArrayD::from(t.clone())), t);
    }
}

#[test]
fn an_owned_array_gives_up_its_memory() {
    let array = Array::from_shape_fn((4, 5), |(row, col)| 10 * row + col).slice_move(s![1..;-2, 2..4]).reversed_axes();
    let first = array.as_ptr();
    let t = Tensor::from(array);
    assert_eq!((&t, std::ptr::from_ref(&t[[0, 0]])), (&tensor![[32, 12], [33, 13]], first));
}
