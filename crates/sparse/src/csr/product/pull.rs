//! A matrix times a single column: each wanted row looks its columns up in the vector.

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::Isa;

use super::sums::{BATCH, Batch, Sums};
use super::{Inner, Meeting};
use crate::csr::assemble::{Extent, Outline, Piece};
use crate::csr::tasks::Tasks;
use crate::csr::{Compressed, NONE, Pattern};

pub(super) struct Pull<'a> {
    matrix: &'a Compressed,
    inner: &'a Inner,
    vector: std::sync::Arc<crate::csr::bitmap::Bitmap>,
    mask: Option<(Pattern, bool)>,
    first_decides: bool,
}

impl<'a> Pull<'a> {
    pub fn new(matrix: &'a Compressed, vector: &Pattern, meeting: &'a Meeting, first_decides: bool) -> Result<Self> {
        let mask = meeting.mask.as_ref().map(|(mask, complement)| mask.to_bitmap().map(|mask| (mask, *complement)));
        Ok(Self { matrix, inner: &meeting.inner, vector: vector.bitmap()?, mask: mask.transpose()?, first_decides })
    }

    /// The result is made as a single row.
    pub fn outline(&self) -> Outline {
        let (rows, offsets) = (self.matrix.rows(), self.matrix.offsets());
        Outline { tasks: Tasks::new(rows, &|row| offsets[row]), bound: rows, extent: Extent::SingleRow(rows) }
    }

    pub fn run(&self, rows: Range<usize>, piece: &mut Piece, batch: &mut Batch, sums: &mut dyn Sums) -> Result<()> {
        Isa::current().vectorize(
            #[inline(always)]
            || {
                for row in rows {
                    if self.mask.as_ref().is_none_or(|(mask, complement)| mask.find(row, 0).is_some() != *complement) {
                        self.row(row, piece, batch);
                    }
                    if batch.len() >= BATCH {
                        batch.flush(batch.len(), sums)?;
                    }
                }
                batch.flush(batch.len(), sums)
            },
        )
    }

    #[inline(always)]
    fn row(&self, row: usize, piece: &mut Piece, batch: &mut Batch) {
        let (mut entries, cols, vector) = (self.matrix.range(row), self.matrix.indices(), &*self.vector);
        let place = |entry: usize| self.inner.row(cols[entry]);
        let meets = |entry: usize| place(entry) != NONE && vector.has(place(entry) as usize);
        let (found, mut count) = (batch.left.spare(if self.first_decides { 1 } else { entries.len() }), 0);
        if !self.first_decides {
            for entry in entries {
                found[count] = entry;
                count += usize::from(meets(entry));
            }
        } else if let Some(entry) = entries.find(|&entry| meets(entry)) {
            (found[0], count) = (entry, 1);
        }
        if count > 0 {
            let slot = batch.finished.len() as u32;
            let partners = batch.right.extended(count);
            partners
                .iter_mut()
                .zip(&*found)
                .for_each(|(partner, &entry)| *partner = vector.rank(place(entry) as usize));
            batch.left.advance(count);
            batch.slots.extend_in_eights(count, |_| slot);
            batch.finished.push(slot);
            piece.indices.push(row as u32);
        }
    }
}
