# Made from the table in crates/lang/src/functions: UPDATE_GENERATED=1 cargo test

from typing import Any

from ._arrays import Array, Assoc, Sparse, Tensor
from ._construct import array, assoc, from_dlpack
from ._core import eval, get_threads, set_threads
from ._frames import from_frame
from ._networkx import from_networkx

__version__: str

__all__ = [
    "Array",
    "Assoc",
    "Sparse",
    "Tensor",
    "abs",
    "argmax",
    "argmin",
    "array",
    "assoc",
    "astype",
    "cols",
    "coo",
    "count",
    "dense",
    "dtype",
    "eval",
    "from_dlpack",
    "from_frame",
    "from_networkx",
    "get",
    "get_threads",
    "intersect",
    "matmul",
    "max",
    "maximum",
    "mean",
    "min",
    "minimum",
    "nnz",
    "pattern",
    "position",
    "prefix",
    "prod",
    "prune",
    "read",
    "relu",
    "reshape",
    "rows",
    "set_threads",
    "shape",
    "sparse",
    "sqrt",
    "sum",
    "top",
    "transpose",
    "union",
    "via",
    "write",
]

def abs(
    a: Any,
) -> Any:
    """
    The absolute value of each entry.
    """

def argmax(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    Where the greatest entry is, as for `argmin`.
    """

def argmin(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    Where the least entry is: its full index or, along one axis, its position or key on that axis.
    The first NaN wins, and otherwise the first of a tie. It is an error if there is no entry.
    """

def astype(
    a: Any,
    dtype: Any,
) -> Any:
    """
    The values in another type: `bool`, `int32`, `int64`, `float32`, `float64`, `complex128`, and
    in a sparse or keyed array also `text` or `set`. A float is truncated towards 0 and saturates,
    an integer wraps, and text must be a number that the type holds.
    """

def cols(
    a: Any,
) -> Any:
    """
    The keys or positions of the columns that have entries, in order.
    """

def coo(
    rows: Any,
    cols: Any = None,
    values: Any = None,
    *,
    shape: Any = None,
    duplicates: Any = None,
) -> Any:
    """
    A sparse matrix or vector from lists of positions, as for `assoc`. Without a `shape`, each axis
    ends at its last entry.
    """

def count(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The number of entries. It takes axes as `sum` does.
    """

def dense(
    a: Any,
    fill: Any = 0,
) -> Any:
    """
    A tensor with `fill` where there is no entry. Keys become their positions in sorted order.
    """

def dtype(
    a: Any,
) -> Any:
    """
    The name of the values' type.
    """

def get(
    a: Any,
    row: Any,
    col: Any = None,
    default: Any = None,
) -> Any:
    """
    `a[row, col]`, or `default` where there is no entry. For a vector it is `get(a, key, default)`.
    """

def intersect(
    a: Any,
    b: Any,
    op: str = "*",
) -> Any:
    """
    Element-wise ⊗: `op`, as for `union`, where both arrays have an entry.
    """

def matmul(
    a: Any,
    b: Any,
    semiring: str = "+.*",
) -> Any:
    """
    The product of two vectors or matrices, as `a @ b` or `a min.+ b`.
    [The language](language.md#products) lists the semirings.
    """

def max(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The greatest entry: NaN if any is, and 0 of none. It takes axes as `sum` does.
    """

def maximum(
    a: Any,
    b: Any,
) -> Any:
    """
    The greater of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    """

def mean(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The mean of the entries: NaN of none. Integers give `float64`. It takes axes as `sum` does.
    """

def min(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The least entry: NaN if any is, and 0 of none. It takes axes as `sum` does.
    """

def minimum(
    a: Any,
    b: Any,
) -> Any:
    """
    The lesser of each pair, or NaN if either is. Sparse and keyed arrays take the union.
    """

def nnz(
    a: Any,
) -> Any:
    """
    The number of entries. A stored 0 is one, and so is every cell of a tensor.
    """

def pattern(
    a: Any,
) -> Any:
    """
    `True` at every entry, whatever its value.
    """

def position(
    start: Any,
    stop: Any = None,
    step: Any = None,
) -> Any:
    """
    Selects keys by their position in sorted order: one, a list, or those of `start:stop:step`.
    """

def prefix(
    text: Any,
) -> Any:
    """
    Selects the text keys that start with `text`.
    """

def prod(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The product of the entries: 1 of none. It takes axes, and widens, as `sum` does.
    """

def prune(
    a: Any,
) -> Any:
    """
    A sparse or keyed array without its stored zeros, or its empty sets. Nothing else drops them.
    """

def read(
    path: Any,
    row: Any = None,
    col: Any = None,
    value: Any = None,
    *,
    header: Any = None,
    keys: str = "text",
    dtype: Any = None,
    duplicates: Any = None,
    comments: Any = None,
    delimiter: Any = None,
    decimal: Any = None,
    missing: Any = None,
    skip: Any = 0,
    encoding: Any = None,
    format: Any = None,
) -> Any:
    """
    Reads CSV, TSV, an edge list, Matrix Market or `.npy`. With `row` and `col` a text file is a
    keyed matrix, with `row` and `value` a keyed vector, and with neither `col` nor `value` a
    table, or a tensor if it is a headerless grid of numbers. [Files](files.md) gives every option.
    """

def relu(
    a: Any,
) -> Any:
    """
    `maximum(a, 0)`. NaN stays NaN.
    """

def reshape(
    a: Any,
    shape: Any,
    *,
    order: str = "C",
) -> Any:
    """
    The cells of a tensor in another shape. One side may be -1, to take what is left. `order` is
    `"C"` to count cells by rows and `"F"` by columns.
    """

def rows(
    a: Any,
) -> Any:
    """
    The keys or positions of the rows that have entries, in order. A vector has only rows.
    """

def shape(
    a: Any,
) -> Any:
    """
    The length of each axis. For a keyed array it counts the keys that have entries.
    """

def sparse(
    a: Any,
    fill: Any = 0,
) -> Any:
    """
    A sparse array of the cells of a tensor that are not `fill`. Of a keyed array, the same
    entries with each key's position in sorted order for the key.
    """

def sqrt(
    a: Any,
) -> Any:
    """
    The square root of each entry. Integers give `float64`.
    """

def sum(
    a: Any,
    *,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """
    The sum of the entries: 0 of none. `axis=0` or `"columnwise"` gives one per column, `axis=1`
    or `"rowwise"` one per row, and a tuple names several axes. `keepdims=True` leaves them in with
    length 1. Integers widen to 64 bits, and fail if the exact total does not fit.
    """

def top(
    a: Any,
    k: Any,
) -> Any:
    """
    The `k` greatest entries of a vector or matrix, as a sparse or keyed array that a table shows
    by rank. NaN ranks first, and a tie goes to the smaller key or position.
    """

def transpose(
    a: Any,
    axes: Any = None,
) -> Any:
    """
    The axes in reverse, as `a.T`, or those of a tensor in the order of `axes`.
    """

def union(
    a: Any,
    b: Any,
    op: str = "+",
) -> Any:
    """
    Element-wise ⊕: `op` where both arrays have an entry, and the entry as it is where only one
    has. `op` is an operator's symbol in quotes, or `"min"`, `"max"`, `"first"` or `"last"`.
    """

def via(
    a: Any,
    b: Any,
    semiring: Any,
) -> Any:
    """
    For each entry of the product, the inner key or position whose term wins: the smallest, of a
    tie. The semiring's ⊕ must pick one term, as `min`, `max`, `or` and `any` do.
    """

def write(
    path: Any,
    a: Any,
    *,
    format: Any = None,
    verbatim: bool = False,
) -> Any:
    """
    Writes an array in the format that the extension or `format` names. The old file is replaced
    only once the new one is complete. Text that a spreadsheet would run as a formula gets an
    apostrophe in front, which `read` takes off again, unless `verbatim=True`.
    """
