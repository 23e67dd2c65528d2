//! Cores and trusses. Each is peeled a vertex or an edge at a time, since a product for each round of peeling
//! would read the whole graph as often as it is deep.

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::csr::Compressed;
use semilink_sparse::{Cells, Csr, Pattern};

use crate::Edges;
use crate::edges::for_each_vertex;
use crate::order::Ranking;
use crate::overlap::two_step_paths;

/// Batagelj and Zaveršnik's order: vertices stay sorted by what is left of their degree, and the least goes next.
fn core_numbers(simple: &Compressed) -> Result<Buffer<u32>> {
    let Ranking { mut vertices, mut ranks } = Ranking::by_degree(simple)?;
    let mut degrees = Buffer::from_fn(simple.rows(), |vertex| simple.range(vertex).len() as u32)?;
    let mut last_of = vec![0; vertices.first().map_or(0, |&busiest| degrees[busiest as usize] as usize + 1)];
    degrees.iter().for_each(|&degree| last_of[degree as usize] += 1);
    last_of.iter_mut().rev().fold(0u32, |above, last| {
        let through = above + *last;
        *last = through - 1;
        through
    });
    for rank in (0..vertices.len()).rev() {
        if rank % 4096 == 0 {
            parallel::check_cancelled()?;
        }
        let core = degrees[vertices[rank] as usize];
        for &other in simple.row(vertices[rank] as usize) {
            let degree = degrees[other as usize];
            if degree > core {
                // It changes places with the last of its degree, and so becomes the first of the next one down.
                let (own, last) = (ranks[other as usize], last_of[degree as usize]);
                ranks.swap(other as usize, vertices[last as usize] as usize);
                vertices.swap(own as usize, last as usize);
                last_of[degree as usize] = last.wrapping_sub(1);
                degrees[other as usize] -= 1;
            }
        }
    }
    Ok(degrees)
}

/// For each entry of a symmetric pattern, the number of the earlier of it and its mirror image.
fn edge_numbers(rows: &Compressed) -> Result<Buffer<usize>> {
    let mut next = Buffer::from_fn(rows.rows(), |row| rows.offsets()[row])?;
    Ok(Buffer::from_fn(rows.nnz(), |entry| {
        let mirror = &mut next[rows.indices()[entry] as usize];
        std::mem::replace(mirror, *mirror + 1).min(entry)
    })?)
}

/// Removes the edges that are in fewer than `least` triangles, until there are none.
fn peel(supports: &Csr<i64>, least: i64) -> Result<Csr<i64>> {
    const GONE: i64 = -1;
    let rows = supports.pattern().compressed()?;
    let (edge_of, mut left) = (edge_numbers(&rows)?, Buffer::from_fn(rows.nnz(), |entry| supports.values()[entry])?);
    let mut weak: Vec<_> = (0..rows.nnz()).filter(|&entry| edge_of[entry] == entry && left[entry] < least).collect();
    while let Some(edge) = weak.pop() {
        parallel::check_cancelled()?;
        let mut triangles = std::mem::replace(&mut left[edge], GONE);
        let mut ends = [rows.row_of(edge), rows.indices()[edge] as usize].map(|end| rows.range(end));
        ends.sort_by_key(ExactSizeIterator::len);
        let [short, long] = ends;
        for near in short {
            if triangles == 0 {
                break;
            }
            if left[edge_of[near]] != GONE
                && let Ok(place) = rows.indices()[long.clone()].binary_search(&rows.indices()[near])
                && left[edge_of[long.start + place]] != GONE
            {
                triangles -= 1;
                for side in [edge_of[near], edge_of[long.start + place]] {
                    weak.extend((left[side] == least).then_some(side));
                    left[side] -= 1;
                }
            }
        }
    }
    let left = Csr::new(rows.into(), Buffer::from_fn(left.len(), |entry| left[edge_of[entry]])?);
    left.filter(|entry| left.values()[entry] != GONE)
}

/// The entries whose two ends both have a core number of `k` or more.
fn within_core<M: Cells>(cells: &M, cores: &[u32], k: usize) -> Result<M> {
    cells.filter_cells(|_, from, to| cores[from].min(cores[to]) as usize >= k)
}

impl Edges {
    /// For each vertex, the greatest `k` whose core has it, without regard to direction or loops.
    pub fn core_number(&self) -> Result<Csr<i64>> {
        for_each_vertex(core_numbers(&self.simple()?)?).map(|&core| core.into())
    }

    /// Those of `weights` that lie in the largest subgraph in which each vertex has `k` neighbours.
    pub fn k_core<M: Cells>(&self, weights: &M, k: usize) -> Result<M> {
        within_core(&weights.with_pattern(self.pattern()), &core_numbers(&self.simple()?)?, k)
    }

    /// The largest subgraph in which each edge is in `k - 2` triangles: both ways, and with that count.
    pub fn ktruss(&self, k: usize) -> Result<Csr<i64>> {
        if k < 2 {
            return Err(Error::argument(format!("a truss has a k of 2 or more, not {k}")));
        }
        let simple = self.simple()?;
        let edges = within_core(&Pattern::from(simple.clone()), &core_numbers(&simple)?, k - 1)?;
        let rows = edges.compressed()?;
        let supports = two_step_paths(&rows, &rows, Some(&edges))?;
        if k == 2 {
            return Csr::uniform(edges, 0).union(&supports, &semilink_algebra::op::Last);
        }
        peel(&supports, (k - 2).try_into().unwrap_or(i64::MAX))
    }
}
