"""Five algorithms on a power-law graph and a road-like mesh.

In a first call, everyone starts from the bare adjacency matrix. Again, they have the transpose and the degrees.
The peers are told which graphs are undirected, and there use the matrix as its own transpose in both.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import semilink as sl
from numpy.typing import NDArray
from scipy.sparse import csgraph, tril
from semilink import _core

from . import graph_peers as peers
from . import suitesparse as gb
from .graph_data import DIRECTED, weights
from .graph_peers import DAMPING
from .rows import Row, as_arrays

Entrants = dict[str, Callable[[], Any]]
FIRST, AGAIN = "first call", "again"
MEANS = {FIRST: "first calls", AGAIN: "repeated calls"}
ITERATIONS = 20
# Ours builds a transpose, and keeps it with the array, once this many calls have paid for it.
CALLS_BEFORE = 25


def _cells(answer: Any, absent: float = math.inf) -> list[Any]:
    """A vector as dense float64."""
    if not isinstance(answer, gb.Array | sl.Sparse):
        return [np.asarray(answer, np.float64)]
    places, *_, values = answer.triples()
    cells = np.full(answer.shape, absent)
    cells[places] = values
    return [cells]


def _levels(answer: Any) -> list[Any]:
    """SciPy gives an order and parents."""
    if not isinstance(answer, tuple):
        return _cells(answer)
    order, parents = answer
    levels = np.full(len(parents), math.inf)
    levels[order[0]], rest = 0, order[1:]
    while len(rest):
        levels[rest] = levels[parents[rest]] + 1
        rest = rest[np.isinf(levels[rest])]
    return [levels]


def _labels(answer: Any) -> list[Any]:
    """SciPy numbers the components as it likes."""
    if not isinstance(answer, tuple):
        return _cells(answer)
    return _cells(np.unique(answer[1], return_index=True)[1][answer[1]])


def _power_iteration(transposed: Any, degree: NDArray[Any]) -> NDArray[np.float64]:
    side, sinks, scale = len(degree), np.flatnonzero(degree == 0), DAMPING / np.maximum(degree, 1)
    ranks = np.full(side, 1 / side)
    for _ in range(ITERATIONS):
        everyones = (1 - DAMPING + DAMPING * ranks[sinks].sum()) / side
        ranks *= scale
        ranks = transposed @ ranks
        ranks += everyones
    return ranks


def _triangles(a: Any) -> int:
    lower = tril(a, -1, format="csr")
    return int((lower @ lower).multiply(lower).sum())


class Case:
    """One graph as each library holds it, for a first call or for a later one."""

    def __init__(self, graph: str, when: str, is_weighted: bool) -> None:
        self.graph, self.when, self.csr = graph, when, weights(graph)
        if not is_weighted:
            self.csr.data[:] = 1
        entries = (*(end.astype(np.int64) for end in self.csr.tocoo().coords), self.csr.data)
        self.ours, self.graphblas = sl.coo(*entries, shape=self.csr.shape), gb.Array(*self.csr.shape).build(*entries)

    @cached_property
    def source(self) -> int:
        """A random vertex of the largest component."""
        labels = csgraph.connected_components(self.csr, connection="strong")[1]
        return int(np.random.default_rng(2).choice(np.flatnonzero(labels == np.bincount(labels).argmax())))

    def _prepared(self, make: Callable[[], Any]) -> Callable[[], Any]:
        """What a first call makes within its time, and a later call is given."""
        if self.when == FIRST:
            return make
        made = make()
        return lambda: made

    def _transpose_and_degrees(self) -> tuple[Callable[[], gb.Array], Callable[[], gb.Array]]:
        a = self.graphblas
        transposed = self._prepared(lambda: peers.transpose(a) if self.graph == DIRECTED else a)
        return transposed, self._prepared(lambda: peers.degrees(a))

    def _row(self, ours: Callable[[Any], Any], theirs: Entrants, canonical: Callable[[Any], list[Any]]) -> Row:
        a, means = self.ours, () if self.graph == DIRECTED else (MEANS[self.when],)
        if self.when == FIRST:
            return Row(lambda: ours(_core.without_cache(a)), theirs, canonical, means=means)
        for _ in range(CALLS_BEFORE):
            ours(a)
        return Row(lambda: ours(a), theirs, canonical, means=means)

    def search(self) -> Row:
        source, (transposed, degrees) = self.source, self._transpose_and_degrees()
        theirs: Entrants = {
            "SciPy": lambda: csgraph.breadth_first_order(self.csr, source),
            "GraphBLAS, push": lambda: peers.search(self.graphblas, source),
            "GraphBLAS, push/pull": lambda: peers.search(self.graphblas, source, (transposed(), degrees())),
        }
        return self._row(lambda a: sl.bfs(a, source), theirs, _levels)

    def shortest_paths(self) -> Row:
        source = self.source
        theirs: Entrants = {
            "SciPy": lambda: csgraph.dijkstra(self.csr, indices=source),
            "GraphBLAS": lambda: peers.shortest_paths(self.graphblas, source),
        }
        return self._row(lambda a: sl.sssp(a, source), theirs, _cells)

    def pagerank(self) -> Row:
        csr, (transposed, degrees) = self.csr, self._transpose_and_degrees()
        in_edges = self._prepared(lambda: csr.T.tocsr() if self.graph == DIRECTED else csr)
        counts = self._prepared(lambda: np.diff(csr.indptr))
        theirs: Entrants = {
            "SciPy": lambda: _power_iteration(in_edges(), counts()),
            "GraphBLAS": lambda: peers.pagerank(self.graphblas, ITERATIONS, degrees(), transposed()),
        }
        if self.graph == DIRECTED:
            theirs["SciPy, push"] = lambda: _power_iteration(csr.T, counts())
            theirs["GraphBLAS, push"] = lambda: peers.pagerank(self.graphblas, ITERATIONS, degrees())
        return self._row(lambda a: sl.pagerank(a, iterations=ITERATIONS), theirs, _cells)

    def components(self) -> Row:
        theirs: Entrants = {
            "SciPy": lambda: csgraph.connected_components(self.csr, directed=False),
            # On a symmetric matrix they are the same, and need no transpose.
            "SciPy, strong": lambda: csgraph.connected_components(self.csr, connection="strong"),
            "GraphBLAS": lambda: peers.components(self.graphblas),
        }
        return self._row(sl.components, theirs, _labels)

    def triangles(self) -> Row:
        """Nothing is prepared, so the one row counts in both means."""
        a, is_mesh = self.graphblas, self.graph == "mesh"
        theirs: Entrants = {"GraphBLAS": lambda: peers.triangles(a, by_degree=not is_mesh, by_dots=False)}
        # On the power law, dot products take twice as long, and SciPy's whole product would not fit in memory.
        if is_mesh:
            theirs["GraphBLAS, dot"] = lambda: peers.triangles(a, by_degree=False, by_dots=True)
            theirs["SciPy"] = lambda: _triangles(self.csr)
        return replace(self._row(sl.triangles, theirs, as_arrays), means=tuple(MEANS.values()))


ALGORITHMS: dict[str, Callable[[Case], Row]] = {
    "bfs": Case.search,
    "sssp": Case.shortest_paths,
    "pagerank": Case.pagerank,
    "components": Case.components,
    "triangles": Case.triangles,
}


def _row(algorithm: str, graph: str, when: str) -> Row:
    return ALGORITHMS[algorithm](Case(graph, when, is_weighted=algorithm == "sssp"))


PAIRS = [*itertools.product(ALGORITHMS, ["power law", "mesh"]), ("bfs", DIRECTED), ("pagerank", DIRECTED)]
ROWS: dict[str, Callable[[], Row]] = {
    f"{algorithm}, {graph}, {when}": partial(_row, algorithm, graph, when)
    for algorithm, graph in PAIRS
    for when in ([FIRST] if algorithm == "triangles" else [FIRST, AGAIN])
}
