//! Mutable views, borrowed views, and writing over a tensor.

use fastrand::Rng;
use semilink::op::Relu;
use semilink::{Context, Index, Order, Rowwise, Tensor, TensorView, TensorViewMut, tensor};

use crate::support::{on_every_machine, random_shape, random_view, small};

#[test]
fn writes_through_any_slice_reach_its_cells_and_no_others() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..150 {
        let shape = random_shape(&mut rng, 100_000);
        let original = random_view(&mut rng, &shape, small);
        let steps = shape.iter().map(|_| [1, 1, 1, -1, 3][rng.usize(..5)]);
        let slices: Vec<_> = steps.map(|step| Index::step(.., step)).collect();
        let numbers = Tensor::arange(0, original.len(), 1).reshape(&shape).slice(&slices[..]);
        let fitting: Vec<_> = numbers.shape().iter().map(|&side| if rng.u8(..4) == 0 { 1 } else { side }).collect();
        let other = random_view(&mut rng, &fitting, small);

        let (before, mut expected) = (original.to_vec(), original.to_vec());
        for (&cell, other) in numbers.iter().zip(other.broadcast_to(numbers.shape()).iter()) {
            expected[cell] = (expected[cell] - 2.0 * other).max(0.0);
        }
        let check = || {
            let mut t = original.clone();
            let mut part = t.slice_mut(&slices[..]);
            part -= &other * 2.0;
            part.apply_in_place(Relu);
            assert!(t.to_vec() == expected, "{shape:?} at {slices:?}");
            t.slice_mut(&slices[..]).assign(&other);
            assert!(t.slice(&slices[..]) == other.broadcast_to(numbers.shape()), "{shape:?} at {slices:?}");
        };
        on_every_machine(check, |()| String::new());
        assert!(original.to_vec() == before);
    }
}

#[test]
fn a_write_copies_only_what_is_shared() {
    let mut t = tensor![[1.0, 2.0], [3.0, 4.0]];
    let address = t.as_slice().unwrap().as_ptr();
    t *= 2.0;
    t.assign_slice((.., 1), t.slice((.., 0)));
    assert_eq!((t.as_slice().unwrap().as_ptr(), t.to_vec()), (address, vec![2.0, 2.0, 6.0, 6.0]));

    let (kept, pending) = (t.slice(0), &t + 1.0);
    t += t.transpose();
    assert_eq!((t.to_vec(), kept.to_vec(), pending.sum()), (vec![4.0, 8.0, 8.0, 12.0], vec![2.0, 2.0], 20.0));

    let mut repeated = tensor![1, 2].broadcast_to([2, 2]);
    repeated.slice_mut(0).fill(7);
    assert_eq!(repeated.to_vec(), [7, 7, 1, 2]);
}

#[test]
fn values_that_own_memory_are_replaced_once() {
    let shared = std::sync::Arc::new(());
    let mut t = Tensor::full([40, 70], Some(shared.clone()));
    t.slice_mut((.., 10..)).fill(None);
    t.map_in_place(|value| value);
    assert_eq!(std::sync::Arc::strong_count(&shared), 401);
}

#[test]
fn a_callers_slice_is_read_and_written_where_it_lies() {
    let mut mine: Vec<i32> = (0..12).collect();
    let by_columns = TensorView::from_slice_in([3, 4], &mine, Order::ColumnMajor);
    assert_eq!((by_columns[[-1, 1]], by_columns.sum_axis(Rowwise).to_vec()), (5, vec![18, 22, 26]));
    assert_eq!((&by_columns - by_columns.slice(0)).max(), 2);
    let windows = TensorView::try_from_strides([10, 3], [1, 1], &mine).unwrap();
    assert_eq!(windows.mean_axis(Rowwise), Tensor::arange(1.0, 11.0, 1.0));

    let mut grid = TensorViewMut::from_slice([3, 4], &mut mine).into_transposed();
    grid.slice_mut(0).assign(tensor![-1, -2, -3]);
    grid[[-1, -1]] = 99;
    assert_eq!(mine, [-1, 1, 2, 3, -2, 5, 6, 7, -3, 9, 10, 99]);
}

#[test]
fn a_result_too_large_for_the_cache_is_right_at_any_alignment() {
    let len = 7_000_003;
    let (source, mut out) = (Tensor::arange(0, len as i32, 1), vec![-1; len + 2]);
    Context::default().with_threads(2).run(|| TensorViewMut::from(&mut out[1..=len]).assign(&source * 3));
    assert!(out[1..=len].iter().copied().eq((0..len as i32).map(|i| 3 * i)) && out[0] == -1 && out[len + 1] == -1);
}

#[test]
fn bad_writes_name_the_operation_and_change_nothing() {
    let mut t = tensor![[1, 2, 3], [4, 5, 6]];
    let messages = [
        t.try_assign(tensor![1, 2]),
        t.slice_mut(0).try_zip_in_place(tensor![[1, 2, 3], [1, 2, 3]], semilink::op::Plus),
        t.try_assign_slice((2, ..), 0),
        TensorView::try_from_strides([2, 2], [3, 1], &[0; 4]).map(drop),
    ];
    let expected = [
        "`assign`: shapes (2, 3) and (2,) do not match",
        "`+`: shapes (3,) and (2, 3) do not match",
        "`assign_slice`: index 2 is out of range for axis 0 of length 2",
        "`from_strides`: shape [2, 2] with strides [3, 1] spans 5 values, but there are 4",
    ];
    assert_eq!(messages.map(|outcome| outcome.unwrap_err().to_string()), expected);
    assert_eq!(t.to_vec(), [1, 2, 3, 4, 5, 6]);
}
