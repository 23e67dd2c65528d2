//! Associative arrays: sparse arrays whose rows and columns are sorted keys.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod key;
mod keys;
mod matrix;
mod text;
mod vector;

pub use key::{Collector, Key};
pub use keys::Keys;
pub use matrix::{Assoc, KeyedDirection};
pub use text::{Arena, Interner};
pub use vector::AssocVector;
