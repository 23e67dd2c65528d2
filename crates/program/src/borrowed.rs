//! Somebody's slice seen through a layout.

use semilink_algebra::{Element, Error, Result};

use crate::{Index, Layout, Order, Strided};

/// Cells that are only read. Every cell of the layout lies inside the slice.
pub struct Borrowed<'a, T> {
    values: &'a [T],
    layout: Layout,
}

/// Cells that may be written. They lie inside the slice, and each in a place of its own.
pub struct BorrowedMut<'a, T> {
    values: &'a mut [T],
    layout: Layout,
}

impl<T> Clone for Borrowed<'_, T> {
    fn clone(&self) -> Self {
        Self { values: self.values, layout: self.layout.clone() }
    }
}

impl<'a, T> Borrowed<'a, T> {
    /// All of `values`, arranged in `shape`.
    pub fn packed(values: &'a [T], shape: &[usize], order: Order) -> Result<Self> {
        Ok(Self { layout: Layout::filled_by(values.len(), shape, order)?, values })
    }

    /// The cells at the given strides, the lowest of them at the start of `values`.
    pub fn strided(values: &'a [T], shape: &[usize], strides: &[isize]) -> Result<Self> {
        if shape.len() != strides.len() {
            return Err(Error::index_count("the list of strides", strides.len(), shape.len()));
        }
        let ((layout, needed), len) = (Layout::spanning(shape, strides)?, values.len());
        if needed > len {
            return Err(Error::argument(format!(
                "shape {shape:?} with strides {strides:?} spans {needed} values, but there are {len}"
            )));
        }
        Ok(Self { values, layout })
    }

    /// The slice, of which the layout may cover only a part.
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// Where each cell lies.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The same slice through another layout.
    ///
    /// # Panics
    /// If the layout reaches outside the slice.
    #[must_use]
    pub fn view(&self, layout: Layout) -> Self {
        assert!(layout.fits(self.values.len()), "the layout reaches outside its slice");
        Self { values: self.values, layout }
    }
}

impl<'a, T> BorrowedMut<'a, T> {
    /// All of `values`, arranged in `shape`.
    pub fn packed(values: &'a mut [T], shape: &[usize], order: Order) -> Result<Self> {
        Ok(Self { layout: Layout::filled_by(values.len(), shape, order)?, values })
    }

    /// Where each cell lies.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The slice, of which the layout may cover only a part.
    pub fn values(&self) -> &[T] {
        self.values
    }

    /// The slice and the layout.
    pub fn parts(&mut self) -> (&mut [T], &Layout) {
        (self.values, &self.layout)
    }

    /// The same cells, for reading.
    pub fn borrow(&self) -> Borrowed<'_, T> {
        Borrowed { values: self.values, layout: self.layout.clone() }
    }

    /// The same cells, for a shorter time.
    pub fn borrow_mut(&mut self) -> BorrowedMut<'_, T> {
        BorrowedMut { values: self.values, layout: self.layout.clone() }
    }

    /// The cells that `indices` select.
    pub fn sliced(self, indices: &[Index]) -> Result<Self> {
        Ok(Self { layout: self.layout.sliced(indices)?, ..self })
    }

    /// The same cells with the axes in reverse.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { layout: self.layout.transposed(), ..self }
    }
}

impl<T> Strided<T> {
    /// The same cells, for reading.
    pub fn borrow(&self) -> Borrowed<'_, T> {
        Borrowed { values: self.buffer(), layout: self.layout().clone() }
    }
}

impl<T: Element> Strided<T> {
    /// The same cells, for writing. They are copied first if they are shared.
    pub fn borrow_mut(&mut self) -> Result<BorrowedMut<'_, T>> {
        let (values, layout) = self.make_mut()?;
        Ok(BorrowedMut { values, layout: layout.clone() })
    }
}
