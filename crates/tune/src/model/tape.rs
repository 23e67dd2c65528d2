//! Reverse-mode differentiation of the few operations that the network has, on our own dense and sparse products.

use semilink_algebra::Result;
use semilink_algebra::semiring::PlusTimes;
use semilink_dense::Tensor;
use semilink_sparse::Sparse;

/// Always of rank 2, and row-major.
pub(super) type Matrix = Tensor<f32>;

/// A matrix on the tape, by its place. The parameters come first.
pub(super) type Var = usize;

/// The activation is `(x + √(x² + 4 BEND)) / 2`: a ReLU with a rounded corner, whose slope follows from its value.
const BEND: f32 = 1.0 / 16.0;

enum Operation<'a> {
    Parameter,
    Constant,
    Product(Var, Var),
    /// A constant sparse matrix times a dense one.
    Spread(&'a Sparse<f32>, Var),
    Sum(Var, Var),
    /// Of the sum of some matrices and a row.
    Activation(Vec<Var>, Var),
    /// Of a column, over runs of rows that end at these places.
    LogSumExp(Var, &'a [usize]),
}

pub(super) struct Tape<'a> {
    values: Vec<Matrix>,
    operations: Vec<Operation<'a>>,
}

pub(super) fn cells(matrix: &Matrix) -> &[f32] {
    matrix.as_slice().expect("it is row-major")
}

fn runs(ends: &[usize]) -> impl Iterator<Item = std::ops::Range<usize>> {
    [0].iter().chain(ends).zip(ends).map(|(&start, &end)| start..end)
}

fn add_to(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl<'a> Tape<'a> {
    pub fn new(parameters: &[Matrix]) -> Self {
        Self { values: parameters.to_vec(), operations: parameters.iter().map(|_| Operation::Parameter).collect() }
    }

    pub fn value(&self, var: Var) -> &Matrix {
        &self.values[var]
    }

    fn push(&mut self, value: Matrix, operation: Operation<'a>) -> Var {
        self.values.push(value);
        self.operations.push(operation);
        self.values.len() - 1
    }

    pub fn constant(&mut self, value: &Matrix) -> Var {
        self.push(value.clone(), Operation::Constant)
    }

    pub fn product(&mut self, left: Var, right: Var) -> Result<Var> {
        Ok(self.push(self.values[left].try_matmul(&self.values[right], PlusTimes)?, Operation::Product(left, right)))
    }

    pub fn spread(&mut self, weights: &'a Sparse<f32>, rows: Var) -> Result<Var> {
        Ok(self.push(weights.try_matmul(&self.values[rows], PlusTimes)?, Operation::Spread(weights, rows)))
    }

    pub fn sum(&mut self, a: Var, b: Var) -> Result<Var> {
        Ok(self.push((&self.values[a] + &self.values[b]).try_eval()?, Operation::Sum(a, b)))
    }

    pub fn activation(&mut self, terms: Vec<Var>, bias: Var) -> Var {
        let (shape, row) = (self.values[terms[0]].shape(), cells(&self.values[bias]));
        let mut sums = row.repeat(shape[0]);
        terms.iter().for_each(|&term| add_to(&mut sums, cells(&self.values[term])));
        sums.iter_mut().for_each(|x| *x = 0.5 * (*x + (*x * *x + 4.0 * BEND).sqrt()));
        self.push(Tensor::from_vec(shape, sums), Operation::Activation(terms, bias))
    }

    pub fn log_sum_exp(&mut self, column: Var, ends: &'a [usize]) -> Var {
        let totals = runs(ends).map(|run| {
            let terms = &cells(&self.values[column])[run];
            let peak = terms.iter().copied().fold(f32::MIN, f32::max);
            peak + terms.iter().map(|term| (term - peak).exp()).sum::<f32>().ln()
        });
        self.push(Tensor::from_vec([ends.len(), 1], totals.collect()), Operation::LogSumExp(column, ends))
    }

    /// The gradient of each parameter, given that of `output`. One that was not used has none.
    pub fn gradients(mut self, output: Var, gradient: Matrix) -> Result<Vec<Option<Matrix>>> {
        let mut gradients = vec![None; self.values.len()];
        gradients[output] = Some(gradient);
        while let Some(operation) = self.operations.pop_if(|last| !matches!(last, Operation::Parameter)) {
            let value = self.values.pop().expect("each operation has one");
            let Some(gradient) = gradients.pop().flatten() else { continue };
            for (var, part) in self.pull_back(operation, &value, gradient)? {
                gradients[var] = Some(match gradients[var].take() {
                    Some(earlier) => (earlier + &part).try_eval()?,
                    None => part,
                });
            }
        }
        Ok(gradients)
    }

    /// What the gradient of an operation's value adds to those of its operands.
    fn pull_back(&self, operation: Operation<'_>, value: &Matrix, gradient: Matrix) -> Result<Vec<(Var, Matrix)>> {
        Ok(match operation {
            Operation::Parameter | Operation::Constant => Vec::new(),
            Operation::Product(left, right) => {
                let mut parts = vec![(right, self.values[left].transpose().try_matmul(&gradient, PlusTimes)?)];
                if !matches!(self.operations[left], Operation::Constant) {
                    parts.push((left, gradient.try_matmul(&self.values[right].transpose(), PlusTimes)?));
                }
                parts
            }
            Operation::Spread(weights, rows) => {
                vec![(rows, weights.try_transpose()?.try_matmul(&gradient, PlusTimes)?)]
            }
            Operation::Sum(a, b) => vec![(a, gradient.clone()), (b, gradient)],
            Operation::Activation(terms, bias) => {
                let sloped = |(gradient, y): (&f32, &f32)| gradient * (y * y) / (y * y + BEND);
                let inner: Vec<f32> = cells(&gradient).iter().zip(cells(value)).map(sloped).collect();
                let mut totals = vec![0.0; value.shape()[1]];
                inner.chunks(totals.len()).for_each(|row| add_to(&mut totals, row));
                let (inner, totals) =
                    (Tensor::from_vec(value.shape(), inner), Tensor::from_vec([1, totals.len()], totals));
                terms.into_iter().map(|term| (term, inner.clone())).chain([(bias, totals)]).collect()
            }
            Operation::LogSumExp(column, ends) => {
                let (terms, totals) = (cells(&self.values[column]), cells(value).iter().zip(cells(&gradient)));
                let shares = runs(ends).zip(totals).flat_map(|(run, (total, gradient))| {
                    terms[run].iter().map(move |term| gradient * (term - total).exp())
                });
                vec![(column, Tensor::from_vec([terms.len(), 1], shares.collect()))]
            }
        })
    }
}
