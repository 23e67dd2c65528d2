//! A shared buffer seen through a layout.

use std::sync::Arc;

use semilink_algebra::{Element, Result};
use semilink_kernel::Buffer;

use crate::{Layout, Order, fuse};

/// The storage of a tensor. Every cell of its layout lies inside its buffer: kernels rely on it.
pub struct Strided<T> {
    buffer: Arc<Buffer<T>>,
    layout: Layout,
}

impl<T> Clone for Strided<T> {
    fn clone(&self) -> Self {
        Self { buffer: Arc::clone(&self.buffer), layout: self.layout.clone() }
    }
}

impl<T> Strided<T> {
    /// # Panics
    /// If the layout reaches outside the buffer.
    pub fn new(buffer: Arc<Buffer<T>>, layout: Layout) -> Self {
        assert!(layout.fits(buffer.len()), "the layout reaches outside its buffer");
        Self { buffer, layout }
    }

    /// # Safety
    /// The layout stays inside the buffer.
    #[inline]
    #[allow(unsafe_code)]
    pub(crate) unsafe fn new_unchecked(buffer: Arc<Buffer<T>>, layout: Layout) -> Self {
        Self { buffer, layout }
    }

    /// All of `values`, arranged in `shape`.
    pub fn packed(values: Buffer<T>, shape: &[usize], order: Order) -> Result<Self> {
        let layout = Layout::filled_by(values.len(), shape, order)?;
        Ok(Self { buffer: Arc::new(values), layout })
    }

    /// One value, with no axes.
    pub fn scalar(value: T) -> Self {
        Self { buffer: Arc::new(vec![value].into()), layout: Layout::nested(&[], 0..0) }
    }

    /// All of a buffer, as a vector.
    pub fn vector(buffer: Arc<Buffer<T>>) -> Self {
        let layout = Layout::nested(&[buffer.len()], 0..1);
        Self { buffer, layout }
    }

    /// The buffer, of which the layout may cover only a part.
    #[inline]
    pub fn buffer(&self) -> &Arc<Buffer<T>> {
        &self.buffer
    }

    /// Where each cell lies.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The buffer and the layout.
    pub fn into_parts(self) -> (Arc<Buffer<T>>, Layout) {
        (self.buffer, self.layout)
    }

    /// The same buffer through another layout.
    #[must_use]
    pub fn view(&self, layout: Layout) -> Self {
        Self::new(Arc::clone(&self.buffer), layout)
    }

    /// The cells in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> + Clone {
        self.layout.places().map(|place| &self.buffer[place])
    }

    /// The cells, if they lie side by side in `order`.
    pub fn as_slice(&self, order: Order) -> Option<&[T]> {
        let cells = self.layout.cells();
        let start = if cells == 0 { 0 } else { self.layout.offset() };
        self.layout.is_packed(order).then(|| &self.buffer[start..][..cells])
    }

    /// Whether a write to one cell would be seen through no other cell or array.
    pub fn is_exclusive(&mut self) -> bool {
        Arc::get_mut(&mut self.buffer).is_some_and(|buffer| !buffer.is_borrowed()) && !self.layout.repeats_cells()
    }
}

impl<T: Element> Strided<T> {
    /// The same cells, filling a buffer in `order`. Copies unless that is so already.
    pub fn to_packed(&self, order: Order) -> Result<Self> {
        if self.layout.is_packed(order) && self.buffer.len() == self.layout.cells() {
            return Ok(self.clone());
        }
        fuse::evaluate(self.clone(), Some(order))
    }

    /// The same cells in a new buffer, in the order in which they lie.
    pub fn copied(&self) -> Result<Self> {
        // The clone keeps the buffer shared, so the result cannot be written over it.
        fuse::evaluate(self.clone(), None)
    }

    /// The whole buffer and the layout, for writing. Copies the visible cells if they are shared.
    pub fn make_mut(&mut self) -> Result<(&mut [T], &Layout)> {
        if !self.is_exclusive() {
            *self = self.copied()?;
        }
        Ok((Arc::get_mut(&mut self.buffer).expect("the buffer is not shared"), &self.layout))
    }

    /// The same cells, counted in `order`, in another shape, of which one side may be −1.
    pub fn reshape(&self, sides: &[i128], order: Order) -> Result<Self> {
        let shape = self.layout.infer_shape(sides)?;
        Ok(match self.layout.reshaped(&shape, order)? {
            Some(layout) => self.view(layout),
            None => self.to_packed(order)?.view(Layout::packed(&shape, order)?),
        })
    }
}
