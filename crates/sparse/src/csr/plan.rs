//! A result's pattern, and the entries of the operands that each of its own comes from.

use std::ops::Range;

use semilink_algebra::{Element, Result};

use super::assemble::{Extent, Outline, Piece, assemble};
use super::list::List;
use super::ranks::Ranker;
use super::{Csr, Pattern};

/// One of the operands of a [`Plan`]. A plan on a single array has only a left one.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Operand {
    Left,
    Right,
}

/// For each entry that one task makes, the numbers of those that it comes from.
#[derive(Default)]
pub(super) struct Picks {
    pub left: List<usize>,
    pub right: List<usize>,
    /// In a union, which operands have each entry. `left` and `right` then hold only the first numbers.
    pub sides: List<u8>,
    pub ranker: Ranker,
}

type Pick<'a> = dyn Fn(Range<usize>, &mut Piece, &mut Picks) -> Result<()> + Sync + 'a;

/// Appends one task's values.
pub(super) type Compute<'a, T> = dyn Fn(&Picks, &mut Vec<T>) -> Result<()> + Sync + 'a;

/// An operation on patterns, which can be run with the values of any type.
pub struct Plan<'a> {
    outline: Outline,
    pick: Box<Pick<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        outline: Outline,
        pick: impl Fn(Range<usize>, &mut Piece, &mut Picks) -> Result<()> + Sync + 'a,
    ) -> Self {
        Self { outline, pick: Box::new(pick) }
    }

    pub(super) fn run<T: Element>(&self, compute: &Compute<'_, T>) -> Result<Csr<T>> {
        self.run_with(&|_, picks, values| compute(picks, values))
    }

    /// The result's pattern alone.
    pub fn pattern(&self) -> Result<Pattern> {
        if let Extent::Known(pattern) = &self.outline.extent {
            return Ok(pattern.clone());
        }
        let units = self.run_with(&|len, _, values| {
            values.resize(len, ());
            Ok(())
        });
        Ok(units?.pattern)
    }

    #[allow(clippy::type_complexity, reason = "it is `Compute` with the number of entries")]
    fn run_with<T: Element>(
        &self,
        compute: &(dyn Fn(usize, &Picks, &mut Vec<T>) -> Result<()> + Sync),
    ) -> Result<Csr<T>> {
        assemble(&self.outline, &|| {
            let mut picks = Picks::default();
            Box::new(move |rows, piece, values| {
                picks.left.clear();
                picks.right.clear();
                picks.sides.clear();
                (self.pick)(rows, piece, &mut picks)?;
                compute(piece.indices.len(), &picks, values)
            })
        })
    }
}
