//! Several graphs as one, in the matrices that the network takes.

use std::collections::BTreeMap;

use semilink_algebra::Result;
use semilink_dense::Tensor;
use semilink_sparse::Sparse;

use super::tape::Matrix;
use super::{Design, Kind};
use crate::features::Graph;

/// In standard deviations. A feature far outside all that was seen would otherwise decide the time alone.
const FARTHEST: f32 = 12.0;

/// The model's row for each id of a data set's vocabulary.
pub(super) type Rows = BTreeMap<u32, usize>;

pub(super) struct Batch {
    /// Standardised, with a row for each node.
    pub features: Matrix,
    /// Picks each node's row of the embedding.
    pub kinds: Sparse<f32>,
    /// Gather from the sources of each node's edges and from their targets, each over the root of both ends' degrees.
    pub edges: Vec<Sparse<f32>>,
    /// Takes the mean over each graph's nodes.
    pub means: Sparse<f32>,
    /// Where each graph's nodes end.
    pub ends: Vec<usize>,
}

impl Kind {
    /// The ids and the features of the nodes that this kind of model sees. The curves make one node.
    pub(super) fn nodes(self, graph: &Graph) -> (&[u32], &[f32]) {
        if self == Self::Curves {
            (&[u32::MAX], &graph.curve_features)
        } else {
            (&graph.node_ids, &graph.node_features)
        }
    }
}

fn adjacency(nodes: usize, mut edges: Vec<[usize; 2]>) -> Result<Vec<Sparse<f32>>> {
    edges.sort_unstable();
    edges.dedup();
    let mut degrees = vec![[0.0f32; 2]; nodes];
    for &[source, target] in &edges {
        degrees[source][0] += 1.0;
        degrees[target][1] += 1.0;
    }
    let entry = |&[source, target]: &[usize; 2]| {
        (source as u64, target as u64, (degrees[source][0] * degrees[target][1]).sqrt().recip())
    };
    let outwards = Sparse::from_triples([nodes as u64; 2], edges.iter().map(entry))?;
    Ok(vec![outwards.try_transpose()?, outwards])
}

impl Batch {
    pub fn new(design: &Design, rows: &Rows, graphs: &[&Graph]) -> Result<Self> {
        let (mut features, mut kinds, mut edges, mut means, mut ends): (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            Default::default();
        for (graph, number) in graphs.iter().zip(0..) {
            let ((ids, values), first) = (design.kind.nodes(graph), kinds.len());
            for row in values.chunks(design.columns.len().max(1)) {
                let scaled = row.iter().zip(&design.means).zip(&design.scales).map(|((x, mean), by)| (x - mean) * by);
                features.extend(scaled.map(|x| x.clamp(-FARTHEST, FARTHEST)));
            }
            for (id, node) in ids.iter().zip(first as u64..) {
                kinds.push((node, rows.get(id).copied().unwrap_or(design.vocabulary.len()) as u64, 1.0));
                means.push((number, node, 1.0 / ids.len() as f32));
            }
            edges.extend(graph.edges.iter().map(|edge| edge.map(|end| first + end as usize)));
            ends.push(kinds.len());
        }
        let nodes = kinds.len();
        Ok(Self {
            features: Tensor::try_from_vec([nodes, design.columns.len()], features)?,
            kinds: Sparse::from_triples([nodes as u64, design.vocabulary.len() as u64 + 1], kinds)?,
            edges: if design.kind == Kind::Graph { adjacency(nodes, edges)? } else { Vec::new() },
            means: Sparse::from_triples([graphs.len() as u64, nodes as u64], means)?,
            ends,
        })
    }
}
