//! Where the entries of a compressed matrix are.

use std::ops::Range;
use std::sync::Arc;

use semilink_algebra::Result;
use semilink_kernel::Buffer;

/// Stands for no row or column. Every real one is smaller.
pub const NONE: u32 = u32::MAX;

/// For each row, its columns in ascending order. Entries are numbered row after row.
#[derive(Clone)]
pub struct Pattern {
    cols: usize,
    offsets: Arc<Buffer<usize>>,
    indices: Arc<Buffer<u32>>,
}

impl Pattern {
    pub(super) fn new(
        cols: usize,
        offsets: impl Into<Arc<Buffer<usize>>>,
        indices: impl Into<Arc<Buffer<u32>>>,
    ) -> Self {
        let pattern = Self { cols, offsets: offsets.into(), indices: indices.into() };
        debug_assert_eq!(pattern.offsets.last(), Some(&pattern.nnz()));
        debug_assert!(
            (0..pattern.rows())
                .map(|row| pattern.row(row))
                .all(|row| { row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < cols) })
        );
        pattern
    }

    /// The pattern with these parts, if they make one: offsets that ascend from 0 to the number of
    /// indices, and in each row distinct, ascending indices below `cols`.
    pub fn checked(cols: usize, offsets: Buffer<usize>, indices: Buffer<u32>) -> Option<Self> {
        let is_row = |bounds: &[usize]| {
            indices.get(bounds[0]..bounds[1]).is_some_and(|row| {
                row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < cols)
            })
        };
        let covers = offsets.first() == Some(&0) && offsets.last() == Some(&indices.len());
        (covers && cols.max(offsets.len() - 1) <= NONE as usize && offsets.windows(2).all(is_row))
            .then(|| Self::new(cols, offsets, indices))
    }

    /// One row with entries in the given columns, which ascend.
    pub fn single_row(cols: usize, indices: Vec<u32>) -> Self {
        Self::new(cols, Buffer::from(vec![0, indices.len()]), Buffer::from(indices))
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    #[inline]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of entries.
    #[inline]
    pub fn nnz(&self) -> usize {
        self.indices.len()
    }

    /// The number of the first entry of each row, and then the number of entries.
    #[inline]
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The column of each entry.
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The numbers of the entries of a row.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    /// The columns of the entries of a row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.indices[self.range(row)]
    }

    /// The number of the entry at a cell.
    pub fn find(&self, row: usize, col: usize) -> Option<usize> {
        Some(self.offsets[row] + self.row(row).binary_search(&(col as u32)).ok()?)
    }

    /// The row and column of an entry.
    pub fn cell(&self, entry: usize) -> (usize, usize) {
        (self.offsets.partition_point(|&offset| offset <= entry) - 1, self.indices[entry] as usize)
    }

    /// The row and column of each entry, in order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let mut row = 0;
        self.indices.iter().enumerate().map(move |(entry, &col)| {
            while self.offsets[row + 1] <= entry {
                row += 1;
            }
            (row, col as usize)
        })
    }

    /// Whether one is a clone of the other.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.offsets, &other.offsets) && Arc::ptr_eq(&self.indices, &other.indices)
    }

    /// The rows that have entries.
    pub fn used_rows(&self) -> Vec<u32> {
        (0..self.rows()).filter(|&row| !self.range(row).is_empty()).map(|row| row as u32).collect()
    }

    /// The columns that have entries.
    pub fn used_cols(&self) -> Vec<u32> {
        let mut used = vec![false; self.cols];
        self.indices.iter().for_each(|&col| used[col as usize] = true);
        (0..self.cols as u32).filter(|&col| used[col as usize]).collect()
    }

    /// The same entries with row `i` as row `places[i]` of `rows`. Places ascend, except that an
    /// empty row may have [`NONE`].
    pub fn with_rows_at(&self, places: &[u32], rows: usize) -> Result<Self> {
        let mut offsets = Buffer::with_capacity(rows + 1)?;
        for (&place, &offset) in places.iter().zip(self.offsets()).filter(|&(&place, _)| place != NONE) {
            offsets.extend_with(place as usize + 1 - offsets.len(), |_| offset);
        }
        offsets.extend_with(rows + 1 - offsets.len(), |_| self.nnz());
        Ok(Self::new(self.cols, offsets, Arc::clone(&self.indices)))
    }

    /// Like [`with_rows_at`](Self::with_rows_at), for the columns.
    pub fn with_cols_at(&self, places: &[u32], cols: usize) -> Result<Self> {
        let indices = self.indices();
        Ok(Self::new(cols, Arc::clone(&self.offsets), Buffer::from_fn(indices.len(), |i| places[indices[i] as usize])?))
    }
}

/// Turns each count into the sum of those before it, and returns the total.
pub(super) fn accumulate(counts: &mut [usize]) -> usize {
    counts.iter_mut().fold(0, |total, count| total + std::mem::replace(count, total))
}

/// Where the run of each key starts once `keys` are sorted, and then how many there are.
pub(super) fn run_starts(keys: &[u32], distinct: usize) -> Result<Buffer<usize>> {
    let mut starts = Buffer::filled(distinct + 1, 0)?;
    keys.iter().for_each(|&key| starts[key as usize] += 1);
    accumulate(&mut starts);
    Ok(starts)
}
