//! Patterns made from another. Each comes with the number that its entries had there.

use semilink_algebra::Result;
use semilink_kernel::{Buffer, parallel};

use super::pattern::{NONE, Pattern, accumulate, run_starts};

impl Pattern {
    /// Rows and columns exchanged. A single row or column keeps its order, and so gives `None`.
    pub(super) fn transposed(&self) -> Result<(Self, Option<Buffer<usize>>)> {
        let offsets = run_starts(self.indices(), self.cols())?;
        let keeps_order = self.rows() == 1 || self.cols() == 1;
        let mut next = offsets.to_vec();
        let mut indices = Buffer::filled(self.nnz(), 0)?;
        let mut entries = (!keeps_order).then(|| Buffer::filled(self.nnz(), 0)).transpose()?;
        for (entry, (row, col)) in self.cells().enumerate() {
            indices[next[col]] = row as u32;
            if let Some(entries) = &mut entries {
                entries[next[col]] = entry;
            }
            next[col] += 1;
        }
        parallel::check_cancelled()?;
        Ok((Self::new(self.rows(), offsets, indices), entries))
    }

    /// The entries whose number satisfies `keep`.
    pub fn filtered(&self, keep: &dyn Fn(usize) -> bool) -> Result<(Self, Vec<usize>)> {
        let (mut offsets, mut entries) = (Buffer::with_capacity(self.rows() + 1)?, Vec::new());
        offsets.push(0);
        for row in 0..self.rows() {
            entries.extend(self.range(row).filter(|&entry| keep(entry)));
            offsets.push(entries.len());
        }
        let indices = Buffer::from_fn(entries.len(), |i| self.indices()[entries[i]])?;
        Ok((Self::new(self.cols(), offsets, indices), entries))
    }

    /// The given rows and columns, in their order and with their repeats. `None` takes them all.
    pub fn extracted(&self, rows: Option<&[u32]>, cols: Option<&[u32]>) -> Result<(Self, Buffer<usize>)> {
        // The picks sorted by source column: those of one column are then a run.
        let mut picks: Vec<(u32, u32)> = cols.unwrap_or_default().iter().copied().zip(0..).collect();
        picks.sort_unstable();
        let visit_row = |row: usize, visit: &mut dyn FnMut(u32, usize)| {
            let row = rows.map_or(row, |rows| rows[row] as usize);
            for (entry, &col) in self.range(row).zip(self.row(row)) {
                match cols {
                    None => visit(col, entry),
                    Some(_) => {
                        let run = &picks[picks.partition_point(|&(source, _)| source < col)..];
                        run.iter()
                            .take_while(|&&(source, _)| source == col)
                            .for_each(|&(_, place)| visit(place, entry));
                    }
                }
            }
        };

        let row_count = rows.map_or(self.rows(), <[u32]>::len);
        let mut offsets = Buffer::filled(row_count + 1, 0)?;
        (0..row_count).for_each(|row| visit_row(row, &mut |_, _| offsets[row] += 1));
        let nnz = accumulate(&mut offsets);
        let (mut indices, mut entries) = (Buffer::with_capacity(nnz)?, Buffer::with_capacity(nnz)?);
        let mut found = Vec::new();
        for row in 0..row_count {
            found.clear();
            visit_row(row, &mut |col, entry| found.push((col, entry)));
            found.sort_unstable();
            indices.extend_with(found.len(), |i| found[i].0);
            entries.extend_with(found.len(), |i| found[i].1);
        }
        Ok((Self::new(cols.map_or(self.cols(), <[u32]>::len), offsets, indices), entries))
    }
}

/// For each of `len` things, its place in `kept`, or [`NONE`].
pub(crate) fn places_in(kept: &[u32], len: usize) -> Vec<u32> {
    let mut places = vec![NONE; len];
    kept.iter().zip(0..).for_each(|(&thing, place)| places[thing as usize] = place);
    places
}
