//! A matrix that another crate's kernel writes a row at a time.

use std::ops::Range;

use semilink_algebra::{Element, Result};

use super::assemble::{Extent, Outline, Piece, assemble};
use super::{Csr, Tasks};

/// Takes the entries of one task's rows, in order.
pub struct RowWriter<'a, T> {
    piece: &'a mut Piece,
    values: &'a mut Vec<T>,
}

impl<T: Clone> RowWriter<'_, T> {
    /// Adds a row, whose columns ascend.
    pub fn row(&mut self, cols: &[u32], values: &[T]) {
        assert_eq!(cols.len(), values.len());
        self.piece.indices.extended(cols.len()).copy_from_slice(cols);
        self.values.extend_from_slice(values);
        self.piece.end_row();
    }
}

/// What one thread uses to write every row of each of its tasks.
pub type RowMaker<'a, T> = Box<dyn FnMut(Range<usize>, &mut RowWriter<'_, T>) -> Result<()> + 'a>;

impl<T: Element> Csr<T> {
    /// The matrix of `cols` columns whose rows the tasks write. A very large one is written twice.
    pub fn by_rows<'a>(tasks: Tasks, cols: usize, maker: &(dyn Fn() -> RowMaker<'a, T> + Sync)) -> Result<Self> {
        let bound = tasks.ranges.last().map_or(0, |last| last.end.saturating_mul(cols));
        assemble(&Outline { tasks, bound, extent: Extent::Rows(cols) }, &|| {
            let mut make = maker();
            Box::new(move |rows, piece, values| make(rows, &mut RowWriter { piece, values }))
        })
    }
}
