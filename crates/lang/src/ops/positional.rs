//! The operations on sparse arrays that go by position.

use semilink_algebra::Error as ArrayError;
use semilink_assoc::link;
use semilink_io::{AnyCells, AnyLabels, AnySparse};
use semilink_program::{Triangle, resolve_axis};
use semilink_sparse::csr::Operand;
use semilink_sparse::{Cells, Labelled, Matrix};

use super::combine::{self, Operator};
use super::convert::{has_keys, is_vector};
use crate::{Error, Result, Value};

/// A matrix, or a vector as one row.
fn matrix(array: &AnySparse) -> Result<Matrix<AnyCells>> {
    if has_keys(array) {
        return Err(Error::wrong_type("this goes by position, and the array has keys")
            .with_help("to go by the order of the keys, use sparse(A)"));
    }
    Ok(array.to_matrix())
}

fn two_axes(array: &AnySparse, operation: &'static str) -> Result<Matrix<AnyCells>> {
    if is_vector(array) { Err(ArrayError::rank(operation, "a matrix", &array.shape()).into()) } else { matrix(array) }
}

fn value(matrix: Matrix<AnyCells>, is_vector: bool) -> Result<Value> {
    let rows = if is_vector { AnyLabels::Absent } else { AnyLabels::Positions(matrix.rows().clone()) };
    Ok(Value::Sparse(Labelled::new(rows, AnyLabels::Positions(matrix.cols().clone()), matrix.cells().clone())?))
}

pub fn triangle(array: &AnySparse, kept: Triangle, offset: isize) -> Result<Value> {
    value(two_axes(array, "a triangle")?.triangle(kept, offset as i64)?, false)
}

pub fn diagonal(array: &AnySparse, offset: isize) -> Result<Value> {
    if array.rows().has_keys() && array.cols().has_keys() && offset == 0 {
        return Ok(Value::Sparse(link::diagonal(array, AnyLabels::Absent)?));
    }
    value(two_axes(array, "`diagonal`")?.diagonal(offset as i64)?, true)
}

pub fn diag(array: &AnySparse, offset: isize) -> Result<Value> {
    if is_vector(array) && has_keys(array) && offset == 0 {
        return Ok(Value::Sparse(link::diag(array)?));
    }
    if is_vector(array) { value(matrix(array)?.diag(offset as i64)?, false) } else { diagonal(array, offset) }
}

pub fn kron(op: Operator, left: &AnySparse, right: &AnySparse) -> Result<Value> {
    let product = matrix(left)?.kronecker(&matrix(right)?, |a, b, plan| {
        op.drop_false(combine::values(op, &a.picked(plan, Operand::Left)?, &b.picked(plan, Operand::Right)?)?)
    })?;
    value(product, is_vector(left) && is_vector(right))
}

pub fn concat(parts: &[AnySparse], axis: isize) -> Result<Value> {
    let rank = parts[0].shape().len();
    if let Some(other) = parts.iter().find(|part| part.shape().len() != rank) {
        return Err(ArrayError::shape_mismatch(&parts[0].shape(), &other.shape()).into());
    }
    let (axis, parts) = (resolve_axis(axis, rank)? + 2 - rank, parts.iter().map(matrix).collect::<Result<Vec<_>>>()?);
    value(Matrix::concat(&parts, axis, &|a, b| combine::overlay(Operator::First, a, b))?, rank == 1)
}
