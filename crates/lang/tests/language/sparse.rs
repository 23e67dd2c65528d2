//! Masks, accumulators, formats, and the operations that go by position.

use crate::check;

#[test]
fn masks_go_by_structure_unless_they_are_truths_or_tensors() {
    check(
        r#"
        matmul(S, Z, mask=Z) => [[2, 0, -35]]
        matmul(S, Z, mask=S, complement=True) => [[2, 1, 45]]
        matmul(S, Z, mask=astype(S, "bool")) => [[2, 0, -35]]
        union(S, S, mask=Z * 0) => [[0, 1, 4], [2, 0, 10]]
        union(S, S, mask=astype(Z * 0, "bool")) => []
        intersect(S, 2, mask=eye(3)) => [[2, 2, 14]]
        matmul(S, sparse([1, 1, 1]), "min.+", [True, True, False]) => [[0, 3]]
        matmul(sparse([1, 0, 1]), S, "any.pair", sparse([1, 0, 0]), True) => [[1, true], [2, true]]
        matmul(S, [1, 1, 1], "max.+", mask=[0, 0, 1])[2] => 8
        matmul(T.T, T, mask=S) => [[0, 1, 22], [2, 0, 27], [2, 2, 45]]
        matmul(K, K, "min.+", mask=K, complement=True)["BOS", "HNL"] => 5088
        matmul(S, S, complement=True) => error: `complement` has no meaning without `mask`
        matmul(S, S, mask=T) => error: `matmul`: shapes (2, 3) and (3, 3) do not match
        matmul(K, K, mask=S) => error: a keyed array cannot be combined with one that has no keys
        "#,
    );
}

#[test]
fn a_result_is_written_or_accumulated_onto_another() {
    check(
        r#"
        update(S, Z) => [[0, 0, 0], [0, 1, 9], [2, 0, -5]]
        update(S, Z, accumulate="-") => [[0, 0, 0], [0, 1, -7], [2, 0, 10], [2, 2, 7]]
        update(S, Z, mask=eye(3)) => [[0, 0, 0], [0, 1, 2], [2, 0, 5]]
        update(S, Z, mask=eye(3), replace=True) => [[0, 0, 0]]
        update(S, Z / 2, mask=eye(3), accumulate="+", replace=True) => [[0, 0, 0.0], [2, 2, 7.0]]
        matmul([0.5, 0.5, 0.5], S, onto=[1, 1, 1], accumulate="+") => [3.5, 2.0, 4.5]
        matmul(S, S, "min.+", onto=ones((3, 3)))[2] => [12.0, 7.0, 14.0]
        matmul(S, S, "min.+", onto=ones((3, 3)))[1, 1] => "Infinity"
        matmul(S, S[2], "min.+", onto=full(3, 2**31 - 1, dtype="int32"), accumulate="min")[1] => 9223372036854775807
        update(S, Z, replace=True) => error: `replace` has no meaning without `mask`
        union(S, Z, accumulate="+") => error: `accumulate` has no meaning without `onto`
        "#,
    );
}

#[test]
fn unions_take_fills_and_lines_take_every_reduction() {
    check(
        r#"
        union(S, Z, "-", fill=(100, 0.5)) => [[0, 0, 100.0], [0, 1, -7.0], [2, 0, 10.0], [2, 2, 6.5]]
        union(S, Z, ">", fill=0) => [[2, 0, true], [2, 2, true]]
        var(S, axis=1) => [[0, 0.0], [2, 1.0]]
        std(pattern(S), axis=0, keepdims=True) => [[0, 0, 0.0], [0, 1, 0.0], [0, 2, 0.0]]
        vector_norm(Z, axis=1, ord=1), norm(Z, 1), norm(S, inf), nanmean(S * [[1, nan, 1]]) => [{"shape": [3], "entries": [[0, 9.0], [2, 5.0]]}, 9.0, 12.0, 6.0]
        softmax(S * 0, axis=1) => [[0, 1, 1.0], [2, 0, 0.5], [2, 2, 0.5]]
        logsumexp(S[:2, 2:], axis=1) => []
        top(S, 1, axis=1) => [[0, 1, 2], [2, 2, 7]]
        top(K, 1, axis=0)[:, "MSP"] => [["HNL", 3967]]
        norm(S, 2) => error: a sparse matrix has only the norms "fro", 1 and inf
        "#,
    );
}

#[test]
fn positions_select_and_rearrange() {
    check(
        r#"
        tril(S, -1) => [[2, 0, 5]]
        diag(diagonal(S, offset=1), -2) => {"shape": [4, 4], "entries": [[2, 0, 2]]}
        kron(sparse([1, 0, 2]), [3, 4], "+") => [[0, 4], [1, 5], [4, 5], [5, 6]]
        concat([S[:1], Z[2:] / 2], axis=1) => [[0, 1, 2.0], [0, 3, -2.5]]
        concat([S[0], S[2]]) => {"shape": [6], "entries": [[1, 2], [3, 5], [5, 7]]}
        S * 10 + col_index(S) => [[0, 1, 21], [2, 0, 50], [2, 2, 72]]
        row_index(K)["BOS", "MSP"] => "BOS"
        a = with_format(S, "hypersparse"); a[1, 1] = 4; storage(a)["format"], storage(a + a)["format"] => ["hypersparse", "bitmap"]
        with_format(S, "full") => error: `with_format`: the full format needs all 9 entries, but there are 3
        triu(K) => error: this goes by position, and the array has keys
        "#,
    );
}

#[test]
fn positions_and_sides_reach_the_end_of_64_bits() {
    let far = "N = 18446744073709551615; F = 18446744073709551614; H = coo([0, F], [F, 5], [2, 3], shape=(N, N));";
    let cases = r#"
        shape(H) => [18446744073709551615, 18446744073709551615]
        shape(coo([F])) => [18446744073709551615]
        rows(H) => [0, 18446744073709551614]
        H[0, F], get(H, F, F, -1), (H @ H)[0, 5] => [2, -1, 6]
        H[[F, 0], [5]] => [[0, 0, 3]]
        H[F:, :9] => [[0, 5, 3]]
        H[argmax(H)] => 3
        H[F, F] = 7; H[F, F] => 7
        H[N, 0] => error: `[]`: index 18446744073709551615 is out of range for axis 0 of length 18446744073709551615
        coo([N]) => error: `coo`: index 18446744073709551615 is out of range for axis 0 of length 18446744073709551615
        coo([F, 0.5]) => error: expected a position, but got a number
        H[::F, :] => error: 18446744073709551614 does not fit in int64
        F + 1 => error: 18446744073709551614 does not fit in int64
        sum(H, axis=N) => error: 18446744073709551615 does not fit in int64
        tril(H, N) => error: 18446744073709551615 does not fit in int64
        zeros(N) => error: 18446744073709551615 does not fit in int64
        assoc([F]) => error: 18446744073709551614 does not fit in int64
        row_index(H) => error: 18446744073709551614 does not fit in int64
    "#;
    check(&cases.trim().lines().map(|case| format!("{far} {}\n", case.trim())).collect::<String>());
}
