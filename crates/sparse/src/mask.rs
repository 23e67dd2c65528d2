//! The cells of a result that are wanted.

use semilink_algebra::{Element, Result};

use crate::csr::{Form, Operand, Plan};
use crate::{Cells, Csr, Labelled, Labels, Pattern};

/// Some cells, or all the others.
#[derive(Clone)]
pub struct Mask<R, C> {
    places: Labelled<R, C, Pattern>,
    complement: bool,
}

impl<R: Labels, C: Labels> Mask<R, C> {
    /// The cells where `array` has entries, or with `complement` those where it has none.
    pub fn new<M: Cells>(array: &Labelled<R, C, M>, complement: bool) -> Self {
        Self {
            places: array.converted(array.rows().clone(), array.cols().clone(), array.pattern().clone()),
            complement,
        }
    }

    /// Like [`new`](Self::new), with only the entries whose values satisfy `counts`.
    pub fn by_value<T: Element>(
        array: &Labelled<R, C, Csr<T>>,
        counts: impl Fn(&T) -> bool + Sync,
        complement: bool,
    ) -> Result<Self> {
        let values = array.cells().values();
        if values.single().is_some_and(&counts) {
            return Ok(Self::new(array, complement));
        }
        Ok(Self { places: array.with_cells(array.pattern().filter(|entry| counts(&values[entry]))?)?, complement })
    }

    /// The cells, without the complement.
    pub fn places(&self) -> &Labelled<R, C, Pattern> {
        &self.places
    }

    /// All the other cells.
    #[must_use]
    pub fn inverted(&self) -> Self {
        Self { places: self.places.clone(), complement: !self.complement }
    }

    /// Rows and columns exchanged.
    pub fn transpose(&self) -> Result<Mask<C, R>> {
        Ok(Mask { places: self.places.transpose()?, complement: self.complement })
    }

    /// The cells that both want.
    pub(crate) fn and(&self, other: &Self) -> Result<Self> {
        Ok(match (self.complement, other.complement) {
            (false, _) => Self { places: other.restrict(&self.places)?, complement: false },
            (true, false) => other.and(self)?,
            (true, true) => Self {
                places: self.places.combine(&other.places, |a, b| Plan::union(a, b)?.pattern())?,
                complement: true,
            },
        })
    }

    /// The mask on these labels, unless it wants every cell. Its form is not the full one.
    pub(crate) fn on(&self, rows: &R, cols: &C) -> Result<Option<(Pattern, bool)>> {
        let pattern = self.places.cells_on(rows, cols)?;
        if if self.complement { pattern.nnz() == 0 } else { pattern.is_complete() } {
            return Ok(None);
        }
        Ok(Some((if matches!(pattern.form(), Form::Full) { pattern.to_bitmap()? } else { pattern }, self.complement)))
    }

    /// The entries of `array` that are wanted.
    pub fn restrict<M: Cells>(&self, array: &Labelled<R, C, M>) -> Result<Labelled<R, C, M>> {
        let plan = match self.on(array.rows(), array.cols())? {
            None => return Ok(array.clone()),
            Some((mask, false)) => Plan::intersection(array.pattern(), &mask)?,
            Some((mask, true)) => Plan::difference(array.pattern(), &mask)?,
        };
        array.with_cells(array.cells().picked(&plan, Operand::Left)?)
    }
}

impl<R: Labels, C: Labels, M: Cells> Labelled<R, C, M> {
    /// This array after `result`, which lies within `mask`, has been written to it.
    ///
    /// Inside the mask the old entries stay only if `accumulates`, and outside it unless `replaces`.
    /// `merge` takes the union of those that stay and the new ones.
    pub fn updated<E: From<semilink_algebra::Error>>(
        &self,
        result: Self,
        mask: Option<&Mask<R, C>>,
        [accumulates, replaces]: [bool; 2],
        merge: impl FnOnce(&M, &M) -> Result<M, E>,
    ) -> Result<Self, E> {
        self.check_shape(result.rows(), result.cols())?;
        let kept = match mask {
            Some(mask) if accumulates && replaces => mask.restrict(self)?,
            _ if accumulates => self.clone(),
            Some(mask) if !replaces => mask.inverted().restrict(self)?,
            _ => return Ok(result.replacing(self)?),
        };
        Ok(kept.combine(&result, merge)?.replacing(self)?)
    }
}
