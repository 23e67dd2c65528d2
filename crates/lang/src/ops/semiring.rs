//! The built-in semirings, by name.

use std::fmt;

use crate::{Error, Result};

/// A built-in semiring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the semiring of that name")]
pub enum SemiringKind {
    PlusTimes,
    MinPlus,
    MaxPlus,
    MinTimes,
    MaxTimes,
    MaxMin,
    MinMax,
    OrAnd,
    UnionIntersect,
    AnyPair,
    PlusPair,
}

const NAMES: [(&str, SemiringKind); 11] = [
    ("+.*", SemiringKind::PlusTimes),
    ("min.+", SemiringKind::MinPlus),
    ("max.+", SemiringKind::MaxPlus),
    ("min.*", SemiringKind::MinTimes),
    ("max.*", SemiringKind::MaxTimes),
    ("max.min", SemiringKind::MaxMin),
    ("min.max", SemiringKind::MinMax),
    ("or.and", SemiringKind::OrAnd),
    ("union.intersect", SemiringKind::UnionIntersect),
    ("any.pair", SemiringKind::AnyPair),
    ("plus.pair", SemiringKind::PlusPair),
];

impl SemiringKind {
    /// The semiring with a name such as `min.+`. `plus` and `times` may stand for `+` and `*`.
    pub fn named(name: &str) -> Result<Self> {
        let spelled = |name: &str| name.replace('+', "plus").replace(['*', '×'], "times");
        let given = spelled(name);
        NAMES.into_iter().find(|&(known, _)| spelled(known) == given).map(|(_, kind)| kind).ok_or_else(|| {
            Error::bad_value(format!("there is no semiring `{name}`"))
                .with_help(format!("the semirings are {}", NAMES.map(|(name, _)| name).join(", ")))
        })
    }
}

impl fmt::Display for SemiringKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", NAMES.iter().find(|(_, kind)| kind == self).expect("each has a name").0)
    }
}
