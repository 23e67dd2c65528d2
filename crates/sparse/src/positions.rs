//! Positions as labels. An axis that is mostly empty lists only the positions that it uses, so a
//! matrix of side `u64::MAX` costs no more than its entries.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use semilink_algebra::{Error, Result};
use semilink_kernel::Buffer;
use semilink_program::{Position, Span};

use crate::csr::{NONE, in_pieces, tabulate};
use crate::{Labels, Merge, number_words};

/// Positions below a length: all of them, or those listed.
#[derive(Clone)]
pub struct Positions {
    len: u64,
    listed: Option<Arc<Buffer<u64>>>,
}

/// Whether an axis is short enough to have a row or column for every position. It goes over to a
/// list at 16 positions per entry and back at 8, so that it does not flip to and fro.
fn fits_whole(len: u64, nnz: usize, per_entry: u64) -> bool {
    len <= (nnz as u64 + 4).saturating_mul(per_entry).min(NONE.into())
}

impl Positions {
    /// Every position below `len`.
    pub fn whole(len: usize) -> Self {
        Self { len: len as u64, listed: None }
    }

    /// Some positions below `len`, which ascend.
    pub fn listing(len: u64, positions: impl Into<Buffer<u64>>) -> Result<Self> {
        let positions = positions.into();
        if positions.len() > NONE as usize {
            return Err(Error::too_large(&[positions.len()]));
        }
        Ok(Self { len, listed: Some(Arc::new(positions)) })
    }

    /// The labels for entries at `positions` on axis number `axis`, and each one's label number.
    pub fn covering<P: Position + Sync>(axis: usize, len: u64, positions: &[P]) -> Result<(Self, Buffer<u32>)> {
        let is_inside = |position: &P| (position.signed() >= 0) & ((position.signed() as u64) < len);
        let outside = || positions.iter().find(|position| !is_inside(position));
        let refuse = |position: &P| Err(Error::index(position.signed(), axis, len));
        if !fits_whole(len, positions.len(), 8) {
            return outside()
                .map_or_else(|| Self::numbering(len, positions.len(), |i| positions[i].signed() as u64), refuse);
        }
        let any_outside = AtomicBool::new(false);
        let numbers = in_pieces(positions.len(), 2, &|range, out| {
            for block in positions[range].chunks(2048) {
                out.extend_with(block.len(), |i| block[i].signed() as u32);
                if !block.iter().fold(true, |all, position| all & is_inside(position)) {
                    any_outside.store(true, Ordering::Relaxed);
                }
            }
        })?;
        any_outside.into_inner().then(outside).flatten().map_or(Ok((Self { len, listed: None }, numbers)), refuse)
    }

    /// Like [`covering`](Self::covering), for `count` positions that are inside, and with only those for labels.
    pub(crate) fn numbering(
        len: u64,
        count: usize,
        position: impl Fn(usize) -> u64 + Sync,
    ) -> Result<(Self, Buffer<u32>)> {
        let (listed, numbers) = number_words(count, position)?;
        Ok((Self::listing(len, listed)?, numbers))
    }

    /// The same positions on an axis of `len`, which is no shorter.
    pub fn lengthened(&self, len: u64) -> Result<Self> {
        Self::listing(len, Buffer::from_fn(self.count(), |i| self.at(i))?)
    }

    /// The length of the axis.
    pub fn length(&self) -> u64 {
        self.len
    }

    /// The positions, unless it has them all.
    pub fn list(&self) -> Option<&[u64]> {
        self.listed.as_ref().map(|listed| &listed[..])
    }

    /// The position that label number `i` stands for.
    #[inline]
    pub fn at(&self, i: usize) -> u64 {
        self.listed.as_ref().map_or(i as u64, |listed| listed[i])
    }

    /// The number of the label for `position`, if it has one.
    pub fn find(&self, position: u64) -> Option<usize> {
        match &self.listed {
            Some(listed) => listed.binary_search(&position).ok(),
            None => (position < self.len).then_some(position as usize),
        }
    }

    /// The axis with every position, if an array of `nnz` entries is better off with it.
    pub(crate) fn expanded(&self, nnz: usize) -> Option<Self> {
        fits_whole(self.len, nnz, 8).then_some(Self { len: self.len, listed: None })
    }

    /// The axis that a slice of this one makes, and the label here for each of its labels.
    pub fn sliced(&self, span: Span) -> Result<(Self, Vec<u32>)> {
        let Some(listed) = &self.listed else {
            return Ok((Self { len: span.count, listed: None }, (0..span.count).map(|i| span.at(i) as u32).collect()));
        };
        let ends = [span.first, span.at(span.count.saturating_sub(1))];
        let first = listed.partition_point(|&position| position < ends[0].min(ends[1]));
        let within = &listed[first..listed.partition_point(|&position| position <= ends[0].max(ends[1]))];
        let found = within.iter().zip(first as u32..).filter_map(|(&position, i)| Some((span.find(position)?, i)));
        let (mut positions, mut sources): (Vec<_>, Vec<_>) = found.unzip();
        if span.step < 0 {
            positions.reverse();
            sources.reverse();
        }
        Ok((Self::listing(span.count, positions)?, sources))
    }

    /// Like [`sliced`](Self::sliced), for a list of positions in any order and with repeats. One
    /// that has no label here is given [`NONE`].
    pub fn picked(&self, positions: &[u64]) -> Result<(Self, Vec<u32>)> {
        if positions.len() > NONE as usize {
            return Err(Error::too_large(&[positions.len()]));
        }
        let sources = match self.list() {
            Some(listed) => search_all(listed, positions)?,
            None => positions.iter().map(|&position| position as u32).collect(),
        };
        Ok((Self::whole(positions.len()), sources))
    }

    /// These labels moved to `place` of each on an axis of length `len`, and the label here for
    /// each of the new ones, unless the order is kept. `place` must give no position twice.
    pub(crate) fn moved(&self, len: u64, place: impl Fn(u64) -> u64) -> Result<(Self, Option<Buffer<u32>>)> {
        let places = Buffer::from_fn(self.count(), |i| place(self.at(i)))?;
        if places.is_sorted() {
            return Ok((Self::listing(len, places)?, None));
        }
        let (labels, numbers) = Self::numbering(len, places.len(), |i| places[i])?;
        Ok((labels, Some(crate::csr::places_in(&numbers, numbers.len())?)))
    }
}

/// The place of each of `wanted` in `listed`, or [`NONE`]. Searches go in step, so that their misses overlap.
fn search_all(listed: &[u64], wanted: &[u64]) -> Result<Vec<u32>> {
    let found = in_pieces(wanted.len(), 64, &|range, out| {
        for group in wanted[range].chunks(16) {
            let (mut bases, mut len) = ([0; 16], listed.len());
            while len > 1 {
                for (base, &position) in bases.iter_mut().zip(group) {
                    *base =
                        std::hint::select_unpredictable(listed[*base + len / 2] <= position, *base + len / 2, *base);
                }
                len -= len / 2;
            }
            out.extend_with(
                group.len(),
                |i| if listed.get(bases[i]) == Some(&group[i]) { bases[i] as u32 } else { NONE },
            );
        }
    })?;
    Ok(found.to_vec())
}

impl Labels for Positions {
    fn count(&self) -> usize {
        self.listed.as_ref().map_or(self.len as usize, |listed| listed.len())
    }

    fn side(&self) -> Option<u64> {
        Some(self.len)
    }

    fn describe(&self, i: usize) -> Option<String> {
        Some(self.at(i).to_string())
    }

    fn conforms(&self, other: &Self) -> Result<bool> {
        Ok(self.len == other.len)
    }

    fn merge(&self, other: &Self) -> Result<Option<Merge>> {
        let lens = [self.count(), other.count()];
        match (self.list(), other.list()) {
            (None, None) => Ok(None),
            (Some(left), Some(right)) if std::ptr::eq(left, right) || left == right => Ok(None),
            (Some(left), Some(right)) => Merge::by(lens, |i, j| left[i].cmp(&right[j])).map(Some),
            _ => Merge::by(lens, |i, j| self.at(i).cmp(&other.at(j))).map(Some),
        }
    }

    fn numbers_in(&self, other: &Self) -> Result<Option<Buffer<u32>>> {
        match (self.list(), other.list()) {
            (Some(own), None) => tabulate(own.len(), |i| own[i] as u32).map(Some),
            (Some(own), Some(others)) if own.len() < others.len() / 16 => Ok(Some(search_all(others, own)?.into())),
            _ => self.merge(other)?.map(|merge| merge.matches()).transpose(),
        }
    }

    fn merged(&self, other: &Self, merge: &Merge) -> Result<Self> {
        let mut listed = Buffer::filled(merge.len, 0)?;
        for (labels, places) in [(self, &merge.left), (other, &merge.right)] {
            let listed = &mut listed[..];
            places.iter().enumerate().for_each(|(i, &place)| listed[place as usize] = labels.at(i));
        }
        Self::listing(self.len, listed)
    }

    fn take(&self, kept: &[u32]) -> Result<Self> {
        Self::listing(self.len, tabulate(kept.len(), |i| self.at(kept[i] as usize))?)
    }

    fn keeps_unused(&self, nnz: usize) -> bool {
        self.list().map_or_else(|| fits_whole(self.len, nnz, 16), |listed| listed.len() <= nnz)
    }

    fn positions(&self) -> Option<&Positions> {
        Some(self)
    }

    fn with_positions(&self, positions: Positions) -> Self {
        positions
    }
}
