//! The sparse benchmark's operations in sprs, on SciPy's arrays where they lie.

use std::ffi::{CStr, c_char};
use std::slice::from_raw_parts;

use ndarray::{ArrayView1, ArrayView2};
use sprs::{CsMatI, CsMatViewI, TriMatI};

/// Compressed rows. For `build`, `offsets` holds the row of each entry. A dense one has only values.
#[repr(C)]
pub struct Matrix {
    rows: usize,
    cols: usize,
    nnz: usize,
    offsets: *const u32,
    indices: *const u32,
    values: *const f64,
}

impl Matrix {
    unsafe fn view(&self) -> CsMatViewI<'_, f64, u32> {
        // SAFETY: the caller gives SciPy's sorted CSR arrays.
        unsafe {
            let (offsets, indices) =
                (from_raw_parts(self.offsets, self.rows + 1), from_raw_parts(self.indices, self.nnz));
            CsMatViewI::new_unchecked(sprs::CSR, (self.rows, self.cols), offsets, indices, self.values())
        }
    }

    unsafe fn values(&self) -> &[f64] {
        // SAFETY: the caller gives `nnz` values.
        unsafe { from_raw_parts(self.values, self.nnz) }
    }
}

/// Runs an operation, and shows its result to `receive` before freeing it.
///
/// # Safety
/// `operation` is a C string, and the matrices' pointers are to arrays of their sizes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn run(operation: *const c_char, a: &Matrix, b: &Matrix, receive: extern "C" fn(&Matrix)) {
    let dense = |values: &[f64], cols| {
        let (nnz, none) = (values.len(), std::ptr::null());
        receive(&Matrix { rows: nnz / cols, cols, nnz, offsets: none, indices: none, values: values.as_ptr() });
    };
    // SAFETY: the caller vouches for all of them.
    let result: CsMatI<f64, u32> = unsafe {
        match CStr::from_ptr(operation).to_bytes() {
            b"vector" => return dense((&a.view() * &ArrayView1::from(b.values())).as_slice().unwrap(), 1),
            b"dense" => {
                let product = &a.view() * &ArrayView2::from_shape((b.rows, b.cols), b.values()).unwrap();
                return dense(product.as_standard_layout().as_slice().unwrap(), b.cols);
            }
            b"product" => &a.view() * &b.view(),
            b"add" => &a.view() + &b.view(),
            b"intersect" => sprs::binop::mul_mat_same_storage(&a.view(), &b.view()),
            b"transpose" => a.view().transpose_view().to_other_storage(),
            _ => {
                let (rows, cols) = (from_raw_parts(a.offsets, a.nnz), from_raw_parts(a.indices, a.nnz));
                TriMatI::from_triplets((a.rows, a.cols), rows.to_vec(), cols.to_vec(), a.values().to_vec()).to_csr()
            }
        }
    };
    let (offsets, indices) = (result.indptr().into_raw_storage().as_ptr(), result.indices().as_ptr());
    let (rows, cols, nnz) = (result.rows(), result.cols(), result.nnz());
    receive(&Matrix { rows, cols, nnz, offsets, indices, values: result.data().as_ptr() });
}
