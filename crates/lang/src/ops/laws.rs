//! Trying the semilink's laws on a named semiring, or on one made of operators or functions.

use std::sync::{Arc, Mutex, PoisonError};

use semilink_algebra::{Semiring, Set};
use semilink_assoc::Keys;
use semilink_assoc::link::{Arithmetic, OPERANDS, check_laws};
use semilink_io::Text;
use semilink_kernel::Buffer;
use semilink_program::Scalar;
use semilink_sparse::csr::Meeting;
use semilink_sparse::{Cells, Csr, Labelled, Pattern};

use super::build::Values;
use super::combine::overlay;
use super::link::Ring;
use super::{Coverage, Operator, SemiringKind};
use crate::{Callback, Error, Result, Value};

/// A list with a dict for each law that fails.
fn report<A: Arithmetic<Error = Error>>(
    arithmetic: &A,
    samples: &A::Cells,
    value: impl Fn(&A::Cells, usize) -> Value,
) -> Result<Value> {
    let entries = |array: &Labelled<Keys<str>, Keys<str>, A::Cells>| {
        Value::list(array.pattern().cells().enumerate().map(|(entry, (row, col))| {
            let [row, col] = [&array.rows()[row], &array.cols()[col]].map(|key| Value::Text(key.into()));
            Value::tuple([row, col, value(array.cells(), entry)].map(Ok))
        }))
    };
    Value::list(check_laws(arithmetic, samples)?.iter().map(|breach| {
        let arrays = OPERANDS.into_iter().zip(&breach.operands).chain(["left", "right"].into_iter().zip(&breach.sides));
        let arrays = arrays.map(|(name, array)| Ok((name, entries(array)?))).collect::<Result<Vec<_>>>()?;
        Value::dict([("law", Value::Text(breach.law.into()))].into_iter().chain(arrays))
    }))
}

/// Values on which a named semiring's laws should hold.
fn usual_samples(kind: SemiringKind) -> Vec<Value> {
    let numbers = |numbers: &[f64]| numbers.iter().map(|&number| Value::Literal(number.into())).collect();
    let set = |members: &[&str]| Value::Set(members.iter().copied().map(Text::from).collect::<Set<_>>());
    match kind {
        SemiringKind::UnionIntersect => vec![set(&["x"]), set(&["y"]), set(&["x", "y"]), set(&["y", "z"])],
        SemiringKind::MinTimes | SemiringKind::MaxTimes => numbers(&[0.0, 0.5, 2.0, 3.0]),
        _ => numbers(&[-2.0, 0.0, 0.5, 3.0]),
    }
}

pub(crate) fn of_named(kind: SemiringKind, samples: Option<Vec<Value>>) -> Result<Value> {
    let samples = samples.unwrap_or_else(|| usual_samples(kind));
    let count = samples.len();
    let given = Values::of(Value::list(samples.into_iter().map(Ok))?, count)?.on(Pattern::full(1, count))?;
    let ring = Ring::new(kind, [given.value_type()])?;
    let place =
        |columns: std::ops::Range<usize>| Pattern::single_row(count + 2, Vec::from_iter(columns.map(|col| col as u32)));
    let constants =
        overlay(Operator::First, &ring.zeros(place(count..count + 1))?, &ring.ones(place(count + 1..count + 2))?)?;
    let samples = overlay(Operator::First, &ring.admit(&given)?.with_pattern(place(0..count)), &constants)?;
    report(&ring, &samples, |cells, entry| cells.item(entry).into())
}

/// A semiring on any values. Kernels cannot fail, so its first error waits here.
struct Own {
    operators: [Callback; 2],
    constants: [Value; 2],
    failure: Mutex<Option<Error>>,
}

impl Own {
    fn apply(&self, operator: usize, left: Value, right: Value) -> Value {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if failure.is_some() {
            return Value::None;
        }
        self.operators[operator](&[left, right]).and_then(Value::finished).unwrap_or_else(|error| {
            *failure = Some(error);
            Value::None
        })
    }

    fn checked(&self, cells: semilink_algebra::Result<Csr<Value>>) -> Result<Csr<Value>> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(cells?), Err)
    }
}

impl Semiring<Value> for Own {
    type Output = Value;

    fn zero(&self) -> Value {
        self.constants[0].clone()
    }

    fn add(&self, left: Value, right: Value) -> Value {
        self.apply(0, left, right)
    }

    fn mul(&self, left: Value, right: Value) -> Value {
        self.apply(1, left, right)
    }
}

fn are_same(left: &Value, right: &Value) -> bool {
    let number = |value: &Value| value.as_scalar().ok().flatten();
    match (left, right) {
        (Value::None, Value::None) => true,
        (Value::Text(left), Value::Text(right)) => left == right,
        (Value::Set(left), Value::Set(right)) => left == right,
        (Value::Far(left), Value::Far(right)) => left == right,
        (Value::List(left), Value::List(right)) | (Value::Tuple(left), Value::Tuple(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| are_same(left, right))
        }
        _ => match number(left).zip(number(right)) {
            Some((Scalar::I64(left), Scalar::I64(right))) => left == right,
            Some((left, right)) => {
                let [left, right] = [left, right].map(Scalar::cast::<semilink_program::C128>);
                left == right || (left.is_nan() && right.is_nan())
            }
            None => super::compare::Pair::new(left.clone(), right.clone())
                .and_then(|pair| pair.all_match(super::compare::Tolerance::EXACT.into()))
                .unwrap_or(false),
        },
    }
}

impl Arithmetic for Own {
    type Cells = Csr<Value>;
    type Error = Error;

    fn zeros(&self, pattern: Pattern) -> Result<Csr<Value>> {
        Ok(Csr::uniform(pattern, self.constants[0].clone()))
    }

    fn ones(&self, pattern: Pattern) -> Result<Csr<Value>> {
        Ok(Csr::uniform(pattern, self.constants[1].clone()))
    }

    fn add(&self, left: &Csr<Value>, right: &Csr<Value>) -> Result<Csr<Value>> {
        self.checked(left.union(right, &|left, right| self.apply(0, left, right)))
    }

    fn mul(&self, left: &Csr<Value>, right: &Csr<Value>) -> Result<Csr<Value>> {
        self.checked(left.intersect(right, &|left, right| self.apply(1, left, right)))
    }

    fn product(&self, left: &Csr<Value>, right: &Csr<Value>, meeting: &Meeting) -> Result<Csr<Value>> {
        self.checked(left.product_by_terms(right, meeting, self))
    }

    fn equal(&self, left: &Csr<Value>, right: &Csr<Value>) -> Result<Csr<bool>> {
        Ok(left.zip(right, &|left, right| are_same(&left, &right))?)
    }
}

fn to_callback(operator: &Value) -> Result<Callback> {
    match operator {
        Value::Function(function) => Ok(function.clone()),
        Value::Text(name) => {
            let op = Operator::named(name)?;
            Ok(Arc::new(move |pair| super::combine(op, Coverage::Intersection, pair[0].clone(), pair[1].clone())))
        }
        other => Err(other.expected("an operator in quotes, or a function")),
    }
}

/// `parts` are ⊕, ⊗, zero and one.
pub(crate) fn of_own([add, mul, zero, one]: &[Value; 4], samples: Vec<Value>) -> Result<Value> {
    let constants = [zero.clone().finished()?, one.clone().finished()?];
    let samples =
        samples.into_iter().map(Value::finished).chain(constants.clone().map(Ok)).collect::<Result<Vec<_>>>()?;
    let own = Own { operators: [to_callback(add)?, to_callback(mul)?], constants, failure: Mutex::new(None) };
    report(&own, &Csr::new(Pattern::full(1, samples.len()), Buffer::from(samples)), |cells, entry| {
        cells.values()[entry].clone()
    })
}
