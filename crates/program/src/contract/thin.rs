//! Products of a matrix and a vector. They stream the matrix once, so packing it would not pay.

use std::ops::Range;

use semilink_algebra::{Element, Result, Semiring};
use semilink_kernel::parallel::{self, chunks};
use semilink_kernel::{Buffer, Cpu, Filler, Isa, Unfilled, lanes, with_cpu};

use super::matrix::Matrix;

/// The product, if one operand is a single row or column and the other has a stride of 1.
pub(super) fn product<L: Element, R: Element, S: Semiring<L, R>>(
    a: Matrix<'_, L>,
    b: Matrix<'_, R>,
    semiring: &S,
) -> Result<Option<Buffer<S::Output>>> {
    if b.cols == 1 {
        run(a, b.transposed(), &MatrixFirst(semiring))
    } else if a.rows == 1 {
        run(b.transposed(), a, &VectorFirst(semiring))
    } else {
        Ok(None)
    }
}

/// A semiring's operations, taking the matrix's value first whichever side it is on.
trait Steps<M, V>: Sync {
    type Sum: Element;
    fn start(&self) -> Self::Sum;
    fn add(&self, left: Self::Sum, right: Self::Sum) -> Self::Sum;
    fn mul(&self, matrix: M, vector: V) -> Self::Sum;
    fn step<C: Cpu, const N: usize>(
        &self,
        cpu: C,
        sums: [Self::Sum; N],
        matrix: [M; N],
        vector: [V; N],
    ) -> [Self::Sum; N];
}

macro_rules! steps {
    ($name:ident, $left_type:ident, $right_type:ident, |$matrix:ident, $vector:ident| $left:ident, $right:ident) => {
        struct $name<'a, S>(&'a S);

        impl<M, V, S: Semiring<$left_type, $right_type>> Steps<M, V> for $name<'_, S> {
            type Sum = S::Output;

            #[inline(always)]
            fn start(&self) -> S::Output {
                self.0.start()
            }

            #[inline(always)]
            fn add(&self, left: S::Output, right: S::Output) -> S::Output {
                self.0.add(left, right)
            }

            #[inline(always)]
            fn mul(&self, $matrix: M, $vector: V) -> S::Output {
                self.0.mul($left, $right)
            }

            #[inline(always)]
            fn step<C: Cpu, const N: usize>(
                &self,
                cpu: C,
                sums: [S::Output; N],
                $matrix: [M; N],
                $vector: [V; N],
            ) -> [S::Output; N] {
                self.0.quick_step(cpu, sums, $left, $right)
            }
        }
    };
}

steps!(MatrixFirst, M, V, |matrix, vector| matrix, vector);
steps!(VectorFirst, V, M, |matrix, vector| vector, matrix);

/// One result for each row of `matrix`. `vector` is a single row.
fn run<M: Element, V: Element, S: Steps<M, V>>(
    matrix: Matrix<'_, M>,
    vector: Matrix<'_, V>,
    steps: &S,
) -> Result<Option<Buffer<S::Sum>>> {
    let along = matrix.col_stride == 1;
    if !along && matrix.row_stride != 1 {
        return Ok(None);
    }
    let copied;
    let vector = if vector.col_stride == 1 {
        vector.row(0, 0, vector.cols)
    } else {
        copied = Buffer::from_fn(vector.cols, |i| vector.at(0, i).clone())?;
        &copied
    };
    let (isa, threads) = (Isa::current(), parallel::threads_for(matrix.rows * matrix.cols));
    let rows_per_task = if along {
        (16_384 / matrix.cols).max(1)
    } else {
        matrix.rows.div_ceil(threads).next_multiple_of(64).min(4096)
    };
    let tasks = chunks(0..matrix.rows, rows_per_task);
    let mut out = Unfilled::new(matrix.rows)?;
    parallel::run_parts(threads, tasks.clone().zip(out.split(tasks.map(|rows| rows.len()))), |parts| {
        for (rows, mut out) in parts {
            with_cpu!(isa, cpu => for_cpu(cpu, Task { matrix, vector, steps, rows }, &mut out));
        }
        Result::<()>::Ok(())
    })?;
    Ok(Some(out.finish()))
}

struct Task<'a, M, V, S> {
    matrix: Matrix<'a, M>,
    vector: &'a [V],
    steps: &'a S,
    rows: Range<usize>,
}

fn for_cpu<C: Cpu, M: Element, V: Element, S: Steps<M, V>>(
    cpu: C,
    task: Task<'_, M, V, S>,
    out: &mut Filler<'_, S::Sum>,
) {
    cpu.vectorize(
        #[inline(always)]
        || {
            if const { C::VECTOR_BYTES == 16 * size_of::<S::Sum>() } {
                task.compute::<C, 16>(cpu, out);
            } else if const { C::VECTOR_BYTES == 8 * size_of::<S::Sum>() } {
                task.compute::<C, 8>(cpu, out);
            } else if const { C::VECTOR_BYTES == 4 * size_of::<S::Sum>() } {
                task.compute::<C, 4>(cpu, out);
            } else {
                task.compute::<C, 2>(cpu, out);
            }
        },
    );
}

impl<M: Element, V: Element, S: Steps<M, V>> Task<'_, M, V, S> {
    #[inline(always)]
    fn compute<C: Cpu, const N: usize>(&self, cpu: C, out: &mut Filler<'_, S::Sum>) {
        if self.matrix.col_stride == 1 {
            for row in self.rows.clone() {
                out.push(self.dot::<C, N>(cpu, self.matrix.row(row, 0, self.matrix.cols)));
            }
        } else {
            let sums = self.scaled_columns::<C, N>(cpu);
            out.extend_with(sums.len(), |i| sums[i].clone());
        }
    }

    #[inline(always)]
    fn dot<C: Cpu, const N: usize>(&self, cpu: C, row: &[M]) -> S::Sum {
        let steps = self.steps;
        let ((row, row_rest), (vector, vector_rest)) = (row.as_chunks::<N>(), self.vector.as_chunks::<N>());
        let mut total = steps.start();
        if !row.is_empty() {
            let ((row, row_rest), (vector, vector_rest)) = (row.as_chunks::<4>(), vector.as_chunks::<4>());
            let [mut a, mut b, mut c, mut d]: [[S::Sum; N]; 4] = lanes::from_fn(|_| lanes::from_fn(|_| steps.start()));
            for (m, v) in row.iter().zip(vector) {
                a = steps.step(cpu, a, lanes::cloned(&m[0]), lanes::cloned(&v[0]));
                b = steps.step(cpu, b, lanes::cloned(&m[1]), lanes::cloned(&v[1]));
                c = steps.step(cpu, c, lanes::cloned(&m[2]), lanes::cloned(&v[2]));
                d = steps.step(cpu, d, lanes::cloned(&m[3]), lanes::cloned(&v[3]));
            }
            for (m, v) in row_rest.iter().zip(vector_rest) {
                a = steps.step(cpu, a, lanes::cloned(m), lanes::cloned(v));
            }
            let add = |left, right| steps.add(left, right);
            let mut sums = lanes::zip(lanes::zip(a, b, add), lanes::zip(c, d, add), add);
            lanes::keep_in_memory(&mut sums);
            total = lanes::fold_pairwise(sums, add);
        }
        row_rest.iter().zip(vector_rest).fold(total, |total, (m, v)| steps.add(total, steps.mul(m.clone(), v.clone())))
    }

    #[inline(always)]
    fn scaled_columns<C: Cpu, const N: usize>(&self, cpu: C) -> Buffer<S::Sum> {
        let (steps, columns) = (self.steps, self.matrix.transposed());
        let mut sums = Buffer::scratch(self.rows.len());
        sums.extend_with(self.rows.len(), |_| steps.start());
        let (whole, rest) = sums.as_chunks_mut::<N>();
        for (k, value) in self.vector.iter().enumerate() {
            let (column, column_rest) = columns.row(k, self.rows.start, self.rows.len()).as_chunks::<N>();
            let values: [V; N] = lanes::from_fn(|_| value.clone());
            for (sums, m) in whole.iter_mut().zip(column) {
                *sums = steps.step(cpu, lanes::cloned(sums), lanes::cloned(m), lanes::cloned(&values));
                lanes::keep_loop();
            }
            for (sum, m) in rest.iter_mut().zip(column_rest) {
                *sum = steps.add(sum.clone(), steps.mul(m.clone(), value.clone()));
            }
        }
        sums
    }
}
