//! Why an operation on arrays failed.

use std::fmt;

use semilink_kernel::ResourceError;

/// The result of an operation on arrays.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on arrays failed. Each variant carries the values at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by its variant's message")]
pub enum Error {
    /// The operands of an element-wise operation have shapes that do not go together.
    #[error("shapes {} and {} do not match", ShapeText(left), ShapeText(right))]
    #[non_exhaustive]
    ShapeMismatch { left: Vec<u64>, right: Vec<u64> },

    /// The operands of a product differ in the length of their inner axis.
    #[error("cannot multiply shapes {} and {}: the inner lengths differ", ShapeText(left), ShapeText(right))]
    #[non_exhaustive]
    InnerMismatch { left: Vec<u64>, right: Vec<u64> },

    /// An array has a number of axes that the operation cannot take.
    #[error("{operation} needs {expected}, but the shape is {}", ShapeText(shape))]
    #[non_exhaustive]
    Rank { operation: &'static str, expected: &'static str, shape: Vec<u64> },

    /// A number of values does not fill a shape.
    #[error("cannot arrange {len} values in shape {}", ShapeText(shape))]
    #[non_exhaustive]
    Length { len: usize, shape: Vec<i128> },

    /// A shape has more cells than can be addressed.
    #[error("shape {} is too large to address", ShapeText(shape))]
    #[non_exhaustive]
    TooLarge { shape: Vec<u64> },

    /// An axis does not exist.
    #[error("axis {axis} is out of range for an array of rank {rank}")]
    #[non_exhaustive]
    Axis { axis: isize, rank: usize },

    /// An axis was named twice.
    #[error("axis {axis} is given twice")]
    #[non_exhaustive]
    RepeatedAxis { axis: usize },

    /// A number of indices or axes does not suit the array's rank.
    #[error("{operation} names {given} of the axes, but the array has {rank}")]
    #[non_exhaustive]
    IndexCount { operation: &'static str, given: usize, rank: usize },

    /// A position lies outside its axis.
    #[error("index {index} is out of range for axis {axis} of length {len}")]
    #[non_exhaustive]
    Index { index: i128, axis: usize, len: u64 },

    /// A slice has a step of zero.
    #[error("the step of a slice cannot be zero")]
    ZeroStep,

    /// An entry was given twice, with no rule for merging. `first` and `second` count from 0.
    #[error("entry {place} is given more than once")]
    #[non_exhaustive]
    Duplicate { place: String, first: usize, second: usize },

    /// A sparse or keyed array has no entry at the place asked for.
    #[error("there is no entry at {place}")]
    #[non_exhaustive]
    Absent { place: String },

    /// The exact result of an integer reduction does not fit in 64 bits.
    #[error("the exact {operation} does not fit in a 64-bit integer")]
    #[non_exhaustive]
    Overflow { operation: &'static str },

    /// A reduction that has no identity met no values.
    #[error("cannot take the {operation} of no values")]
    #[non_exhaustive]
    Empty { operation: &'static str },

    /// An operation is not defined on values or keys of these types.
    #[error("{operation} is not defined for {types}")]
    #[non_exhaustive]
    Type { operation: String, types: String },

    /// The work ran out of memory or was cancelled.
    #[error(transparent)]
    Resource(#[from] ResourceError),
}

fn sides(shape: &[impl Copy + TryInto<u64>]) -> Vec<u64> {
    shape.iter().map(|&side| side.try_into().unwrap_or(u64::MAX)).collect()
}

/// Constructors for the other crates, which cannot name non-exhaustive variants.
#[doc(hidden)]
impl Error {
    pub fn shape_mismatch<N: Copy + TryInto<u64>>(left: &[N], right: &[N]) -> Self {
        Self::ShapeMismatch { left: sides(left), right: sides(right) }
    }

    pub fn inner_mismatch<N: Copy + TryInto<u64>>(left: &[N], right: &[N]) -> Self {
        Self::InnerMismatch { left: sides(left), right: sides(right) }
    }

    pub fn rank(operation: &'static str, expected: &'static str, shape: &[impl Copy + TryInto<u64>]) -> Self {
        Self::Rank { operation, expected, shape: sides(shape) }
    }

    pub fn length(len: usize, shape: impl IntoIterator<Item = i128>) -> Self {
        Self::Length { len, shape: shape.into_iter().collect() }
    }

    pub fn too_large(shape: &[impl Copy + TryInto<u64>]) -> Self {
        Self::TooLarge { shape: sides(shape) }
    }

    pub fn axis(axis: isize, rank: usize) -> Self {
        Self::Axis { axis, rank }
    }

    pub fn repeated_axis(axis: usize) -> Self {
        Self::RepeatedAxis { axis }
    }

    pub fn index_count(operation: &'static str, given: usize, rank: usize) -> Self {
        Self::IndexCount { operation, given, rank }
    }

    pub fn index(index: i128, axis: usize, len: u64) -> Self {
        Self::Index { index, axis, len }
    }

    pub fn duplicate(place: String, first: usize, second: usize) -> Self {
        Self::Duplicate { place, first, second }
    }

    pub fn absent(place: String) -> Self {
        Self::Absent { place }
    }

    pub fn overflow(operation: &'static str) -> Self {
        Self::Overflow { operation }
    }

    pub fn empty(operation: &'static str) -> Self {
        Self::Empty { operation }
    }

    pub fn undefined(operation: impl fmt::Display, types: impl fmt::Display) -> Self {
        Self::Type { operation: operation.to_string(), types: types.to_string() }
    }
}

/// Prints a shape as Python does: `(2, 3)`, `(4,)`, `()`.
pub struct ShapeText<'a, N>(pub &'a [N]);

impl<N: fmt::Display> fmt::Display for ShapeText<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<_> = self.0.iter().map(N::to_string).collect();
        write!(f, "({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
    }
}

/// Makes the panicking twin of a `try_` method.
pub trait OrPanic<T> {
    /// The value, or a panic with the error's message.
    fn or_panic(self) -> T;
}

impl<T> OrPanic<T> for Result<T> {
    #[track_caller]
    fn or_panic(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{error}"),
        }
    }
}
