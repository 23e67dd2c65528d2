//! The rows or columns of a sparse or keyed array, of any key type.

use std::fmt;

use semilink_algebra::{Error, Result};
use semilink_assoc::Keys;
use semilink_kernel::Buffer;
use semilink_sparse::{Labels, Merge, Positions};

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
    /// Text keys.
    Text(Keys<str>),
}

/// One position or key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    /// A position or an integer key.
    Integer(i128),
    /// A text key.
    Text(&'a str),
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

macro_rules! each {
    ($labels:expr, $inner:ident => $body:expr, single => $single:expr) => {
        match $labels {
            AnyLabels::Absent | AnyLabels::Stretchable => $single,
            AnyLabels::Positions($inner) => $body,
            AnyLabels::Integers($inner) => $body,
            AnyLabels::Text($inner) => $body,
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
            Self::Text(keys) => Label::Text(&keys[i]),
        })
    }

    /// Whether these are keys rather than positions.
    pub fn has_keys(&self) -> bool {
        matches!(self, Self::Integers(_) | Self::Text(_))
    }

    /// What kind of labels these are, for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Absent | Self::Stretchable | Self::Positions(_) => "positions",
            Self::Integers(_) => "integer keys",
            Self::Text(_) => "text keys",
        }
    }
}

impl Labels for AnyLabels {
    fn count(&self) -> usize {
        each!(self, labels => labels.count(), single => 1)
    }

    fn side(&self) -> Option<u64> {
        each!(self, labels => labels.side(), single => matches!(self, Self::Stretchable).then_some(1))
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
            _ => Ok(self.has_keys() || self.side() == other.side()),
        }
    }

    fn merge(&self, other: &Self) -> Result<Option<Merge>> {
        match (self, other) {
            (Self::Positions(left), Self::Positions(right)) => left.merge(right),
            (Self::Integers(left), Self::Integers(right)) => left.merge(right),
            (Self::Text(left), Self::Text(right)) => left.merge(right),
            // They conform, so each has a single label.
            _ => Ok(None),
        }
    }

    fn numbers_in(&self, other: &Self) -> Result<Option<Buffer<u32>>> {
        match (self, other) {
            (Self::Positions(left), Self::Positions(right)) => left.numbers_in(right),
            _ => self.merge(other)?.map(|merge| merge.matches()).transpose(),
        }
    }

    fn merged(&self, other: &Self, merge: &Merge) -> Result<Self> {
        match (self, other) {
            (Self::Positions(left), Self::Positions(right)) => left.merged(right, merge).map(Self::Positions),
            (Self::Integers(left), Self::Integers(right)) => left.merged(right, merge).map(Self::Integers),
            (Self::Text(left), Self::Text(right)) => left.merged(right, merge).map(Self::Text),
            _ => Ok(self.clone()),
        }
    }

    fn take(&self, kept: &[u32]) -> Result<Self> {
        match self {
            Self::Positions(positions) => positions.take(kept).map(Self::Positions),
            Self::Integers(keys) => keys.take(kept).map(Self::Integers),
            Self::Text(keys) => keys.take(kept).map(Self::Text),
            single => Ok(single.clone()),
        }
    }

    fn keeps_unused(&self, nnz: usize) -> bool {
        each!(self, labels => labels.keeps_unused(nnz), single => true)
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
