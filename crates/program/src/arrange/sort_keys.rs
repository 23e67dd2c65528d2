//! Unsigned integers that sort as real numbers do.

use semilink_algebra::{Number, Real};

use crate::number_kind::NumberKind;

/// Turns values into keys and back. A type of up to 32 bits has keys of 32 bits.
///
/// Both zeros have one key. Every NaN has the greatest, in either direction.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub descending: bool,
}

/// The highest bit of a key, and all its bits.
#[inline(always)]
fn top_and_all<T>() -> (u64, u64) {
    if size_of::<T>() <= 4 { (1 << 31, u32::MAX.into()) } else { (1 << 63, u64::MAX) }
}

#[inline(always)]
fn is_nan<T: Real>(value: T) -> bool {
    value.cast::<f64>().is_nan()
}

impl Keys {
    #[inline(always)]
    pub fn key<T: Real>(self, value: T) -> u64 {
        let (top, all) = top_and_all::<T>();
        let ascending = match NumberKind::of::<T>() {
            NumberKind::Float => {
                let value = value.plus(T::ZERO);
                let bits = if size_of::<T>() == 4 {
                    value.cast::<f32>().to_bits().into()
                } else {
                    value.cast::<f64>().to_bits()
                };
                bits ^ if bits & top == 0 { top } else { all }
            }
            NumberKind::Signed => value.cast::<u64>() & all ^ top,
            _ => value.cast(),
        };
        if is_nan(value) { all } else { ascending ^ if self.descending { all } else { 0 } }
    }

    #[inline(always)]
    pub fn value<T: Real>(self, key: u64) -> T {
        let (top, all) = top_and_all::<T>();
        let ascending = key ^ if self.descending { all } else { 0 };
        match NumberKind::of::<T>() {
            NumberKind::Float if key == all => f64::NAN.cast(),
            NumberKind::Float => {
                let bits = ascending ^ if ascending & top == 0 { all } else { top };
                if size_of::<T>() == 4 { f32::from_bits(bits as u32).cast() } else { f64::from_bits(bits).cast() }
            }
            NumberKind::Signed => (ascending ^ top).cast(),
            _ => ascending.cast(),
        }
    }

    /// Whether its key stands for another value: it is −0, or an unusual NaN.
    #[inline(always)]
    pub fn loses<T: Real>(value: T) -> bool {
        let bits = value.cast::<f64>().to_bits();
        NumberKind::of::<T>() == NumberKind::Float
            && (bits == (-0f64).to_bits()) | (is_nan(value) & (bits != f64::NAN.to_bits()))
    }

    /// Puts the zeros and NaNs of `original`, in their order, in the places of those in `sorted`.
    pub fn restore<T: Real>(self, sorted: &mut [T], original: impl Iterator<Item = T>) {
        let mut zero = sorted.partition_point(|&value| self.key(value) < self.key(T::ZERO));
        let mut nan = sorted.partition_point(|&value| !is_nan(value));
        for value in original.filter(|&value| value == T::ZERO || is_nan(value)) {
            let next = if is_nan(value) { &mut nan } else { &mut zero };
            sorted[*next] = value;
            *next += 1;
        }
    }
}
