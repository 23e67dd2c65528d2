//! What the rows or columns of a compressed matrix stand for.

use std::cmp::Ordering;
use std::ops::Range;

use semilink_algebra::{Error, Result};
use semilink_kernel::Buffer;

use crate::Positions;
use crate::csr::NONE;

/// Distinct, ascending labels: one for each row, or each column, of a compressed matrix.
pub trait Labels: Clone + Send + Sync + 'static {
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

    /// For each label, its number on a conforming axis, or [`NONE`]. `None` if they are known to be equal.
    fn numbers_in(&self, other: &Self) -> Result<Option<Buffer<u32>>> {
        self.merge(other)?.map(|merge| merge.matches()).transpose()
    }

    /// The labels of either axis, given their merge.
    fn merged(&self, other: &Self, merge: &Merge) -> Result<Self>;

    /// The labels with the given numbers, which ascend.
    fn take(&self, kept: &[u32]) -> Result<Self>;

    /// Whether labels without entries should stay, in an array of `nnz` entries.
    fn keeps_unused(&self, _nnz: usize) -> bool {
        false
    }

    /// The labels as positions, unless they are keys or the axis is absent.
    fn positions(&self) -> Option<&Positions> {
        None
    }

    /// Other positions, for an axis that has [`positions`](Self::positions). Any other stays as it is.
    #[must_use]
    fn with_positions(&self, _positions: Positions) -> Self {
        self.clone()
    }

    /// Whether it has only some of the positions.
    fn is_listed(&self) -> bool {
        self.positions().is_some_and(|positions| positions.list().is_some())
    }
}

/// Where the labels of two axes lie in their union.
pub struct Merge {
    pub(crate) left: Buffer<u32>,
    pub(crate) right: Buffer<u32>,
    pub(crate) len: usize,
}

/// The numbers of some neighbouring labels on one of two merged axes.
pub enum Side {
    /// On the left one, and perhaps on the other too.
    Left(Range<usize>),
    /// On the right one only.
    Right(Range<usize>),
}

impl Merge {
    /// Merges axes of the given lengths, whose labels `compare` orders by their numbers.
    pub fn by(lens: [usize; 2], compare: impl Fn(usize, usize) -> Ordering) -> Result<Self> {
        let (mut left, mut right) = (Buffer::filled(lens[0], 0)?, Buffer::filled(lens[1], 0)?);
        let (mut i, mut j, mut len) = (0, 0, 0);
        let (on_left, on_right) = (&mut left[..], &mut right[..]);
        while i < on_left.len() && j < on_right.len() {
            (on_left[i], on_right[j]) = (len as u32, len as u32);
            let order = compare(i, j);
            (i, j, len) = (i + usize::from(order.is_le()), j + usize::from(order.is_ge()), len + 1);
        }
        for place in on_left[i..].iter_mut().chain(&mut on_right[j..]) {
            (*place, len) = (len as u32, len + 1);
        }
        if len > NONE as usize { Err(Error::too_large(&lens)) } else { Ok(Self { left, right, len }) }
    }

    /// How many labels the union has.
    pub fn count(&self) -> usize {
        self.len
    }

    /// Where the labels of the union come from, in order.
    pub fn runs(&self) -> impl Iterator<Item = Side> {
        let (mut i, mut place) = (0, 0);
        let mut on_right = self.right.iter().enumerate();
        std::iter::from_fn(move || {
            let start = i;
            while self.left.get(i) == Some(&place) {
                (i, place) = (i + 1, place + 1);
            }
            if i > start {
                return Some(Side::Left(start..i));
            }
            let (first, _) = on_right.find(|&(_, &other)| other == place)?;
            let end = self.left.get(i).map_or(self.len, |&next| next as usize);
            Some(Side::Right(first..first + (end - std::mem::replace(&mut place, end as u32) as usize)))
        })
    }

    /// The number in the union of each label of the left axis, and of the right one.
    pub fn places(&self) -> [&[u32]; 2] {
        [&self.left, &self.right]
    }

    /// For each label on the left, its number on the right, or [`NONE`].
    pub fn matches(&self) -> Result<Buffer<u32>> {
        let on_right = crate::csr::places_in(&self.right, self.len)?;
        Ok(Buffer::from_fn(self.left.len(), |i| on_right[self.left[i] as usize])?)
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

    fn merged(&self, _: &Self, _: &Merge) -> Result<Self> {
        Ok(Self)
    }

    fn take(&self, _: &[u32]) -> Result<Self> {
        Ok(Self)
    }

    fn keeps_unused(&self, _: usize) -> bool {
        true
    }
}
