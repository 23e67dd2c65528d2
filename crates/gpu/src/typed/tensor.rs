//! A dense array on a device: its views, reductions and products.

use std::fmt;
use std::marker::PhantomData;

use semilink_algebra::{Float, Result, Semiring};
use semilink_dense::{Axes, ConvOptions, Epilogue, Tensor, twins};
use semilink_program::formula::{Folding, Formula, ReduceKind};
use semilink_program::reduce::Along;
use semilink_program::{Order, Position};

use super::{DeviceSemiring, DeviceValue, ToDevice};
use crate::Device;
use crate::contract::Operands;

/// A tensor in a device's memory. It never changes, and its clones share that memory.
///
/// Element-wise operators are deferred: a whole expression runs as one kernel when its values are needed, and a
/// reduction of it stores none of them. Other methods start their kernels and may return before those end. They have
/// the meaning that they have on a `Tensor`, except that a total is a tensor without axes, and stays on the device.
/// Each also fails if the device has no room, or lacks the type of the result.
#[derive(Clone)]
pub struct DeviceTensor<T>(pub(super) Formula, PhantomData<T>);

impl<T: DeviceValue> ToDevice for Tensor<T> {
    type Output = DeviceTensor<T>;

    fn to_device(&self, device: &Device) -> Result<DeviceTensor<T>> {
        device.receive(T::erase(self.as_strided().clone()).into()).map(DeviceTensor::new)
    }
}

impl<T> fmt::Debug for DeviceTensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceTensor").field("shape", &self.0.shape()).finish_non_exhaustive()
    }
}

impl<T> DeviceTensor<T> {
    pub(super) fn new(formula: Formula) -> Self {
        Self(formula, PhantomData)
    }

    fn fold<U>(&self, folding: Folding, along: Along<'_>) -> Result<DeviceTensor<U>> {
        self.0.fold(folding, along).map(DeviceTensor::new)
    }
}

macro_rules! reductions {
    ($($what:literal $total:ident $try_total:ident $axis:ident $try_axis:ident $output:ty = $folding:expr;)*) => {$(
        twins! {
            #[doc = $what]
            try $try_total, "Fails if an integer result does not fit.";
            fn $total(&self) -> DeviceTensor<$output> { self.fold($folding, Along::ALL) }

            #[doc = $what]
            /// It is of each line along some axes.
            try $try_axis, "Fails on an axis that it lacks, or if an integer result does not fit.";
            fn $axis(&self, axes: impl Into<Axes>) -> DeviceTensor<$output> { self.fold($folding, axes.into().along()) }
        }
    )*};
}

impl<T: DeviceValue> DeviceTensor<T> {
    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// Where it is.
    pub fn device(&self) -> &Device {
        Device::of(&self.0).expect("it is on one")
    }

    /// A copy on the host, once it has been computed.
    pub fn to_host(&self) -> Result<Tensor<T>> {
        Ok(Tensor::from_strided(self.0.clone().evaluate()?.to_typed()?))
    }

    reductions! {
        "The sum: 0 of no values." sum try_sum sum_axis try_sum_axis T::Wide = Folding::Reduce(ReduceKind::Sum);
        "The product: 1 of no values." prod try_prod prod_axis try_prod_axis T::Wide = Folding::Reduce(ReduceKind::Prod);
        "The least value: NaN if any is, and 0 of none." min try_min min_axis try_min_axis T = Folding::Reduce(ReduceKind::Min);
        "The greatest value: NaN if any is, and 0 of none." max try_max max_axis try_max_axis T = Folding::Reduce(ReduceKind::Max);
        "The mean: NaN of no values." mean try_mean mean_axis try_mean_axis T::Quotient = Folding::Mean;
    }

    twins! {
        /// Computes a deferred expression, so that each use does not.
        try try_eval, "Fails if the operands are on different devices.";
        fn eval(&self) -> Self { self.0.clone().settled().map(Self::new) }

        /// The same values with the axes in reverse.
        try try_transpose, "Fails if an expression cannot be computed.";
        fn transpose(&self) -> Self { self.0.clone().viewed(|layout| Ok(layout.transposed())).map(Self::new) }

        /// The same values, by rows, in another shape. One side may be −1.
        try try_reshape, "Fails unless it has as many cells.";
        fn reshape[P: Position](&self, shape: impl AsRef<[P]>) -> Self {
            let sides = Vec::from_iter(shape.as_ref().iter().map(|side| side.signed()));
            self.0.clone().reshape(&sides, Order::RowMajor).map(Self::new)
        }

        /// `eˣ / Σ eˣ`, over all the values.
        try try_softmax, "Fails if the device does.";
        fn softmax(&self) -> Self where [T: Float] { self.fold(Folding::Softmax, Along::ALL) }

        /// The same for each line along some axes.
        try try_softmax_axis, "Fails on an axis that it lacks.";
        fn softmax_axis(&self, axes: impl Into<Axes>) -> Self where [T: Float] { self.fold(Folding::Softmax, axes.into().along()) }

        /// The product of two vectors, matrices or stacks of matrices. Cast integers to `i64` first.
        try try_matmul, "Fails if the shapes do not fit together.";
        fn matmul[S: DeviceSemiring + Semiring<T, Output = T>](&self, other: &Self, _semiring: S) -> Self {
            Operands::new(self.device(), S::KIND, [&self.0, &other.0])?.matmul().map(Self::new)
        }

        /// The convolution of a batch of images, or of one image, with OIHW weights.
        try try_conv2d, "Fails if the shapes and options do not fit together.";
        fn conv2d[S: DeviceSemiring + Semiring<T, Output = T>](&self, weights: &Self, options: &ConvOptions, _semiring: S) -> Self {
            let program = options.describe(self.shape(), weights.shape(), Epilogue::<T>::new().shapes())?;
            Operands::new(self.device(), S::KIND, [&self.0, &weights.0])?.run(&program, &[], None).map(Self::new)
        }
    }
}
