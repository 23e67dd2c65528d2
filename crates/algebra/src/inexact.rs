//! Floats and complex floats, and their elementary functions.

use num_complex::Complex;
use semilink_kernel::{Maths, lanes};

use crate::number::inlined;
use crate::{Float, Number};

/// A float or a complex float.
pub trait Inexact: Number<Wide = Self, Quotient = Self> {
    /// `f32` or `f64`: the type of norms and variances.
    type Real: Float;

    #[doc(hidden)]
    fn sqrt_of(x: Self) -> Self;
    #[doc(hidden)]
    fn exp_of(x: Self) -> Self;
    #[doc(hidden)]
    fn log_of(x: Self) -> Self;
    #[doc(hidden)]
    fn tanh_of(x: Self) -> Self;
    #[doc(hidden)]
    fn sines_of<const COSINE: bool, const N: usize>(x: [Self; N]) -> [Self; N];
}

macro_rules! inexact {
    ($($float:ty),*) => {$(
        impl Inexact for $float {
            type Real = Self;

            inlined! {
                fn sqrt_of(x: Self) -> Self { Self::square_root(x) }
                fn exp_of(x: Self) -> Self { Self::exponential(x) }
                fn log_of(x: Self) -> Self { Self::logarithm(x) }
                fn tanh_of(x: Self) -> Self { Self::hyperbolic_tangent(x) }
            }

            #[inline(always)]
            fn sines_of<const COSINE: bool, const N: usize>(x: [Self; N]) -> [Self; N] {
                Self::sines::<COSINE, N>(x)
            }
        }

        impl Inexact for Complex<$float> {
            type Real = $float;

            fn sqrt_of(x: Self) -> Self {
                x.sqrt()
            }

            fn exp_of(x: Self) -> Self {
                x.exp()
            }

            fn log_of(x: Self) -> Self {
                x.ln()
            }

            fn tanh_of(x: Self) -> Self {
                // Far from the imaginary axis, the usual quotient is ∞ / ∞.
                if x.re.abs() > 20.0 {
                    return Self::new(x.re.signum(), 2.0 * (2.0 * x.im).sin() * (-2.0 * x.re.abs()).exp());
                }
                x.sinh().over(x.cosh())
            }

            fn sines_of<const COSINE: bool, const N: usize>(x: [Self; N]) -> [Self; N] {
                lanes::map(x, if COSINE { Self::cos } else { Self::sin })
            }
        }
    )*};
}

inexact!(f32, f64);
