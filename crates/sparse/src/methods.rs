//! The methods that sparse and keyed matrices and vectors all have.

/// Writes them for a type that wraps a `Labelled<_, _, Csr<T>>` and has `fn iter`. It takes the
/// type's name, and its key parameters with their bound.
#[doc(hidden)]
#[macro_export]
macro_rules! entry_methods {
    ($array:ident $(, $key:ident: $bound:path)*) => {
        impl<$($key: $bound + ?Sized,)* T: $crate::algebra::Element> $array<$($key,)* T> {
            /// The number of entries. A stored zero is one.
            pub fn nnz(&self) -> usize {
                self.0.pattern().nnz()
            }

            /// Whether there are no entries.
            pub fn is_empty(&self) -> bool {
                self.nnz() == 0
            }

            /// The values of the entries, in the order of [`iter`](Self::iter).
            pub fn values(&self) -> &[T] {
                self.0.cells().values()
            }

            /// `f` of each entry's value. It panics where [`try_map`](Self::try_map) fails.
            #[track_caller]
            pub fn map<U: $crate::algebra::Element>(&self, f: impl Fn(T) -> U + Sync) -> $array<$($key,)* U> {
                $crate::algebra::OrPanic::or_panic(self.try_map(f))
            }

            /// Like [`map`](Self::map). Fails past the memory limit.
            pub fn try_map<U: $crate::algebra::Element>(
                &self, f: impl Fn(T) -> U + Sync
            ) -> $crate::algebra::Result<$array<$($key,)* U>> {
                self.0.with_cells(self.0.cells().map(|value| f(value.clone()))?).map($array)
            }

            /// The entries whose value satisfies `keep`. It panics where
            /// [`try_select`](Self::try_select) fails.
            #[must_use]
            #[track_caller]
            pub fn select(&self, keep: impl Fn(&T) -> bool + Sync) -> Self {
                $crate::algebra::OrPanic::or_panic(self.try_select(keep))
            }

            /// Like [`select`](Self::select). Fails past the memory limit.
            pub fn try_select(&self, keep: impl Fn(&T) -> bool + Sync) -> $crate::algebra::Result<Self> {
                let values = self.values();
                self.0.with_cells($crate::Cells::filter(self.0.cells(), &|entry| keep(&values[entry]))?).map(Self)
            }

            /// The entries that are not 0. Nothing else drops a stored zero.
            #[must_use]
            #[track_caller]
            pub fn prune(&self) -> Self where T: $crate::algebra::Number {
                self.select(|&value| value != T::ZERO)
            }

            /// Element-wise ⊕: `op` where both have an entry, and the entry as it is where only
            /// one has. It panics where [`try_union`](Self::try_union) fails.
            #[must_use]
            #[track_caller]
            pub fn union(&self, other: &Self, op: impl $crate::algebra::BinaryOp<T, Output = T>) -> Self {
                $crate::algebra::OrPanic::or_panic(self.try_union(other, op))
            }

            /// Like [`union`](Self::union), and with `Plus` the fallible form of `+`. Fails if
            /// positional shapes differ, past the memory limit, or if cancelled.
            pub fn try_union(
                &self, other: &Self, op: impl $crate::algebra::BinaryOp<T, Output = T>
            ) -> $crate::algebra::Result<Self> {
                self.0.combine(&other.0, |left, right| left.union(right, &op, |value| value)).map(Self)
            }

            /// The fallible form of `-`: a union in which absent − b is −b.
            pub fn try_sub(&self, other: &Self) -> $crate::algebra::Result<Self> where T: $crate::algebra::Number {
                self.0.combine(&other.0,
                    |left, right| left.union(right, &$crate::algebra::op::Minus, T::negated)).map(Self)
            }

            /// Element-wise ⊗: `op` where both have an entry. It panics where
            /// [`try_intersect`](Self::try_intersect) fails.
            #[track_caller]
            pub fn intersect<U: $crate::algebra::Element, F: $crate::algebra::BinaryOp<T, U>>(
                &self, other: &$array<$($key,)* U>, op: F
            ) -> $array<$($key,)* F::Output> {
                $crate::algebra::OrPanic::or_panic(self.try_intersect(other, op))
            }

            /// Like [`intersect`](Self::intersect), and with `Times` or `Divide` the fallible
            /// form of `*` or `/`. Fails as [`try_union`](Self::try_union) does.
            pub fn try_intersect<U: $crate::algebra::Element, F: $crate::algebra::BinaryOp<T, U>>(
                &self,
                other: &$array<$($key,)* U>,
                op: F,
            ) -> $crate::algebra::Result<$array<$($key,)* F::Output>> {
                self.0.combine(&other.0, |left, right| left.intersect(right, &op)).map($array)
            }

            $crate::dense::reduction_methods!(total);

            fn reduce_with<F: $crate::algebra::Reduction<T>>(
                &self, reduction: F
            ) -> $crate::algebra::Result<F::Output> {
                self.0.cells().reduce_all(&reduction)
            }
        }

        $crate::entry_methods!(@operator $array [$($key: $bound),*] Add add T,
            |a, b| a.try_union(b, $crate::algebra::op::Plus));
        $crate::entry_methods!(@operator $array [$($key: $bound),*] Sub sub T, |a, b| a.try_sub(b));
        $crate::entry_methods!(@operator $array [$($key: $bound),*] Mul mul T,
            |a, b| a.try_intersect(b, $crate::algebra::op::Times));
        $crate::entry_methods!(@operator $array [$($key: $bound),*] Div div T::Quotient,
            |a, b| a.try_intersect(b, $crate::algebra::op::Divide));

        impl<$($key: $bound + ?Sized,)* T> Clone for $array<$($key,)* T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        /// Equal shapes and equal entries. A stored zero differs from no entry.
        impl<$($key: $bound + ?Sized,)* T: $crate::algebra::Element + PartialEq> PartialEq for $array<$($key,)* T> {
            fn eq(&self, other: &Self) -> bool {
                self.0.shape() == other.0.shape() && self.iter().eq(other.iter())
            }
        }

        impl<$($key: $bound + ?Sized,)* T: $crate::algebra::Element + ::std::fmt::Debug>
            ::std::fmt::Debug for $array<$($key,)* T> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                write!(f, "{}{:?} ", stringify!($array), self.0.shape())?;
                $crate::dense::debug_first(f, self.iter())
            }
        }
    };
    (@operator $array:ident [$($key:ident: $bound:path),*] $trait:ident $method:ident $output:ty,
        |$a:ident, $b:ident| $result:expr) => {
        impl<$($key: $bound + ?Sized,)* T: $crate::algebra::Number> ::std::ops::$trait for &$array<$($key,)* T> {
            type Output = $array<$($key,)* $output>;

            #[track_caller]
            fn $method(self, $b: Self) -> Self::Output {
                let $a = self;
                $crate::algebra::OrPanic::or_panic($result)
            }
        }
    };
}
