//! How a product is cut into blocks.

use std::num::NonZeroUsize;

use semilink_kernel::l2_cache_bytes;

use super::nest::Extent;
use super::tile::TILE_ROWS;

/// The cache blocking of a product. It is plain data, and every value gives the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The inner length of a block. A tile's rows of that length stay in the L1 cache.
    pub depth_block: NonZeroUsize,
    /// The columns of a block. That much of the right operand is packed, and stays in a cache.
    pub col_block: NonZeroUsize,
    /// The rows of the left operand that are packed, or checked, at a time.
    pub row_block: NonZeroUsize,
    /// Whether the left operand is copied into tile order. If not, tiles read it where it lies.
    pub pack_left: bool,
}

impl Schedule {
    pub(super) fn analytic(extent: Extent, value_bytes: usize, left_depth_stride: isize) -> Self {
        let value_bytes = value_bytes.max(4);
        let depth = even_block(extent.depth, (4096 / value_bytes).max(64), 1);
        // A narrow tile reads no faster than the L3 cache gives, and gains from fewer passes over the left.
        let least_bytes = if extent.panel * value_bytes <= 64 { 1 << 20 } else { 0 };
        let block_bytes = (l2_cache_bytes() / 2).max(least_bytes);
        let cols = even_block(extent.cols, block_bytes / (depth.get() * value_bytes), extent.panel);
        let rows = even_block(extent.rows, 8 * TILE_ROWS, TILE_ROWS);
        Self { depth_block: depth, col_block: cols, row_block: rows, pack_left: left_depth_stride.unsigned_abs() > 1 }
    }
}

/// A multiple of `unit`, of about `most` at the most, that cuts `len` into nearly equal blocks.
pub(super) fn even_block(len: usize, most: usize, unit: usize) -> NonZeroUsize {
    let (units, most) = (len.div_ceil(unit).max(1), (most / unit).max(1));
    NonZeroUsize::new(units.div_ceil(units.div_ceil(most)) * unit).expect("there is at least one unit")
}
