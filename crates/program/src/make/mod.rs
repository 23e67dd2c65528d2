//! Tensors made from a few numbers: constants, diagonals and even steps.

mod random;

use semilink_algebra::{Element, Error, Number, Real, Result};

use crate::arrange::in_parts;
use crate::number_kind::{NumberKind, exact};
use crate::{C128, Layout, Order, Strided};

impl<T: Element> Strided<T> {
    /// The tensor whose cell number `i` in `order` is `value(i)`, computed on any thread.
    #[inline(always)]
    fn tabulate(shape: &[usize], order: Order, value: impl Fn(usize) -> T + Copy + Sync) -> Result<Self> {
        let cells = in_parts(Layout::packed(shape, order)?.cells(), &|cells, out| {
            // A copy of its own lets the compiler keep what it captured in registers.
            let own = value;
            out.extend_with(cells.len(), |i| own(cells.start + i));
        })?;
        Self::packed(cells, shape, order)
    }

    /// The tensor with `value` in every cell.
    pub fn full(shape: &[usize], value: &T, order: Order) -> Result<Self> {
        let cells = in_parts(Layout::packed(shape, order)?.cells(), &|cells, out| {
            let value = value.clone();
            out.extend_with(cells.len(), |_| value.clone());
        })?;
        Self::packed(cells, shape, order)
    }
}

impl<T: Number> Strided<T> {
    /// Zeros, with `values` along the diagonal `[i, i + offset]`.
    fn on_diagonal(shape: [usize; 2], offset: isize, order: Order, values: impl Iterator<Item = T>) -> Result<Self> {
        let mut matrix = Self::full(&shape, &T::ZERO, order)?;
        let (cells, layout) = matrix.make_mut()?;
        layout.diagonal(offset)?.places().zip(values).for_each(|(place, value)| cells[place] = value);
        Ok(matrix)
    }

    /// Zeros, with ones along the diagonal `[i, i + offset]`.
    pub fn eye(shape: [usize; 2], offset: isize, order: Order) -> Result<Self> {
        Self::on_diagonal(shape, offset, order, std::iter::repeat(T::ONE))
    }

    /// The least square matrix that has this vector along the diagonal `[i, i + offset]`.
    pub fn diag(&self, offset: isize) -> Result<Self> {
        let &[len] = self.layout().shape() else {
            return Err(Error::rank("`diag`", "a vector", self.layout().shape()));
        };
        Self::on_diagonal([len.saturating_add(offset.unsigned_abs()); 2], offset, Order::RowMajor, self.iter().copied())
    }

    /// `len` evenly spaced values from `start` to `stop`, which is the last if `endpoint` is true.
    pub fn linspace(start: C128, stop: C128, len: usize, endpoint: bool) -> Result<Self> {
        let steps = len.saturating_sub(endpoint.into()).max(1);
        // The distance between two finite ends may overflow, where half of it cannot.
        let scale = if (stop - start).is_finite() { 1.0 } else { 2.0 };
        let (first, step) = (start / scale, (stop / scale - start / scale) / steps as f64);
        Self::tabulate(&[len], Order::RowMajor, move |i| match i {
            0 => start.cast(),
            _ if i == steps => stop.cast(),
            _ => ((first + step * (i as i64 as f64)) * scale).cast(),
        })
    }
}

impl<T: Real> Strided<T> {
    /// `start`, `start + step`, … up to `stop`. Only integers can be `inclusive` of it.
    pub fn arange(start: T, stop: T, step: T, inclusive: bool) -> Result<Self> {
        if step == T::ZERO {
            return Err(Error::argument("the step cannot be zero"));
        }
        if NumberKind::of::<T>() == NumberKind::Float {
            let [start, stop, step] = [start, stop, step].map(T::cast::<f64>);
            if ![start, stop, step].iter().all(|number| number.is_finite()) {
                return Err(Error::argument(format!("cannot count from {start} to {stop} in steps of {step}")));
            }
            let len = (((stop - start) / step).ceil() as usize).max(usize::from((stop - start) * step.signum() > 0.0));
            return Self::tabulate(&[len], Order::RowMajor, move |i| (start + i as i64 as f64 * step).cast());
        }
        let [start, stop, step] = [start, stop, step].map(exact);
        let distance = ((stop - start) * step.signum() + i128::from(inclusive)).max(0).unsigned_abs();
        let len = distance.div_ceil(step.unsigned_abs()).try_into().unwrap_or(usize::MAX);
        let (start, step) = (start as i64, step as i64);
        Self::tabulate(&[len], Order::RowMajor, move |i| start.wrapping_add(step.wrapping_mul(i as i64)).cast())
    }
}
