//! Seeded random tensors.
//!
//! The values are part of the API. Cell `i` in row-major order depends only on the seed and `i`,
//! through integer arithmetic and the float operations that IEEE 754 rounds exactly.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::Range;

use semilink_algebra::{Error, Number, Real, Result};

use crate::arrange::{TASK, in_parts};
use crate::number_kind::{NumberKind, exact};
use crate::{C128, Layout, Order, Strided};

/// The SplitMix64 generator, which can jump to any place in its stream.
#[derive(Clone, Copy)]
struct Stream(u64);

impl Stream {
    const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

    /// The seed is mixed first, so that related seeds do not give one stream at two places.
    fn seeded(seed: u64) -> Self {
        Self(Self(seed).next())
    }

    #[inline(always)]
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(Self::INCREMENT);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// Draw number `i`.
    #[inline(always)]
    fn at(self, i: usize) -> u64 {
        Self(self.0.wrapping_add(Self::INCREMENT.wrapping_mul(i as u64))).next()
    }

    /// A stream seeded by draw number `i`, for a value that needs an unknown number of draws.
    #[inline(always)]
    fn branch(self, i: usize) -> Self {
        Self(self.at(i))
    }

    /// Uniform in `0..bound`, without bias, by Lemire's method.
    #[inline(always)]
    fn below(mut self, bound: u64) -> u64 {
        loop {
            let scaled = u128::from(self.next()) * u128::from(bound);
            if scaled as u64 >= bound || scaled as u64 >= bound.wrapping_neg() % bound {
                return (scaled >> 64) as u64;
            }
        }
    }

    /// Two independent standard normal values, by Marsaglia's polar method.
    #[inline(always)]
    fn normal_pair(mut self) -> [f64; 2] {
        loop {
            let [x, y] = [self.next(), self.next()].map(|bits| 2.0 * fraction(bits, f64::MANTISSA_DIGITS) - 1.0);
            let square = x * x + y * y;
            if square < 1.0 && square > 0.0 {
                let scale = (-2.0 * ln(square) / square).sqrt();
                return [x * scale, y * scale];
            }
        }
    }
}

/// The highest `digits` bits, as a fraction in [0, 1).
#[inline(always)]
fn fraction(bits: u64, digits: u32) -> f64 {
    (bits >> (64 - digits)) as i64 as f64 / (1u64 << digits) as f64
}

/// The logarithm of a positive normal number. The system's differs between machines in its last bit.
#[inline(always)]
fn ln(x: f64) -> f64 {
    // x = 2^exponent × m with √½ ≤ m < √2, and ln m = 2 atanh z = 2 (z + z³/3 + z⁵/5 + …).
    let exponent = (x.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let m = f64::from_bits((x.to_bits() as i64 - (exponent << 52)) as u64);
    let z = (m - 1.0) / (m + 1.0);
    let series = (0..10).rev().fold(0.0, |sum, k| sum * (z * z) + 1.0 / f64::from(2 * k + 1));
    exponent as f64 * LN_2 + 2.0 * z * series
}

/// The binary digits in a float type, or in each part of a complex one.
#[inline(always)]
fn digits<T: Number>() -> u32 {
    let parts = if NumberKind::of::<T>() == NumberKind::Complex { 2 } else { 1 };
    if size_of::<T>() / parts == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }
}

impl<T: Number> Strided<T> {
    /// Uniform values: in [0, 1) for a float or each part of a complex number, else over the type.
    pub fn random(shape: &[usize], seed: u64) -> Result<Self> {
        let stream = Stream::seeded(seed);
        Self::tabulate(shape, Order::RowMajor, move |i| {
            let unit = |i| fraction(stream.at(i), digits::<T>());
            match NumberKind::of::<T>() {
                NumberKind::Bool => (stream.at(i) >> 63).cast(),
                NumberKind::Signed | NumberKind::Unsigned => stream.at(i).cast(),
                NumberKind::Float => unit(i).cast(),
                NumberKind::Complex => C128::new(unit(2 * i), unit(2 * i + 1)).cast(),
            }
        })
    }

    /// Normal values with mean 0 and variance 1, which the parts of a complex number share equally.
    pub fn random_normal(shape: &[usize], seed: u64) -> Result<Self> {
        const { assert!(TASK.is_multiple_of(2), "a pair must not be split between tasks") };
        let stream = Stream::seeded(seed);
        let cells = in_parts(Layout::packed(shape, Order::RowMajor)?.cells(), &|cells, out| {
            if NumberKind::of::<T>() == NumberKind::Complex {
                for [re, im] in cells.map(|i| stream.branch(i).normal_pair()) {
                    out.push((C128::new(re, im) * FRAC_1_SQRT_2).cast());
                }
            } else {
                for i in cells.clone().step_by(2) {
                    let pair = stream.branch(i / 2).normal_pair();
                    out.extend_with((cells.end - i).min(2), |half| pair[half].cast());
                }
            }
        })?;
        Self::packed(cells, shape, Order::RowMajor)
    }
}

impl<T: Real> Strided<T> {
    /// Uniform values in `range`, which never include its end.
    pub fn random_range(shape: &[usize], range: Range<T>, seed: u64) -> Result<Self> {
        let (Range { start, end }, stream) = (range, Stream::seeded(seed));
        let (low, width) = (start.cast::<f64>(), end.cast::<f64>() - start.cast::<f64>());
        if !(start < end && width.is_finite()) {
            return Err(Error::argument(format!("cannot draw from {start:?} up to {end:?}")));
        }
        if NumberKind::of::<T>() == NumberKind::Float {
            return Self::tabulate(shape, Order::RowMajor, move |i| {
                let value = (low + width * fraction(stream.at(i), digits::<T>())).cast();
                // Rounding can reach the end. The start is short of as much.
                if value < end { value } else { start }
            });
        }
        let (low, width) = (exact(start) as u64, (exact(end) - exact(start)) as u64);
        Self::tabulate(shape, Order::RowMajor, move |i| low.wrapping_add(stream.branch(i).below(width)).cast())
    }
}
