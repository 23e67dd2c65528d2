"""Dense products."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import semilink as sl
from numpy.typing import NDArray

from .rows import Row


def operands(rows: int, depth: int, cols: int, dtype: str = "float32") -> tuple[NDArray[Any], NDArray[Any]]:
    rng = np.random.default_rng(0)
    return rng.random((rows, depth)).astype(dtype), rng.random((depth, cols)).astype(dtype)


def plus_times(rows: int, depth: int, cols: int, dtype: str = "float32", transposed: bool = False) -> Row:
    a, b = operands(rows, depth, cols, dtype)
    b = np.asfortranarray(b) if transposed else b
    left, right = sl.array(a), sl.array(b)
    return Row(lambda: left @ right, {"NumPy": lambda: a @ b}, flops=2 * rows * depth * cols * a.itemsize / 4)


def matrix_vector(side: int) -> Row:
    a, column = operands(side, side, 1)
    x = column[:, 0]
    left, right = sl.array(a), sl.array(x)
    return Row(lambda: left @ right, {"NumPy": lambda: a @ x}, traffic=a.nbytes)


def min_plus(side: int) -> Row:
    import numba
    from suitesparse_graphblas import lib

    from . import suitesparse as gb

    def loops(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
        c = np.full((a.shape[0], b.shape[1]), np.float32(np.inf))
        for i in numba.prange(a.shape[0]):
            for k in range(a.shape[1]):
                left, right, out = a[i, k], b[k], c[i]
                for j in range(len(out)):
                    # Numba vectorises this form, without fastmath, and not `min`.
                    out[j] = np.minimum(out[j], left + right[j])
        return c

    a, b = operands(side, side, side)
    left, right = sl.array(a), sl.array(b)
    cells, ring = np.divmod(np.arange(side * side), side), lib.GrB_MIN_PLUS_SEMIRING_FP32
    empty = partial(gb.Array, side, side, dtype=lib.GrB_FP32)
    full_a, full_b = (empty().build(*cells, operand.astype(np.float64).ravel()) for operand in (a, b))
    compiled = numba.njit(loops, parallel=True)
    compiled(a[:1], b)
    peers: dict[str, Callable[[], Any]] = {
        "GraphBLAS": lambda: empty().set("GrB_mxm", gb.NULL, gb.NULL, ring, full_a, full_b, gb.NULL),
        "Numba loops": lambda: compiled(a, b),
    }

    def canonical(answer: Any) -> list[Any]:
        return [answer.triples()[-1] if isinstance(answer, gb.Array) else np.ravel(answer)]

    return Row(lambda: sl.matmul(left, right, "min.+"), peers, canonical, flops=2 * side**3)


ROWS: dict[str, Callable[[], Row]] = {
    "a @ b, 64²": partial(plus_times, 64, 64, 64),
    "a @ b, 256²": partial(plus_times, 256, 256, 256),
    "a @ b, 1024²": partial(plus_times, 1024, 1024, 1024),
    "a @ b, 1024² f64": partial(plus_times, 1024, 1024, 1024, "float64"),
    "a @ b.T, 1024²": partial(plus_times, 1024, 1024, 1024, transposed=True),
    "a @ b, 20000 × 100 × 50": partial(plus_times, 20000, 100, 50),
    "a @ x, 4000²": partial(matrix_vector, 4000),
    "a min.+ b, 512²": partial(min_plus, 512),
}
