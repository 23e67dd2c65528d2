//! Matrix Market.

use semilink::io::{AnyArray, ReadOptions};
use semilink::{Complex, Sparse, SparseVector, Tensor};

use crate::{entries, fault, read, written};

fn mtx(banner: &str, rest: &str) -> Result<AnyArray, semilink::io::Error> {
    read("a.mtx", format!("%%MatrixMarket matrix {banner}\n{rest}"), &ReadOptions::new())
}

#[test]
fn every_symmetry_is_expanded() {
    for (banner, rest, expected) in [
        ("coordinate integer symmetric", "2 2 2\n2 1 4\n2 2 7\n", "[[0, 1, 4], [1, 0, 4], [1, 1, 7]]"),
        ("coordinate real skew-symmetric", "2 2 1\n2 1 4\n", "[[0, 1, -4.0], [1, 0, 4.0]]"),
        ("coordinate complex hermitian", "2 2 1\n2 1 4 1\n", "[[0, 1, [4.0, -1.0]], [1, 0, [4.0, 1.0]]]"),
        ("coordinate pattern symmetric", "2 2 1\n2 1\n", "[[0, 1, 1], [1, 0, 1]]"),
        (
            "Coordinate REAL General",
            "% note\n\n  2   3  2\n\n1 3   7.\n 2 1 -2.5D1\n\n",
            "[[0, 2, 7.0], [1, 0, -25.0]]",
        ),
        ("array integer general", "2 2\n1\n2\n3\n4\n", "[[1, 3], [2, 4]]"),
        ("array integer symmetric", "2 2\n1\n2\n3\n", "[[1, 2], [2, 3]]"),
        ("array integer skew-symmetric", "2 2\n5\n", "[[0, -5], [5, 0]]"),
    ] {
        assert_eq!(entries(mtx(banner, rest).unwrap()), expected, "{banner}");
    }
}

#[test]
fn arrays_come_back_with_their_kind_type_and_values() {
    let huge = [(0, u64::MAX - 1, 9_007_199_254_740_993i64), (5, 0, 0), (7, 7, -i64::MAX)];
    let arrays: [AnyArray; 6] = [
        (&Sparse::from_triples([u64::MAX; 2], huge).unwrap()).into(),
        (&Sparse::from_triples([2, 3], [(0, 1, true), (1, 1, false)]).unwrap()).into(),
        (&SparseVector::from_pairs(9, [(4, 0.1f32), (5, f32::NAN)]).unwrap()).into(),
        (&Tensor::from_vec([2, 2], vec![3, -8, 8, 5])).into(),
        (&Tensor::from(vec![Complex::new(0.5, -1e300)])).into(),
        (&Tensor::<f64>::zeros([0, 3])).into(),
    ];
    for array in arrays {
        let back = read("a.mtx", written("a.mtx", array.clone()), &ReadOptions::new()).unwrap();
        assert_eq!((format!("{back:?}"), entries(back)), (format!("{array:?}"), entries(array)));
    }
}

#[test]
fn a_fault_names_its_line() {
    for (rest, line, message) in [
        ("2 2 1\n3 1 1\n", Some(3), r#""3" is not an index from 1 to 2"#),
        ("2 2 1\n1 1\n", Some(3), "this row has 2 fields, but 3 were expected"),
        ("2 2 1\n1 1 x\n", Some(3), r#""x" is not a number"#),
        ("2 2 1\n1 1 1\n2 2 1\n", Some(4), "there are more entries than the 1 that the size line gives"),
        ("2 2 2\n1 2 1\n1 2 1\n", Some(4), "entry [0, 1] is given more than once"),
        ("2 2 99999999999999\n1 1 1\n", None, "the file is cut short: it has 1 of its 99999999999999 entries"),
    ] {
        assert_eq!(fault(mtx("coordinate real general", rest)), (line, message.into()));
    }
}
