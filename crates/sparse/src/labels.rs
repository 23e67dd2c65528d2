//! What the rows or columns of a compressed matrix stand for.

use std::cmp::Ordering;

use semilink_algebra::{Error, Result};

use crate::csr::NONE;

/// Distinct, ascending labels: one for each row, or each column, of a compressed matrix.
pub trait Labels: Clone {
    /// How many there are.
    fn count(&self) -> usize;

    /// The length of the axis as a shape shows it, or `None` for the axis that a vector lacks.
    fn side(&self) -> Option<u64>;

    /// Label number `i`, as a message shows it.
    fn describe(&self, i: usize) -> Option<String>;

    /// Whether the two axes may be matched up. Fails if they are of different kinds.
    fn conforms(&self, _other: &Self) -> Result<bool> {
        Ok(true)
    }

    /// How the labels of two conforming axes interleave, or `None` if they are known to be equal.
    fn merge(&self, other: &Self) -> Result<Option<Merge>>;

    /// The labels of either axis, given their merge.
    #[must_use]
    fn merged(&self, other: &Self, merge: &Merge) -> Self;

    /// The labels with the given numbers, which ascend.
    #[must_use]
    fn take(&self, kept: &[u32]) -> Self;

    /// Whether labels without entries should stay, in an array of `nnz` entries.
    fn keeps_unused(&self, _nnz: usize) -> bool {
        false
    }

    /// The whole axis, if an array of `nnz` entries is better off with all its labels.
    fn expanded(&self, _nnz: usize) -> Option<Self> {
        None
    }
}

/// Where the labels of two axes lie in their union.
pub struct Merge {
    pub(crate) left: Vec<u32>,
    pub(crate) right: Vec<u32>,
    pub(crate) len: usize,
}

/// The number of a label on one of two merged axes.
pub enum Side {
    /// On the left one, and perhaps on the other too.
    Left(usize),
    /// On the right one only.
    Right(usize),
}

impl Merge {
    /// Merges axes of the given lengths, whose labels `compare` orders by their numbers.
    pub fn by(lens: [usize; 2], compare: impl Fn(usize, usize) -> Ordering) -> Result<Self> {
        let (mut left, mut right, mut len) = (Vec::with_capacity(lens[0]), Vec::with_capacity(lens[1]), 0);
        loop {
            let order = match (left.len() < lens[0], right.len() < lens[1]) {
                (true, true) => compare(left.len(), right.len()),
                (true, false) => Ordering::Less,
                (false, true) => Ordering::Greater,
                (false, false) => return Ok(Self { left, right, len: len as usize }),
            };
            if len == NONE {
                return Err(Error::too_large(&lens));
            }
            left.extend(order.is_le().then_some(len));
            right.extend(order.is_ge().then_some(len));
            len += 1;
        }
    }

    /// Where each label of the union comes from.
    pub fn sources(&self) -> impl ExactSizeIterator<Item = Side> {
        let (mut i, mut j) = (0, 0);
        (0..self.len as u32).map(move |place| {
            let (on_left, on_right) = (self.left.get(i) == Some(&place), self.right.get(j) == Some(&place));
            let source = if on_left { Side::Left(i) } else { Side::Right(j) };
            (i, j) = (i + usize::from(on_left), j + usize::from(on_right));
            source
        })
    }

    /// For each label on the left, its number on the right, or [`NONE`].
    pub fn matches(&self) -> Vec<u32> {
        let on_right = crate::csr::places_in(&self.right, self.len);
        self.left.iter().map(|&place| on_right[place as usize]).collect()
    }
}

/// The axis that a vector lacks. A vector is stored as a single row.
#[derive(Clone, Copy)]
pub struct Unit;

impl Labels for Unit {
    fn count(&self) -> usize {
        1
    }

    fn side(&self) -> Option<u64> {
        None
    }

    fn describe(&self, _: usize) -> Option<String> {
        None
    }

    fn merge(&self, _: &Self) -> Result<Option<Merge>> {
        Ok(None)
    }

    fn merged(&self, _: &Self, _: &Merge) -> Self {
        Self
    }

    fn take(&self, _: &[u32]) -> Self {
        Self
    }

    fn keeps_unused(&self, _: usize) -> bool {
        true
    }
}
