//! Measures of the neighbours that two vertices share. Each is a plus.pair product.

use semilink_algebra::Result;
use semilink_algebra::semiring::PlusPair;
use semilink_sparse::csr::{Compressed, Meeting};
use semilink_sparse::{Cells, Csr, Pattern};

use crate::Edges;
use crate::edges::without_loops;
use crate::triangles::share_of_pairs;

/// `(left plus.pair right)<mask>`.
pub(crate) fn two_step_paths(left: &Compressed, right: &Compressed, mask: Option<&Pattern>) -> Result<Csr<i64>> {
    let [left, right] = [left, right].map(|rows| Csr::uniform(rows.clone().into(), ()));
    left.product_by_terms(&right, &Meeting::aligned(mask), &PlusPair)
}

impl Edges {
    /// The share of the ordered pairs of each vertex's neighbours that have an edge from the first to the second.
    pub fn directed_clustering(&self) -> Result<Csr<f64>> {
        if self.is_symmetric()? {
            return self.clustering();
        }
        let simple = self.simple()?;
        let links = two_step_paths(&simple, &without_loops(self.out.clone())?, Some(&simple.clone().into()))?;
        let (rows, links) = (links.pattern().compressed()?, links.values());
        share_of_pairs(&simple, &|vertex| rows.range(vertex).map(|entry| links[entry]).sum())
    }

    /// For two vertices that share a neighbour, the number that both have over the number that either has. They are
    /// among `pairs`, or else any two that differ.
    pub fn jaccard(&self, pairs: Option<&Pattern>) -> Result<Csr<f64>> {
        let simple = self.simple()?;
        let shared = two_step_paths(&simple, &simple, pairs)?;
        let shared = if pairs.is_some() { shared } else { shared.filter_cells(|_, a, b| a != b)? };
        let degree = |vertex: usize| simple.range(vertex).len() as f64;
        shared.map_cells(|a, b, &both| both as f64 / (degree(a) + degree(b) - both as f64))
    }
}
