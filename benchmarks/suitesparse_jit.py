"""Dense products in a build of SuiteSparse:GraphBLAS that has its JIT, which the wheels on PyPI leave out."""

import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import byref, c_double, c_int32, c_uint64, c_void_p
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from suitesparse_graphblas import lib as constants

from .rows import GRAPHBLAS_JIT, JIT_LIBRARY, SCRATCH

# A built-in semiring runs a kernel that was compiled with the library, so the JIT is given its operators as C.
OPERATORS = {"+": "*x + *y", "min": "*x < *y ? *x : *y", "max": "*x > *y ? *x : *y"}
FLAGS = "-std=c11 -O3 -march=native -mprefer-vector-width=512 -fno-math-errno -fwrapv -DNDEBUG -fPIC -fopenmp"


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(os.environ[JIT_LIBRARY])


def _call(name: str, *arguments: Any) -> None:
    status = getattr(_library(), name)(*arguments)
    assert status == constants.GrB_SUCCESS, f"{name} failed with {status}"


def _named(name: str) -> c_void_p:
    return c_void_p.in_dll(_library(), name)


def _new(name: str, *arguments: Any) -> c_void_p:
    _call(name, byref(handle := c_void_p()), *arguments)
    return handle


@functools.cache
def _start() -> None:
    _call("GrB_init", constants.GrB_NONBLOCKING)
    everything, control = _named("GrB_GLOBAL"), c_int32()
    for field, text in [
        (constants.GxB_JIT_C_COMPILER_NAME, os.environ.get("CC", "cc")),
        (constants.GxB_JIT_C_COMPILER_FLAGS, FLAGS),
        (constants.GxB_JIT_CACHE_PATH, os.path.join(os.environ[SCRATCH], "graphblas")),
    ]:
        _call("GrB_Global_set_String", everything, text.encode(), field)
    _call("GrB_Global_set_INT32", everything, constants.GxB_JIT_ON, constants.GxB_JIT_C_CONTROL)
    _call("GrB_Global_get_INT32", everything, byref(control), constants.GxB_JIT_C_CONTROL)
    assert control.value == constants.GxB_JIT_ON, f"{JIT_LIBRARY} names a library without the JIT"


class Matrix:
    def __init__(self, rows: int, cols: int, kind: str) -> None:
        self.shape = rows, cols
        self._as_parameter_ = _new("GrB_Matrix_new", _named(f"GrB_{kind}"), c_uint64(rows), c_uint64(cols))

    def __del__(self) -> None:
        _library().GrB_Matrix_free(byref(self._as_parameter_))

    def finish(self) -> Self:
        _call("GrB_Matrix_wait", self, constants.GrB_MATERIALIZE)
        return self

    def values(self) -> NDArray[Any]:
        """Row by row."""
        values = np.empty(self.shape[0] * self.shape[1])
        _call("GrB_Matrix_extractTuples_FP64", None, None, values.ctypes, byref(c_uint64(len(values))), self)
        return values


def _matrix(cells: NDArray[Any], kind: str) -> Matrix:
    matrix = Matrix(cells.shape[0], cells.shape[1], kind)
    columns = [*np.divmod(np.arange(cells.size), cells.shape[1]), cells.astype(np.float64).ravel()]
    _call("GrB_Matrix_build_FP64", matrix, *(column.ctypes for column in columns), c_uint64(cells.size), None)
    return matrix.finish()


def _operator(symbol: str, kind: str) -> c_void_p:
    """It has no function to fall back on, so a product fails unless the JIT compiles it."""
    real, name = "float" if kind == "FP32" else "double", f"{symbol.replace('+', 'plus')}_{kind}"
    source = f"void {name}({real} *z, const {real} *x, const {real} *y) {{ *z = {OPERATORS[symbol]}; }}"
    return _new("GxB_BinaryOp_new", None, *[_named(f"GrB_{kind}")] * 3, name.encode(), source.encode())


def forms(a: NDArray[Any], b: NDArray[Any], semiring: str) -> dict[str, Callable[[], Any]]:
    """There are none unless the environment names such a library. The kernels are compiled before this returns."""
    if JIT_LIBRARY not in os.environ:
        return {}
    _start()
    kind, (plus, times) = f"FP{8 * a.itemsize}", semiring.split(".")
    add, zero = _operator(plus, kind), np.inf if plus == "min" else -np.inf
    monoid = _new(f"GrB_Monoid_new_{kind}", add, np.ctypeslib.as_ctypes_type(a.dtype)(zero))
    ring = _new("GrB_Semiring_new", monoid, _operator(times, kind))
    full, sparse, right = (_matrix(cells, kind) for cells in (a, a, b))
    _call("GrB_Matrix_set_INT32", sparse, constants.GxB_SPARSE, constants.GxB_SPARSITY_CONTROL)

    def plain() -> Matrix:
        _call("GrB_mxm", out := Matrix(len(a), b.shape[1], kind), None, None, ring, full, right, None)
        return out.finish()

    def accumulating() -> Matrix:
        """Often faster: the left operand is held as sparse, and the result is full from the start."""
        out = Matrix(len(a), b.shape[1], kind)
        everywhere = [part for side in out.shape for part in (_named("GrB_ALL"), c_uint64(side))]
        _call("GrB_Matrix_assign_FP64", out, None, None, c_double(zero), *everywhere, None)
        _call("GrB_mxm", out, None, add, ring, sparse, right, None)
        return out.finish()

    calls: dict[str, Callable[[], Any]] = {GRAPHBLAS_JIT: plain, f"{GRAPHBLAS_JIT}, +=": accumulating}
    for call in calls.values():
        call()
    return calls
