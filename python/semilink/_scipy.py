"""SciPy's sparse arrays, in and out."""

from typing import Any

import numpy as np

from . import _core
from ._functions import FUNCTIONS
from ._parts import Parts

# Past this many rows, the offsets of CSR alone would take gigabytes.
_MOST_COMPRESSED_ROWS = 2**28


def _compressed(matrix: Any, rows: int, cols: int) -> Any:
    """Compressed rows that borrow their values, unless they need sorting or merging."""
    count = matrix.indptr[-1]
    used, indices = None, matrix.indices[:count]
    if cols > 16 * count + 2**16:
        # Listing the columns in use saves a pass over all the others.
        used, indices = np.unique(indices.astype(np.uint64), return_inverse=True)
    axes = ("positions", rows, None), ("positions", cols, used)
    return _core.from_parts(*axes, matrix.indptr, indices, matrix.data[:count])


def borrow(matrix: Any) -> Any:
    """A matrix that borrows the values of `matrix`, or `None`."""
    if matrix.format != "csr" or matrix.ndim != 2 or _core.borrow(matrix.data) is None:
        return None
    if not matrix.data.flags.contiguous:
        return None
    return _compressed(matrix, *matrix.shape)


def from_scipy(matrix: Any) -> Any:
    """A `Sparse` that may borrow its values. `matrix` is left as it is."""
    if matrix.ndim > 2:
        raise ValueError(f"a sparse array has one or two axes, but the shape is {matrix.shape}")
    if matrix.ndim == 2 and matrix.format == "csc":
        return from_scipy(matrix.T).T
    if matrix.ndim == 2 and matrix.format == "csr":
        if (array := _compressed(matrix, *matrix.shape)) is not None:
            return array
        # Expanded here, since SciPy's own conversion trusts the offsets.
        count = matrix.indptr[-1]
        lengths = np.diff(matrix.indptr)
        places, values = (np.repeat(np.arange(len(lengths)), lengths), matrix.indices[:count]), matrix.data[:count]
    else:
        entries = matrix.tocoo()
        places, values = getattr(entries, "coords", None) or (entries.row, entries.col), entries.data
    # Duplicates add up, as in SciPy, where the sum of truth values is their "or".
    rule = "max" if values.dtype == bool else "sum"
    array = FUNCTIONS["coo"](*places, values=values, shape=matrix.shape, duplicates=rule)
    # A sum of integers widens, which it need not where nothing was merged.
    return FUNCTIONS["astype"](array, FUNCTIONS["dtype"](values[:0])) if array.nnz == len(values) else array


def to_scipy(parts: Parts, format: str | None) -> Any:
    import scipy.sparse

    if isinstance(parts.values, list):
        raise TypeError("SciPy's sparse arrays hold only numbers")
    # SciPy sorts and scales its arrays in place, so it gets values of its own.
    values = parts.values.copy()
    index_type = np.int32 if max(len(values), *parts.shape) < 2**31 else np.int64
    if not parts.is_vector and parts.rows.listed is None and parts.cols.listed is None:
        compressed = values, parts.indices.astype(index_type), parts.offsets.astype(index_type, copy=False)
        matrix = scipy.sparse.csr_array(compressed, shape=parts.shape)
    else:
        places = tuple(axis.astype(index_type, copy=False) for axis in parts.triples()[:-1])
        matrix = scipy.sparse.coo_array((values, places), shape=parts.shape)
    if format is None and (parts.is_vector or parts.rows.length > _MOST_COMPRESSED_ROWS):
        return matrix
    return matrix.asformat(format or "csr")
