//! A compressed matrix with labelled rows and columns, and how two of them are lined up.

use semilink_algebra::{Element, Error, Result};

use crate::csr::{Grouping, Inner, places_in};
use crate::{Cells, Csr, Labels, Pattern};

/// Entries `cells`, whose rows stand for the labels `rows` and whose columns for `cols`.
#[derive(Clone)]
pub struct Labelled<R, C, M> {
    rows: R,
    cols: C,
    cells: M,
}

/// [`Pattern::with_rows_at`] or [`Pattern::with_cols_at`].
type Relabel = fn(&Pattern, &[u32], usize) -> Result<Pattern>;

/// Brings two patterns onto the union of their labels for one axis.
fn align_axis<L: Labels>(labels: [&L; 2], patterns: &mut [Pattern], relabel: Relabel) -> Result<L> {
    let Some(merge) = labels[0].merge(labels[1])? else { return Ok(labels[0].clone()) };
    for (pattern, places) in patterns.iter_mut().zip([&merge.left, &merge.right]) {
        if places.len() < merge.len {
            *pattern = relabel(pattern, places, merge.len)?;
        }
    }
    let whole = labels.into_iter().rev().find(|labels| labels.count() == merge.len);
    Ok(whole.cloned().unwrap_or_else(|| labels[0].merged(labels[1], &merge)))
}

/// Gives one axis the labels that suit its entries: all there can be, or only those in use.
fn settle_axis<L: Labels>(
    labels: L,
    pattern: &mut Pattern,
    used: fn(&Pattern) -> Vec<u32>,
    relabel: Relabel,
) -> Result<L> {
    if let Some(whole) = labels.expanded(pattern.nnz()) {
        return align_axis([&labels, &whole], std::slice::from_mut(pattern), relabel);
    }
    if labels.keeps_unused(pattern.nnz()) {
        return Ok(labels);
    }
    let used = used(pattern);
    if used.len() == labels.count() {
        return Ok(labels);
    }
    *pattern = relabel(pattern, &places_in(&used, labels.count()), used.len())?;
    Ok(labels.take(&used))
}

impl<R: Labels, C: Labels, M: Cells> Labelled<R, C, M> {
    /// # Panics
    /// Unless there is one label for each row and each column.
    pub fn new(rows: R, cols: C, cells: M) -> Result<Self> {
        let mut pattern = cells.pattern().clone();
        assert_eq!((rows.count(), cols.count()), (pattern.rows(), pattern.cols()));
        let rows = settle_axis(rows, &mut pattern, Pattern::used_rows, Pattern::with_rows_at)?;
        let cols = settle_axis(cols, &mut pattern, Pattern::used_cols, Pattern::with_cols_at)?;
        Ok(Self { rows, cols, cells: cells.with_pattern(pattern) })
    }

    /// The array with entries at the label numbers listed. `cells` gives them their values, and
    /// is called only if `may_repeat` or no cell is listed twice.
    pub fn build(
        (rows, row_numbers): (R, Vec<u32>),
        (cols, col_numbers): (C, Vec<u32>),
        may_repeat: bool,
        cells: impl FnOnce(&Grouping) -> Result<M>,
    ) -> Result<Self> {
        let grouping = Grouping::new([rows.count(), cols.count()], &row_numbers, &col_numbers)?;
        drop((row_numbers, col_numbers));
        if !may_repeat && let Some(((row, col), [first, second])) = grouping.first_repeat() {
            return Err(Error::duplicate(describe_cell(rows.describe(row), cols.describe(col)), first, second));
        }
        Self::new(rows, cols, cells(&grouping)?)
    }

    /// What the rows stand for.
    pub fn rows(&self) -> &R {
        &self.rows
    }

    /// What the columns stand for.
    pub fn cols(&self) -> &C {
        &self.cols
    }

    /// The entries.
    pub fn cells(&self) -> &M {
        &self.cells
    }

    /// Where the entries are.
    pub fn pattern(&self) -> &Pattern {
        self.cells.pattern()
    }

    /// The length of each axis: two of them, or one for a vector.
    pub fn shape(&self) -> Vec<u64> {
        self.rows.side().into_iter().chain(self.cols.side()).collect()
    }

    /// Other entries under the same labels.
    pub fn with_cells<N: Cells>(&self, cells: N) -> Result<Labelled<R, C, N>> {
        let (rows, cols) = (self.rows.clone(), self.cols.clone());
        if cells.pattern().is_shared_with(self.pattern()) {
            Ok(Labelled { rows, cols, cells })
        } else {
            Labelled::new(rows, cols, cells)
        }
    }

    /// Rows and columns exchanged.
    pub fn transpose(&self) -> Result<Labelled<C, R, M>> {
        Ok(Labelled { rows: self.cols.clone(), cols: self.rows.clone(), cells: self.cells.transpose()? })
    }

    /// An element-wise operation. `kernel` gets both operands on the union of their labels.
    pub fn combine<N: Cells, O: Cells, E: From<Error>>(
        &self,
        other: &Labelled<R, C, N>,
        kernel: impl FnOnce(&M, &N) -> Result<O, E>,
    ) -> Result<Labelled<R, C, O>, E> {
        if !(self.rows.conforms(&other.rows)? & self.cols.conforms(&other.cols)?) {
            return Err(Error::shape_mismatch(&self.shape(), &other.shape()).into());
        }
        let mut patterns = [self.pattern().clone(), other.pattern().clone()];
        let rows = align_axis([&self.rows, &other.rows], &mut patterns, Pattern::with_rows_at)?;
        let cols = align_axis([&self.cols, &other.cols], &mut patterns, Pattern::with_cols_at)?;
        let [left, right] = patterns;
        Ok(Labelled::new(rows, cols, kernel(&self.cells.with_pattern(left), &other.cells.with_pattern(right))?)?)
    }

    /// A product. `kernel` gets both operands as they are, and which of their inner labels match.
    pub fn contract<D: Labels, N: Cells, O: Cells, E: From<Error>>(
        &self,
        other: &Labelled<C, D, N>,
        kernel: impl FnOnce(&M, &N, &Inner) -> Result<O, E>,
    ) -> Result<Labelled<R, D, O>, E> {
        if !self.cols.conforms(&other.rows)? {
            return Err(Error::inner_mismatch(&self.shape(), &other.shape()).into());
        }
        let inner = self.cols.merge(&other.rows)?.map_or(Inner::Same, |merge| Inner::Listed(merge.matches()));
        Ok(Labelled::new(self.rows.clone(), other.cols.clone(), kernel(&self.cells, &other.cells, &inner)?)?)
    }
}

impl<R: Labels, C: Labels, T: Element> Labelled<R, C, Csr<T>> {
    /// The value at a pair of label numbers, if both labels exist and there is an entry.
    pub fn value_at(&self, row: Option<usize>, col: Option<usize>) -> Option<&T> {
        Some(&self.cells.values()[self.pattern().find(row?, col?)?])
    }

    /// The label numbers and value of each entry, in order.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, usize, &T)> + Clone {
        self.pattern().cells().zip(self.cells.values()).map(|((row, col), value)| (row, col, value))
    }
}

fn describe_cell(row: Option<String>, col: Option<String>) -> String {
    format!("[{}]", row.into_iter().chain(col).collect::<Vec<_>>().join(", "))
}
