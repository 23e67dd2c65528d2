//! The working copy of one matrix.

use std::mem::MaybeUninit;
use std::ops::{Index, IndexMut};

use semilink_algebra::{Error, Result};
use semilink_kernel::parallel::check_cancelled;
use semilink_kernel::{Buffer, check_memory};
use semilink_numerics::{Failure, Outcome, Routines, Scratch};

use super::field::{exponent, real, scaled};

/// A column-major matrix with at least one row.
pub(super) struct Matrix<W> {
    pub rows: usize,
    pub cols: usize,
    pub cells: Buffer<W>,
}

impl<W: Routines> Matrix<W> {
    pub fn from_fn(rows: usize, cols: usize, cell: impl Fn(usize, usize) -> W) -> Result<Self> {
        check_memory(rows as u128 * cols as u128, size_of::<W>())?;
        let mut cells = Buffer::with_capacity(rows * cols)?;
        for j in 0..cols {
            cells.extend_with(rows, |i| cell(i, j));
        }
        Ok(Self { rows, cols, cells })
    }

    pub fn zeros(rows: usize, cols: usize) -> Result<Self> {
        Self::from_fn(rows, cols, |_, _| W::zero())
    }

    pub fn identity(rows: usize, cols: usize) -> Result<Self> {
        Self::from_fn(rows, cols, |i, j| real(f64::from(i == j)))
    }

    /// The conjugate transpose.
    pub fn adjoint(&self) -> Result<Self> {
        Self::from_fn(self.cols, self.rows, |i, j| self[(j, i)].conj())
    }

    pub fn times(&self, other: &Self) -> Result<Self> {
        check_cancelled()?;
        let mut product = Self::zeros(self.rows, other.cols)?;
        W::multiply(self.rows, &self.cells, &other.cells, &mut product.cells);
        Ok(product)
    }

    pub fn columns(&self) -> impl Iterator<Item = &[W]> {
        self.cells.chunks(self.rows)
    }

    /// The greatest sum of a column's moduli.
    pub fn norm(&self) -> f64 {
        self.columns().map(|column| column.iter().map(|cell| cell.abs()).sum()).fold(0.0, f64::max)
    }

    pub fn is_finite(&self) -> bool {
        self.cells.iter().all(|cell| cell.is_finite())
    }

    /// Fails on input that has NaN or an infinity.
    pub fn finite(self) -> Result<Self> {
        if self.is_finite() { Ok(self) } else { Err(Error::not_finite()) }
    }

    /// Multiplies by `2^power`.
    pub fn scale(&mut self, power: i32) {
        self.cells.iter_mut().for_each(|cell| *cell = scaled(*cell, power));
    }

    /// Brings the largest cell near 1, so that no square overflows or underflows in a routine.
    /// Returns the power of two that undoes it.
    pub fn normalise(&mut self) -> i32 {
        let power = self.cells.iter().filter_map(|&cell| exponent(cell)).max().unwrap_or(0);
        self.scale(-power);
        power
    }
}

impl<W> Index<(usize, usize)> for Matrix<W> {
    type Output = W;

    fn index(&self, (i, j): (usize, usize)) -> &W {
        &self.cells[j * self.rows + i]
    }
}

impl<W> IndexMut<(usize, usize)> for Matrix<W> {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut W {
        &mut self.cells[j * self.rows + i]
    }
}

/// Runs a routine in the working space that it asks for, within the memory limit.
pub(super) fn with_scratch(routine: &mut dyn FnMut(&mut Scratch) -> Outcome) -> Result<()> {
    let mut scratch = Buffer::scratch(0);
    loop {
        match routine(&mut scratch) {
            Ok(()) => return Ok(check_cancelled()?),
            Err(Failure::NeedsScratch(bytes)) => scratch = Buffer::filled(bytes, MaybeUninit::uninit())?,
            Err(Failure::NoConvergence) => return Err(Error::no_convergence()),
            Err(Failure::NotPositiveDefinite) => return Err(Error::not_positive_definite()),
        }
    }
}
