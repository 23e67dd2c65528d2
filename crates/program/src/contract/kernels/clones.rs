//! Moving values of any type, one clone at a time.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ptr;

use semilink_algebra::Element;
use semilink_kernel::Isa;
use semilink_kernel::shuffle::put;

use super::{Cells, Rectangle, floats};

/// The kernels that move a `T`.
#[inline]
pub(in crate::contract) fn cells_of<T: Element>(isa: Isa) -> &'static dyn Cells {
    floats::cells_of::<T>(isa).unwrap_or(&Clones::<T>(PhantomData))
}

struct Clones<T>(PhantomData<fn(T)>);

impl<T: Element> Cells for Clones<T> {
    fn layout(&self) -> Layout {
        Layout::new::<T>()
    }

    fn needs_drop(&self) -> bool {
        std::mem::needs_drop::<T>()
    }

    unsafe fn initialise(&self, start: *mut u8, len: usize, sample: *const u8) {
        // SAFETY: the caller vouches for the slots and the sample.
        (0..len).for_each(|i| unsafe { start.cast::<T>().add(i).write((*sample.cast::<T>()).clone()) });
    }

    unsafe fn drop_all(&self, start: *mut u8, len: usize) {
        // SAFETY: the caller vouches for the values.
        unsafe { ptr::slice_from_raw_parts_mut(start.cast::<T>(), len).drop_in_place() }
    }

    unsafe fn copy(&self, job: &Rectangle) {
        let Rectangle { rows, cols, target, source, .. } = *job;
        for row in 0..rows {
            for col in 0..cols {
                // SAFETY: the cell is inside the rectangle.
                unsafe { put(target.at(row, col), (*source.at::<T>(row, col)).clone()) };
            }
        }
    }
}
