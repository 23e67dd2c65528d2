//! Gustavson's product: each row of the result is a sum of rows of the right operand.
//!
//! A row's terms are listed, and each is given the slot of its sum by one of three means, which
//! all leave the columns in order:
//!
//! | Terms | Slot |
//! |---|---|
//! | few | its column's rank, by comparing all pairs |
//! | more | its column's rank, by counting bits |
//! | a good share of the columns | its column |

use std::ops::Range;

use semilink_algebra::Result;
use semilink_kernel::{Buffer, Isa, check_entries, check_memory, lanes, parallel};

use super::gather::Marks;
use super::sums::{BATCH, Batch, Run, Sums};
use super::{Inner, Meeting};
use crate::csr::assemble::{Extent, Outline, Piece};
use crate::csr::list::List;
use crate::csr::ranks::{FEW, Ranker};
use crate::csr::tasks::{Tasks, accumulate, in_pieces};
use crate::csr::{Compressed, NONE, Pattern};

/// The terms are counted for this many entries of the left operand at a time.
const COUNTED: usize = 32;

/// How many entries ahead the right operand's rows are fetched.
const AHEAD: usize = 16;

/// Under a mask, up to this many terms are all listed and then sifted, in one loop.
const SIFTED: usize = 256;

pub(super) struct Push<'a> {
    left: &'a Compressed,
    right: &'a Compressed,
    inner: &'a Inner,
    mask: Option<&'a (Pattern, bool)>,
    terms: usize,
    /// From this many terms, a row has a sum for every column.
    dense_from: usize,
    right_values: [usize; 2],
}

#[derive(Default)]
pub(super) struct Workspace {
    runs: List<Run>,
    marks: Marks,
    slotting: Slotting,
}

#[derive(Default)]
struct Slotting {
    batch: Batch,
    ranker: Ranker,
    sorted: List<u32>,
    bits: Option<Bits>,
    /// A byte for each column, which is zero between rows.
    reached: Option<Buffer<u8>>,
}

/// A bit for each column, and one for each word of those. Both are zero between rows.
struct Bits {
    words: Buffer<u64>,
    summary: Buffer<u64>,
    /// The slot of the first column of each word that has any.
    first: Buffer<u32>,
}

impl<'a> Push<'a> {
    pub fn new(
        left: &'a Compressed,
        right: &'a Compressed,
        Meeting { inner, mask, .. }: &'a Meeting,
        entry_bytes: usize,
        right_values: [usize; 2],
    ) -> Result<(Self, Outline)> {
        let right_offsets = right.offsets();
        let len = |&col: &u32| inner.entries(right_offsets, col).len();
        let mut before = in_pieces(left.nnz() / COUNTED + 2, 4 * COUNTED, &|blocks, out| {
            for first in blocks.map(|block| left.nnz().min(block * COUNTED)) {
                out.push(left.indices()[first..].iter().take(COUNTED).map(len).sum());
            }
        })?;
        let terms = accumulate(&mut before);
        let offsets = left.offsets();
        let tasks = Tasks::new(left.rows(), &|row| before[offsets[row].div_ceil(COUNTED)].saturating_add(offsets[row]));

        let wanted = match mask {
            Some((mask, false)) => mask.nnz(),
            _ => left.rows() * right.cols(),
        };
        if mask.is_none() && check_memory(terms.min(wanted) as u128, entry_bytes).is_err() {
            // Counting a result that is far too large could take hours.
            let longest = |row| left.row(row).iter().map(len).max().unwrap_or(0) as u128;
            check_entries((0..left.rows()).map(longest).sum(), entry_bytes)?;
        }
        let sums_fit_cache = right.cols() * entry_bytes <= 2 * semilink_kernel::l2_cache_bytes();
        let dense_from = (right.cols() / if sums_fit_cache { 64 } else { 16 }).max(32);
        let outline = Outline { tasks, bound: terms.min(wanted), extent: Extent::Rows(right.cols()) };
        Ok((Self { left, right, inner, mask: mask.as_ref(), terms, dense_from, right_values }, outline))
    }

    pub fn run(&self, rows: Range<usize>, piece: &mut Piece, space: &mut Workspace, sums: &mut dyn Sums) -> Result<()> {
        Isa::current().vectorize(
            #[inline(always)]
            || {
                for row in rows {
                    self.row(row, piece, space, sums)?;
                    piece.end_row();
                    let batch = &mut space.slotting.batch;
                    if batch.len() >= BATCH {
                        batch.flush(batch.len(), sums)?;
                    }
                }
                Result::<()>::Ok(())
            },
        )?;
        let batch = &mut space.slotting.batch;
        batch.flush(batch.len(), sums)
    }

    #[inline(always)]
    fn row(&self, row: usize, piece: &mut Piece, space: &mut Workspace, sums: &mut dyn Sums) -> Result<()> {
        if self.mask.is_some_and(|(mask, complement)| !complement && mask.offset(row) == mask.offset(row + 1)) {
            return Ok(());
        }
        let Workspace { runs, marks, slotting } = space;
        let (terms, cols, width) = (self.list_runs(row, runs), self.right.indices(), self.right.cols());
        let first = slotting.batch.len();
        if terms == 0 {
            return Ok(());
        } else if let Some(mask) = self.mask {
            let mut is_dense = false;
            marks.with_filter(
                mask,
                row,
                [terms, self.terms],
                #[inline(always)]
                |filter| {
                    if terms <= SIFTED && filter.has_bits() {
                        slotting.batch.list(runs, terms, cols);
                        filter.sift(first, &mut slotting.batch);
                        return Ok(());
                    }
                    for &run in runs.iter() {
                        filter.gather(run, cols, width, &mut slotting.batch);
                        let first = if is_dense { 0 } else { first };
                        if slotting.batch.len() - first >= self.dense_from.max(BATCH) {
                            slotting.add_by_column(first, width, sums)?;
                            is_dense = true;
                        }
                    }
                    Ok(())
                },
            )?;
            if is_dense {
                slotting.add_by_column(0, width, sums)?;
                slotting.finish_by_column(piece, sums);
                return Ok(());
            }
        } else if terms >= self.dense_from && runs.len() > 1 {
            slotting.batch.flush(first, sums)?;
            for runs in runs.chunks(64) {
                let reached = slotting.reached(width)?;
                for run in runs {
                    cols[run.start..][..run.len].iter().for_each(|&col| reached[col as usize] = 1);
                }
                sums.add_runs(width, runs, cols)?;
                if terms > 1 << 20 {
                    parallel::check_cancelled()?;
                }
            }
            slotting.finish_by_column(piece, sums);
            return Ok(());
        } else {
            slotting.batch.list(runs, terms, cols);
        }

        let count = slotting.batch.len() - first;
        if count == 0 {
            return Ok(());
        } else if runs.len() == 1 {
            slotting.by_order(first, piece);
        } else if count > FEW && width / (64 * 64) <= 2 * count && width / 64 <= 4 * self.terms {
            slotting.by_bits(first, width, piece)?;
        } else {
            slotting.by_ranks(first, piece)?;
        }
        Ok(())
    }

    /// Lists a row's runs that are not empty, and counts their terms.
    #[inline(always)]
    fn list_runs(&self, row: usize, runs: &mut List<Run>) -> usize {
        let (entries, middles, inner) = (self.left.range(row), self.left.indices(), self.inner);
        let (offsets, cols, [values, stride]) = (self.right.offsets(), self.right.indices(), self.right_values);
        let fetches_values = self.mask.is_none_or(|&(_, complement)| complement);
        runs.clear();
        let (slots, mut count, mut terms) = (runs.spare(entries.len()), 0, 0);
        for entry in entries {
            // A row's number, its offset and its entries are each found through the last, so each has a stage.
            if let Some(&farthest) = middles.get(entry + 3 * AHEAD) {
                inner.prefetch(farthest);
                let row = inner.row(middles[entry + 2 * AHEAD]) as usize;
                lanes::prefetch_line(offsets.as_ptr().wrapping_add(row.min(offsets.len() - 1)));
                let near = inner.entries(offsets, middles[entry + AHEAD]);
                let last = (near.end - near.start).saturating_sub(1).min(15);
                // Columns are read in whole eights.
                for (col, value) in [(0, 0), (last | 7, last)] {
                    lanes::prefetch_line(cols.as_ptr().wrapping_add(near.start + col));
                    if fetches_values {
                        lanes::prefetch_line(std::ptr::without_provenance::<u8>(
                            values + (near.start + value) * stride,
                        ));
                    }
                }
            }
            let met = inner.entries(offsets, middles[entry]);
            slots[count] = Run { left: entry, start: met.start, len: met.end - met.start };
            (count, terms) = (count + usize::from(met.end > met.start), terms + met.end - met.start);
        }
        runs.advance(count);
        terms
    }
}

/// In each method, the batch's terms from `first` on are one row's, and have columns for slots.
impl Slotting {
    /// For columns that ascend already.
    #[inline(always)]
    fn by_order(&mut self, first: usize, piece: &mut Piece) {
        let count = self.batch.len() - first;
        piece.indices.extended(count).copy_from_slice(&self.batch.slots[first..]);
        self.batch.slots.truncate(first);
        self.batch.slots.extend_in_eights(count, |i| (first + i) as u32);
        self.batch.finished.extend_in_eights(count, |i| (first + i) as u32);
    }

    #[inline(always)]
    fn by_ranks(&mut self, first: usize, piece: &mut Piece) -> Result<()> {
        let slots = &mut self.batch.slots[first..];
        let ranks = self.ranker.ranks(slots)?;
        self.sorted.clear();
        self.sorted.extend_in_eights(slots.len(), |_| NONE);
        let sorted = &mut self.sorted[..];
        for (slot, &rank) in slots.iter_mut().zip(ranks) {
            sorted[rank as usize] = std::mem::replace(slot, first as u32 + rank);
        }
        let (cols, finished, mut count) =
            (piece.indices.spare(sorted.len()), self.batch.finished.spare(sorted.len()), 0);
        for (&col, slot) in sorted.iter().zip(first as u32..) {
            (cols[count], finished[count]) = (col, slot);
            count += usize::from(col != NONE);
        }
        piece.indices.advance(count);
        self.batch.finished.advance(count);
        Ok(())
    }

    #[inline(always)]
    fn by_bits(&mut self, first: usize, width: usize, piece: &mut Piece) -> Result<()> {
        if self.bits.is_none() {
            let (len, groups) = (width.div_ceil(64), width.div_ceil(64 * 64));
            let (words, summary) = (Buffer::filled(len, 0)?, Buffer::filled(groups, 0)?);
            self.bits = Some(Bits { words, summary, first: Buffer::filled(len, 0)? });
        }
        let Bits { words, summary, first: firsts } = self.bits.as_mut().expect("they have just been made");
        let (words, summary, firsts) = (&mut words[..], &mut summary[..], &mut firsts[..]);
        let slots = &mut self.batch.slots[first..];
        for col in slots.iter().map(|&col| col as usize) {
            words[col / 64] |= 1 << (col % 64);
            summary[col / (64 * 64)] |= 1 << (col / 64 % 64);
        }
        self.sorted.clear();
        for (group, bits) in summary.iter_mut().enumerate().filter(|(_, bits)| **bits != 0) {
            self.sorted.push_ones(std::mem::take(bits), 64 * group as u32);
        }
        let mut count = 0;
        for word in self.sorted.iter().map(|&word| word as usize) {
            firsts[word] = (first + count) as u32;
            count += words[word].count_ones() as usize;
        }
        let cols = piece.indices.extended(count);
        for slot in slots {
            let (col, word) = (*slot, *slot as usize / 64);
            *slot = firsts[word] + (words[word] & !(u64::MAX << (col % 64))).count_ones();
            cols[*slot as usize - first] = col;
        }
        self.sorted.iter().for_each(|&word| words[word as usize] = 0);
        self.batch.finished.extend_in_eights(count, |i| (first + i) as u32);
        Ok(())
    }

    #[inline(always)]
    fn reached(&mut self, width: usize) -> Result<&mut [u8]> {
        if self.reached.is_none() {
            self.reached = Some(Buffer::filled(width.next_multiple_of(64), 0)?);
        }
        Ok(self.reached.as_deref_mut().unwrap_or_default())
    }

    fn add_by_column(&mut self, first: usize, width: usize, sums: &mut dyn Sums) -> Result<()> {
        if first > 0 {
            self.batch.flush(first, sums)?;
        }
        self.reached(width)?;
        let reached = self.reached.as_deref_mut().unwrap_or_default();
        self.batch.slots.iter().for_each(|&col| reached[col as usize] = 1);
        parallel::check_cancelled()?;
        self.batch.add(width, sums)
    }

    #[inline(always)]
    fn finish_by_column(&mut self, piece: &mut Piece, sums: &mut dyn Sums) {
        let start = piece.indices.len();
        for (block, bytes) in self.reached.as_deref_mut().unwrap_or_default().as_chunks_mut().0.iter_mut().enumerate() {
            let word = lanes::bits_of(std::mem::replace(bytes, [0; 64]));
            if word != 0 {
                piece.indices.push_ones(word, 64 * block as u32);
            }
        }
        sums.finish(&piece.indices[start..]);
    }
}
