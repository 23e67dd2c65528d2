//! Pooling and folding: their types and arguments.

use crate::{check, interpreter, json};

#[test]
fn options_and_types_reach_the_kernels() {
    check(
        r#"
        max_pool2d(T[None], 2, 1) => [[[5, 6]]]
        max_pool2d(-T[None], (1, 2), padding=[0, 1]) => [[[-1, -2], [-4, -5]]]
        max_pool2d(T[:, :, None], (2, 1), layout="NHWC") => [[[4], [5], [6]]]
        max_pool2d(T[None] > 5, (1, 3)) => [[[false], [true]]]
        max_pool2d([[[2**62 + 1, 2**62]]], (1, 2)) => [[[4611686018427387905]]]
        avg_pool2d(T[None], 2, padding=1) => [[[0.25, 1.25], [1.0, 2.75]]]
        avg_pool2d(T[None], 2, padding=1, count_include_pad=False) => [[[1.0, 2.5], [4.0, 5.5]]]
        fold_batch_norm(T, 1, 3, [2, 4], 10, bias=[1, 2], epsilon=1) => [[[1.0, 2.0, 3.0], [8.0, 10.0, 12.0]], [10.0, 12.0]]
        "#,
    );
}

#[test]
fn misuse_is_explained() {
    let mut interpreter = interpreter();
    for (source, message) in [
        ("max_pool2d(T[None], [1, 1, 1])", "`size` is a number or a pair"),
        ("max_pool2d(T[None], None)", "expected a number or a pair"),
        ("max_pool2d(T[None], 1, padding=-1)", "0 or more"),
        (r#"max_pool2d(T[None], 1, layout="CHW")"#, "not a choice"),
        ("max_pool2d(T[None] * 1j, 1)", "not defined for complex128"),
        ("avg_pool2d(T, 1)", "three axes"),
        ("fold_batch_norm(T, 1j, 1)", "not defined for complex128"),
        ("fold_batch_norm(1, 0, 1)", "weights with an axis"),
    ] {
        let found = json(&mut interpreter, source).unwrap_err().to_string();
        assert!(found.contains(message), "{source}: {found}");
    }
}
