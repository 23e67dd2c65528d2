//! Element-wise expressions built at run time.
//!
//! A [`Formula`] is checked as it is built and computed only when it is evaluated or reduced. It
//! then runs the loops of the typed expressions, one operator at a time, over blocks in the L1 cache.
//! One that has a [`Remote`] tensor among its operands is computed on that tensor's device instead.

mod arithmetic;
mod compile;
mod kernels;
mod machine;
mod operators;
mod reduce;
mod remote;

use std::sync::{Arc, OnceLock};

use compile::Compiled;
pub use kernels::Opcode;
pub use operators::{BinaryKind, ReduceKind, UnaryKind};
pub use reduce::Folding;
pub use remote::{Node, Remote};
use semilink_algebra::Result;

use crate::{AnyTensor, DType, Dims, Scalar, broadcast_shapes, fuse, with_dtype, with_tensor};

/// The most operators and operands fused into one pass. It also bounds every recursion here.
const MOST_TERMS: usize = 48;

/// The most tensors of at least [`LARGE`] cells that a formula alone keeps alive, as a running total
/// would keep its chunks.
const MOST_ORPHANS: usize = 3;
const LARGE: usize = 1 << 18;

/// An element-wise expression over tensors, typed at run time. Cloning it is cheap.
#[derive(Clone)]
pub struct Formula(Arc<Term>);

struct Term {
    dtype: DType,
    shape: Dims,
    /// The operator and its operands; `None` for a tensor.
    operation: Option<(Opcode, Vec<Formula>)>,
    /// The terms in this tree, counting a shared one each time.
    terms: usize,
    /// Set from the start for a tensor, and otherwise once a shared formula has been evaluated.
    value: OnceLock<AnyTensor>,
    /// `None` unless it is on a device. There this takes the place of `value`.
    remote: Option<OnceLock<Arc<dyn Remote>>>,
}

impl From<AnyTensor> for Formula {
    fn from(tensor: AnyTensor) -> Self {
        let (dtype, shape) = (tensor.dtype(), Dims::from_slice(tensor.shape()));
        Self(Arc::new(Term { dtype, shape, operation: None, terms: 1, value: tensor.into(), remote: None }))
    }
}

impl From<Scalar> for Formula {
    fn from(value: Scalar) -> Self {
        AnyTensor::from(value).into()
    }
}

impl Formula {
    /// The type of its values.
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// Its values, if it is a tensor or has been evaluated.
    pub fn value(&self) -> Option<&AnyTensor> {
        self.0.value.get()
    }

    /// Lets go of the operands, if it has been evaluated.
    pub fn drop_operands(&mut self) {
        match (self.node(), &self.0.operation) {
            (Node::Host(value), Some(_)) => *self = value.clone().into(),
            (Node::Remote(value), Some(_)) => *self = value.clone().into(),
            _ => {}
        }
    }

    /// Converts each value, as [`Number::cast`](semilink_algebra::Number::cast) does.
    pub fn cast(self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() { Ok(self) } else { Self::apply(Opcode::Cast(dtype), dtype, vec![self]) }
    }

    /// Applies an operator to each value.
    pub fn unary(self, kind: UnaryKind) -> Result<Self> {
        if kind.keeps(self.dtype()) {
            return Ok(self);
        }
        let (operand, result) = kind.types(self.dtype())?;
        Self::apply(Opcode::Unary(kind), result, vec![self.cast(operand)?])
    }

    /// Applies an operator to each pair of values, with NumPy's broadcasting and promotion.
    pub fn binary(self, kind: BinaryKind, other: Self) -> Result<Self> {
        let (operand, result) = kind.types(self.dtype().promote(other.dtype()))?;
        let (left, right) = (self.cast(operand)?, other.cast(operand)?);
        match kind.mirrored() {
            Some(mirrored) => {
                broadcast_shapes(left.shape(), right.shape())?;
                Self::apply(Opcode::Binary(mirrored), result, vec![right, left])
            }
            None => Self::apply(Opcode::Binary(kind), result, vec![left, right]),
        }
    }

    /// `chosen` where this is not zero, and otherwise `other`, with broadcasting and promotion.
    pub fn choose(self, chosen: Self, other: Self) -> Result<Self> {
        let dtype = chosen.dtype().promote(other.dtype());
        Self::apply(Opcode::Choose, dtype, vec![chosen.cast(dtype)?, other.cast(dtype)?, self.cast(DType::Bool)?])
    }

    fn apply(opcode: Opcode, dtype: DType, operands: Vec<Self>) -> Result<Self> {
        let shape =
            operands.iter().try_fold(Dims::new(), |shape, operand| broadcast_shapes(&shape, operand.shape()))?;
        let cells = |shape: &[usize]| shape.iter().product::<usize>();
        let too_long = operands.iter().map(|operand| operand.0.terms).sum::<usize>() >= MOST_TERMS;
        let settle = |operand: Self| {
            // Fused, an operand that is broadcast would be computed again for each repeat.
            let hoards = || cells(&shape) >= LARGE && operand.orphans() > MOST_ORPHANS;
            let settle = too_long || hoards() || cells(operand.shape()) < cells(&shape) || operand.layout().is_some();
            if settle && operand.0.operation.is_some() { operand.settled() } else { Ok(operand) }
        };
        let operands = operands.into_iter().map(settle).collect::<Result<Vec<_>>>()?;
        let terms = 1 + operands.iter().map(|operand| operand.0.terms).sum::<usize>();
        let (value, remote) = (OnceLock::new(), operands.iter().any(Self::is_remote).then(OnceLock::new));
        Ok(Self(Arc::new(Term { dtype, shape, operation: Some((opcode, operands)), terms, value, remote })))
    }

    fn orphans(&self) -> usize {
        match (&self.0.operation, self.value()) {
            (Some((_, operands)), _) => operands.iter().map(Self::orphans).sum(),
            (None, tensor) => {
                let is_orphan = |tensor: &AnyTensor| {
                    tensor.buffer_len() >= LARGE
                        && with_tensor!(tensor, tensor => Arc::strong_count(tensor.buffer())) == 1
                };
                usize::from(Arc::strong_count(&self.0) == 1 && tensor.is_some_and(is_orphan))
            }
        }
    }

    /// The values, in one pass. The other clones of this formula get them too. Those on a device are fetched.
    pub fn evaluate(self) -> Result<AnyTensor> {
        if self.is_remote() {
            return self.computed_remotely()?.fetch();
        }
        if let Some(value) = self.0.value.get() {
            return Ok(value.clone());
        }
        let (compiled, dtype) = (Compiled::new(&self), self.dtype());
        // Letting go of the last clone lets the result take over an operand's buffer.
        let shared = (Arc::strong_count(&self.0) > 1).then_some(self);
        let value: AnyTensor = with_dtype!(dtype, T => fuse::evaluate(compiled.typed::<T>(), None)?.into());
        Ok(match shared {
            Some(formula) => formula.0.value.get_or_init(|| value).clone(),
            None => value,
        })
    }
}
