//! The machine: run-time SIMD dispatch, the thread pool, the execution context and buffers.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![allow(unsafe_code)]

mod buffer;
mod context;
mod filler;
pub mod interrupt;
pub mod lanes;
mod memory;
pub mod parallel;
mod pool;
pub mod probe;
pub mod simd;
pub mod sort;

pub use buffer::Buffer;
pub use context::{Cancellation, Context, ResourceError};
pub use filler::{Filler, Unfilled};
pub use memory::{check_memory, l2_cache_bytes};
pub use simd::{Cpu, Isa};
