//! The machine: run-time SIMD dispatch, the thread pool, the execution context and buffers.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![allow(unsafe_code)]

mod buffer;
pub mod bytes;
mod context;
pub mod extreme;
mod filler;
pub mod interrupt;
pub mod lanes;
mod maths;
mod memory;
pub mod parallel;
mod pool;
pub mod probe;
mod recycle;
pub mod scatter;
pub mod shuffle;
pub mod simd;
pub mod sort;
pub mod uncached;

pub use buffer::Buffer;
pub use context::{Cancellation, Context, ResourceError};
pub use filler::{Filler, Growing, Unfilled};
pub use maths::Maths;
pub use memory::{check_entries, check_memory, l2_cache_bytes};
pub use recycle::release_spare_memory;
pub use simd::{Cpu, Isa};

/// Unsafe code trusts what `Cpu` and `FloatLanes` say of a type, so no other crate may implement them.
mod sealed {
    pub trait Sealed {}
}
