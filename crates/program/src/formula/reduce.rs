//! Reductions of a formula, which store none of its values.

use semilink_algebra::reduction::{MaxOrZero, MinOrZero, NanMax, NanMin, Prod, Sum};
use semilink_algebra::{Error, Number, Result};

use super::compile::Compiled;
use super::{Formula, ReduceKind};
use crate::fuse::Erased;
use crate::reduce::{self, Along};
use crate::{AnyTensor, DType, with_dtype};

/// Evaluates `$body` with `$node` bound to the formula as an expression of `$type`.
macro_rules! with_node {
    ($formula:expr, $name:expr, $dtypes:tt, |$node:ident: $type:ident| $body:expr) => {{
        let formula: &Formula = $formula;
        let fetched = formula.is_remote().then(|| formula.clone().evaluate().map(Formula::from)).transpose()?;
        let formula = fetched.as_ref().unwrap_or(formula);
        with_dtype!(formula.dtype(), $dtypes, $type => {
            let program = Compiled::new(formula).typed::<$type>();
            let $node = Erased::new(&program);
            $body.map(AnyTensor::from)
        }, _ => Err(Error::undefined($name, formula.dtype())))
    }};
}

/// An operation along some axes that a device can do too.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is a method of `Formula`")]
pub enum Folding {
    Reduce(ReduceKind),
    Mean,
    Softmax,
    LogSumExp,
    PositionOfExtreme { greatest: bool },
}

impl Formula {
    /// The result of an operation along some axes, computed and left where the operands are.
    pub fn fold(&self, folding: Folding, along: Along<'_>) -> Result<Self> {
        if let Some(remote) = self.remote() {
            return remote.fold(self, folding, along);
        }
        let result = match folding {
            Folding::Reduce(kind) => self.reduce(kind, along),
            Folding::Mean => self.mean(along),
            Folding::Softmax => self.softmax(along),
            Folding::LogSumExp => self.log_sum_exp(along),
            Folding::PositionOfExtreme { greatest } => self.position_of_extreme(greatest, along),
        };
        result.map(Self::from)
    }

    /// Merges the values along some axes.
    pub fn reduce(&self, kind: ReduceKind, along: Along<'_>) -> Result<AnyTensor> {
        macro_rules! run {
            ($reduction:ident: $dtypes:tt) => {
                with_node!(self, kind, $dtypes, |node: T| reduce::reduce(&node, &$reduction, along))
            };
        }
        match (kind, self.dtype()) {
            (ReduceKind::Prod, DType::Bool | DType::I32) => self.clone().cast(DType::I64)?.reduce(kind, along),
            (ReduceKind::Sum, _) => run!(Sum: [Bool, I32, I64, F32, F64, C128]),
            (ReduceKind::Prod, _) => run!(Prod: [I64, F32, F64, C128]),
            (ReduceKind::NanMin, DType::F32 | DType::F64) => run!(NanMin: [F32, F64]),
            (ReduceKind::NanMax, DType::F32 | DType::F64) => run!(NanMax: [F32, F64]),
            (ReduceKind::Min | ReduceKind::NanMin, _) => run!(MinOrZero: [Bool, I32, I64, F32, F64]),
            (ReduceKind::Max | ReduceKind::NanMax, _) => run!(MaxOrZero: [Bool, I32, I64, F32, F64]),
        }
    }

    /// See [`reduce::mean`].
    pub fn mean(&self, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(self, "`mean`", [Bool, I32, I64, F32, F64, C128], |node: T| {
            reduce::mean::<_, <T as Number>::Quotient>(&node, along)
        })
    }

    /// See [`reduce::nan_mean`].
    pub fn nan_mean(&self, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(&self.inexact()?, "`nanmean`", [F32, F64, C128], |node: T| reduce::nan_mean(node, along))
    }

    /// The number of cells along some axes.
    pub fn count(&self, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(self, "`count`", [Bool, I32, I64, F32, F64, C128], |node: T| reduce::count::<i64>(&node, along))
    }

    /// See [`reduce::variance`].
    pub fn variance(&self, correction: f64, root: bool, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(&self.inexact()?, "`var`", [F32, F64, C128], |node: T| reduce::variance(
            node, correction, root, along
        ))
    }

    /// See [`reduce::norm`].
    pub fn norm(&self, p: f64, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(&self.inexact()?, "`norm`", [F32, F64, C128], |node: T| reduce::norm(node, p, along))
    }

    /// See [`reduce::softmax`].
    pub fn softmax(&self, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(&self.inexact()?, "`softmax`", [F32, F64], |node: T| reduce::softmax(node, along))
    }

    /// See [`reduce::log_sum_exp`].
    pub fn log_sum_exp(&self, along: Along<'_>) -> Result<AnyTensor> {
        with_node!(&self.inexact()?, "`logsumexp`", [F32, F64], |node: T| reduce::log_sum_exp(node, along))
    }

    /// See [`reduce::position_of_extreme`].
    pub fn position_of_extreme(&self, greatest: bool, along: Along<'_>) -> Result<AnyTensor> {
        let numbers = self.clone().cast(self.dtype().max(DType::I32))?;
        let name = if greatest { "`argmax`" } else { "`argmin`" };
        with_node!(&numbers, name, [I32, I64, F32, F64], |node: T| reduce::position_of_extreme(node, greatest, along))
    }

    /// Integers as `f64`, and other numbers as they are.
    pub fn inexact(&self) -> Result<Self> {
        self.clone().cast(if self.dtype().is_integral() { DType::F64 } else { self.dtype() })
    }
}
