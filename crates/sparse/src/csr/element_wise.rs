//! Union and intersection of two matrices of the same shape.

use std::cmp::Ordering;

use semilink_algebra::{BinaryOp, Element, Result};
use semilink_kernel::Buffer;

use super::tasks::RowTasks;
use super::{Csr, Pattern};

/// The tasks and row offsets of a union or an intersection.
fn plan(left: &Pattern, right: &Pattern, union: bool) -> Result<(RowTasks, Buffer<usize>)> {
    assert_eq!((left.rows(), left.cols()), (right.rows(), right.cols()), "the operands were aligned");
    let tasks = RowTasks::new(left.rows(), |row| left.range(row).len() + right.range(row).len());
    let len = |_: &mut (), row| {
        let (a, b) = (left.row(row), right.row(row));
        let (mut i, mut j, mut common) = (0, 0, 0);
        while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
            (i, j, common) = (i + usize::from(x <= y), j + usize::from(y <= x), common + usize::from(x == y));
        }
        if union { a.len() + b.len() - common } else { common }
    };
    let offsets = tasks.offsets(|| Ok(()), len)?;
    Ok((tasks, offsets))
}

impl<T: Element> Csr<T> {
    #[inline]
    pub(super) fn row(&self, row: usize) -> (&[u32], &[T]) {
        (self.pattern.row(row), &self.values[self.pattern.range(row)])
    }

    /// `op` where both have an entry, this one's value where only it has, and `right_only` of
    /// the other's elsewhere.
    pub fn union(
        &self,
        other: &Self,
        op: &impl BinaryOp<T, Output = T>,
        right_only: impl Fn(T) -> T + Sync,
    ) -> Result<Self> {
        let (tasks, offsets) = plan(&self.pattern, &other.pattern, true)?;
        tasks.fill(
            self.pattern.cols(),
            offsets,
            || Ok(()),
            |(), row, out| {
                let ((a, a_values), (b, b_values)) = (self.row(row), other.row(row));
                let (mut i, mut j) = (0, 0);
                while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
                    out.indices.push(*x.min(y));
                    out.values.push(match x.cmp(y) {
                        Ordering::Less => a_values[i].clone(),
                        Ordering::Equal => op.apply(a_values[i].clone(), b_values[j].clone()),
                        Ordering::Greater => right_only(b_values[j].clone()),
                    });
                    (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
                }
                out.indices.extend_with(a.len() - i, |k| a[i + k]);
                out.values.extend_with(a.len() - i, |k| a_values[i + k].clone());
                out.indices.extend_with(b.len() - j, |k| b[j + k]);
                out.values.extend_with(b.len() - j, |k| right_only(b_values[j + k].clone()));
            },
        )
    }

    /// `op` where both have an entry.
    pub fn intersect<U: Element, F: BinaryOp<T, U>>(&self, other: &Csr<U>, op: &F) -> Result<Csr<F::Output>> {
        let (tasks, offsets) = plan(&self.pattern, &other.pattern, false)?;
        tasks.fill(
            self.pattern.cols(),
            offsets,
            || Ok(()),
            |(), row, out| {
                let ((a, a_values), (b, b_values)) = (self.row(row), other.row(row));
                let (mut i, mut j) = (0, 0);
                while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
                    if x == y {
                        out.indices.push(*x);
                        out.values.push(op.apply(a_values[i].clone(), b_values[j].clone()));
                    }
                    (i, j) = (i + usize::from(x <= y), j + usize::from(y <= x));
                }
            },
        )
    }
}
