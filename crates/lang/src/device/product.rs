//! Products on the GPU.

use semilink_algebra::Error as ArrayError;
use semilink_gpu::contract::Operands;
use semilink_gpu::{Device, RingKind};
use semilink_io::AnySparse;
use semilink_program::DType;
use semilink_program::formula::Formula;

use super::{Resident, is_real_tensor, on_host};
use crate::ops::convert::{has_keys, is_vector};
use crate::ops::{self, SemiringKind, Update, working_type, working_values};
use crate::{Result, Value};

/// A pair semiring is another one, on ones.
fn ring(kind: SemiringKind) -> Option<RingKind> {
    Some(match kind {
        SemiringKind::PlusTimes | SemiringKind::PlusPair => RingKind::PlusTimes,
        SemiringKind::MinPlus => RingKind::MinPlus,
        SemiringKind::MaxPlus => RingKind::MaxPlus,
        SemiringKind::MinTimes => RingKind::MinTimes,
        SemiringKind::MaxTimes => RingKind::MaxTimes,
        SemiringKind::MaxMin => RingKind::MaxMin,
        SemiringKind::MinMax => RingKind::MinMax,
        SemiringKind::OrAnd | SemiringKind::AnyPair => RingKind::OrAnd,
        SemiringKind::UnionIntersect => return None,
    })
}

/// Two tensors as the operands of a contraction in `dtype`.
pub(crate) fn operands<'a>(
    device: &'a Device,
    kind: SemiringKind,
    dtype: DType,
    given: [&Formula; 2],
) -> Result<Operands<'a>> {
    let ring = ring(kind).ok_or_else(|| ArrayError::undefined(kind, dtype))?;
    let [left, right] = given.map(|tensor| working_values(kind, device.receive(tensor.clone())?, dtype));
    Ok(Operands::new(device, ring, [&left?, &right?])?)
}

/// A matrix of real numbers that is indexed by position.
fn as_matrix(value: &Value) -> Option<(&AnySparse, DType)> {
    let array = match value {
        Value::Sparse(array) => array,
        Value::Resident(array) => array.on_host(),
        _ => return None,
    };
    let dtype = array.cells().value_type().number().filter(|&dtype| dtype != DType::C128)?;
    (!has_keys(array) && !is_vector(array)).then_some((array, dtype))
}

/// The product of two arrays, of which one at least is on the GPU.
pub(crate) fn product(
    kind: SemiringKind,
    pair: [Value; 2],
    update: Update,
    warnings: &mut Vec<crate::Error>,
) -> Result<Value> {
    let are_tensors = pair.each_ref().map(is_real_tensor);
    let is_flat = |dense: &Value| dense.clone().into_formula().is_ok_and(|dense| matches!(dense.shape().len(), 1 | 2));
    let matrix =
        (0..2).find(|&side| as_matrix(&pair[side]).is_some() && are_tensors[1 - side] && is_flat(&pair[1 - side]));
    match (ring(kind).filter(|_| update.is_plain()), matrix) {
        (Some(_), _) if are_tensors == [true; 2] => {
            let [left, right] = pair.map(Value::into_formula);
            let (left, right) = (left?, right?);
            let device = Device::of(&left).or(Device::of(&right)).expect("one is on it");
            let dtype = working_type(kind, left.dtype(), right.dtype());
            Ok(Value::Dense(operands(device, kind, dtype, [&left, &right])?.matmul()?))
        }
        (Some(ring), Some(side)) => {
            let ((array, own), dense) =
                (as_matrix(&pair[side]).expect("it was found"), pair[1 - side].clone().into_formula()?);
            let sparse = match &pair[side] {
                Value::Resident(sparse) => sparse.clone(),
                _ => Resident::new(Device::of(&dense).expect("one is on it").clone(), array.clone())?,
            };
            let dtype = working_type(kind, own, dense.dtype());
            let dense = working_values(kind, sparse.device.receive(dense)?, dtype)?;
            Ok(Value::Dense(match side {
                0 => sparse.matrix(kind, dtype)?.times(ring, &dense)?,
                _ => sparse.transpose()?.matrix(kind, dtype)?.after(ring, &dense)?,
            }))
        }
        _ => on_host("this product", pair.into(), |pair| {
            ops::masked_product(kind, [pair[0].clone(), pair[1].clone()], update, warnings)
        }),
    }
}
