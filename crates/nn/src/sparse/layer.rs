//! One layer, in the forms that its two kernels read.

use semilink_algebra::{Float, Result};
use semilink_kernel::Buffer;
use semilink_sparse::csr::Compressed;
use semilink_sparse::{Cells, Csr};

use super::panel::{Columns, lanes_of};

/// What a list takes for each term, and for each entry that it makes, in the time that a panel takes for a weight.
const TERM_COST: f64 = 1.2;
const ENTRY_COST: f64 = 2.5;

/// What a panel takes for each neuron, in the same unit.
const NEURON_COST: f64 = 4.0;

pub struct Layer<T> {
    pub rows: Compressed,
    pub weights: Csr<T>,
    pub biases: Buffer<T>,
    pub columns: Columns<T>,
    /// Whether a bias is positive, so that a neuron that nothing reaches differs from one whose sum is 0.
    pub has_positive_bias: bool,
    /// From this many entries, a row is sooner done in a full panel than as a list.
    pub dense_from: usize,
}

impl<T: Float> Layer<T> {
    pub fn new(weights: Csr<T>, biases: Buffer<T>) -> Result<Self> {
        let rows = weights.pattern().compressed()?;
        let weights = Csr::sharing(rows.clone().into(), weights.expanded_values()?);
        let columns = Columns::new(&weights.transpose()?, &biases)?;
        let per_entry = (TERM_COST * rows.nnz() as f64 + ENTRY_COST * rows.cols() as f64) / rows.rows().max(1) as f64;
        let per_panel = rows.nnz() as f64 + NEURON_COST * (rows.rows() + rows.cols()) as f64 / 2.0;
        let dense_from = (per_panel / lanes_of::<T>() as f64 / per_entry.max(1e-9)) as usize + 1;
        let has_positive_bias = biases.iter().any(|&bias| bias > T::ZERO);
        Ok(Self { rows, weights, biases, columns, has_positive_bias, dense_from })
    }
}

/// `min(max(sum, 0), clamp)`, which keeps NaN.
#[inline(always)]
pub fn rectified<T: Float>(sum: T, clamp: T) -> T {
    let positive = if sum < T::ZERO { T::ZERO } else { sum };
    if clamp < positive { clamp } else { positive }
}
