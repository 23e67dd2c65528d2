//! Computations as data, and the loops that run them over strided memory.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#[cfg(feature = "dynamic")]
mod any;
mod arrange;
mod borrowed;
pub mod contract;
#[cfg(feature = "dynamic")]
mod dtype;
#[cfg(feature = "dynamic")]
pub mod formula;
pub mod fuse;
mod index;
mod layout;
mod make;
mod number_kind;
pub mod pool;
pub mod reduce;
mod scatter;
mod strided;

#[cfg(feature = "dynamic")]
pub use any::AnyTensor;
pub use arrange::{Triangle, Word};
pub use borrowed::{Borrowed, BorrowedMut};
#[cfg(feature = "dynamic")]
pub use dtype::{DType, Scalar, Typed};
pub use index::{Index, Indices, Position, Span, resolve_axis, resolve_position};
pub use layout::{Dims, Layout, Order, broadcast_shapes, distinct_axes, unravel};
pub use scatter::Region;
pub use strided::Strided;

/// A complex number of two `f64`s.
pub type C128 = semilink_algebra::Complex<f64>;
