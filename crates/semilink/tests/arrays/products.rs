//! Sparse products and masks against the model.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use semilink::op::{Last, Minus, Plus, Times};
use semilink::semiring::{AnyPair, CustomSemiring, MaxMin, MinPlus, PlusPair, PlusTimes};
use semilink::{Context, Entries, Error, Operation, Semiring, Sparse, SparseVector, Tensor};

use crate::model::*;

/// Its ⊗ does not commute, so a product that is taken in the other direction must exchange the operands.
struct PlusMinus;

impl Semiring<i64> for PlusMinus {
    type Output = i64;

    fn zero(&self) -> i64 {
        0
    }

    fn add(&self, a: i64, b: i64) -> i64 {
        a + b
    }

    fn mul(&self, a: i64, b: i64) -> i64 {
        a - 2 * b
    }
}

fn values<S: Semiring<i64, Output: PartialEq>>(a: &Model<u64>, b: &Model<u64>, ring: S) -> Model<u64, S::Output> {
    mapped(product(a, b, ring), |entry| entry.0)
}

#[test]
fn products_match_the_model_in_every_format() {
    rounds(400, |rng, [rows, depth, cols]| {
        let ((a, x), (b, y)) = (random(rng, [rows, depth]), random(rng, [depth, cols]));
        assert_eq!(model_of(&a.matmul(&b, PlusMinus)), values(&x, &y, PlusMinus));
        assert_eq!(model_of(&a.matmul(&b, MinPlus)), values(&x, &y, MinPlus));
        assert_eq!(model_of(&a.matmul(&b, AnyPair)), values(&x, &y, AnyPair));
        assert_eq!(model_of(&a.via(&b, MaxMin)), mapped(product(&x, &y, MaxMin), |entry| entry.1));
    });
}

#[test]
fn products_with_vectors_and_tensors_match_the_model() {
    rounds(401, |rng, [rows, cols, _]| {
        let ((a, x), (u, left), (v, right)) =
            (random(rng, [rows, cols]), random_vector(rng, rows), random_vector(rng, cols));
        let (column, row) = (values(&x, &transposed(&right), PlusMinus), values(&left, &x, PlusMinus));
        // Later products have the transpose that earlier ones wished for.
        for _ in 0..6 {
            assert_eq!(model_of(&a.matmul(&v, PlusMinus).to_row()), transposed(&column));
            assert_eq!(model_of(&u.matmul(&a, PlusMinus).to_row()), row);
        }
        assert_eq!(u.matmul(&u, PlusMinus), -left.values().sum::<i64>());
        if rows.max(cols) <= 300 {
            let width = [1, 3, 9, 47][rng.usize(..4)];
            let dense = Tensor::from_fn([cols as usize, width], |_| rng.i64(-3..=3));
            let cells = model_of(&Sparse::try_from(&dense).unwrap());
            let tensor = |shape, model: Model<u64>| {
                Sparse::from_triples(shape, model.into_iter().map(|((i, j), value)| (i, j, value)))
                    .unwrap()
                    .to_dense(0)
                    .unwrap()
            };
            let expected = tensor([rows, width as u64], values(&x, &cells, PlusMinus));
            assert_eq!(a.matmul(&dense, PlusMinus), expected);
            assert_eq!(a.matmul(&dense.slice((.., 0)), PlusMinus), expected.slice((.., 0)));
            let expected = tensor([width as u64, rows], values(&transposed(&cells), &transposed(&x), PlusMinus));
            assert_eq!(dense.transpose().matmul(&a.transpose(), PlusMinus), expected);
            assert_eq!(dense.slice((.., 0)).matmul(&a.transpose(), PlusMinus), expected.slice(0));
            let floats = a.map(|value| value as f64).matmul(&dense.cast::<f64>().eval(), PlusTimes);
            assert_eq!(floats.cast::<i64>().eval(), tensor([rows, width as u64], values(&x, &cells, PlusTimes)));
        }
    });
}

#[test]
fn columns_too_far_apart_for_the_cache_match_a_plain_loop() {
    const ROWS: usize = 3000;
    let (mut rng, cols) = (Rng::with_seed(7), 3 << 20);
    let triples = (0..1 << 20).map(|_| (rng.u64(..ROWS as u64 / 2) * 2, rng.u64(..cols), rng.i64(-3..=3)));
    let a = Sparse::from_triples_with([ROWS as u64, cols], triples, Last).unwrap();
    let x = Tensor::from_fn([cols as usize], |at| at[0] as i64 % 11);
    let (mut product, mut sums) = (vec![0; ROWS], vec![None; cols as usize]);
    for (row, col, &value) in a.iter() {
        product[row as usize] += PlusMinus.mul(value, col as i64 % 11);
        *sums[col as usize].get_or_insert(0) += value;
    }
    assert_eq!(a.matmul(&x, PlusMinus).to_vec(), product);
    let expected = (0..).zip(&sums).filter_map(|(col, sum)| Some((col, sum.as_ref()?)));
    assert!(a.sum_axis(semilink::Columnwise).iter().eq(expected));
}

/// Checks every way to mask and write an operation whose plain result is `result`.
fn check_masks<'a, A: Entries<Value = i64>>(
    rng: &mut Rng,
    random: impl Fn(&mut Rng) -> (A, Model<u64>),
    model_of: impl Fn(&A) -> Model<u64>,
    (operation, result): (impl Fn() -> Operation<'a, A>, Model<u64>),
) {
    let ((mask, places), (other_mask, other_places), (target, old)) = (random(rng), random(rng), random(rng));
    for kind in 0..7 {
        let masked = || match kind {
            0 => operation(),
            1 => operation().within(&mask),
            2 => operation().outside(&mask),
            3 => operation().within_nonzero(&mask),
            4 => operation().outside_nonzero(&mask),
            5 => operation().outside(&other_mask).within(&mask),
            _ => operation().outside(&mask).outside(&other_mask),
        };
        let wants = |row, col| {
            let (value, is_other) = (places.get(&(row, col)), other_places.contains_key(&(row, col)));
            let (has, is_true) = (value.is_some(), value.is_some_and(|&value| value != 0));
            [true, has, !has, is_true, !is_true, has && !is_other, !has && !is_other][kind]
        };
        let new = kept(&result, |row, col, _| wants(row, col));
        assert_eq!(model_of(&masked().eval().unwrap()), new);

        let (accumulates, replaces, mut found) = (rng.bool(), rng.bool(), target.clone());
        let operation = if replaces { masked().replace() } else { masked() };
        if accumulates { operation.accumulate_into(&mut found, Minus) } else { operation.write_to(&mut found) }
            .unwrap();
        let stays = kept(&old, |row, col, _| if wants(row, col) { accumulates } else { !replaces });
        let expected = merged(&stays, &new, |old, new| Some(old.zip(new).map_or(old.or(new)?, |(old, new)| old - new)));
        assert_eq!((model_of(&found), model_of(&target)), (expected, old.clone()));
    }
}

#[test]
fn masks_and_accumulators_match_the_model_in_every_format() {
    rounds(200, |rng, [rows, depth, cols]| {
        let ((a, x), (b, y), (c, z)) =
            (random(rng, [rows, depth]), random(rng, [depth, cols]), random(rng, [rows, depth]));
        let product = (|| a.times(&b, PlusMinus), values(&x, &y, PlusMinus));
        check_masks(rng, |rng| random(rng, [rows, cols]), model_of, product);
        let sums = merged(&x, &z, |x, z| Some(x.unwrap_or(0) + z.unwrap_or(0)).filter(|&sum| sum != 1));
        let union = (|| a.lazy().union(&c, Plus).select(|&sum| sum != 1), sums);
        check_masks(rng, |rng| random(rng, [rows, depth]), model_of, union);
        let intersection = (|| a.lazy().intersect(&c, Times).map(|x| x + 1), merged(&x, &z, |x, z| Some(x? * z? + 1)));
        check_masks(rng, |rng| random(rng, [rows, depth]), model_of, intersection);

        let ((v, w), as_row) = (random_vector(rng, depth), |vector: &SparseVector<i64>| model_of(&vector.to_row()));
        let pulled = (|| a.times(&v, PlusMinus), transposed(&values(&x, &transposed(&w), PlusMinus)));
        check_masks(rng, |rng| random_vector(rng, rows), as_row, pulled);
        let reached = mapped(values(&w, &y, AnyPair), i64::from);
        check_masks(rng, |rng| random_vector(rng, cols), as_row, (|| v.times(&b, AnyPair).map(i64::from), reached));
    });
}

/// Row `i` has about `lens[i]` entries.
fn with_rows(rng: &mut Rng, lens: impl ExactSizeIterator<Item = usize>, cols: u64) -> Sparse<i64> {
    let shape = [lens.len() as u64, cols];
    let rows: Vec<_> = lens.enumerate().flat_map(|(row, len)| vec![row as u64; len]).collect();
    Sparse::from_triples_with(shape, rows.into_iter().map(|row| (row, rng.u64(..cols), rng.i64(-3..=3))), Last).unwrap()
}

#[test]
fn rows_of_every_weight_match_the_model_with_and_without_masks() {
    let mut rng = Rng::with_seed(8);
    for (cols, threads) in [(900, 1), (40_000, 2), (700_000, 3)] {
        let right = with_rows(&mut rng, (0..600).map(|row| [0, 1, 7, 20, 60, 700][row % 6]), cols);
        let left = with_rows(&mut rng, (0..48).map(|row| [0, 1, 2, 3, 5, 9, 30, 500][row % 8]), 600);
        let mask = with_rows(&mut rng, (0..48).map(|row| [0, 3, 300, 2, 20_000][row % 5]), cols);
        let (all, places) = (values(&model_of(&left), &model_of(&right), PlusMinus), model_of(&mask));
        Context::default().with_threads(threads).run(|| {
            assert!(model_of(&left.matmul(&right, PlusMinus)) == all);
            let inside = left.times(&right, PlusMinus).within(&mask).eval().unwrap();
            assert!(model_of(&inside) == kept(&all, |row, col, _| places.contains_key(&(row, col))));
            let outside = left.times(&right, PlusMinus).outside(&mask).eval().unwrap();
            assert!(model_of(&outside) == kept(&all, |row, col, _| !places.contains_key(&(row, col))));
        });
    }
}

#[test]
fn a_mask_saves_the_work_of_the_cells_that_it_leaves_out() {
    let a = with_rows(&mut Rng::with_seed(9), (0..200).map(|_| 30), 200);
    let (mask, calls) = (a.tril(-150), AtomicUsize::new(0));
    let counting = |_: i64, _: i64| calls.fetch_add(1, Ordering::Relaxed) as i64;
    let ring = CustomSemiring::new(Plus, counting);
    let terms = |operation: Operation<'_, Sparse<i64>>| operation.eval().unwrap().sum() as usize;
    a.times(&a, ring).within(&mask).eval().unwrap();
    assert_eq!(calls.swap(0, Ordering::Relaxed), terms(a.times(&a, PlusPair).within(&mask)));
    a.times(&a, ring).outside(&a).eval().unwrap();
    assert_eq!(calls.swap(0, Ordering::Relaxed), terms(a.times(&a, PlusPair).outside(&a)));
    a.lazy().union(&a, counting).within(&mask).eval().unwrap();
    assert_eq!(calls.into_inner(), mask.nnz());
}

#[test]
fn float_products_have_the_same_bits_on_any_threads_and_in_either_direction() {
    let mut rng = Rng::with_seed(10);
    let a = with_rows(&mut rng, (0..3000).map(|row| row % 40), 3000).map_indexed(|i, j, _| ((i * j) as f64).sin());
    let x = SparseVector::try_from(&Tensor::from_fn([3000], |_| rng.f64())).unwrap();
    let run =
        |threads| Context::default().with_threads(threads).run(|| (a.matmul(&a, PlusTimes), x.matmul(&a, PlusTimes)));
    let (first, held) = (run(1), a.bytes());
    assert!((2..8).all(|threads| run(threads) == first));
    assert_eq!(a.bytes(), 2 * held, "the transpose has been cached");
}

#[test]
fn mixed_types_multiply() {
    let words = Sparse::from_triples([1, 2], [(0, 0, "ab"), (0, 1, "cde")]).unwrap();
    let counts = SparseVector::from_pairs(2, [(0, 2u8), (1, 10)]).unwrap();
    let letters = CustomSemiring::new(Plus, |word: &str, count: u8| word.len() * usize::from(count));
    assert_eq!(words.matmul(&counts, letters)[0], 34);
}

#[test]
fn a_result_past_the_memory_limit_is_an_error_that_gives_its_size() {
    let within = |bytes, a: &Sparse<f64>| {
        Context::default().with_memory_limit(bytes).run(|| a.try_matmul(&a.transpose(), PlusTimes).map(|c| c.nnz()))
    };
    let column = Sparse::from_triples([200_000, 1], (0..200_000).map(|i| (i, 0, i as f64))).unwrap();
    assert_eq!(
        within(1 << 30, &column).unwrap_err().to_string(),
        "a result of at least 40000000000 entries, or 298.0 GiB, is past the memory limit of 1.0 GiB"
    );
    let wider = Sparse::concat([&column, &column.tril(-199_999)], 1);
    assert!(within(1 << 30, &wider).unwrap_err().to_string().contains(" 40000000000 entries, or 447.0 GiB"));
    // Only a count can tell the size of this one, which is well below the number of its terms.
    let a = with_rows(&mut Rng::with_seed(11), (0..500).map(|_| 40), 1000).map(|value| value as f64);
    let entries = within(usize::MAX, &a).unwrap();
    assert_eq!(within(12 * entries, &a), Ok(entries));
    assert!(within(12 * entries - 1, &a).unwrap_err().to_string().contains(&format!(" {entries} entries")));
    assert!(matches!(column.try_matmul(&column, PlusTimes), Err(Error::InnerMismatch { .. })));
    assert!(matches!(a.times(&a.cached_transpose(), PlusTimes).within(&a).eval(), Err(Error::ShapeMismatch { .. })));
}
