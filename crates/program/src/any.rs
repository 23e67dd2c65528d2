//! A tensor whose number type is known only at run time.

use semilink_algebra::Result;

use crate::{C128, DType, Layout, Order, Region, Scalar, Strided, Typed, with_dtype};

/// A tensor of one of the [`DType`]s.
#[derive(Clone)]
#[allow(missing_docs, reason = "one variant per `DType`")]
pub enum AnyTensor {
    Bool(Strided<bool>),
    I32(Strided<i32>),
    I64(Strided<i64>),
    F32(Strided<f32>),
    F64(Strided<f64>),
    C128(Strided<C128>),
}

/// Evaluates `$body` with `$typed` bound to the [`Strided`] inside an [`AnyTensor`].
#[macro_export]
macro_rules! with_tensor {
    ($tensor:expr, $typed:ident => $body:expr) => {
        match $tensor {
            $crate::AnyTensor::Bool($typed) => $body,
            $crate::AnyTensor::I32($typed) => $body,
            $crate::AnyTensor::I64($typed) => $body,
            $crate::AnyTensor::F32($typed) => $body,
            $crate::AnyTensor::F64($typed) => $body,
            $crate::AnyTensor::C128($typed) => $body,
        }
    };
}

impl<T: Typed> From<Strided<T>> for AnyTensor {
    fn from(tensor: Strided<T>) -> Self {
        T::erase(tensor)
    }
}

impl From<Scalar> for AnyTensor {
    fn from(value: Scalar) -> Self {
        with_dtype!(value.dtype(), T => Strided::scalar(value.cast::<T>()).into())
    }
}

impl AnyTensor {
    /// The type of the cells.
    pub fn dtype(&self) -> DType {
        fn of<T: Typed>(_: &Strided<T>) -> DType {
            T::DTYPE
        }
        with_tensor!(self, tensor => of(tensor))
    }

    /// Where each cell lies.
    pub fn layout(&self) -> &Layout {
        with_tensor!(self, tensor => tensor.layout())
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout().shape()
    }

    /// The same buffer through another layout.
    #[must_use]
    pub fn view(&self, layout: Layout) -> Self {
        with_tensor!(self, tensor => tensor.view(layout).into())
    }

    /// The value at a place in the buffer, as [`Layout::places`] and [`Layout::locate`] give them.
    pub fn at(&self, place: usize) -> Scalar {
        with_tensor!(self, tensor => tensor.buffer()[place].into())
    }

    /// The cells in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> {
        self.layout().places().map(|place| self.at(place))
    }

    /// The value of a tensor of rank 0.
    pub fn as_scalar(&self) -> Option<Scalar> {
        self.shape().is_empty().then(|| self.at(self.layout().offset()))
    }

    /// See [`Strided::to_packed`].
    pub fn to_packed(&self, order: Order) -> Result<Self> {
        with_tensor!(self, tensor => tensor.to_packed(order).map(Self::from))
    }

    /// See [`Strided::copied`].
    pub fn copied(&self) -> Result<Self> {
        with_tensor!(self, tensor => tensor.copied().map(Self::from))
    }

    /// The number of values in the buffer, of which the cells may be only some.
    pub fn buffer_len(&self) -> usize {
        with_tensor!(self, tensor => tensor.buffer().len())
    }

    /// Whether the cells belong to somebody else, who may change them between operations.
    pub fn is_borrowed(&self) -> bool {
        with_tensor!(self, tensor => tensor.buffer().is_borrowed())
    }

    /// See [`Strided::reshape`].
    pub fn reshape(&self, sides: &[i128], order: Order) -> Result<Self> {
        with_tensor!(self, tensor => tensor.reshape(sides, order).map(Self::from))
    }

    /// See [`Strided::take`].
    pub fn take(&self, axis: usize, positions: &[i128]) -> Result<Self> {
        with_tensor!(self, tensor => tensor.take(axis, positions).map(Self::from))
    }

    /// See [`Strided::scatter`]. The values are converted to this tensor's type.
    pub fn scatter(&mut self, region: &Region, values: &Self) -> Result<()> {
        with_tensor!(self, tensor => tensor.scatter(region, &values.to_typed()?))
    }

    /// The cells converted to `dtype`.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        crate::formula::Formula::from(self.clone()).cast(dtype)?.evaluate()
    }

    /// The cells converted to `T`.
    pub fn to_typed<T: Typed>(&self) -> Result<Strided<T>> {
        Ok(T::restore(&self.cast(T::DTYPE)?).expect("it has just been cast").clone())
    }

    /// Whether both are the same view of the same buffer.
    pub(crate) fn is_same_view(&self, other: &Self) -> bool {
        let address = |tensor: &Self| with_tensor!(tensor, tensor => std::sync::Arc::as_ptr(tensor.buffer()).addr());
        address(self) == address(other) && self.layout() == other.layout()
    }
}
