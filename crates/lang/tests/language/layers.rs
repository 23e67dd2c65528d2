//! Convolutions and linear layers: their types and arguments.

use crate::{check, interpreter, json};

#[test]
fn options_and_types_reach_the_kernels() {
    check(
        r#"
        conv2d(T[None], [[[[1, 10]]]]) => [[[21, 32], [54, 65]]]
        conv2d(T[None], [[[[1, 10]]]], (2, 1), (0, 1), (1, 2)) => [[[20, 31, 2]]]
        conv2d(T[:, None], [[[[1]]], [[[-1]]]], groups=2) => [[[1, 2, 3]], [[-4, -5, -6]]]
        conv2d(T[None], [[[[1]], [[10]], [[100]]]], layout="NHWC") => [[[321], [654]]]
        conv2d(T[None], [[[[0, 0]]]], padding=(0, 1), semiring="max.+") => [[[1, 2, 3, 3], [4, 5, 6, 6]]]
        conv2d(T[None] > 4, [[[[True, True]]]], semiring="or.and") => [[[false, false], [true, true]]]
        conv2d(T[None], [[[[1]]]], bias=[-7], residual=T[None], relu=True) => [[[0.0, 0.0, 0.0], [1.0, 3.0, 5.0]]]
        conv2d(T[None], [[[[7, 0]]]], padding=(0, 1), semiring="plus.pair") => [[[1, 2, 2, 1], [1, 2, 2, 1]]]
        linear(T, [[1, 0, -1]]) => [[-2], [-2]]
        linear(T[0], T, [0.5, -40], relu=True) => [14.5, 0.0]
        T[:, None] @ T[:, :, None] => [[[14]], [[77]]]
        "#,
    );
}

#[test]
fn misuse_is_explained() {
    let mut interpreter = interpreter();
    for (source, message) in [
        ("conv2d(T, [[[[1]]]])", "a batch of images, or one image"),
        ("conv2d(T[None], T)", "out channels, in channels / groups"),
        ("conv2d(T[None], [[[[1]]]], 0)", "stride must be from 1"),
        ("conv2d(T[:, None], [[[[1]]]])", "have 2 channels"),
        ("conv2d(T[None], ones((1, 1, 3, 3)))", "the padded image has only 2 x 3"),
        ("conv2d(T[None], [[[[1]]]], bias=[1, 2])", "the bias has shape"),
        ("conv2d(T[None] * 1j, [[[[1]]]], relu=True)", "not defined for complex128"),
        ("conv2d(T[None], [[[[1]]]], padding=2**30, dilation=2**30, stride=2**30)", "with its padding"),
        ("linear(T, T.T)", "need a last axis of length 2"),
    ] {
        let found = json(&mut interpreter, source).unwrap_err().to_string();
        assert!(found.contains(message), "{source}: {found}");
    }
}
