"""Sparse matrices of float64, each in its library's own form. Every result is finished and sorted."""

from collections.abc import Callable
from functools import partial
from typing import Any

import graphblas as gb
import numpy as np
import scipy.sparse
import semilink as sl
from numpy.typing import NDArray

from .rows import Row

SIDE, PER_ROW = 200_000, 8


def uniform_triples(seed: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    rng, count = np.random.default_rng(seed), SIDE * PER_ROW
    return rng.integers(SIDE, size=count), rng.integers(SIDE, size=count), 1 + rng.random(count)


def uniform(seed: int = 0) -> Any:
    rows, cols, values = uniform_triples(seed)
    return scipy.sparse.csr_array((values, (rows.astype(np.int32), cols.astype(np.int32))), shape=(SIDE, SIDE))


def power_law() -> Any:
    """R-MAT with the probabilities of Graph 500, at scale 14."""
    rng, scale = np.random.default_rng(0), 14
    quadrants = rng.choice(4, size=(PER_ROW << scale, scale), p=[0.57, 0.19, 0.19, 0.05])
    rows, cols = ((bits @ (1 << np.arange(scale))).astype(np.int32) for bits in divmod(quadrants, 2))
    return scipy.sparse.csr_array((1 + rng.random(len(rows)), (rows, cols)), shape=(1 << scale,) * 2)


def canonical(answer: Any) -> list[Any]:
    """The entries of a matrix, or all the cells of anything else."""
    if isinstance(answer, gb.Matrix):
        answer = gb.io.to_scipy_sparse(answer)
    elif isinstance(answer, gb.Vector):
        answer = answer.to_dense(0)
    elif isinstance(answer, sl.Sparse):
        answer = answer.to_scipy() if answer.ndim == 2 else sl.dense(answer)
    if not scipy.sparse.issparse(answer):
        return [np.asarray(answer)]
    return [answer.indptr, answer.indices, answer.data]


def in_scipy(compute: Callable[[], Any]) -> Any:
    answer = compute()
    if scipy.sparse.issparse(answer):
        answer.sort_indices()
    return answer


def row(source: str, operands: dict[str, Any], graphblas: Callable[..., Any], scipy_source: str | None = None) -> Row:
    """`source` is in our language. SciPy runs `scipy_source`, unless that is empty, or else the same."""

    def to_graphblas(operand: Any) -> Any:
        if scipy.sparse.issparse(operand):
            return gb.io.from_scipy_sparse(operand)
        return (gb.Vector if operand.ndim == 1 else gb.Matrix).from_dense(operand)

    ours = {name: sl.array(operand) for name, operand in operands.items()}
    theirs = {name: to_graphblas(operand) for name, operand in operands.items()}
    peers: dict[str, Callable[[], Any]] = {"GraphBLAS": lambda: graphblas(**theirs).new().wait()}
    if scipy_source != "":
        code = compile(scipy_source or source, "<row>", "eval")
        peers["SciPy"] = partial(in_scipy, lambda: eval(code, {}, operands))
    return Row(lambda: sl.eval(source, **ours), peers, canonical)


def times_dense(*cols: int) -> Row:
    dense = np.random.default_rng(1).random((SIDE, *cols))
    made = row("a @ x", {"a": uniform(), "x": dense}, lambda a, x: a @ x)
    made.canonical = lambda answer: canonical(answer.to_dense(0) if isinstance(answer, gb.Matrix) else answer)
    return made


def overlapping() -> dict[str, Any]:
    a = uniform()
    half = a.copy()
    half.data[::2] = 0
    return {"a": a, "b": half + uniform(1)}


def build() -> Row:
    rows, cols, values = uniform_triples(0)
    peers: dict[str, Callable[[], Any]] = {
        "GraphBLAS": lambda: gb.Matrix.from_coo(
            rows, cols, values, nrows=SIDE, ncols=SIDE, dup_op=gb.binary.plus
        ).wait(),
        "SciPy": partial(in_scipy, lambda: scipy.sparse.csr_array((values, (rows, cols)), shape=(SIDE, SIDE))),
    }
    return Row(lambda: sl.coo(rows, cols, values, shape=(SIDE, SIDE), duplicates="sum"), peers, canonical)


ROWS: dict[str, Callable[[], Row]] = {
    "a @ a, uniform": lambda: row("a @ a", {"a": uniform()}, lambda a: a @ a),
    "a @ a, power law": lambda: row("a @ a", {"a": power_law()}, lambda a: a @ a),
    "a min.+ a, power law": lambda: row("a min.+ a", {"a": power_law()}, lambda a: a.mxm(a, gb.semiring.min_plus), ""),
    "a @ x, a dense vector": times_dense,
    "a @ x, 16 dense columns": partial(times_dense, 16),
    "a + b": lambda: row("a + b", overlapping(), lambda a, b: a.ewise_add(b, gb.binary.plus)),
    "a * b": lambda: row("a * b", overlapping(), lambda a, b: a.ewise_mult(b, gb.binary.times)),
    "a.T, stored by rows": lambda: row("a.T", {"a": uniform()}, lambda a: a.T, "a.T.tocsr()"),
    "sum(a, axis=1)": lambda: row("sum(a, axis=1)", {"a": uniform()}, lambda a: a.reduce_rowwise(), "a.sum(1)"),
    "sum(a, axis=0)": lambda: row("sum(a, axis=0)", {"a": uniform()}, lambda a: a.reduce_columnwise(), "a.sum(0)"),
    "coo(rows, cols, values)": build,
}
