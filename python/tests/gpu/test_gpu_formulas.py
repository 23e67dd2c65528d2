"""Element-wise expressions and reductions on the GPU, against the CPU."""

import itertools

import numpy as np
import pytest
import semilink as sl
from semilink import _core
from support import random_shape, random_strided, random_values
from twins import FLOATS, TYPES, check, check_refused, extremes, need, sprinkled

EXACT = ["-a", "~a", "abs(a)", "sign(a)", "relu(a)", "floor(a)", "ceil(a)", "round(a)", "imag(a)"]
TESTS = ["isnan(a)", "isfinite(a)", "isinf(a)"]
ROUNDED = ["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "tanh", "sigmoid", "sin", "cos", "tan"]
OPERATORS = ["+", "-", "*", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "%"]
REDUCTIONS = ["sum", "min", "max", "mean", "nansum", "nanmin", "nanmax", "any", "all", "argmin", "argmax"]


def assert_same_signs(found, expected):
    """Those of zeros too."""
    found, expected = np.asarray(found), np.asarray(expected)
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("dtype", TYPES)
def test_operators_on_extreme_values(dtype):
    need(dtype, "float64")
    a = extremes(dtype)
    for source in [*EXACT, *TESTS, *(f'astype(a, "{other}")' for other in TYPES)]:
        if results := check(source, may_fail=True, a=a):
            assert_same_signs(*results)
    for source in [*(f"a {operator} b" for operator in OPERATORS), "where(a, a, b)", "a - a", "(a + b) - a", "a * 0"]:
        if results := check(source, may_fail=True, a=a[:, None], b=a):
            assert_same_signs(*results)
    for source in "minimum(a, b)", "maximum(a, b)", "clip(a, b, 2)":
        check(source, a=a[:, None], b=a)
    for source in "a / b", "a // b", "a / a":
        check(source, ulps=4, a=a[:, None], b=a)
    for source in "a ** b", "a ** maximum(b, 0)":
        check(source, ulps=200, a=a[:, None], b=a)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("function", ROUNDED)
def test_a_function_is_within_a_few_ulps(dtype, function):
    need(dtype)
    rng, reach = np.random.default_rng(0), np.finfo(dtype).maxexp - 2
    wide = rng.standard_normal(3000) * 2.0 ** rng.integers(-reach + 20, reach - 2, 3000)
    parts = [extremes(dtype), wide, *(rng.standard_normal(3000) * scale for scale in (0.3, 3, 100))]
    a = np.concatenate([*parts, 1 + rng.standard_normal(99) / 1e4, np.arange(99) * np.pi / 2]).astype(dtype)
    exact = getattr(np, function, lambda x: 1 / (1 + np.exp(-x)))
    with np.errstate(all="ignore"):
        expected = exact(a.astype(np.longdouble)).astype(dtype)
    found = np.asarray(getattr(sl, function)(sl.to_device(a)))
    np.testing.assert_allclose(found, expected, 4 * np.finfo(dtype).eps, np.finfo(dtype).tiny)
    assert_same_signs(found, expected)


@pytest.mark.parametrize("dtype", FLOATS)
def test_whole_powers_and_their_logarithms_are_exact(dtype):
    need(dtype)
    n = sl.to_device(np.arange(11, dtype=dtype))
    assert (10**n).tolist() == [10**i for i in range(11)]
    assert sl.log10(10**n).tolist() == sl.log2(2**n).tolist() == n.tolist()


def test_expressions_on_any_layouts_and_types():
    need(*TYPES)
    rng = np.random.default_rng(1)
    for _ in range(40):
        shape = random_shape(rng, 1)
        part = tuple(1 if rng.random() < 0.3 else side for side in shape[rng.integers(len(shape)) :])
        a, b, c = (random_strided(rng, own, rng.choice(TYPES)) for own in (shape, part, shape))
        check("relu(flip(a) * b + c * 3) - where(a > c, b, 0.5)", a=a, b=b, c=c)


def test_views_and_reshapes():
    a = np.arange(210, dtype="float32").reshape(5, 6, 7)
    views = ["a[1:, ::-2, 3]", "a.T[2]", "a[None, -1, ..., 2:5].T", "swapaxes(a, 0, 2)", "a[2, 3, 4]", "a[4:1]"]
    for view in [*views, "ravel(a.T)", 'reshape(a, (7, -1), order="F")', "squeeze(a[:1])", "a[2:]"]:
        check(view, a=a)
        check(f"{view} + 1", a=a)
    for source in "reshape(a, 4)", "a[9]", "a + a.T", "sum(a, axis=3)", "sum(a, axis=(0, 0))":
        check_refused(source, a=a)


@pytest.mark.parametrize("dtype", TYPES)
def test_reductions_along_any_axes(dtype):
    need(dtype, "float64")
    rng = np.random.default_rng(2)
    for name in REDUCTIONS * 3:
        shape = random_shape(rng, 1)
        axes = tuple(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist())
        a = sprinkled(rng, random_values(rng, shape, dtype), 0 if name == "mean" else rng.choice([0, 0.02]))
        options = f"axis={axes if rng.random() < 0.8 else None}, keepdims={rng.random() < 0.3}"
        may_fail = a.size == 0 or (dtype == "int64" and "sum" in name)
        check(f"{name}({rng.choice(['a', 'a.T', 'flip(a)'])}, {options})", ulps=2, may_fail=may_fail, a=a)


@pytest.mark.parametrize("shape", [(1,), (255,), (16_385,), (1_000_003,), (3, 70_001), (70_001, 3), (1031, 517)])
def test_a_reduction_sees_every_cell(shape):
    a = random_values(np.random.default_rng(3), shape, "float32")
    for axis in [None, *range(len(shape))]:
        check(f"sum(a * b + 1, axis={axis})", a=a, b=a[..., :1])
    for place in 0, a.size // 2, a.size - 1:
        marked = a.copy()
        marked.flat[place] = np.nan
        there = sl.to_device(marked)
        assert np.isnan([sl.min(there), sl.max(there), sl.sum(there)]).all()
        check("nanmin(a)", a=marked)


def test_integer_totals_are_exact_or_refused():
    need("int64", "float64")
    big = 2**63 - 1
    sums = [[big, 1], [big, 1, -2], [-big, -1], [-big, -2], [big] * 40_000 + [-big] * 40_000]
    products = [[2**32, 2**31], [2**32, -(2**31)], [2**40, 2**40, 0], [3] * 39, [3] * 40]
    for values, name in itertools.product(sums + products, ["sum", "prod"]):
        check(f"{name}(a)", may_fail=True, a=np.array(values))
    check("sum(a)", a=np.full(99_999, 2**31 - 1, "int32"))
    check("prod(a, axis=1)", a=np.array([[1.5, -2, 4], [np.inf, 0, 1]]))


@pytest.mark.parametrize("is_narrow", [False, True])
def test_a_float32_sum_loses_nothing_on_the_way(restricted, is_narrow):
    restricted(is_narrow=is_narrow)
    a = np.random.default_rng(4).random(2_000_003, "float32") + np.float32(1000)
    assert sl.sum(sl.to_device(a)) == np.float32(a.sum(dtype="float64"))
    assert sl.mean(sl.to_device(a)) == pytest.approx(a.mean(dtype="float64"), 3e-7)
    assert sl.sum(sl.to_device(np.array([1e8, 1, -1e8], "float32"))) == 1
    assert sl.sum(sl.to_device(np.array([1, np.inf, 2], "float32"))) == np.inf


@pytest.mark.parametrize("dtype", FLOATS)
def test_softmax(dtype):
    need(dtype)
    lines = np.array([[1000, 1000], [-np.inf, 0], [-np.inf, -np.inf], [np.inf, 0], [np.nan, 1]], dtype)
    wide = np.random.default_rng(5).standard_normal((37, 1025)).astype(dtype)
    for a, axis in itertools.product([lines, wide, lines[:0]], [None, 0, 1]):
        check(f"softmax(a, axis={axis})", ulps=16, a=a)
        check(f"logsumexp(a, axis={axis})", ulps=16, a=a)


def test_a_variance_without_float64_survives_the_rounding_of_its_mean(restricted):
    restricted(is_narrow=True)
    a = np.array([2**23, 2**23 + 1] * 50, "float32")
    assert sl.var(sl.to_device(a)) == 0.25


def test_a_variance_is_not_hurt_by_an_offset():
    need("float64")
    a = np.random.default_rng(6).standard_normal((37, 301)).astype("float32") + np.float32(1e4)
    for source in (
        "var(a)",
        "std(a, axis=0, ddof=1)",
        "var(a, axis=1, keepdims=True)",
        "var(a[:0], axis=0)",
        "std(a[0], ddof=999)",
    ):
        check(source, ulps=2, a=a)


def test_an_expression_is_one_shader_whatever_its_sizes_and_numbers(restricted):
    restricted()
    for side, factor in (5, 2), (1031, 0.25):
        a = sl.to_device(np.ones((side, side), "float32"))
        assert sl.eval("relu(a) * k + a * a - 1", a=a, k=factor).tolist() == [[factor] * side] * side
    assert _core.shader_count() == 1
