//! Programs in index notation, and their schedules.

use crate::{check, interpreter, json};

#[test]
fn notation_types_and_semirings_reach_the_kernels() {
    check(
        r#"
        contract("c[j, i] = a[i, k] * b[j, k]", T, T[:1]) => [[14, 32]]
        contract("c[i, t:2] = a[i, 2*t - 1 + k] * w[k]", T, [1, 10]) => [[10, 32], [40, 65]]
        contract("c[i, t:2] = a[i, 2*t - 1 + k] * w[k]", T, [0, 0], semiring="min.+") => [[1, 2], [4, 5]]
        contract("c[i, t:2] = a[i, 2*t - 1 + k] * w[k]", T, [0, 0], semiring="plus.pair") => [[1, 2], [1, 2]]
        contract("c[i] = relu(a[i, k] * w[k] + b[i])", T, [1, 1, 1], [-7, 1]) => [0.0, 16.0]
        contract("c[i] = a[i, k] * w[k]", T, [1j, 0, 1], interpret=True) => [[3.0, 1.0], [6.0, 4.0]]
        p = "c[i] = a[i, k] * w[k]"; contract(p, T, T[0], schedule=schedules(p, T, T[0])[-1]) => [14, 32]
        "#,
    );
}

#[test]
fn the_schedule_that_is_given_is_the_one_that_is_printed() {
    let source = r#"loop_tree("c[i, j] = a[i, k] * b[k, j]", T, T.T, semiring="min.+",
        schedule="v1 direct lanes=right tile=1x1 block=2x2x1 outer=rows inner=rows parallel=0 pack=cols")"#;
    let tree = json(&mut interpreter(), source).unwrap();
    assert!(tree.contains("produce b.packed") && tree.contains("for (k, 0, 3)") && tree.contains("min(c["), "{tree}");
}

#[test]
fn misuse_is_explained() {
    let mut interpreter = interpreter();
    for (source, message) in [
        (r#"contract("c[i] = a[i, k] * w[k]", T)"#, "reads 2 arrays"),
        (r#"contract("c[i] = a[i, k] * w[k]")"#, "reads 2 arrays"),
        (r#"contract("c[t] = a[t + k] * w[k]", T[0], T[0])"#, "t:LENGTH"),
        (r#"contract("c[i] = a[i, k] * w[k]", T, T[0], schedule="fast")"#, "is not a schedule"),
        (
            r#"loop_tree("c[i] = a[i, k] * w[k]", T, T[0], schedule="v1 qast bi=1 bo=1 bw=1 unroll_kw=true")"#,
            "not valid",
        ),
        (r#"schedules("c[i] = a[i, k] * w[k]", T, T[0], space="qast")"#, "two-dimensional convolution"),
        (r#"contract("c[i] = relu(a[i, k] * w[k])", T * 1j, T[0])"#, "not defined for complex128"),
    ] {
        let found = json(&mut interpreter, source).unwrap_err().to_string();
        assert!(found.contains(message), "{source}: {found}");
    }
}
