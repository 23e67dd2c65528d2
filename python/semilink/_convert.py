"""Objects that the compiled part cannot take as they are, turned into ones that it can."""

import os
import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPE_NAMES = {bool: "bool", int: "int64", float: "float64", complex: "complex128", str: "text", set: "set"}

# The narrowest type of the language that holds all the values of a kind and size.
_WIDENED = {
    **dict.fromkeys(["i1", "i2", "i4", "u1", "u2"], "int32"),
    **dict.fromkeys(["i8", "u4", "u8"], "int64"),
    **dict.fromkeys(["f2", "f4"], "float32"),
    "f8": "float64",
    **dict.fromkeys(["c8", "c16"], "complex128"),
}


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Like `isinstance`, but it imports nothing: a module that is not loaded has no instances."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def is_scipy_sparse(value: object) -> bool:
    return is_instance(value, "scipy.sparse", "sparray", "spmatrix")


def is_distributed(value: object) -> bool:
    return is_instance(value, "semilink.distributed._collections", "Collection")


def from_ndarray(array: NDArray[Any]) -> Any:
    """A plain, aligned array of one of the language's types, or else a list."""
    if is_instance(array, "numpy.ma", "MaskedArray") and np.ma.is_masked(array):
        raise TypeError("a tensor has no mask: choose what stands for the masked cells with filled(...)")
    array = np.asarray(array)
    kind = array.dtype.kind
    if kind in "OTU":
        return array.tolist()
    if kind == "b":
        return np.asarray(array.view(np.uint8) != 0)
    widened = _WIDENED.get(f"{kind}{array.dtype.itemsize}")
    if widened is None:
        raise TypeError(f"Semilink has no type that holds NumPy's {array.dtype}: convert it with astype first")
    if array.dtype.itemsize == 8 and kind == "u" and array.size and array.max() >= 2**63:
        if array.ndim <= 1:  # they may be positions
            return array.tolist()
        raise OverflowError(f"{array.max()} does not fit in int64: to round it, convert with astype(float) first")
    return array.astype(widened)


def prepare(value: Any) -> Any:
    """What `value` stands for, in plainer types. If that is unknown, the value itself."""
    from . import _core, _frames, _networkx, _scipy

    if isinstance(value, np.ndarray | np.generic):
        return from_ndarray(np.asanyarray(value))
    if is_distributed(value):
        return _core.foreign(value)
    if is_scipy_sparse(value):
        return _scipy.from_scipy(value)
    if _frames.is_frame(value):
        return _frames.from_frame(value)
    if is_instance(value, "networkx", "Graph"):
        return _networkx.from_networkx(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return "text" if np.dtype(value).kind in "TU" else np.dtype(value).name
    if isinstance(value, type):
        return _TYPE_NAMES.get(value, value)
    if isinstance(value, range):
        return np.arange(value.start, value.stop, value.step, dtype=np.int64)
    if is_instance(value, "networkx.classes.reportviews", "NodeView"):
        return list(value)
    if isinstance(value, Mapping):
        if all(isinstance(key, str) for key in value):
            return dict(value)
        return _core.keyed((list(value), None), None, list(value.values()), None)
    if isinstance(value, re.Pattern):
        return value.search
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    return _by_protocol(value)


def as_ndarray(column: Any) -> NDArray[Any]:
    """Fails on nulls, which NumPy would make NaN, and the integers beside them floats."""
    nulls = getattr(column, "null_count", 0)
    if is_instance(getattr(column, "dtype", None), "pandas.api.extensions", "ExtensionDtype"):
        nulls = column.isna().any()
    if nulls() if callable(nulls) else nulls:
        raise ValueError("this column has nulls: fill them, or use from_frame, which leaves them out")
    array: NDArray[Any] = np.asanyarray(column)
    return array


def _by_protocol(value: Any) -> Any:
    if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        return from_ndarray(as_ndarray(value))
    if hasattr(value, "__dlpack__"):
        return from_ndarray(np.from_dlpack(value))
    if isinstance(value, bytes | bytearray):
        return value
    try:
        memory = memoryview(value)
    except TypeError:
        return value
    return from_ndarray(np.asarray(memory))
