//! Scalars, operators, monoids and semirings, and the ways an operation can be undefined.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

mod error;
mod monoid;
mod number;
pub mod op;
mod order;
pub mod reduction;
pub mod semiring;
mod set;
mod tropical;

pub use error::{During, Error, OrPanic, Result, ShapeText};
pub use monoid::{CustomMonoid, Monoid};
pub use num_complex::Complex;
pub use number::{Element, Float, Number, Real};
pub use op::{BinaryOp, UnaryOp};
pub use order::{Bounded, Extended};
pub use reduction::Reduction;
pub use semiring::{Selective, Semiring, Unital};
pub use set::Set;

mod sealed {
    pub trait Sealed {}
}
