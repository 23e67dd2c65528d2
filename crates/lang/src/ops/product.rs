//! The product and `via`, for every kind of array and value.

use semilink_algebra::semiring::*;
use semilink_algebra::{Extended, Set};
use semilink_gpu::Device;
use semilink_graph::Closing;
use semilink_io::{AnyArray, AnyCells, AnyLabels, AnySparse, Item, Label, Text, ValueType};
use semilink_program::formula::{BinaryKind, Formula};
use semilink_program::{AnyTensor, DType, Scalar, contract, with_dtype};
use semilink_sparse::csr::{Meeting, NONE};
use semilink_sparse::{Csr, Labels, Mask, Wanted};

use super::convert::{is_vector, labels_as_values, pattern_of, require_alike, to_dense, to_entries};
use super::graph::{Graph, real_type};
use super::{SemiringKind, Update};
use crate::{Error, Result, Value, device};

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

pub(super) use {with_selective, with_semiring};

pub(super) fn undefined(kind: SemiringKind, types: impl std::fmt::Display) -> Error {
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
        AnyArray::Sparse(array) => Result::Ok(AnyArray::Sparse(array.with_cells(pattern_of(array.pattern()))?)),
        dense => Ok(AnyArray::Dense(all_true(&dense.shape())?)),
    });
    Ok((kind, [left?, right?]))
}

pub(crate) fn all_true(shape: &[u64]) -> Result<AnyTensor> {
    let truth = AnyTensor::from(Scalar::Bool(true));
    Ok(truth.view(truth.layout().broadcast(&shape.iter().map(|&side| side as usize).collect::<Vec<_>>())?))
}

/// The type in which the semiring works.
pub(crate) fn working_type(kind: SemiringKind, left: DType, right: DType) -> DType {
    match kind {
        SemiringKind::OrAnd | SemiringKind::AnyPair => DType::Bool,
        SemiringKind::PlusPair => DType::I64,
        SemiringKind::MaxMin | SemiringKind::MinMax => left.promote(right),
        _ => left.promote(right).max(DType::I64),
    }
}

/// An operand's numbers in that type, where they are. For a pair semiring they are ones.
pub(crate) fn working_values(kind: SemiringKind, values: Formula, dtype: DType) -> Result<Formula> {
    use SemiringKind::*;
    // An integer type's extreme value is the semiring's zero, and must stay so.
    let extreme: Scalar = match (kind, values.dtype()) {
        (AnyPair | PlusPair, _) => {
            return Ok(Formula::from(Scalar::Bool(true)).cast(dtype)?.viewed(|one| one.broadcast(values.shape()))?);
        }
        (_, given) if given == dtype => return Ok(values),
        (MinPlus | MinTimes, DType::I32) => i32::MAX.into(),
        (MinPlus | MinTimes, DType::I64) => i64::MAX.into(),
        (MaxPlus, DType::I32) => i32::MIN.into(),
        (MaxPlus, DType::I64) => i64::MIN.into(),
        _ if values.is_remote() => return Ok(values.cast(dtype)?),
        _ => return Ok(values.evaluate()?.cast(dtype)?.into()),
    };
    let is_zero = values.clone().binary(BinaryKind::Equal, extreme.into())?;
    Ok(is_zero.choose(zero(kind, dtype)?.into(), values.cast(dtype)?)?)
}

/// The same on the host.
pub(super) fn widened(kind: SemiringKind, values: &AnyTensor, dtype: DType) -> Result<AnyTensor> {
    if values.dtype() == dtype {
        Ok(values.clone())
    } else {
        Ok(working_values(kind, values.clone().into(), dtype)?.evaluate()?)
    }
}

pub(super) fn zero(kind: SemiringKind, dtype: DType) -> Result<Scalar> {
    with_semiring!(kind, dtype, |ring, T| Ok(Semiring::<T>::zero(&ring).into()))
}

pub(super) fn one(kind: SemiringKind, dtype: DType) -> Result<Scalar> {
    with_semiring!(kind, dtype, |ring, T| Ok(Unital::<T>::one(&ring).into()))
}

/// [`contract::labelled`], of tensors that are in the semiring's working type.
pub(super) fn labelled(kind: SemiringKind, [left, right]: [Formula; 2], labels: [&[usize]; 3]) -> Result<Formula> {
    if let Some(gpu) = Device::of(&left).or(Device::of(&right)) {
        return Ok(device::operands(gpu, kind, left.dtype(), [&left, &right])?.labelled(labels)?);
    }
    let (left, right) = (left.evaluate()?, right.evaluate()?);
    with_semiring!(kind, left.dtype(), |ring, T| {
        Ok(AnyTensor::from(contract::labelled(&left.to_typed::<T>()?, &right.to_typed::<T>()?, labels, &ring)?).into())
    })
}

/// The semiring's ⊗ of numbers in its working type, on one pattern.
pub(super) fn multiply_values(kind: SemiringKind, dtype: DType, left: &AnyCells, right: &AnyCells) -> Result<AnyCells> {
    with_semiring!(kind, dtype, |ring, T| {
        Ok(left.numbers::<T>()?.zip(&right.numbers::<T>()?, &|a: T, b: T| Semiring::<T>::mul(&ring, a, b))?.into())
    })
}

/// Both operands' entries in the type in which the semiring works, if they are numbers.
fn working_cells(kind: SemiringKind, left: &AnyCells, right: &AnyCells) -> Result<Option<(DType, [AnyCells; 2])>> {
    let Some((a, b)) = left.value_type().number().zip(right.value_type().number()) else { return Ok(None) };
    let dtype = working_type(kind, a, b);
    let [left, right] = [left, right].map(|cells| match cells.value_type().number() {
        Some(given) if given == dtype => Ok(cells.clone()),
        _ => cells.map_numbers(kind, |values| widened(kind, &values, dtype)),
    });
    Ok(Some((dtype, [left?, right?])))
}

fn extended(text: &Csr<Text>) -> Result<Csr<Extended<Text>>> {
    Ok(text.map(|text| Extended::Value(text.clone()))?)
}

fn undefined_on(kind: SemiringKind, left: &AnyCells, right: &AnyCells) -> Error {
    let (left, right) = (left.value_type(), right.value_type());
    if left == right { undefined(kind, left) } else { undefined(kind, format_args!("{left} and {right}")) }
}

pub(super) fn multiply_cells(
    kind: SemiringKind,
    left: &AnyCells,
    right: &AnyCells,
    meeting: &Meeting,
) -> Result<AnyCells> {
    if let Some((dtype, [a, b])) = working_cells(kind, left, right)? {
        return with_semiring!(kind, dtype, |ring, T| Ok(a
            .numbers::<T>()?
            .product(&b.numbers::<T>()?, meeting, &ring)?
            .into()));
    }
    let text = match (kind, left, right) {
        (SemiringKind::MaxMin, AnyCells::Text(a), AnyCells::Text(b)) => {
            extended(a)?.product_by_terms(&extended(b)?, meeting, &MaxMin)?
        }
        (SemiringKind::MinMax, AnyCells::Text(a), AnyCells::Text(b)) => {
            extended(a)?.product_by_terms(&extended(b)?, meeting, &MinMax)?
        }
        (SemiringKind::UnionIntersect, ..) => {
            return Ok(AnyCells::Sets(left.sets()?.product_by_terms(&right.sets()?, meeting, &UnionIntersect)?));
        }
        _ => return Err(undefined_on(kind, left, right)),
    };
    Ok(AnyCells::Text(text.map(|text| text.clone().value().expect("each entry is one of the operands' values"))?))
}

/// The closure of a graph under a semiring that picks one term, and that semiring's zero.
pub(crate) fn closure(kind: SemiringKind, graph: &Graph) -> Result<(AnyCells, Scalar)> {
    let (kind, weights) = match kind {
        SemiringKind::AnyPair => (SemiringKind::OrAnd, pattern_of(graph.matrix.pattern())),
        _ => (kind, graph.matrix.cells().clone()),
    };
    let given = real_type(&weights)?;
    let dtype = working_type(kind, given, given);
    let weights = weights.map_numbers(kind, |values| widened(kind, &values, dtype))?;
    with_selective!(kind, dtype, |ring, T| {
        let (weights, names) = (weights.numbers::<T>()?, graph.view.names());
        let paths = Closing::with(&ring, |closing| graph.view.edges().closure(&weights, closing, &names))?;
        Ok((paths.into(), zero(kind, dtype)?))
    }, _ => Err(Error::bad_value(format!("a sum under {kind} need never settle, so there is no closure"))
        .with_help(r#"`closure` takes a semiring that picks one term, such as "min.+""#)))
}

fn winners(kind: SemiringKind, left: &AnyCells, right: &AnyCells, meeting: &Meeting) -> Result<Csr<u32>> {
    if matches!(kind, SemiringKind::PlusTimes | SemiringKind::UnionIntersect) {
        return Err(Error::bad_value("no single term wins a sum or a union")
            .with_help(r#"`via` takes a semiring that picks one, such as "min.+""#));
    }
    if let Some((dtype, [a, b])) = working_cells(kind, left, right)? {
        return with_selective!(kind, dtype,
            |ring, T| Ok(a.numbers::<T>()?.via(&b.numbers::<T>()?, meeting, &ring)?),
            _ => Err(undefined(kind, dtype)));
    }
    match (kind, left, right) {
        (SemiringKind::MaxMin, AnyCells::Text(a), AnyCells::Text(b)) => {
            Ok(extended(a)?.via(&extended(b)?, meeting, &MaxMin)?)
        }
        (SemiringKind::MinMax, AnyCells::Text(a), AnyCells::Text(b)) => {
            Ok(extended(a)?.via(&extended(b)?, meeting, &MinMax)?)
        }
        _ => Err(undefined_on(kind, left, right)),
    }
}

/// Two arrays as sparse matrices, of which a vector is a row on the left and a column on the right.
fn as_matrices(operands: [AnyArray; 2]) -> Result<(AnySparse, AnySparse)> {
    let [left, right] = operands.map(|array| to_entries(array.into()));
    let (left, right) = (left?, right?);
    require_alike(&left, &right)?;
    Ok((left, if is_vector(&right) { right.transpose()? } else { right }))
}

/// The result without the axis that a vector on the right lacked, and a warning if the keys made it empty.
fn finished(result: AnySparse, left: &AnySparse, right: &AnySparse, warnings: &mut Vec<Error>) -> Result<AnySparse> {
    if result.pattern().nnz() == 0
        && left.cols().has_keys()
        && left.cols().numbers_in(right.rows())?.is_some_and(|rows| rows.iter().all(|&row| row == NONE))
    {
        let example = |labels: &AnyLabels| (labels.count() > 0).then(|| labels.describe(0)).flatten();
        let help = example(left.cols()).zip(example(right.rows())).map(|(col, row)| {
            format!("the left one's columns start with {col} and the right one's rows with {row}; is a .T missing?")
        });
        warnings.push(Error::bad_value("the operands share no inner key, so the product is empty").with_any_help(help));
    }
    Ok(if matches!(result.cols(), AnyLabels::Absent) { result.transpose()? } else { result })
}

fn is_dense(array: &AnyArray) -> bool {
    matches!(array, AnyArray::Dense(_))
}

/// `left ⊕.⊗ right`. It is a tensor if either operand is, and a scalar for two vectors.
pub fn product(kind: SemiringKind, left: Value, right: Value, warnings: &mut Vec<Error>) -> Result<Value> {
    masked_product(kind, [left, right], Update::default(), warnings)
}

/// Brings a destination and the operands to one type, in which the semiring's zero is one value.
fn widen_with_destination(kind: SemiringKind, operands: &mut [AnyArray; 2], onto: &mut Option<Value>) -> Result<()> {
    let Some(onto) = onto.as_mut().filter(|_| !matches!(kind, SemiringKind::PlusTimes | SemiringKind::OrAnd)) else {
        return Ok(());
    };
    let old = onto.clone().into_array()?;
    let [Some(a), Some(b), Some(c)] = [&operands[0], &operands[1], &old].map(|array| array.value_type().number())
    else {
        return Ok(());
    };
    let dtype = working_type(kind, a.promote(b), c);
    let widen = |array: &AnyArray| match Value::from(array.clone()) {
        _ if array.value_type() == dtype.into() => Ok(array.clone()),
        Value::Sparse(array) => {
            let cells = array.cells().map_numbers(kind, |values| widened(kind, &values, dtype))?;
            Ok(AnyArray::Sparse(array.with_cells(cells)?))
        }
        dense => widened(kind, &dense.into_tensor()?, dtype).map(AnyArray::Dense),
    };
    (*operands, *onto) = ([widen(&operands[0])?, widen(&operands[1])?], widen(&old)?.into());
    Ok(())
}

/// Like [`product`]. Of two tensors under a mask it is sparse.
pub(crate) fn masked_product(
    kind: SemiringKind,
    operands: [Value; 2],
    mut update: Update,
    warnings: &mut Vec<Error>,
) -> Result<Value> {
    if operands.iter().any(device::holds) {
        return device::product(kind, operands, update, warnings);
    }
    if operands.iter().any(|operand| matches!(operand, Value::Stored(_))) {
        return super::stored::product(kind, operands, update.is_plain());
    }
    if operands.iter().any(|operand| matches!(operand, Value::Unbounded(_))) {
        let product = super::link::product(kind, operands)?;
        return if update.is_plain() { Ok(product) } else { update.write(product) };
    }
    let (kind, mut operands) = without_pairs(kind, operands)?;
    widen_with_destination(kind, &mut operands, &mut update.onto)?;
    if let ([AnyArray::Dense(left), AnyArray::Dense(right)], None) = (&operands, &update.mask) {
        let dtype = working_type(kind, left.dtype(), right.dtype());
        let (left, right) = (widened(kind, left, dtype)?, widened(kind, right, dtype)?);
        let product: Result<Value> = with_semiring!(kind, dtype, |ring, T| {
            Ok(AnyTensor::from(contract::matmul(&left.to_typed::<T>()?, &right.to_typed::<T>()?, &ring)?).into())
        });
        return if update.is_plain() { product } else { update.write(product?) };
    }
    let gives_tensor = is_dense(&operands[0]) != is_dense(&operands[1]);
    let (left, right) = as_matrices(operands)?;
    let is_column = matches!(right.cols(), AnyLabels::Absent);
    if !update.is_plain() && is_column && is_vector(&left) {
        return Err(Error::bad_value("the product of two vectors is one value, and so takes no mask or destination"));
    }
    update.mask.iter().try_for_each(|mask| require_alike(&left, mask.places()))?;
    let transposed = update.mask.as_ref().filter(|_| is_column).map(Mask::transpose).transpose()?;
    let wanted =
        Wanted { mask: transposed.as_ref().or(update.mask.as_ref()), fills: gives_tensor && update.is_plain() };
    // ⊗ commutes in every semiring that has a name, so one kernel serves both orders.
    let kernel = |left: &AnyCells, right: &AnyCells, meeting: &Meeting| multiply_cells(kind, left, right, meeting);
    let result = finished(left.multiply(&right, wanted, kernel, kernel)?, &left, &right, warnings)?;
    let zero = || zero(kind, result.cells().number_vector(kind)?.dtype());
    match (result.shape().is_empty(), result.cells().value_type()) {
        (true, _) if result.pattern().nnz() == 1 => Ok(result.cells().item(0).into()),
        (true, ValueType::Set) => Ok(Item::Set(Set::empty()).into()),
        (true, ValueType::Text) => Ok(Value::None),
        (true, _) => Ok(Value::Dense(zero()?.into())),
        (false, _) => {
            let is_wanted = gives_tensor || matches!(update.onto, Some(Value::Dense(_)));
            let fill = is_wanted.then(zero).transpose()?;
            update.finish(result, fill)
        }
    }
}

/// For each entry of the product, the inner key or position whose term wins.
pub(crate) fn via(kind: SemiringKind, left: Value, right: Value, warnings: &mut Vec<Error>) -> Result<Value> {
    let (kind, operands) = without_pairs(kind, [left, right])?;
    let both_dense = operands.iter().all(is_dense);
    let (left, right) = as_matrices(operands)?;
    let result = left
        .contract(&right, Wanted::ALL, |a, b, meeting| labels_as_values(&winners(kind, a, b, meeting)?, left.cols()))?;
    let result = finished(result, &left, &right, warnings)?;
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

/// For each entry of the product, the set of the inner keys or positions that give it a term, as text.
pub(crate) fn via_all(left: Value, right: Value, warnings: &mut Vec<Error>) -> Result<Value> {
    let (left, right) = as_matrices([left.into_array()?, right.into_array()?])?;
    let text =
        |label: Label<'_>| if let Label::Text(text) = label { Text::from(text) } else { label.to_string().into() };
    let inner: Vec<_> = (0..left.cols().count()).filter_map(|k| left.cols().get(k)).map(text).collect();
    let sets = left.contributors(&right, &|k| inner[k].clone())?;
    let result = finished(sets.with_cells(AnyCells::Sets(sets.cells().clone()))?, &left, &right, warnings)?;
    Ok(match (result.shape().is_empty(), result.pattern().nnz()) {
        (true, 0) => Value::Set(Set::empty()),
        (true, _) => result.cells().item(0).into(),
        _ => Value::Sparse(result),
    })
}
