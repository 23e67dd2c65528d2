//! Formulas, contractions and sparse products on a GPU, in shaders that are generated for them.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod adapter;
mod array;
#[cfg_attr(not(feature = "wgpu"), path = "backend_absent.rs")]
mod backend;
mod cells;
pub mod contract;
mod device;
mod graph;
mod network;
mod reduce;
mod ring;
mod shader;
mod sparse;
mod storage;
pub mod typed;

pub use adapter::{Adapter, AdapterKind, adapters, why_none};
pub use device::{Device, Restrictions};
pub use graph::GraphKernels;
pub use network::Layers;
pub use reduce::variance;
pub use ring::RingKind;
pub use sparse::Matrix;

/// The value in `slot`, which `make` gives if there is none yet.
pub fn kept<T, E>(slot: &std::sync::OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    slot.get().map_or_else(|| make().map(|value| slot.get_or_init(|| value)), Ok)
}
