//! One step of a breadth-first search, in the way that suits the size of its frontier.
//!
//! Threads only read what is shared. Marking the same bits at once would send their cache lines to and fro.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel, scatter};
use semilink_sparse::csr::{Compressed, in_pieces};

use crate::rows::{SHARED_FROM, WINDOW, frontier_tasks, has, prefetch_row};

/// With no more vertices than this in the frontier, a plain loop is fastest.
const NARROW: usize = 4;

/// Rows are copied this many at a time and then sifted, while the next ones are on their way.
const ROWS_AT_ONCE: usize = 8;

pub struct Search<'a> {
    out: &'a Compressed,
    seen: Buffer<u64>,
    /// The vertices in the order reached.
    pub queue: Buffer<u32>,
    ends: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(out: &'a Compressed, sources: &[u32]) -> Result<Self> {
        let (seen, queue) = (Buffer::filled(out.rows().div_ceil(64), 0)?, Buffer::with_capacity(out.rows())?);
        let mut search = Self { out, seen, queue, ends: vec![0; SHARED_FROM.min(out.nnz()) + WINDOW] };
        search.admit(&mut sources.to_vec());
        Ok(search)
    }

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

    /// Lists the ends not yet seen of the edges out of some of the queue. It counts those, and the edges, unless `ends`
    /// has no room for the edges.
    #[inline(never)]
    fn list_ends(&self, places: Range<usize>, ends: &mut [u32]) -> Option<[usize; 2]> {
        let (offsets, indices, seen) = (self.out.offsets(), self.out.indices(), &self.seen[..]);
        let (frontier, mut count, mut edges) = (&self.queue[places], 0, 0);
        for some in parallel::chunks(0..frontier.len(), ROWS_AT_ONCE) {
            let mut listed = count;
            for place in some {
                prefetch_row(self.out, frontier, place);
                let &[start, end] = offsets.get(frontier[place] as usize..)?.first_chunk()?;
                match indices.get(start..start + WINDOW).filter(|_| end - start <= WINDOW) {
                    Some(window) => ends.get_mut(listed..listed + WINDOW)?.copy_from_slice(window),
                    None => ends.get_mut(listed..listed + (end - start))?.copy_from_slice(&indices[start..end]),
                }
                listed += end - start;
            }
            edges += listed - count;
            if edges > ends.len() {
                return None;
            }
            let unsifted = count..listed;
            for place in unsifted {
                let to = ends[place];
                ends[count] = to;
                count += usize::from(!has(seen, to));
            }
        }
        Some([count, edges])
    }

    /// A step on one thread, unless it has too many edges for that. It says how many it had.
    #[inline(always)]
    pub fn push_few(&mut self, frontier: Range<usize>) -> Option<usize> {
        if frontier.len() <= NARROW {
            let mut edges = 0;
            for place in frontier {
                let ends = self.out.row(self.queue[place] as usize);
                for &to in ends {
                    if !has(&self.seen, to) {
                        scatter::set_bits(&mut self.seen, &[to]);
                        self.queue.push(to);
                    }
                }
                edges += ends.len();
            }
            return Some(edges);
        }
        let mut ends = std::mem::take(&mut self.ends);
        let counts = self.list_ends(frontier, &mut ends);
        counts.inspect(|&[count, _]| self.admit(&mut ends[..count]));
        self.ends = ends;
        counts.map(|[_, edges]| edges)
    }

    pub fn push_to_lists(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let lists = frontier_tasks(frontier.len(), edges).visit(
            || Ok(Vec::new()),
            |found, part| {
                let (part, before) = (frontier.start + part.start..frontier.start + part.end, found.len());
                let edges: usize =
                    self.queue[part.clone()].iter().map(|&from| self.out.range(from as usize).len()).sum();
                found.resize(before + edges + WINDOW, 0);
                let [count, _] = self.list_ends(part, &mut found[before..]).expect("there is room");
                found.truncate(before + count);
            },
        )?;
        lists.into_iter().for_each(|mut found| self.admit(&mut found));
        Ok(())
    }

    pub fn push_to_bits(&mut self, frontier: Range<usize>, edges: usize) -> Result<()> {
        let (out, frontier) = (self.out, &self.queue[frontier]);
        let marks = frontier_tasks(frontier.len(), edges).visit(
            || Ok(Buffer::filled(self.seen.len(), 0)?),
            |marks, part| {
                let marks = &mut marks[..];
                for place in part {
                    prefetch_row(out, frontier, place);
                    scatter::set_bits(marks, out.row(frontier[place] as usize));
                }
            },
        )?;
        self.admit_bits(|word| marks.iter().fold(0, |all, marks| all | marks[word]));
        Ok(())
    }

    pub fn pull(&mut self, incoming: &Compressed) -> Result<()> {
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
