"""Who shares memory with whom, and who sees whose changes."""

import array
import gc
import weakref

import numpy as np
import pytest
import scipy.sparse as sp
import semilink as sl
from support import entries


def test_an_array_is_a_copy_unless_asked():
    source = np.arange(6.0).reshape(2, 3)
    copied, borrowed = sl.array(source), sl.array(source[:, ::-1], copy=False)
    view = borrowed.T[0]
    source[0, 2] = 9
    assert (copied[0, 2], borrowed[0, 0], view[0]) == (2, 9, 9)
    assert np.shares_memory(borrowed.to_numpy(), source)


def test_borrowed_memory_is_never_written():
    source = np.arange(4.0)
    borrowed = sl.array(source, copy=False)
    borrowed[0] = 7
    assert sl.eval("a += 1; a * 2", a=source).tolist() == [2, 4, 6, 8]
    assert (borrowed.tolist(), source.tolist()) == ([7, 1, 2, 3], [0, 1, 2, 3])


def test_borrowed_memory_lives_exactly_as_long_as_it_is_needed():
    source = np.arange(1000.0)
    alive, part = weakref.ref(source), sl.array(source, copy=False)[990:]
    del source
    assert alive() is not None
    assert sl.sum(part) == 9945
    del part
    assert alive() is None


UNALIGNED = np.frombuffer(b"\0" + np.arange(3.0).tobytes(), offset=1)
FIELD = np.array([(0, 0j), (0, 1), (0, 2)], [("pad", "f8"), ("value", "c16")])["value"]


@pytest.mark.parametrize("source", [[0, 1, 2], np.arange(3, dtype=">f8"), np.arange(3, dtype="u1"), UNALIGNED, FIELD])
def test_what_cannot_be_borrowed_says_so(source):
    with pytest.raises(ValueError, match="cannot be borrowed"):
        sl.array(source, copy=False)
    assert sl.array(source, copy=None).tolist() == sl.array(source).tolist() == [0, 1, 2]


def test_a_change_of_type_cannot_borrow():
    assert sl.array(np.ones(2), "float64", copy=False).dtype == np.float64
    assert sl.array(np.ones(2), np.float32, copy=None).dtype == np.float32
    with pytest.raises(ValueError, match="cannot be borrowed"):
        sl.array(np.ones(2), "float32", copy=False)


def test_unusual_arrays_have_their_values():
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(5), 3)
    assert sl.sum(windows, axis=0).tolist() == [3, 6, 9]
    tensor = sl.array(windows, copy=False)
    tensor[0, 1] = -1
    assert tensor.tolist() == [[0, -1, 2], [1, 2, 3], [2, 3, 4]]
    assert sl.sum(np.broadcast_to(np.int32(2), (1000, 3))) == 6000
    assert sl.sum(np.array([0, 2, 255], np.uint8).view(bool)) == 2
    assert sl.array(array.array("i", [1, 2])).dtype == np.int32
    assert sl.array(np.array([1, 2.5], object)).tolist() == [1, 2.5]


@pytest.mark.parametrize(
    "compute",
    [
        lambda a: sl.array(a, copy=False) + 0,
        lambda a: +sl.array(a, copy=False),
        lambda a: sl.array(a, copy=False)[::1] * sl.array([1.0]),
        lambda a: sl.array(a, copy=False).copy(),
        lambda a: sl.array([0.0]) + a,
        lambda a: a + sl.array([0.0]),
        lambda a: sl.eval("a", a=a),
        lambda a: sl.eval("{'x': [a[:]]}", a=a)["x"][0],
        lambda a: sl.reshape(a, -1),
        lambda a: sl.astype(a, "float64"),
        lambda a: sl.dense(sl.coo([0, 1, 2], values=a)),
    ],
)
def test_no_result_sees_a_later_change_to_numpy(compute):
    source = np.array([1.0, 2.0, 3.0])
    result = compute(source)
    source[:] = -1
    assert result.tolist() == [1, 2, 3]


def test_no_result_sees_a_later_change_to_scipy():
    source = sp.csr_array(np.eye(2))
    borrowed = sl.array(source, copy=False)
    results = [sl.array(source), sl.eval("a", a=source), sl.prune(source), +borrowed, borrowed.copy()]
    source.data[:] = 5
    assert sl.sum(borrowed) == 10
    assert [sl.sum(each) for each in results] == [2] * 5
    exported = results[0].to_scipy()
    exported *= 3
    assert entries(results[0]) == {(0, 0): 1, (1, 1): 1}


def test_an_assignment_changes_one_object_only():
    a = sl.array([1, 2, 3])
    deferred, part, copied, exported = a * 10, a[:2], a.copy(), a.to_numpy()
    a[0] = 100
    part[1] = -1
    assert [each.tolist() for each in (a, deferred, part, copied, exported)] == [
        [100, 2, 3],
        [10, 20, 30],
        [1, -1],
        [1, 2, 3],
        [1, 2, 3],
    ]
    a[1:] = a[:-1]
    assert a.tolist() == [100, 100, 2]


def address(tensor):
    return tensor.to_numpy().ctypes.data


def test_an_unshared_tensor_is_assigned_to_where_it_lies():
    a = sl.array(np.zeros((50, 50)))
    before = address(a)
    a[3, 4] = a[:, 0] = 1
    a[np.eye(50, dtype=bool)] = 2
    assert address(a) == before


def test_exports_are_read_only_and_not_copied():
    tensor = sl.array(np.arange(6.0).reshape(2, 3)) + 1
    first = tensor.to_numpy()
    for export in first, np.asarray(tensor), tensor.T[::-1].to_numpy(), np.from_dlpack(tensor):
        assert np.shares_memory(export, first)
        with pytest.raises(ValueError, match="WRITEABLE"):
            export.setflags(write=True)
    for own in tensor.to_numpy(copy=True), np.array(tensor), np.from_dlpack(tensor, copy=True):
        own[:] = 0
    del tensor
    gc.collect()
    assert first.tolist() == [[1, 2, 3], [4, 5, 6]]


class DLPackOnly:
    """An array of another library. An old one cannot ask for a version."""

    def __init__(self, source, old=False):
        self.source, self.old = source, old

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**({} if self.old else options))

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


def test_dlpack_both_ways():
    source = np.arange(6, dtype=np.float32)[::2]
    assert np.shares_memory(sl.from_dlpack(DLPackOnly(source), copy=False).to_numpy(), source)
    assert np.shares_memory(sl.array(DLPackOnly(source), copy=False).to_numpy(), source)
    assert not np.shares_memory(sl.from_dlpack(source).to_numpy(), source)
    assert sl.sum(DLPackOnly(source)) == 6
    tensor = sl.array(source)
    for_old_consumer = np.from_dlpack(DLPackOnly(tensor, old=True))
    assert for_old_consumer.tolist() == [0, 2, 4]
    assert not np.shares_memory(for_old_consumer, tensor.to_numpy())


def test_operators_are_deferred_and_fused():
    # Computed at once, the sum would take 8 TB.
    huge = sl.array(np.ones((10**6, 1))) + sl.array(np.ones(10**6))
    assert ((huge * 2).shape, (huge > 1).dtype) == ((10**6, 10**6), bool)
    with pytest.raises(MemoryError, match="memory limit"):
        huge.to_numpy()


def test_a_long_chain_of_operators_has_bounded_depth():
    total = doubled = sl.array([0, 1])
    for _ in range(50_000):
        total = total + 1
    for _ in range(60):
        doubled = doubled + doubled
    assert (total.tolist(), doubled.tolist()) == ([50_000, 50_001], [0, 2**60])


def test_a_copy_of_a_small_part_lets_go_of_the_whole():
    whole = sl.array(np.zeros((9, 9)))
    assert not any(np.shares_memory(each, whole) for each in (whole[0].copy(), sl.array(whole[0])))
