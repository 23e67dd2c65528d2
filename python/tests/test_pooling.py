"""Pooling beside NumPy's sliding windows, and folded layers beside the two that they replace."""

import numpy as np
import pytest
import semilink as sl
from numpy.lib.stride_tricks import sliding_window_view
from support import DTYPES, assert_same, random_strided

WINDOWS = [(2, None, 0), (3, 2, 1), (3, 1, 1), ((2, 5), (3, 1), (1, 2)), ((1, 4), None, (0, 1)), ((9, 21), None, 0)]


def windows(images, size, stride, padding, fill):
    """The windows of NCHW images in float64, with the cells of each along two more axes."""
    size, stride, padding = (np.broadcast_to(each, 2) for each in (size, stride or size, padding))
    padded = np.pad(
        images.astype("float64"), [(0, 0), (0, 0), *((each, each) for each in padding)], constant_values=fill
    )
    return sliding_window_view(padded, tuple(size), axis=(2, 3))[:, :, :: stride[0], :: stride[1]]


def assert_pools_to(expected, pool, images, *window, **options):
    """In both layouts, and without the batch axis."""
    assert_same(pool(images, *window, **options), expected)
    assert_same(pool(images[0], *window, **options), expected[0])
    assert_same(pool(np.moveaxis(images, 1, -1), *window, layout="NHWC", **options), np.moveaxis(expected, 1, -1))


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("dtype", DTYPES[:-1])
def test_max_pooling(window, dtype):
    images = random_strided(np.random.default_rng(0), (2, 11, 9, 21), dtype)
    assert_pools_to(windows(images, *window, -np.inf).max(axis=(4, 5)).astype(dtype), sl.max_pool2d, images, *window)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("dtype", DTYPES[:-1])
def test_average_pooling(window, dtype):
    images = random_strided(np.random.default_rng(1), (2, 11, 9, 21), dtype)
    result = dtype if dtype == "float32" else "float64"
    assert_pools_to(windows(images, *window, 0).mean(axis=(4, 5)).astype(result), sl.avg_pool2d, images, *window)
    inside = np.nanmean(windows(images, *window, np.nan), axis=(4, 5)).astype(result)
    assert_pools_to(inside, sl.avg_pool2d, images, *window, count_include_pad=False)


def test_resnets_max_pooling_keeps_nan_and_never_picks_padding():
    rng = np.random.default_rng(2)
    images = -1 - rng.random((1, 64, 112, 112), "float32")
    images[rng.random(images.shape) < 0.001] = np.nan
    expected = windows(images, 3, 2, 1, -np.inf).max(axis=(4, 5)).astype("float32")
    assert_pools_to(expected, sl.max_pool2d, images, 3, 2, 1)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-12)])
def test_a_folded_layer_gives_the_normalised_output(dtype, tolerance):
    rng = np.random.default_rng(3)
    weights, patches = rng.normal(size=(5, 3, 2, 2)).astype(dtype), rng.normal(size=(7, 3, 2, 2))
    bias, mean, variance, scale, shift = rng.uniform(0.5, 2, (5, 5)).astype(dtype)

    def layer(weights, bias):
        return np.einsum("oihw,nihw->no", np.asarray(weights), patches) + np.asarray(bias)

    for folded, expected in [
        (sl.fold_batch_norm(weights, mean, variance), (layer(weights, 0) - mean) / np.sqrt(variance + 1e-5)),
        (
            sl.fold_batch_norm(weights, mean, variance, scale, shift, bias=bias, epsilon=0.125),
            (layer(weights, bias) - mean) / np.sqrt(variance + 0.125) * scale + shift,
        ),
    ]:
        assert [(each.shape, each.dtype) for each in folded] == [(weights.shape, weights.dtype), ((5,), weights.dtype)]
        np.testing.assert_allclose(layer(*folded), expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: sl.max_pool2d(x, 5), ValueError, "does not fit in an image"),
        (lambda x: sl.max_pool2d(x, 2, 0), ValueError, "must be 1 or more"),
        (lambda x: sl.avg_pool2d(x, 2, padding=2), ValueError, "more than half"),
        (lambda x: sl.avg_pool2d(x[0], 2), ValueError, "three axes"),
        (lambda x: sl.max_pool2d(x * 1j, 2), TypeError, "not defined for complex128"),
        (lambda x: sl.fold_batch_norm(x, [0, 0, 0], 1), ValueError, "2 output channels"),
        (lambda x: sl.fold_batch_norm(x, 0, [1, -1]), ValueError, "variance of channel 1"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((2, 4, 4)))
