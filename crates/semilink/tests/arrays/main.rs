//! The public API against plain twins. It is one test program, so that kernels are compiled once.

mod comparing;
mod dense_products;
mod dense_reductions;
mod expressions;
mod keyed;
mod sparse;
mod support;
mod views;
