//! Reducing the entries: all together, by row or by column.

use semilink_algebra::reduction::{finish_checked, total_of};
use semilink_algebra::{Element, Reduction, Result};
use semilink_kernel::{Buffer, Unfilled, parallel};

use super::{Csr, Pattern};

const ROWS_PER_TASK: usize = 1024;

impl<T: Element> Csr<T> {
    /// One value for all the entries. `reduction` must be commutative.
    pub fn reduce_all<R: Reduction<T>>(&self, reduction: &R) -> Result<R::Output> {
        semilink_program::reduce::reduce_all(&self.value_vector(), reduction)
    }

    /// A single row, with one value for each row, or else each column, that has entries. Each
    /// value merges its entries in order.
    pub fn reduce_axis<R: Reduction<T>>(&self, rowwise: bool, reduction: &R) -> Result<Csr<R::Output>> {
        if rowwise { self.reduce_rows(reduction) } else { self.reduce_cols(reduction) }
    }

    fn reduce_rows<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let (rows, values) = (self.pattern.used_rows(), self.values());
        let mut totals = Unfilled::new(rows.len())?;
        let tasks = rows.chunks(ROWS_PER_TASK);
        let parts = tasks.clone().zip(totals.split(tasks.map(<[u32]>::len)));
        parallel::run_parts(parallel::threads_for(2 * values.len()), parts, |parts| {
            for (rows, mut out) in parts {
                for &row in rows {
                    let total = total_of(reduction, self.pattern.range(row as usize), &|entry| values[entry].clone());
                    out.push(finish_checked(reduction, total)?);
                }
            }
            Result::<()>::Ok(())
        })?;
        Ok(Csr::new(Pattern::single_row(self.pattern.rows(), rows), totals.finish()))
    }

    fn reduce_cols<R: Reduction<T>>(&self, reduction: &R) -> Result<Csr<R::Output>> {
        let mut totals = Buffer::filled(self.pattern.cols(), None)?;
        for (&col, value) in self.pattern.indices().iter().zip(self.values()) {
            let (total, term) = (&mut totals[col as usize], reduction.widen(reduction.lift(value.clone())));
            *total = Some(match total.take() {
                Some(total) => reduction.combine(total, term),
                None => term,
            });
        }
        parallel::check_cancelled()?;
        let cols: Vec<_> = (0..totals.len() as u32).filter(|&col| totals[col as usize].is_some()).collect();
        let mut values = Buffer::with_capacity(cols.len())?;
        for total in totals.iter_mut().filter_map(Option::take) {
            values.push(finish_checked(reduction, total)?);
        }
        Ok(Csr::new(Pattern::single_row(self.pattern.cols(), cols), values))
    }
}
