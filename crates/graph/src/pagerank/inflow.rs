//! The edges, laid out for many products with a dense vector.
//!
//! They are cut into tiles, by blocks of ends and segments of starts. A block's sums stay in the cache, and the values
//! are read in ascending order, so nothing waits for memory. It takes no transpose, and no loop over a short row.

use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, Unfilled, lanes, parallel, scatter};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Compressed, tabulate};

use crate::edges::Names;
use crate::order::{Ranking, is_skewed};
use crate::paths::bad_weight;
use crate::rows::{prefetch_row, row_tasks};

/// An edge is one word: its end's place in the block, and above that its start's place in the segment.
const END_BITS: u32 = 14;
pub const BLOCK: usize = 1 << END_BITS;
const SEGMENT: usize = 1 << (32 - END_BITS);

/// A block is a multiple of this many vertices. Busy ones are narrow, so that threads can share the work.
const GRAIN: usize = 64;
const SHARES: usize = 32;

/// A segment is dealt out to its tiles in the cache.
const EDGES_PER_SEGMENT: usize = 1 << 16;

struct Segment {
    starts: Range<usize>,
    /// Where the edges of each of its tiles begin, and then where the last one's end.
    tiles: Vec<usize>,
}

/// Vertices go by their ranks, if they have any.
pub struct Inflow {
    pub ranking: Option<Ranking>,
    pub blocks: Vec<Range<usize>>,
    segments: Vec<Segment>,
    edges: Buffer<u32>,
    /// `None` if they are all 1.
    weights: Option<Buffer<f64>>,
    /// The sum of the weights out of each vertex.
    pub strengths: Buffer<f64>,
}

/// The sum of the weights out of each vertex. Fails at the first vertex whose weights are of no use.
pub(super) fn strengths(out: &Compressed, weights: &Csr<f64>, names: Names<'_>) -> Result<Buffer<f64>> {
    let weights = weights.values();
    let sums: Buffer<f64> = row_tasks(out).fill(&Range::len, &|rows, sums| {
        for from in rows {
            let (sum, least) = out.range(from).fold((0.0, 0.0), |(sum, least), edge| {
                (sum + weights[edge], if weights[edge] < least { weights[edge] } else { least })
            });
            sums.push(if least < 0.0 { f64::NAN } else { sum });
        }
        Ok(())
    })?;
    // Threads would each find a fault of their own, so it is sought afterwards.
    let Some(from) = sums.iter().position(|&sum| sum != 0.0 && !(1e-300..1e300).contains(&sum)) else {
        return Ok(sums);
    };
    Err(match out.range(from).find(|&edge| !(0.0..f64::INFINITY).contains(&weights[edge])) {
        Some(edge) => bad_weight(out, edge, weights[edge], "finite and not negative", names),
        None => {
            let (vertex, sum) = (names(from as u32), sums[from]);
            Error::argument(format!("the weights out of {vertex} add up to {sum:e}: scale them"))
        }
    })
}

/// Cuts `0..len` into runs of at most `longest` items, each of which ends once it has `enough`.
fn runs(len: usize, longest: usize, enough: usize, amount: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut total) = (Vec::new(), 0, 0);
    for item in 0..len {
        total += amount(item);
        if total >= enough || item + 1 - start == longest || item + 1 == len {
            runs.push(start..item + 1);
            (start, total) = (item + 1, 0);
        }
    }
    runs
}

fn blocks(out: &Compressed, ranks: Option<&[u32]>) -> Vec<Range<usize>> {
    let (sample, mut hits) =
        (out.indices().iter().step_by((out.nnz() / 4096) | 1), vec![0; out.rows().div_ceil(GRAIN)]);
    let enough = (sample.len() / SHARES).max(sample.len() * BLOCK / out.nnz().max(1)).max(1);
    sample.for_each(|&end| hits[ranks.map_or(end, |ranks| ranks[end as usize]) as usize / GRAIN] += 1);
    let grains = runs(hits.len(), BLOCK / GRAIN, enough, |grain| hits[grain]);
    grains.into_iter().map(|run| GRAIN * run.start..out.rows().min(GRAIN * run.end)).collect()
}

/// Puts one segment after another into the order of its tiles.
#[derive(Default)]
struct Dealer {
    /// The block and the word of each edge.
    listed: Vec<[u32; 2]>,
    edges: Vec<u32>,
    weights: Vec<f64>,
}

impl Dealer {
    /// `grains` has the number and the first vertex of each grain's block.
    fn deal(
        &mut self,
        out: &Compressed,
        ranking: Option<&Ranking>,
        grains: &[[u32; 2]],
        weights: Option<&[f64]>,
        segment: &mut Segment,
    ) {
        let vertex = |rank: usize| ranking.map_or(rank, |ranking| ranking.vertices[rank] as usize);
        self.listed.clear();
        for (rank, start) in segment.starts.clone().zip(0u32..) {
            let ends = out.row(vertex(rank)).iter();
            match ranking {
                Some(Ranking { vertices, ranks }) => {
                    prefetch_row(out, vertices, rank);
                    self.listed.extend(ends.map(|&end| [ranks[end as usize], start << END_BITS]));
                }
                None => self.listed.extend(ends.map(|&end| [end, start << END_BITS])),
            }
        }
        let (first, mut next) = (segment.tiles[0], vec![0; segment.tiles.len()]);
        for [end, word] in &mut self.listed {
            let [block, least] = grains[*end as usize / GRAIN];
            (*word, *end) = (*word | (*end - least), block);
        }
        let block = |&[block, _]: &[u32; 2]| block as usize;
        scatter::count(&self.listed, block, &mut next);
        next.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
        segment.tiles.iter_mut().zip(&next).for_each(|(tile, before)| *tile = first + before);
        if let Some(weights) = weights {
            let (mut next, own) =
                (next.clone(), segment.starts.clone().flat_map(|rank| &weights[out.range(vertex(rank))]));
            self.weights.resize(self.listed.len(), 0.0);
            for (&[block, _], &weight) in self.listed.iter().zip(own) {
                self.weights[next[block as usize]] = weight;
                next[block as usize] += 1;
            }
        }
        self.edges.resize(self.listed.len(), 0);
        let (listed, edges) = (&self.listed[..], &mut self.edges[..]);
        scatter::deal(listed, block, &mut next, |i, place| edges[place] = listed[i][1]);
    }
}

impl Inflow {
    pub fn new(out: &Compressed, weights: Option<Csr<f64>>, names: Names<'_>) -> Result<Self> {
        let sums = weights.as_ref().map(|weights| strengths(out, weights, names)).transpose()?;
        let weights = weights.as_ref().map(Csr::expanded_values).transpose()?;
        let ranking = (out.rows() > BLOCK && is_skewed(out)).then(|| Ranking::by_degree(out)).transpose()?;
        let vertex = |rank: usize| ranking.as_ref().map_or(rank, |ranking| ranking.vertices[rank] as usize);
        let degree = |rank: usize| out.range(vertex(rank)).len();
        let strengths =
            tabulate(out.rows(), |rank| sums.as_ref().map_or(degree(rank) as f64, |sums| sums[vertex(rank)]))?;

        let blocks = blocks(out, ranking.as_ref().map(|ranking| &ranking.ranks[..]));
        let each_grain = |(block, number): (&Range<usize>, u32)| {
            std::iter::repeat_n([number, block.start as u32], block.len().div_ceil(GRAIN))
        };
        let grains: Vec<_> = blocks.iter().zip(0..).flat_map(each_grain).collect();
        let (mut segments, mut lens, mut before) = (Vec::new(), Vec::new(), 0);
        for starts in runs(out.rows(), SEGMENT, EDGES_PER_SEGMENT.max(4096 * blocks.len()), degree) {
            let len =
                if ranking.is_some() { starts.clone().map(degree).sum() } else { out.offsets()[starts.end] - before };
            segments.push(Segment { starts, tiles: vec![before; blocks.len() + 1] });
            lens.push(len);
            before += len;
        }

        let (mut edges, mut dealt) =
            (Unfilled::new(out.nnz())?, Unfilled::new(weights.as_ref().map_or(0, |_| out.nnz()))?);
        let weight_lens = lens.iter().map(|&len| weights.as_ref().map_or(0, |_| len));
        let parts = segments.iter_mut().zip(edges.split(lens.iter().copied()).zip(dealt.split(weight_lens)));
        parallel::run_parts(parallel::threads_for(out.nnz()), parts, |parts| {
            let mut dealer = Dealer::default();
            for (segment, (mut edges, mut dealt)) in parts {
                dealer.deal(out, ranking.as_ref(), &grains, weights.as_ref().map(|weights| &weights[..]), segment);
                edges.append(&mut dealer.edges);
                dealt.append(&mut dealer.weights);
            }
            Result::<()>::Ok(())
        })?;
        Ok(Self {
            ranking,
            blocks,
            segments,
            edges: edges.finish(),
            weights: weights.map(|_| dealt.finish()),
            strengths,
        })
    }

    pub fn bytes(&self) -> usize {
        let per_edge = size_of::<u32>() + self.weights.as_ref().map_or(0, |_| size_of::<f64>());
        let per_vertex = size_of::<f64>() + self.ranking.as_ref().map_or(0, |_| 2 * size_of::<u32>());
        let tiles = self.segments.len() * self.blocks.len();
        per_edge * self.edges.len() + per_vertex * self.strengths.len() + size_of::<usize>() * tiles
    }

    pub fn threads(&self) -> usize {
        parallel::threads_for(4 * (self.edges.len() + self.strengths.len()))
    }

    /// Adds, for each vertex of a block, the weight of each edge into it times the value of the edge's start.
    #[inline(never)]
    pub fn add_sums(&self, block: usize, values: &[f64], sums: &mut [f64; BLOCK]) {
        for (place, segment) in self.segments.iter().enumerate() {
            if let Some(next) = self.segments.get(place + 1) {
                lanes::prefetch(self.edges.as_ptr().wrapping_add(next.tiles[block]), 64);
            }
            let (tile, values) = (segment.tiles[block]..segment.tiles[block + 1], &values[segment.starts.clone()]);
            let mut add =
                |edge: u32, weight: f64| sums[edge as usize % BLOCK] += weight * values[(edge >> END_BITS) as usize];
            let (lines, rest) = self.edges[tile.clone()].as_chunks::<16>();
            let Some(weights) = &self.weights else {
                for line in lines {
                    lanes::prefetch_line(line.as_ptr().wrapping_add(256));
                    line.iter().for_each(|&edge| add(edge, 1.0));
                }
                rest.iter().for_each(|&edge| add(edge, 1.0));
                continue;
            };
            let (weights, last) = weights[tile].as_chunks::<16>();
            for (line, weights) in lines.iter().zip(weights) {
                lanes::prefetch_line(line.as_ptr().wrapping_add(256));
                lanes::prefetch(weights.as_ptr().wrapping_add(256), 16);
                line.iter().zip(weights).for_each(|(&edge, &weight)| add(edge, weight));
            }
            rest.iter().zip(last).for_each(|(&edge, &weight)| add(edge, weight));
        }
    }
}
