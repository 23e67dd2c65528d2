//! Keeping some of the entries.

use std::cmp::Ordering;

use semilink_algebra::{Element, Result};
use semilink_kernel::{Buffer, parallel, scatter};

use super::assemble::{Extent, Outline};
use super::tasks::Tasks;
use super::{Cells, Compressed, Csr, Operand, Pattern, Plan};

const BLOCK: usize = 1024;

/// Says which of some entries stay, given the number of the first, and their rows and columns.
pub(super) type Mark<'a> = &'a (dyn Fn(usize, &[u32], &[u32], &mut [bool]) + Sync);

fn outline(rows: &Compressed, bound: usize) -> Outline {
    Outline { tasks: Tasks::new(rows.rows(), &|row| rows.offsets()[row]), bound, extent: Extent::Rows(rows.cols()) }
}

impl<'a> Plan<'a> {
    pub(super) fn filter(pattern: &Pattern, mark: Mark<'a>) -> Result<Self> {
        let source = pattern.compressed()?;
        Ok(Self::new(outline(&source, source.nnz()), move |rows, piece, picks| {
            let (mut numbers, mut kept, mut counts) = ([0; BLOCK], [false; BLOCK], [0; BLOCK + 1]);
            let mut row = rows.start;
            for entries in parallel::chunks(source.span(&rows), BLOCK) {
                let (len, cols) = (entries.len(), &source.indices()[entries.clone()]);
                source.write_row_numbers(entries.clone(), &mut numbers[..len]);
                mark(entries.start, &numbers[..len], cols, &mut kept[..len]);
                let before = piece.indices.len();
                let (out_cols, out_entries, mut count) = (piece.indices.spare(len), picks.left.spare(len), 0);
                scatter::for_each(&kept[..len], bool::clone, |i, is_kept| {
                    (out_cols[count], out_entries[count]) = (cols[i], entries.start + i);
                    count += usize::from(is_kept);
                    counts[i + 1] = count;
                });
                piece.indices.advance(count);
                picks.left.advance(count);
                while row < rows.end && source.offsets()[row + 1] <= entries.end {
                    piece.ends.push(before + counts[source.offsets()[row + 1] - entries.start]);
                    row += 1;
                }
            }
            (row..rows.end).for_each(|_| piece.end_row());
            Ok(())
        }))
    }

    /// The `count` entries of each row that come first in `order`, which takes their numbers.
    fn first_in_rows(
        pattern: &Pattern,
        count: usize,
        order: &'a (dyn Fn(usize, usize) -> Ordering + Sync),
    ) -> Result<Self> {
        let source = pattern.compressed()?;
        let bound = source.nnz().min(count.saturating_mul(source.rows()));
        Ok(Self::new(outline(&source, bound), move |rows, piece, picks| {
            for entries in rows.map(|row| source.range(row)) {
                let candidates = picks.left.spare(entries.len());
                candidates.iter_mut().zip(entries.clone()).for_each(|(slot, entry)| *slot = entry);
                if count < candidates.len() {
                    candidates.select_nth_unstable_by(count, |&a, &b| order(a, b)).0.sort_unstable();
                }
                let cols = piece.indices.extended(count.min(entries.len()));
                cols.iter_mut().zip(&*candidates).for_each(|(col, &entry)| *col = source.indices()[entry]);
                picks.left.advance(cols.len());
                piece.end_row();
            }
            Ok(())
        }))
    }
}

impl<T: Element + PartialOrd> Csr<T> {
    /// The `count` greatest entries of each row, or else each column, or with `None` of them all.
    pub fn top(&self, count: usize, rowwise: Option<bool>) -> Result<Self> {
        let values = self.values();
        let order = |a, b| values.rank(true, a, b);
        match rowwise {
            Some(true) => self.picked(&Plan::first_in_rows(&self.pattern, count, &order)?, Operand::Left),
            Some(false) => self.transpose()?.top(count, Some(true))?.transpose(),
            None if count >= values.len() => Ok(self.clone()),
            None => {
                let first_out = nth(values.len(), count, &order)?;
                self.filter(|entry| order(entry, first_out).is_lt())
            }
        }
    }
}

/// The number below `len` that has `before` others ahead of it.
fn nth(len: usize, before: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Result<usize> {
    Ok(*Buffer::from_fn(len, |entry| entry)?.select_nth_unstable_by(before, |&a, &b| order(a, b)).1)
}
