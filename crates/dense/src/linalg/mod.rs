//! Solvers, factorisations and Fourier transforms.
//!
//! Each matrix is copied out in double precision, worked on, and rounded into the result.

mod eigen;
mod exponential;
mod field;
mod fourier;
mod lu;
mod matrix;
mod nonsymmetric;
mod singular;
mod solve;
mod stacks;
mod triangular;

pub use eigen::Eigen;
pub use field::Field;
pub use fourier::{FftNorm, FftOptions};
pub use singular::{Cutoff, Svd};
pub use triangular::{Extent, Qr, Triangle};
