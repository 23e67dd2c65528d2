//! The incoming edges, laid out for many products with a dense vector.

use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, Unfilled, parallel};
use semilink_sparse::csr::{Compressed, in_pieces};
use semilink_sparse::{Cells, Csr};

use crate::Edges;
use crate::edges::{Names, row_tasks};
use crate::order::Ranking;
use crate::paths::bad_weight;
use crate::search::prefetch_row;
use crate::symmetry::is_symmetric;

/// The most vertices in a block, whose sums stay in the first-level cache.
pub const BLOCK: usize = 1024;
const EDGES_PER_BLOCK: usize = 1 << 14;

/// Vertices of neighbouring ranks and one degree, so that their rows need no offsets and mislead no branch.
pub struct Block {
    pub ranks: Range<usize>,
    degree: usize,
    first_edge: usize,
}

impl Block {
    fn edges(&self) -> Range<usize> {
        self.first_edge..self.first_edge + self.degree * self.ranks.len()
    }
}

/// Vertices go by their rank in falling order of incoming edges.
pub struct Inflow {
    pub ranking: Ranking,
    pub blocks: Vec<Block>,
    /// The start of each edge.
    sources: Buffer<u32>,
    /// `None` if they are all 1.
    weights: Option<Buffer<f64>>,
    /// The sum of the weights out of each vertex.
    pub strengths: Buffer<f64>,
    /// Whether each edge has one of the same weight the other way.
    pub is_reversible: bool,
}

fn blocks_of(incoming: &Compressed, vertices: &[u32]) -> Vec<Block> {
    let degree_of = |&vertex: &u32| incoming.range(vertex as usize).len();
    let (mut blocks, mut start, mut first_edge) = (Vec::new(), 0, 0);
    while let Some(degree) = vertices.get(start).map(degree_of) {
        let most = (EDGES_PER_BLOCK / degree.max(1)).clamp(1, BLOCK).min(vertices.len() - start);
        let len = vertices[start..start + most].partition_point(|vertex| degree_of(vertex) == degree);
        blocks.push(Block { ranks: start..start + len, degree, first_edge });
        (start, first_edge) = (start + len, first_edge + len * degree);
    }
    blocks
}

fn strengths(out: &Compressed, weights: &Csr<f64>, names: Names<'_>) -> Result<Buffer<f64>> {
    let weights = weights.values();
    row_tasks(out).fill(&Range::len, &|rows, sums| {
        for from in rows {
            let (sum, least) = out.range(from).fold((0.0, 0.0), |(sum, least), edge| {
                (sum + weights[edge], if weights[edge] < least { weights[edge] } else { least })
            });
            if least < 0.0 || !(sum == 0.0 || (1e-300..1e300).contains(&sum)) {
                let bad = out.range(from).find(|&edge| !(0.0..f64::INFINITY).contains(&weights[edge]));
                return Err(match bad {
                    Some(edge) => bad_weight(out, edge, weights[edge], "finite and not negative", names),
                    None => Error::argument(format!(
                        "the weights out of {} add up to {sum:e}: scale them",
                        names(from as u32)
                    )),
                });
            }
            sums.push(sum);
        }
        Ok(())
    })
}

impl Inflow {
    pub fn new(edges: &Edges, weights: Option<Csr<f64>>, names: Names<'_>) -> Result<Self> {
        let out = &edges.out;
        let strengths = weights.as_ref().map(|weights| strengths(out, weights, names)).transpose()?;
        let (incoming, weights, is_reversible) = match weights {
            None if edges.is_symmetric()? => (out.clone(), None, true),
            None => (
                edges.known_incoming().cloned().map_or_else(|| edges.pattern().transpose()?.compressed(), Ok)?,
                None,
                false,
            ),
            Some(weights) if is_symmetric(out, |a, b| weights.values()[a] == weights.values()[b])? => {
                (out.clone(), Some(weights), true)
            }
            Some(weights) => {
                let transposed = weights.with_pattern(edges.pattern()).transpose()?;
                (transposed.pattern().compressed()?, Some(transposed), false)
            }
        };
        let ranking = Ranking::by_degree(&incoming)?;
        let (vertices, ranks, starts) = (&ranking.vertices[..], &ranking.ranks[..], incoming.indices());
        let blocks = blocks_of(&incoming, vertices);
        let strength = |vertex: usize| strengths.as_ref().map_or(out.range(vertex).len() as f64, |sums| sums[vertex]);
        Ok(Self {
            sources: in_rank_order(&incoming, vertices, &blocks, |edge| ranks[starts[edge] as usize])?,
            weights: weights
                .as_ref()
                .map(Csr::values)
                .map(|weights| in_rank_order(&incoming, vertices, &blocks, |edge| weights[edge]))
                .transpose()?,
            strengths: in_pieces(vertices.len(), 4, &|part, out| {
                out.extend_with(part.len(), |i| strength(vertices[part.start + i] as usize));
            })?,
            ranking,
            blocks,
            is_reversible,
        })
    }

    pub fn bytes(&self) -> usize {
        let per_edge = size_of::<u32>() + self.weights.as_ref().map_or(0, |_| size_of::<f64>());
        per_edge * self.sources.len() + 16 * self.strengths.len() + size_of_val(&self.blocks[..])
    }

    pub fn threads(&self) -> usize {
        parallel::threads_for(4 * (self.sources.len() + self.strengths.len()))
    }

    /// For each vertex of a block, the sum over its incoming edges of the weight times the start's value.
    #[inline(always)]
    pub fn sums(&self, block: &Block, values: &[f64], sums: &mut [f64]) {
        let sources = &self.sources[block.edges()];
        match &self.weights {
            _ if block.degree == 0 => sums.fill(0.0),
            None => row_sums(sources, sources, block.degree, sums, |from, _| values[from as usize]),
            Some(weights) => {
                row_sums(sources, &weights[block.edges()], block.degree, sums, |from, weight| {
                    weight * values[from as usize]
                });
            }
        }
    }
}

#[inline(always)]
fn row_sums<W: Copy>(sources: &[u32], weights: &[W], degree: usize, sums: &mut [f64], term: impl Fn(u32, W) -> f64) {
    macro_rules! unrolled {
        ($($degree:literal)*) => {
            match degree {
                $($degree => {
                    let rows = sources.as_chunks::<$degree>().0.iter().zip(weights.as_chunks::<$degree>().0);
                    for (sum, (sources, weights)) in sums.iter_mut().zip(rows) {
                        *sum = (1..$degree).fold(term(sources[0], weights[0]), |sum, i| sum + term(sources[i], weights[i]));
                    }
                    return;
                })*
                _ => {}
            }
        };
    }
    unrolled!(2 3 4 5 6);
    for (sum, (sources, weights)) in sums.iter_mut().zip(sources.chunks_exact(degree).zip(weights.chunks_exact(degree)))
    {
        let ((fours, rest), (their_weights, other_weights)) = (sources.as_chunks::<4>(), weights.as_chunks::<4>());
        let mut parts = [0.0; 4];
        for (sources, weights) in fours.iter().zip(their_weights) {
            (0..4).for_each(|i| parts[i] += term(sources[i], weights[i]));
        }
        rest.iter().zip(other_weights).for_each(|(&from, &weight)| parts[0] += term(from, weight));
        *sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
}

/// `of` each edge, with the rows in the order of `vertices`.
fn in_rank_order<T: Send>(
    incoming: &Compressed,
    vertices: &[u32],
    blocks: &[Block],
    of: impl Fn(usize) -> T + Sync,
) -> Result<Buffer<T>> {
    let mut values = Unfilled::new(incoming.nnz())?;
    let parts = blocks.iter().zip(values.split(blocks.iter().map(|block| block.edges().len())));
    parallel::run_parts(parallel::threads_for(4 * incoming.nnz()), parts, |parts| {
        for (block, mut out) in parts.filter(|(block, _)| block.degree > 0) {
            for rank in block.ranks.clone() {
                prefetch_row(incoming, vertices.get(rank + 8));
                let first = incoming.offsets()[vertices[rank] as usize];
                out.extend_with(block.degree, |i| of(first + i));
            }
        }
        Result::<()>::Ok(())
    })?;
    Ok(values.finish())
}
