//! Whole numbers that depend on the counters of the loops around them.

use std::ops::{Add, Mul};

use smallvec::{SmallVec, smallvec};

/// A loop, by its number in the tree.
pub type Counter = usize;

/// A constant, plus a multiple of each of some counters.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::contract) struct Linear {
    pub constant: isize,
    pub terms: SmallVec<[(Counter, isize); 2]>,
}

impl Linear {
    pub fn constant(constant: isize) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    pub fn counter(counter: Counter) -> Self {
        Self { constant: 0, terms: smallvec![(counter, 1)] }
    }

    #[inline]
    pub fn at(&self, counters: &[isize]) -> isize {
        self.terms.iter().fold(self.constant, |sum, &(counter, factor)| sum + counters[counter] * factor)
    }

    pub fn mentions(&self, counter: Counter) -> bool {
        self.terms.iter().any(|term| term.0 == counter)
    }
}

impl Add for Linear {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.constant += other.constant;
        for (counter, factor) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == counter) {
                Some(term) => term.1 += factor,
                None => self.terms.push((counter, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl Add<isize> for Linear {
    type Output = Self;

    fn add(self, constant: isize) -> Self {
        Self { constant: self.constant + constant, ..self }
    }
}

impl Mul<isize> for &Linear {
    type Output = Linear;

    fn mul(self, scale: isize) -> Linear {
        let terms = self.terms.iter().filter(|_| scale != 0).map(|&(counter, factor)| (counter, factor * scale));
        Linear { constant: self.constant * scale, terms: terms.collect() }
    }
}

impl std::iter::Sum for Linear {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// The length of a loop: the least of `most` and its `limits`, which cut a last block short.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::contract) struct Extent {
    pub most: usize,
    pub limits: Vec<Linear>,
}

impl Extent {
    pub fn fixed(len: usize) -> Self {
        Self { most: len, limits: Vec::new() }
    }

    #[inline]
    pub fn at(&self, counters: &[isize]) -> usize {
        self.limits.iter().fold(self.most, |len, limit| len.min(limit.at(counters).max(0) as usize))
    }

    pub fn is_one(&self) -> bool {
        self.most == 1 && self.limits.is_empty()
    }

    /// `factor` times as long, and `extra` more.
    pub fn scaled(&self, factor: usize, extra: usize) -> Self {
        let limits = self.limits.iter().map(|limit| limit * factor as isize + extra as isize).collect();
        Self { most: self.most * factor + extra, limits }
    }

    /// The length of the piece of `size` that starts at `start`, a multiple of it.
    pub fn piece(&self, start: &Linear, size: usize) -> Self {
        let end = (self.most > size && !self.most.is_multiple_of(size)).then(|| Linear::constant(self.most as isize));
        let limits = end.iter().chain(&self.limits).map(|limit| limit.clone() + start * -1).collect();
        Self { most: size.min(self.most), limits }
    }
}
