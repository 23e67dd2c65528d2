//! Whether two arrays of any kind match, and where they first do not.

mod entries;
mod report;
mod tables;

pub use report::Report;
use report::{Difference, Place};
use semilink_algebra::Error as ArrayError;
pub use semilink_dense::Tolerance;
use semilink_dense::compare::{Numbers, Rule, Scan, index_of_cell};
use semilink_io::{AnyArray, ValueType};
use semilink_program::{AnyTensor, DType, Scalar, broadcast_shapes, with_dtype, with_tensor};

use super::convert::{has_keys, require_alike, require_positions, to_dense};
use super::table::to_table;
use crate::output::to_array;
use crate::{Error, Result, Value};

/// Two arrays to compare. Both have keys, or neither has.
pub struct Pair {
    found: AnyArray,
    expected: AnyArray,
}

/// The places that do not match, among `total`.
#[derive(Default)]
struct Tally {
    total: usize,
    count: usize,
    first: Option<Place>,
    greatest: Option<(f64, Place)>,
}

impl Pair {
    /// A literal takes the other's type, as it does beside an operator.
    pub fn new(found: Value, expected: Value) -> Result<Self> {
        let adapted = |value: &Value, other: &Value| match (value, other) {
            (Value::Literal(Scalar::F64(number)), Value::Dense(other)) if other.dtype() == DType::F32 => {
                Value::Literal((*number as f32).into())
            }
            _ => value.clone(),
        };
        let (found, expected) = match (&found, &expected) {
            (Value::Table(_), _) | (_, Value::Table(_)) => {
                (Value::Table(to_table(found)?), Value::Table(to_table(expected)?))
            }
            _ => (found, expected),
        };
        let pair =
            Self { found: to_array(adapted(&found, &expected))?, expected: to_array(adapted(&expected, &found))? };
        require_same_indexing(&pair.found, &pair.expected)?;
        Ok(pair)
    }

    /// Stretches two tensors to one shape, by NumPy's rule. Other arrays must have one already.
    pub(crate) fn broadcast(self) -> Result<Self> {
        match (&self.found, &self.expected) {
            (AnyArray::Dense(found), AnyArray::Dense(expected)) => {
                let shape = broadcast_shapes(found.shape(), expected.shape())?;
                let stretch =
                    |tensor: &AnyTensor| Result::Ok(AnyArray::Dense(tensor.view(tensor.layout().broadcast(&shape)?)));
                Ok(Self { found: stretch(found)?, expected: stretch(expected)? })
            }
            (found, expected) if shapes_conform(found, expected) => Ok(self),
            (found, expected) => Err(ArrayError::shape_mismatch(&found.shape(), &expected.shape()).into()),
        }
    }

    /// The types of the values.
    pub fn value_types(&self) -> [ValueType; 2] {
        [self.found.value_type(), self.expected.value_type()]
    }

    /// What allows for rounding in the coarser of the two types.
    pub(crate) fn default_tolerance(&self) -> Tolerance {
        let types = |array: &AnyArray| match array {
            AnyArray::Table(table) => table.columns().map(|(_, column)| column.column_type().into()).collect(),
            other => vec![other.value_type()],
        };
        let dtypes = [&self.found, &self.expected].into_iter().flat_map(types).filter_map(ValueType::number);
        let tolerances = dtypes.map(|dtype| with_dtype!(dtype, T => Tolerance::for_type::<T>()));
        tolerances.max_by(|a, b| a.relative().total_cmp(&b.relative())).unwrap_or(Tolerance::EXACT)
    }

    pub(crate) fn all_match(&self, rule: Rule) -> Result<bool> {
        match (&self.found, &self.expected) {
            (found, expected) if !shapes_conform(found, expected) => Ok(false),
            (AnyArray::Sparse(found), AnyArray::Sparse(expected)) => {
                Ok(entries::tally(found, expected, rule)?.count == 0)
            }
            (AnyArray::Table(found), AnyArray::Table(expected)) => Ok(tables::tally(found, expected, rule)?.count == 0),
            _ => self.scan_cells(rule, |scan| scan.all_match()),
        }
    }

    /// Whether each cell matches, for two tensors of one shape.
    pub(crate) fn matches(&self, rule: Rule) -> Result<AnyTensor> {
        self.scan_cells(rule, |scan| scan.matches().map(AnyTensor::from))
    }

    /// How the arrays differ. `input` is what they were computed from.
    pub fn report(&self, tolerance: Tolerance, input: Option<Value>) -> Result<Report> {
        let (found, expected) = (&self.found, &self.expected);
        if !shapes_conform(found, expected) {
            return Ok(Report::Shapes { found: found.shape(), expected: expected.shape() });
        }
        let input = input.map(|input| self.fitted(input).map_err(|error| error.in_parameter("input"))).transpose()?;
        let Tally { total, count, first, greatest } = match (found, expected) {
            (AnyArray::Sparse(found), AnyArray::Sparse(expected)) => entries::tally(found, expected, tolerance.into())?,
            (AnyArray::Table(found), AnyArray::Table(expected)) => tables::tally(found, expected, tolerance.into())?,
            _ => self.tally_cells(tolerance.into())?,
        };
        let Some(first) = first else { return Ok(Report::Agreement { total }) };
        let (found, expected) = (first.value_in(found), first.value_in(expected));
        let input = input.map(|input| first.value_in(&input));
        Ok(Report::Values(Box::new(Difference { total, count, first, found, expected, input, greatest })))
    }

    /// The input, with a value or none at each place of the pair.
    fn fitted(&self, input: Value) -> Result<AnyArray> {
        let (input, shape) = (to_array(input)?, self.found.shape());
        require_same_indexing(&self.found, &input)?;
        let fitted = match &input {
            AnyArray::Dense(tensor) => {
                let sides: Vec<_> = shape.iter().map(|&side| side as usize).collect();
                tensor.layout().broadcast(&sides).ok().map(|layout| AnyArray::Dense(tensor.view(layout)))
            }
            _ => shapes_conform(&self.found, &input).then(|| input.clone()),
        };
        let misfit = || format!("the input is a {input:?}, which does not fit a {:?}", self.found);
        fitted.ok_or_else(|| Error::bad_value(misfit()))
    }

    fn tally_cells(&self, rule: Rule) -> Result<Tally> {
        let shape: Vec<_> = self.found.shape().into_iter().map(|side| side as usize).collect();
        let (differences, total) = (self.scan_cells(rule, |scan| scan.differences())?, shape.iter().product());
        let place = |cell| Place::of_index(&index_of_cell(&shape, cell));
        Ok(Tally {
            total,
            count: differences.map_or(0, |differences| differences.count),
            first: differences.map(|differences| place(differences.first)),
            greatest: differences.map(|differences| (differences.greatest, place(differences.greatest_at))),
        })
    }

    /// Beside a tensor, a sparse array has 0 where it has no entry.
    fn scan_cells<R>(&self, rule: Rule, run: fn(Scan<'_>) -> semilink_algebra::Result<R>) -> Result<R> {
        let cells = |array: &AnyArray| match array {
            AnyArray::Sparse(array) => {
                array.cells().number_vector("a comparison with a tensor")?;
                to_dense(array, false.into())
            }
            tensor => Value::from(tensor.clone()).into_tensor(),
        };
        Ok(run(Scan::new(numbers(&cells(&self.found)?), numbers(&cells(&self.expected)?), rule))?)
    }
}

fn numbers(tensor: &AnyTensor) -> &dyn Numbers {
    with_tensor!(tensor, tensor => tensor)
}

fn require_same_indexing(left: &AnyArray, right: &AnyArray) -> Result<()> {
    match (left, right) {
        (AnyArray::Sparse(left), AnyArray::Sparse(right)) => require_alike(left, right),
        (AnyArray::Table(_), AnyArray::Sparse(_)) | (AnyArray::Sparse(_), AnyArray::Table(_)) => Ok(()),
        (AnyArray::Sparse(array), _) | (_, AnyArray::Sparse(array)) => require_positions(array),
        _ => Ok(()),
    }
}

/// Keyed arrays are matched up by key, so only their ranks matter.
fn shapes_conform(left: &AnyArray, right: &AnyArray) -> bool {
    match left {
        AnyArray::Sparse(keyed) if has_keys(keyed) => left.shape().len() == right.shape().len(),
        AnyArray::Table(_) => right.shape().len() == 2,
        _ => left.shape() == right.shape(),
    }
}
