//! The semilink: ⊕, ⊗ and ⊕.⊗ on arrays over an unbounded key space.
//!
//! Everything here works on any labels and any [`Arithmetic`], so Rust and the language share it.

mod finite;
mod laws;
mod part;
mod sum;
mod typed;

pub use finite::{diag, diagonal, permutation};
pub use laws::{Breach, OPERANDS, check_laws};
pub use part::Part;
use semilink_algebra::Error;
use semilink_sparse::csr::Meeting;
use semilink_sparse::{Cells, Csr, Pattern};
pub use sum::Sum;
pub use typed::{Counterexample, Semilink, Unbounded};

/// What a semiring does to entries that have been lined up.
pub trait Arithmetic {
    /// Entries of its values.
    type Cells: Cells + 'static;
    /// Why it can fail.
    type Error: From<Error>;

    /// Its zero at every entry.
    fn zeros(&self, pattern: Pattern) -> Outcome<Self, Self::Cells>;
    /// Its one at every entry.
    fn ones(&self, pattern: Pattern) -> Outcome<Self, Self::Cells>;
    /// ⊕ on the union.
    fn add(&self, left: &Self::Cells, right: &Self::Cells) -> Outcome<Self, Self::Cells>;
    /// ⊗ on the intersection.
    fn mul(&self, left: &Self::Cells, right: &Self::Cells) -> Outcome<Self, Self::Cells>;
    /// ⊕.⊗.
    fn product(&self, left: &Self::Cells, right: &Self::Cells, meeting: &Meeting) -> Outcome<Self, Self::Cells>;
    /// Whether each pair of values, on one pattern, is equal. NaN is equal to NaN.
    fn equal(&self, left: &Self::Cells, right: &Self::Cells) -> Outcome<Self, Csr<bool>>;
}

/// The result of an operation under an arithmetic.
pub type Outcome<A, T> = Result<T, <A as Arithmetic>::Error>;
