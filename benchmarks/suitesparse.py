"""SuiteSparse:GraphBLAS through its C interface, since python-graphblas does not take version 10."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import suitesparse_graphblas
from numpy.typing import NDArray
from suitesparse_graphblas import ffi, lib

suitesparse_graphblas.initialize(memory_manager="numpy")

NULL, PLUS = ffi.NULL, lib.GrB_PLUS_FP64
PLUS_TIMES, MIN_PLUS = lib.GrB_PLUS_TIMES_SEMIRING_FP64, lib.GrB_MIN_PLUS_SEMIRING_FP64


def _check(status: int) -> None:
    assert status == lib.GrB_SUCCESS, f"GraphBLAS failed with {status}"


def _argument(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return ffi.from_buffer("double[]" if value.dtype.kind == "f" else "uint64_t[]", value)
    return value.pointer[0] if isinstance(value, Array) else value


def call(name: str, *arguments: Any) -> None:
    """Arrays are ours, or NumPy's of 64-bit numbers."""
    _check(getattr(lib, name)(*map(_argument, arguments)))


class Array:
    """A matrix or vector. Its values go in and come out as float64."""

    def __init__(self, *shape: int, dtype: Any = lib.GrB_FP64) -> None:
        self.shape, self.kind = shape, "GrB_Matrix" if len(shape) == 2 else "GrB_Vector"
        self.pointer, self._free = ffi.new(f"{self.kind}*"), getattr(lib, f"{self.kind}_free")
        call(f"{self.kind}_new", self.pointer, dtype, *shape)

    def __del__(self) -> None:
        self._free(self.pointer)

    def set(self, name: str, *arguments: Any) -> Self:
        """Makes this the output of a function, and finishes and sorts it."""
        return self.put(name, *arguments).finish()

    def put(self, name: str, *arguments: Any) -> Self:
        """Makes this the output of a function, and lets GraphBLAS put off what it can."""
        call(name, self, *arguments)
        return self

    def finish(self) -> Self:
        return self.put(f"{self.kind}_wait", lib.GrB_MATERIALIZE)

    def held_as(self, formats: int) -> Self:
        return self.put(f"{self.kind}_set_INT32", formats, lib.GxB_SPARSITY_CONTROL)

    def build(self, *columns: NDArray[Any]) -> Self:
        return self.set(f"{self.kind}_build_FP64", *columns, len(columns[0]), PLUS)

    def fill(self, value: float) -> Self:
        everywhere = [part for side in self.shape for part in (lib.GrB_ALL, side)]
        return self.set(f"{self.kind}_assign_FP64", NULL, NULL, value, *everywhere, NULL)

    def zeros(self) -> Self:
        return self.fill(0.0)

    def total(self) -> float:
        total = ffi.new("double*")
        call(f"{self.kind}_reduce_FP64", total, NULL, lib.GrB_PLUS_MONOID_FP64, self, NULL)
        return float(total[0])

    @contextmanager
    def cells(self, dtype: Any) -> Iterator[NDArray[Any]]:
        """Lends the values of a full vector to NumPy, without a copy."""
        values, size = ffi.new("void**"), ffi.new("uint64_t*")
        call("GxB_Vector_unpack_Full", self, values, size, NULL, NULL)
        try:
            yield np.frombuffer(ffi.buffer(values[0], size[0]), dtype, self.shape[0])
        finally:
            call("GxB_Vector_pack_Full", self, values, size[0], False, NULL)

    def add(self, other: "Array") -> Self:
        return self.set("GrB_Matrix_eWiseAdd_BinaryOp", NULL, NULL, PLUS, self, other, NULL)

    @property
    def nnz(self) -> int:
        count = ffi.new("uint64_t*")
        call(f"{self.kind}_nvals", count, self)
        return int(count[0])

    def triples(self) -> list[NDArray[Any]]:
        columns: list[NDArray[Any]] = [*(np.empty(self.nnz, np.int64) for _ in self.shape), np.empty(self.nnz)]
        call(f"{self.kind}_extractTuples_FP64", *columns, ffi.new("uint64_t*", self.nnz), self)
        order = np.lexsort(columns[-2::-1]) if np.any(np.diff(columns[0]) < 0) else slice(None)
        return [column[order] for column in columns]


def dot_products() -> Any:
    """The descriptor of a product with a structural mask that asks for dot products."""
    descriptor = ffi.new("GrB_Descriptor*")
    call("GrB_Descriptor_new", descriptor)
    call("GrB_Descriptor_set_INT32", descriptor[0], lib.GrB_STRUCTURE, lib.GrB_MASK_FIELD)
    call("GrB_Descriptor_set_INT32", descriptor[0], lib.GxB_AxB_DOT, lib.GxB_AxB_METHOD)
    return descriptor[0]


def hierarchy(side: int, batches: Iterable[tuple[NDArray[Any], ...]], cuts: list[int]) -> Array:
    """Kepner's hierarchical hypersparse matrix: a level that passes its cut is added to the next."""
    levels = [Array(side, side) for _ in range(len(cuts) + 1)]
    for batch in batches:
        levels[0].add(Array(side, side).build(*batch))
        for number, cut in enumerate(cuts):
            if levels[number].nnz > cut:
                levels[number + 1].add(levels[number])
                levels[number] = Array(side, side)
    for number in range(len(cuts)):
        levels[number + 1].add(levels[number])
    return levels[-1]
