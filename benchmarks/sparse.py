"""Sparse matrices of float64, each in its library's own form. Every result is finished and sorted."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy.sparse
import semilink as sl
from suitesparse_graphblas import lib

from . import rows as settings
from . import sprs
from . import suitesparse as gb
from .matrices import FAMILIES, Entries
from .rows import Row
from .suitesparse import NULL

Entrants = dict[str, Callable[[], Any]]
COLUMNS = 16


class Forms:
    """One matrix, as each library holds it."""

    def __init__(self, entries: Entries, width: int | None = None) -> None:
        self.entries, self.shape = entries, (entries.side, width or entries.side)

    def build_ours(self) -> Any:
        return sl.coo(*self.entries[1:], shape=self.shape, duplicates="sum")

    def build_graphblas(self) -> gb.Array:
        return gb.Array(*self.shape).build(*self.entries[1:])

    ours, graphblas = cached_property(build_ours), cached_property(build_graphblas)

    @cached_property
    def coo(self) -> Any:
        _, rows, cols, values = self.entries
        return scipy.sparse.coo_array((values, (rows.astype(np.int32), cols.astype(np.int32))), shape=self.shape)

    @cached_property
    def csr(self) -> Any:
        return self.coo.tocsr()


def canonical(answer: Any) -> list[Any]:
    """The sorted entries that are not 0. No true result here has a 0."""
    if isinstance(answer, gb.Array | sl.Sparse):
        columns = list(answer.triples())
    elif scipy.sparse.issparse(answer):
        columns = [*answer.tocoo().coords, answer.data]
    else:
        cells = np.asarray(answer)
        return [*np.nonzero(cells), cells[cells != 0]]
    return columns if columns[-1].all() else [column[columns[-1] != 0] for column in columns]


def _sorted(compute: Callable[[], Any]) -> Any:
    answer = compute()
    if scipy.sparse.issparse(answer):
        answer.sort_indices()
    return answer


class Case:
    """The operations on one family, at a multiple of its usual size."""

    def __init__(self, family: str, size: float) -> None:
        self.family, self.size, self.a = family, size, Forms(FAMILIES[family](size, 1))
        self.side, self.rng = self.a.entries.side, np.random.default_rng(2)
        # Neither SciPy nor sprs can hold rows without an offset for each.
        self.is_hypersparse = family == "traffic"

    def _row(
        self,
        ours: Callable[[], Any],
        graphblas: Entrants,
        in_scipy: Callable[[], Any] | None = None,
        in_sprs: Callable[[], tuple[str, Any, Any]] | None = None,
    ) -> Row:
        peers = {f"GraphBLAS{form}": call for form, call in graphblas.items() if settings.has_peers}
        if in_scipy and peers and not self.is_hypersparse:
            peers["SciPy"] = partial(_sorted, in_scipy)
        if in_sprs and "SciPy" in peers and settings.is_timed:
            peers["sprs"] = sprs.entrant(*in_sprs())
        # Each library makes its operands before any is timed or watched.
        for call in [ours, *peers.values()]:
            call()
        return Row(ours, peers, canonical)

    def _into(self, shape: tuple[int, ...], name: str, *arguments: Any) -> Callable[[], Any]:
        """GraphBLAS's function `name`, into a new array."""
        return lambda: gb.Array(*shape).set(name, *(x.graphblas if isinstance(x, Forms) else x for x in arguments))

    def times(self, *cols: int) -> Row:
        """A hypersparse matrix has no dense operand, so there it has entries only where it is met."""
        a, shape = self.a, (self.side, *cols)
        met = np.unique(a.entries.cols) if self.is_hypersparse else np.arange(self.side)
        dense = 1 + self.rng.random((len(met), *cols))
        places = [np.repeat(met, COLUMNS), np.tile(np.arange(COLUMNS), len(met))] if cols else [met]
        listed = partial(sl.coo, places[0], places[1] if cols else None, dense.ravel(), shape=shape)
        ours = listed() if self.is_hypersparse else sl.array(dense)
        theirs, name = gb.Array(*shape).build(*places, dense.ravel()), "GrB_mxm" if cols else "GrB_mxv"
        forms = {"": self._into(shape, name, NULL, NULL, gb.PLUS_TIMES, a, theirs, NULL)}
        if not self.is_hypersparse:
            forms[", +="] = lambda: (
                gb.Array(*shape).zeros().set(name, NULL, gb.PLUS, gb.PLUS_TIMES, a.graphblas, theirs, NULL)
            )
        in_sprs = "dense" if cols else "vector"
        return self._row(lambda: a.ours @ ours, forms, lambda: a.csr @ dense, lambda: (in_sprs, a.csr, dense))

    def square(self, semiring: str) -> Row:
        if self.family == "power law":
            self.a = Forms(FAMILIES[self.family](self.size / 16, 1))
        a, is_plain = self.a, semiring == "+.*"
        graphblas = self._into(a.shape, "GrB_mxm", NULL, NULL, gb.PLUS_TIMES if is_plain else gb.MIN_PLUS, a, a, NULL)
        others: Any = (lambda: a.csr @ a.csr, lambda: ("product", a.csr, a.csr)) if is_plain else ()
        return self._row(lambda: sl.matmul(a.ours, a.ours, semiring), {"": graphblas}, *others)

    def masked_square(self) -> Row:
        """The mask is the pattern of the matrix. A grid has no triangles, so there it gains its diagonal."""
        a = mask = self.a
        if self.family == "mesh":
            side, rows, cols, values = a.entries
            mask = Forms(Entries(side, np.r_[rows, :side], np.r_[cols, :side], np.r_[values, np.ones(side)]))
        descriptors = {"": lib.GrB_DESC_S, ", dot": gb.dot_products()}
        forms = {
            form: self._into(a.shape, "GrB_mxm", mask, NULL, gb.PLUS_TIMES, a, a, descriptor)
            for form, descriptor in descriptors.items()
        }
        # SciPy computes every entry first, which for the power law would not fit in memory.
        in_scipy = None if self.family == "power law" else lambda: (a.csr @ a.csr) * (mask.csr != 0)
        return self._row(lambda: sl.matmul(a.ours, a.ours, mask=mask.ours), forms, in_scipy)

    def element_wise(self, is_sum: bool) -> Row:
        """The other operand has half of its entries from the first."""
        a, other = self.a, FAMILIES[self.family](self.size, 2)
        b = Forms(Entries(self.side, *(np.r_[x[::2], y[::2]] for x, y in zip(a.entries[1:], other[1:], strict=True))))
        name, op = ("eWiseAdd", gb.PLUS) if is_sum else ("eWiseMult", lib.GrB_TIMES_FP64)
        return self._row(
            lambda: a.ours + b.ours if is_sum else a.ours * b.ours,
            {"": self._into(a.shape, f"GrB_Matrix_{name}_BinaryOp", NULL, NULL, op, a, b, NULL)},
            lambda: a.csr + b.csr if is_sum else a.csr * b.csr,
            lambda: ("add" if is_sum else "intersect", a.csr, b.csr),
        )

    def transpose(self) -> Row:
        a = self.a
        graphblas = self._into(a.shape, "GrB_transpose", NULL, NULL, a, NULL)
        return self._row(
            lambda: a.ours.T, {"": graphblas}, lambda: a.csr.T.tocsr(), lambda: ("transpose", a.csr, a.csr)
        )

    def sums(self, axis: int) -> Row:
        a, descriptor = self.a, NULL if axis else lib.GrB_DESC_T0
        graphblas = self._into(
            (self.side,), "GrB_Matrix_reduce_Monoid", NULL, NULL, lib.GrB_PLUS_MONOID_FP64, a, descriptor
        )
        row = self._row(lambda: sl.sum(a.ours, axis=axis), {"": graphblas}, lambda: a.csr.sum(axis))
        if not self.is_hypersparse:
            ones = np.ones(self.side)
            row.peers["SciPy, @"] = lambda: a.csr @ ones if axis else ones @ a.csr
        return row

    def extract(self) -> Row:
        """A random half of the rows and of the columns that have entries, in order."""
        a = self.a
        rows, cols = (used[self.rng.random(len(used)) < 0.5] for used in map(np.unique, a.entries[1:3]))
        shape = len(rows), len(cols)
        graphblas = self._into(shape, "GrB_Matrix_extract", NULL, NULL, a, rows, len(rows), cols, len(cols), NULL)
        return self._row(lambda: a.ours[rows, cols], {"": graphblas}, lambda: a.csr[rows][:, cols])

    def build(self) -> Row:
        a = self.a
        return self._row(a.build_ours, {"": a.build_graphblas}, lambda: a.coo.tocsr(), lambda: ("build", a.coo, a.coo))


OPERATIONS: dict[str, Callable[[Case], Row]] = {
    "a @ x": Case.times,
    "a @ a": lambda case: case.square("+.*"),
    "a min.+ a": lambda case: case.square("min.+"),
    "masked a @ a": Case.masked_square,
    f"a @ {COLUMNS} columns": lambda case: case.times(COLUMNS),
    "a + b": lambda case: case.element_wise(True),
    "a * b": lambda case: case.element_wise(False),
    "a.T": Case.transpose,
    "sum(a, axis=1)": lambda case: case.sums(1),
    "sum(a, axis=0)": lambda case: case.sums(0),
    "a[rows, cols]": Case.extract,
    "coo": Case.build,
}


def _row(operation: str, family: str) -> Row:
    return OPERATIONS[operation](Case(family, 1 if settings.is_timed else 1 / 64))


ROWS: dict[str, Callable[[], Row]] = {
    f"{operation}, {family}": partial(_row, operation, family) for operation in OPERATIONS for family in FAMILIES
}
