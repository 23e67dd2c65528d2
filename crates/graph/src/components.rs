//! Weak and strong components, each labelled by its smallest vertex.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use semilink_algebra::Result;
use semilink_kernel::{Buffer, lanes, parallel};
use semilink_sparse::Csr;
use semilink_sparse::csr::{NONE, in_pieces, tabulate};

use crate::Edges;
use crate::edges::for_each_vertex;
use crate::propagation::commonest;
use crate::rows::{AHEAD, has, row_tasks};

/// Joining this many edges of each vertex puts most of a well-connected graph into one set.
const FIRST_EDGES: usize = 2;

/// Disjoint sets that threads join at once. A parent is never above its child, so a root is the least of its set.
struct Forest(Buffer<AtomicU32>);

impl Forest {
    #[inline(always)]
    fn root(&self, mut vertex: u32) -> u32 {
        let parent_of = |vertex: u32| self.0[vertex as usize].load(Relaxed);
        loop {
            let parent = parent_of(vertex);
            let grandparent = parent_of(parent);
            if grandparent == parent {
                return parent;
            }
            // Whatever other threads do, this is an ancestor, and the vertex is no root.
            self.0[vertex as usize].store(grandparent, Relaxed);
            vertex = grandparent;
        }
    }

    /// Joins two sets, and returns a vertex of the union that was its root a moment ago.
    #[inline(always)]
    fn join(&self, mut a: u32, mut b: u32) -> u32 {
        loop {
            (a, b) = (self.root(a), self.root(b));
            let (low, high) = (a.min(b), a.max(b));
            if low == high || self.0[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok() {
                return low;
            }
        }
    }

    fn roots(&mut self) -> Result<Buffer<u32>> {
        let parents = &mut self.0[..];
        Ok(Buffer::from_fn(parents.len(), |vertex| {
            let root = parents[parents[vertex].load(Relaxed) as usize].load(Relaxed);
            parents[vertex].store(root, Relaxed);
            root
        })?)
    }
}

impl Edges {
    /// The smallest vertex that each is joined to, by edges in either direction.
    pub fn components(&self) -> Result<Csr<u32>> {
        let (out, tasks) = (&self.out, row_tasks(&self.out));
        let mut forest = Forest(tabulate(self.order(), |vertex| AtomicU32::new(vertex as u32))?);
        let join_all = |forest: &Forest, from: usize, ends: &[u32]| {
            ends.iter().fold(from as u32, |root, &to| forest.join(root, to));
        };
        if out.nnz() <= 3 * FIRST_EDGES * self.order() {
            tasks.visit(|| Ok(()), |(), rows| rows.for_each(|from| join_all(&forest, from, out.row(from))))?;
            return Ok(for_each_vertex(forest.roots()?));
        }
        let first = |from: usize| &out.row(from)[..out.range(from).len().min(FIRST_EDGES)];
        tasks.visit(
            || Ok(()),
            |(), rows| {
                for from in rows {
                    lanes::prefetch_line(
                        out.indices().as_ptr().wrapping_add(out.offsets()[self.order().min(from + AHEAD)]),
                    );
                    join_all(&forest, from, first(from));
                }
            },
        )?;
        // An edge inside the largest set so far changes nothing, and a bit for each vertex tells that cheaply.
        let roots = forest.roots()?;
        let largest = commonest(&mut Vec::from_iter(
            out.indices().iter().step_by(out.nnz() / 1024 + 1).map(|&to| roots[to as usize]),
        ))
        .unwrap_or(0);
        let word = |roots: &[u32]| {
            roots.iter().enumerate().fold(0, |word, (bit, &root)| word | u64::from(root == largest) << bit)
        };
        let inside = in_pieces(roots.len().div_ceil(64), 64, &|words, out| {
            roots[64 * words.start..].chunks(64).take(words.len()).for_each(|roots| out.push(word(roots)));
        })?;
        // In a symmetric graph, an edge that leaves the set is also met from its other end.
        let (inside, is_symmetric) = (&inside[..], self.wish_for_symmetry()?);
        tasks.visit(
            || Ok(()),
            |(), rows| {
                if is_symmetric {
                    rows.filter(|&from| !has(inside, from as u32))
                        .for_each(|from| join_all(&forest, from, out.row(from)));
                    return;
                }
                // The edges are read as one list, and a row is looked up only for an end that is outside.
                let edges = out.offsets()[rows.start]..out.offsets()[rows.end];
                for (some, first) in out.indices()[edges.clone()].chunks(16).zip(edges.step_by(16)) {
                    if some.iter().fold(1, |all, &to| all & inside[to as usize / 64] >> (to % 64)) == 0 {
                        for (&to, edge) in some.iter().zip(first..).filter(|&(&to, _)| !has(inside, to)) {
                            let from =
                                rows.start + out.offsets()[rows.clone()].partition_point(|&offset| offset <= edge) - 1;
                            forest.join(from as u32, to);
                        }
                    }
                }
                let outside = rows.filter(|&from| !has(inside, from as u32) & (out.range(from).len() > FIRST_EDGES));
                outside.for_each(|from| join_all(&forest, from, out.row(from)));
            },
        )?;
        Ok(for_each_vertex(forest.roots()?))
    }

    /// The smallest vertex that each both reaches and is reached from. It is Tarjan's search, on a stack of its own.
    pub fn strong_components(&self) -> Result<Csr<u32>> {
        const UNSEEN: u32 = 0;
        const DONE: u32 = NONE;
        if self.is_known_symmetric() {
            return self.components();
        }
        let (offsets, indices) = (self.out.offsets(), self.out.indices());
        // An open vertex's mark is its place among the open ones, from 1.
        let (mut marks, mut labels) = (Buffer::filled(self.order(), UNSEEN)?, Buffer::filled(self.order(), 0)?);
        let (mut open, mut path, mut visits) = (Vec::new(), Vec::new(), 0usize);
        for start in 0..self.order() as u32 {
            let mut next = (marks[start as usize] == UNSEEN).then_some(start);
            loop {
                if let Some(vertex) = next.take() {
                    open.push(vertex);
                    marks[vertex as usize] = open.len() as u32;
                    path.push((vertex as usize, offsets[vertex as usize], open.len() as u32));
                    visits += 1;
                    if visits.is_multiple_of(1 << 14) {
                        parallel::check_cancelled()?;
                    }
                }
                let Some((vertex, edge, lowest)) = path.last_mut() else { break };
                for &to in &indices[*edge..offsets[*vertex + 1]] {
                    *edge += 1;
                    if marks[to as usize] == UNSEEN {
                        next = Some(to);
                        break;
                    }
                    *lowest = marks[to as usize].min(*lowest);
                }
                if next.is_some() {
                    continue;
                }
                let (own, lowest) = (marks[*vertex], *lowest);
                path.pop();
                if lowest == own {
                    let smallest = open[own as usize - 1..].iter().copied().fold(NONE, u32::min);
                    for member in open.drain(own as usize - 1..) {
                        (marks[member as usize], labels[member as usize]) = (DONE, smallest);
                    }
                } else if let Some((_, _, parents_lowest)) = path.last_mut() {
                    *parents_lowest = lowest.min(*parents_lowest);
                }
            }
        }
        Ok(for_each_vertex(labels))
    }
}
