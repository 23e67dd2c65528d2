"""Elementary functions and the reductions of tensors, beside NumPy and SciPy."""

import numpy as np
import pytest
import scipy.special
import semilink as sl
from support import random_shape, random_strided

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

OTHERS = "sign tan expm1 log1p log2 log10 floor ceil round real imag conj isnan isinf isfinite"
BOUNDS = {"sqrt": 0.501, "exp": 1.1, "log": 1.5, "tanh": 3, "sigmoid": 3, "sin": 2, "cos": 2}


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="there is no wider float to compare with")
@pytest.mark.parametrize("name", BOUNDS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_function_keeps_its_bound(name, dtype):
    rng = np.random.default_rng(0)
    x = (rng.standard_normal(500_000) * 2.0 ** rng.integers(-12, 10, 500_000)).astype(dtype)
    exact = getattr(np, name, scipy.special.expit)(x.astype(np.longdouble))
    found, rounded = getattr(sl, name)(x).to_numpy(), exact.astype(dtype)
    finite = np.isfinite(rounded)
    assert found.dtype == dtype
    np.testing.assert_array_equal(found[~finite], rounded[~finite])
    assert np.max(np.abs(found - exact)[finite] / np.spacing(np.abs(rounded[finite]))) <= BOUNDS[name]


@pytest.mark.parametrize("name", OTHERS.split())
@pytest.mark.parametrize("dtype", ["int64", "float32", "float64"])
def test_the_other_functions(name, dtype):
    odd = [] if dtype == "int64" else [np.nan, np.inf, -np.inf]
    x = np.array([*np.arange(-9, 9, 0.25), *odd]).astype(dtype)
    np.testing.assert_allclose(getattr(sl, name)(x), getattr(np, name)(x), rtol=1e-6, strict=True)


def test_where_and_clip_broadcast_and_promote():
    a, b = np.arange(-60, 60, dtype="float32").reshape(3, 40), np.arange(40)
    for source in [
        "where(a > 0, a, 0)",
        "where(b % 2, a, b)",
        "where(a, 1, 2.5)",
        "clip(a, -3, 9)",
        "clip(a, None, b)",
    ]:
        expected = eval(source, {"where": np.where, "clip": np.clip, "a": a, "b": b})
        np.testing.assert_array_equal(sl.eval(source, a=a, b=b), expected, source, strict=True)


PEERS = {
    **{
        name: getattr(np, name)
        for name in ["mean", "var", "std", "any", "all", "count_nonzero", "nansum", "nanmin", "nanmax", "nanmean"]
    },
    "vector_norm": np.linalg.vector_norm,
    "logsumexp": scipy.special.logsumexp,
}


@pytest.mark.parametrize("name", [*PEERS, "softmax", "argmax"])
def test_a_reduction_on_any_axes_and_strides(name):
    rng = np.random.default_rng(1)
    for _ in range(120):
        a = random_strided(rng, random_shape(rng, 1), rng.choice(["int32", "float32", "float64"]))
        if a.size == 0:
            continue
        if a.dtype.kind == "f" and rng.random() < 0.3:
            a = np.where(rng.random(a.shape) < 0.05, np.nan, a)
        axes = tuple(axis for axis in range(a.ndim) if rng.random() < 0.5) or None
        options = {"axis": axes} if name == "softmax" else {"axis": axes, "keepdims": bool(rng.integers(2))}
        if name == "argmax":
            options["axis"] = int(rng.integers(-a.ndim, a.ndim))
        peer = PEERS.get(name) or (np.argmax if name == "argmax" else scipy.special.softmax)
        found, expected = getattr(sl, name)(a, **options), peer(a.astype("float64"), **options)
        tolerance = 2e-6 if a.dtype == "float32" else 1e-12
        assert np.shape(found) == np.shape(expected)
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, err_msg=f"{a.shape} {options}")


@pytest.mark.parametrize("order", [None, "fro", 1, -1, np.inf, -np.inf, 2, -2, "nuc"])
def test_norm_is_numpys_on_matrices(order):
    a = np.random.default_rng(2).standard_normal((3, 4, 5))
    np.testing.assert_allclose(sl.norm(a[0], order), np.linalg.norm(a[0], order))
    for keep in [False, True]:
        options = {"axis": (2, 0), "keepdims": keep}
        np.testing.assert_allclose(sl.norm(a, order, **options), np.linalg.norm(a, order, **options), strict=True)


def test_pairs_of_operators_round_as_they_would_apart():
    rng = np.random.default_rng(3)
    arrays = {name: rng.standard_normal(5000, "float32") for name in "abc"}
    for inner in "+-*":
        for outer in "+-*":
            pair = f"(a {inner} b)"
            for source in [
                f"{pair} {outer} c",
                f"c {outer} {pair}",
                f"{pair} {outer} {pair}",
                f"{pair} {outer} c + {pair}",
            ]:
                np.testing.assert_array_equal(sl.eval(source, **arrays), eval(source, dict(arrays)), source)


def test_the_mean_of_forty_million_ones_is_one():
    ones = np.ones((20_000_000, 2), "float32")
    for each in [ones, ones.T, ones.reshape(2, -1)]:
        assert all(np.all(sl.mean(each, axis=axis).to_numpy() == 1) for axis in [0, 1])


@pytest.mark.parametrize("name", ["sqrt", "exp", "log", "tanh", "tan"])
def test_each_part_of_a_complex_result_is_accurate(name):
    sizes = [0.0, 1e-20, 1e-10, 0.7, 4.0, 400.0] + ([1e-310, 1e308, 1.7e308, np.inf] if name == "sqrt" else [])
    parts = [sign * size for size in sizes for sign in [1, -1]]
    z = np.array([complex(re, im) for re in parts for im in parts] + [1 + 1e-10j, 710 + 0j])
    found, expected = getattr(sl, name)(z).to_numpy(), getattr(np, name)(z)
    # The small part of a tangent comes from a difference.
    slack = 1e-15 if name.startswith("tan") else 0
    for part in [np.real, np.imag]:
        np.testing.assert_allclose(part(found), part(expected), rtol=1e-13, atol=slack)


def test_rounding_is_exact_for_integers_and_reaches_the_ends_of_floats():
    numbers = [1700000000123456789, 1700000000123456780, -25, -15, 15, 25, 26, -1, 0]
    for decimals in [-1, -3, -18, -19]:
        assert sl.round(numbers, decimals).tolist() == [round(number, decimals) for number in numbers]
    assert (sl.round(1.7e308, -400), sl.round(1.6e-310, 310), sl.round(1e300, 20)) == (0, 2e-310, 1e300)
