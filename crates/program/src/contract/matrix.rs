//! An operand of a product.

use crate::Strided;

/// A borrowed matrix, all of whose cells lie inside `values`.
pub(super) struct Matrix<'a, T> {
    values: &'a [T],
    offset: usize,
    pub rows: usize,
    pub cols: usize,
    pub row_stride: isize,
    pub col_stride: isize,
}

impl<T> Clone for Matrix<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Matrix<'_, T> {}

impl<'a, T> Matrix<'a, T> {
    /// A matrix as it is, or a vector as one row.
    pub fn of(tensor: &'a Strided<T>) -> Self {
        let layout = tensor.layout();
        let (rows, cols, row_stride, col_stride) = match (layout.shape(), layout.strides()) {
            (&[cols], &[stride]) => (1, cols, 0, stride),
            (&[rows, cols], &[row_stride, col_stride]) => (rows, cols, row_stride, col_stride),
            _ => unreachable!("the rank was checked"),
        };
        Self { values: tensor.buffer(), offset: layout.offset(), rows, cols, row_stride, col_stride }
    }

    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    #[inline(always)]
    fn place(self, row: usize, col: usize) -> usize {
        self.offset.wrapping_add_signed(row as isize * self.row_stride + col as isize * self.col_stride)
    }

    #[inline(always)]
    pub fn at(self, row: usize, col: usize) -> &'a T {
        &self.values[self.place(row, col)]
    }

    /// The address of a cell, through which all the others may be read too.
    #[inline(always)]
    pub fn address(self, row: usize, col: usize) -> *const T {
        self.values.as_ptr().wrapping_add(self.place(row, col))
    }

    /// `len` cells of a row. The column stride must be 1.
    #[inline(always)]
    pub fn row(self, row: usize, col: usize, len: usize) -> &'a [T] {
        debug_assert!(self.col_stride == 1 || len <= 1);
        &self.values[self.place(row, col)..][..len]
    }
}
