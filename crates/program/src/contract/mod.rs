//! Dense contractions under any semiring: products, einsum and convolution.
//!
//! A contraction and a [`Schedule`] are lowered to a loop tree. One executor, which is not generic,
//! walks the tree and calls typed kernels at its leaves. `docs/architecture.md` has the design.

#![allow(unsafe_code)]

pub mod advice;
mod call;
mod choose;
mod contraction;
mod convolution;
mod description;
mod groups;
mod kernels;
mod layers;
mod lower;
mod notation;
mod plan;
mod problem;
mod product;
mod run;
pub mod scalar;
mod schedule;
mod target;
mod tree;
mod winograd;

pub use contraction::{Contraction, Operand};
pub use description::Description;
pub use layers::{EpilogueShapes, Sliding, linear_sides};
pub use plan::Plan;
pub use problem::{Candidate, Problem};
pub use product::{labelled, matmul, of_labels, of_matrices};
pub use scalar::Access;
pub use schedule::{Algorithm, DeviceTile, Group, Lanes, QastKnobs, Schedule, Tiling};
