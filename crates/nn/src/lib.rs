//! Inference in neural networks.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod conv2d;
mod layer;
mod linear;
mod sparse;

pub use conv2d::Conv2d;
pub use linear::Linear;
pub use sparse::{Activation, Bias, LayerBias, Network, SparseNetwork, shares_no_key};
