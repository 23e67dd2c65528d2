//! Element-wise operators on a [`DeviceTensor`].

use std::ops;

use semilink_algebra::{Float, Real, Result};
use semilink_dense::algebra::OrPanic;
use semilink_dense::twins;
use semilink_program::formula::{BinaryKind, Formula, UnaryKind};

use super::{DeviceTensor, DeviceValue};

/// The right operand of an element-wise operator: a tensor on the device, a reference to one, or a number.
pub trait DeviceOperand<T>: sealed::Operand<T> {}

mod sealed {
    pub trait Operand<T> {
        fn formula(self) -> super::Formula;
    }
}

macro_rules! operands {
    ($($operand:ty => |$this:ident| $formula:expr;)*) => {$(
        impl<T: DeviceValue> DeviceOperand<T> for $operand {}

        impl<T: DeviceValue> sealed::Operand<T> for $operand {
            fn formula($this) -> Formula { $formula }
        }
    )*};
}

operands! {
    T => |self| Into::<semilink_program::Scalar>::into(self).into();
    DeviceTensor<T> => |self| self.0;
    &DeviceTensor<T> => |self| self.0.clone();
}

macro_rules! unary {
    ($bound:ident: $($name:ident $kind:ident),*) => {$(
        #[doc = concat!("`", stringify!($name), "` of each value.")]
        #[must_use]
        pub fn $name(&self) -> Self where T: $bound {
            Self::new(self.0.clone().unary(UnaryKind::$kind).or_panic())
        }
    )*};
}

macro_rules! binary {
    ($($doc:literal $name:ident $try:ident $kind:ident $output:ty;)*) => {twins! {$(
        #[doc = $doc]
        try $try, "Fails unless the shapes broadcast.";
        fn $name(&self, other: impl DeviceOperand<T>) -> DeviceTensor<$output> { self.binary(BinaryKind::$kind, other) }
    )*}};
}

impl<T: DeviceValue> DeviceTensor<T> {
    fn binary<U>(&self, kind: BinaryKind, other: impl DeviceOperand<T>) -> Result<DeviceTensor<U>> {
        self.0.clone().binary(kind, other.formula()).map(DeviceTensor::new)
    }

    /// Each value converted as `as` converts it.
    #[must_use]
    pub fn cast<U: DeviceValue>(&self) -> DeviceTensor<U> {
        DeviceTensor::new(self.0.clone().cast(U::DTYPE).or_panic())
    }

    unary!(Real: abs Abs, relu Relu);
    unary!(Float: sqrt Sqrt, exp Exp, log Log, tanh Tanh, sigmoid Sigmoid, sin Sin, cos Cos, floor Floor, ceil Ceil, round Round);

    binary! {
        "The lesser of each pair: NaN if either is." minimum try_minimum Minimum T;
        "The greater of each pair: NaN if either is." maximum try_maximum Maximum T;
        "Whether each value equals the other's." equal try_equal Equal bool;
        "Whether each value is below the other's." less try_less Less bool;
        "Whether each value is above the other's." greater try_greater Greater bool;
    }
}

macro_rules! infix {
    ($($trait:ident $method:ident $try:ident $kind:ident $output:ty;)*) => {$(
        impl<T: DeviceValue> DeviceTensor<T> {
            #[doc = concat!("Like the operator of [`ops::", stringify!($trait), "`], which panics if the shapes do not broadcast.")]
            pub fn $try(&self, other: impl DeviceOperand<T>) -> Result<DeviceTensor<$output>> {
                self.binary(BinaryKind::$kind, other)
            }
        }

        infix!(@for DeviceTensor<T>, $trait $method $try $output);
        infix!(@for &DeviceTensor<T>, $trait $method $try $output);
    )*};
    (@for $left:ty, $trait:ident $method:ident $try:ident $output:ty) => {
        impl<T: DeviceValue, O: DeviceOperand<T>> ops::$trait<O> for $left {
            type Output = DeviceTensor<$output>;

            #[track_caller]
            fn $method(self, other: O) -> Self::Output {
                self.$try(other).or_panic()
            }
        }
    };
}

infix! {
    Add add try_add Add T;
    Sub sub try_sub Subtract T;
    Mul mul try_mul Multiply T;
    Div div try_div Divide T::Quotient;
}
