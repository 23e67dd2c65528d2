//! The finite arrays that the semilink's laws speak of: permutations and diagonals.

use semilink_algebra::{Error, Result};
use semilink_kernel::Buffer;
use semilink_sparse::{Cells, Labelled, Labels, Pattern};

/// The cells of some pairs of labels. Fails if a label is in two of them.
pub fn permutation<R: Labels, C: Labels>(
    rows: (R, Buffer<u32>),
    cols: (C, Buffer<u32>),
) -> Result<Labelled<R, C, Pattern>> {
    fn check(labels: &impl Labels, numbers: &[u32]) -> Result<()> {
        let mut seen = vec![false; labels.count()];
        let again = numbers.iter().find(|&&number| std::mem::replace(&mut seen[number as usize], true));
        again.and_then(|&number| labels.describe(number as usize)).map_or(Ok(()), |key| {
            Err(Error::argument(format!("a permutation has each key once, but {key} is given twice")))
        })
    }
    check(&rows.0, &rows.1).and(check(&cols.0, &cols.1))?;
    Labelled::build(rows, cols, false, |grouping| {
        grouping.merge(|_| (), &semilink_algebra::op::First).map(|cells| cells.pattern().clone())
    })
}

/// Each value of a keyed vector at `(key, key)`.
pub fn diag<L: Labels, M: Cells>(vector: &Labelled<impl Labels, L, M>) -> Result<Labelled<L, L, M>> {
    let keys = vector.cols();
    Labelled::new(keys.clone(), keys.clone(), vector.cells().with_pattern(Pattern::diagonal(keys.count())?))
}

/// The entries whose row key is their column key, in their places.
pub(super) fn on_diagonal<L: Labels, M: Cells>(array: &Labelled<L, L, M>) -> Result<Labelled<L, L, M>> {
    let twins = numbers_in(array.rows(), array.cols())?;
    array.with_cells(array.cells().filter_cells(|_, row, col| twins(row) == Some(col))?)
}

/// The inverse of [`diag`], with `absent` for the axis that a vector lacks.
pub fn diagonal<U: Labels, L: Labels, M: Cells>(array: &Labelled<L, L, M>, absent: U) -> Result<Labelled<U, L, M>> {
    let kept = on_diagonal(array)?;
    Labelled::new(absent, kept.cols().clone(), kept.cells().with_pattern(Pattern::full(1, kept.cols().count())))
}

/// For the number of a label in `from`, its number in `to`.
pub(super) fn numbers_in<L: Labels>(from: &L, to: &L) -> Result<impl Fn(usize) -> Option<usize> + Sync + use<L>> {
    from.conforms(to)?;
    let (numbers, count) = (from.numbers_in(to)?, to.count());
    Ok(move |i: usize| Some(numbers.as_ref().map_or(i, |numbers| numbers[i] as usize)).filter(|&i| i < count))
}
