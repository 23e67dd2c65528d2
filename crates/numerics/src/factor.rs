//! The calls to faer. They are sequential: its threads are rayon's, which hang after a fork.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::ComputeSvdVectors;
use faer::linalg::{householder, lu, matmul, qr, svd, temp_mat_scratch, temp_mat_zeroed, triangular_solve};
use faer::mat::AsMatMut;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::traits::ComplexField;
use faer::traits::math_utils::one;
use faer::{Accum, ColMut, Conj, MatMut, MatRef, Par};
use num_complex::Complex64;

use crate::{Failure, Outcome, Scratch};

fn matrix<T>(rows: usize, cells: &[T]) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(cells, rows, cells.len() / rows)
}

fn matrix_mut<T>(rows: usize, cells: &mut [T]) -> MatMut<'_, T> {
    let cols = cells.len() / rows;
    MatMut::from_column_major_slice_mut(cells, rows, cols)
}

fn diagonal_mut<T>(cells: &mut [T]) -> DiagMut<'_, T> {
    ColMut::from_slice_mut(cells).as_diagonal_mut()
}

fn stack(scratch: &mut Scratch, needed: StackReq) -> Result<&mut MemStack, Failure> {
    let bytes = needed.unaligned_bytes_required();
    if scratch.len() < bytes { Err(Failure::NeedsScratch(bytes)) } else { Ok(MemStack::new(scratch)) }
}

fn wanted<T>(vectors: &Option<T>) -> ComputeEigenvectors {
    if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No }
}

pub fn multiply<T: ComplexField>(rows: usize, left: &[T], right: &[T], product: &mut [T]) {
    let (left, right) = (matrix(rows, left), matrix(left.len() / rows, right));
    matmul::matmul(matrix_mut(rows, product), Accum::Replace, left, right, one::<T>(), Par::Seq);
}

pub fn lu<T: ComplexField>(a: &mut [T], order: &mut [usize], scratch: &mut Scratch) -> Outcome {
    use lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
    let n = order.len();
    let stack = stack(scratch, lu_in_place_scratch::<usize, T>(n, n, Par::Seq, Default::default()))?;
    lu_in_place(matrix_mut(n, a), order, &mut vec![0; n], Par::Seq, stack, Default::default());
    Ok(())
}

pub fn lu_solve<T: ComplexField>(n: usize, factors: &[T], transposed: bool, b: &mut [T]) {
    let (factors, mut b) = (matrix(n, factors), matrix_mut(n, b));
    if transposed {
        triangular_solve::solve_lower_triangular_in_place(factors.transpose(), b.rb_mut(), Par::Seq);
        triangular_solve::solve_unit_upper_triangular_in_place(factors.transpose(), b, Par::Seq);
    } else {
        triangular_solve::solve_unit_lower_triangular_in_place(factors, b.rb_mut(), Par::Seq);
        triangular_solve::solve_upper_triangular_in_place(factors, b, Par::Seq);
    }
}

pub fn cholesky<T: ComplexField>(n: usize, a: &mut [T], scratch: &mut Scratch) -> Outcome {
    let stack = stack(scratch, llt::factor::cholesky_in_place_scratch::<T>(n, Par::Seq, Default::default()))?;
    llt::factor::cholesky_in_place(matrix_mut(n, a), Default::default(), Par::Seq, stack, Default::default())
        .map(drop)
        .map_err(|_| Failure::NotPositiveDefinite)
}

pub fn qr<T: ComplexField>(rows: usize, a: &mut [T], q: Option<&mut [T]>, scratch: &mut Scratch) -> Outcome {
    use householder::apply_block_householder_sequence_on_the_left_in_place_scratch as apply_scratch;
    use householder::apply_block_householder_sequence_on_the_left_in_place_with_conj as apply;
    use qr::no_pivoting::factor::{qr_in_place, qr_in_place_scratch, recommended_block_size};
    let (mut a, q) = (matrix_mut(rows, a), q.map(|q| matrix_mut(rows, q)));
    let (cols, steps) = (a.ncols(), a.ncols().min(rows));
    let block = recommended_block_size::<T>(rows, cols);
    let work = qr_in_place_scratch::<T>(rows, cols, block, Par::Seq, Default::default()).or(apply_scratch::<T>(
        rows,
        block,
        q.as_ref().map_or(0, |q| q.ncols()),
    ));
    let stack = stack(scratch, temp_mat_scratch::<T>(block, steps).and(work))?;
    let (mut blocks, stack) = temp_mat_zeroed::<T, _, _>(block, steps, stack);
    let mut blocks = blocks.as_mat_mut();
    qr_in_place(a.rb_mut(), blocks.rb_mut(), Par::Seq, stack, Default::default());
    if let Some(q) = q {
        apply(a.rb().subcols(0, steps), blocks.rb(), Conj::No, q, Par::Seq, stack);
    }
    Ok(())
}

pub fn svd<T: ComplexField>(
    rows: usize,
    a: &[T],
    values: &mut [T],
    vectors: Option<[&mut [T]; 2]>,
    scratch: &mut Scratch,
) -> Outcome {
    let a = matrix(rows, a);
    let (u, v) = vectors.map(|[u, v]| (matrix_mut(rows, u), matrix_mut(a.ncols(), v))).unzip();
    let [of_u, of_v] = [&u, &v].map(|vectors| match vectors {
        None => ComputeSvdVectors::No,
        Some(vectors) if vectors.ncols() == values.len() => ComputeSvdVectors::Thin,
        Some(_) => ComputeSvdVectors::Full,
    });
    let stack = stack(scratch, svd::svd_scratch::<T>(rows, a.ncols(), of_u, of_v, Par::Seq, Default::default()))?;
    svd::svd(a, diagonal_mut(values), u, v, Par::Seq, stack, Default::default()).map_err(|_| Failure::NoConvergence)
}

pub fn eigh<T: ComplexField>(a: &[T], values: &mut [T], vectors: Option<&mut [T]>, scratch: &mut Scratch) -> Outcome {
    let n = values.len();
    let stack = stack(scratch, evd::self_adjoint_evd_scratch::<T>(n, wanted(&vectors), Par::Seq, Default::default()))?;
    let vectors = vectors.map(|vectors| matrix_mut(n, vectors));
    evd::self_adjoint_evd(matrix(n, a), diagonal_mut(values), vectors, Par::Seq, stack, Default::default())
        .map_err(|_| Failure::NoConvergence)
}

pub fn complex_eig(
    a: &[Complex64],
    values: &mut [Complex64],
    vectors: Option<&mut [Complex64]>,
    scratch: &mut Scratch,
) -> Outcome {
    let n = values.len();
    let work =
        evd::evd_scratch::<Complex64>(n, ComputeEigenvectors::No, wanted(&vectors), Par::Seq, Default::default());
    let (stack, vectors) = (stack(scratch, work)?, vectors.map(|vectors| matrix_mut(n, vectors)));
    evd::evd_cplx(matrix(n, a), diagonal_mut(values), None, vectors, Par::Seq, stack, Default::default())
        .map_err(|_| Failure::NoConvergence)
}

pub fn real_eig(
    a: &[f64],
    values: &mut [Complex64],
    vectors: Option<&mut [Complex64]>,
    scratch: &mut Scratch,
) -> Outcome {
    let n = values.len();
    let cols = if vectors.is_some() { n } else { 0 };
    let work = evd::evd_scratch::<f64>(n, ComputeEigenvectors::No, wanted(&vectors), Par::Seq, Default::default());
    let (mut parts, stack) = temp_mat_zeroed(n, cols, stack(scratch, temp_mat_scratch::<f64>(n, cols).and(work))?);
    let mut parts = parts.as_mat_mut();
    let (mut re, mut im) = (vec![f64::NAN; n], vec![f64::NAN; n]);
    let right = vectors.is_some().then(|| parts.rb_mut());
    let (real, imaginary) = (diagonal_mut(&mut re), diagonal_mut(&mut im));
    evd::evd_real(matrix(n, a), real, imaginary, None, right, Par::Seq, stack, Default::default())
        .map_err(|_| Failure::NoConvergence)?;
    for (j, value) in values.iter_mut().enumerate() {
        *value = Complex64::new(re[j], im[j]);
    }
    let Some(vectors) = vectors else { return Ok(()) };
    // A conjugate pair shares two columns, which hold the real and imaginary parts of its first vector.
    let mut j = 0;
    while j < n {
        let is_pair = im[j] != 0.0 && j + 1 < n;
        for i in 0..n {
            vectors[j * n + i] = Complex64::new(parts[(i, j)], if is_pair { parts[(i, j + 1)] } else { 0.0 });
            if is_pair {
                vectors[(j + 1) * n + i] = vectors[j * n + i].conj();
            }
        }
        j += 1 + usize::from(is_pair);
    }
    Ok(())
}
