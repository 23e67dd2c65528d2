//! The OpenBLAS that NumPy's wheel bundles, whose integers have 64 bits and whose names have a prefix and a suffix.

use std::ffi::c_int;

use libloading::{Error, Library};

use crate::entrants::Real;
use crate::rows::{Form, Row};

const ROW_MAJOR: c_int = 101;
const AS_IT_IS: c_int = 111;
const TRANSPOSED: c_int = 112;

type Gemm<T> =
    unsafe extern "C" fn(c_int, c_int, c_int, i64, i64, i64, T, *const T, i64, *const T, i64, T, *mut T, i64);
type Gemv<T> = unsafe extern "C" fn(c_int, c_int, i64, i64, T, *const T, i64, *const T, i64, T, *mut T, i64);

/// The routines for one type.
pub struct Routines<T> {
    gemm: Gemm<T>,
    gemv: Gemv<T>,
}

pub struct OpenBlas {
    pub single: Routines<f32>,
    pub double: Routines<f64>,
    set_threads: unsafe extern "C" fn(c_int),
    _library: Library,
}

impl OpenBlas {
    pub fn load(path: &str) -> Result<Self, Error> {
        // SAFETY: a library that has these names is that build of OpenBLAS, and they have these signatures in it.
        unsafe {
            let library = Library::new(path)?;
            Ok(Self {
                single: Routines {
                    gemm: *library.get(b"scipy_cblas_sgemm64_")?,
                    gemv: *library.get(b"scipy_cblas_sgemv64_")?,
                },
                double: Routines {
                    gemm: *library.get(b"scipy_cblas_dgemm64_")?,
                    gemv: *library.get(b"scipy_cblas_dgemv64_")?,
                },
                set_threads: *library.get(b"scipy_openblas_set_num_threads64_")?,
                _library: library,
            })
        }
    }

    pub fn set_threads(&self, threads: usize) {
        // SAFETY: it takes any number, and no product is running.
        unsafe { (self.set_threads)(threads as c_int) }
    }
}

impl<T: Real> Routines<T> {
    /// Writes every cell of the product.
    ///
    /// # Safety
    /// The operands have the row's sizes, and `out` has room for its result.
    pub unsafe fn multiply(&self, row: Row, a: &[T], b: &[T], out: *mut T) {
        let [m, k, n] = [row.rows, row.depth, row.cols].map(|side| side as i64);
        let (a, b, one, zero) = (a.as_ptr(), b.as_ptr(), T::from(1.0), T::from(0.0));
        let (a_form, a_stride) = if row.form == Form::LeftTransposed { (TRANSPOSED, m) } else { (AS_IT_IS, k) };
        let (b_form, b_stride) = if row.form == Form::RightTransposed { (TRANSPOSED, k) } else { (AS_IT_IS, n) };
        // SAFETY: the caller vouches for the sizes, and with a β of 0 the result is not read.
        unsafe {
            if row.form == Form::MatrixVector {
                (self.gemv)(ROW_MAJOR, a_form, m, k, one, a, a_stride, b, 1, zero, out, 1);
            } else {
                (self.gemm)(ROW_MAJOR, a_form, b_form, m, n, k, one, a, a_stride, b, b_stride, zero, out, n);
            }
        }
    }
}
