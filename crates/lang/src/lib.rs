//! Semilink's language: Python's expression syntax, assignment, and the infix semiring product.
//!
//! This crate is internal to Semilink. Only what the `semilink` crate re-exports is stable.

#![forbid(unsafe_code)]

pub mod device;
mod error;
pub mod files;
mod foreign;
pub mod functions;
mod interpreter;
pub mod ops;
pub mod output;
mod syntax;
pub mod tuning;
mod value;

pub use error::{Error, ErrorKind, Result, Source};
pub use foreign::Foreign;
pub use interpreter::{Interpreter, Program};
pub use syntax::is_name;
pub use value::{Callback, Items, Value};
