//! The matrix product.

use semilink_algebra::{Element, OrPanic, Result, Semiring};
use semilink_program::contract;

use crate::Tensor;

impl<T: Element> Tensor<T> {
    /// The product `C[i, j] = ⊕ₖ self[i, k] ⊗ other[k, j]` under any semiring.
    ///
    /// A vector counts as a row on the left and as a column on the right, and the result loses
    /// that axis. With an inner length of 0, every cell is the semiring's zero. The result has the
    /// same bits on any number of threads.
    ///
    /// # Panics
    /// Where [`try_matmul`](Self::try_matmul) fails.
    #[track_caller]
    pub fn matmul<U: Element, S: Semiring<T, U>>(&self, other: &Tensor<U>, semiring: S) -> Tensor<S::Output> {
        self.try_matmul(other, semiring).or_panic()
    }

    /// Like [`matmul`](Self::matmul). Fails unless both are vectors or matrices whose inner
    /// lengths agree, past the memory limit, or if cancelled.
    pub fn try_matmul<U: Element, S: Semiring<T, U>>(
        &self,
        other: &Tensor<U>,
        semiring: S,
    ) -> Result<Tensor<S::Output>> {
        contract::matmul(&self.0, &other.0, &semiring, None).map(Tensor)
    }
}
