//! Breadth-first search: `next<not seen> = frontier any.pair edges`, on a queue and bits that last from step to step.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, NONE, in_pieces};

use crate::Edges;
use crate::edges::where_known;
use crate::rows::{AHEAD, SHARED_FROM, WINDOW, frontier_tasks, prefetch_item, prefetch_row, window};

/// A pull stops at a vertex's first visited neighbour, so it reads about this many times fewer edges than are left.
const PULL_SAVING: usize = 12;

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

#[inline(always)]
fn has(bits: &[u64], vertex: u32) -> bool {
    bits[vertex as usize / 64] >> (vertex % 64) & 1 == 1
}

/// Moves to the front those of `vertices` that are not `seen`, without a branch, and counts them.
fn keep_unseen(seen: &[u64], vertices: &mut [u32]) -> usize {
    (0..vertices.len()).fold(0, |count, place| {
        let vertex = vertices[place];
        vertices[count] = vertex;
        count + usize::from(!has(seen, vertex))
    })
}

/// Threads only read what is shared. Marking the same bits at once would send their cache lines to and fro.
struct Search<'a> {
    out: &'a Compressed,
    seen: Buffer<u64>,
    /// The vertices in the order reached, and a spare slot.
    queue: Buffer<u32>,
    reached: usize,
}

impl Search<'_> {
    /// Queues those of `vertices` that are new.
    fn admit(&mut self, vertices: &[u32]) {
        let (seen, queue) = (&mut self.seen[..], &mut self.queue[..]);
        self.reached = vertices.iter().fold(self.reached, |reached, &vertex| {
            let is_new = !has(seen, vertex);
            seen[vertex as usize / 64] |= 1 << (vertex % 64);
            queue[reached] = vertex;
            reached + usize::from(is_new)
        });
    }

    /// The same for those whose bit `word` gives, which come out in order.
    fn admit_bits(&mut self, word: impl Fn(usize) -> u64) {
        let queue = &mut self.queue[..];
        for (place, seen) in self.seen.iter_mut().enumerate() {
            let mut new = word(place) & !*seen;
            *seen |= new;
            while new != 0 {
                queue[self.reached] = 64 * place as u32 + new.trailing_zeros();
                self.reached += 1;
                new &= new - 1;
            }
        }
    }

    /// The ends of the edges out of some of the queue, less those already seen.
    fn unseen_ends<'b>(&self, places: Range<usize>, ends: &'b mut Vec<u32>) -> &'b [u32] {
        let (offsets, indices, mut count) = (self.out.offsets(), self.out.indices(), 0);
        let frontier = &self.queue[places];
        for (place, &from) in frontier.iter().enumerate() {
            prefetch_row(self.out, frontier, place);
            let edges = offsets[from as usize]..offsets[from as usize + 1];
            if ends.len() < count + edges.len() + WINDOW {
                ends.resize(2 * (count + edges.len() + WINDOW), 0);
            }
            match window::<_, WINDOW>(indices, &edges) {
                Some(window) => ends[count..][..WINDOW].copy_from_slice(window),
                None => ends[count..][..edges.len()].copy_from_slice(&indices[edges.clone()]),
            }
            count += edges.len();
        }
        let count = keep_unseen(&self.seen, &mut ends[..count]);
        &ends[..count]
    }

    fn push_to_lists(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let lists = frontier_tasks(frontier.len(), edges).visit(
            || Ok((Vec::new(), Vec::new())),
            |(found, ends), part| {
                found.extend_from_slice(self.unseen_ends(frontier.start + part.start..frontier.start + part.end, ends));
            },
        )?;
        lists.iter().for_each(|(found, _)| self.admit(found));
        Ok(())
    }

    fn push_to_bits(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let (out, frontier) = (self.out, &self.queue[frontier]);
        let marks = frontier_tasks(frontier.len(), edges).visit(
            || Ok(Buffer::filled(self.seen.len(), 0u64)?),
            |marks, part| {
                let (marks, part) = (&mut marks[..], &frontier[part]);
                for (place, &from) in part.iter().enumerate() {
                    prefetch_row(out, part, place);
                    out.row(from as usize).iter().for_each(|&to| marks[to as usize / 64] |= 1 << (to % 64));
                }
            },
        )?;
        self.admit_bits(|word| marks.iter().fold(0, |all, marks| all | marks[word]));
        Ok(())
    }

    fn pull(&mut self, incoming: &Compressed) -> Result<()> {
        const WORDS: usize = 32;
        let (seen, order) = (&self.seen[..], incoming.rows());
        let found = in_pieces(seen.len(), 256, &|words, out| {
            for words in parallel::chunks(words, WORDS) {
                let (mut waiting, mut count, mut found) = ([0; 64 * WORDS + 1], 0, [0; WORDS]);
                for word in words.clone() {
                    let mut unseen = !seen[word] & u64::MAX >> (64 * word + 64).saturating_sub(order);
                    while unseen != 0 {
                        waiting[count] = 64 * word as u32 + unseen.trailing_zeros();
                        count += usize::from(!incoming.range(waiting[count] as usize).is_empty());
                        unseen &= unseen - 1;
                    }
                }
                for (place, &to) in waiting[..count].iter().enumerate() {
                    prefetch_row(incoming, &waiting[..count], place);
                    // A visited vertex with an edge to an unvisited one can only be in the frontier.
                    let is_next = incoming.row(to as usize).iter().any(|&from| has(seen, from));
                    found[to as usize / 64 - words.start] |= u64::from(is_next) << (to % 64);
                }
                out.extend_with(words.len(), |word| found[word]);
            }
        })?;
        self.admit_bits(|word| found[word]);
        Ok(())
    }
}

impl Edges {
    /// How many edges each vertex is from the nearest source, or [`NONE`].
    pub(crate) fn levels(&self, sources: &[u32], step: Step) -> Result<Buffer<u32>> {
        let (out, order) = (&self.out, self.order());
        let (seen, queue) = (Buffer::filled(order.div_ceil(64), 0)?, Buffer::filled(order + 1, 0)?);
        let (mut search, mut ends) = (Search { out, seen, queue, reached: 0 }, Vec::new());
        search.admit(sources);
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
            let (mut edges, vertices, levels, offsets) =
                (0, &search.queue[frontier.clone()], &mut levels[..], out.offsets());
            for (place, &vertex) in vertices.iter().enumerate() {
                prefetch_item(levels, vertices, place + AHEAD);
                prefetch_item(offsets, vertices, place + AHEAD);
                levels[vertex as usize] = level;
                edges += offsets[vertex as usize + 1] - offsets[vertex as usize];
            }
            edges_left -= edges;
            let pull_cost = edges_left / PULL_SAVING + (order - search.reached) / 4 + order / 64;
            let pulls = step == Step::Pull || (step == Step::Auto && edges > pull_cost.max(SHARED_FROM / 4));
            if pulls && incoming.is_none() {
                incoming = Some(self.wish_for_incoming()?);
            }
            match incoming.flatten().filter(|_| pulls) {
                Some(incoming) => search.pull(incoming)?,
                None if edges < SHARED_FROM => search.admit(search.unseen_ends(frontier, &mut ends)),
                None if edges < order / 8 => search.push_to_lists(frontier, edges)?,
                None => search.push_to_bits(frontier, edges)?,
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
