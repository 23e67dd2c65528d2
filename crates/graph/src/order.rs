//! Numbering vertices by degree. The busiest then share a few cache lines.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, sort};
use semilink_sparse::csr::Compressed;

/// Degrees below this are sorted by counting.
const COUNTED: usize = 1024;

/// Vertices from the longest row down. Those of one degree keep their order, and so their locality.
pub struct Ranking {
    /// The vertex of each rank.
    pub vertices: Buffer<u32>,
    /// The rank of each vertex.
    pub ranks: Buffer<u32>,
}

impl Ranking {
    pub fn by_degree(rows: &Compressed) -> Result<Self> {
        let classes = || rows.offsets().windows(2).map(|row| COUNTED.saturating_sub(row[1] - row[0]));
        let mut next = [0u32; COUNTED + 1];
        classes().for_each(|class| next[class] += 1);
        let hubs = next[0] as usize;
        next.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total));
        let (mut vertices, mut ranks) = (Buffer::filled(rows.rows(), 0)?, Buffer::filled(rows.rows(), 0)?);
        for ((class, rank), vertex) in classes().zip(ranks.iter_mut()).zip(0..) {
            *rank = next[class];
            next[class] += 1;
            vertices[*rank as usize] = vertex;
        }
        let key = |&vertex: &u32| (std::cmp::Reverse(rows.range(vertex as usize).len()), vertex);
        sort::unstable_by(&mut vertices[..hubs], &|a, b| key(a).cmp(&key(b)))?;
        vertices[..hubs].iter().zip(0..).for_each(|(&vertex, rank)| ranks[vertex as usize] = rank);
        Ok(Self { vertices, ranks })
    }
}

/// Whether the average edge ends at a vertex of so high a degree that a ranking pays.
pub fn is_skewed(rows: &Compressed) -> bool {
    let sample = || rows.indices().iter().step_by((rows.nnz() / 4096) | 1);
    sample().map(|&end| rows.range(end as usize).len()).sum::<usize>() > 32 * sample().len()
}
