//! Inference in neural networks.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod sparse;

pub use sparse::{Activation, Bias, LayerBias, Network, SparseNetwork, shares_no_key};
