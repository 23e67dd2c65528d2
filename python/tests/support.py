"""Seeded random arrays, and comparisons with other libraries."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp
import semilink as sl

ROOT = Path(__file__).parents[2]
DTYPES = ["bool", "int32", "int64", "float32", "float64", "complex128"]


def random_values(rng, shape, dtype):
    """Small whole numbers or halves, so that the order of additions cannot matter."""
    whole = np.asarray(rng.integers(-4, 5, shape))
    match np.dtype(dtype).kind:
        case "b":
            return np.asarray(whole > 0)
        case "c":
            return np.asarray(whole + 1j * rng.integers(-4, 5, shape), dtype)
        case "f":
            return np.asarray(whole / 2, dtype)
        case "u":
            return np.asarray(abs(whole), dtype)
    return whole.astype(dtype)


def random_shape(rng, least_rank=0):
    sides = [0, 1, 1, 2, 2, 3, 3, 5, 7, 16, 17, 33]
    shape = [int(rng.choice(sides)) for _ in range(rng.integers(least_rank, 4))]
    if shape and rng.random() < 0.15:
        shape[rng.integers(len(shape))] = int(rng.integers(100, 1300))
    return tuple(shape)


def random_strided(rng, shape, dtype):
    """An array of that shape whose axes lie in any order, with gaps and in either direction."""
    order = rng.permutation(len(shape))
    steps = [int(rng.choice([1, 1, 1, 2, -1, -3])) for _ in shape]
    whole = random_values(rng, [shape[axis] * abs(steps[axis]) for axis in order], dtype)
    return whole.transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]


def random_sparse(rng, shape, dtype="float64"):
    """A CSR matrix that has some stored zeros."""
    stored = rng.random(shape) < rng.choice([0.0, 0.02, 0.2, 0.9])
    return sp.csr_array((random_values(rng, stored.sum(), dtype), np.nonzero(stored)), shape=shape)


def entries(array):
    """The entries of one of our arrays, or of SciPy's, by their place."""
    if sp.issparse(array):
        array = array.tocoo()
        *places, values = (*array.coords, array.data)
    else:
        *places, values = array.triples()
    places = [axis.tolist() for axis in places]
    return dict(zip(places[0] if len(places) == 1 else zip(*places, strict=True), values.tolist(), strict=True))


def assert_same(found, expected, note=""):
    """Equal shapes and types, and values that are equal but for rounding."""
    expected = np.asarray(expected)
    if isinstance(found, sl.Tensor):
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype), note
    else:
        assert (expected.shape, type(found)) == ((), type(expected.item())), note
    tolerance = 0 if expected.dtype.kind in "bi" else 64 * np.finfo(expected.dtype).eps
    if tolerance:
        np.testing.assert_allclose(np.asarray(found), expected, rtol=tolerance, atol=tolerance, err_msg=note)
    else:
        np.testing.assert_array_equal(np.asarray(found), expected, err_msg=note)
