//! Looking into a sparse or keyed array by the numbers of its labels, to cut it into blocks.

use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use semilink_io::{AnyCells, AnyLabels, AnySparse};
use semilink_lang::{Result, Value};
use semilink_sparse::csr::NONE;
use semilink_sparse::{Cells, Chosen, Labelled, Labels};

use crate::array::{Base, wrap};
use crate::values::{Object, to_object};
use crate::work;

/// The labels of one axis, as a sequence that `bisect` can search.
#[pyclass(frozen, sequence, module = "semilink._core")]
pub struct LabelList(AnyLabels);

#[pymethods]
impl LabelList {
    fn __len__(&self) -> usize {
        self.0.count()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, number: usize) -> PyResult<Object<'py>> {
        let label = (number < self.0.count()).then(|| self.0.get(number)).flatten();
        let value = Value::label(label.ok_or_else(|| PyIndexError::new_err("there is no such label"))?);
        to_object(py, value.map_err(|error| crate::errors::to_exception(py, &error, None))?)
    }
}

pub fn entries_of(array: &Bound<'_, Base>) -> PyResult<AnySparse> {
    let entries = array.get().value(array.py()).as_entries().cloned();
    entries.ok_or_else(|| PyTypeError::new_err("expected a sparse or keyed array"))
}

/// The axes of a matrix, or the one of a vector.
fn axes(array: &AnySparse) -> impl Iterator<Item = &AnyLabels> {
    [array.rows(), array.cols()].into_iter().filter(|labels| labels.side().is_some())
}

/// The labels of each axis.
#[pyfunction]
pub fn labels(array: &Bound<'_, Base>) -> PyResult<Vec<LabelList>> {
    Ok(axes(&entries_of(array)?).cloned().map(LabelList).collect())
}

/// For each axis, the number of the label that each of some entries has.
#[pyfunction]
pub fn places(array: &Bound<'_, Base>, entries: Vec<usize>) -> PyResult<Vec<Vec<usize>>> {
    let array = entries_of(array)?;
    if entries.iter().any(|&entry| entry >= array.pattern().nnz()) {
        return Err(PyIndexError::new_err("there is no such entry"));
    }
    let (rows, cols) = entries.into_iter().map(|entry| array.pattern().cell(entry)).unzip();
    Ok(if array.rows().side().is_some() { vec![rows, cols] } else { vec![cols] })
}

/// Like [`Labelled::part`], but it copies only the keys that are left with entries, which may be few of those chosen.
fn part(array: &AnySparse, rows: &Chosen, cols: &Chosen) -> Result<AnySparse> {
    let (Chosen::Range(rows), Chosen::Range(cols)) = (rows, cols) else { return Ok(array.part(rows, cols)?) };
    let [all_rows, all_cols] = [rows, cols].map(|range| Vec::from_iter(range.clone()));
    let cells = array.cells().extract(Some(&all_rows), Some(&all_cols))?;
    let (used_rows, used_cols) = (cells.pattern().used_rows()?, cells.pattern().used_cols()?);
    let taken =
        |labels: &AnyLabels, first: u32, used: &[u32]| labels.take(&Vec::from_iter(used.iter().map(|i| first + i)));
    let (rows, cols) = (taken(array.rows(), rows.start, &used_rows)?, taken(array.cols(), cols.start, &used_cols)?);
    Ok(Labelled::new(rows, cols, cells.extract(Some(&used_rows), Some(&used_cols))?)?)
}

/// The entries whose labels' numbers are in a range for each axis. They keep their keys or positions.
#[pyfunction]
pub fn section<'py>(array: &Bound<'py, Base>, ranges: Vec<(u32, u32)>) -> PyResult<Object<'py>> {
    let (py, array) = (array.py(), entries_of(array)?);
    let choose = |(labels, &(start, end)): (&AnyLabels, &(u32, u32))| match labels {
        _ if (start, end as usize) == (0, labels.count()) => Some(Chosen::All),
        AnyLabels::Stretchable => None,
        _ => (start <= end && end as usize <= labels.count()).then_some(Chosen::Range(start..end)),
    };
    let chosen = axes(&array).zip(&ranges).map(choose).collect::<Option<Vec<_>>>();
    let (rows, cols) = match chosen.as_deref().filter(|_| ranges.len() == axes(&array).count()) {
        Some([cols]) => (&Chosen::All, cols),
        Some([rows, cols]) => (rows, cols),
        _ => return Err(PyIndexError::new_err("these ranges do not fit the axes")),
    };
    wrap(py, Value::Sparse(work::run(py, || part(&array, rows, cols))?))
}

/// An array of the same types, and of the same sides where it has positions.
#[pyfunction]
pub fn without_entries<'py>(array: &Bound<'py, Base>) -> PyResult<Object<'py>> {
    let (py, array) = (array.py(), entries_of(array)?);
    let empty = work::run(py, || {
        let (rows, cols) = (array.rows().take(&[])?, array.cols().take(&[])?);
        let absent = [&rows, &cols].map(|labels| vec![NONE; labels.count()]);
        Ok(Labelled::new(rows, cols, array.cells().extract(Some(&absent[0]), Some(&absent[1]))?)?)
    })?;
    wrap(py, Value::Sparse(empty))
}

/// The memory that an array holds, with its keys. Text that is shared counts for each use.
pub fn bytes(array: &AnySparse) -> usize {
    const SHARED: usize = 2 * size_of::<usize>();
    let keys = axes(array).map(|labels| match labels {
        AnyLabels::Text(keys) => keys.joined().0.len() + size_of_val(keys.joined().1),
        AnyLabels::Integers(_) | AnyLabels::Floats(_) => 8 * labels.count(),
        AnyLabels::Tuples(keys) => keys.iter().map(|key| 2 * SHARED + size_of_val(&*key.0)).sum(),
        _ => 0,
    });
    let pointed_to = match array.cells() {
        AnyCells::Numbers(..) => 0,
        AnyCells::Text(cells) => cells.values().iter().map(|text| SHARED + text.len()).sum(),
        AnyCells::Sets(cells) => cells.values().iter().map(|set| SHARED + set.members().map_or(0, size_of_val)).sum(),
    };
    array.bytes() + keys.sum::<usize>() + pointed_to
}
