//! ndarray's entries in the grid of `cargo bench`, which builds this package. See `peers.rs`.

use std::ffi::{CStr, c_char, c_int, c_void};

use ndarray::{Array1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, NdFloat, Zip};

#[repr(C)]
pub struct Job {
    operation: *const c_char,
    rows: usize,
    cols: usize,
    is_f64: bool,
    is_column_major: bool,
    inputs: [*const c_void; 3],
    out: *mut c_void,
}

/// # Safety
/// The job's pointers are to a C string and to arrays of its shape and type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn run_job(job: &Job, variant: c_int) -> bool {
    // Everything is seen as it lies: lines of neighbouring cells, which are the rows here.
    let shape = if job.is_column_major { (job.cols, job.rows) } else { (job.rows, job.cols) };
    // SAFETY: the caller vouches for the pointers.
    let operation = unsafe { CStr::from_ptr(job.operation) }.to_str().unwrap_or_default();
    let is_along = operation.contains("axis=1") != job.is_column_major;
    macro_rules! run {
        ($float:ty) => {{
            // SAFETY: the caller vouches for the pointers.
            let (inputs, out) = unsafe {
                let input = |values: *const c_void| ArrayView2::from_shape_ptr(shape, values.cast::<$float>());
                (job.inputs.map(input), std::slice::from_raw_parts_mut(job.out.cast(), job.rows * job.cols))
            };
            run(operation, is_along, variant, inputs, out)
        }};
    }
    if job.is_f64 { run!(f64) } else { run!(f32) }
}

fn run<T: NdFloat>(operation: &str, is_along: bool, variant: c_int, inputs: [ArrayView2<T>; 3], out: &mut [T]) -> bool {
    let ([a, b, c], zero, least) = (inputs, T::zero(), T::neg_infinity());
    let is = |start: &str, number: c_int| operation.starts_with(start) && variant == number;
    // The form that vectorises best. It ignores NaN, which Semilink does not.
    let greater = |a: T, b: T| if b > a { b } else { a };
    let mut per_line = ArrayViewMut1::from(&mut out[..if is_along { a.nrows() } else { a.ncols() }]);
    if is("sum(a)", 0) {
        per_line[0] = a.sum();
    } else if is("max(a)", 0) {
        per_line[0] = a.fold(least, |peak, &x| peak.max(x));
    } else if is("sum(a, ", 0) && is_along {
        Zip::from(per_line).and(a.rows()).for_each(|sum, line| *sum = line.sum());
    } else if is("sum(a, ", 0) {
        per_line.fill(zero);
        a.rows().into_iter().for_each(|line| per_line += &line);
    } else if is("max(a, ", 0) && is_along {
        Zip::from(per_line).and(a.rows()).for_each(|peak, line| *peak = line.fold(least, |peak, &x| greater(peak, x)));
    } else if is("max(a, ", 0) {
        per_line.fill(least);
        a.rows().into_iter().for_each(|line| per_line.zip_mut_with(&line, |peak, &x| *peak = greater(*peak, x)));
    } else if is("sum(a, ", 1) {
        per_line.fill(zero);
        let lanes = if is_along { a.columns() } else { return false };
        lanes.into_iter().for_each(|lane| per_line += &lane);
    } else if is("sum((a", 0) {
        let total = Zip::from(a).and(b).fold(0.0, |sum, &a, &b| sum + ((a - b) * (a - b)).to_f64().unwrap_or(0.0));
        per_line[0] = T::from(total).unwrap_or(zero);
    } else {
        let mut cells = ArrayViewMut2::from_shape(a.dim(), out).expect("there is room");
        if is("sum((a", 1) {
            Zip::from(&mut cells).and(a).and(b).for_each(|out, &a, &b| *out = (a - b) * (a - b));
            cells[(0, 0)] = cells.sum();
        } else if is("relu(a)", 0) {
            Zip::from(cells).and(a).for_each(|out, &a| *out = greater(a, zero));
        } else if is("relu(a*b", 0) {
            Zip::from(cells).and(a).and(b).and(c).for_each(|out, &a, &b, &c| *out = greater(a * b + c, zero));
        } else if is("softmax", 0) {
            let axis = Axis(is_along.into());
            let peaks: Array1<T> = a.fold_axis(axis, least, |&peak, &x| greater(peak, x));
            let peaks = peaks.insert_axis(axis);
            Zip::from(&mut cells).and(a).and_broadcast(&peaks).for_each(|out, &x, &peak| *out = (x - peak).exp());
            cells *= &cells.sum_axis(axis).mapv_into(T::recip).insert_axis(axis);
        } else {
            return false;
        }
    }
    true
}
