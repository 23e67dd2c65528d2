"""Dense products under min.+, max.+ and max.min, beside their peers and beside OpenBLAS's +.× on the same operands."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import semilink as sl
from numpy.typing import NDArray
from suitesparse_graphblas import lib

from . import rows as settings
from . import suitesparse as gb
from . import suitesparse_jit as jit
from .rows import GRAPHBLAS, NUMBA, OPENBLAS, Row

# Each one's ⊕, ⊗ and zero.
SEMIRINGS: dict[str, tuple[np.ufunc, np.ufunc, float]] = {
    "min.+": (np.minimum, np.add, np.inf),
    "max.+": (np.maximum, np.add, -np.inf),
    "max.min": (np.maximum, np.minimum, -np.inf),
}
SHAPES = {
    "256²": (256, 256, 256, "float32"),
    "512²": (512, 512, 512, "float32"),
    "1024²": (1024, 1024, 1024, "float32"),
    "512² f64": (512, 512, 512, "float64"),
    "20000 × 100 × 50": (20000, 100, 50, "float32"),
}
ONCE_OVER_SECONDS = 2.0


def _numba(a: NDArray[Any], b: NDArray[Any], semiring: str) -> Callable[[], Any]:
    import numba

    add, multiply, zero = SEMIRINGS[semiring]

    def loops(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
        c = np.full((a.shape[0], b.shape[1]), zero, a.dtype)
        for i in numba.prange(a.shape[0]):
            for k in range(a.shape[1]):
                left, right, out = a[i, k], b[k], c[i]
                for j in range(len(out)):
                    # Numba vectorises NumPy's functions here, without fastmath, and not `min`.
                    out[j] = add(out[j], multiply(left, right[j]))
        return c

    compiled = numba.njit(loops, parallel=True)
    compiled(a[:1], b)
    return lambda: compiled(a, b)


def _graphblas(a: NDArray[Any], b: NDArray[Any], semiring: str) -> Callable[[], Any]:
    kind = f"FP{8 * a.itemsize}"
    ring = getattr(lib, f"GrB_{semiring.upper().replace('+', 'PLUS').replace('.', '_')}_SEMIRING_{kind}")
    empty = partial(gb.Array, dtype=getattr(lib, f"GrB_{kind}"))
    left, right = (
        empty(*each.shape).build(*np.divmod(np.arange(each.size), each.shape[1]), each.astype(np.float64).ravel())
        for each in (a, b)
    )
    return lambda: empty(len(a), b.shape[1]).set("GrB_mxm", gb.NULL, gb.NULL, ring, left, right, gb.NULL)


def _canonical(answer: Any) -> list[Any]:
    if isinstance(answer, jit.Matrix):
        return [answer.values()]
    return [answer.triples()[-1] if isinstance(answer, gb.Array) else np.ravel(answer)]


def _agree(found: list[Any], expected: list[Any], peer: str) -> None:
    """A cell is rounded once at most, so it is the same for everybody."""
    np.testing.assert_array_equal(found[0], expected[0], err_msg=peer)


def product(semiring: str, rows: int, depth: int, cols: int, dtype: str) -> Row:
    rng = np.random.default_rng(0)
    a, b = rng.random((rows if settings.is_timed else 50, depth)).astype(dtype), rng.random((depth, cols)).astype(dtype)
    left, right = sl.array(a), sl.array(b)
    peers = {GRAPHBLAS: _graphblas(a, b, semiring)} | jit.forms(a, b, semiring)
    # It takes seconds to compile, so a check has it once for each semiring.
    if settings.is_timed or rows == 256:
        peers[NUMBA] = _numba(a, b, semiring)
    # It reads the very memory that we do, which starts on a cache line.
    aside: dict[str, Callable[[], Any]] = {OPENBLAS: partial(np.matmul, left.to_numpy(), right.to_numpy())}
    return Row(
        lambda: sl.matmul(left, right, semiring),
        peers,
        _canonical,
        agree=_agree,
        once_over=ONCE_OVER_SECONDS,
        aside=aside,
    )


ROWS: dict[str, Callable[[], Row]] = {
    f"a {semiring} b, {name}": partial(product, semiring, *shape)
    for semiring in SEMIRINGS
    for name, shape in SHAPES.items()
}
