//! The triangles of matrices.

use semilink_algebra::{Error, Number, Result};

use super::in_parts;
use super::loops::by_rows;
use crate::{Order, Strided};

/// A diagonal, and all that lies on one side of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Triangle {
    /// The cells `[i, j]` with `j - i <= offset`.
    Lower,
    /// The cells `[i, j]` with `j - i >= offset`.
    Upper,
}

impl<T: Number> Strided<T> {
    /// A copy with zeros outside a triangle of the last two axes.
    pub fn triangle(&self, kept: Triangle, offset: isize) -> Result<Self> {
        let (layout, is_lower) = (self.layout(), kept == Triangle::Lower);
        let &[.., rows, cols] = layout.shape() else {
            return Err(Error::rank(if is_lower { "`tril`" } else { "`triu`" }, "two axes or more", layout.shape()));
        };
        if !layout.is_packed(Order::RowMajor) && layout.swapped(-2, -1)?.is_packed(Order::RowMajor) {
            let mirrored = if is_lower { Triangle::Upper } else { Triangle::Lower };
            let result = self.view(layout.swapped(-2, -1)?).triangle(mirrored, offset.saturating_neg())?;
            return Ok(result.view(result.layout().swapped(-2, -1)?));
        }
        let cells = self.with_cells(|values| {
            in_parts(values.len(), &|cells, out| {
                for (row, columns) in by_rows(cells, cols) {
                    let edge = (row % rows + usize::from(is_lower)).saturating_add_signed(offset);
                    let (values, edge) = (&values[row * cols..], edge.clamp(columns.start, columns.end));
                    for (side, is_kept) in [(columns.start..edge, is_lower), (edge..columns.end, !is_lower)] {
                        let side = &values[side];
                        out.extend_with(side.len(), |i| if is_kept { side[i] } else { T::ZERO });
                    }
                }
            })
        })?;
        Self::packed(cells, layout.shape(), Order::RowMajor)
    }
}
