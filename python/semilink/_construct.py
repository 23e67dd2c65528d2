"""Making arrays."""

from typing import Any, cast

import numpy as np

from . import _arrays, _core, _frames, _scipy
from ._convert import as_ndarray, is_scipy_sparse
from ._functions import FUNCTIONS


def array(values: Any, dtype: Any = None, *, copy: bool | None = True) -> Any:
    """A `Tensor`, `Sparse`, `Assoc` or `Table` with these values.

    | From | Result |
    |---|---|
    | nested lists, NumPy, DLPack or a buffer | `Tensor` |
    | any SciPy sparse format | `Sparse`, with duplicates summed |
    | a pandas or Polars frame | `Table`: see `from_frame` |
    | a NetworkX graph | `Assoc`: see `from_networkx` |

    Types that Semilink lacks are widened, and a number that `dtype` cannot hold is an error.
    `copy=False` borrows the memory of the values, and so sees later changes to them, or fails if it
    cannot. `copy=None` borrows it if it can. Semilink never writes to borrowed memory.
    """
    if copy is not True and not isinstance(values, _arrays.Array):
        borrowed = _borrow(values)
        if borrowed is not None and (dtype is None or borrowed.dtype == FUNCTIONS["dtype"](array([], dtype))):
            return borrowed
        if copy is not None:
            raise ValueError(
                "these values cannot be borrowed: that takes an aligned array of bool, int32, int64, float32, "
                "float64 or complex128 in the machine's byte order, or a CSR matrix of those without unsorted "
                "or duplicate indices, and no change of type. copy=None copies only if it must"
            )
    if dtype is not None:
        converted = FUNCTIONS["array"](values, dtype)
        # A single value comes back as a Python number, which has lost the type.
        values = converted if isinstance(converted, _arrays.Array) else np.array(converted, array([], dtype).dtype)
    return _core.adopt(values, copy is not True and isinstance(values, _arrays.Array))


def _borrow(values: Any) -> Any:
    if is_scipy_sparse(values):
        return _scipy.borrow(values)
    if _frames.is_frame(values):
        return None
    try:
        if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
            values = np.from_dlpack(values)
        view = np.asanyarray(values, copy=False)
    except (BufferError, TypeError, ValueError):
        return None
    return None if np.ma.is_masked(view) else _core.borrow(np.asarray(view))


def from_dlpack(values: Any, /, *, copy: bool | None = True) -> _arrays.Tensor:
    """A tensor from any array on the CPU that has `__dlpack__`. `copy` is as for `array`."""
    tensor: _arrays.Tensor = array(np.from_dlpack(values), copy=copy)
    return tensor


def assoc(rows: Any, cols: Any = None, values: Any = None, *, duplicates: str | None = None) -> _arrays.Assoc:
    if isinstance(rows, _arrays.Table):
        keyed = FUNCTIONS["assoc"](rows, cols, values, duplicates=duplicates)
    else:
        columns = None if cols is None else (plain_column(cols), None)
        keyed = _core.keyed((plain_column(rows), None), columns, plain_column(values), duplicates)
    return cast(_arrays.Assoc, keyed)


assoc.__doc__ = FUNCTIONS["assoc"].__doc__


def plain_column(column: Any) -> Any:
    """A column as a list or a tensor. That of a frame goes by its order here, not by its index."""
    if hasattr(column, "__array__") and not isinstance(column, _arrays.Array):
        column = as_ndarray(column)
        return column.tolist() if column.dtype.kind in "OTU" else column
    return column
