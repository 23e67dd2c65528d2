//! The closure `I ⊕ A ⊕ A² ⊕ …`, by squaring `I ⊕ A`: as a sparse matrix at first, and a dense one once it fills in.

use semilink_algebra::{Error, Real, Result, Unital};
use semilink_kernel::parallel;
use semilink_sparse::csr::Meeting;
use semilink_sparse::{Cells, Csr, Pattern};

use super::{bad_weight, check_numbers};
use crate::Edges;
use crate::edges::Names;

/// The dense product is faster once one cell in this many has an entry.
const DENSE_FROM: usize = 8;

/// What a closure needs of a semiring whose ⊕ picks one of its operands. It is compiled once for each type of value.
pub struct Closing<'a, T> {
    /// The identity of ⊕.
    pub zero: T,
    /// The identity of ⊗.
    pub one: T,
    /// ⊕.
    pub add: &'a (dyn Fn(T, T) -> T + Sync),
    /// A matrix times itself.
    pub square: &'a dyn Fn(&Csr<T>) -> Result<Csr<T>>,
}

impl<T: Real> Closing<'_, T> {
    /// Calls `work` with the parts of `semiring`.
    pub fn with<R>(semiring: &impl Unital<T>, work: impl FnOnce(&Closing<'_, T>) -> R) -> R {
        work(&Closing {
            zero: semiring.zero(),
            one: semiring.one(),
            add: &|a, b| semiring.add(a, b),
            square: &|paths| paths.product(paths, &Meeting::aligned(None), semiring),
        })
    }
}

impl Edges {
    /// Whether its closure is sooner made by dense products than by a search from each vertex.
    pub(crate) fn is_dense(&self) -> bool {
        self.out.nnz() > self.order().pow(2) / 4
    }

    /// The best path between each two vertices, without the entries that are the semiring's zero.
    pub fn closure<T: Real>(&self, weights: &Csr<T>, semiring: &Closing<'_, T>, names: Names<'_>) -> Result<Csr<T>> {
        check_numbers(&self.out, weights.values(), names)?;
        // The semirings whose one is 1 multiply, and a negative factor would make the worst path the best.
        let multiplies = semiring.one == T::ONE && semiring.one != T::greatest();
        if let Some(edge) = weights.values().iter().position(|&weight| multiplies && weight < T::ZERO) {
            return Err(bad_weight(&self.out, edge, weights.values()[edge].cast(), "0 or more", names));
        }
        let (order, identity) = (self.order(), Csr::uniform(Pattern::diagonal(self.order())?, semiring.one));
        let mut paths = weights.with_pattern(self.pattern()).union(&identity, &|a, b| (semiring.add)(a, b))?;
        // Rounding may go on changing the last bits, but by then every path and cycle has been seen.
        for _ in 0..=order.next_power_of_two().ilog2() {
            parallel::check_cancelled()?;
            let gains = |&vertex: &usize| {
                paths.pattern().find(vertex, vertex).map(|entry| paths.values()[entry]) != Some(semiring.one)
            };
            if let Some(vertex) = (0..order).find(gains) {
                return Err(Error::argument(format!(
                    "a cycle through vertex {} makes paths better without end, so there is no closure",
                    names(vertex as u32)
                )));
            }
            if !paths.pattern().is_complete() && paths.pattern().nnz() > order.pow(2) / DENSE_FROM {
                paths = Csr::from_tensor(&paths.to_dense(
                    &[order as u64; 2],
                    &|i| i as u64,
                    &|i| i as u64,
                    semiring.zero,
                )?)?;
            }
            let longer = (semiring.square)(&paths)?;
            let has_settled = longer.values().iter().eq(paths.values().iter());
            paths = longer;
            if has_settled {
                break;
            }
        }
        let zero = semiring.zero;
        paths.filter(|entry| paths.values()[entry] != zero)
    }
}
