"""Running one program on the CPU and on the GPU."""

import numpy as np
import pytest
import semilink as sl

TYPES = ["bool", "int32", "int64", "float32", "float64"]
FLOATS = ["float32", "float64"]
SEMIRINGS = ["+.*", "min.+", "max.+", "min.*", "max.*", "max.min", "min.max", "or.and", "any.pair", "plus.pair"]


def need(*dtypes):
    if not set(dtypes) <= set(sl.adapters()[0]["types"]):
        pytest.skip(f"the adapter lacks one of {dtypes}")


def extremes(dtype):
    """The values at which an operator is likeliest to go wrong."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype.startswith("int"):
        info = np.iinfo(dtype)
        return np.array([0, 1, -1, 2, -2, 3, -7, 63, 2**30 + 1, info.max, info.min, info.min + 1], dtype)
    sizes = np.array([0, 1, 0.5, 2, 2.5, 3, 0.1, 7.25, 1000, 1e-10, 1e10, np.finfo(dtype).max, np.inf], dtype)
    return np.array([*sizes, *-sizes, np.nan], dtype)


def sprinkled(rng, values, share):
    """The values with some extreme ones among them."""
    pool = extremes(values.dtype.name)
    if values.dtype.kind == "f":
        pool = pool[~np.isfinite(pool) | (pool == 0)]
    return np.where(rng.random(values.shape) < share, rng.choice(pool, values.shape), values)


def assert_close(found, expected, ulps=0, atol=0, note=""):
    assert type(found) is type(expected), note
    if isinstance(expected, sl.Array):
        assert (found.device, found.shape, found.dtype) == ("gpu", expected.shape, expected.dtype), note
    if isinstance(expected, sl.Sparse | sl.Assoc):
        (*places, found), (*expected_places, expected) = found.triples(), expected.triples()
        np.testing.assert_array_equal(places, expected_places, note)
    found, expected = np.asarray(found), np.asarray(expected)
    if expected.dtype.kind != "f":
        np.testing.assert_array_equal(found, expected, note)
        return
    # A GPU may take a subnormal number for 0.
    info = np.finfo(expected.dtype)
    np.testing.assert_allclose(found, expected, ulps * info.eps, max(atol, info.tiny), err_msg=note)


def check(source, ulps=0, atol=0, may_fail=False, **arrays):
    """Fails unless the GPU gives the CPU's result, or if it `may_fail` its error. Returns both results."""
    there = {name: sl.to_device(array) for name, array in arrays.items()}
    try:
        expected = sl.eval(source, **arrays)
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        if not may_fail:
            raise
        with pytest.raises(type(error)) as raised:
            sl.eval(source, **there)
        assert str(raised.value) == str(error)
        return None
    found = sl.eval(source, **there)
    assert_close(found, expected, ulps, atol, f"{source} of {[(a.shape, a.dtype) for a in arrays.values()]}")
    return found, expected


def check_refused(source, **arrays):
    assert check(source, may_fail=True, **arrays) is None
