//! Compressed rows: the form of a pattern that every kernel can read.

use std::ops::Range;
use std::sync::Arc;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, scatter};

use super::tasks::running_sum;
use super::{NONE, tabulate};

/// For each row, its columns in ascending order. Entries are numbered row after row.
#[derive(Clone)]
pub struct Compressed {
    cols: usize,
    offsets: Arc<Buffer<usize>>,
    indices: Arc<Buffer<u32>>,
}

fn is_row(row: &[u32], cols: usize) -> bool {
    row.is_sorted_by(|a, b| a < b) && row.last().is_none_or(|&last| (last as usize) < cols)
}

impl Compressed {
    pub(crate) fn new(
        cols: usize,
        offsets: impl Into<Arc<Buffer<usize>>>,
        indices: impl Into<Arc<Buffer<u32>>>,
    ) -> Self {
        let rows = Self { cols, offsets: offsets.into(), indices: indices.into() };
        debug_assert_eq!(rows.offsets.last(), Some(&rows.nnz()));
        debug_assert!((0..rows.rows()).all(|row| is_row(rows.row(row), cols)));
        rows
    }

    /// The rows with these parts, if they make some: offsets that ascend from 0 to the number of
    /// indices, and in each row distinct, ascending indices below `cols`.
    pub fn checked(cols: usize, offsets: Buffer<usize>, indices: Buffer<u32>) -> Option<Self> {
        let bounds_row = |bounds: &[usize]| indices.get(bounds[0]..bounds[1]).is_some_and(|row| is_row(row, cols));
        let covers = offsets.first() == Some(&0) && offsets.last() == Some(&indices.len());
        (covers && cols.max(offsets.len() - 1) <= NONE as usize && offsets.windows(2).all(bounds_row))
            .then(|| Self::new(cols, offsets, indices))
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

    /// The numbers of the entries of some rows.
    #[inline]
    pub(super) fn span(&self, rows: &Range<usize>) -> Range<usize> {
        self.offsets[rows.start]..self.offsets[rows.end]
    }

    /// The columns of the entries of a row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u32] {
        &self.indices[self.range(row)]
    }

    /// The row of an entry.
    pub fn row_of(&self, entry: usize) -> usize {
        self.offsets.partition_point(|&offset| offset <= entry) - 1
    }

    /// Writes the row of each of some entries, with no branch that depends on a row's length.
    pub(super) fn write_row_numbers(&self, entries: Range<usize>, numbers: &mut [u32]) {
        let first = self.row_of(entries.start);
        numbers.fill(0);
        for starts in self.offsets[first + 1..].chunks(256) {
            let inside = starts.partition_point(|&offset| offset < entries.start + numbers.len());
            scatter::for_each(&starts[..inside], |offset| offset - entries.start, |_, place| numbers[place] += 1);
            if inside < starts.len() {
                break;
            }
        }
        running_sum(numbers, first as u32);
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(self.offsets()) + size_of_val(self.indices())
    }

    /// Whether the two are known to be equal, without a look at their entries.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.offsets, &other.offsets) && Arc::ptr_eq(&self.indices, &other.indices)
    }

    /// The same entries in other rows.
    pub(super) fn with_offsets(&self, offsets: Buffer<usize>) -> Self {
        Self::new(self.cols, offsets, Arc::clone(&self.indices))
    }

    /// The same entries in other columns. `place` must keep their order.
    pub(super) fn with_cols(&self, cols: usize, place: impl Fn(u32) -> u32 + Sync) -> Result<Self> {
        let indices = self.indices();
        Ok(Self::new(cols, Arc::clone(&self.offsets), tabulate(indices.len(), |entry| place(indices[entry]))?))
    }
}
