//! Selecting and assigning by a mask.

use semilink_algebra::{Element, Error, Number, Result, ShapeText};
use semilink_kernel::{Buffer, Unfilled, parallel};

use super::loops::step;
use super::{Loops, TASK, in_parts};
use crate::{Order, Strided, resolve_axis};

/// The cells whose true places are listed at a time.
const BLOCK: usize = 256;

fn count(mask: &[bool]) -> usize {
    // Sums that fit in a byte vectorise best.
    mask.chunks(128).map(|block| usize::from(block.iter().map(|&truth| u8::from(truth)).sum::<u8>())).sum()
}

/// Lists where `mask` is true, without a branch that could be mispredicted.
fn true_places<'a>(mask: &[bool], list: &'a mut [u8; BLOCK]) -> &'a [u8] {
    let mut found = 0;
    for (i, &truth) in mask.iter().enumerate() {
        list[found % BLOCK] = i as u8;
        found += usize::from(truth);
    }
    &list[..found]
}

/// `value(i)` for each `i` at which `mask` is true.
fn compress<T: Element>(mask: &[bool], value: impl Fn(usize) -> T + Sync) -> Result<Buffer<T>> {
    let counts: Vec<_> = mask.chunks(TASK).map(count).collect();
    let mut kept = Unfilled::new(counts.iter().sum())?;
    let parts = parallel::chunks(0..mask.len(), TASK).zip(kept.split(counts));
    parallel::run_parts(parallel::threads_for(mask.len()), parts, |parts| -> Result<()> {
        let mut list = [0; BLOCK];
        for (cells, mut out) in parts {
            for block in parallel::chunks(cells, BLOCK) {
                let (start, places) = (block.start, true_places(&mask[block], &mut list));
                out.extend_with(places.len(), |i| value(start + usize::from(places[i])));
            }
        }
        Ok(())
    })?;
    Ok(kept.finish())
}

impl Strided<bool> {
    /// The numbers, counted in row-major order, of the cells that are true.
    pub fn true_cells<P: Number>(&self) -> Result<Buffer<P>> {
        self.with_cells(|mask| compress(mask, |cell| cell.cast()))
    }

    /// For each axis, the position on it of each true cell, in row-major order.
    pub fn true_positions<P: Number>(&self) -> Result<Vec<Strided<P>>> {
        let shape = self.layout().shape();
        if shape.len() == 1 {
            return Ok(vec![Strided::vector(self.true_cells()?.into())]);
        }
        let cells = self.true_cells::<usize>()?;
        let along = |axis: usize| {
            let (side, inner) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
            let positions = in_parts(cells.len(), &|range, out| {
                out.extend_with(range.len(), |i| (cells[range.start + i] / inner % side).cast());
            })?;
            Ok(Strided::vector(positions.into()))
        };
        (0..shape.len()).map(along).collect()
    }

    fn check_fits(&self, shape: &[usize]) -> Result<()> {
        if self.layout().shape() == shape {
            return Ok(());
        }
        let (found, wanted) = (ShapeText(self.layout().shape()), ShapeText(shape));
        Err(Error::argument(format!("a mask of shape {found} does not fit axes of lengths {wanted}")))
    }
}

impl<T: Element> Strided<T> {
    /// A vector of the cells, in row-major order, at which a mask of the same shape is true.
    pub fn masked(&self, mask: &Strided<bool>) -> Result<Self> {
        mask.check_fits(self.layout().shape())?;
        let (values, loops) = (&self.buffer()[..], Loops::of([self.layout()]));
        let kept = mask.with_cells(|mask| match self.as_slice(Order::RowMajor) {
            Some(cells) => compress(mask, |cell| cells[cell].clone()),
            None => compress(mask, |cell| values[loops.places(cell)[0]].clone()),
        })?;
        Ok(Self::vector(kept.into()))
    }

    /// The number of `axis`, and the positions on it at which a vector as long is true.
    fn positions_along(&self, axis: isize, mask: &Strided<bool>) -> Result<(usize, Buffer<usize>)> {
        let axis = resolve_axis(axis, self.layout().rank())?;
        mask.check_fits(&self.layout().shape()[axis..=axis])?;
        Ok((axis, mask.true_cells()?))
    }

    /// A copy of the positions along `axis` at which the vector `mask` is true.
    pub fn masked_axis(&self, axis: isize, mask: &Strided<bool>) -> Result<Self> {
        let (axis, positions) = self.positions_along(axis, mask)?;
        self.gather(axis, &positions)
    }

    /// Writes `values`, broadcast, to what [`masked_axis`](Self::masked_axis) selects.
    pub fn put_masked_axis(&mut self, axis: isize, mask: &Strided<bool>, values: &Self) -> Result<()> {
        let (_, positions) = self.positions_along(axis, mask)?;
        self.put(axis, &Strided::vector(positions.into()), values)
    }

    /// Writes `values`, broadcast, to what [`masked`](Self::masked) selects. Other tensors never
    /// see the change, and after an error there is none.
    pub fn put_masked(&mut self, mask: &Strided<bool>, values: &Self) -> Result<()> {
        mask.check_fits(self.layout().shape())?;
        mask.with_cells(|mask| {
            let source = values.layout().fitted_to(&[count(mask)])?;
            // Once the first cell is written there is no way back.
            parallel::check_cancelled()?;
            if source.cells() == 0 {
                return Ok(());
            }
            let (cells, layout) = self.make_mut()?;
            let (loops, values, mut list) = (Loops::of([layout]), &values.buffer()[..], [0; BLOCK]);
            let ([stride], mut from, from_stride, mut rest) =
                (loops.strides(), source.offset(), source.strides()[0], mask);
            loops.for_each_run(0..mask.len(), |[first], len| {
                let run = rest.split_off(..len).expect("the mask has as many cells");
                for (number, block) in run.chunks(BLOCK).enumerate() {
                    for &i in true_places(block, &mut list) {
                        cells[step(first, stride, number * BLOCK + usize::from(i))] = values[from].clone();
                        from = from.wrapping_add_signed(from_stride);
                    }
                }
            });
            Ok(())
        })
    }
}
