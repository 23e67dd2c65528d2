//! A fused expression makes no array-sized temporary. It has a program to itself, to count allocations.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use semilink_io::AnyArray;
use semilink_kernel::{Buffer, Context};
use semilink_lang::{Interpreter, Program};
use semilink_program::{AnyTensor, Order, Strided};

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.fetch_add(layout.size(), Ordering::Relaxed);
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

#[test]
fn a_reduced_expression_allocates_a_small_part_of_one_array() {
    const CELLS: usize = 2_000_000;
    let cell = |name: usize, i: usize| ((i * (name + 3)) % 7) as f32 - 3.0;
    for (cols, order) in [(1000, Order::RowMajor), (4, Order::RowMajor), (1000, Order::ColumnMajor)] {
        let mut interpreter = Interpreter::default();
        for (number, name) in ["a", "b", "c"].into_iter().enumerate() {
            let values = Strided::packed(
                Buffer::from_fn(CELLS, |i| cell(number, i)).unwrap(),
                &[CELLS / cols, cols],
                Order::RowMajor,
            );
            let order = if name == "a" { Order::RowMajor } else { order };
            interpreter.set(name, AnyTensor::from(values.unwrap().to_packed(order).unwrap()).into()).unwrap();
        }
        let mut run = |source: &str| {
            let (program, before) = (Program::parse(source).unwrap(), ALLOCATED.load(Ordering::Relaxed));
            let result = Context::default().with_threads(2).run(|| interpreter.run(&program)).unwrap();
            (result, ALLOCATED.load(Ordering::Relaxed) - before)
        };

        let (sums, bytes) = run("sum(relu(a*b + c), axis=0)");
        assert!(bytes < 4 * CELLS / 20, "{bytes} bytes for {cols} columns");
        let mut expected = vec![0.0; cols];
        (0..CELLS).for_each(|i| expected[i % cols] += (cell(0, i) * cell(1, i) + cell(2, i)).max(0.0));
        let Ok(AnyArray::Dense(sums)) = sums.into_array() else { panic!("the sums are a tensor") };
        assert_eq!(sums.to_typed::<f32>().unwrap().buffer()[..], expected);

        semilink_kernel::release_spare_memory();
        let (_, bytes) = run("relu(a*b + c)");
        assert!((4 * CELLS..5 * CELLS).contains(&bytes), "{bytes} bytes for the result alone");
    }
}
