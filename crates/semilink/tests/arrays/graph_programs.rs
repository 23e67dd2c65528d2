//! Each graph algorithm as the short semiring program that it is. They are the oracles of the kernels.

use semilink::op::{Divide, First, Last, Max, Min, Plus, Times};
use semilink::semiring::{AnyPair, MaxMin, MinPlus, PlusPair, PlusTimes};
use semilink::{Rowwise, Sparse, SparseVector};

type Matrix = Sparse<i64>;
type Vector = SparseVector<i64>;

fn order(a: &Matrix) -> u64 {
    a.shape()[0]
}

fn at(a: &Matrix, sources: &[u64], value: i64) -> Vector {
    Vector::from_pairs_with(order(a), sources.iter().map(|&source| (source, value)), First).unwrap()
}

fn own_numbers(a: &Matrix) -> Vector {
    Vector::full(order(a), 0).map_indexed(|vertex, _| vertex as i64)
}

/// Repeats `step` until it changes nothing.
fn settled<A: PartialEq>(mut state: A, step: impl Fn(&A) -> A) -> A {
    loop {
        let next = step(&state);
        if next == state {
            return state;
        }
        state = next;
    }
}

/// The graph without direction or loops, with 1 on each edge.
pub fn simple(a: &Matrix) -> Matrix {
    a.union(&a.transpose(), First).select_indexed(|from, to, _| from != to).map(|_| 1)
}

pub fn levels(a: &Matrix, sources: &[u64]) -> Vector {
    let (mut frontier, mut levels) = (at(a, sources, 0), Vector::new(order(a)));
    for level in 1.. {
        levels = levels.union(&frontier, First);
        frontier = frontier.times(a, AnyPair).outside(&levels).map(|_| level).eval().unwrap();
        if frontier.is_empty() {
            break;
        }
    }
    levels
}

/// The smallest start among the edges that go down one level.
pub fn parents(a: &Matrix, sources: &[u64]) -> Vector {
    let levels = levels(a, sources);
    let steps = a.select_indexed(|from, to, _| levels.get(from).is_some_and(|level| levels[to] == level + 1));
    own_numbers(a)
        .matmul(&steps.map(|_| 0), MinPlus)
        .union(&at(a, sources, 0).map_indexed(|vertex, _| vertex as i64), Last)
}

/// `None` if the distances are still falling once every path has been tried.
pub fn distances(a: &Matrix, sources: &[u64]) -> Option<Vector> {
    let mut distances = at(a, sources, 0);
    for _ in 0..=order(a) {
        let nearer = distances.union(&distances.matmul(a, MinPlus), Min);
        if std::mem::replace(&mut distances, nearer) == distances {
            return Some(distances);
        }
    }
    None
}

pub fn widths(a: &Matrix, sources: &[u64]) -> Vector {
    settled(at(a, sources, i64::MAX), |widths| widths.union(&widths.matmul(a, MaxMin), Max))
}

pub fn components(a: &Matrix) -> Vector {
    let links = simple(a).map(|_| 0);
    settled(own_numbers(a), |labels| labels.union(&labels.matmul(&links, MinPlus), Min))
}

pub fn strong_components(a: &Matrix) -> Vector {
    let reach =
        settled(a.pattern().union(&own_numbers(a).diag(0).pattern(), First), |reach| reach.matmul(reach, AnyPair));
    own_numbers(a).matmul(&reach.intersect(&reach.transpose(), First).map(|_| 0), MinPlus)
}

/// The number of triangles on each edge that has any.
fn supports(simple: &Matrix) -> Matrix {
    simple.times(simple, PlusPair).within(simple).eval().unwrap()
}

pub fn triangles_per_vertex(a: &Matrix) -> Vector {
    supports(&simple(a)).sum_axis(Rowwise).map(|twice| twice / 2).union(&Vector::full(order(a), 0), First)
}

pub fn ktruss(a: &Matrix, k: i64) -> Matrix {
    let counted = |edges: &Matrix| edges.map(|_| 0).union(&supports(edges), Last);
    settled(counted(&simple(a)), |edges| counted(&edges.select(|&count| count >= k - 2)))
}

/// The degrees within the `k`-core.
pub fn core(a: &Matrix, k: i64) -> Vector {
    let edges = simple(a);
    let degrees = |alive: &Vector| alive.times(&edges, PlusPair).within(alive).select(|&degree| degree >= k).eval();
    settled(own_numbers(a), |alive| degrees(alive).unwrap())
}

pub fn pagerank(a: &Matrix, damping: f64, jumps: &SparseVector<f64>, steps: usize) -> SparseVector<f64> {
    let weights = a.map(|weight| weight as f64);
    let strengths = weights.sum_axis(Rowwise).prune();
    (0..steps).fold(SparseVector::full(order(a), 1.0 / order(a) as f64), |ranks, _| {
        let stuck = ranks.lazy().outside(&strengths).eval().unwrap().sum();
        let followed = ranks.intersect(&strengths, Divide).matmul(&weights, PlusTimes).map(|rank| damping * rank);
        followed.union(&jumps.map(|share| share * (1.0 - damping + damping * stuck)), Plus)
    })
}

/// Counts paths level by level on the way out, and passes shares back the same way.
pub fn dependencies(a: &Matrix, source: u64) -> SparseVector<f64> {
    let edges = a.map(|_| 1.0);
    let mut waves = vec![at(a, &[source], 1).map(|_| 1.0)];
    let mut seen = waves[0].clone();
    while !waves[waves.len() - 1].is_empty() {
        waves.push(waves[waves.len() - 1].times(&edges, PlusTimes).outside(&seen).eval().unwrap());
        seen = seen.union(&waves[waves.len() - 1], First);
    }
    waves[1..].windows(2).rev().fold(SparseVector::full(order(a), 0.0), |shares, pair| {
        let per_path = shares.map(|share| 1.0 + share).intersect(&pair[1], Divide);
        shares.union(&edges.matmul(&per_path, PlusTimes).intersect(&pair[0], Times), Plus)
    })
}

/// The product with a column for each label counts the votes.
pub fn propagated(a: &Matrix, steps: usize) -> Vector {
    let votes = a.map(|_| 1).union(&a.transpose().map(|_| 1), Plus);
    (0..steps).fold(own_numbers(a), |labels, _| {
        let held =
            Matrix::from_triples(a.shape(), labels.iter().map(|(vertex, &label)| (vertex, label as u64, 1))).unwrap();
        votes.matmul(&held, PlusTimes).argmax_axis(Rowwise).map(|label| label as i64).union(&labels, First)
    })
}
