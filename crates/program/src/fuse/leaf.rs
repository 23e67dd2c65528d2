//! Arrays as operands.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use semilink_algebra::Element;
use semilink_kernel::parallel::Shared;
use semilink_kernel::{Buffer, lanes};

use super::reader::Reader;
use super::{Cursor, LANES, Node, Run, Walk, sealed};
use crate::{Borrowed, Layout, Strided};

/// Values side by side in memory. It is not a slice, since the output may be written over it.
pub struct Values<'a, T>(pub(crate) *const T, PhantomData<&'a T>);

impl<T> Values<'_, T> {
    #[inline(always)]
    pub(crate) fn new(start: *const T) -> Self {
        Self(start, PhantomData)
    }
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<T: Clone> Run for Values<'_, T> {
    type Item = T;

    #[inline(always)]
    unsafe fn at(self, i: usize) -> T {
        // SAFETY: the caller keeps `i` inside the run.
        unsafe { (*self.0.add(i)).clone() }
    }

    #[inline(always)]
    unsafe fn lanes(self, i: usize) -> [T; LANES] {
        // SAFETY: the caller keeps all the lanes inside the run.
        unsafe { lanes::load(self.0.add(i)) }
    }

    fn address(self) -> Option<*const T> {
        Some(self.0)
    }
}

// SAFETY: whoever reads a run as a cursor stays inside it, as inside a walk.
unsafe impl<T: Clone> Cursor for Values<'_, T> {
    type Item = T;
    type Run<'a>
        = Values<'a, T>
    where
        Self: 'a;

    fn is_direct(&self) -> bool {
        true
    }

    #[inline(always)]
    fn run(&mut self, start: usize, _: usize) -> Values<'_, T> {
        Values::new(self.0.wrapping_add(start))
    }
}

/// The cells that an update is about to replace.
pub(super) struct Replaced<'a, T> {
    pub base: Shared<T>,
    pub layout: &'a Layout,
}

macro_rules! leaves {
    ($($type:ty, |$array:ident| $base:expr, $layout:expr, |$this:pat_param, $wanted:pat_param| $spare:expr;)*) => {$(
        impl<T> sealed::Sealed for $type {}

        impl<T: Element> Node for $type {
            type Item = T;
            type Cursor<'a> = Reader<'a, T> where Self: 'a;

            fn layouts<'a>(&'a self, visit: &mut dyn FnMut(&'a Layout)) {
                let $array = self;
                visit($layout);
            }

            fn cursor(&self, walk: &Walk) -> Reader<'_, T> {
                let $array = self;
                // SAFETY: the layout fits the array's memory, and the walk was made to fit the layout.
                unsafe { Reader::new($base, $layout, walk) }
            }

            fn spare_buffer<U: Element>(&mut self, $wanted: &Layout) -> Option<Arc<Buffer<U>>> {
                let $this = self;
                $spare
            }
        }
    )*};
}

leaves! {
    Strided<T>, |array| array.buffer().start(), array.layout(), |array, wanted| {
        let spare =
            array.buffer().len() == wanted.cells() && array.layout().coincides_with(wanted) && array.is_exclusive();
        (array.buffer() as &dyn Any).downcast_ref().filter(|_| spare).cloned()
    };
    Borrowed<'_, T>, |array| array.values().as_ptr(), array.layout(), |_, _| None;
    Replaced<'_, T>, |array| array.base.get(), array.layout, |_, _| None;
}
