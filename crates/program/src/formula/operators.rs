//! The operators of a formula: their names and types.

use std::fmt;

use semilink_algebra::{Error, Result};

use super::kernels::Opcode;
use crate::DType;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl $kind {
            /// Every one of them.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its symbol or name in the language.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "`{}`", self.name())
            }
        }
    )*};
}

kinds! {
    /// An operator on one value.
    UnaryKind {
        Negate "-", Invert "~", Abs "abs", Sign "sign", Relu "relu", Sqrt "sqrt",
        Exp "exp", Log "log", Tanh "tanh", Sigmoid "sigmoid", Sin "sin", Cos "cos",
        Tan "tan", Expm1 "expm1", Log1p "log1p", Log2 "log2", Log10 "log10",
        Floor "floor", Ceil "ceil", Round "round", Real "real", Imag "imag", Conj "conj",
        IsNan "isnan", IsFinite "isfinite",
    }
    /// An operator on two values.
    BinaryKind {
        Add "+", Subtract "-", Multiply "*", Divide "/", FloorDivide "//", Remainder "%", Power "**",
        Minimum "minimum", Maximum "maximum", And "&", Or "|", Xor "^",
        Equal "==", NotEqual "!=", Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=",
    }
    /// A reduction.
    ReduceKind { Sum "sum", Prod "prod", Min "min", Max "max", NanMin "nanmin", NanMax "nanmax", }
}

impl UnaryKind {
    /// The types of the operand and the result, given a value of type `dtype`.
    pub(super) fn types(self, dtype: DType) -> Result<(DType, DType)> {
        use UnaryKind::*;
        let operand = match self {
            Sqrt | Exp | Log | Tanh | Sigmoid | Sin | Cos | Tan | Expm1 | Log1p | Log2 | Log10 | IsNan | IsFinite
                if dtype.is_integral() =>
            {
                DType::F64
            }
            _ => dtype,
        };
        let result = match self {
            IsNan | IsFinite => DType::Bool,
            Abs | Real | Imag if dtype == DType::C128 => DType::F64,
            _ => operand,
        };
        Opcode::Unary(self).kernel(operand).map(|_| (operand, result)).ok_or_else(|| Error::undefined(self, dtype))
    }

    /// Whether it leaves every value of type `dtype` as it is.
    pub(super) fn keeps(self, dtype: DType) -> bool {
        match self {
            Self::Floor | Self::Ceil | Self::Round => dtype.is_integral(),
            Self::Real | Self::Conj => dtype != DType::C128,
            _ => false,
        }
    }
}

impl BinaryKind {
    /// Whether it is one of the six comparisons.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual | Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual)
    }

    /// The types of the operands and the result, given values that promote to `dtype`.
    pub fn types(self, dtype: DType) -> Result<(DType, DType)> {
        let operand = match self {
            Self::Divide if dtype.is_integral() => DType::F64,
            Self::FloorDivide | Self::Remainder | Self::Power if dtype == DType::Bool => DType::I32,
            _ => dtype,
        };
        let result = if self.is_comparison() { DType::Bool } else { operand };
        let kernel = Opcode::Binary(self.mirrored().unwrap_or(self)).kernel(operand);
        kernel.map(|_| (operand, result)).ok_or_else(|| Error::undefined(self, dtype))
    }

    /// The operator whose loop this one uses, with the operands exchanged.
    pub(super) fn mirrored(self) -> Option<Self> {
        match self {
            Self::Greater => Some(Self::Less),
            Self::GreaterEqual => Some(Self::LessEqual),
            _ => None,
        }
    }
}
