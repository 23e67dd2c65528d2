//! Small cases that array libraries are known to get wrong.

use crate::{check, interpreter, json};

#[test]
fn views_and_aliases_keep_their_meaning() {
    check(
        r#"
        reshape(T.T, -1) => [1, 4, 2, 5, 3, 6]
        a = array([[2, 7], [1, 5]]); a += a.T => [[4, 8], [8, 10]]
        a = array([[2, 7], [1, 5]]); a[...] += a.T => [[4, 8], [8, 10]]
        a = array([[2, 7], [1, 5]]); a @= a => [[11, 49], [7, 32]]
        a = array([[2, 7], [1, 5]]); a[...] = a @ a => [[11, 49], [7, 32]]
        "#,
    );
}

#[test]
fn reductions_hold_at_their_edges() {
    check(&format!(
        r#"
        a = T[:0] * 1.0; sum(a, axis=0), prod(a, axis=0), sum(a, axis=1) => [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0], []]
        a = array([[16777216, 16777216]{}], "float32"); astype(sum(a, axis=0), "int64") => [16777232, 16777232]
        argmin(coo([0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2], [8, 6, 7, 2, 2, 5])) => [0, 2]
        argmin(reshape([8, 6, 7, 2, 2, 5], (2, 3), order="F")) => [0, 2]
        "#,
        ", [1, 1]".repeat(16)
    ));
}

#[test]
fn npy_files_are_read_in_either_memory_order_and_byte_order() {
    let read = |version: u8, header: &str, values: &[u8]| {
        let len = (header.len() as u32).to_le_bytes();
        let bytes = [b"\x93NUMPY", &[version, 0][..], &len[..2 * usize::from(version)], header.as_bytes(), values];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.npy");
        std::fs::write(&path, bytes.concat()).unwrap();
        json(&mut interpreter(), &format!("read({path:?})")).unwrap()
    };
    let by_columns = [10, 40, 20, 50, 30, 60].map(i32::to_le_bytes);
    assert_eq!(
        read(1, "{'descr': '<i4', 'fortran_order': True, 'shape': (2, 3), }\n", by_columns.as_flattened()),
        "[[10, 20, 30], [40, 50, 60]]"
    );
    let big_endian = [1.5, -256.0, 3.0].map(f64::to_be_bytes);
    assert_eq!(
        read(2, "{'descr': '>f8', 'fortran_order': False, 'shape': (3,), }\n", big_endian.as_flattened()),
        "[1.5, -256.0, 3.0]"
    );
}

#[test]
fn sparse_arrays_keep_their_zeros_and_absent_entries_apart_in_every_format() {
    let cases = r#"
        count(f(coo([0, 0], [0, 1], [0, 6], shape=(2, 2))) + f(coo([0, 1], [1, 1], [-6, 1])), axis=1) => [[0, 2], [1, 1]]
        a = f(coo([0, 0, 1, 2], [1, 2, 3, 3], [0, 2, 5, 4], shape=(4, 4))); a min.+ a => [[0, 3, 5]]
        a = f(sparse([[0, 4, 0], [2, 0, 6], [0, 8, 0]])); v = f(sparse([1, 1, 1])); matmul(v / 4, a, onto=v, accumulate="+") => [[0, 1.5], [1, 4.0], [2, 2.5]]
        f(sparse([[9, 4, 0]])) - f(sparse([[0, 1, 7]])) => [[0, 0, 9], [0, 1, 3], [0, 2, -7]]
        f(sparse([[2, 0], [0, 3]])) @ [[nan, 1], [4, 5]] => [["NaN", 2.0], [12.0, 15.0]]
        f(coo([0, 2], [1, 0], [4, 0]))[[2, 0, 2], :] => [[0, 0, 0], [1, 1, 4], [2, 0, 0]]
        "#;
    for format in ["None", r#""hypersparse""#, r#""compressed""#, r#""bitmap""#] {
        check(&cases.replace("f(", &format!("with_format(format={format}, a=")));
    }
}
