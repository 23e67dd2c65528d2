//! Writing a method that panics together with its `try_` twin.

/// Lists methods as `docs; try twin, "when it fails"; fn name[generics](arguments) -> type where [bounds] { body }`.
///
/// The body is the twin's. Its faults are given the method's name.
#[doc(hidden)]
#[macro_export]
macro_rules! twins {
    ($(
        $(#[doc = $doc:literal])+
        try $try:ident, $fails:literal;
        $(#[$attribute:meta])*
        fn $name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty $(where [$($bound:tt)*])? $body:block
    )*) => {$(
        $(#[doc = $doc])+
        ///
        /// # Panics
        #[doc = concat!("Where [`", stringify!($try), "`](Self::", stringify!($try), ") fails.")]
        $(#[$attribute])*
        #[track_caller]
        pub fn $name $(<$($generics)*>)? ($($parameters)*) -> $output $(where $($bound)*)? {
            $crate::algebra::OrPanic::or_panic($crate::twins!(@call $try $($parameters)*))
        }

        #[doc = concat!("Like [`", stringify!($name), "`](Self::", stringify!($name), "). ", $fails)]
        #[allow(clippy::redundant_closure_call, reason = "the closure catches the body's `?`")]
        pub fn $try $(<$($generics)*>)? ($($parameters)*) -> $crate::algebra::Result<$output> $(where $($bound)*)? {
            $crate::algebra::During::during((move || $body)(), stringify!($name))
        }
    )*};
    (@call $try:ident &mut $this:ident $(, $argument:ident: $type:ty)*) => { $this.$try($($argument),*) };
    (@call $try:ident &$this:ident $(, $argument:ident: $type:ty)*) => { $this.$try($($argument),*) };
    (@call $try:ident $($argument:ident: $type:ty),*) => { Self::$try($($argument),*) };
}
