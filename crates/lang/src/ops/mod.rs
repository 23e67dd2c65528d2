//! The operations on values, for every kind of array. Operators and functions both come here.

mod assign;
pub mod build;
mod combine;
pub mod compare;
pub(crate) mod convert;
pub(crate) mod einsum;
mod element_wise;
pub(crate) mod graph;
mod index;
pub(crate) mod keys;
pub(crate) mod laws;
pub mod layer;
pub mod link;
mod mask;
pub mod network;
pub(crate) mod positional;
mod product;
pub mod program;
pub(crate) mod rank;
pub(crate) mod reduce;
pub(crate) mod selector;
mod semiring;
mod stored;
pub mod table;
mod update;

pub use assign::{assign, remove};
pub(crate) use combine::{Coverage, Operator};
pub use element_wise::{binary, doubt_about, unary};
pub(crate) use element_wise::{choose, combine, map_values, union_filled};
pub(crate) use index::look_up;
pub use index::{index, transpose};
pub use product::product;
pub(crate) use product::{closure, masked_product, via, via_all, working_type, working_values};
pub use semiring::SemiringKind;
pub(crate) use update::{Update, to_mask};
