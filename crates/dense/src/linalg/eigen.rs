//! Eigenvalues and eigenvectors.

use semilink_algebra::{During, Error, Result};
use semilink_numerics::Routines;

use super::field::{C128, complex, exponent, scaled};
use super::matrix::{Matrix, with_scratch};
use super::singular::least_stretched;
use super::stacks::Stack;
use super::triangular::lower_half;
use super::{Field, Triangle};
use crate::Tensor;

/// `A × vectors = vectors × diag(values)`.
#[derive(Clone, Debug)]
pub struct Eigen<V, T = V> {
    /// The eigenvalues, each as often as it occurs.
    pub values: Tensor<V>,
    /// An eigenvector of length 1 for each, as columns.
    pub vectors: Tensor<T>,
}

impl<T: Field> Tensor<T> {
    /// The eigenvalues of a square matrix, in no set order, and its right eigenvectors.
    ///
    /// The complex eigenvalues of a real matrix come in exact conjugate pairs. The largest cell of
    /// each vector is real and positive.
    pub fn eig(&self) -> Result<Eigen<T::Complex>> {
        self.general_eigen(true).during("eig")
    }

    /// The values of [`eig`](Self::eig), without the cost of the vectors.
    pub fn eigvals(&self) -> Result<Tensor<T::Complex>> {
        Ok(self.general_eigen(false).during("eigvals")?.values)
    }

    /// The eigenvalues of a symmetric or Hermitian matrix, from the least up, and orthonormal
    /// eigenvectors. Only the given triangle is read.
    pub fn eigh(&self, triangle: Triangle) -> Result<Eigen<T::Real, T>> {
        self.hermitian_eigen(triangle, true).during("eigh")
    }

    /// The values of [`eigh`](Self::eigh), without the cost of the vectors.
    pub fn eigvalsh(&self, triangle: Triangle) -> Result<Tensor<T::Real>> {
        Ok(self.hermitian_eigen(triangle, false).during("eigvalsh")?.values)
    }

    fn hermitian_eigen(&self, triangle: Triangle, with_vectors: bool) -> Result<Eigen<T::Real, T>> {
        let stack = Stack::of_square(self)?;
        let (n, count) = (stack.rows, if with_vectors { stack.rows } else { 0 });
        let (mut all_values, mut all_vectors) = (stack.results(&[n])?, stack.results(&[n, count])?);
        for number in 0..stack.count() {
            let (values, vectors) = hermitian(lower_half(n, triangle, stack.cells(number)?)?, count)?;
            all_values.push(&values)?;
            all_vectors.push(&vectors)?;
        }
        Ok(Eigen { values: all_values.finish(), vectors: all_vectors.finish() })
    }

    fn general_eigen(&self, with_vectors: bool) -> Result<Eigen<T::Complex>> {
        let stack = Stack::of_square(self)?;
        let (n, count) = (stack.rows, if with_vectors { stack.rows } else { 0 });
        let (mut all_values, mut all_vectors) = (stack.results(&[n])?, stack.results(&[n, count])?);
        for a in stack.matrices() {
            let (values, vectors) = general(a?, count)?;
            all_values.push(&values)?;
            all_vectors.push(&vectors)?;
        }
        Ok(Eigen { values: all_values.finish(), vectors: all_vectors.finish() })
    }
}

/// The values, and `count` vectors: all or none.
fn hermitian<W: Routines>(mut a: Matrix<W>, count: usize) -> Result<(Matrix<f64>, Matrix<W>)> {
    let power = a.normalise();
    let (mut values, mut vectors) = (Matrix::zeros(a.rows, 1)?, Matrix::zeros(a.rows, count)?);
    with_scratch(&mut |scratch| {
        W::eigh(&a.cells, &mut values.cells, (count > 0).then_some(&mut vectors.cells), scratch)
    })?;
    if !values.is_finite() || !vectors.is_finite() {
        return Err(Error::no_convergence());
    }
    Ok((Matrix::from_fn(a.rows, 1, |i, _| scaled(values.cells[i].re(), power))?, vectors))
}

/// The values, and `count` vectors: all or none.
fn general<W: Routines>(mut a: Matrix<W>, count: usize) -> Result<(Matrix<C128>, Matrix<C128>)> {
    let mut power = a.normalise();
    let row_powers = balance(&mut a);
    power += a.normalise();
    let (mut values, mut vectors) = (Matrix::zeros(a.rows, 1)?, Matrix::zeros(a.rows, count)?);
    with_scratch(&mut |scratch| {
        W::eig(&a.cells, &mut values.cells, (count > 0).then_some(&mut vectors.cells), scratch)
    })?;
    if !is_spectrum(&a, &values.cells) {
        return Err(Error::no_convergence());
    }
    replace_overflowed(&a, &values.cells, &mut vectors)?;
    vectors.cells.chunks_mut(a.rows).for_each(|vector| unbalance(vector, &row_powers));
    values.scale(power);
    Ok((values, vectors))
}

/// faer's back-substitution overflows along a Jordan chain of more than about 20. The vector that
/// `a − λ I` shrinks most is slow to find, but is an eigenvector however defective `a` is.
fn replace_overflowed<W: Routines>(a: &Matrix<W>, values: &[C128], vectors: &mut Matrix<C128>) -> Result<()> {
    let mut found: Vec<(C128, Vec<C128>)> = Vec::new();
    for (vector, &value) in vectors.cells.chunks_mut(a.rows).zip(values) {
        if vector.iter().all(|cell| cell.is_finite()) {
            continue;
        }
        if let Some((_, known)) = found.iter().find(|(known, _)| *known == value) {
            vector.copy_from_slice(known);
        } else {
            let shifted = Matrix::from_fn(a.rows, a.rows, |i, j| complex(a[(i, j)]) - value * f64::from(i == j))?;
            vector.copy_from_slice(&least_stretched(shifted)?);
            found.push((value, vector.to_vec()));
        }
    }
    Ok(())
}

/// Turns `a` into `D⁻¹ a D`, with each row about as large as its column, and returns the powers of
/// two in `D`. Without it, small eigenvalues of a badly scaled matrix are lost (Parlett and Reinsch).
fn balance<W: Routines>(a: &mut Matrix<W>) -> Vec<i32> {
    const MOST_SWEEPS: usize = 100;
    let n = a.rows;
    let mut powers = vec![0; n];
    for _ in 0..MOST_SWEEPS {
        let mut is_settled = true;
        for k in 0..n {
            // Counting the diagonal stops a nearly triangular matrix from being scaled without end.
            let column: f64 = (0..n).map(|i| a[(i, k)].l1_norm()).sum();
            let row: f64 = (0..n).map(|j| a[(k, j)].l1_norm()).sum();
            let Some(shift) = exponent(row).zip(exponent(column)).map(|(row, column)| (row - column) / 2) else {
                continue;
            };
            if scaled(column, shift) + scaled(row, -shift) < 0.95 * (column + row) {
                for i in (0..n).filter(|&i| i != k) {
                    a[(i, k)] = scaled(a[(i, k)], shift);
                    a[(k, i)] = scaled(a[(k, i)], -shift);
                }
                powers[k] += shift;
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    powers
}

/// Multiplies an eigenvector by `D`, and gives it length 1 and a largest cell that is real.
fn unbalance(vector: &mut [C128], powers: &[i32]) {
    let top = vector.iter().zip(powers).filter_map(|(&cell, power)| Some(exponent(cell)? + power)).max().unwrap_or(0);
    vector.iter_mut().zip(powers).for_each(|(cell, power)| *cell = scaled(*cell, power - top));
    let length = vector.iter().map(C128::norm_sqr).sum::<f64>().sqrt();
    let largest = (0..vector.len()).max_by(|&i, &j| vector[i].norm_sqr().total_cmp(&vector[j].norm_sqr())).unwrap_or(0);
    let factor = vector[largest].conj() / (vector[largest].norm() * length);
    vector.iter_mut().for_each(|cell| *cell *= factor);
    vector[largest].im = 0.0;
}

/// Whether the values and their squares sum to the traces of `a` and `a²`, as they do to rounding
/// however sensitive each one is. faer does not report that its iteration ran out of steps.
fn is_spectrum<W: Routines>(a: &Matrix<W>, values: &[C128]) -> bool {
    const TOLERANCE: f64 = 1e-9;
    let (mut first, mut second, mut squared_norm) = (C128::ZERO, C128::ZERO, 0.0);
    for (j, value) in values.iter().enumerate() {
        first += complex(a[(j, j)]) - value;
        second += (0..a.rows).map(|i| complex(a[(i, j)] * a[(j, i)])).sum::<C128>() - value * value;
        squared_norm += (0..a.rows).map(|i| complex(a[(i, j)]).norm_sqr()).sum::<f64>();
    }
    first.norm() <= TOLERANCE * squared_norm.sqrt() && second.norm() <= TOLERANCE * squared_norm
}
