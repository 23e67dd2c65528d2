//! Tensors on a device, as the operands of formulas.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use semilink_algebra::Result;

use super::{Folding, Formula, Opcode, Term};
use crate::reduce::Along;
use crate::{AnyTensor, DType, Dims, Layout, Order};

/// A tensor in the memory of a device.
pub trait Remote: Any + Send + Sync {
    /// The type of its values.
    fn dtype(&self) -> DType;
    /// Where its cells lie in its buffer.
    fn layout(&self) -> &Layout;
    /// The same buffer through another layout.
    fn view(&self, layout: Layout) -> Arc<dyn Remote>;
    /// A copy on the host.
    fn fetch(&self) -> Result<AnyTensor>;
    /// Any formula's values, in a new row-major tensor on the same device.
    fn compute(&self, formula: &Formula) -> Result<Arc<dyn Remote>>;
    /// [`Formula::fold`], on the same device.
    fn fold(&self, formula: &Formula, folding: Folding, along: Along<'_>) -> Result<Formula>;
    /// Waits until the device has done all that it was given.
    fn wait(&self) -> Result<()>;
}

/// The top of a formula.
pub enum Node<'a> {
    /// Its values are known.
    Host(&'a AnyTensor),
    /// They are known, on a device.
    Remote(&'a Arc<dyn Remote>),
    /// They are yet to be computed.
    Apply(Opcode, &'a [Formula]),
}

impl From<Arc<dyn Remote>> for Formula {
    fn from(tensor: Arc<dyn Remote>) -> Self {
        let (dtype, shape, value) = (tensor.dtype(), Dims::from_slice(tensor.layout().shape()), OnceLock::new());
        Self(Arc::new(Term { dtype, shape, operation: None, terms: 1, value, remote: Some(tensor.into()) }))
    }
}

impl Formula {
    /// Whether any of its tensors is on a device.
    #[inline]
    pub fn is_remote(&self) -> bool {
        self.0.remote.is_some()
    }

    /// Its top.
    pub fn node(&self) -> Node<'_> {
        match (self.value(), self.0.remote.as_ref().and_then(OnceLock::get), &self.0.operation) {
            (Some(tensor), ..) => Node::Host(tensor),
            (_, Some(tensor), _) => Node::Remote(tensor),
            (.., Some((opcode, operands))) => Node::Apply(*opcode, operands),
            _ => unreachable!("a term without an operator is a tensor"),
        }
    }

    /// One of its tensors that are on a device.
    pub fn remote(&self) -> Option<&Arc<dyn Remote>> {
        self.0.remote.as_ref()?.get().or_else(|| self.0.operation.as_ref()?.1.iter().find_map(Self::remote))
    }

    /// The layout of its values, if they have been computed.
    pub fn layout(&self) -> Option<&Layout> {
        match self.node() {
            Node::Host(tensor) => Some(tensor.layout()),
            Node::Remote(tensor) => Some(tensor.layout()),
            Node::Apply(..) => None,
        }
    }

    pub(super) fn computed_remotely(&self) -> Result<Arc<dyn Remote>> {
        let (slot, any) = self.0.remote.as_ref().zip(self.remote()).expect("it is on a device");
        let value = slot.get().cloned().map_or_else(|| any.compute(self), Ok)?;
        Ok(slot.get_or_init(|| value).clone())
    }

    /// Its values, computed where its tensors are.
    pub fn settled(self) -> Result<Self> {
        if self.is_remote() { self.computed_remotely().map(Self::from) } else { self.evaluate().map(Self::from) }
    }

    /// Its values through another layout, wherever they are.
    pub fn viewed(self, layout: impl FnOnce(&Layout) -> Result<Layout>) -> Result<Self> {
        if self.is_remote() {
            let tensor = self.computed_remotely()?;
            return Ok(tensor.view(layout(tensor.layout())?).into());
        }
        let tensor = self.evaluate()?;
        Ok(tensor.view(layout(tensor.layout())?).into())
    }

    /// See [`AnyTensor::reshape`].
    pub fn reshape(self, sides: &[i128], order: Order) -> Result<Self> {
        if !self.is_remote() {
            return self.evaluate()?.reshape(sides, order).map(Self::from);
        }
        let tensor = self.computed_remotely()?;
        let shape = tensor.layout().infer_shape(sides)?;
        if let Some(layout) = tensor.layout().reshaped(&shape, order)? {
            return Ok(tensor.view(layout).into());
        }
        let by_rows = if order == Order::RowMajor { tensor.clone() } else { tensor.view(tensor.layout().transposed()) };
        Ok(tensor.compute(&by_rows.into())?.view(Layout::packed(&shape, order)?).into())
    }
}
