//! Any dense reduction, on each row of a sparse matrix.
//!
//! Rows of one length make a dense matrix, and `n` entries leave room for only √(2n) lengths. So a
//! few dense calls do all the rows, with the accuracy and the rules that tensors have.

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, sort};
use semilink_program::{Index, Layout, Order};

use super::{Cells, Pattern};

/// The rows that have entries, sorted by their lengths.
pub struct Lines {
    pattern: Pattern,
    /// Each row's length, and its place among those that have entries.
    sorted: Buffer<(usize, u32)>,
    used: Pattern,
    entries: Buffer<usize>,
}

impl Lines {
    /// The lines of a pattern.
    pub fn of(pattern: &Pattern) -> Result<Self> {
        let (rows, used) = (pattern.compressed()?, pattern.used_rows()?);
        let mut sorted = Buffer::from_fn(used.len(), |i| (rows.range(used[i] as usize).len(), i as u32))?;
        sort::unstable_by(&mut sorted, &Ord::cmp)?;
        let mut entries = Buffer::with_capacity(rows.nnz())?;
        for &(len, place) in sorted.iter() {
            let first = rows.offsets()[used[place as usize] as usize];
            entries.extend_with(len, |i| first + i);
        }
        Ok(Self { pattern: pattern.clone(), sorted, used: Pattern::single_row(rows.rows(), used), entries })
    }

    /// The values of the pattern, line after line.
    pub fn arrange<M: Cells>(&self, cells: &M) -> Result<M> {
        cells.gather(self.pattern.clone(), &self.entries)
    }

    /// The matrices that the arranged values make, given their layout as a vector. There is at least one.
    pub fn matrices(&self, values: &Layout) -> Result<Vec<Layout>> {
        let shapes = self.sorted.chunk_by(|a, b| a.0 == b.0).map(|same| [same.len(), same[0].0]);
        let mut start = 0;
        let matrix = |shape: [usize; 2]| {
            let cells = start..start + shape[0] * shape[1];
            start = cells.end;
            let matrix = values.sliced(&[Index::from(cells)])?.reshaped(&shape, Order::RowMajor)?;
            Ok(matrix.expect("a vector can take any shape"))
        };
        shapes.chain(self.sorted.is_empty().then_some([0, 1])).map(matrix).collect()
    }

    /// A single row with a value for each row that has entries, from one for each line in turn.
    pub fn per_line<M: Cells, E: From<Error>>(&self, results: impl FnOnce(Pattern) -> Result<M, E>) -> Result<M, E> {
        let mut sources = Buffer::filled(self.sorted.len(), 0).map_err(Error::from)?;
        self.sorted.iter().enumerate().for_each(|(line, &(_, place))| sources[place as usize] = line);
        Ok(results(self.used.clone())?.gather(self.used.clone(), &sources)?)
    }

    /// The inverse of [`arrange`](Self::arrange).
    pub fn per_entry<M: Cells, E: From<Error>>(&self, results: impl FnOnce(Pattern) -> Result<M, E>) -> Result<M, E> {
        let mut sources = Buffer::filled(self.entries.len(), 0).map_err(Error::from)?;
        self.entries.iter().enumerate().for_each(|(place, &entry)| sources[entry] = place);
        Ok(results(self.pattern.clone())?.gather(self.pattern.clone(), &sources)?)
    }
}
