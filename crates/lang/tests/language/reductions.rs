//! Worked examples of reductions, and the rules for NaN and for nothing.

use crate::check;

#[test]
fn vectors_and_matrices_reduce_to_scalars_rows_and_columns() {
    check(
        r#"
        x = [1, 2, 3, 4]; sum(x), prod(x) => [10, 24]
        x = [1, -2, 3, 0]; min(x), max(x), minmax(x) => [-2, 3, [-2, 3]]
        A = [[2, 1, 3], [1, 4, 1], [5, 1, 6]]; sum(A), prod(A) => [24, 720]
        sum(A, axis="rowwise"), prod(A, axis="rowwise") => [[6, 6, 12], [6, 4, 30]]
        sum(A, axis="columnwise"), prod(A, axis="columnwise") => [[8, 6, 10], [10, 4, 18]]
        sum(A, axis=1, keepdims=True), sum(A, axis=0, keepdims=True) => [[[6], [6], [12]], [[8, 6, 10]]]
        A = [[1, 2], [3, 4]]; sum(A), prod(A), min(A), max(A) => [10, 24, 1, 4]
        A = [[1, 0, 2], [1, 3, 4]]; sum(A, axis=0), sum(A, axis=1) => [[2, 3, 6], [3, 8]]
        prod(A, axis=0), prod(A, axis=1) => [[1, 0, 8], [0, 12]]
        min(A, axis=0), min(A, axis=1) => [[1, 0, 2], [0, 1]]
        max(A, axis=0), max(A, axis=1) => [[1, 3, 4], [2, 4]]
        "#,
    );
}

#[test]
fn nan_spreads_or_is_skipped_and_nothing_has_a_value() {
    check(
        r#"
        A = [[nan, 9, 2], [9, nan, 2], [9, 2, nan], [nan, nan, nan]]; max(A, axis=1) => ["NaN", "NaN", "NaN", "NaN"]
        nanmax(A, axis=1), nansum(A), argmin(A, axis=1) => [[9.0, 9.0, 9.0, "NaN"], 33.0, [0, 1, 2, 0]]
        E = zeros((0, 3)); min(E), mean(E), any(E), all(E), norm(E) => [0.0, "NaN", false, true, 0.0]
        argmax(E) => error: cannot take the argmax of no values
        nansum(sparse([nan, 0, 2])), all(S, axis=1)[0], nanmin(S) => [2.0, true, 2]
        softmax(T, axis=2) => error: `softmax`: axis 2 is out of range for an array of rank 2
        where(T, [1, 2], 0) => error: `where`: shapes (2,) and (2, 3) do not match
        "#,
    );
}
