//! Sparse matrices and vectors.
//!
//! Kernels see only [`Csr`]: compressed rows with 32-bit indices. A [`Labelled`] array adds what
//! its rows and columns stand for. With [`Positions`] for labels it is a [`Sparse`] matrix of any
//! size, and with keys it is an associative array.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

pub mod csr;
mod labelled;
mod labels;
mod matrix;
mod methods;
mod positions;
mod vector;

pub use csr::{Cells, Csr, Pattern};
pub use labelled::Labelled;
pub use labels::{Labels, Merge, Side, Unit};
pub use matrix::{Direction, Sparse};
pub use positions::Positions;
pub use vector::SparseVector;
#[doc(hidden)]
pub use {semilink_algebra as algebra, semilink_dense as dense};
