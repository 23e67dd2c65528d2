"""Four families of sparse matrix, as lists of entries in random order and with repeats."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


class Entries(NamedTuple):
    side: int
    rows: Integers
    cols: Integers
    values: NDArray[np.float64]


def _entries(rng: np.random.Generator, side: int, rows: Integers, cols: Integers) -> Entries:
    return Entries(side, rows, cols, 1 + rng.random(len(rows)))


def rmat(rng: np.random.Generator, scale: int, count: int) -> tuple[Integers, Integers]:
    """Edges with the probabilities of Graph 500."""
    rows, cols = np.zeros((2, count), np.int32)
    for _ in range(scale):
        draw = rng.random(count, np.float32)
        rows = 2 * rows + (draw >= 0.76)
        cols = 2 * cols + (((draw >= 0.57) & (draw < 0.76)) | (draw >= 0.95))
    return rows.astype(np.int64), cols.astype(np.int64)


def power_law(size: float, seed: int) -> Entries:
    """R-MAT at scale 18, with 16 edges for each vertex, whose numbers are shuffled."""
    rng, scale = np.random.default_rng(seed), 18 + round(math.log2(size))
    names = np.random.default_rng(0).permutation(1 << scale)
    rows, cols = rmat(rng, scale, round(size * (16 << 18)))
    return _entries(rng, 1 << scale, names[rows], names[cols])


def mesh(size: float, seed: int) -> Entries:
    """A grid of 1,200² crossings, with 70% of its two-way streets."""
    rng, width = np.random.default_rng(seed), round(1200 * math.sqrt(size))
    grid = np.arange(width * width).reshape(width, width)
    ends = np.hstack([[grid[:, :-1].ravel(), grid[:, 1:].ravel()], [grid[:-1].ravel(), grid[1:].ravel()]])
    ends = ends[:, rng.random(ends.shape[1]) < 0.7]
    rows, cols = np.hstack([ends, ends[::-1]])[:, rng.permutation(2 * ends.shape[1])]
    return _entries(rng, width * width, rows.copy(), cols.copy())


def uniform(size: float, seed: int) -> Entries:
    """Side 500,000, with 8 entries a row on average."""
    rng, side = np.random.default_rng(seed), round(500_000 * size)
    return _entries(rng, side, rng.integers(side, size=8 * side), rng.integers(side, size=8 * side))


def addresses(rng: np.random.Generator, hosts: int, count: int, bits: int, salt: int) -> Integers:
    """Hosts that are scattered over the address space. The one of rank r is drawn in proportion to 1 / r."""
    ranks = np.exp(rng.random(count) * math.log(hosts)).astype(np.uint64)
    hosts_drawn: NDArray[Any] = (ranks * np.uint64(7919 * salt + 1) + np.uint64(salt * hosts // 2)) % np.uint64(hosts)
    return np.asarray((hosts_drawn * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits), np.int64)


def traffic(size: float, seed: int) -> Entries:
    """Two million packets among as many hosts, at side 2⁴⁸. The busiest sources are not the busiest destinations."""
    rng, count = np.random.default_rng(seed), round(2_000_003 * size)
    return _entries(rng, 1 << 48, addresses(rng, count, count, 48, 0), addresses(rng, count, count, 48, 1))


FAMILIES: dict[str, Callable[[float, int], Entries]] = {
    "power law": power_law,
    "mesh": mesh,
    "uniform": uniform,
    "traffic": traffic,
}
