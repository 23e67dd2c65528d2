//! The routines of faer and RustFFT that Semilink uses, for `f64` and `Complex<f64>`, on slices.
//!
//! Both libraries are generic and slow to compile. Nothing here is generic or depends on another
//! crate of ours, so they are compiled once, and beside the rest of the build.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod factor;
mod fourier;
mod routines;

pub use fourier::FourierPlan;
pub use num_complex::ComplexFloat;
pub use routines::{Failure, Outcome, Routines, Scratch};
