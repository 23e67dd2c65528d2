//! Listing the terms of one row of a product that its mask lets through.

use semilink_algebra::Result;
use semilink_kernel::Buffer;

use super::sums::{Batch, Run};
use crate::csr::merge::gallop;
use crate::csr::{Form, Pattern};

/// A run this many times as long as the mask's row is searched, and not read.
const LOPSIDED: usize = 16;

/// One row of a mask.
pub(super) struct Filter<'a> {
    /// Its columns, if the mask lists them.
    listed: Option<&'a [u32]>,
    /// Its bits and the place of the first, unless it is not worth setting them.
    bits: Option<(&'a [u64], usize)>,
    complement: bool,
}

/// The bits of the current row of a compressed mask. They are zero between rows.
#[derive(Default)]
pub(super) struct Marks(Option<Buffer<u64>>);

impl Marks {
    /// Calls `work` with the filter of a row that has `terms` terms, in a product that has `all_terms`.
    #[inline(always)]
    pub fn with_filter(
        &mut self,
        (mask, complement): &(Pattern, bool),
        row: usize,
        [terms, all_terms]: [usize; 2],
        work: impl FnOnce(&Filter<'_>) -> Result<()>,
    ) -> Result<()> {
        let (complement, words) = (*complement, mask.cols().div_ceil(64));
        let (listed, mut bits) = match mask.form() {
            Form::Compressed(rows) => (Some(rows.row(row)), None),
            Form::Bitmap(bitmap) => (None, Some((bitmap.words(), row * mask.cols()))),
            Form::Full => unreachable!("a full mask is dealt with before the product"),
        };
        let marked = listed.filter(|cols| cols.len() / 8 <= terms && words / 16 <= all_terms);
        if marked.is_some() && self.0.is_none() {
            self.0 = Some(Buffer::filled(words, 0)?);
        }
        let own = self.0.as_deref_mut().unwrap_or_default();
        if let Some(cols) = marked {
            cols.iter().for_each(|&col| own[col as usize / 64] |= 1 << (col % 64));
            bits = Some((own, 0));
        }
        work(&Filter { listed, bits, complement })?;
        marked.into_iter().flatten().for_each(|&col| own[col as usize / 64] = 0);
        Ok(())
    }
}

impl Filter<'_> {
    #[inline(always)]
    pub fn has_bits(&self) -> bool {
        self.bits.is_some()
    }

    /// Drops the terms from `first` on that are not wanted. They have columns for slots, and there are bits.
    #[inline(always)]
    pub fn sift(&self, first: usize, batch: &mut Batch) {
        let ((words, first_cell), len) = (self.bits.unwrap_or_default(), batch.len());
        let (slots, left, right) = (&mut batch.slots[..len], &mut batch.left[..len], &mut batch.right[..len]);
        let mut count = first;
        for term in first..len {
            let cell = first_cell + slots[term] as usize;
            (slots[count], left[count], right[count]) = (slots[term], left[term], right[term]);
            count += ((words[cell / 64] >> (cell % 64) ^ u64::from(self.complement)) & 1) as usize;
        }
        batch.truncate(count);
    }

    /// Appends the terms of a run that are wanted, with their columns for slots.
    #[inline(always)]
    pub fn gather(&self, run: Run, right_cols: &[u32], width: usize, batch: &mut Batch) {
        let cols = &right_cols[run.start..][..run.len];
        let few = self.listed.filter(|listed| !self.complement && listed.len() * LOPSIDED < cols.len());
        let (entries, mut count) = (batch.right.spare(few.map_or(cols.len(), <[u32]>::len)), 0);
        if let Some(wanted) = few {
            let mut place = 0;
            for &col in wanted {
                place = if cols.len() == width { col as usize } else { place + gallop(&cols[place..], col) };
                entries[count] = run.start + place;
                count += usize::from(cols.get(place) == Some(&col));
            }
        } else if let Some((words, first)) = self.bits {
            let flip = u64::from(self.complement);
            for (&col, entry) in cols.iter().zip(run.start..) {
                let cell = first + col as usize;
                entries[count] = entry;
                count += ((words[cell / 64] >> (cell % 64) ^ flip) & 1) as usize;
            }
        } else {
            let (listed, mut place) = (self.listed.expect("a mask has bits or a list"), 0);
            for (&col, entry) in cols.iter().zip(run.start..) {
                place += gallop(&listed[place..], col);
                entries[count] = entry;
                count += usize::from((listed.get(place) == Some(&col)) != self.complement);
            }
        }
        if count > 0 {
            batch.slots.extended(count).iter_mut().zip(&*entries).for_each(|(slot, &entry)| *slot = right_cols[entry]);
            batch.left.extend_in_eights(count, |_| run.left);
            batch.right.advance(count);
        }
    }
}
