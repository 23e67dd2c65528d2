//! Integer expressions over loop counters.

use std::ops::Add;

use crate::contract::tree::{Counter, Digits};

/// A constant plus a multiple of each of some terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Index {
    pub terms: Vec<(Term, isize)>,
    pub constant: isize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Counter(Counter),
    /// Of a number that is not negative.
    Quotient(Index, usize),
    Remainder(Index, usize),
}

impl Index {
    pub fn constant(constant: isize) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn of(term: Term) -> Self {
        Self { terms: vec![(term, 1)], constant: 0 }
    }

    pub fn times(&self, scale: isize) -> Self {
        let terms = self.terms.iter().filter(|_| scale != 0).map(|(term, factor)| (term.clone(), factor * scale));
        Self { terms: terms.collect(), constant: self.constant * scale }
    }

    pub fn at(&self, counters: &[isize]) -> isize {
        let value = |term: &Term| match term {
            Term::Counter(counter) => counters[*counter],
            Term::Quotient(index, by) => index.at(counters) / *by as isize,
            Term::Remainder(index, by) => index.at(counters) % *by as isize,
        };
        self.terms.iter().fold(self.constant, |sum, (term, factor)| sum + value(term) * factor)
    }

    /// A bound on a sum with no negative part, given the most steps of each loop.
    fn most(&self, lens: &impl Fn(Counter) -> usize) -> usize {
        let most = |term: &Term| match term {
            Term::Counter(counter) => lens(*counter) - 1,
            Term::Quotient(index, by) => index.most(lens) / by,
            Term::Remainder(_, by) => by - 1,
        };
        self.terms.iter().fold(self.constant as usize, |sum, (term, factor)| sum + most(term) * *factor as usize)
    }

    /// The quotient and remainder of a sum with no negative part. Multiples of `by` are kept out of the division.
    pub fn divided(&self, by: usize, lens: &impl Fn(Counter) -> usize) -> (Self, Self) {
        let (whole, rest): (Vec<_>, _) = self.terms.iter().cloned().partition(|term| term.1 % by as isize == 0);
        let whole =
            Self { terms: whole.into_iter().map(|(term, factor)| (term, factor / by as isize)).collect(), constant: 0 };
        let rest = Self { terms: rest, constant: self.constant };
        if rest.most(lens) < by {
            return (whole, rest);
        }
        (whole + Self::of(Term::Quotient(rest.clone(), by)), Self::of(Term::Remainder(rest, by)))
    }

    /// The offset of this position.
    pub(super) fn through(&self, digits: &Digits, lens: &impl Fn(Counter) -> usize) -> Self {
        let mut digits = digits.clone();
        digits.dedup_by(|inner, outer| {
            let merges = outer.1 == inner.1 * inner.0 as isize;
            *outer = if merges { (outer.0 * inner.0, inner.1) } else { *outer };
            merges
        });
        let Some((&(_, outermost), inner)) = digits.split_first() else { return Self::default() };
        let (mut position, mut offset) = (self.clone(), Self::default());
        for &(radix, stride) in inner.iter().rev() {
            let (quotient, digit) = position.divided(radix, lens);
            (position, offset) = (quotient, digit.times(stride) + offset);
        }
        position.times(outermost) + offset
    }
}

impl Add for Index {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.constant += other.constant;
        for (term, factor) in other.terms {
            match self.terms.iter_mut().find(|own| own.0 == term) {
                Some(own) => own.1 += factor,
                None => self.terms.push((term, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}
