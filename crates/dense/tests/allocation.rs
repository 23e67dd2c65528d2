//! What is allocated. These tests have a program to themselves, to count.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use semilink::semiring::MinPlus;
use semilink::{Columnwise, Context, Matrix, Norm, Rowwise, Tensor, Vector};

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_for<R>(work: impl FnOnce() -> R) -> usize {
    Context::default().with_threads(1).run(|| {
        let before = ALLOCATED.get();
        black_box(work());
        ALLOCATED.get() - before
    })
}

#[test]
fn fixed_sizes_never_allocate() {
    let (m, v) = black_box((Matrix([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]), Vector([1.0, -2.0, 3.0])));
    let bytes = bytes_for(|| {
        let totals =
            (m.sum(), m.prod(), m.minmax(), m.argmax(), m.var(1), m.norm(Norm::L2), m.logsumexp(), v.nanmean());
        let lines =
            (m.sum_axis(Rowwise), m.argmin_axis(Columnwise), m.reduce_axis(Rowwise, f64::max), m.any_axis(Rowwise));
        (totals, lines, (m * 2.0 - m).softmax_axis(Columnwise), m.matvec(&v, MinPlus), v.softmax().dot(&v, MinPlus))
    });
    assert_eq!(bytes, 0);
}

#[test]
fn an_expression_allocates_its_result_and_nothing_else_of_that_size() {
    // Smaller than the buffers that are used again, which this could not count.
    const BYTES: usize = 4_000_000;
    for shape in [[1000, 1000], [250_000, 4]] {
        let [a, b] = [1, 2].map(|seed| Tensor::<f32>::random(shape, seed));
        let (expr, mut out) = (|| (&a * &b + 1.0).relu(), Tensor::zeros(shape));
        let extra = [
            bytes_for(|| expr().eval()) - BYTES,
            bytes_for(|| expr().softmax_axis(0)) - BYTES,
            bytes_for(|| expr().softmax_axis(1)) - BYTES,
            bytes_for(|| expr().eval_into(&mut out)),
            bytes_for(|| (expr().sum_axis(0), expr().argmax(), expr().nanmax())),
            bytes_for(|| (expr().var(0), expr().norm(Norm::L2), expr().any())),
            bytes_for(|| expr().logsumexp_axis(0)),
        ];
        assert!(extra.iter().all(|&bytes| bytes < BYTES / 4), "{extra:?} for {shape:?}");
    }
}

#[test]
fn a_large_buffer_is_used_again_for_a_moment() {
    let make = || bytes_for(|| Tensor::<f64>::ones([1 << 20]));
    // The thread that frees them may hold the lock at any one try.
    assert!(make() > 8 << 20 && (0..3).any(|_| make() < 1 << 20));
    semilink_kernel::release_spare_memory();
    assert!(make() > 8 << 20);
}
