//! Dense tensors against plain twins. It is one test program, so that kernels are compiled once.

mod arranging;
mod basics;
mod comparing;
mod construction;
mod elementary;
#[cfg(all(feature = "ndarray", feature = "serde"))]
mod exchange;
mod expressions;
mod in_place;
mod products;
mod reductions;
mod selection;
mod statistics;
mod support;
mod views;
