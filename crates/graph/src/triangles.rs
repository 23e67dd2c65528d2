//! Triangles: `(L plus.pair L)<L>`, where `L` has each edge once, summed without being stored.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Filler, Isa, lanes, scatter};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, Tasks, in_pieces, tabulate};

use crate::Edges;
use crate::edges::for_each_vertex;
use crate::order::{Ranking, is_skewed};
use crate::rows::{WINDOW, row_tasks, window};

/// For each vertex, its neighbours of lower rank: `counts` of the ends, from its offset on.
struct Lower<'a> {
    offsets: &'a [usize],
    counts: &'a [u32],
    ends: &'a [u32],
}

/// Calls `work` with the lower lists of a symmetric pattern, and with each vertex's rank unless that is itself.
fn with_lower<R>(rows: &Compressed, work: impl FnOnce(Lower<'_>, Option<&[u32]>) -> Result<R>) -> Result<R> {
    if !is_skewed(rows) {
        let (offsets, ends) = (rows.offsets(), rows.indices());
        let below = |vertex: usize, edges: Range<usize>| match window::<_, WINDOW>(ends, &edges) {
            Some(ends) => (0..WINDOW as u32)
                .map(|i| u32::from((i < edges.len() as u32) & (ends[i as usize] < vertex as u32)))
                .sum(),
            None => ends[edges].partition_point(|&end| (end as usize) < vertex) as u32,
        };
        let counts = tabulate(rows.rows(), |vertex| below(vertex, offsets[vertex]..offsets[vertex + 1]))?;
        return work(Lower { offsets, counts: &counts, ends }, None);
    }
    // With the busiest vertices first, no list is longer than the root of twice the number of edges.
    let Ranking { vertices, ranks } = Ranking::by_degree(rows)?;
    let (offsets, ends) = lower_rows(rows, |rank| vertices[rank] as usize, |vertex| ranks[vertex as usize])?;
    let counts = tabulate(rows.rows(), |rank| (offsets[rank + 1] - offsets[rank]) as u32)?;
    work(Lower { offsets: &offsets, counts: &counts, ends: &ends }, Some(&ranks))
}

/// One vertex's list, as a byte for each rank and as a bit for each of the first.
struct Marks<'a> {
    bytes: &'a [u8],
    words: &'a [u64],
}

/// The lists of the first ranks as bits, for as long as a list has at least one end for two words. Each has a word
/// for every 64 ranks below its own.
struct Core {
    starts: Vec<usize>,
    words: Buffer<u64>,
}

impl Core {
    fn of(lower: &Lower<'_>) -> Result<Self> {
        let ends = |block: &[u32]| block.iter().map(|&count| count as usize).sum::<usize>();
        let blocks =
            lower.counts.chunks_exact(64).zip(1..).take_while(|&(block, words)| 2 * ends(block) >= 64 * words).count();
        let mut starts = vec![0];
        (0..64 * blocks).for_each(|rank| starts.push(starts[rank] + rank.div_ceil(64)));
        let mut words = Buffer::filled(starts[64 * blocks], 0)?;
        (0..64 * blocks).for_each(|rank| scatter::set_bits(&mut words[starts[rank]..], &lower.ends[lower.range(rank)]));
        Ok(Self { starts, words })
    }

    fn ranks(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn marked(&self, rank: usize, marks: &[u64]) -> u32 {
        self.words[self.starts[rank]..self.starts[rank + 1]]
            .iter()
            .zip(marks)
            .map(|(own, marks)| (own & marks).count_ones())
            .sum()
    }
}

impl Lower<'_> {
    #[inline(always)]
    fn range(&self, rank: usize) -> Range<usize> {
        self.offsets[rank]..self.offsets[rank] + self.counts[rank] as usize
    }

    /// Calls `wedges` for each edge, with its ends, the list of the lower one, and the marks of the other's list.
    fn visit<S: Send>(
        &self,
        bits: usize,
        start: impl Fn() -> Result<S> + Sync,
        wedges: impl Fn(&mut S, [usize; 2], Range<usize>, &Marks<'_>) + Sync,
    ) -> Result<Vec<S>> {
        let order = self.counts.len();
        let states = Tasks::new(order, &|rank| self.offsets[rank]).visit(
            || Ok((start()?, Buffer::filled(order, 0u8)?, vec![0; bits.div_ceil(64)], Vec::new())),
            |(state, marks, words, tops), ranks| {
                tops.resize(ranks.len(), 0);
                let count = ranks.fold(0, |count, rank| {
                    tops[count] = rank;
                    count + usize::from(self.counts[rank] >= 2)
                });
                let marks = &mut marks[..];
                Isa::current().vectorize(
                    #[inline(always)]
                    || {
                        for &top in &tops[..count] {
                            let own = &self.ends[self.range(top)];
                            for &end in own {
                                marks[end as usize] = 1;
                                words
                                    .get_mut(end as usize / 64)
                                    .into_iter()
                                    .for_each(|word: &mut u64| *word |= 1 << (end % 64));
                                lanes::prefetch_line(self.ends.as_ptr().wrapping_add(self.offsets[end as usize]));
                            }
                            for &middle in own {
                                wedges(
                                    state,
                                    [top, middle as usize],
                                    self.range(middle as usize),
                                    &Marks { bytes: marks, words },
                                );
                            }
                            for &end in own {
                                marks[end as usize] = 0;
                                words.get_mut(end as usize / 64).into_iter().for_each(|word| *word = 0);
                            }
                        }
                    },
                );
            },
        )?;
        Ok(states.into_iter().map(|(state, ..)| state).collect())
    }

    #[inline(always)]
    fn marked(&self, list: Range<usize>, marks: &[u8]) -> u32 {
        let mark = |&end: &u32| u32::from(marks[end as usize]);
        if let Some(ends) = window::<_, 4>(self.ends, &list) {
            return (0..4).map(|i| mark(&ends[i]) & u32::from(i < list.len())).sum();
        }
        let (eights, rest) = self.ends[list].as_chunks::<8>();
        eights.iter().map(|eight| eight.iter().map(mark).sum::<u32>()).sum::<u32>() + rest.iter().map(mark).sum::<u32>()
    }
}

fn lower_rows(
    rows: &Compressed,
    vertex_of: impl Fn(usize) -> usize + Sync,
    rank_of: impl Fn(u32) -> u32 + Sync,
) -> Result<(Buffer<usize>, Buffer<u32>)> {
    let counts = row_tasks(rows).fill(&|part| part.len(), &|part, out| {
        for vertex in part {
            let own = rank_of(vertex as u32);
            out.push(rows.row(vertex).iter().map(|&end| u32::from(rank_of(end) < own)).sum::<u32>());
        }
        Ok(())
    })?;
    let mut total = 0;
    let offsets = Buffer::from_fn(rows.rows() + 1, |rank| {
        total += rank.checked_sub(1).map_or(0, |before| counts[vertex_of(before)] as usize);
        total
    })?;
    let write = |ranks: Range<usize>, out: &mut Filler<'_, u32>| {
        let (mut kept, mut count) = (vec![0; offsets[ranks.end] - offsets[ranks.start] + 1], 0);
        for own in ranks {
            for &end in rows.row(vertex_of(own)) {
                kept[count] = rank_of(end);
                count += usize::from((kept[count] as usize) < own);
            }
        }
        out.extend_with(count, |i| kept[i]);
        Ok(())
    };
    let tasks = Tasks::new(rows.rows(), &|rank| offsets[rank]);
    let ends = tasks.fill(&|ranks| offsets[ranks.end] - offsets[ranks.start], &write)?;
    Ok((offsets, ends))
}

fn per_vertex(rows: &Compressed) -> Result<Buffer<i64>> {
    with_lower(rows, |lower, ranks| {
        let counts = lower.visit(
            0,
            || Ok(Buffer::filled(rows.rows(), 0i64)?),
            |counts, [top, middle], list, marks| {
                let (counts, marks, mut closed) = (&mut counts[..], marks.bytes, 0);
                for &end in &lower.ends[list] {
                    counts[end as usize] += i64::from(marks[end as usize]);
                    closed += i64::from(marks[end as usize]);
                }
                counts[top] += closed;
                counts[middle] += closed;
            },
        )?;
        tabulate(rows.rows(), |vertex| {
            let rank = ranks.map_or(vertex, |ranks| ranks[vertex] as usize);
            counts.iter().map(|counts| counts[rank]).sum()
        })
    })
}

/// For each vertex of a simple graph, `links` as a share of the ordered pairs of its neighbours.
pub(crate) fn share_of_pairs(simple: &Compressed, links: &(dyn Fn(usize) -> i64 + Sync)) -> Result<Csr<f64>> {
    let share = |vertex: usize| match simple.range(vertex).len() as f64 {
        ..2.0 => 0.0,
        degree => links(vertex) as f64 / (degree * (degree - 1.0)),
    };
    in_pieces(simple.rows(), 8, &|part, out| part.for_each(|vertex| out.push(share(vertex)))).map(for_each_vertex)
}

impl Edges {
    /// The number of triangles, without regard to direction or loops.
    pub fn triangles(&self) -> Result<i64> {
        with_lower(&self.both_ways()?, |lower, _| {
            let core = Core::of(&lower)?;
            let totals = lower.visit(
                core.ranks(),
                || Ok(0),
                #[inline(always)]
                |total, [_, middle], list, marks| {
                    let is_in_core = middle < core.ranks();
                    *total += i64::from(if is_in_core {
                        core.marked(middle, marks.words)
                    } else {
                        lower.marked(list, marks.bytes)
                    });
                },
            )?;
            Ok(totals.into_iter().sum())
        })
    }

    /// The number of them at each vertex.
    pub fn triangles_per_vertex(&self) -> Result<Csr<i64>> {
        per_vertex(&self.both_ways()?).map(for_each_vertex)
    }

    /// The share of the pairs of each vertex's neighbours that have an edge, in either direction.
    pub fn clustering(&self) -> Result<Csr<f64>> {
        let simple = self.simple()?;
        let triangles = per_vertex(&simple)?;
        share_of_pairs(&simple, &|vertex| 2 * triangles[vertex])
    }
}
