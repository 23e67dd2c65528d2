//! Blocks of numbers in one form that holds every type exactly, so that one loop compares any two.

use semilink_algebra::{Complex, Number};
use semilink_kernel::Isa;
use semilink_program::{Dims, Layout, Order, Strided};

use super::Tolerance;
use super::tolerance::holds;

/// Two blocks fit in the L1 cache.
pub(super) const BLOCK: usize = 512;

/// From here up, an `f64` skips integers.
const FIRST_ROUNDED: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// Cell `i` is `real[i] + remainder[i] + imaginary[i] × i`.
pub struct Block {
    real: [f64; BLOCK],
    /// What `real` lacks of a large integer.
    remainder: [f64; BLOCK],
    imaginary: [f64; BLOCK],
    /// Whether `real` says it all.
    is_plain: bool,
}

impl Block {
    pub(super) fn new() -> Self {
        Self { real: [0.0; BLOCK], remainder: [0.0; BLOCK], imaginary: [0.0; BLOCK], is_plain: true }
    }

    #[inline(always)]
    fn store<T: Number>(&mut self, at: usize, values: impl Iterator<Item = T> + Clone) {
        self.real[at..].iter_mut().zip(values.clone()).for_each(|(real, value)| *real = value.cast());
        if Complex::<f64>::I.cast::<T>().cast::<Complex<f64>>().im != 0.0 {
            self.is_plain = false;
            self.imaginary[at..].iter_mut().zip(values).for_each(|(im, value)| *im = value.cast::<Complex<f64>>().im);
        } else if !holds::<T>(0.5) && size_of::<T>() >= size_of::<f64>() {
            for ((remainder, &real), value) in self.remainder[at..].iter_mut().zip(&self.real[at..]).zip(values) {
                *remainder = 0.0;
                if real.abs() >= FIRST_ROUNDED {
                    let exact: i128 = if real < 0.0 { value.cast::<i64>().into() } else { value.cast::<u64>().into() };
                    (*remainder, self.is_plain) = ((exact - real as i128) as f64, false);
                }
            }
        }
    }
}

/// A tensor of any number type.
pub trait Numbers: Sync {
    /// Where each cell lies.
    fn layout(&self) -> &Layout;

    /// Fills `block` with `len` cells of a view of this tensor, from cell number `start`.
    fn load(&self, view: &Layout, start: usize, len: usize, block: &mut Block);
}

impl<T: Number> Numbers for Strided<T> {
    fn layout(&self) -> &Layout {
        Strided::layout(self)
    }

    fn load(&self, view: &Layout, start: usize, len: usize, block: &mut Block) {
        let values = &self.buffer()[..];
        block.is_plain = true;
        for_each_run(view, start, len, |at, run| match run.stride {
            1 => block.store(at, values[run.first..][..run.len].iter().copied()),
            _ => block.store(at, run.places().map(|place| values[place])),
        });
    }
}

/// Evenly spaced places in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Run {
    first: usize,
    stride: isize,
    len: usize,
}

impl Run {
    #[inline(always)]
    pub fn places(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.len).map(move |i| self.first.wrapping_add_signed(i as isize * self.stride))
    }
}

/// The index of the cell that has this number in row-major order.
pub fn index_of_cell(shape: &[usize], mut cell: usize) -> Dims {
    let mut index = Dims::from_slice(shape);
    for side in index.iter_mut().rev() {
        (cell, *side) = (cell / *side, cell % *side);
    }
    index
}

/// Visits the places of cells `start..start + len`, each run with the number of cells before it.
#[inline(always)]
pub(super) fn for_each_run(layout: &Layout, start: usize, len: usize, mut visit: impl FnMut(usize, Run)) {
    if layout.is_packed(Order::RowMajor) {
        return visit(0, Run { first: layout.offset() + start, stride: 1, len });
    }
    let (shape, strides, last) = (layout.shape(), layout.strides(), layout.rank() - 1);
    let (index, mut done) = (&mut index_of_cell(shape, start)[..], 0);
    while done < len {
        let offset = index.iter().zip(strides).map(|(&i, &stride)| i as isize * stride).sum();
        let first = layout.offset().wrapping_add_signed(offset);
        let run = Run { first, stride: strides[last], len: (shape[last] - index[last]).min(len - done) };
        visit(done, run);
        (done, index[last]) = (done + run.len, 0);
        for (i, &side) in index[..last].iter_mut().zip(shape).rev() {
            *i = if *i + 1 == side { 0 } else { *i + 1 };
            if *i != 0 {
                break;
            }
        }
    }
}

/// When two numbers match.
#[derive(Clone, Copy)]
pub struct Rule {
    /// How far apart they may be.
    pub tolerance: Tolerance,
    /// Whether NaN matches NaN.
    pub nan_matches: bool,
}

impl From<Tolerance> for Rule {
    fn from(tolerance: Tolerance) -> Self {
        Self { tolerance, nan_matches: true }
    }
}

impl Rule {
    #[inline(always)]
    fn allows(self, distance: f64, expected_size: f64) -> bool {
        distance <= self.tolerance.absolute() + self.tolerance.relative() * expected_size
    }

    /// It has no branches, so that a loop over it is vectorised.
    #[inline(always)]
    fn matches_plain(self, a: f64, b: f64) -> bool {
        let is_near = a.is_finite() & b.is_finite() & self.allows((a - b).abs(), b.abs());
        (a == b) | is_near | (self.nan_matches & a.is_nan() & b.is_nan())
    }

    /// A quick test that the first `len` cells all match. `false` proves nothing.
    pub(super) fn clears(self, found: &Block, expected: &Block, len: usize) -> bool {
        let pairs = found.real[..len].iter().zip(&expected.real[..len]);
        found.is_plain
            && expected.is_plain
            && Isa::current().vectorize(
                #[inline(always)]
                move || {
                    let mut unmatched = 0u64;
                    for (&a, &b) in pairs {
                        unmatched += u64::from(!self.matches_plain(a, b));
                    }
                    unmatched == 0
                },
            )
    }

    /// How far apart the values of cell `i` are, unless they match.
    #[inline(always)]
    pub(super) fn difference(self, found: &Block, expected: &Block, i: usize) -> Option<f64> {
        if found.is_plain && expected.is_plain {
            let (a, b) = (found.real[i], expected.real[i]);
            return (!self.matches_plain(a, b)).then(|| (a - b).abs());
        }
        self.full_difference(found, expected, i)
    }

    fn full_difference(self, found: &Block, expected: &Block, i: usize) -> Option<f64> {
        let [a, b] = [found, expected].map(|block| Complex::new(block.real[i], block.imaginary[i]));
        let remainder = found.remainder[i] - expected.remainder[i];
        if a == b && remainder == 0.0 || self.nan_matches && a.is_nan() && b.is_nan() {
            return None;
        }
        let modulus = |z: Complex<f64>| if z.im == 0.0 { z.re.abs() } else { z.norm() };
        let distance = modulus(a - b + remainder);
        (!(a.is_finite() && b.is_finite() && self.allows(distance, modulus(b).min(f64::MAX)))).then_some(distance)
    }
}
