//! `einsum` and `tensordot`: their types, semirings and arguments.

use crate::{check, interpreter, json};

#[test]
fn every_semiring_agrees_with_products_and_reductions() {
    let mut interpreter = interpreter();
    for name in ["+.*", "min.+", "max.+", "min.*", "max.*", "max.min", "min.max", "or.and", "any.pair"] {
        for dtype in ["bool", "int32", "int64", "float32", "float64"] {
            let mut run = |source: &str| {
                json(&mut interpreter, &format!("s = {name:?}; a = astype(T % 4, {dtype:?}); {source}")).unwrap()
            };
            let chain = "matmul(matmul(a, a.T, s), a, s)";
            assert_eq!(run(r#"einsum("ij,kj,kl", a, a, a, semiring=s)"#), run(chain), "{name} {dtype}");
            assert_eq!(run("tensordot(a, a, (1, -1), s)"), run("matmul(a, a.T, s)"), "{name} {dtype}");
            // The first sums `i` before it multiplies.
            let summed = r#"einsum("ik->k", matmul(a, a.T, s), semiring=s)"#;
            assert_eq!(run(r#"einsum("ij,kj->k", a, a, semiring=s)"#), run(summed), "{name} {dtype}");
        }
    }
}

#[test]
fn values_and_types_follow_the_rules_of_meaning() {
    check(
        r#"
        einsum("ij->j", T) => [5, 7, 9]
        einsum("ij->j", T, semiring="min.max") => [1, 2, 3]
        einsum("ij->i", T, semiring="max.+") => [3, 6]
        einsum("ij->i", T > 5, semiring="or.and") => [false, true]
        einsum("ij->", T > 2) => 4
        einsum("ij,kj,kl->i", T, T, 0 * T, semiring="plus.pair") => [18, 18]
        einsum("i,i", [1j, 2], [1j, 1]) => [1.0, 0.0]
        einsum(",", 2, 3) => 6
        einsum("i,->i", astype([16777216], "float32"), 1.0, semiring="min.+") == 16777216 => [true]
        einsum("i,->i", astype([1], "int32"), 2**40, semiring="min.max") => [1099511627776]
        einsum("i,i->i", astype([2147483647], "int32"), [0.5], semiring="min.+") => ["Infinity"]
        einsum("i->", [2**62, 2**62, 2**62, 2**62, 5]) => 5
        einsum("i->", [1, nan], semiring="min.+") => "NaN"
        einsum("ij->i", zeros((2, 0)), semiring="min.+") => ["Infinity", "Infinity"]
        einsum("i,j->", [-3, 1], [-2, 1], semiring="max.*") => 6
        einsum_path("i,j->", [3, 1, 1], [2, 1, 1], semiring="max.*")["cost"] => 7.0
        tensordot(T, T) => 91
        shape(tensordot(T, T, 0)) => [2, 3, 2, 3]
        tensordot(T, T.T, ([0, 1], [1, 0])) => 91
        "#,
    );
}

#[test]
fn misuse_is_explained() {
    let mut interpreter = interpreter();
    for (source, message) in [
        ("einsum()", "needs the argument `spec`"),
        ("einsum(T, T)", "expected text in quotes"),
        (r#"einsum("ij")"#, "is for 1 operand, but got 0"),
        (r#"einsum("ij", operands=T)"#, "no parameter `operands`"),
        (r#"einsum("ij", semiring="+.*", T)"#, "without a name follows"),
        (r#"einsum("ij", S)"#, "expected a tensor"),
        (r#"einsum("i", [1j], semiring="min.+")"#, "not defined for complex128"),
        (r#"einsum("ij", T, semiring="union.intersect")"#, "not defined for int64"),
        ("tensordot(T, T, [0, 1, 2])", "or a pair"),
        ("tensordot(T, T, -1)", "0 or more"),
    ] {
        let found = json(&mut interpreter, source).unwrap_err().to_string();
        assert!(found.contains(message), "{source}: {found}");
    }
}
