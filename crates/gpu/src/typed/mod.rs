//! The arrays on a device that Rust callers see.

mod operators;
mod sparse;
mod tensor;

pub use operators::DeviceOperand;
use semilink_algebra::{Result, semiring};
use semilink_program::Typed;
pub use sparse::{DeviceGraph, DeviceNetwork, DeviceSparse};
pub use tensor::DeviceTensor;

use crate::{Device, RingKind};

/// What can be copied to a [`Device`].
pub trait ToDevice {
    /// What it is there.
    type Output;

    /// Fails if the device lacks the type of the values, or has no room.
    fn to_device(&self, device: &Device) -> Result<Self::Output>;
}

mod sealed {
    pub trait Value: super::Typed {}

    pub trait Ring {
        const KIND: super::RingKind;
    }
}

/// The type of values on a device: `bool`, `i32` and `f32`, and `i64` and `f64` if its adapter has them.
pub trait DeviceValue: sealed::Value {}

/// A semiring that a device computes in: `PlusTimes`, `OrAnd` or one of the six that take a `min` or a `max`.
pub trait DeviceSemiring: sealed::Ring {}

macro_rules! implement {
    ($($value:ty),*; $($ring:ident),*) => {
        $(impl sealed::Value for $value {} impl DeviceValue for $value {})*
        $(impl sealed::Ring for semiring::$ring { const KIND: RingKind = RingKind::$ring; } impl DeviceSemiring for semiring::$ring {})*
    };
}

implement!(bool, i32, i64, f32, f64; PlusTimes, MinPlus, MaxPlus, MinTimes, MaxTimes, MaxMin, MinMax, OrAnd);
