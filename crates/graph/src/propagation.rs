//! Communities by label propagation, as LDBC Graphalytics defines it.

use std::cmp::Reverse;

use semilink_algebra::Result;
use semilink_kernel::Buffer;
use semilink_sparse::Csr;

use crate::Edges;
use crate::edges::for_each_vertex;
use crate::rows::row_tasks;

/// The label that is there most often: the smallest, of a tie.
pub(crate) fn commonest(labels: &mut [u32]) -> Option<u32> {
    // Once communities have formed, most lists have a majority, which is found without a sort.
    let (leader, _) = labels.iter().fold((0, 0usize), |(leader, lead), &label| match lead {
        0 => (label, 1),
        _ => (leader, if label == leader { lead + 1 } else { lead - 1 }),
    });
    if 2 * labels.iter().filter(|&&label| label == leader).count() > labels.len() {
        return Some(leader);
    }
    labels.sort_unstable();
    labels.chunk_by(|a, b| a == b).min_by_key(|run| Reverse(run.len())).map(|run| run[0])
}

impl Edges {
    /// Each vertex's label after all have, `iterations` times and at once, taken the commonest across their edges.
    pub fn label_propagation(&self, iterations: usize) -> Result<Csr<u32>> {
        // In a symmetric graph the incoming edges would only double every count.
        let sides = if self.is_symmetric()? { vec![&self.out] } else { vec![&self.out, self.incoming()?] };
        let (tasks, mut labels) = (row_tasks(&self.out), Buffer::from_fn(self.order(), |vertex| vertex as u32)?);
        let mut earlier = Buffer::scratch(0);
        for left in (0..iterations).rev() {
            let next = tasks.fill(&|rows| rows.len(), &|rows, out| {
                let mut around = Vec::new();
                for vertex in rows {
                    around.clear();
                    sides.iter().for_each(|side| around.extend(side.row(vertex).iter().map(|&to| labels[to as usize])));
                    out.push(commonest(&mut around).unwrap_or(labels[vertex]));
                }
                Ok(())
            })?;
            // Labels that stay, or swap to and fro, do so for good.
            if next[..] == labels[..] || next[..] == earlier[..] {
                return Ok(for_each_vertex(if left % 2 == 0 { next } else { labels }));
            }
            earlier = std::mem::replace(&mut labels, next);
        }
        Ok(for_each_vertex(labels))
    }
}
