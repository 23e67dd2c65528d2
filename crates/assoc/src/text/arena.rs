//! Strings side by side.

use std::cmp::Ordering;
use std::ops::Range;

use super::head;

/// A list of strings in one allocation.
pub struct Arena {
    text: String,
    /// Where each starts, and then where the last ends.
    bounds: Vec<usize>,
}

impl Default for Arena {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl Arena {
    pub(crate) fn from_parts(text: String, bounds: Vec<usize>) -> Self {
        Self { text, bounds }
    }

    /// How many strings there are.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of them, one after another.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn bounds(&self) -> &[usize] {
        &self.bounds
    }

    #[inline]
    pub(crate) fn span(&self, i: usize) -> Range<usize> {
        self.bounds[i]..self.bounds[i + 1]
    }

    /// String number `i`.
    #[inline]
    pub fn get(&self, i: usize) -> &str {
        &self.text[self.span(i)]
    }

    /// Appends a string.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.bounds.push(self.text.len());
    }

    #[inline]
    pub(crate) fn extend_from(&mut self, other: &Self, numbers: Range<usize>) {
        let (bounds, base) = (&other.bounds[numbers.start..=numbers.end], self.text.len());
        self.text.push_str(&other.text[bounds[0]..bounds[numbers.len()]]);
        self.bounds.extend(bounds[1..].iter().map(|end| base + (end - bounds[0])));
    }

    /// Most pairs differ in their first 16 bytes, which takes no call and no loop.
    #[inline]
    pub(crate) fn compare(&self, i: usize, other: &Self, j: usize) -> Ordering {
        let (left, right, a, b) = (self.text.as_bytes(), other.text.as_bytes(), self.span(i), other.span(j));
        let heads = [head(left, a.clone()), head(right, b.clone())].map(u128::swap_bytes);
        if a.len().min(b.len()) > 16 && heads[0] == heads[1] {
            return left[a][16..].cmp(&right[b][16..]);
        }
        let sign = |order: Ordering| order as i8;
        (2 * sign(heads[0].cmp(&heads[1])) + sign(a.len().cmp(&b.len()))).cmp(&0)
    }

    /// The strings in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|i| self.get(i))
    }
}
