//! Assigning to parts of arrays, and unpacking.

use std::sync::Arc;

use crate::{check, interpreter, parse};

#[test]
fn part_of_a_tensor_is_assigned_and_no_other_name_sees_it() {
    check(
        r#"
        A = T; A[0, -1] = 9 => [[1, 2, 9], [4, 5, 6]]
        row = A[0]; later = A + 1; A[:, 0] += 10; A, row, later[0], T[0] => [[[11, 2, 9], [14, 5, 6]], [1, 2, 9], [2, 3, 10], [1, 2, 3]]
        A[A > 8] = 0 => [[0, 2, 0], [0, 5, 6]]
        A[A > 2] *= -1; A[argmin(A)] = 1 => [[0, 2, 0], [0, -5, 1]]
        A[0] = 0.5 => error: 0.5 does not fit in int64
        A[[0, 2]] = 7 => error: `[] =`: index 2 is out of range for axis 0 of length 2
        A => [[0, 2, 0], [0, -5, 1]]
        v = [1, 2, 3, 4]; v[1:] = v[:-1] => [1, 1, 2, 3]
        v[1:] += v[:-1] => [1, 2, 3, 5]
        v[::-1] = v => [5, 3, 2, 1]
        "#,
    );
}

#[test]
fn part_of_a_sparse_or_keyed_array_is_assigned() {
    check(
        r#"
        A = S; A[1, 1] = -3; A[:, 0] += 1 => [[0, 1, 2], [1, 1, -3], [2, 0, 6], [2, 2, 7]]
        A[A < 0] => [[1, 1, -3]]
        A[A < 0] = 0; A[A > 5] *= 2 => [[0, 1, 2], [1, 1, 0], [2, 0, 12], [2, 2, 14]]
        A[dense(A) > 5] = Z => [[0, 1, 2], [1, 1, 0], [2, 0, -5]]
        A[S > 2] = [[1, 2, 3], [4, 5, 6], [7, 8, 9]] => [[0, 1, 2], [1, 1, 0], [2, 0, 7], [2, 2, 9]]
        A[astype(Z, "bool")] = 1 => [[0, 1, 1], [1, 1, 0], [2, 0, 1], [2, 2, 9]]
        S => [[0, 1, 2], [2, 0, 5], [2, 2, 7]]
        A[0, 0] += 1 => error: there is no entry at [0, 0]
        A[K > 0] = 1 => error: a keyed array cannot be combined with one that has no keys
        v = assoc(["a", "b"], values=[1, -2]); v["c"] = 3; v["a"] += 1; v[v < 0] = 0 => [["a", 2], ["b", 0], ["c", 3]]
        t = assoc(["a", "b"], ["x", "x"], ["NA", "US"]); t[t == "NA"] = "?" => [["a", "x", "?"], ["b", "x", "US"]]
        t[t == "?"] = 1 => error: an array of text cannot hold int64
        "#,
    );
}

#[test]
fn an_unshared_tensor_is_written_where_it_lies() {
    let mut interpreter = interpreter();
    let mut address_after = |source: &str| {
        let tensor = interpreter.run(&parse(source).unwrap()).unwrap().into_tensor().unwrap();
        Arc::as_ptr(tensor.to_typed::<i64>().unwrap().buffer())
    };
    let address = address_after("A = T * 2");
    for source in
        ["A[0, 0] = -1", "A[:, 0] += 1", "A[A < 5] = 0", "A[A > 0] -= 1", "A[0] = A[1]", "A[:, 1:] += A[:, :2]"]
    {
        assert_eq!(address_after(source), address, "{source}");
    }
    assert_ne!(address_after("B = A; A[0, 0] = 1"), address);
}

#[test]
fn tuples_lists_and_tensors_unpack() {
    check(
        r#"
        m, n = shape(T); m, n = n, m; m - n => 1
        (a, [b, c]), d, = [1, (2, 3)], "x"; d, c, b, a => ["x", 3, 2, 1]
        top, bottom = T; bottom - top => [3, 3, 3]
        A = T; A[0], A[1] = A[1], A[0]; A => [[4, 5, 6], [1, 2, 3]]
        a, b, c = shape(T) => error: cannot unpack 2 items into 3
        a, b = S => error: expected a tuple, a list or a tensor to unpack, but got a sparse matrix
        "#,
    );
}

#[test]
fn only_a_variable_or_one_part_of_it_is_a_target() {
    check(
        r#"
        T + 1 = 2 => error: this cannot be assigned to
        T[0][1] = 2 => error: this cannot be assigned to
        T.T = 2 => error: this cannot be assigned to
        a, 1 = 1, 2 => error: this cannot be assigned to
        a, b += 1, 2 => error: only = can assign to several targets
        a = b = 1 => error: expected an operator or the end of the statement, but found `=`
        missing[0] = 1 => error: unknown name `missing`
        "#,
    );
}
