//! Running sums and products.

#![allow(unsafe_code)]

use std::ops::Range;

use semilink_algebra::{Element, Error, Reduction, Result};
use semilink_kernel::parallel;

use super::output::Output;
use super::{TASK, around, nested, nesting};
use crate::{Strided, resolve_axis};

/// The most columns whose totals are carried at a time. They stay in the L1 cache.
const BAND: usize = 512;

/// Packed values, seen as slabs of `len` rows of `width` cells. Totals run down the columns.
struct Scan<'a, T, R: Reduction<T>> {
    reduction: &'a R,
    values: &'a [T],
    output: &'a Output<R::Output>,
    len: usize,
    width: usize,
}

impl<T: Element, R: Reduction<T>> Scan<'_, T, R> {
    #[inline(always)]
    fn term(&self, value: &T) -> R::Total {
        self.reduction.widen(self.reduction.lift(value.clone()))
    }

    /// Scans a slab of one column. The result says whether every total fits.
    ///
    /// # Safety
    /// Nobody else writes this slab.
    #[inline(always)]
    unsafe fn line(&self, slab: usize) -> Result<bool> {
        let (reduction, cells) = (self.reduction, slab * self.len..(slab + 1) * self.len);
        // SAFETY: the caller has the slab to itself.
        let (values, out) = (&self.values[cells.clone()], unsafe { self.output.part(cells) });
        let (mut total, mut fits) = (self.term(&values[0]), true);
        out[0].write(reduction.finish(total.clone()));
        for (values, out) in values[1..].chunks(TASK).zip(out[1..].chunks_mut(TASK)) {
            for (value, slot) in values.iter().zip(out) {
                total = reduction.combine(total, self.term(value));
                fits &= reduction.fits(&total);
                slot.write(reduction.finish(total.clone()));
            }
            if values.len() == TASK {
                parallel::check_cancelled()?;
            }
        }
        Ok(fits)
    }

    /// Scans some columns of a slab, a row at a time. The result says whether every total fits.
    ///
    /// # Safety
    /// Nobody else writes these columns of this slab.
    #[inline(always)]
    unsafe fn band(&self, slab: usize, columns: Range<usize>, totals: &mut Vec<R::Total>) -> Result<bool> {
        let (reduction, mut fits) = (self.reduction, true);
        for row in 0..self.len {
            let start = (slab * self.len + row) * self.width;
            let cells = start + columns.start..start + columns.end;
            // SAFETY: the cells are in the caller's columns of the caller's slab.
            let (values, out) = (&self.values[cells.clone()], unsafe { self.output.part(cells) });
            if row == 0 {
                totals.clear();
                totals.extend(values.iter().map(|value| self.term(value)));
                for (total, slot) in totals.iter().zip(out) {
                    slot.write(reduction.finish(total.clone()));
                }
                continue;
            }
            for ((total, value), slot) in totals.iter_mut().zip(values).zip(out) {
                let next = reduction.combine(total.clone(), self.term(value));
                fits &= reduction.fits(&next);
                slot.write(reduction.finish(next.clone()));
                *total = next;
            }
            if row.is_multiple_of(1024) {
                parallel::check_cancelled()?;
            }
        }
        Ok(fits)
    }

    /// On success, every cell of the output has been written.
    fn run(&self) -> Result<()> {
        let (cells, bands) = (self.values.len(), self.width.div_ceil(BAND));
        let (band, units) = (self.width.div_ceil(bands), cells / (self.len * self.width) * bands);
        let tasks = parallel::chunks(0..units, TASK.div_ceil(self.len * band));
        parallel::run_parts(parallel::threads_for(2 * cells), tasks, |tasks| {
            let mut totals = Vec::new();
            for unit in tasks.flatten() {
                // SAFETY: each unit is one band of one slab, and is handed out once.
                let fits = unsafe {
                    if self.width == 1 {
                        self.line(unit)?
                    } else {
                        let left = unit % bands * band;
                        self.band(unit / bands, left.min(self.width)..self.width.min(left + band), &mut totals)?
                    }
                };
                if !fits {
                    return Err(Error::overflow(R::NAME));
                }
            }
            Ok(())
        })
    }
}

impl<T: Element> Strided<T> {
    /// The running totals along `axis`, each from the one before it. Fails if one does not fit.
    pub fn scan<R: Reduction<T>>(&self, reduction: &R, axis: isize) -> Result<Strided<R::Output>> {
        let (shape, nesting) = (self.layout().shape(), nesting(self)?);
        let (axis, result) = (resolve_axis(axis, shape.len())?, nested(shape, &nesting)?);
        if result.cells() == 0 {
            return Ok(Strided::without_cells(result));
        }
        let (len, width) = (shape[axis], around(&nesting, axis).1.iter().map(|&axis| shape[axis]).product());
        let output = Output::new(result.cells())?;
        self.view(self.layout().only(nesting))
            .with_cells(|values| Scan { reduction, values, output: &output, len, width }.run())?;
        // SAFETY: the scan succeeded, and it had as many values as the output has cells.
        Ok(Strided::new(unsafe { output.finish() }.into(), result))
    }
}
