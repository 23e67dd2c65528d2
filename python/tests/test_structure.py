"""Making, joining, selecting from and sorting tensors, against NumPy."""

import numpy as np
import pytest
import semilink as sl
from support import DTYPES, assert_same, random_shape, random_strided


def cases(dtype, least_rank=1, count=60):
    """Strided arrays, each with one of its axes."""
    rng = np.random.default_rng(DTYPES.index(dtype))
    for _ in range(count):
        a = random_strided(rng, random_shape(rng, least_rank), dtype)
        yield rng, a, int(rng.integers(-a.ndim, a.ndim))


def check(name, *arguments, **named):
    assert_same(getattr(sl, name)(*arguments, **named), getattr(np, name)(*arguments, **named), f"{name} {named}")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", "CF")
def test_constructors(dtype, order):
    model = np.ones((3, 4), dtype, order)
    for name, arguments, named in [
        ("zeros", [(3, 4)], {"dtype": dtype, "order": order}),
        ("ones", [(3, 4), dtype], {"order": order}),
        ("full", [(3, 4), [1, 0, 1, 1], dtype], {"order": order}),
        ("eye", [3, 4], {"k": -1, "dtype": dtype, "order": order}),
        ("zeros_like", [model], {}),
        ("ones_like", [model], {}),
        ("full_like", [model, 1], {}),
    ]:
        check(name, *arguments, **named)
        assert getattr(sl, name)(*arguments, **named).to_numpy().flags[order], name


def test_even_steps():
    for arguments in (5,), (2, -9, -3), (3, 1), (0.5,), (1, 2, 0.1), (2**62, 2**62 + 2):
        check("arange", *arguments)
    check("arange", 4, dtype="float32")
    for arguments in (0, 1), (3, -2, 7), (1, 1j, 4), (1, 2, 1), (1, 2, 0):
        check("linspace", *arguments)
        check("linspace", *arguments, endpoint=False)


def test_a_seed_fixes_the_values_in_either_order():
    for draw in sl.random, sl.random_normal:
        by_columns = draw((30, 20), seed=5, order="F").to_numpy()
        assert by_columns.flags.f_contiguous
        assert_same(draw(600, seed=5), by_columns.ravel())
        assert not np.any(draw((30, 20), seed=6).to_numpy() == by_columns)
    assert set(sl.random(500, 1, low=-1, high=2, dtype=int).to_numpy()) == {-1, 0, 1}


@pytest.mark.parametrize("dtype", DTYPES)
def test_axes(dtype):
    for rng, a, axis in cases(dtype):
        assert (sl.ndim(a), sl.size(a), sl.size(a, axis=axis)) == (a.ndim, a.size, a.shape[axis])
        check("ravel", a, order="F")
        check("flip", a)
        check("flip", a, axis=axis)
        check("squeeze", a)
        check("expand_dims", a, axis=(axis % a.ndim, -1))
        check("swapaxes", a, axis, 0)
        check("permute_dims", a, tuple(rng.permutation(a.ndim).tolist()))
        check("broadcast_to", a, (2, *a.shape))


@pytest.mark.parametrize("dtype", DTYPES)
def test_diagonals(dtype):
    for rng, a, _ in cases(dtype, least_rank=2):
        k = int(rng.integers(-4, 5))
        check("tril", a, k)
        check("triu", a, k)
        assert_same(sl.diagonal(a, offset=k), np.linalg.diagonal(a, offset=k))
        check("diag", a if a.ndim == 2 else a.ravel()[:9], k)


@pytest.mark.parametrize("dtype", DTYPES)
def test_joining_and_selecting(dtype):
    for rng, a, axis in cases(dtype):
        other = random_strided(rng, a.shape, rng.choice(DTYPES))
        check("concat", [a, other, a], axis=axis)
        check("concat", (a, other), axis=None)
        check("stack", [other, a], axis=axis)
        if side := a.shape[axis]:
            check("take", a, rng.integers(-side, side, (2, 3)), axis=axis)
        for found, expected in zip(sl.nonzero(a), np.nonzero(a), strict=True):
            assert_same(found, expected)
        assert_same(sl.array(a)[other != 0], a[other != 0])


@pytest.mark.parametrize("dtype", DTYPES[:-1])
def test_sorting(dtype):
    for rng, a, axis in cases(dtype):
        if a.dtype.kind == "f":
            a[rng.random(a.shape) < 0.1] = np.nan
        check("sort", a, axis=axis)
        assert_same(sl.argsort(a, axis=axis), np.argsort(a, axis, stable=True))
        order = np.argsort(-a.astype(float), axis, stable=True)
        assert_same(sl.argsort(a, axis=axis, descending=True), order)
        assert_same(sl.sort(a, axis=axis, descending=True), np.take_along_axis(a, order, axis))


@pytest.mark.parametrize("dtype", DTYPES)
def test_running_totals(dtype):
    for _, a, axis in cases(dtype):
        check("cumsum", a)
        check("cumsum", a, axis=axis)
        check("cumulative_sum", a, axis=axis, include_initial=True)
        if a.shape[axis] <= 7:
            check("cumprod", a, axis=axis)
            check("cumulative_prod", a, axis=axis, include_initial=True)


def test_a_view_of_a_numpy_argument_does_not_follow_it():
    a = np.arange(4)
    flipped = sl.flip(a)
    a[:] = 0
    assert_same(flipped, [3, 2, 1, 0])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: sl.sort([1], axis=1), np.exceptions.AxisError, "`sort`: axis 1"),
        (lambda: sl.take([1], [1]), IndexError, "`take`: index 1"),
        (lambda: sl.stack([[1], [1, 2]]), ValueError, r"\(1,\) and \(2,\)"),
        (lambda: sl.cumprod([2**32, 2**32]), OverflowError, "does not fit"),
        (lambda: sl.zeros((10**8, 10**8)), MemoryError, "memory limit"),
        (lambda: sl.sort(sl.coo([1])), TypeError, r"dense\(A\)"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
