//! What a cost model sees of a schedule: its loop tree as a graph, with numbers on each node.

mod columns;
mod context;
mod footprint;
mod outline;

use columns::Columns;
pub use columns::{RUNS, column_names};
pub use context::CURVES;
use context::Context;
use outline::Outline;
pub use outline::VOCABULARY;
use semilink_algebra::Result;
use semilink_program::contract::{Candidate, Problem};

/// One program, as QAST's data set holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// The kind of each node.
    pub node_ids: Vec<u32>,
    /// A row for each node.
    pub node_features: Vec<f32>,
    /// From parent to child.
    pub edges: Vec<[u32; 2]>,
    /// Of the whole tree, with one length for all.
    pub curve_features: Vec<f32>,
}

impl Graph {
    /// Of the loops that each call runs. Fails if the schedule does not suit.
    pub fn of(problem: &Problem, candidate: &Candidate) -> Result<Self> {
        let listing = problem.listing(candidate.schedule)?;
        let outline = Outline::of(&listing, problem.lanes(), problem.threads());
        let context = Context::of(&outline);
        Ok(Self {
            node_ids: outline.nodes.iter().map(|node| node.id as u32).collect(),
            node_features: Columns::new(problem, candidate, &outline, &context).rows(),
            edges: outline.nodes.iter().zip(0..).skip(1).map(|(node, own)| [node.parent as u32, own]).collect(),
            curve_features: context.curves(),
        })
    }

    /// The features of each node.
    pub fn width(&self) -> usize {
        self.node_features.len() / self.node_ids.len().max(1)
    }
}

#[cfg(test)]
mod tests;
