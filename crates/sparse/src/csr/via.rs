//! Which inner index wins each entry of a product.

use semilink_algebra::{Element, Result, Selective, Semiring};

use super::{Csr, Meeting, NONE};

/// A semiring whose values carry the inner index that they came from.
struct Witnessed<'a, S>(&'a S);

impl<L, R, S: Semiring<L, R, Output: PartialEq>> Semiring<(L, u32), R> for Witnessed<'_, S> {
    type Output = (S::Output, u32);

    fn zero(&self) -> Self::Output {
        (self.0.start(), NONE)
    }

    /// Terms arrive in the order of the inner index, so keeping the earlier settles ties.
    #[inline]
    #[allow(clippy::eq_op, reason = "NaN wins, and is not equal to itself")]
    fn add(&self, earlier: Self::Output, later: Self::Output) -> Self::Output {
        let holds = earlier.0 != earlier.0 || self.0.add(earlier.0.clone(), later.0.clone()) == earlier.0;
        if holds && earlier.1 != NONE { earlier } else { later }
    }

    #[inline]
    fn mul(&self, (left, index): (L, u32), right: R) -> Self::Output {
        (self.0.mul(left, right), index)
    }
}

impl<T: Element> Csr<T> {
    /// For each entry of the product, the column of `self` whose term won: the first, of a tie.
    pub fn via<U: Element, S>(&self, other: &Csr<U>, meeting: &Meeting, semiring: &S) -> Result<Csr<u32>>
    where
        S: Semiring<T, U, Output: PartialEq> + Selective,
    {
        let indexed = self.map_cells(|_, col, value| (value.clone(), col as u32))?;
        indexed.product_by_terms(other, meeting, &Witnessed(semiring))?.map(|&(_, index)| index)
    }
}
