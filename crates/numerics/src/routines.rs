//! The face of the factorisations, with no type of faer's in it.

use std::mem::MaybeUninit;
use std::ops::{AddAssign, Mul};

use num_complex::{Complex64, ComplexFloat};

use crate::factor;

/// Working space for a routine.
pub type Scratch = [MaybeUninit<u8>];

/// Why a routine stopped.
#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// Nothing was touched: call again with this many bytes of [`Scratch`].
    NeedsScratch(usize),
    /// An iteration did not settle.
    NoConvergence,
    /// A pivot of Cholesky's factorisation was not positive.
    NotPositiveDefinite,
}

/// What a routine returns.
pub type Outcome = Result<(), Failure>;

macro_rules! routines {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {
        /// `f64` or `Complex<f64>`. Matrices are column-major, and have no side of 0. `n` is the
        /// side of a square one, and `rows` the height of any other.
        pub trait Routines: ComplexFloat<Real = f64> + From<f64> + Mul<f64, Output = Self> + AddAssign {
            $($(#[$doc])* fn $name($($argument: $type),*) $(-> $output)?;)*

            /// The eigenvalues of `a` and, if asked for, its right eigenvectors, at any scale.
            fn eig(
                a: &[Self],
                values: &mut [Complex64],
                vectors: Option<&mut [Complex64]>,
                scratch: &mut Scratch,
            ) -> Outcome;
        }

        routines!(@for f64, real_eig, $($name($($argument: $type),*) $($output)?;)*);
        routines!(@for Complex64, complex_eig, $($name($($argument: $type),*) $($output)?;)*);
    };
    (@for $scalar:ty, $eig:ident, $($name:ident($($argument:ident: $type:ty),*) $($output:ty)?;)*) => {
        // Inlined, these would be compiled again in the calling crate.
        impl Routines for $scalar {
            $(#[inline(never)] fn $name($($argument: $type),*) $(-> $output)? { factor::$name($($argument),*) })*

            #[inline(never)]
            fn eig(
                a: &[Self],
                values: &mut [Complex64],
                vectors: Option<&mut [Complex64]>,
                scratch: &mut Scratch,
            ) -> Outcome {
                factor::$eig(a, values, vectors, scratch)
            }
        }
    };
}

routines! {
    /// Writes `left × right` to `product`, which has `rows` rows.
    fn multiply(rows: usize, left: &[Self], right: &[Self], product: &mut [Self]);

    /// Overwrites `a` with `L` and `U`, where row `i` of `L U` is row `order[i]` of `a`.
    /// What follows a pivot of 0 is meaningless.
    fn lu(a: &mut [Self], order: &mut [usize], scratch: &mut Scratch) -> Outcome;

    /// Overwrites `b` with `(L U)⁻¹ b`, or with `(L U)⁻ᵀ b`.
    fn lu_solve(n: usize, factors: &[Self], transposed: bool, b: &mut [Self]);

    /// Overwrites the lower triangle of `a` with its Cholesky factor.
    fn cholesky(n: usize, a: &mut [Self], scratch: &mut Scratch) -> Outcome;

    /// Overwrites the upper triangle of `a` with `R`, and multiplies `q` by `Q` from the left.
    fn qr(rows: usize, a: &mut [Self], q: Option<&mut [Self]>, scratch: &mut Scratch) -> Outcome;

    /// The singular values, descending, and if asked for `U` and `V`, thin or full by their sizes.
    fn svd(
        rows: usize, a: &[Self], values: &mut [Self], vectors: Option<[&mut [Self]; 2]>, scratch: &mut Scratch
    ) -> Outcome;

    /// The eigenvalues of a Hermitian matrix, ascending, and if asked for its eigenvectors.
    fn eigh(a: &[Self], values: &mut [Self], vectors: Option<&mut [Self]>, scratch: &mut Scratch) -> Outcome;
}
