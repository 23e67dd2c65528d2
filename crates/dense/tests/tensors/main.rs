//! Dense tensors against plain twins. It is one test program, so that kernels are compiled once.

mod arranging;
mod basics;
mod batch_norm;
mod comparing;
mod construction;
mod convolution;
mod einsum;
mod elementary;
#[cfg(all(feature = "ndarray", feature = "serde"))]
mod exchange;
mod expressions;
mod in_place;
mod pooling;
mod products;
mod programs;
mod qast;
mod reductions;
mod selection;
mod statistics;
mod support;
mod views;
