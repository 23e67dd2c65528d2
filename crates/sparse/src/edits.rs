//! Setting and removing single entries, without rebuilding the array each time.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use semilink_algebra::op::Last;
use semilink_algebra::{Element, Error, OrPanic, Result};
use semilink_kernel::{Buffer, Context, check_entries};

use crate::{Cells, Csr, Labelled, Labels, Mask, Positions, Unit};

/// Labels of which one can be named, whether or not an array has it.
pub trait Addressed: Labels {
    /// A position or a key.
    type Address: Element + Ord;

    /// The number of the label, if it is one of these.
    fn number_of(&self, address: &Self::Address) -> Option<usize>;

    /// An axis that conforms to this one and has those labels, and the number of each.
    fn with_only(&self, addresses: Vec<Self::Address>) -> Result<(Self, Buffer<u32>)>;
}

impl Addressed for Positions {
    type Address = u64;

    fn number_of(&self, &position: &u64) -> Option<usize> {
        self.find(position)
    }

    fn with_only(&self, positions: Vec<u64>) -> Result<(Self, Buffer<u32>)> {
        Self::covering(0, self.length(), &positions)
    }
}

impl Addressed for Unit {
    type Address = ();

    fn number_of(&self, (): &()) -> Option<usize> {
        Some(0)
    }

    fn with_only(&self, addresses: Vec<()>) -> Result<(Self, Buffer<u32>)> {
        Ok((Self, Buffer::filled(addresses.len(), 0)?))
    }
}

type Array<R, C, T> = Labelled<R, C, Csr<T>>;
type Cell<R, C> = (<R as Addressed>::Address, <C as Addressed>::Address);

/// An array and the changes that wait to be merged into it. Anything but `get` sees them merged.
pub struct Edited<R: Addressed, C: Addressed, T> {
    base: Array<R, C, T>,
    edits: Option<Arc<Edits<R, C, T>>>,
}

#[derive(Clone)]
struct Edits<R: Addressed, C: Addressed, T> {
    /// `None` removes an entry.
    changes: BTreeMap<Cell<R, C>, Option<T>>,
    merged: OnceLock<Array<R, C, T>>,
}

impl<R: Addressed, C: Addressed, T> Clone for Edited<R, C, T> {
    fn clone(&self) -> Self {
        Self { base: self.base.clone(), edits: self.edits.clone() }
    }
}

impl<R: Addressed, C: Addressed, T> From<Array<R, C, T>> for Edited<R, C, T> {
    fn from(base: Array<R, C, T>) -> Self {
        Self { base, edits: None }
    }
}

impl<R: Addressed, C: Addressed, T: Element> Deref for Edited<R, C, T> {
    type Target = Array<R, C, T>;

    fn deref(&self) -> &Array<R, C, T> {
        let Some(edits) = &self.edits else { return &self.base };
        // The limit was checked as each change was made.
        edits.merged.get_or_init(|| Context::run_unlimited(|| edits.applied_to(&self.base)).or_panic())
    }
}

impl<R: Addressed, C: Addressed, T: Element> Edits<R, C, T> {
    fn applied_to(&self, base: &Array<R, C, T>) -> Result<Array<R, C, T>> {
        let (rows, cols) = self.changes.keys().cloned().unzip();
        let (rows, cols) = (base.rows().with_only(rows)?, base.cols().with_only(cols)?);
        let values: Vec<_> = self.changes.values().cloned().collect();
        let changed = Labelled::build(rows, cols, false, |grouping| grouping.first(&values))?;
        let values = changed.cells().values();
        let set = changed.cells().filter(|entry| values[entry].is_some())?;
        let set = changed.with_cells(set.map(|value| value.clone().expect("removals were left out"))?)?;
        base.updated(set, Some(&Mask::new(&changed, false)), [false; 2], |a, b| a.union(b, &Last))
    }
}

impl<R: Addressed, C: Addressed, T: Element> Edited<R, C, T> {
    /// The array, if no change waits.
    pub fn unedited(&self) -> Option<&Array<R, C, T>> {
        self.edits.is_none().then_some(&self.base)
    }

    /// The value at a cell.
    pub fn get(&self, cell: &Cell<R, C>) -> Option<&T> {
        match self.edits.as_ref().and_then(|edits| edits.changes.get(cell)) {
            Some(change) => change.as_ref(),
            None => self.base.value_at(self.base.rows().number_of(&cell.0), self.base.cols().number_of(&cell.1)),
        }
    }

    /// Sets or removes an entry, and returns the value that was there.
    pub fn change(&mut self, cell: Cell<R, C>, value: Option<T>) -> Result<Option<T>> {
        let old = self.get(&cell).cloned();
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

impl<R: Addressed, T: Element> Edited<R, Positions, T> {
    pub(crate) fn sides(&self) -> [u64; 2] {
        [self.base.rows().side().unwrap_or(1), self.base.cols().length()]
    }

    /// Fails unless the cell, in which a vector's row is 0, lies inside the shape.
    pub(crate) fn check(&self, cell: [u64; 2]) -> Result<()> {
        let (sides, skipped) = (self.sides(), usize::from(self.base.rows().side().is_none()));
        let outside = (0..2).find(|&axis| cell[axis] >= sides[axis]);
        outside.map_or(Ok(()), |axis| Err(Error::index(cell[axis].into(), axis - skipped, sides[axis])))
    }
}
