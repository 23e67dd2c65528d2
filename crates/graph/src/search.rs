//! Breadth-first search: `next<not seen> = frontier any.pair edges`, on a queue and bits that last from step to step.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, NONE, in_pieces, tabulate};

use crate::Edges;
use crate::edges::where_known;
use crate::rows::{AHEAD, SHARED_FROM, WINDOW, frontier_tasks, has, mark, prefetch_item, prefetch_row, window};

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

/// Those of `vertices` that are not `seen`, moved to the front without a branch.
fn unseen<'a>(seen: &[u64], vertices: &'a mut [u32]) -> &'a mut [u32] {
    let count = (0..vertices.len()).fold(0, |count, place| {
        let vertex = vertices[place];
        vertices[count] = vertex;
        count + usize::from(!has(seen, vertex))
    });
    &mut vertices[..count]
}

/// Threads only read what is shared. Marking the same bits at once would send their cache lines to and fro.
struct Search<'a> {
    out: &'a Compressed,
    seen: Buffer<u64>,
    /// The vertices in the order reached.
    queue: Buffer<u32>,
}

impl Search<'_> {
    /// Queues those of `vertices` that are new.
    fn admit(&mut self, vertices: &mut [u32]) {
        let seen = &mut self.seen[..];
        let count = (0..vertices.len()).fold(0, |count, place| {
            let vertex = vertices[place];
            let is_new = !has(seen, vertex);
            seen[vertex as usize / 64] |= 1 << (vertex % 64);
            vertices[count] = vertex;
            count + usize::from(is_new)
        });
        let new = &vertices[..count];
        self.queue.extend_with(new.len(), |i| new[i]);
    }

    /// The same for those whose bit `word` gives, which come out in order.
    fn admit_bits(&mut self, word: impl Fn(usize) -> u64) {
        for (place, seen) in self.seen.iter_mut().enumerate() {
            let mut new = word(place) & !*seen;
            *seen |= new;
            self.queue.extend_with(new.count_ones() as usize, |_| {
                let bit = new.trailing_zeros();
                new &= new - 1;
                64 * place as u32 + bit
            });
        }
    }

    /// Lists the ends of the edges out of some of the queue, and counts them, unless there are more than `most`.
    fn list_ends(&self, places: Range<usize>, most: usize, ends: &mut Vec<u32>) -> Option<usize> {
        let (offsets, indices, mut count) = (self.out.offsets(), self.out.indices(), 0);
        let frontier = &self.queue[places];
        for (place, &from) in frontier.iter().enumerate() {
            prefetch_row(self.out, frontier, place);
            let edges = offsets[from as usize]..offsets[from as usize + 1];
            if count + edges.len() > most {
                return None;
            } else if ends.len() < count + edges.len() + WINDOW {
                ends.resize(2 * (count + edges.len() + WINDOW), 0);
            }
            match window::<_, WINDOW>(indices, &edges) {
                Some(window) => ends[count..][..WINDOW].copy_from_slice(window),
                None => ends[count..][..edges.len()].copy_from_slice(&indices[edges.clone()]),
            }
            count += edges.len();
        }
        Some(count)
    }

    /// A step on one thread, unless it has too many edges for that. It says how many it had.
    fn push_few(&mut self, frontier: Range<usize>, ends: &mut Vec<u32>) -> Option<usize> {
        let edges = self.list_ends(frontier, SHARED_FROM, ends)?;
        self.admit(unseen(&self.seen, &mut ends[..edges]));
        Some(edges)
    }

    fn push_to_lists(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let lists = frontier_tasks(frontier.len(), edges).visit(
            || Ok((Vec::new(), Vec::new())),
            |(found, ends), part| {
                let count = self.list_ends(frontier.start + part.start..frontier.start + part.end, edges, ends);
                found.extend_from_slice(unseen(&self.seen, &mut ends[..count.expect("they are among the edges")]));
            },
        )?;
        lists.into_iter().for_each(|(mut found, _)| self.admit(&mut found));
        Ok(())
    }

    fn push_to_bits(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let (out, frontier) = (self.out, &self.queue[frontier]);
        let marks = frontier_tasks(frontier.len(), edges).visit(
            || Ok(Buffer::filled(self.seen.len(), 0)?),
            |marks, part| {
                let marks = &mut marks[..];
                for place in part {
                    prefetch_row(out, frontier, place);
                    mark(marks, out.row(frontier[place] as usize));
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

/// How many edges each vertex is from the nearest source.
pub(crate) struct Levels {
    levels: Buffer<AtomicU32>,
    /// How many levels there are.
    pub depth: usize,
}

impl Levels {
    /// Written once the search is over, when threads can share the work. `starts` has the place of each in the queue.
    fn new(order: usize, queue: &[u32], starts: &[usize]) -> Result<Self> {
        let levels = tabulate(order, |_| AtomicU32::new(NONE))?;
        parallel::run_parts(
            parallel::threads_for(4 * queue.len()),
            parallel::chunks(0..queue.len(), 1 << 14),
            |parts| {
                for part in parts {
                    let mut level = starts.partition_point(|&start| start <= part.start) - 1;
                    for place in part {
                        prefetch_item(&levels, queue, place + AHEAD);
                        level += usize::from(starts[level + 1] == place);
                        levels[queue[place] as usize].store(level as u32, Relaxed);
                    }
                }
                Result::<()>::Ok(())
            },
        )?;
        Ok(Self { levels, depth: starts.len() - 1 })
    }

    /// [`NONE`] for a vertex that was not reached.
    #[inline(always)]
    pub fn of(&self, vertex: usize) -> u32 {
        self.levels[vertex].load(Relaxed)
    }
}

impl Edges {
    pub(crate) fn levels(&self, sources: &[u32], step: Step) -> Result<Levels> {
        let (out, order) = (&self.out, self.order());
        let (seen, queue) = (Buffer::filled(order.div_ceil(64), 0)?, Buffer::with_capacity(order)?);
        let (mut search, mut ends) = (Search { out, seen, queue }, Vec::new());
        search.admit(&mut sources.to_vec());
        let mut incoming = if step == Step::Pull { Some(Some(self.incoming()?)) } else { None };
        let (mut starts, mut edges_left) = (vec![0], out.nnz());
        while starts[starts.len() - 1] < search.queue.len() {
            let frontier = starts[starts.len() - 1]..search.queue.len();
            starts.push(frontier.end);
            if starts.len() % 1024 == 2 {
                parallel::check_cancelled()?;
            }
            if let Some(edges) = (step != Step::Pull).then(|| search.push_few(frontier.clone(), &mut ends)).flatten() {
                edges_left -= edges;
                continue;
            }
            let edges: usize = search.queue[frontier.clone()].iter().map(|&from| out.range(from as usize).len()).sum();
            edges_left -= edges;
            let pull_cost = edges_left / PULL_SAVING + (order - frontier.end) / 4 + order / 64;
            let pulls = step == Step::Pull || (step == Step::Auto && edges > pull_cost);
            if pulls && incoming.is_none() {
                incoming = Some(self.wish_for_incoming()?);
            }
            match incoming.flatten().filter(|_| pulls) {
                Some(incoming) => search.pull(incoming)?,
                None if edges < order / 8 => search.push_to_lists(frontier, edges)?,
                None => search.push_to_bits(frontier, edges)?,
            }
        }
        Levels::new(order, &search.queue, &starts)
    }

    /// For each vertex that is reached, the smallest on the level before with an edge to it. A source has itself.
    pub(crate) fn parents(&self, sources: &[u32], step: Step) -> Result<Buffer<u32>> {
        let levels = self.levels(sources, step)?;
        if let Some(incoming) = self.known_incoming().filter(|_| step != Step::Push) {
            let parent = |to: usize| match levels.of(to) {
                0 => Some(to as u32),
                NONE => None,
                level => incoming.row(to).iter().copied().find(|&from| levels.of(from as usize) == level - 1),
            };
            return in_pieces(self.order(), 32, &|part, out| part.for_each(|to| out.push(parent(to).unwrap_or(NONE))));
        }
        let mut parents =
            Buffer::from_fn(self.order(), |vertex| if levels.of(vertex) == 0 { vertex as u32 } else { NONE })?;
        for (from, level) in (0..self.order()).map(|from| (from, levels.of(from))).filter(|&(_, level)| level != NONE) {
            for &to in self.out.row(from) {
                let candidate = if levels.of(to as usize) == level + 1 { from as u32 } else { NONE };
                parents[to as usize] = parents[to as usize].min(candidate);
            }
        }
        Ok(parents)
    }

    /// The level of each vertex that the sources reach.
    pub fn bfs(&self, sources: &[u32], step: Step) -> Result<Csr<i64>> {
        let levels = self.levels(sources, step)?;
        Csr::line(self.order(), |vertex| levels.of(vertex) != NONE, |vertex| levels.of(vertex).into())
    }

    /// The parent of each vertex that the sources reach.
    pub fn bfs_predecessors(&self, sources: &[u32], step: Step) -> Result<Csr<u32>> {
        where_known(&self.parents(sources, step)?)
    }
}
