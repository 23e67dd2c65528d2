"""What a row of a benchmark is. Each group is a module of this package with a table `ROWS`."""

import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

GROUPS = [
    "dense",
    "tropical",
    "convolutions",
    "sparse",
    "stream",
    "keyed",
    "flows",
    "tables",
    "graphs",
    "networks",
    "files",
]
# The variable that names a folder in which the rows of one run may leave data for each other.
SCRATCH = "SEMILINK_BENCHMARK_SCRATCH"
# The variable that names a build of GraphBLAS with its JIT.
JIT_LIBRARY = "SEMILINK_BENCHMARK_GRAPHBLAS"

# Entrants that a table gives a column of their own.
DEFAULT, DIRECT = "Semilink, default schedule", "Semilink, no Winograd"
OPENBLAS, GRAPHBLAS, GRAPHBLAS_JIT, NUMBA = "OpenBLAS +.×", "GraphBLAS, built in", "GraphBLAS, JIT", "Numba loops"

# Rows that are only checked may be small. The process that makes a row sets these first.
is_timed = True
has_peers = True


def as_arrays(answer: Any) -> list[Any]:
    return [np.asarray(answer)]


@dataclass
class Row:
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    canonical: Callable[[Any], list[Any]] = as_arrays
    """Anybody's answer as arrays that can be compared. It is not timed."""
    flops: float = 0
    """For work that the arithmetic bounds: its operations, with one in float64 counted as two."""
    traffic: float = 0
    """For work that the memory bounds: the bytes of its operands and result."""
    peak_alone: Callable[[str], int | None] | None = None
    """An entrant's peak memory in a process of its own. The table then shows the least of any peer's."""
    agree: Callable[[list[Any], list[Any], str], None] | None = None
    """Fails unless our canonical answer is that of the named peer, where cell by cell would be too strict."""
    once_over: float = math.inf
    """An entrant whose checked call takes more seconds than this is not called again."""
    means: tuple[str, ...] = ("",)
    """The geometric means that the row counts in."""
    facts: Callable[[Any], dict[str, Any]] | None = None
    """What the group's table says besides times, given our answer."""
    aside: dict[str, Callable[[], Any]] = field(default_factory=dict)
    """Timed in the same turns, but no peers: their answers are not compared, and no speed-up is measured on them."""
    turns: int | None = None
    """The most turns, where the usual number would take too long."""


def rows_of(group: str) -> dict[str, Callable[[], Row]]:
    """For each name, what makes the row and its data."""
    rows: dict[str, Callable[[], Row]] = importlib.import_module(f"benchmarks.{group}").ROWS
    return rows
