//! Setting and removing single entries, without rebuilding the array each time.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use semilink_algebra::op::Last;
use semilink_algebra::{Element, Error, OrPanic, Result};
use semilink_kernel::{Context, check_entries};

use crate::{Csr, Labelled, Labels, Mask, Matrix, Positions};

type Array<R, T> = Labelled<R, Positions, Csr<T>>;

/// An array and the changes that wait to be merged into it. Anything but `get` sees them merged.
pub(crate) struct Edited<R, T> {
    base: Array<R, T>,
    edits: Option<Arc<Edits<R, T>>>,
}

#[derive(Clone)]
struct Edits<R, T> {
    /// `None` removes an entry.
    changes: BTreeMap<[u64; 2], Option<T>>,
    merged: OnceLock<Array<R, T>>,
}

impl<R: Labels, T> Clone for Edited<R, T> {
    fn clone(&self) -> Self {
        Self { base: self.base.clone(), edits: self.edits.clone() }
    }
}

impl<R, T> From<Array<R, T>> for Edited<R, T> {
    fn from(base: Array<R, T>) -> Self {
        Self { base, edits: None }
    }
}

impl<R: Labels, T: Element> Deref for Edited<R, T> {
    type Target = Array<R, T>;

    fn deref(&self) -> &Array<R, T> {
        let Some(edits) = &self.edits else { return &self.base };
        // The limit was checked as each change was made.
        edits.merged.get_or_init(|| Context::run_unlimited(|| merged(&self.base, &edits.changes)).or_panic())
    }
}

fn merged<R: Labels, T: Element>(base: &Array<R, T>, changes: &BTreeMap<[u64; 2], Option<T>>) -> Result<Array<R, T>> {
    let shape = base.to_matrix().sides();
    let cells = changes.iter().map(|(&[row, col], change)| (row, col, change.clone()));
    let changed = Matrix::from_triples(shape, cells, false, crate::csr::Grouping::first)?;
    let values = changed.cells().values();
    let set = crate::Cells::filter(changed.cells(), |entry| values[entry].is_some())?;
    let set = changed.with_cells(set.map(|value| value.clone().expect("removals were left out"))?)?;
    base.updated(base.like(&set), Some(&Mask::new(&base.like(&changed), false)), [false; 2], |a, b| a.union(b, &Last))
}

impl<R: Labels, T: Element> Edited<R, T> {
    pub fn sides(&self) -> [u64; 2] {
        [self.base.rows().side().unwrap_or(1), self.base.cols().length()]
    }

    pub fn get(&self, [row, col]: [u64; 2]) -> Option<&T> {
        match self.edits.as_ref().and_then(|edits| edits.changes.get(&[row, col])) {
            Some(change) => change.as_ref(),
            None => {
                let row = self.base.rows().positions().map_or(Some(0), |rows| rows.find(row));
                self.base.value_at(row, self.base.cols().find(col))
            }
        }
    }

    /// Returns the value that was there.
    pub fn change(&mut self, cell: [u64; 2], value: Option<T>) -> Result<Option<T>> {
        let (sides, skipped) = (self.sides(), usize::from(self.base.rows().side().is_none()));
        if let Some(axis) = (0..2).find(|&axis| cell[axis] >= sides[axis]) {
            return Err(Error::index(cell[axis].into(), axis - skipped, sides[axis]));
        }
        let old = self.get(cell).cloned();
        if old.is_none() && value.is_none() {
            return Ok(None);
        }
        // Merging each time that the changes reach a share of the entries costs a constant for each.
        let (nnz, waiting) = (self.base.pattern().nnz(), self.edits.as_ref().map_or(0, |edits| edits.changes.len()));
        if value.is_some() {
            check_entries((nnz + waiting + 1) as u128, size_of::<u32>() + size_of::<T>())?;
        }
        if self.edits.as_ref().is_some_and(|edits| edits.merged.get().is_some() || waiting > nnz / 4 + 1024) {
            *self = Array::clone(self).into();
        }
        let edits =
            self.edits.get_or_insert_with(|| Arc::new(Edits { changes: BTreeMap::new(), merged: OnceLock::new() }));
        let edits = Arc::make_mut(edits);
        // A clone on another thread may have merged them since the look above.
        edits.merged.take();
        edits.changes.insert(cell, value);
        Ok(old)
    }
}
