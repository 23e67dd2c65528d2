//! To and from dense arrays.

use semilink_algebra::{Element, Error, Result};
use semilink_kernel::Buffer;
use semilink_program::{Layout, Order, Strided};

use super::{Csr, NONE, Pattern};

impl<T: Element> Csr<T> {
    /// The cells of a matrix, or of a vector as one row, that are not `fill`. NaN counts as NaN.
    #[allow(clippy::eq_op)]
    pub fn from_dense(tensor: &Strided<T>, fill: Option<&T>) -> Result<Self>
    where
        T: PartialEq,
    {
        let (rows, cols) = match *tensor.layout().shape() {
            [cols] => (1, cols),
            [rows, cols] => (rows, cols),
            ref shape => return Err(Error::rank("a sparse array", "one or two axes", shape)),
        };
        if rows.max(cols) > NONE as usize {
            return Err(Error::too_large(&[rows, cols]));
        }
        let (cells, _) = tensor.to_packed(Order::RowMajor)?.into_parts();
        let stays = |cell: &T| fill.is_none_or(|fill| cell != fill && (cell == cell || fill == fill));
        let nnz = cells.iter().filter(|cell| stays(cell)).count();
        let (mut indices, mut values) = (Buffer::with_capacity(nnz)?, Buffer::with_capacity(nnz)?);
        let mut offsets = Buffer::with_capacity(rows + 1)?;
        offsets.push(0);
        for row in 0..rows {
            for (col, cell) in (0..).zip(&cells[row * cols..][..cols]).filter(|(_, cell)| stays(cell)) {
                indices.push(col);
                values.push(cell.clone());
            }
            offsets.push(indices.len());
        }
        Ok(Self::new(Pattern::new(cols, offsets, indices), values))
    }

    /// A dense array of `shape`, with each entry at the position that its row and column give.
    pub fn to_dense(
        &self,
        shape: &[u64],
        row_at: &dyn Fn(usize) -> u64,
        col_at: &dyn Fn(usize) -> u64,
        fill: T,
    ) -> Result<Strided<T>> {
        let sides = shape.iter().map(|&side| usize::try_from(side).map_err(|_| Error::too_large(shape)));
        let sides = sides.collect::<Result<Vec<_>>>()?;
        let mut cells = Buffer::filled(Layout::packed(&sides, Order::RowMajor)?.cells(), fill)?;
        let width = shape.last().copied().unwrap_or(1);
        for ((row, col), value) in self.pattern.cells().zip(self.values()) {
            cells[(row_at(row) * width + col_at(col)) as usize] = value.clone();
        }
        Strided::packed(cells, &sides, Order::RowMajor)
    }
}
