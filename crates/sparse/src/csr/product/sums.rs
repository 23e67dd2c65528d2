//! The arithmetic of a product: the only part of it that is compiled for each semiring.

use semilink_algebra::{Element, Result, Semiring};
use semilink_kernel::{Buffer, lanes};

use crate::csr::Values;
use crate::csr::list::List;

/// Terms are added when this many are waiting, while their list is still in the first-level cache.
pub(super) const BATCH: usize = 512;

/// An entry of the left operand, and the consecutive entries of the right one that it meets.
#[derive(Clone, Copy, Default)]
pub(super) struct Run {
    pub left: usize,
    pub start: usize,
    pub len: usize,
}

/// Terms that are still to be added: for each, the slot of its sum and its two entries.
#[derive(Default)]
pub(super) struct Batch {
    pub slots: List<u32>,
    pub left: List<usize>,
    pub right: List<usize>,
    /// The slots of the sums that those terms complete, in the order of the result.
    pub finished: List<u32>,
}

impl Batch {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Appends every term of the runs, with its column for its slot.
    #[inline(always)]
    pub fn list(&mut self, runs: &[Run], terms: usize, cols: &[u32]) {
        let room = terms + 8;
        let (slots, left, right) = (self.slots.spare(room), self.left.spare(room), self.right.spare(room));
        let mut count = 0;
        for run in runs {
            // Eight at a time, so that a short run takes no unpredictable branch.
            for done in (0..run.len).step_by(8) {
                let (place, first) = (count + done, run.start + done);
                match cols.get(first..first + 8) {
                    Some(eight) => slots[place..place + 8].copy_from_slice(eight),
                    None => slots[place..][..cols.len() - first].copy_from_slice(&cols[first..]),
                }
                left[place..place + 8].copy_from_slice(&[run.left; 8]);
                right[place..place + 8].copy_from_slice(&lanes::from_fn::<_, 8>(|lane| first + lane));
            }
            count += run.len;
        }
        self.slots.advance(count);
        self.left.advance(count);
        self.right.advance(count);
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len);
        self.left.truncate(len);
        self.right.truncate(len);
    }

    /// Adds the terms, whose slots are below `bound`, and forgets them.
    pub fn add(&mut self, bound: usize, sums: &mut dyn Sums) -> Result<()> {
        sums.add_terms(bound, &self.slots, &self.left, &self.right)?;
        self.truncate(0);
        Ok(())
    }

    /// Completes the sums of the first `count` terms, whose slots are below `count`.
    pub fn flush(&mut self, count: usize, sums: &mut dyn Sums) -> Result<()> {
        sums.add_terms(count, &self.slots[..count], &self.left[..count], &self.right[..count])?;
        sums.finish(&self.finished);
        self.finished.clear();
        self.slots.copy_within(count.., 0);
        self.left.copy_within(count.., 0);
        self.right.copy_within(count.., 0);
        self.truncate(self.len() - count);
        Ok(())
    }
}

/// Numbered sums, of a type that the caller does not know.
pub(super) trait Sums {
    /// Every slot is below `bound`.
    fn add_terms(&mut self, bound: usize, slots: &[u32], left: &[usize], right: &[usize]) -> Result<()>;

    /// The slot of a term is its right entry's column, which is below `bound`.
    fn add_runs(&mut self, bound: usize, runs: &[Run], cols: &[u32]) -> Result<()>;

    /// Moves these sums to the result, and starts them afresh.
    fn finish(&mut self, slots: &[u32]);
}

pub(super) trait Arithmetic<O>: Sync {
    fn start(&self) -> O;
    /// The address of the right operand's values, and the bytes from each to the next.
    fn right_values(&self) -> [usize; 2];
    fn add_terms(&self, sums: &mut [O], slots: &[u32], left: &[usize], right: &[usize]);
    fn add_runs(&self, sums: &mut [O], runs: &[Run], cols: &[u32]);
}

pub(super) struct Operands<'a, L, R, S> {
    pub left: Values<'a, L>,
    pub right: Values<'a, R>,
    pub semiring: &'a S,
}

impl<L: Element, R: Element, S: Semiring<L, R>> Arithmetic<S::Output> for Operands<'_, L, R, S> {
    fn start(&self) -> S::Output {
        self.semiring.start()
    }

    fn right_values(&self) -> [usize; 2] {
        let [first, second] = [0, 1].map(|entry| self.right.address(entry).addr());
        [first, second - first]
    }

    fn add_terms(&self, sums: &mut [S::Output], slots: &[u32], left: &[usize], right: &[usize]) {
        let Self { left: a, right: b, semiring } = *self;
        for (&slot, (&i, &j)) in slots.iter().zip(left.iter().zip(right)) {
            let sum = &mut sums[slot as usize];
            *sum = semiring.mul_add(sum.clone(), a[i].clone(), b[j].clone());
        }
    }

    fn add_runs(&self, sums: &mut [S::Output], runs: &[Run], cols: &[u32]) {
        let Self { left: a, right: b, semiring } = *self;
        for run in runs {
            let factor = a[run.left].clone();
            for (&col, j) in cols[run.start..][..run.len].iter().zip(run.start..) {
                let sum = &mut sums[col as usize];
                *sum = semiring.mul_add(sum.clone(), factor.clone(), b[j].clone());
            }
        }
    }
}

/// One thread's sums.
pub(super) struct Totals<'a, O> {
    arithmetic: &'a dyn Arithmetic<O>,
    sums: Buffer<O>,
    out: Vec<O>,
}

impl<'a, O: Element> Totals<'a, O> {
    pub fn new(arithmetic: &'a dyn Arithmetic<O>) -> Self {
        Self { arithmetic, sums: Buffer::scratch(0), out: Vec::new() }
    }

    pub fn writing_to(&mut self, out: &mut Vec<O>, work: impl FnOnce(&mut dyn Sums) -> Result<()>) -> Result<()> {
        std::mem::swap(&mut self.out, out);
        let outcome = work(self);
        std::mem::swap(&mut self.out, out);
        outcome
    }

    /// A bound rises only while no sum is under way.
    fn reserve(&mut self, bound: usize) -> Result<()> {
        if self.sums.len() < bound {
            self.sums = Buffer::filled(bound + bound.min(BATCH), self.arithmetic.start())?;
        }
        Ok(())
    }
}

impl<O: Element> Sums for Totals<'_, O> {
    fn add_terms(&mut self, bound: usize, slots: &[u32], left: &[usize], right: &[usize]) -> Result<()> {
        self.reserve(bound)?;
        self.arithmetic.add_terms(&mut self.sums, slots, left, right);
        Ok(())
    }

    fn add_runs(&mut self, bound: usize, runs: &[Run], cols: &[u32]) -> Result<()> {
        self.reserve(bound)?;
        self.arithmetic.add_runs(&mut self.sums, runs, cols);
        Ok(())
    }

    fn finish(&mut self, slots: &[u32]) {
        let (start, sums) = (self.arithmetic.start(), &mut self.sums[..]);
        self.out.extend(slots.iter().map(|&slot| std::mem::replace(&mut sums[slot as usize], start.clone())));
    }
}
