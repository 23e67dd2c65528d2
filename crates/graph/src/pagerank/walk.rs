//! A random walk as a plain matrix, for a device to multiply by.

use semilink_algebra::Result;
use semilink_kernel::Buffer;
use semilink_sparse::{Cells, Csr};

use super::divisor;
use super::inflow::strengths;
use crate::Edges;
use crate::edges::Names;

/// One step of a walk that follows edges in proportion to their weights.
pub struct Walk {
    /// The chance of going to each row from each column.
    pub chances: Csr<f64>,
    /// Whether each vertex has no way out.
    pub is_dangling: Buffer<bool>,
}

impl Edges {
    /// Without weights, all edges are alike.
    pub fn walk(&self, weights: Option<Csr<f64>>, names: Names<'_>) -> Result<Walk> {
        let weights =
            weights.map_or_else(|| Csr::uniform(self.pattern(), 1.0), |given| given.with_pattern(self.pattern()));
        let strengths = strengths(&self.out, &weights, names)?;
        let chances = weights.map_cells(|from, _, weight| weight / divisor(strengths[from]))?.transpose()?;
        Ok(Walk { chances, is_dangling: Buffer::from_fn(strengths.len(), |vertex| strengths[vertex] == 0.0)? })
    }
}
