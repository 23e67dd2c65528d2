//! The five kinds of term that an unbounded array is a sum of, and what each pair of them gives.

use std::any::Any;

use semilink_algebra::{Error, Result};
use semilink_kernel::check_entries;
use semilink_sparse::{Cells, Labelled, Labels, Mask, Pattern, Unit, Wanted};

use super::finite::{numbers_in, on_diagonal};
use super::{Arithmetic, Outcome};

/// One term. Along a [`Unit`] axis it is the same for every key there could be.
#[derive(Clone)]
pub enum Part<R, C, M> {
    /// Finitely many entries.
    Entries(Labelled<R, C, M>),
    /// A value for the whole of each of some rows.
    Rows(Labelled<R, Unit, M>),
    /// A value for the whole of each of some columns.
    Cols(Labelled<Unit, C, M>),
    /// A value for every cell.
    All(Labelled<Unit, Unit, M>),
    /// A value for every `(key, key)`. It exists only where `R` is `C`.
    Diagonal(Labelled<Unit, Unit, M>),
}

/// Evaluates `$body`, with `$wrap` the variant, on what is inside a part.
macro_rules! each_part {
    ($part:expr, |$inner:ident, $wrap:pat_param| $body:expr) => {
        each_part!(@each $part, $inner, $wrap, $body, Entries Rows Cols All Diagonal)
    };
    (@each $part:expr, $inner:ident, $wrap:pat_param, $body:expr, $($variant:ident)*) => {
        match $part {
            $(Part::$variant($inner) => {
                let $wrap = Part::<R, C, M>::$variant;
                $body
            })*
        }
    };
}

/// A value as the type that a diagonal shows it to have.
pub(super) fn same<T: Clone + 'static>(value: &dyn Any) -> T {
    value.downcast_ref::<T>().expect("an array with a diagonal has one type of keys").clone()
}

/// The one value of `single` at every entry of `pattern`.
pub(super) fn spread<M: Cells>(single: &Labelled<Unit, Unit, M>, pattern: &Pattern) -> Result<M> {
    single.cells().gather(pattern.clone(), &[])
}

impl<R: Labels, C: Labels, M: Cells + 'static> Part<R, C, M> {
    /// Its values.
    pub fn cells(&self) -> &M {
        each_part!(self, |inner, _| inner.cells())
    }

    /// The same kind of part with other values, on the same entries or some of them.
    pub fn with_cells(&self, cells: M) -> Result<Self> {
        each_part!(self, |inner, wrap| inner.with_cells(cells).map(wrap))
    }

    /// Without the values that are zero.
    pub(super) fn pruned<A: Arithmetic<Cells = M>>(&self, arithmetic: &A) -> Outcome<A, Self> {
        let is_zero = arithmetic.equal(self.cells(), &arithmetic.zeros(self.cells().pattern().clone())?)?;
        let is_zero = is_zero.values();
        Ok(self.with_cells(self.cells().filter(|entry| !is_zero[entry])?)?)
    }

    pub(super) fn transpose(&self) -> Result<Part<C, R, M>> {
        Ok(match self {
            Self::Entries(entries) => Part::Entries(entries.transpose()?),
            Self::Rows(rows) => Part::Cols(rows.transpose()?),
            Self::Cols(cols) => Part::Rows(cols.transpose()?),
            Self::All(value) => Part::All(value.clone()),
            Self::Diagonal(value) => Part::Diagonal(value.clone()),
        })
    }

    /// An element-wise `kernel`, if the two are of one kind.
    pub(super) fn zip<E: From<Error>>(
        &self,
        other: &Self,
        kernel: &dyn Fn(&M, &M) -> Result<M, E>,
    ) -> Option<Result<Self, E>> {
        Some(match (self, other) {
            (Self::Entries(a), Self::Entries(b)) => a.combine(b, kernel).map(Self::Entries),
            (Self::Rows(a), Self::Rows(b)) => a.combine(b, kernel).map(Self::Rows),
            (Self::Cols(a), Self::Cols(b)) => a.combine(b, kernel).map(Self::Cols),
            (Self::All(a), Self::All(b)) => a.combine(b, kernel).map(Self::All),
            (Self::Diagonal(a), Self::Diagonal(b)) => a.combine(b, kernel).map(Self::Diagonal),
            _ => return None,
        })
    }

    /// Its values at some cells, where it has any.
    pub(super) fn on(&self, places: &Labelled<R, C, Pattern>) -> Result<Labelled<R, C, M>> {
        let by_line = |values: &M, entry: &(dyn Fn(usize, usize) -> Option<usize> + Sync)| {
            let pattern = places.pattern().filter_cells(|_, row, col| entry(row, col).is_some())?;
            let entries: Vec<_> = pattern.cells().filter_map(|(row, col)| entry(row, col)).collect();
            places.with_cells(values.gather(pattern, &entries)?)
        };
        match self {
            Self::Entries(entries) => Mask::new(places, false).restrict(entries),
            Self::Rows(rows) => {
                let entry = numbers_in(places.rows(), rows.rows())?;
                by_line(rows.cells(), &|row, _| entry(row))
            }
            Self::Cols(cols) => {
                let entry = numbers_in(places.cols(), cols.cols())?;
                by_line(cols.cells(), &|_, col| entry(col))
            }
            Self::All(value) => places.with_cells(spread(value, places.pattern())?),
            Self::Diagonal(value) => {
                let places: Labelled<R, C, Pattern> = same(&on_diagonal(&same::<Labelled<R, R, Pattern>>(places))?);
                places.with_cells(spread(value, places.pattern())?)
            }
        }
    }

    /// `factor ⊗ self`, or else `self ⊗ factor`.
    fn scaled<A: Arithmetic<Cells = M>>(
        &self,
        factor: &Labelled<Unit, Unit, M>,
        is_left: bool,
        arithmetic: &A,
    ) -> Outcome<A, Self> {
        let (own, factor) = (self.cells(), &spread(factor, self.cells().pattern())?);
        Ok(self.with_cells(if is_left { arithmetic.mul(factor, own) } else { arithmetic.mul(own, factor) }?)?)
    }

    /// The finitely many cells in which two parts of different kinds, neither `All`, can both have values.
    pub(super) fn crossing(&self, other: &Self) -> Result<Labelled<R, C, Pattern>> {
        let diagonal = |keys: &dyn Any, count| Labelled::new(same(keys), same(keys), Pattern::diagonal(count)?);
        match (self, other) {
            (Self::Entries(entries), _) | (_, Self::Entries(entries)) => entries.with_cells(entries.pattern().clone()),
            (Self::Rows(rows), Self::Cols(cols)) | (Self::Cols(cols), Self::Rows(rows)) => {
                let (height, width) = (rows.rows().count(), cols.cols().count());
                check_entries(height as u128 * width as u128, size_of::<usize>())?;
                Labelled::new(rows.rows().clone(), cols.cols().clone(), Pattern::full(height, width))
            }
            (Self::Rows(rows), _) | (_, Self::Rows(rows)) => diagonal(rows.rows(), rows.rows().count()),
            (Self::Cols(cols), _) | (_, Self::Cols(cols)) => diagonal(cols.cols(), cols.cols().count()),
            _ => unreachable!("two parts without keys cross without end"),
        }
    }

    /// `self ⊗ other`.
    pub(super) fn mul<A: Arithmetic<Cells = M>>(&self, other: &Self, arithmetic: &A) -> Outcome<A, Self> {
        let kernel = |left: &M, right: &M| arithmetic.mul(left, right);
        self.zip(other, &kernel).unwrap_or_else(|| match (self, other) {
            (Self::All(factor), part) => part.scaled(factor, true, arithmetic),
            (part, Self::All(factor)) => part.scaled(factor, false, arithmetic),
            _ => {
                let places = self.crossing(other)?;
                self.on(&places)?.combine(&other.on(&places)?, kernel).map(Self::Entries)
            }
        })
    }

    /// `self ⊕.⊗ other`.
    pub(super) fn product<D: Labels, A: Arithmetic<Cells = M>>(
        &self,
        other: &Part<C, D, M>,
        arithmetic: &A,
    ) -> Outcome<A, Part<R, D, M>> {
        use Part::*;
        Ok(match (self, other) {
            (Diagonal(factor), part) => same(&part.scaled(factor, true, arithmetic)?),
            (part, Diagonal(factor)) => same(&part.scaled(factor, false, arithmetic)?),

            (Entries(a), Entries(b)) => Entries(times(a, b, arithmetic)?),
            (Entries(a), Rows(b)) => Rows(times(a, b, arithmetic)?),
            (Cols(a), Entries(b)) => Cols(times(a, b, arithmetic)?),
            (Cols(a), Rows(b)) => All(times(a, b, arithmetic)?),

            (Entries(a), Cols(b)) => Entries(times(&row_sums(a, arithmetic)?, b, arithmetic)?),
            (Entries(a), All(b)) => Rows(times(&row_sums(a, arithmetic)?, b, arithmetic)?),
            (Cols(a), Cols(b)) => Cols(times(&row_sums(a, arithmetic)?, b, arithmetic)?),
            (Cols(a), All(b)) => All(times(&row_sums(a, arithmetic)?, b, arithmetic)?),

            (Rows(a), Entries(b)) => Entries(times(a, &col_sums(b, arithmetic)?, arithmetic)?),
            (Rows(a), Rows(b)) => Rows(times(a, &col_sums(b, arithmetic)?, arithmetic)?),
            (All(a), Entries(b)) => Cols(times(a, &col_sums(b, arithmetic)?, arithmetic)?),
            (All(a), Rows(b)) => All(times(a, &col_sums(b, arithmetic)?, arithmetic)?),

            (Rows(a), Cols(b)) => Entries(endless(a, b, arithmetic)?),
            (Rows(a), All(b)) => Rows(endless(a, b, arithmetic)?),
            (All(a), Cols(b)) => Cols(endless(a, b, arithmetic)?),
            (All(a), All(b)) => All(endless(a, b, arithmetic)?),
        })
    }
}

type Array<R, C, A> = Labelled<R, C, <A as Arithmetic>::Cells>;

fn times<R: Labels, K: Labels, C: Labels, A: Arithmetic>(
    left: &Array<R, K, A>,
    right: &Array<K, C, A>,
    arithmetic: &A,
) -> Outcome<A, Array<R, C, A>> {
    left.contract(right, Wanted::ALL, |left, right, meeting| arithmetic.product(left, right, meeting))
}

fn row_sums<R: Labels, C: Labels, A: Arithmetic>(
    array: &Array<R, C, A>,
    arithmetic: &A,
) -> Outcome<A, Array<R, Unit, A>> {
    let ones = arithmetic.ones(Pattern::full(array.cols().count(), 1))?;
    times(array, &Labelled::new(array.cols().clone(), Unit, ones)?, arithmetic)
}

fn col_sums<R: Labels, C: Labels, A: Arithmetic>(
    array: &Array<R, C, A>,
    arithmetic: &A,
) -> Outcome<A, Array<Unit, C, A>> {
    let ones = arithmetic.ones(Pattern::full(1, array.rows().count()))?;
    times(&Labelled::new(Unit, array.rows().clone(), ones)?, array, arithmetic)
}

/// A product in which every inner key gives the same term. That has a sum only if adding it again changes nothing.
fn endless<R: Labels, C: Labels, A: Arithmetic>(
    left: &Array<R, Unit, A>,
    right: &Array<Unit, C, A>,
    arithmetic: &A,
) -> Outcome<A, Array<R, C, A>> {
    let term = times(left, right, arithmetic)?;
    let settles = arithmetic.equal(term.cells(), &arithmetic.add(term.cells(), term.cells())?)?;
    if settles.values().iter().all(|&settles| settles) {
        return Ok(term);
    }
    Err(Error::argument("this product adds a term for every key there could be, and the sum has no value").into())
}
