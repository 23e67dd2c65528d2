//! The public API against plain twins. It is one test program, so that kernels are compiled once.

mod arranging;
mod comparing;
mod construction;
mod dense_products;
mod dense_reductions;
mod exchange;
mod expressions;
mod keyed;
mod selection;
mod sparse;
mod support;
mod tensor_basics;
mod views;
