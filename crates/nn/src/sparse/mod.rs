//! Sparse networks: `Y ← h(Y W + B)`, layer after layer.
//!
//! The fused path holds each live row either as a list of entries or as one lane of a dense panel. Both add a
//! neuron's terms in one order and with the same instruction, so where a row is held changes no bit of it.

mod activation;
mod batch;
mod flight;
mod layer;
mod lists;
mod network;
mod panel;
mod typed;

pub use activation::Activation;
pub use network::{LayerBias, Network, shares_no_key};
pub use typed::{Bias, SparseNetwork};
