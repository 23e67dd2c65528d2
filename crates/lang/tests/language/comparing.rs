//! Finding where two arrays differ.

use crate::check;

#[test]
fn number_types_mix_without_rounding() {
    check(
        r#"
        all_equal(T, T * 1.0), all_equal(T + 0j, T), all_equal(T > 0, T // T), all_equal(T, T + 1j) => [true, true, true, false]
        n = 9007199254740993; all_equal(n, n * 1.0), all_equal(n - 1, n * 1.0), all_equal(n, n - 1) => [false, true, false]
        x = array(0.1, "float32"); all_equal(x, 0.1), all_equal([x], [0.1]), assert_close([x], [0.1]) => [true, false, null]
        assert_close([array(0.1, "float32")], [0.1], rtol=0, atol=0) => error: not close (rtol 0.0, atol 0.0): 1 of 1 entry differs; first at [0]: found 0.10000000149011612, expected 0.1; greatest difference 1.4901161138336505e-9 at [0]
        assert_close(1.000001, 1) => error: not close (rtol 1e-9, atol 1e-12): found 1.000001, expected 1
        first_mismatch(T, T + 1, atol=1), first_mismatch(T, 2 * T, rtol=0.5) => [null, null]
        first_mismatch(T, T, rtol=-1) => error: `first_mismatch`: a tolerance must be finite and 0 or more, but it is -1
        "#,
    );
}

#[test]
fn only_the_functions_from_numpy_broadcast() {
    check(
        r#"
        all_equal([1, 1], 1), allclose([1, 1], 1), allclose(T, T[0]), allclose(S, S + 1e-9) => [false, true, false, true]
        first_mismatch(T, T[0]) => {"found_shape": [2, 3], "expected_shape": [3]}
        isclose(T, [1, 5, 7], atol=1) => [[true, false, false], [false, true, true]]
        allclose(nan, nan), allclose(nan, nan, equal_nan=True) => [false, true]
        allclose(S, T) => error: `allclose`: shapes (3, 3) and (2, 3) do not match
        "#,
    );
}

#[test]
fn an_entry_that_one_side_lacks_is_a_mismatch() {
    check(
        r#"
        first_mismatch(prune(Z), Z, atol=9) => {"index": [0, 0], "found": null, "expected": 0, "input": null, "count": 1, "total": 3, "greatest_difference": null, "greatest_index": null}
        first_mismatch(Z, S, input=S) => {"index": [0, 0], "found": 0, "expected": null, "input": null, "count": 4, "total": 4, "greatest_difference": 10.0, "greatest_index": [2, 0]}
        m = first_mismatch(prune(Z), S, input=[10, 20, 30]); m["index"], m["input"] => [[0, 1], 20]
        n = 9223372036854775807; first_mismatch(coo([n - 1, 5], shape=n), coo([5, 7], shape=n))["index"] => [7]
        first_mismatch(S, S[0]) => {"found_shape": [3, 3], "expected_shape": [3]}
        "#,
    );
}

#[test]
fn beside_a_tensor_an_absent_entry_is_zero() {
    check(
        r#"
        all_equal(dense(S), S), all_equal(Z, dense(Z)), all_equal(S[0], [0, 2, 0]), all_equal(S, dense(S).T) => [true, true, true, false]
        assert_close(dense(S, fill=1), S) => error: not close (rtol 0.0, atol 0.0): 6 of 9 entries differ; first at [0, 0]: found 1, expected no entry; greatest difference 1.0 at [0, 0]
        all_equal(K, dense(K)) => error: a keyed array cannot be combined with one that has no keys
        first_mismatch(S, S, input=T) => error: the input is a tensor of int64, shape (2, 3), which does not fit a sparse matrix of int64, shape (3, 3)
        "#,
    );
}

#[test]
fn keyed_arrays_of_any_values_are_compared_by_key() {
    check(
        r#"
        a = assoc(["x", "y"], values=[1, 2]); all_equal(a, assoc(["y", "x"], values=[2, 1])), all_equal(a, K) => [true, false]
        first_mismatch(a, assoc(["y", "z"], values=[1, 2]), input=a * 10) => {"index": ["x"], "found": 1, "expected": null, "input": 10, "count": 3, "total": 3, "greatest_difference": 1.0, "greatest_index": ["y"]}
        m = first_mismatch(K, F); m["index"], m["count"] == nnz(F) - nnz(K) => [["ABE", "ATL"], true]
        t = assoc(["x", "y"], values=["1", "2"]); all_equal(t, t), all_equal(t, astype(t, "set")), all_equal(t, a) => [true, true, false]
        assert_close(t, assoc(["x", "y"], values="1")) => error: not close (rtol 0.0, atol 0.0): 1 of 2 entries differs; first at ["y"]: found "2", expected "1"
        first_mismatch(t | assoc(["y"], values="3"), t)["found"] => ["2", "3"]
        all_equal(rows(a), ["x", "y"]), all_equal("x", "y") => [true, false]
        "#,
    );
}

#[test]
fn relu_is_checked_and_debugged_by_position() {
    check(
        r#"
        x = array([[1.5, -2, 0], [-0.5, 3, -7]]); relu(x) => [[1.5, 0.0, 0.0], [0.0, 3.0, 0.0]]
        y = x; y[y < 0] = 0; all_equal(y, relu(x)), x => [true, [[1.5, -2.0, 0.0], [-0.5, 3.0, -7.0]]]
        y = x; y[0, 1] = 9; m = first_mismatch(relu(y), relu(x)); m["index"], m["count"] => [[0, 1], 1]
        y = x; y[y < -1] = 0; assert_close(y, relu(x), input=x) => error: not close (rtol 1e-9, atol 1e-12): 1 of 6 entries differs; first at [1, 0]: found -0.5, expected 0.0, input -0.5; greatest difference 0.5 at [1, 0]
        "#,
    );
}
