//! The values of a union, an intersection or a Kronecker product.

use std::hint::select_unpredictable;

use semilink_algebra::{BinaryOp, Element, Result};

use super::merge::{LEFT, RIGHT};
use super::plan::Picks;
use super::{Csr, Plan, Values, tabulate};

/// Appends the left value of each entry of a union, or else the right one. Returns the place of
/// each entry that both have, and its number on the right.
#[inline(never)]
fn overlaid<T: Element>(picks: &Picks, left: Values<'_, T>, right: Values<'_, T>, out: &mut Vec<T>) -> Vec<[usize; 2]> {
    let sides = &picks.sides[..];
    let shared = sides.iter().filter(|&&side| side == LEFT | RIGHT).count();
    let (mut both, mut count) = (vec![[0; 2]; shared + 1], 0);
    let (mut i, mut j) = (picks.left[0], picks.right[0]);
    let (last_left, last_right) = (left.len() - 1, right.len() - 1);
    let pairs = &mut both[..];
    out.extend(sides.iter().enumerate().map(move |(place, &side)| {
        let value = select_unpredictable(side & LEFT != 0, left.at(i.min(last_left)), right.at(j.min(last_right)));
        pairs[count] = [place, j];
        count += usize::from(side == LEFT | RIGHT);
        (i, j) = (i + usize::from(side & LEFT), j + usize::from(side / RIGHT));
        value.clone()
    }));
    both.truncate(shared);
    both
}

impl<T: Element> Csr<T> {
    /// `op` where both have an entry, and the value as it is where only one has.
    pub fn union(&self, other: &Self, op: &impl BinaryOp<T, Output = T>) -> Result<Self> {
        if self.pattern.is_shared_with(&other.pattern) {
            return self.zip(other, op);
        }
        let right = other.values();
        self.merged(other, &|_, both, out| {
            both.iter().for_each(move |&[place, j]| out[place] = op.apply(out[place].clone(), right[j].clone()));
        })
    }

    /// Like [`union`](Self::union), with `right_only` of the value where only the other has one.
    pub fn union_mapping_right(
        &self,
        other: &Self,
        op: &impl BinaryOp<T, Output = T>,
        right_only: impl Fn(T) -> T + Sync,
    ) -> Result<Self> {
        if self.pattern.nnz() == 0 {
            return other.map(|value| right_only(value.clone()));
        }
        let right = other.values();
        self.merged(other, &|sides, both, out| {
            both.iter().for_each(|&[place, j]| out[place] = op.apply(out[place].clone(), right[j].clone()));
            for (value, &side) in out.iter_mut().zip(sides) {
                *value = if side == RIGHT { right_only(value.clone()) } else { value.clone() };
            }
        })
    }

    #[allow(clippy::type_complexity, reason = "it takes the sides, what `overlaid` returns, and the values")]
    fn merged(&self, other: &Self, mend: &(dyn Fn(&[u8], &[[usize; 2]], &mut [T]) + Sync)) -> Result<Self> {
        if self.pattern.nnz().min(other.pattern.nnz()) == 0 {
            return Ok(if self.pattern.nnz() == 0 { other } else { self }.clone());
        }
        Plan::union(&self.pattern, &other.pattern)?.run(&|picks, out| {
            mend(&picks.sides, &overlaid(picks, self.values(), other.values(), out), out);
            Ok(())
        })
    }

    /// `op` where either has an entry, with `fill` for the value that is missing.
    pub fn union_filled<U: Element, F: BinaryOp<T, U>>(
        &self,
        other: &Csr<U>,
        op: &F,
        fill: (&T, &U),
    ) -> Result<Csr<F::Output>> {
        // An empty operand lends its fill, which is then never chosen.
        let left = if self.values.is_empty() { Values::new(std::slice::from_ref(fill.0), 1) } else { self.values() };
        let right = if other.values.is_empty() { Values::new(std::slice::from_ref(fill.1), 1) } else { other.values() };
        Plan::union(&self.pattern, &other.pattern)?.run(&|picks, out| {
            let (mut i, mut j) = (picks.left[0], picks.right[0]);
            out.extend(picks.sides.iter().map(move |&side| {
                let a = select_unpredictable(side & LEFT != 0, left.at(i.min(left.len() - 1)), fill.0);
                let b = select_unpredictable(side & RIGHT != 0, right.at(j.min(right.len() - 1)), fill.1);
                (i, j) = (i + usize::from(side & LEFT), j + usize::from(side / RIGHT));
                op.apply(a.clone(), b.clone())
            }));
            Ok(())
        })
    }

    /// `op` where both have an entry.
    pub fn intersect<U: Element, F: BinaryOp<T, U>>(&self, other: &Csr<U>, op: &F) -> Result<Csr<F::Output>> {
        if self.pattern.is_shared_with(&other.pattern) {
            return self.zip(other, op);
        }
        self.paired(other, &Plan::intersection(&self.pattern, &other.pattern)?, op)
    }

    /// `op` on each pair of entries that `plan` makes.
    pub fn paired<U: Element, F: BinaryOp<T, U>>(
        &self,
        other: &Csr<U>,
        plan: &Plan<'_>,
        op: &F,
    ) -> Result<Csr<F::Output>> {
        let (left, right) = (self.values(), other.values());
        plan.run(&|picks, out| {
            let pairs = picks.left.iter().zip(picks.right.iter());
            out.extend(pairs.map(move |(&i, &j)| op.apply(left[i].clone(), right[j].clone())));
            Ok(())
        })
    }

    /// `op` on the values of two arrays with the same entries.
    pub fn zip<U: Element, F: BinaryOp<T, U>>(&self, other: &Csr<U>, op: &F) -> Result<Csr<F::Output>> {
        let (pattern, left, right) = (self.pattern.clone(), self.values(), other.values());
        let value = |entry: usize| op.apply(left[entry].clone(), right[entry].clone());
        Ok(match left.single().zip(right.single()) {
            Some(_) => Csr::uniform(pattern, value(0)),
            None => Csr::new(pattern, tabulate(left.len(), value)?),
        })
    }
}
