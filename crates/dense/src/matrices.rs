//! The linear algebra that needs no factorisation, and so takes any number type.

use semilink_algebra::semiring::PlusTimes;
use semilink_algebra::{During, Error, Number, Result, Semiring};
use semilink_kernel::Buffer;
use semilink_kernel::parallel::check_cancelled;
use semilink_program::{Dims, Layout, Order, Strided};

use crate::{Tensor, stack};

impl<T: Number> Tensor<T> {
    /// The Kronecker product: a copy of `other` for each cell of `self`, multiplied by that cell.
    ///
    /// The operand of lower rank gains leading axes of length 1. Integers wrap.
    pub fn kron(&self, other: &Self) -> Result<Self> {
        let rank = self.rank().max(other.rank()).max(1);
        let padded = |shape: &[usize]| std::iter::repeat_n(1, rank - shape.len()).chain(shape.to_vec()).collect();
        let [outer, inner]: [Dims; 2] = [self.shape(), other.shape()].map(padded);
        let shape: Dims = outer.iter().zip(&inner).map(|(blocks, side)| blocks.saturating_mul(*side)).collect();
        let cells = Layout::packed(&shape, Order::RowMajor)?.cells();
        let mut values = Buffer::with_capacity(cells)?;
        if cells > 0 {
            let [left, right] = [self.0.to_packed(Order::RowMajor)?, other.0.to_packed(Order::RowMajor)?];
            let last = rank - 1;
            for line in 0..cells / shape[last] {
                check_cancelled()?;
                let [left_line, right_line] = source_lines(line, &outer[..last], &inner[..last]);
                let block = &right.buffer()[right_line * inner[last]..][..inner[last]];
                for factor in &left.buffer()[left_line * outer[last]..][..outer[last]] {
                    values.extend_with(block.len(), |i| factor.times(block[i]));
                }
            }
        }
        Strided::packed(values, &shape[rank - self.rank().max(other.rank())..], Order::RowMajor).map(Self)
    }

    /// The sum of a matrix's diagonal. It widens, and fails on overflow, as [`sum`](Self::sum) does.
    pub fn trace(&self) -> Result<T::Wide> {
        stack::check_single(self.shape()).during("trace")?;
        self.stacked_diagonals(0)?.try_sum()
    }

    /// For each matrix of a stack, the sum of the diagonal that is `offset` above the main one.
    pub fn trace_each(&self, offset: isize) -> Result<Tensor<T::Wide>> {
        self.stacked_diagonals(offset).during("trace_each")?.try_sum_axis(-1)
    }

    /// What [`trace_each`](Self::trace_each) sums, for a caller that has compiled its own sums.
    #[doc(hidden)]
    pub fn stacked_diagonals(&self, offset: isize) -> Result<Self> {
        let (leading, [rows, cols]) = stack::split(self.shape())?;
        let (row, col) = (offset.min(0).unsigned_abs(), offset.max(0).unsigned_abs());
        let len = rows.saturating_sub(row).min(cols.saturating_sub(col));
        let (layout, axes) = (self.0.layout(), leading.len());
        let [down, across] = [layout.strides()[axes], layout.strides()[axes + 1]];
        let values = Buffer::from_fn(leading.iter().product::<usize>() * len, |cell| {
            let step = (row + cell % len) as isize * down + (col + cell % len) as isize * across;
            self.0.buffer()[stack::start(layout, axes, cell / len).wrapping_add_signed(step)]
        })?;
        Strided::packed(values, &[leading, &[len]].concat(), Order::RowMajor).map(Self)
    }

    /// The product of `exponent` copies of a square matrix, or of each in a stack: the identity, of none.
    ///
    /// It takes at most 2 log₂ `exponent` products. Integers widen to 64 bits, and then wrap.
    /// For a negative power, invert first.
    pub fn matrix_power(&self, exponent: u64) -> Result<Tensor<T::Wide>>
    where
        PlusTimes: Semiring<T::Wide, Output = T::Wide>,
    {
        stack::check_square(self.shape()).during("matrix_power")?;
        if self.shape().ends_with(&[0]) {
            return Err(Error::matrix_shape("a matrix that is not empty", self.shape()).during("matrix_power"));
        }
        let n = self.shape()[self.rank() - 1];
        let (mut cells, mut powers) = (self.iter(), Buffer::with_capacity(self.len())?);
        while cells.len() > 0 {
            check_cancelled()?;
            let base = Buffer::from_fn(n * n, |_| cells.next().expect("matrices are whole").cast::<T::Wide>())?;
            match power(Tensor(Strided::packed(base, &[n, n], Order::RowMajor)?), exponent)? {
                Some(power) => power.iter().for_each(|&cell| powers.push(cell)),
                None => powers.extend_with(n * n, |cell| (cell % (n + 1) == 0).cast()),
            }
        }
        Strided::packed(powers, self.shape(), Order::RowMajor).map(Tensor)
    }
}

/// The lines of both operands that make a line of their Kronecker product.
fn source_lines(mut line: usize, outer: &[usize], inner: &[usize]) -> [usize; 2] {
    let (mut sources, mut strides) = ([0, 0], [1, 1]);
    for (&blocks, &side) in outer.iter().zip(inner).rev() {
        let position = line % (blocks * side);
        sources = [sources[0] + position / side * strides[0], sources[1] + position % side * strides[1]];
        strides = [strides[0] * blocks, strides[1] * side];
        line /= blocks * side;
    }
    sources
}

/// By repeated squaring. `None` stands for the identity.
fn power<T: Number>(base: Tensor<T>, exponent: u64) -> Result<Option<Tensor<T>>>
where
    PlusTimes: Semiring<T, Output = T>,
{
    let Some(top_bit) = exponent.checked_ilog2() else { return Ok(None) };
    let mut power = base.clone();
    for bit in (0..top_bit).rev() {
        power = power.try_matmul(&power, PlusTimes)?;
        if exponent >> bit & 1 == 1 {
            power = power.try_matmul(&base, PlusTimes)?;
        }
    }
    Ok(Some(power))
}
