//! The values of some entries, which are stored once if they are all the same.

use std::any::Any;
use std::cmp::Ordering;
use std::ops::Index;

use semilink_algebra::Complex;
use semilink_kernel::Buffer;

/// A value for each entry, by its number.
pub struct Values<'a, T> {
    stored: &'a [T],
    /// Turns every number into 0 if one value is stored, so that a loop needs no second form.
    mask: usize,
    len: usize,
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<'a, T> Values<'a, T> {
    #[inline]
    pub(super) fn new(stored: &'a [T], len: usize) -> Self {
        Self { stored, mask: if stored.len() == 1 { 0 } else { usize::MAX }, len }
    }

    /// The number of entries.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The value of an entry.
    #[inline(always)]
    pub fn at(self, entry: usize) -> &'a T {
        &self.stored[entry & self.mask]
    }

    /// Where the value of an entry would be, for a prefetch.
    #[inline(always)]
    pub fn address(self, entry: usize) -> *const T {
        self.stored.as_ptr().wrapping_add(entry & self.mask)
    }

    /// The values side by side, unless one stands for several.
    #[inline(always)]
    pub fn as_slice(self) -> Option<&'a [T]> {
        (self.stored.len() == self.len).then_some(self.stored)
    }

    /// The value of every entry, if only one is stored.
    #[inline]
    pub fn single(self) -> Option<&'a T> {
        if let [value] = self.stored { Some(value) } else { None }
    }

    /// The values in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a T> + Clone {
        (0..self.len).map(move |entry| self.at(entry))
    }
}

impl<T: PartialOrd> Values<'_, T> {
    /// Orders entries from the greatest down, or the least up. NaN comes first, and of equal values the earliest.
    pub fn rank(self, greatest: bool, a: usize, b: usize) -> Ordering {
        let (x, y) = (self.at(a), self.at(b));
        let is_number = |value: &T| value.partial_cmp(value).is_some();
        let order = if greatest { y.partial_cmp(x) } else { x.partial_cmp(y) };
        order.unwrap_or_else(|| is_number(x).cmp(&is_number(y))).then(a.cmp(&b))
    }
}

impl<T> Index<usize> for Values<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, entry: usize) -> &T {
        self.at(entry)
    }
}

/// Whether `buffer` holds numbers that all have the same bits. It stops soon after a difference.
pub(super) fn are_same_numbers(buffer: &dyn Any) -> bool {
    fn same<T: Copy + 'static, B: PartialEq>(buffer: &dyn Any, bits: impl Fn(T) -> B) -> bool {
        buffer.downcast_ref::<Buffer<T>>().is_some_and(|values| {
            values
                .chunks(256)
                .all(|block| block.iter().fold(true, |all, &value| all & (bits(value) == bits(values[0]))))
        })
    }
    macro_rules! integers {
        ($($type:ty),*) => { $(same(buffer, |value: $type| value))||* };
    }
    same(buffer, f64::to_bits)
        || same(buffer, f32::to_bits)
        || integers!(bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize)
        || same(buffer, |z: Complex<f32>| (z.re.to_bits(), z.im.to_bits()))
        || same(buffer, |z: Complex<f64>| (z.re.to_bits(), z.im.to_bits()))
}
