//! The rows or columns of a sparse or keyed array, of any key type.

use std::fmt;
use std::sync::Arc;

use semilink_algebra::{Error, Result};
use semilink_assoc::{FloatKey, Keys};
use semilink_kernel::Buffer;
use semilink_sparse::{Labels, Merge, Positions};

use crate::{NumberText, Text};

/// What the rows, or the columns, stand for.
#[derive(Clone)]
pub enum AnyLabels {
    /// The rows of a vector, which has no such axis.
    Absent,
    /// An axis of length 1 that `None` or `keepdims` made, along which an array may broadcast.
    Stretchable,
    /// Positions.
    Positions(Positions),
    /// Integer keys.
    Integers(Keys<i64>),
    /// Float keys.
    Floats(Keys<FloatKey>),
    /// Text keys.
    Text(Keys<str>),
    /// Keys that are tuples, whose parts are of the same types in all.
    Tuples(Keys<Tuple>),
}

/// One part of a [`Tuple`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "one variant per type")]
pub enum KeyPart {
    Integer(i64),
    Float(FloatKey),
    Text(Text),
}

impl KeyPart {
    /// The part as a key of its own.
    pub fn label(&self) -> Label<'_> {
        match self {
            Self::Integer(integer) => Label::Integer((*integer).into()),
            Self::Float(float) => Label::Float(*float),
            Self::Text(text) => Label::Text(text),
        }
    }
}

/// A key of several parts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tuple(pub Arc<[KeyPart]>);

impl Tuple {
    /// Whether the parts of the two are as many, and of the same types.
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.iter().map(std::mem::discriminant).eq(other.0.iter().map(std::mem::discriminant))
    }
}

impl fmt::Debug for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", semilink_algebra::ShapeText(&Vec::from_iter(self.0.iter().map(KeyPart::label))))
    }
}

/// One position or key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    /// A position or an integer key.
    Integer(i128),
    /// A float key.
    Float(FloatKey),
    /// A text key.
    Text(&'a str),
    /// A key of several parts.
    Tuple(&'a Tuple),
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => NumberText(float.get().into()).fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Tuple(tuple) => write!(f, "{tuple:?}"),
        }
    }
}

macro_rules! each {
    ($labels:expr, |$inner:ident, $wrap:pat_param| $body:expr, single => $single:expr) => {
        each!(@ $labels, $inner, $wrap, $body, $single, Positions Integers Floats Text Tuples)
    };
    (@ $labels:expr, $inner:ident, $wrap:pat_param, $body:expr, $single:expr, $($variant:ident)*) => {
        match $labels {
            AnyLabels::Absent | AnyLabels::Stretchable => $single,
            $(AnyLabels::$variant($inner) => {
                let $wrap = AnyLabels::$variant;
                $body
            })*
        }
    };
}

/// Like `each`, on two that conform. Unless they are of one kind, each has a single label.
macro_rules! both {
    ($pair:expr, |$left:ident, $right:ident, $wrap:pat_param| $body:expr, single => $single:expr) => {
        both!(@ $pair, $left, $right, $wrap, $body, $single, Positions Integers Floats Text Tuples)
    };
    (@ $pair:expr, $left:ident, $right:ident, $wrap:pat_param, $body:expr, $single:expr, $($variant:ident)*) => {
        match $pair {
            $((AnyLabels::$variant($left), AnyLabels::$variant($right)) => {
                let $wrap = AnyLabels::$variant;
                $body
            })*
            _ => $single,
        }
    };
}

impl AnyLabels {
    /// Label number `i`, or `None` on the axis that a vector lacks.
    pub fn get(&self, i: usize) -> Option<Label<'_>> {
        Some(match self {
            Self::Absent => return None,
            Self::Stretchable => Label::Integer(0),
            Self::Positions(positions) => Label::Integer(positions.at(i).into()),
            Self::Integers(keys) => Label::Integer(keys[i].into()),
            Self::Floats(keys) => Label::Float(keys[i]),
            Self::Text(keys) => Label::Text(&keys[i]),
            Self::Tuples(keys) => Label::Tuple(&keys[i]),
        })
    }

    /// Whether these are keys rather than positions.
    pub fn has_keys(&self) -> bool {
        !matches!(self, Self::Absent | Self::Stretchable | Self::Positions(_))
    }

    /// What kind of labels these are, for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Absent | Self::Stretchable | Self::Positions(_) => "positions",
            Self::Integers(_) => "integer keys",
            Self::Floats(_) => "float keys",
            Self::Text(_) => "text keys",
            Self::Tuples(_) => "tuple keys",
        }
    }
}

impl Labels for AnyLabels {
    fn count(&self) -> usize {
        each!(self, |labels, _| labels.count(), single => 1)
    }

    fn side(&self) -> Option<u64> {
        each!(self, |labels, _| labels.side(), single => matches!(self, Self::Stretchable).then_some(1))
    }

    fn describe(&self, i: usize) -> Option<String> {
        self.get(i).map(|label| label.to_string())
    }

    fn conforms(&self, other: &Self) -> Result<bool> {
        match (self, other) {
            (Self::Absent, _) | (_, Self::Absent) => Ok(self.side() == other.side()),
            _ if self.kind() != other.kind() => {
                Err(Error::undefined("alignment", format_args!("{} with {}", self.kind(), other.kind())))
            }
            (Self::Tuples(left), Self::Tuples(right)) => match left.iter().zip(right.iter()).next() {
                Some((a, b)) if !a.is_like(b) => {
                    Err(Error::undefined("alignment", format_args!("keys such as {a:?} with keys such as {b:?}")))
                }
                _ => Ok(true),
            },
            _ => Ok(self.has_keys() || self.side() == other.side()),
        }
    }

    fn merge(&self, other: &Self) -> Result<Option<Merge>> {
        both!((self, other), |left, right, _| left.merge(right), single => Ok(None))
    }

    fn numbers_in(&self, other: &Self) -> Result<Option<Buffer<u32>>> {
        both!((self, other), |left, right, _| left.numbers_in(right), single => Ok(None))
    }

    fn merged(&self, other: &Self, merge: &Merge) -> Result<Self> {
        both!((self, other), |left, right, wrap| left.merged(right, merge).map(wrap), single => Ok(self.clone()))
    }

    fn take(&self, kept: &[u32]) -> Result<Self> {
        each!(self, |labels, wrap| labels.take(kept).map(wrap), single => Ok(self.clone()))
    }

    fn keeps_unused(&self, nnz: usize) -> bool {
        each!(self, |labels, _| labels.keeps_unused(nnz), single => true)
    }

    fn positions(&self) -> Option<&Positions> {
        if let Self::Positions(positions) = self { Some(positions) } else { None }
    }

    fn with_positions(&self, positions: Positions) -> Self {
        match self {
            Self::Absent => Self::Absent,
            Self::Stretchable if positions.length() == 1 => Self::Stretchable,
            _ => Self::Positions(positions),
        }
    }
}
