//! Graph algorithms on sparse and keyed matrices.
//!
//! Kernels are methods of [`Edges`], whose vertices are numbers. A [`View`] adds what they stand for, and a
//! [`Graph`] is the typed form of one.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod betweenness;
mod components;
mod cores;
mod edges;
mod graph;
mod order;
mod overlap;
mod pagerank;
mod paths;
mod propagation;
mod rows;
mod search;
mod symmetry;
mod triangles;
mod view;

pub use betweenness::BetweennessOptions;
pub use edges::Edges;
pub use graph::Graph;
pub use pagerank::{PageRankOptions, Walk, total_weight};
pub use paths::{Closing, Weight};
pub use search::Step;
pub use view::View;
