//! Sparse matrices against a map from cells to values.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use fastrand::Rng;
use semilink::op::{Last, Min, Sum};
use semilink::semiring::{AnyPair, MaxMin, MinPlus, PlusPair, PlusTimes};
use semilink::{Columnwise, Context, Error, Rowwise, Semiring, Sparse, SparseVector, Tensor};

pub type Model<K, T = i64> = BTreeMap<(K, K), T>;

/// Each entry of the product, and the first inner index whose term equals it.
pub fn product<K: Ord + Clone, S: Semiring<i64, Output: PartialEq>>(
    a: &Model<K>,
    b: &Model<K>,
    ring: S,
) -> Model<K, (S::Output, K)> {
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    b.iter().for_each(|((k, j), &y)| rows.entry(k).or_default().push((j, y)));
    let mut result = Model::new();
    for ((i, k), &x) in a {
        for &(j, y) in rows.get(k).into_iter().flatten() {
            match result.entry((i.clone(), j.clone())) {
                Entry::Vacant(entry) => drop(entry.insert((ring.mul(x, y), k.clone()))),
                Entry::Occupied(mut entry) => {
                    let sum = ring.add(entry.get().0.clone(), ring.mul(x, y));
                    if sum != entry.get().0 {
                        entry.insert((sum, k.clone()));
                    }
                }
            }
        }
    }
    result
}

pub fn mapped<K: Ord, T, U>(model: Model<K, T>, f: impl Fn(T) -> U) -> Model<K, U> {
    model.into_iter().map(|(cell, value)| (cell, f(value))).collect()
}

/// `op` on each cell that either has.
pub fn merged<K: Ord + Clone>(
    a: &Model<K>,
    b: &Model<K>,
    op: impl Fn(Option<i64>, Option<i64>) -> Option<i64>,
) -> Model<K> {
    a.keys()
        .chain(b.keys())
        .filter_map(|cell| Some((cell.clone(), op(a.get(cell).copied(), b.get(cell).copied())?)))
        .collect()
}

pub fn sums<K: Ord + Clone>(model: &Model<K>, rowwise: bool) -> Vec<(K, i64)> {
    let mut sums = BTreeMap::new();
    model
        .iter()
        .for_each(|((row, col), value)| *sums.entry(if rowwise { row } else { col }.clone()).or_default() += value);
    sums.into_iter().collect()
}

fn model_of<T: semilink::Element>(matrix: &Sparse<T>) -> Model<u64, T> {
    assert!(matrix.iter().map(|(row, col, _)| (row, col)).is_sorted_by(|a, b| a < b));
    matrix.iter().map(|(row, col, value)| ((row, col), value.clone())).collect()
}

/// Entries on a few hundred positions spread over the side, so that they meet even if it is huge.
fn random(rng: &mut Rng, side: u64) -> (Sparse<i64>, Model<u64>) {
    let used = side.min(300);
    let position = |rng: &mut Rng| side - 1 - rng.u64(..used).min(rng.u64(..used)) * (side / used);
    let count = [0, 1, 5, 40, 400, 3000][rng.usize(..6)];
    let triples: Vec<_> = (0..count).map(|_| (position(rng), position(rng), rng.i64(-3..=3))).collect();
    let model = triples.iter().map(|&(row, col, value)| ((row, col), value)).collect();
    (Sparse::from_triples_with([side; 2], triples, Last).unwrap(), model)
}

#[test]
fn every_operation_matches_the_model_at_any_size_and_density() {
    let mut rng = Rng::with_seed(7);
    for round in 0..150 {
        let side = [1, 9, 300, 5000, 1 << 33, u64::MAX][round % 6];
        let ((a, x), (b, y)) = (random(&mut rng, side), random(&mut rng, side));
        Context::default().with_threads(1 + round % 4).run(|| {
            assert_eq!(model_of(&a), x);
            assert_eq!(model_of(&a.transpose()), x.iter().map(|(&(row, col), &value)| ((col, row), value)).collect());
            assert_eq!(model_of(&(&a + &b)), merged(&x, &y, |x, y| Some(x.unwrap_or(0) + y.unwrap_or(0))));
            assert_eq!(model_of(&(&a - &b)), merged(&x, &y, |x, y| Some(x.unwrap_or(0) - y.unwrap_or(0))));
            assert_eq!(model_of(&(&a * &b)), merged(&x, &y, |x, y| Some(x? * y?)));
            assert_eq!(model_of(&a.union(&b, Min)), merged(&x, &y, |x, y| x.into_iter().chain(y).min()));
            assert_eq!(model_of(&a.prune()), merged(&x, &x, |x, _| x.filter(|&x| x != 0)));
            assert_eq!(model_of(&a.matmul(&b, PlusTimes)), mapped(product(&x, &y, PlusTimes), |entry| entry.0));
            assert_eq!(model_of(&a.matmul(&b, MinPlus)), mapped(product(&x, &y, MinPlus), |entry| entry.0));
            assert_eq!(model_of(&a.matmul(&b, PlusPair)), mapped(product(&x, &y, PlusPair), |entry| entry.0));
            assert_eq!(model_of(&a.via(&b, MinPlus)), mapped(product(&x, &y, MinPlus), |entry| entry.1));
            assert_eq!(model_of(&a.via(&b, MaxMin)), mapped(product(&x, &y, MaxMin), |entry| entry.1));
            let pairs = |vector: SparseVector<i64>| vector.iter().map(|(i, &value)| (i, value)).collect::<Vec<_>>();
            assert_eq!((pairs(a.sum_axis(Rowwise)), pairs(a.sum_axis(Columnwise))), (sums(&x, true), sums(&x, false)));
            assert_eq!((a.sum(), a.try_min()), (x.values().sum(), x.values().copied().min()));
        });
    }
}

#[test]
fn rows_of_a_wide_product_come_out_sorted() {
    let mut rng = Rng::with_seed(8);
    let side = 200_000;
    let triples: Vec<_> = (0..30_000).map(|_| (rng.u64(..600).min(rng.u64(..600)), rng.u64(..side), 1)).collect();
    let wide = Sparse::from_triples_with([600, side], triples, Last).unwrap();
    let picks =
        Sparse::from_triples_with([50, 600], (0..200).map(|_| (rng.u64(..50), rng.u64(..600), 1)), Last).unwrap();
    let expected = mapped(product(&model_of(&picks), &model_of(&wide), PlusTimes), |entry| entry.0);
    assert_eq!(model_of(&picks.matmul(&wide, PlusTimes)), expected);
}

#[test]
fn a_stored_zero_is_an_entry_and_an_absent_one_annihilates() {
    let a = Sparse::from_triples([2, 2], [(0, 0, 0.0), (1, 1, 3.0)]).unwrap();
    let b = Sparse::from_triples([2, 2], [(0, 0, f64::NAN), (1, 0, 4.0)]).unwrap();
    let product = a.matmul(&b, PlusTimes);
    assert!(product[[0, 0]].is_nan());
    assert_eq!((product[[1, 0]], product.nnz()), (12.0, 2));
    assert_eq!(a.matmul(&b, AnyPair).values(), [true, true]);
    assert_eq!((a.nnz(), a.prune().nnz(), a.min(), a.prune().min()), (2, 1, 0.0, 3.0));
}

#[test]
fn dense_conversions_name_the_value_for_absent() {
    let dense = Tensor::from_vec([2, 2], vec![0.0, f64::INFINITY, f64::INFINITY, 2.0]);
    let sparse = Sparse::from_dense(&dense.transpose(), f64::INFINITY).unwrap();
    assert_eq!(sparse.values(), [0.0, 2.0]);
    assert_eq!(sparse.to_dense(f64::INFINITY).unwrap(), dense);
    assert!(Sparse::<f64>::from_triples([u64::MAX; 2], []).unwrap().to_dense(0.0).is_err());
}

#[test]
fn duplicates_need_a_rule_and_their_sums_widen() {
    let triples = [(0, 1, 200u8), (1, 0, 3), (0, 1, 90)];
    let error = Sparse::from_triples([2, 2], triples).unwrap_err();
    assert_eq!(error.to_string(), "entry [0, 1] is given more than once");
    assert_eq!(Sparse::from_triples_with([2, 2], triples, Sum).unwrap().values(), [290u64, 3]);
    assert!(matches!(SparseVector::from_pairs_with(1, [(0, i64::MAX), (0, 1)], Sum), Err(Error::Overflow { .. })));
}

#[test]
fn bad_shapes_and_results_past_the_limit_are_errors() {
    let column = Sparse::from_triples([2000, 1], (0..2000).map(|i| (i, 0, 1.0))).unwrap();
    assert!(matches!(column.try_matmul(&column, PlusTimes), Err(Error::InnerMismatch { .. })));
    assert!(matches!(column.try_union(&column.transpose(), Min), Err(Error::ShapeMismatch { .. })));
    assert!(matches!(Sparse::from_triples([2, 2], [(2, 0, 1)]), Err(Error::Index { .. })));
    let outer = Context::default().with_memory_limit(1 << 20).run(|| column.try_matmul(&column.transpose(), PlusTimes));
    assert!(matches!(outer, Err(Error::Resource(_))));
}
