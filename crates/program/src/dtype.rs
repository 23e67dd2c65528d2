//! The number types that are chosen at run time, and how they promote.

use std::fmt;

use semilink_algebra::Number;

use crate::{AnyTensor, C128, Strided};

/// A number type that has a [`DType`].
pub trait Typed: Number + Into<Scalar> {
    /// Its name at run time.
    const DTYPE: DType;

    /// Forgets the type of a tensor.
    fn erase(tensor: Strided<Self>) -> AnyTensor;

    /// The tensor, if it has this type.
    fn restore(tensor: &AnyTensor) -> Option<&Strided<Self>>;
}

/// Evaluates `$body` with `$type` naming the Rust type of a [`DType`].
#[macro_export]
macro_rules! with_dtype {
    ($dtype:expr, $type:ident => $body:expr) => {
        $crate::with_dtype!($dtype, [Bool, I32, I64, F32, F64, C128], $type => $body, _ => unreachable!())
    };
    ($dtype:expr, [$($variant:ident),*], $type:ident => $body:expr, _ => $otherwise:expr) => {
        match $dtype {
            $($crate::DType::$variant => {
                type $type = $crate::with_dtype!(@type $variant);
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => $otherwise,
        }
    };
    (@type Bool) => { bool };
    (@type I32) => { i32 };
    (@type I64) => { i64 };
    (@type F32) => { f32 };
    (@type F64) => { f64 };
    (@type C128) => { $crate::C128 };
}

macro_rules! dtypes {
    ($($variant:ident $type:ident $name:literal,)*) => {
        /// A number type, named at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum DType {
            $(#[doc = $name] $variant,)*
        }

        /// A number whose type is known only at run time.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Scalar {
            $(#[doc = $name] $variant($type),)*
        }

        impl DType {
            /// NumPy's name for the type.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl Scalar {
            /// The number's type.
            pub fn dtype(self) -> DType {
                match self {
                    $(Self::$variant(_) => DType::$variant,)*
                }
            }

            /// The number as a `T`, as [`Number::cast`] converts it.
            pub fn cast<T: Number>(self) -> T {
                match self {
                    $(Self::$variant(value) => value.cast(),)*
                }
            }
        }

        $(
            impl From<$type> for Scalar {
                fn from(value: $type) -> Self {
                    Self::$variant(value)
                }
            }

            impl Typed for $type {
                const DTYPE: DType = DType::$variant;

                fn erase(tensor: Strided<Self>) -> AnyTensor {
                    AnyTensor::$variant(tensor)
                }

                fn restore(tensor: &AnyTensor) -> Option<&Strided<Self>> {
                    if let AnyTensor::$variant(tensor) = tensor { Some(tensor) } else { None }
                }
            }
        )*
    };
}

dtypes! {
    Bool bool "bool",
    I32 i32 "int32",
    I64 i64 "int64",
    F32 f32 "float32",
    F64 f64 "float64",
    C128 C128 "complex128",
}

impl DType {
    /// The type with NumPy's, Python's or Rust's name `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "int32" | "i32" => Self::I32,
            "int64" | "i64" | "int" => Self::I64,
            "float32" | "f32" => Self::F32,
            "float64" | "f64" | "float" => Self::F64,
            "complex128" | "c128" | "complex" => Self::C128,
            _ => return None,
        })
    }

    /// Whether it is `bool` or an integer type.
    pub fn is_integral(self) -> bool {
        self <= Self::I64
    }

    /// The type in which two arrays meet, by NumPy's rule.
    pub fn promote(self, other: Self) -> Self {
        match (self.min(other), self.max(other)) {
            (Self::I32 | Self::I64, Self::F32) => Self::F64,
            (_, wider) => wider,
        }
    }

    /// The type in which an array of this type meets a literal: its own, if it is of that kind.
    pub fn promote_literal(self, literal: Self) -> Self {
        match (self, literal) {
            (Self::I32 | Self::F32, Self::I64) | (Self::F32, Self::F64) => self,
            _ => self.promote(literal),
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
