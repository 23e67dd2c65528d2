//! Positions as labels. An axis that is mostly empty lists only the positions that it uses, so a
//! matrix of side `u64::MAX` costs no more than its entries.

use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_kernel::{Buffer, sort};
use semilink_program::Span;

use crate::csr::NONE;
use crate::{Labels, Merge, Side};

/// Positions below a length: all of them, or those listed.
#[derive(Clone)]
pub struct Positions {
    len: u64,
    listed: Option<Arc<[u64]>>,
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

    /// The labels for entries at `positions` on axis number `axis`, and each one's label number.
    pub fn covering(axis: usize, len: u64, positions: &[u64]) -> Result<(Self, Vec<u32>)> {
        if let Some(&outside) = positions.iter().find(|&&position| position >= len) {
            return Err(Error::index(outside.into(), axis, len));
        }
        if fits_whole(len, positions.len(), 8) {
            return Ok((Self { len, listed: None }, positions.iter().map(|&position| position as u32).collect()));
        }
        let mut order = Buffer::from_fn(positions.len(), |entry| (positions[entry], entry))?;
        sort::unstable_by(&mut order, &|a, b| a.0.cmp(&b.0))?;
        let (mut listed, mut numbers) = (Vec::new(), vec![0; positions.len()]);
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|&(_, entry)| numbers[entry] = listed.len() as u32);
            listed.push(same[0].0);
        }
        if listed.len() > NONE as usize {
            return Err(Error::too_large(&[listed.len()]));
        }
        Ok((Self { len, listed: Some(listed.into()) }, numbers))
    }

    /// The length of the axis.
    pub fn length(&self) -> u64 {
        self.len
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

    /// The axis that a slice of this one makes, and the label here for each of its labels.
    pub fn sliced(&self, span: Span) -> (Self, Vec<u32>) {
        let Some(listed) = &self.listed else {
            return (Self { len: span.count, listed: None }, (0..span.count).map(|i| span.at(i) as u32).collect());
        };
        let mut found: Vec<_> =
            listed.iter().zip(0..).filter_map(|(&position, i)| Some((span.find(position)?, i))).collect();
        if span.step < 0 {
            found.reverse();
        }
        Self::from_found(span.count, found)
    }

    /// Like [`sliced`](Self::sliced), for a list of positions in any order and with repeats.
    pub fn picked(&self, positions: &[u64]) -> (Self, Vec<u32>) {
        let found =
            positions.iter().zip(0..).filter_map(|(&position, place)| Some((place, self.find(position)? as u32)));
        Self::from_found(positions.len() as u64, found.collect())
    }

    fn from_found(len: u64, found: Vec<(u64, u32)>) -> (Self, Vec<u32>) {
        let (listed, sources): (Vec<_>, _) = found.into_iter().unzip();
        (Self { len, listed: Some(listed.into()) }, sources)
    }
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
        (self.listed != other.listed)
            .then(|| Merge::by([self.count(), other.count()], |i, j| self.at(i).cmp(&other.at(j))))
            .transpose()
    }

    fn merged(&self, other: &Self, merge: &Merge) -> Self {
        let position = |source| match source {
            Side::Left(i) => self.at(i),
            Side::Right(j) => other.at(j),
        };
        Self { len: self.len, listed: Some(merge.sources().map(position).collect()) }
    }

    fn take(&self, kept: &[u32]) -> Self {
        Self { len: self.len, listed: Some(kept.iter().map(|&i| self.at(i as usize)).collect()) }
    }

    fn keeps_unused(&self, nnz: usize) -> bool {
        self.listed.is_none() && fits_whole(self.len, nnz, 16)
    }

    fn expanded(&self, nnz: usize) -> Option<Self> {
        (self.listed.is_some() && fits_whole(self.len, nnz, 8)).then_some(Self { len: self.len, listed: None })
    }
}
