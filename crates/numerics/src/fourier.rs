//! The discrete Fourier transform, on RustFFT.

use std::sync::Arc;

use num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

/// An unnormalised transform of one length.
pub struct FourierPlan(Arc<dyn Fft<f64>>);

impl FourierPlan {
    /// A bound on the values in a plan's tables, per point. A prime length is padded to over twice itself.
    pub const VALUES_PER_POINT: usize = 8;

    /// Plans for lines of `len` points.
    #[inline(never)]
    pub fn new(len: usize, inverse: bool) -> Self {
        Self(FftPlanner::new().plan_fft(len, if inverse { FftDirection::Inverse } else { FftDirection::Forward }))
    }

    /// The least length of the scratch space.
    pub fn scratch_len(&self) -> usize {
        self.0.get_inplace_scratch_len()
    }

    /// Transforms lines that lie end to end.
    pub fn run(&self, lines: &mut [Complex64], scratch: &mut [Complex64]) {
        self.0.process_with_scratch(lines, scratch);
    }
}
