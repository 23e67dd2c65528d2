//! 𝟘, 𝟙 and 𝕀, and the operations that have an unbounded array for an operand.

mod ring;

use semilink_assoc::link::{Arithmetic, Part, Sum};
use semilink_io::{AnyLabels, AnySparse, ValueType};
use semilink_program::formula::BinaryKind;
use semilink_sparse::{Cells, Labelled, Labels, Pattern};

pub(crate) use self::ring::Ring;
use super::convert::{has_keys, to_entries};
use super::element_wise::{is_scalar, repeated};
use super::selector::selects_all;
use super::{Coverage, Operator, SemiringKind, keys};
use crate::{Error, Result, Value};

type AnySum = Sum<AnyLabels, AnyLabels, semilink_io::AnyCells>;

/// The identity of ⊕, of ⊗, or of ⊕.⊗.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Zero,
    One,
    Identity,
}

impl Constant {
    fn under(self, ring: &Ring) -> Result<AnySum> {
        match self {
            Self::Zero => Ok(Sum::zero()),
            Self::One => Sum::one(ring),
            Self::Identity => Sum::identity(ring),
        }
    }
}

/// An array that has a value for every pair of keys that there could be.
#[derive(Clone)]
pub struct Unbounded {
    sum: AnySum,
    ring: Ring,
    /// Whether it was made from constants alone, and so takes the type of the array that it meets.
    is_literal: bool,
    /// The constant that it is, if that was given no semiring and so takes the one that it meets.
    loose: Option<Constant>,
}

impl Unbounded {
    pub(crate) fn constant(constant: Constant, kind: Option<SemiringKind>) -> Result<Value> {
        let ring = Ring::new(kind.unwrap_or(SemiringKind::PlusTimes), [])?;
        let loose = kind.is_none().then_some(constant);
        Ok(Value::Unbounded(Self { sum: constant.under(&ring)?, ring, is_literal: true, loose }))
    }

    /// The type of the values.
    pub fn value_type(&self) -> ValueType {
        self.ring.value_type()
    }

    pub(crate) fn transpose(self) -> Result<Value> {
        Ok(Value::Unbounded(Self { sum: self.sum.transpose()?, ..self }))
    }

    /// Its semiring, and each of the parts that it is the ⊕ of.
    pub fn parts(&self) -> Result<Value> {
        let vector = |keys: &AnyLabels, part: &Part<_, _, semilink_io::AnyCells>| {
            let cells = part.cells().with_pattern(Pattern::full(1, keys.count()));
            Labelled::new(AnyLabels::Absent, keys.clone(), cells).map(Value::Sparse)
        };
        let mut parts = vec![("semiring", Value::Text(self.ring.kind.name().into()))];
        for part in self.sum.parts() {
            parts.push(match part {
                Part::Entries(entries) => ("entries", Value::Sparse(entries.clone())),
                Part::Rows(rows) => ("rows", vector(rows.rows(), part)?),
                Part::Cols(cols) => ("cols", vector(cols.cols(), part)?),
                Part::All(_) => ("all", part.cells().item(0).into()),
                Part::Diagonal(_) => ("diagonal", part.cells().item(0).into()),
            });
        }
        parts[1..].sort_by_key(|(name, _)| *name);
        Value::dict(parts)
    }

    /// Each index is `:`, a key or a list of them. A product with 𝕀 on those keys selects them.
    pub(crate) fn index(self, indices: &[Value]) -> Result<Value> {
        let [rows, cols] = indices else {
            return Err(semilink_algebra::Error::index_count("indexing", indices.len(), 2).into());
        };
        let (ring, mut part) = (self.ring, Value::Unbounded(self));
        for (index, is_row) in [(rows, true), (cols, false)].into_iter().filter(|(index, _)| !selects_all(index)) {
            let keys = Value::Sparse(identity_on(index, ring)?);
            part = product(ring.kind, if is_row { [keys, part] } else { [part, keys] })?;
        }
        if matches!(part, Value::Unbounded(_)) {
            return Ok(part);
        }
        super::look_up(part, indices, Some(ring.zeros(Pattern::full(1, 1))?.item(0).into()))
    }
}

/// The semiring's one at `(key, key)` for one key or a list of them.
pub(crate) fn identity_on(keys: &Value, ring: Ring) -> Result<AnySparse> {
    let (keys, _) = keys::one_or_many(keys)?;
    Ok(Labelled::new(keys.clone(), keys.clone(), ring.ones(Pattern::diagonal(keys.count())?)?)?)
}

/// Two operands in one semilink.
struct Meeting {
    sums: [AnySum; 2],
    ring: Ring,
    is_literal: bool,
    /// Those that are finite.
    arrays: [Option<AnySparse>; 2],
}

impl Meeting {
    /// `kind` is for operands that have none. A single value stands for itself in every cell, if it `may_be_single`.
    fn of(operands: [Value; 2], kind: SemiringKind, may_be_single: bool) -> Result<Self> {
        let kinds = operands.iter().filter_map(|operand| match operand {
            Value::Unbounded(array) if array.loose.is_none() => Some(array.ring.kind),
            _ => None,
        });
        if let Some(other) = kinds.into_iter().find(|&other| other != kind) {
            return Err(Error::bad_value(format!("an unbounded array of {other} cannot be used under {kind}")));
        }
        let [left, right] = operands.each_ref().map(|operand| match operand {
            Value::Unbounded(_) => Ok(None),
            single if may_be_single && is_scalar(single) => {
                let cells = repeated(single.clone(), &Pattern::full(1, 1))?;
                Ok(Some(Labelled::new(AnyLabels::Stretchable, AnyLabels::Stretchable, cells)?))
            }
            other => match to_entries(other.clone()) {
                Ok(array) if array.rows().has_keys() && array.cols().has_keys() => Ok(Some(array)),
                Err(error) if matches!(other, Value::Table(_)) => Err(error),
                _ => Err(other
                    .expected("a keyed matrix beside an unbounded array")
                    .with_help("a keyed vector v is one as diag(v)")),
            },
        });
        let arrays = [left?, right?];
        let types = operands.iter().zip(&arrays).filter_map(|(operand, array)| match operand {
            Value::Unbounded(array) => (!array.is_literal).then(|| array.value_type()),
            _ => array.as_ref().map(|array| array.cells().value_type()),
        });
        let is_literal = types.clone().next().is_none();
        let ring = Ring::new(kind, types)?;
        let [left, right] = [0, 1].map(|side| match (&operands[side], &arrays[side]) {
            (_, Some(array)) if has_keys(array) => Ok(array.with_cells(ring.admit(array.cells())?)?.into()),
            (_, Some(single)) => Sum::constant(ring.admit(single.cells())?, &ring),
            (Value::Unbounded(Unbounded { loose: Some(constant), .. }), _) => constant.under(&ring),
            // The one of these is the extreme of whichever type they work in, and a literal holds nothing else.
            (Value::Unbounded(array), _)
                if array.is_literal && matches!(kind, SemiringKind::MaxMin | SemiringKind::MinMax) =>
            {
                array.sum.map(|cells| ring.ones(cells.pattern().clone()))
            }
            (Value::Unbounded(array), _) => array.sum.map(|cells| ring.admit(cells)),
            _ => unreachable!("every other operand has an array"),
        });
        Ok(Self { sums: [left?, right?], ring, is_literal, arrays: arrays.map(|array| array.filter(has_keys)) })
    }

    /// A result with finitely many entries is a keyed matrix.
    fn finish(self, sum: AnySum) -> Result<Value> {
        let [left, right] = &self.arrays;
        Ok(match (sum.parts(), left.as_ref().or(right.as_ref()).zip(right.as_ref().or(left.as_ref()))) {
            ([Part::Entries(entries)], _) => Value::Sparse(entries.clone()),
            ([], Some((left, right))) => {
                let none = self.ring.zeros(Pattern::full(0, 0))?;
                Value::Sparse(Labelled::new(left.rows().take(&[])?, right.cols().take(&[])?, none)?)
            }
            _ => Value::Unbounded(Unbounded { sum, ring: self.ring, is_literal: self.is_literal, loose: None }),
        })
    }
}

/// Whether it is a set or text, which is a set of one, or has those for entries.
pub(crate) fn holds_sets(operand: &Value) -> bool {
    match operand {
        Value::Sparse(array) | Value::Ranked(array) => array.cells().value_type().number().is_none(),
        other => matches!(other, Value::Text(_) | Value::Set(_)),
    }
}

/// The semiring of an operand that has one. Otherwise the one that sets, or truth values and `op`, call for.
fn kind_of(operands: &[Value], op: Option<Operator>) -> SemiringKind {
    let mut kind = match op {
        Some(Operator::Kind(BinaryKind::And | BinaryKind::Or)) => SemiringKind::OrAnd,
        _ => SemiringKind::PlusTimes,
    };
    for operand in operands {
        match operand {
            Value::Unbounded(array) if array.loose.is_none() => return array.ring.kind,
            _ if holds_sets(operand) => kind = SemiringKind::UnionIntersect,
            _ => {}
        }
    }
    kind
}

/// ⊕ on the union, or ⊗ on the intersection. An operator, if one is given, must be that one.
pub(crate) fn element_wise(op: Option<Operator>, coverage: Coverage, operands: [Value; 2]) -> Result<Value> {
    let is_sum = coverage != Coverage::Intersection;
    let meeting = Meeting::of(operands.clone(), kind_of(&operands, op), !is_sum)?;
    let Meeting { sums: [left, right], ring, .. } = &meeting;
    if op.is_some_and(|op| op != ring.operators[usize::from(!is_sum)]) {
        return Err(Error::bad_value(format!(
            "an unbounded array of {} takes only that semiring's ⊕ and ⊗",
            ring.kind
        ))
        .with_help("union(a, b) is its ⊕, and intersect(a, b) its ⊗"));
    }
    let sum = if is_sum { left.add(right, ring) } else { left.mul(right, ring) }?;
    meeting.finish(sum)
}

pub(crate) fn product(kind: SemiringKind, operands: [Value; 2]) -> Result<Value> {
    let meeting = Meeting::of(operands, kind, false)?;
    let product = meeting.sums[0].product(&meeting.sums[1], &meeting.ring)?;
    meeting.finish(product)
}

/// Whether two arrays are equal in every cell, where absent is the semiring's zero.
pub(crate) fn are_equal(operands: [Value; 2]) -> Result<bool> {
    let Meeting { sums: [left, right], ring, .. } = Meeting::of(operands.clone(), kind_of(&operands, None), false)?;
    left.equals(&right, &ring)
}

/// The semiring's one wherever an array is not its zero.
pub(crate) fn zero_norm(array: Value, kind: Option<SemiringKind>) -> Result<Value> {
    let array = array.untabled()?;
    let kind = kind.unwrap_or_else(|| kind_of(std::slice::from_ref(&array), None));
    if matches!(array, Value::Unbounded(_)) {
        let meeting = Meeting::of([array.clone(), array], kind, false)?;
        let norm = meeting.sums[0].zero_norm(&meeting.ring)?;
        return meeting.finish(norm);
    }
    let array = to_entries(array)?;
    let ring = Ring::new(kind, [array.cells().value_type()])?;
    let is_zero = ring.equal(&ring.admit(array.cells())?, &ring.zeros(array.pattern().clone())?)?;
    let is_zero = is_zero.values();
    Ok(Value::Sparse(array.with_cells(ring.ones(array.pattern().filter(|entry| !is_zero[entry])?)?)?))
}
