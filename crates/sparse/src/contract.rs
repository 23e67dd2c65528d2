//! Lining two arrays up for a product, and choosing the direction in which to take it.

use semilink_algebra::{Element, Error, Result, Semiring, Set};

use crate::csr::{Flipped, Inner, Meeting};
use crate::{Cells, Csr, Labelled, Labels, Mask};

/// What is asked of a product.
pub struct Wanted<'a, R, C> {
    /// The cells to compute.
    pub mask: Option<&'a Mask<R, C>>,
    /// Whether the result will be made dense, so that it may have the semiring's zeros for absent entries.
    pub fills: bool,
}

impl<R, C> Wanted<'_, R, C> {
    /// Every entry.
    pub const ALL: Self = Self { mask: None, fills: false };
}

/// Both operands of a product transposed, in the order in which they then multiply, if that is faster.
type Transposes<R, C, D, M, N> = Option<(Labelled<D, C, N>, Labelled<C, R, M>)>;

impl<R: Labels, C: Labels, M: Cells> Labelled<R, C, M> {
    fn check_inner<D: Labels, N: Cells>(&self, other: &Labelled<C, D, N>) -> Result<()> {
        if self.cols().conforms(other.rows())? {
            Ok(())
        } else {
            Err(Error::inner_mismatch(&self.shape(), &other.shape()))
        }
    }

    /// A product. `kernel` gets both operands as they are, and how they meet.
    pub fn contract<D: Labels, N: Cells, O: Cells, E: From<Error>>(
        &self,
        other: &Labelled<C, D, N>,
        wanted: Wanted<'_, R, D>,
        kernel: impl FnOnce(&M, &N, &Meeting) -> Result<O, E>,
    ) -> Result<Labelled<R, D, O>, E> {
        self.check_inner(other)?;
        let inner = self.cols().numbers_in(other.rows())?.map_or(Inner::Same, Inner::Listed);
        let mask = wanted.mask.map(|mask| mask.on(self.rows(), other.cols())).transpose()?.flatten();
        let cells = kernel(self.cells(), other.cells(), &Meeting { inner, mask, fills: wanted.fills })?;
        Ok(Labelled::new(self.rows().clone(), other.cols().clone(), cells)?)
    }

    /// Like [`contract`](Self::contract), or as the transpose of `otherᵀ selfᵀ` where that is faster.
    /// `flipped` is the kernel for that.
    pub fn multiply<D: Labels, N: Cells, O: Cells, E: From<Error>>(
        &self,
        other: &Labelled<C, D, N>,
        wanted: Wanted<'_, R, D>,
        kernel: impl FnOnce(&M, &N, &Meeting) -> Result<O, E>,
        flipped: impl FnOnce(&N, &M, &Meeting) -> Result<O, E>,
    ) -> Result<Labelled<R, D, O>, E> {
        self.check_inner(other)?;
        let Some((left, right)) = self.transposes(other, wanted.mask.is_some())? else {
            return self.contract(other, wanted, kernel);
        };
        if let Some(mask) = wanted.mask {
            mask.places().check_shape(self.rows(), other.cols())?;
        }
        let mask = wanted.mask.map(Mask::transpose).transpose()?;
        Ok(left.contract(&right, Wanted { mask: mask.as_ref(), fills: wanted.fills }, flipped)?.transpose()?)
    }

    /// For each entry of the product, the set of the inner labels that give it a term. `label` names one by its number.
    pub fn contributors<D: Labels, N: Cells, K: Element + Ord>(
        &self,
        other: &Labelled<C, D, N>,
        label: &(dyn Fn(usize) -> K + Sync),
    ) -> Result<Labelled<R, D, Csr<Set<K>>>> {
        let gather = |numbers: &[u32]| numbers.iter().map(|&number| label(number as usize)).collect();
        self.contract(other, Wanted::ALL, |a, b, meeting| {
            a.pattern().contributors(b.pattern(), meeting, size_of::<K>(), &gather)
        })
    }

    fn transposes<D: Labels, N: Cells>(
        &self,
        other: &Labelled<C, D, N>,
        is_masked: bool,
    ) -> Result<Transposes<R, C, D, M, N>> {
        let (left, right) = (self.pattern(), other.pattern());
        Ok(if right.cols() == 1 && left.rows() > 1 {
            // A few entries of a vector are better pushed along their columns than sought in every row.
            let matrix = (right.nnz() < left.cols() / 16).then(|| self.wish_for_transpose()).flatten();
            matrix.map(|matrix| other.transpose().map(|vector| (vector, matrix))).transpose()?
        } else if left.rows() == 1 && right.cols() > 1 && !right.is_complete() {
            // Many are better pulled, on every thread and only into the cells that are wanted.
            let is_many = left.nnz() > right.rows() / if is_masked { 16 } else { 3 };
            let matrix = is_many.then(|| other.wish_for_transpose()).flatten();
            matrix.map(|matrix| self.transpose().map(|vector| (matrix, vector))).transpose()?
        } else if left.is_complete()
            && left.rows() >= 8
            && left.cols() >= right.rows() / 2
            && !right.is_complete()
            && !is_masked
        {
            // A dense operand on the right is read a vector register at a time.
            let sparse = other.wish_for_transpose().map_or_else(|| other.transpose(), Ok)?;
            Some((sparse, self.transpose()?))
        } else {
            None
        })
    }
}

impl<R: Labels, C: Labels, T: Element> Labelled<R, C, Csr<T>> {
    /// `self ⊕.⊗ other`.
    pub fn product<D: Labels, U: Element, S: Semiring<T, U>>(
        &self,
        other: &Labelled<C, D, Csr<U>>,
        wanted: Wanted<'_, R, D>,
        semiring: &S,
    ) -> Result<Labelled<R, D, Csr<S::Output>>> {
        self.multiply(
            other,
            wanted,
            |left, right, meeting| left.product(right, meeting, semiring),
            |right, left, meeting| right.sparse_product(left, meeting, &Flipped(semiring)),
        )
    }
}
