//! Compressed rows, and the kernels on them.

mod build;
mod dense;
mod element_wise;
mod pattern;
mod product;
mod rearrange;
mod reduce;
mod tasks;
mod via;

use std::sync::Arc;

pub use build::Grouping;
pub use pattern::{NONE, Pattern};
pub use product::Inner;
pub(crate) use rearrange::places_in;
use semilink_algebra::{Element, Result};
use semilink_kernel::Buffer;
use semilink_program::Strided;

/// A pattern and one value for each of its entries. Cloning shares both.
pub struct Csr<T> {
    pattern: Pattern,
    values: Arc<Buffer<T>>,
}

impl<T> Clone for Csr<T> {
    fn clone(&self) -> Self {
        Self { pattern: self.pattern.clone(), values: Arc::clone(&self.values) }
    }
}

/// Values on a pattern, whatever their type: all that it takes to align or rearrange an array.
pub trait Cells: Clone {
    /// Where the entries are.
    fn pattern(&self) -> &Pattern;

    /// The same values, in the same order, on another pattern of as many entries.
    #[must_use]
    fn with_pattern(&self, pattern: Pattern) -> Self;

    /// The values numbered `entries`, on `pattern`.
    fn gather(&self, pattern: Pattern, entries: &[usize]) -> Result<Self>;

    /// Rows and columns exchanged.
    fn transpose(&self) -> Result<Self> {
        let (pattern, entries) = self.pattern().transposed()?;
        match entries {
            Some(entries) => self.gather(pattern, &entries),
            None => Ok(self.with_pattern(pattern)),
        }
    }

    /// The entries whose number satisfies `keep`.
    fn filter(&self, keep: &dyn Fn(usize) -> bool) -> Result<Self> {
        let (pattern, entries) = self.pattern().filtered(keep)?;
        if entries.len() == self.pattern().nnz() { Ok(self.clone()) } else { self.gather(pattern, &entries) }
    }
}

impl<T: Element> Cells for Csr<T> {
    fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    fn with_pattern(&self, pattern: Pattern) -> Self {
        Self::new(pattern, Arc::clone(&self.values))
    }

    fn gather(&self, pattern: Pattern, entries: &[usize]) -> Result<Self> {
        let values = self.values();
        Ok(Self::new(pattern, Buffer::from_fn(entries.len(), |i| values[entries[i]].clone())?))
    }
}

impl<T: Element> Csr<T> {
    /// # Panics
    /// Unless there is one value for each entry.
    pub fn new(pattern: Pattern, values: impl Into<Arc<Buffer<T>>>) -> Self {
        let values = values.into();
        assert_eq!(pattern.nnz(), values.len());
        Self { pattern, values }
    }

    /// The values, row after row.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The values as a dense vector, without a copy.
    pub fn value_vector(&self) -> Strided<T> {
        Strided::vector(Arc::clone(&self.values))
    }

    /// `f` of each value, on the same pattern.
    pub fn map<U: Element>(&self, f: impl Fn(&T) -> U) -> Result<Csr<U>> {
        let values = self.values();
        Ok(Csr::new(self.pattern.clone(), Buffer::from_fn(values.len(), |i| f(&values[i]))?))
    }
}
