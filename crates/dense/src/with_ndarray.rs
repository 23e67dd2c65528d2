//! Conversions to and from the `ndarray` crate.

use std::sync::Arc;

use ndarray::{Array, ArrayD, ArrayView, ArrayViewD, Dimension, IxDyn, ShapeBuilder};
use semilink_program::{Layout, Strided};

use crate::Tensor;

const SAME_LIMITS: &str = "both crates put the same limits on shapes and strides";

/// Takes over the array's memory, however it lies, without a copy.
impl<T, D: Dimension> From<Array<T, D>> for Tensor<T> {
    fn from(array: Array<T, D>) -> Self {
        let (layout, _) = Layout::spanning(array.shape(), array.strides()).expect(SAME_LIMITS);
        let (values, first) = array.into_raw_vec_and_offset();
        Self(Strided::new(Arc::new(values.into()), layout.with_offset(first.unwrap_or(0))))
    }
}

/// A copy, since a tensor owns its values.
impl<T: Clone, D: Dimension> From<ArrayView<'_, T, D>> for Tensor<T> {
    fn from(view: ArrayView<'_, T, D>) -> Self {
        view.to_owned().into()
    }
}

/// A view of the tensor's own memory, however it lies, without a copy.
impl<'a, T> From<&'a Tensor<T>> for ArrayViewD<'a, T> {
    fn from(tensor: &'a Tensor<T>) -> Self {
        let (layout, shape) = (tensor.0.layout(), IxDyn(tensor.shape()));
        if tensor.is_empty() {
            return Self::from_shape(shape, &[]).expect(SAME_LIMITS);
        }
        // `ndarray` takes memory from the lowest cell on, and negative strides as unsigned ones.
        let (from_lowest, _) = Layout::spanning(layout.shape(), layout.strides()).expect(SAME_LIMITS);
        let strides: Vec<_> = layout.strides().iter().map(|stride| stride.cast_unsigned()).collect();
        let values = &tensor.0.buffer()[layout.offset() - from_lowest.offset()..];
        Self::from_shape(shape.strides(IxDyn(&strides)), values).expect(SAME_LIMITS)
    }
}

/// A copy, since a tensor's memory is shared and is not a `Vec`'s.
impl<T: Clone> From<Tensor<T>> for ArrayD<T> {
    fn from(tensor: Tensor<T>) -> Self {
        ArrayViewD::from(&tensor).to_owned()
    }
}
