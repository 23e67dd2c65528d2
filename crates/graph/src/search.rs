//! Breadth-first search: `next<not seen> = frontier any.pair edges`, on a queue and bits that last from step to step.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use semilink_algebra::Result;
use semilink_kernel::{Buffer, lanes, parallel};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, NONE, Tasks, in_pieces};

use crate::Edges;
use crate::edges::where_known;

/// A pull stops at a vertex's first visited neighbour, so it reads about this many times fewer edges than are left.
const PULL_SAVING: usize = 12;

/// A step over fewer edges stays on one thread.
pub(crate) const SHARED_FROM: usize = 1 << 14;

/// How a breadth-first search takes each step. It changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Whichever is faster. It pulls only once the incoming edges are at hand, or repeated searches pay for them.
    #[default]
    Auto,
    /// Along the edges out of the frontier.
    Push,
    /// Each vertex not yet reached looks for an edge from the frontier.
    Pull,
}

/// Pieces of a frontier of `len` vertices, which has this many edges.
pub(crate) fn frontier_tasks(len: usize, edges: usize) -> Tasks {
    let ranges = parallel::chunks(0..len, (4096 * len / edges.max(1)).clamp(1, 1024)).collect();
    Tasks { ranges, threads: parallel::threads_for(8 * edges), work: edges }
}

struct Search {
    seen: Buffer<AtomicU64>,
    /// The vertices in the order reached, and a spare slot.
    queue: Buffer<u32>,
    reached: usize,
}

impl Search {
    /// One thread's push, with no branch on whether a vertex is new.
    fn push_few(&mut self, out: &Compressed, frontier: std::ops::Range<usize>) {
        let (seen, queue, mut reached) = (&mut self.seen[..], &mut self.queue[..], self.reached);
        let (offsets, indices) = (out.offsets(), out.indices());
        for place in frontier {
            let from = queue[place] as usize;
            for &to in &indices[offsets[from]..offsets[from + 1]] {
                let (word, bit) = (seen[to as usize / 64].get_mut(), 1 << (to % 64));
                queue[reached] = to;
                reached += usize::from(*word & bit == 0);
                *word |= bit;
            }
        }
        self.reached = reached;
    }

    fn push(&self, out: &Compressed, frontier: &[u32], edges: usize) -> Result<Vec<Vec<u32>>> {
        frontier_tasks(frontier.len(), edges).visit(
            || Ok(Vec::new()),
            |found, part| {
                let (seen, part) = (&self.seen[..], &frontier[part]);
                for (place, &from) in part.iter().enumerate() {
                    prefetch_row(out, part.get(place + 4));
                    for &to in out.row(from as usize) {
                        let (word, bit) = (&seen[to as usize / 64], 1 << (to % 64));
                        if word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0 {
                            found.push(to);
                        }
                    }
                }
            },
        )
    }

    fn pull(&self, incoming: &Compressed) -> Result<Vec<Vec<u32>>> {
        // A visited vertex with an edge to an unvisited one can only be in the frontier.
        let before = Buffer::from_fn(self.seen.len(), |word| self.seen[word].load(Relaxed))?;
        let (before, order) = (&before[..], incoming.rows());
        let ranges = parallel::chunks(0..before.len(), 32).collect();
        Tasks { ranges, threads: parallel::threads_for(8 * order), work: order }.visit(
            || Ok(Vec::new()),
            |found, words| {
                let (mut waiting, mut count) = ([0; 32 * 64 + 1], 0);
                for word in words {
                    let mut unseen = !before[word] & u64::MAX >> (64 * word + 64).saturating_sub(order);
                    while unseen != 0 {
                        waiting[count] = 64 * word as u32 + unseen.trailing_zeros();
                        count += usize::from(!incoming.range(waiting[count] as usize).is_empty());
                        unseen &= unseen - 1;
                    }
                }
                let waiting = &waiting[..count];
                for (place, &to) in waiting.iter().enumerate() {
                    prefetch_row(incoming, waiting.get(place + 12));
                    if incoming.row(to as usize).iter().any(|&from| before[from as usize / 64] >> (from % 64) & 1 == 1)
                    {
                        let word = &self.seen[to as usize / 64];
                        word.store(word.load(Relaxed) | 1 << (to % 64), Relaxed);
                        found.push(to);
                    }
                }
            },
        )
    }

    fn append(&mut self, lists: Vec<Vec<u32>>) {
        for list in lists {
            self.queue[self.reached..][..list.len()].copy_from_slice(&list);
            self.reached += list.len();
        }
    }
}

#[inline(always)]
pub(crate) fn prefetch_row(rows: &Compressed, row: Option<&u32>) {
    if let Some(&row) = row {
        lanes::prefetch_line(rows.indices().as_ptr().wrapping_add(rows.offsets()[row as usize]));
    }
}

impl Edges {
    /// How many edges each vertex is from the nearest source, or [`NONE`].
    pub(crate) fn levels(&self, sources: &[u32], step: Step) -> Result<Buffer<u32>> {
        let (out, order) = (&self.out, self.order());
        let seen = Buffer::from_fn(order.div_ceil(64), |_| AtomicU64::new(0))?;
        let mut search = Search { seen, queue: Buffer::filled(order + 1, 0)?, reached: 0 };
        let is_new = |&&source: &&u32| {
            search.seen[source as usize / 64].fetch_or(1 << (source % 64), Relaxed) >> (source % 64) & 1 == 0
        };
        let distinct = sources.iter().filter(is_new).copied().collect();
        search.append(vec![distinct]);
        let mut incoming = if step == Step::Pull { Some(Some(self.incoming()?)) } else { None };
        let (mut levels, mut start, mut edges_left) = (Buffer::filled(order, NONE)?, 0, out.nnz());
        for level in 0u32.. {
            let frontier = std::mem::replace(&mut start, search.reached)..search.reached;
            if frontier.is_empty() {
                break;
            }
            if level % 1024 == 0 {
                parallel::check_cancelled()?;
            }
            let (mut edges, is_few) = (0, frontier.len() < SHARED_FROM);
            for vertex in &search.queue[frontier.clone()] {
                levels[*vertex as usize] = level;
                edges += out.range(*vertex as usize).len();
                prefetch_row(out, is_few.then_some(vertex));
            }
            edges_left -= edges;
            let pull_cost = edges_left / PULL_SAVING + (order - search.reached) / 4 + order / 64;
            let pulls = step == Step::Pull || (step == Step::Auto && edges > pull_cost.max(SHARED_FROM / 4));
            if pulls && incoming.is_none() {
                incoming = Some(self.wish_for_incoming()?);
            }
            match incoming.flatten().filter(|_| pulls) {
                Some(incoming) => search.append(search.pull(incoming)?),
                None if edges < SHARED_FROM => search.push_few(out, frontier),
                None => search.append(search.push(out, &search.queue[frontier], edges)?),
            }
        }
        Ok(levels)
    }

    /// For each vertex that is reached, the smallest on the level before with an edge to it. A source has itself.
    pub(crate) fn parents(&self, sources: &[u32], step: Step) -> Result<Buffer<u32>> {
        let levels = self.levels(sources, step)?;
        if let Some(incoming) = self.known_incoming().filter(|_| step != Step::Push) {
            let parent = |to: usize| match levels[to] {
                0 => Some(to as u32),
                NONE => None,
                level => incoming.row(to).iter().copied().find(|&from| levels[from as usize] == level - 1),
            };
            return in_pieces(levels.len(), 32, &|part, out| part.for_each(|to| out.push(parent(to).unwrap_or(NONE))));
        }
        let mut parents =
            Buffer::from_fn(levels.len(), |vertex| if levels[vertex] == 0 { vertex as u32 } else { NONE })?;
        for (from, &level) in levels.iter().enumerate().filter(|&(_, &level)| level != NONE) {
            for &to in self.out.row(from) {
                let candidate = if levels[to as usize] == level + 1 { from as u32 } else { NONE };
                parents[to as usize] = parents[to as usize].min(candidate);
            }
        }
        Ok(parents)
    }

    /// The level of each vertex that the sources reach.
    pub fn bfs(&self, sources: &[u32], step: Step) -> Result<Csr<i64>> {
        where_known(&self.levels(sources, step)?, i64::from)
    }

    /// The parent of each vertex that the sources reach.
    pub fn bfs_predecessors(&self, sources: &[u32], step: Step) -> Result<Csr<u32>> {
        where_known(&self.parents(sources, step)?, |parent| parent)
    }
}
