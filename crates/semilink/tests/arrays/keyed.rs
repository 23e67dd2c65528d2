//! Associative arrays against a map from pairs of keys to values.

use std::collections::BTreeSet;

use fastrand::Rng;
use semilink::op::{Last, Sum};
use semilink::semiring::{MinPlus, PlusTimes, UnionIntersect};
use semilink::{Assoc, AssocVector, Columnwise, Element, Rowwise, Set};

use crate::model::{Model, mapped, merged, product, sums};

/// Also checks that the array has exactly the keys of its entries.
fn model_of<T: Element>(array: &Assoc<str, str, T>) -> Model<String, T> {
    let (rows, cols): (BTreeSet<_>, BTreeSet<_>) = array.iter().map(|(row, col, _)| (row, col)).unzip();
    assert!(array.rows().iter().eq(rows) && array.cols().iter().eq(cols));
    array.iter().map(|(row, col, value)| ((row.to_owned(), col.to_owned()), value.clone())).collect()
}

fn random(rng: &mut Rng) -> (Assoc<str, str, i64>, Model<String>) {
    // Keys that are empty, share long prefixes, differ only in length, or are not ASCII.
    const PARTS: [&str; 7] = ["", "a", "b", "é", "\0", "007", "a long shared prefix "];
    let key = |rng: &mut Rng| (0..3).map(|_| PARTS[rng.usize(..PARTS.len())]).collect::<String>();
    let count = [0, 1, 6, 60, 900][rng.usize(..5)];
    let triples: Vec<_> = (0..count).map(|_| (key(rng), key(rng), rng.i64(-3..=3))).collect();
    let model = triples.iter().cloned().map(|(row, col, value)| ((row, col), value)).collect();
    (Assoc::from_triples_with(triples, Last).unwrap(), model)
}

#[test]
fn operands_align_by_key() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..100 {
        let ((a, x), (b, y)) = (random(&mut rng), random(&mut rng));
        assert_eq!(model_of(&a), x);
        assert_eq!(model_of(&a.transpose().transpose()), x);
        assert_eq!(model_of(&(&a - &b)), merged(&x, &y, |x, y| Some(x.unwrap_or(0) - y.unwrap_or(0))));
        assert_eq!(model_of(&(&a * &b)), merged(&x, &y, |x, y| Some(x? * y?)));
        assert_eq!(model_of(&(&a + &a)), mapped(x.clone(), |x| 2 * x));
        assert_eq!(model_of(&a.select(|&value| value > 1)), merged(&x, &x, |x, _| x.filter(|&x| x > 1)));
        assert_eq!(model_of(&a.matmul(&b, PlusTimes)), mapped(product(&x, &y, PlusTimes), |entry| entry.0));
        assert_eq!(model_of(&a.via(&b, MinPlus)), mapped(product(&x, &y, MinPlus), |entry| entry.1.into()));
        let pairs = |vector: AssocVector<str, i64>| {
            vector.iter().map(|(key, &value)| (key.to_owned(), value)).collect::<Vec<_>>()
        };
        assert_eq!((pairs(a.sum_axis(Rowwise)), pairs(a.sum_axis(Columnwise))), (sums(&x, true), sums(&x, false)));
    }
}

#[test]
fn any_ordered_type_is_a_key() {
    let sales = [((2024, 12), -5, 1u8), ((2024, 3), -5, 2), ((2024, 12), -5, 4), ((2023, 7), 8, 8)];
    let sales: Assoc<(u16, u8), i32, u64> = Assoc::from_triples_with(sales, Sum).unwrap();
    assert_eq!(sales.rows().iter().copied().collect::<Vec<_>>(), [(2023, 7), (2024, 3), (2024, 12)]);
    assert_eq!((sales[(&(2024, 12), &-5)], sales.get(&(2024, 12), &8)), (5, None));
    assert_eq!(sales.to_sparse().iter().collect::<Vec<_>>(), [(0, 1, &8), (1, 0, &2), (2, 0, &5)]);
}

#[test]
fn sets_are_values() {
    let knows: Assoc<str, str, _> =
        Assoc::from_triples([("a", "b", Set::from(["work", "club"])), ("b", "c", Set::from(["club", "school"]))])
            .unwrap();
    assert_eq!(knows.matmul(&knows, UnionIntersect).iter().collect::<Vec<_>>(), [("a", "c", &Set::from(["club"]))]);
}

#[test]
fn a_duplicate_is_named_by_its_keys() {
    let error = Assoc::<str, str, i32>::from_triples([("x", "y", 1), ("a", "b", 2), ("x", "y", 3)]).unwrap_err();
    assert_eq!(error.to_string(), r#"entry ["x", "y"] is given more than once"#);
}
