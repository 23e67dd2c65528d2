//! The entries under some of an array's labels, which keep those labels.

use std::borrow::Cow;
use std::ops::Range;

use semilink_algebra::Result;

use crate::{Cells, Labelled, Labels};

/// Some of the labels of an axis, by their numbers.
#[derive(Clone)]
pub enum Chosen {
    /// All of them.
    All,
    /// Neighbours.
    Range(Range<u32>),
    /// Distinct ones, in ascending order.
    List(Vec<u32>),
}

impl Chosen {
    /// These numbers, in any order and with repeats.
    pub fn listing(mut numbers: Vec<u32>) -> Self {
        numbers.sort_unstable();
        numbers.dedup();
        Self::List(numbers)
    }

    /// The numbers, unless they are all.
    pub fn numbers(&self) -> Option<Cow<'_, [u32]>> {
        match self {
            Self::All => None,
            Self::Range(range) => Some(range.clone().collect()),
            Self::List(list) => Some(list.into()),
        }
    }

    /// How many they are, of `all`.
    pub fn count(&self, all: usize) -> usize {
        match self {
            Self::All => all,
            Self::Range(range) => range.len(),
            Self::List(list) => list.len(),
        }
    }

    /// Whether this number is one of them.
    #[inline]
    pub fn contains(&self, number: usize) -> bool {
        match self {
            Self::All => true,
            Self::Range(range) => range.contains(&(number as u32)),
            Self::List(list) => list.binary_search(&(number as u32)).is_ok(),
        }
    }
}

fn taken<L: Labels>(labels: &L, numbers: Option<&[u32]>) -> Result<L> {
    numbers.map_or_else(|| Ok(labels.clone()), |numbers| labels.take(numbers))
}

impl<R: Labels, C: Labels, M: Cells> Labelled<R, C, M> {
    /// The entries in the chosen rows and columns. It reads only the chosen rows or, if that is much
    /// less and the transpose is at hand or has been missed often enough, only the chosen columns.
    pub fn part(&self, rows: &Chosen, cols: &Chosen) -> Result<Self> {
        let (height, width) = (self.rows().count(), self.cols().count());
        let is_narrow = 16 * cols.count(width) as u128 * (height as u128) < rows.count(height) as u128 * width as u128;
        let has_long_rows = 16 * cols.count(width) * height < self.pattern().nnz();
        if is_narrow
            && !has_long_rows
            && height > 1
            && !self.pattern().is_complete()
            && let Some(transposed) = self.wish_for_transpose()
        {
            return transposed.part_by_rows(cols, rows)?.transpose();
        }
        self.part_by_rows(rows, cols)
    }

    fn part_by_rows(&self, rows: &Chosen, cols: &Chosen) -> Result<Self> {
        let row_list = rows.numbers();
        let row_labels = taken(self.rows(), row_list.as_deref())?;
        let likely_entries = row_labels.count() * self.pattern().nnz().div_ceil(self.rows().count().max(1));
        if cols.count(0) > likely_entries {
            // Even a list of the columns would cost more than the entries do.
            let cells = self.cells().extract(row_list.as_deref(), None)?;
            return Self::new(row_labels, self.cols().clone(), cells.filter_cells(|_, _, col| cols.contains(col))?);
        }
        let col_list = cols.numbers();
        let cells = self.cells().extract(row_list.as_deref(), col_list.as_deref())?;
        Self::new(row_labels, taken(self.cols(), col_list.as_deref())?, cells)
    }

    /// The entries that [`part`](Self::part) leaves out.
    pub fn without_part(&self, rows: &Chosen, cols: &Chosen) -> Result<Self> {
        self.with_cells(self.cells().filter_cells(|_, row, col| !(rows.contains(row) && cols.contains(col)))?)
    }
}
