"""Linear layers and batched products, beside NumPy."""

import itertools
import pickle

import numpy as np
import pytest
import semilink as sl
from support import assert_same, random_strided, random_values


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (5, 3), (37, 70), (130, 513)])
def test_a_linear_layer(dtype, width, depth):
    rng = np.random.default_rng(0)
    weights = random_strided(rng, (width, depth), dtype)
    for bias, relu in itertools.product([None, random_values(rng, width, dtype)], [False, True]):
        layer = sl.Linear(weights, bias, relu=relu)
        for batch in (1,), (29,), (0,), (2, 3), ():
            x = random_strided(rng, (*batch, depth), dtype)
            expected = x @ weights.T + (0 if bias is None else bias)
            expected = np.maximum(expected, 0) if relu else expected
            assert_same(sl.linear(x, weights, bias, relu=relu), expected, str(batch))
            assert_same(layer(x), expected, str(batch))


def test_nan_passes_through_a_linear_layer_in_its_own_row():
    found = sl.linear([[1.0, 2], [np.nan, 0], [-np.inf, 0]], [[1.0, 1], [-1, 0]], relu=True)
    np.testing.assert_array_equal(found, [[3, 0], [np.nan, np.nan], [0, np.inf]])


@pytest.mark.parametrize(
    ("x", "weights", "bias"), [((2, 4), (4, 3), (4,)), ((2, 3), (4, 3), (3,)), ((2, 3), (1, 4, 3), (4,))]
)
def test_a_linear_layer_refuses_shapes_that_do_not_fit(x, weights, bias):
    x, weights, bias = map(np.ones, (x, weights, bias))
    with pytest.raises(ValueError):
        sl.linear(x, weights, bias)
    with pytest.raises(ValueError):
        sl.Linear(weights, bias)(x)


def test_a_linear_layer_pickles_and_keeps_its_own_weights():
    weights = np.array([[1.0, 2], [-3, -4]])
    layer = sl.Linear(weights, [0.5, 1], relu=True)
    weights[...] = 0
    assert layer([[1.0, 1]]).tolist() == pickle.loads(pickle.dumps(layer))([[1.0, 1]]).tolist() == [[3.5, 0]]


BATCHES = [((4,), (4,)), ((4,), ()), ((), (4,)), ((1,), (4,)), ((2, 1), (3,)), ((2, 1, 3), (4, 1)), ((0,), (1,))]


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex128"])
@pytest.mark.parametrize(("left", "right"), BATCHES)
def test_a_product_broadcasts_over_batch_axes(dtype, left, right):
    rng = np.random.default_rng(1)
    for rows, depth, cols in (1, 1, 1), (3, 5, 2), (17, 33, 35), (3, 0, 2):
        a, b = random_strided(rng, (*left, rows, depth), dtype), random_strided(rng, (*right, depth, cols), dtype)
        assert_same(sl.array(a) @ sl.array(b), a @ b, f"{a.shape} @ {b.shape}")


@pytest.mark.parametrize(("left", "right"), BATCHES)
def test_a_batched_product_takes_any_semiring(left, right):
    rng = np.random.default_rng(2)
    a, b = random_strided(rng, (*left, 7, 9), "float32"), random_strided(rng, (*right, 9, 18), "float32")
    assert_same(sl.matmul(a, b, "min.+"), (a[..., None] + b[..., None, :, :]).min(axis=-2))


def test_a_vector_meets_each_matrix_of_a_batch():
    rng = np.random.default_rng(3)
    batch, before, after = (random_values(rng, shape, "float64") for shape in [(2, 3, 4, 5), 4, 5])
    assert_same(sl.array(before) @ sl.array(batch), before @ batch)
    assert_same(sl.array(batch) @ sl.array(after), batch @ after)


@pytest.mark.parametrize(("left", "right"), [((2, 3, 4), (3, 4, 5)), ((2, 3, 4), (2, 5, 4))])
def test_a_batched_product_refuses_shapes_that_do_not_fit(left, right):
    with pytest.raises(ValueError):
        sl.array(np.ones(left)) @ sl.array(np.ones(right))
