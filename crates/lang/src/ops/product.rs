//! The product and `via`, for every kind of array and value.

use semilink_algebra::semiring::*;
use semilink_algebra::{Extended, Number, Set};
use semilink_io::{AnyArray, AnyCells, AnyLabels, AnySparse, Item, Text, ValueType};
use semilink_kernel::Buffer;
use semilink_program::{AnyTensor, DType, Order, Scalar, Strided, contract, with_dtype};
use semilink_sparse::Csr;
use semilink_sparse::csr::{Inner, NONE};

use super::SemiringKind;
use super::convert::{is_vector, labels_as_values, pattern_of, require_alike, to_dense, to_sparse};
use crate::{Error, Result, Value};

/// Evaluates `$body` with `$ring` a selective semiring and `$type` its operands' and results' type.
macro_rules! with_selective {
    ($kind:expr, $dtype:expr, |$ring:ident, $type:ident| $body:expr, _ => $otherwise:expr) => {
        with_selective!(@each $kind, $dtype, $ring, $type, $body, $otherwise,
            MinPlus [I64, F32, F64], MaxPlus [I64, F32, F64], MinTimes [I64, F32, F64], MaxTimes [I64, F32, F64],
            MaxMin [Bool, I32, I64, F32, F64], MinMax [Bool, I32, I64, F32, F64], OrAnd [Bool])
    };
    (@each $kind:expr, $dtype:expr, $ring:ident, $type:ident, $body:expr, $otherwise:expr,
        $($name:ident $dtypes:tt),*) => {
        match $kind {
            $(SemiringKind::$name => with_dtype!($dtype, $dtypes,
                $type => { let $ring = $name; $body },
                _ => $otherwise),)*
            _ => $otherwise,
        }
    };
}

/// Like `with_selective`, with +.× too.
macro_rules! with_semiring {
    ($kind:expr, $dtype:expr, |$ring:ident, $type:ident| $body:expr) => {
        match $kind {
            SemiringKind::PlusTimes => {
                with_dtype!($dtype, [I64, F32, F64, C128],
                    $type => { let $ring = PlusTimes; $body },
                    _ => Err(undefined($kind, $dtype)))
            }
            _ => with_selective!($kind, $dtype, |$ring, $type| $body, _ => Err(undefined($kind, $dtype))),
        }
    };
}

fn undefined(kind: SemiringKind, types: impl std::fmt::Display) -> Error {
    let error = Error::from(semilink_algebra::Error::undefined(kind, types));
    error.with_any_help(
        (kind == SemiringKind::UnionIntersect).then(|| r#"it takes sets or text: see astype(A, "set")"#.to_owned()),
    )
}

/// The semiring that does the work, and the operands for it. A pair semiring works on patterns.
fn without_pairs(kind: SemiringKind, operands: [Value; 2]) -> Result<(SemiringKind, [AnyArray; 2])> {
    let [left, right] = operands.map(Value::into_array);
    let operands = [left?, right?];
    let kind = match kind {
        SemiringKind::AnyPair => SemiringKind::OrAnd,
        SemiringKind::PlusPair => SemiringKind::PlusTimes,
        kind => return Ok((kind, operands)),
    };
    let [left, right] = operands.map(|array| match array {
        AnyArray::Sparse(array) => Result::Ok(AnyArray::Sparse(array.with_cells(pattern_of(array.cells())?)?)),
        dense => Ok(AnyArray::Dense(all_true(&dense.shape())?)),
    });
    Ok((kind, [left?, right?]))
}

pub(crate) fn all_true(shape: &[u64]) -> Result<AnyTensor> {
    let truth = AnyTensor::from(Scalar::Bool(true));
    Ok(truth.view(truth.layout().broadcast(&shape.iter().map(|&side| side as usize).collect::<Vec<_>>())?))
}

/// Both operands' numbers in the type in which the semiring works.
fn in_working_type(kind: SemiringKind, operands: [&AnyTensor; 2]) -> Result<[AnyTensor; 2]> {
    use SemiringKind::*;
    let dtype = match (kind, operands[0].dtype().promote(operands[1].dtype())) {
        (OrAnd, _) => DType::Bool,
        (MaxMin | MinMax, dtype) => dtype,
        (_, dtype) => dtype.max(DType::I64),
    };
    let [left, right] = operands.map(|values| {
        // An integer type's extreme value is the semiring's zero, and must stay so.
        let extreme = match (kind, values.dtype()) {
            (MinPlus | MinTimes, DType::I32) => i32::MAX.into(),
            (MinPlus | MinTimes, DType::I64) => i64::MAX,
            (MaxPlus, DType::I32) => i32::MIN.into(),
            (MaxPlus, DType::I64) => i64::MIN,
            _ => return Ok(values.cast(dtype)?),
        };
        if values.dtype() == dtype {
            return Ok(values.clone());
        }
        let integers = values.cast(DType::I64)?.to_packed(Order::RowMajor)?.to_typed::<i64>()?;
        let (zero, integers) = (zero(kind, dtype)?, integers.buffer());
        with_dtype!(dtype, T => {
            let widen = |i: usize| if integers[i] == extreme { zero.cast::<T>() } else { integers[i].cast() };
            let widened = Buffer::from_fn(integers.len(), widen)?;
            Result::Ok(Strided::packed(widened, values.shape(), Order::RowMajor)?.into())
        })
    });
    Ok([left?, right?])
}

fn zero(kind: SemiringKind, dtype: DType) -> Result<Scalar> {
    with_semiring!(kind, dtype, |ring, T| Ok(Semiring::<T>::zero(&ring).into()))
}

/// Both operands' entries in the type in which the semiring works, if they are numbers.
fn working_cells(kind: SemiringKind, left: &AnyCells, right: &AnyCells) -> Result<Option<(DType, [AnyCells; 2])>> {
    let (AnyCells::Numbers(a, a_values), AnyCells::Numbers(b, b_values)) = (left, right) else { return Ok(None) };
    let [a_values, b_values] = in_working_type(kind, [a_values, b_values])?;
    Ok(Some((
        a_values.dtype(),
        [AnyCells::from_numbers(a.clone(), &a_values)?, AnyCells::from_numbers(b.clone(), &b_values)?],
    )))
}

fn extended(text: &Csr<Text>) -> Result<Csr<Extended<Text>>> {
    Ok(text.map(|text| Extended::Value(text.clone()))?)
}

fn undefined_on(kind: SemiringKind, left: &AnyCells, right: &AnyCells) -> Error {
    let (left, right) = (left.value_type(), right.value_type());
    if left == right { undefined(kind, left) } else { undefined(kind, format_args!("{left} and {right}")) }
}

fn multiply_cells(kind: SemiringKind, left: &AnyCells, right: &AnyCells, inner: &Inner) -> Result<AnyCells> {
    if let Some((dtype, [a, b])) = working_cells(kind, left, right)? {
        return with_semiring!(kind, dtype, |ring, T| Ok(a
            .numbers::<T>()?
            .product(&b.numbers::<T>()?, inner, &ring)?
            .into()));
    }
    let text = match (kind, left, right) {
        (SemiringKind::MaxMin, AnyCells::Text(a), AnyCells::Text(b)) => {
            extended(a)?.product(&extended(b)?, inner, &MaxMin)?
        }
        (SemiringKind::MinMax, AnyCells::Text(a), AnyCells::Text(b)) => {
            extended(a)?.product(&extended(b)?, inner, &MinMax)?
        }
        (SemiringKind::UnionIntersect, ..) => {
            return Ok(AnyCells::Sets(left.sets()?.product(&right.sets()?, inner, &UnionIntersect)?));
        }
        _ => return Err(undefined_on(kind, left, right)),
    };
    Ok(AnyCells::Text(text.map(|text| text.clone().value().expect("each entry is one of the operands' values"))?))
}

fn winners(kind: SemiringKind, left: &AnyCells, right: &AnyCells, inner: &Inner) -> Result<Csr<u32>> {
    if matches!(kind, SemiringKind::PlusTimes | SemiringKind::UnionIntersect) {
        return Err(Error::bad_value("no single term wins a sum or a union")
            .with_help(r#"`via` takes a semiring that picks one, such as "min.+""#));
    }
    if let Some((dtype, [a, b])) = working_cells(kind, left, right)? {
        return with_selective!(kind, dtype,
            |ring, T| Ok(a.numbers::<T>()?.via(&b.numbers::<T>()?, inner, &ring)?),
            _ => Err(undefined(kind, dtype)));
    }
    match (kind, left, right) {
        (SemiringKind::MaxMin, AnyCells::Text(a), AnyCells::Text(b)) => {
            Ok(extended(a)?.via(&extended(b)?, inner, &MaxMin)?)
        }
        (SemiringKind::MinMax, AnyCells::Text(a), AnyCells::Text(b)) => {
            Ok(extended(a)?.via(&extended(b)?, inner, &MinMax)?)
        }
        _ => Err(undefined_on(kind, left, right)),
    }
}

/// Runs `kernel` on two arrays as sparse matrices. The result has no axis where a vector had none.
fn contract_sparse(
    operands: [AnyArray; 2],
    warnings: &mut Vec<Error>,
    kernel: impl FnOnce(&AnySparse, &AnyCells, &Inner) -> Result<AnyCells>,
) -> Result<AnySparse> {
    let [left, right] = operands.map(|array| match Value::from(array) {
        Value::Sparse(array) => Ok(array),
        dense => to_sparse(&dense.into_tensor()?, None),
    });
    let (left, right) = (left?, right?);
    require_alike(&left, &right)?;
    let right = if is_vector(&right) { right.transpose()? } else { right };
    let result = left.contract(&right, |_, cells, inner| {
        let disjoint = matches!(inner, Inner::Listed(rows) if rows.iter().all(|&row| row == NONE));
        if disjoint && left.cols().has_keys() {
            let example = |labels: &AnyLabels| {
                (semilink_sparse::Labels::count(labels) > 0).then(|| labels.get(0).map(|key| key.to_string())).flatten()
            };
            let help = example(left.cols()).zip(example(right.rows()));
            let help = help.map(|(col, row)| {
                format!("the left one's columns start with {col} and the right one's rows with {row}; is a .T missing?")
            });
            warnings
                .push(Error::bad_value("the operands share no inner key, so the product is empty").with_any_help(help));
        }
        kernel(&left, cells, inner)
    })?;
    Ok(if matches!(result.cols(), AnyLabels::Absent) { result.transpose()? } else { result })
}

fn is_dense(array: &AnyArray) -> bool {
    matches!(array, AnyArray::Dense(_))
}

/// `left ⊕.⊗ right`. It is a tensor if either operand is, and a scalar for two vectors.
pub fn product(kind: SemiringKind, left: Value, right: Value, warnings: &mut Vec<Error>) -> Result<Value> {
    let (kind, operands) = without_pairs(kind, [left, right])?;
    if let [AnyArray::Dense(left), AnyArray::Dense(right)] = &operands {
        let [left, right] = in_working_type(kind, [left, right])?;
        return with_semiring!(kind, left.dtype(), |ring, T| {
            Ok(AnyTensor::from(contract::matmul(&left.to_typed::<T>()?, &right.to_typed::<T>()?, &ring, None)?).into())
        });
    }
    let any_dense = operands.iter().any(is_dense);
    let result =
        contract_sparse(operands, warnings, |left, right, inner| multiply_cells(kind, left.cells(), right, inner))?;
    match (result.shape().is_empty(), result.cells().value_type()) {
        (true, _) if result.pattern().nnz() == 1 => Ok(result.cells().item(0).into()),
        (true, ValueType::Set) => Ok(Item::Set(Set::empty()).into()),
        (true, ValueType::Text) => Ok(Value::None),
        (false, _) if !any_dense => Ok(Value::Sparse(result)),
        _ => Ok(to_dense(&result, zero(kind, result.cells().number_vector(kind)?.dtype())?)?.into()),
    }
}

/// For each entry of the product, the inner key or position whose term wins.
pub(crate) fn via(kind: SemiringKind, left: Value, right: Value, warnings: &mut Vec<Error>) -> Result<Value> {
    let (kind, operands) = without_pairs(kind, [left, right])?;
    let both_dense = operands.iter().all(is_dense);
    let result = contract_sparse(operands, warnings, |left, right, inner| {
        labels_as_values(&winners(kind, left.cells(), right, inner)?, left.cols())
    })?;
    let cells = result.shape().into_iter().fold(1, u64::saturating_mul);
    match result.shape().len() {
        rank if (rank == 0 || both_dense) && cells != result.pattern().nnz() as u64 => {
            Err(semilink_algebra::Error::empty("winner").into())
        }
        0 => Ok(result.cells().item(0).into()),
        _ if both_dense => Ok(to_dense(&result, Scalar::I64(0))?.into()),
        _ => Ok(Value::Sparse(result)),
    }
}
