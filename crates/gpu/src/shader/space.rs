//! From the number of a cell to its place in each of several arrays.

use super::{Shader, each};

/// Nested axes, the outermost first. Each has a length, and a step in each array.
pub(crate) struct Space {
    arrays: usize,
    axes: Vec<(usize, Vec<isize>)>,
}

impl Space {
    /// Axes that nest evenly in every array become one, so that packed arrays cost no division.
    pub fn new(arrays: usize, given: impl IntoIterator<Item = (usize, Vec<isize>)>) -> Self {
        let mut axes: Vec<(usize, Vec<isize>)> = Vec::new();
        for (len, steps) in given.into_iter().filter(|axis| axis.0 != 1) {
            let nests = |outer: &[isize]| {
                outer.iter().zip(&steps).all(|(&outer, step)| outer == step.wrapping_mul(len as isize))
            };
            match axes.last_mut() {
                Some(outer) if nests(&outer.1) => *outer = (outer.0.saturating_mul(len), steps),
                _ => axes.push((len, steps)),
            }
        }
        Self { arrays, axes }
    }

    pub fn cells(&self) -> usize {
        self.axes.iter().fold(1, |cells, axis| cells.saturating_mul(axis.0))
    }

    /// How far apart neighbouring cells lie in an array. It is the greatest number if they are the same cell.
    pub fn pitch(&self, array: usize) -> usize {
        self.axes.last().map(|axis| axis.1[array].unsigned_abs()).filter(|&step| step > 0).unwrap_or(usize::MAX)
    }

    /// Declares `fn name(cell: u32) -> Places`.
    pub fn declare(&self, shader: &mut Shader<'_>, name: &str) {
        let digits = each(self.axes.iter().enumerate().rev(), |(axis, (len, _))| match axis {
            0 => "let i0 = rest;".to_owned(),
            _ => format!("let i{axis} = rest % {0}; rest /= {0};", shader.number(*len)),
        });
        let places = each(0..self.arrays, |array| {
            let terms = each(self.axes.iter().enumerate(), |(axis, (_, steps))| match steps[array] {
                0 => String::new(),
                1 => format!(" + i{axis}"),
                step => format!(" + i{axis} * {}", shader.number(step as usize)),
            });
            format!("0u{terms},")
        });
        shader.declare(format_args!(
            "fn {name}(cell: u32) -> Places {{ var rest = cell; {digits} return Places({places}); }}"
        ));
    }

    /// Declares `Places`, and `fn moved(a: Places, b: Places) -> Places`, which adds them.
    pub fn declare_type(&self, shader: &mut Shader<'_>) {
        let sums = each(0..self.arrays, |array| format!("a[{array}] + b[{array}],"));
        shader.declare(format_args!(
            "alias Places = array<u32, {}>; fn moved(a: Places, b: Places) -> Places {{ return Places({sums}); }}",
            self.arrays
        ));
    }
}
