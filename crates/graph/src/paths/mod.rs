//! Shortest and widest paths, from some vertices or from all.

mod best_first;
mod buckets;
mod closure;
mod negative;
mod weight;

use std::sync::atomic::Ordering::Relaxed;

pub(crate) use best_first::BestFirst;
use buckets::Outcome;
pub use closure::Closing;
use negative::BellmanFord;
use semilink_algebra::semiring::MaxMin;
use semilink_algebra::{Bounded, Error, Number, Real, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::{Compressed, NONE, Tasks, Values, tabulate};
use semilink_sparse::{Cells, Csr};
use weight::Distance;
pub use weight::Weight;

use crate::edges::{Names, where_known};
use crate::{Edges, Step};

pub(crate) fn bad_weight(out: &Compressed, edge: usize, weight: f64, wanted: &str, names: Names<'_>) -> Error {
    let (from, to) = (names(out.row_of(edge) as u32), names(out.indices()[edge]));
    Error::argument(format!("the edge from {from} to {to} has the weight {weight}, but it must be {wanted}"))
}

/// Fails on NaN.
fn check_numbers<T: Real>(out: &Compressed, weights: Values<'_, T>, names: Names<'_>) -> Result<()> {
    let is_nan = |weight: &T| weight.partial_cmp(weight).is_none();
    weights.iter().position(is_nan).map_or(Ok(()), |edge| Err(bad_weight(out, edge, f64::NAN, "a number", names)))
}

/// A single row with those of `values` that are not `absent`.
fn without<T: Real>(absent: T, values: &[T]) -> Result<Csr<T>> {
    Csr::line(values.len(), |vertex| values[vertex] != absent, |vertex| values[vertex])
}

fn narrower<T: Real>(a: T, b: T) -> T {
    if b < a { b } else { a }
}

/// Runs a search from a vertex. It gives the value of every vertex, and a list of those that it reached.
type Run<'a, S, T> = dyn Fn(&mut S, u32) -> Result<(&[T], &[u32])> + Sync + 'a;

/// A row for each vertex, with what a search from it finds that is not `absent`.
fn rows_from_each<S, T: Real>(
    out: &Compressed,
    absent: T,
    start: &(dyn Fn() -> Result<S> + Sync),
    run: &Run<'_, S, T>,
) -> Result<Csr<T>> {
    let (order, work) = (out.rows(), out.rows().saturating_mul(out.rows() + out.nnz()));
    let (ranges, threads) = (parallel::chunks(0..order, 8).collect(), parallel::threads_for(work.saturating_mul(8)));
    Csr::by_rows(Tasks { ranges, threads, work }, order, &|| {
        let (mut search, mut cols, mut values) = (start(), Vec::new(), Vec::new());
        Box::new(move |sources, rows| {
            for source in sources {
                let (best, reached) = run(search.as_mut().map_err(|error| error.clone())?, source as u32)?;
                cols.clear();
                if reached.len() > order / 16 {
                    cols.extend((0..order as u32).filter(|&vertex| best[vertex as usize] != absent));
                } else {
                    cols.extend(reached);
                    cols.sort_unstable();
                }
                values.clear();
                values.extend(cols.iter().map(|&vertex| best[vertex as usize]));
                rows.row(&cols, &values);
            }
            Ok(())
        })
    })
}

impl Edges {
    fn distances<W: Weight>(&self, weights: &Csr<W>, sources: &[u32], names: Names<'_>) -> Result<Buffer<W::Distance>> {
        let (out, weights, far) = (&self.out, weights.values(), W::Distance::greatest());
        let outcome = match weights.single() {
            None => buckets::search(out, weights, sources)?,
            Some(&weight) if weight >= W::ZERO => {
                let levels = self.levels(sources, Step::Auto)?;
                let sums = std::iter::successors(Some(W::Distance::ZERO), |sum| Some(sum.then(weight.length())));
                let sums: Vec<_> = sums.take(levels.depth).collect();
                return tabulate(self.order(), |vertex| sums.get(levels.of(vertex) as usize).copied().unwrap_or(far));
            }
            Some(_) => Outcome::Negative,
        };
        match outcome {
            Outcome::Done(keys) => tabulate(keys.len(), |vertex| W::Distance::from_key(keys[vertex].load(Relaxed))),
            Outcome::Wasteful if weights.iter().all(|&weight| weight >= W::ZERO) => {
                let mut search = BestFirst::<W::Distance, false>::new(self.order())?;
                search.run(out, sources, Number::ZERO, |distance, edge| distance.then(weights[edge].length()))?;
                Ok(search.best)
            }
            _ => {
                let mut search = BellmanFord::new(out, weights, names)?;
                search.run(sources).map(|()| search.distances)
            }
        }
    }

    /// The distance of each vertex that the sources reach.
    pub fn sssp<W: Weight>(&self, weights: &Csr<W>, sources: &[u32], names: Names<'_>) -> Result<Csr<W::Distance>> {
        without(W::Distance::greatest(), &self.distances(weights, sources, names)?)
    }

    /// A breadth-first tree of the edges that lie on shortest paths, which cycles of length 0 cannot tangle.
    fn tree<W: Weight>(&self, weights: &Csr<W>, sources: &[u32], names: Names<'_>) -> Result<Buffer<u32>> {
        let (distances, weights) = (self.distances(weights, sources, names)?, weights.values());
        let tight = self.pattern().filter_cells(|edge, from, to| {
            let is_reached = |vertex: usize| distances[vertex] != W::Distance::greatest();
            is_reached(from) & is_reached(to) & (distances[from].then(weights[edge].length()) == distances[to])
        })?;
        // With negative weights, another source may be nearer to a source than it is itself.
        let roots = sources.iter().copied().filter(|&source| distances[source as usize] == Number::ZERO);
        Self::new(&tight)?.parents(&Vec::from_iter(roots), Step::Push)
    }

    /// The vertex before each on its shortest path. A source has itself.
    pub fn sssp_predecessors<W: Weight>(
        &self,
        weights: &Csr<W>,
        sources: &[u32],
        names: Names<'_>,
    ) -> Result<Csr<u32>> {
        where_known(&self.tree(weights, sources, names)?)
    }

    /// The vertices of that path from the first of `ends` to the second, if there is one.
    pub fn shortest_path<W: Weight>(
        &self,
        weights: &Csr<W>,
        ends: [u32; 2],
        names: Names<'_>,
    ) -> Result<Option<Vec<u32>>> {
        let parents = self.tree(weights, &ends[..1], names)?;
        Ok((parents[ends[1] as usize] != NONE).then(|| {
            let before = |&vertex: &u32| (vertex != ends[0]).then(|| parents[vertex as usize]);
            let mut route: Vec<_> = std::iter::successors(Some(ends[1]), before).collect();
            route.reverse();
            route
        }))
    }

    /// The distance between each two vertices that a path joins.
    pub fn apsp<W: Weight>(&self, weights: &Csr<W>, names: Names<'_>) -> Result<Csr<W::Distance>> {
        self.all_distances(&weights.map(|weight| weight.length())?, names)
    }

    fn all_distances<D: Distance>(&self, lengths: &Csr<D>, names: Names<'_>) -> Result<Csr<D>> {
        let (out, values) = (&self.out, lengths.values());
        if !values.iter().all(|&length| length >= D::ZERO) {
            // One search from everywhere finds any negative cycle, and the same one on any number of threads.
            let start = || BellmanFord::new(out, values, names);
            start()?.run(&Vec::from_iter(0..self.order() as u32))?;
            return rows_from_each(out, D::greatest(), &start, &|search, source| {
                search.run(&[source]).map(|()| (&search.distances[..], &search.reached[..]))
            });
        }
        if self.is_dense() {
            return D::closure(self, lengths, names);
        }
        rows_from_each(out, D::greatest(), &|| BestFirst::<D, false>::new(out.rows()), &|search, source| {
            search.run(out, &[source], D::ZERO, |distance, edge| distance.then(values[edge]))?;
            Ok((&search.best, &search.reached))
        })
    }

    /// For each vertex that the sources reach, the most that a path to it can have for its least weight.
    pub fn widest_paths<T: Real>(&self, weights: &Csr<T>, sources: &[u32], names: Names<'_>) -> Result<Csr<T>> {
        let (widths, mut search) = (weights.values(), BestFirst::<T, true>::new(self.order())?);
        check_numbers(&self.out, widths, names)?;
        search.run(&self.out, sources, T::greatest(), |width, edge| narrower(width, widths[edge]))?;
        without(T::least(), &search.best)
    }

    /// The same between each two vertices.
    pub fn all_widest_paths<T: Real>(&self, weights: &Csr<T>, names: Names<'_>) -> Result<Csr<T>> {
        if self.is_dense() {
            return Closing::with(&MaxMin, |closing| self.closure(weights, closing, names));
        }
        let widths = weights.values();
        check_numbers(&self.out, widths, names)?;
        rows_from_each(&self.out, T::least(), &|| BestFirst::<T, true>::new(self.order()), &|search, source| {
            search.run(&self.out, &[source], T::greatest(), |width, edge| narrower(width, widths[edge]))?;
            Ok((&search.best, &search.reached))
        })
    }
}
