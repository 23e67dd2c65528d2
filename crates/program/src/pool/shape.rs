//! Where the windows of a pooling lie.

use std::ops::Range;

use semilink_algebra::{Error, Result, ShapeText};
use semilink_kernel::{Buffer, check_memory};

use crate::{Dims, Layout, Order};

/// The windows that are asked for. Each pair is down and then across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windows {
    /// The sides of a window.
    pub size: [usize; 2],
    /// The distance between neighbouring windows.
    pub stride: [usize; 2],
    /// How far windows reach past each edge.
    pub padding: [usize; 2],
    /// Whether the channels are the last axis, and not the one before the height.
    pub channels_last: bool,
    /// Whether padding counts as zeros in a mean.
    pub counts_padding: bool,
}

/// The windows along one axis of `len` cells.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub len: usize,
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
    pub windows: usize,
}

impl Sweep {
    /// The positions in a window that are not padding. There is at least one.
    #[inline(always)]
    pub fn inside(&self, window: usize) -> Range<usize> {
        let start = window * self.stride;
        start.saturating_sub(self.padding)..self.len.min(start + self.size - self.padding)
    }
}

/// Windows over row-major images, which are seen as planes × rows × columns × depth.
pub(super) struct Pooling {
    pub planes: usize,
    pub down: Sweep,
    pub across: Sweep,
    /// The channels if they come last, and otherwise 1.
    pub depth: usize,
    pub result: Layout,
    counts_padding: bool,
}

impl Pooling {
    pub fn new(shape: &[usize], windows: Windows) -> Result<Self> {
        let Windows { size, stride, padding, channels_last, counts_padding } = windows;
        if !matches!(shape.len(), 3 | 4) {
            return Err(Error::rank("pooling", "an image of three axes or a batch of four", shape));
        }
        if size.contains(&0) || stride.contains(&0) {
            let (size, stride) = (ShapeText(&size), ShapeText(&stride));
            return Err(Error::argument(format!("the size {size} and the stride {stride} must be 1 or more")));
        }
        if (0..2).any(|axis| padding[axis] > size[axis] / 2) {
            let (padding, size) = (ShapeText(&padding), ShapeText(&size));
            return Err(Error::argument(format!("the padding {padding} is more than half of the size {size}")));
        }
        let first = shape.len() - 2 - usize::from(channels_last);
        let sides = &shape[first..][..2];
        let sweep = |axis: usize| {
            let (len, size, stride, padding) = (sides[axis], size[axis], stride[axis], padding[axis]);
            let slack = len.checked_add(2 * padding)?.checked_sub(size).filter(|_| len > 0)?;
            Some(Sweep { len, size, stride, padding, windows: slack / stride + 1 })
        };
        let Some((down, across)) = sweep(0).zip(sweep(1)) else {
            let [size, sides, padding] = [&size[..], sides, &padding].map(ShapeText);
            return Err(Error::argument(format!(
                "a window of {size} does not fit in an image of {sides} padded by {padding}"
            )));
        };
        let depth: usize = shape[first + 2..].iter().product();
        check_memory((across.len + 2 * across.padding) as u128 * depth as u128, 1)?;
        let mut result = Dims::from_slice(shape);
        (result[first], result[first + 1]) = (down.windows, across.windows);
        let result = Layout::packed(&result, Order::RowMajor)?;
        Ok(Self { planes: shape[..first].iter().product(), down, across, depth, result, counts_padding })
    }

    #[inline(always)]
    pub fn row_cells(&self) -> usize {
        self.across.len * self.depth
    }

    #[inline(always)]
    pub fn padded_cells(&self) -> usize {
        (self.across.len + 2 * self.across.padding) * self.depth
    }

    /// Whether each window is all the cells of a plane, which lie side by side.
    #[inline(always)]
    pub fn is_whole_plane(&self) -> bool {
        self.depth == 1 && [self.down, self.across].iter().all(|sweep| sweep.size == sweep.len && sweep.padding == 0)
    }

    /// How many positions of a window count towards its mean.
    #[inline(always)]
    pub fn counted(&self, sweep: &Sweep, window: usize) -> f64 {
        (if self.counts_padding { sweep.size } else { sweep.inside(window).len() }) as f64
    }

    /// That count across, for each cell of a row of the result.
    pub fn counted_widths(&self) -> Result<Buffer<f64>> {
        let mut widths = Buffer::with_capacity(self.across.windows * self.depth)?;
        for window in 0..self.across.windows {
            let width = self.counted(&self.across, window);
            widths.extend_with(self.depth, |_| width);
        }
        Ok(widths)
    }
}
