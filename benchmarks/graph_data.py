"""The graphs of the group `graphs`, as SciPy's matrices of weights in (0, 1], without loops."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from . import rows as settings
from .matrices import Integers, rmat

Edges = tuple[int, Integers, Integers]


def _power_law(rng: np.random.Generator) -> Edges:
    """R-MAT at scale 20, with 16 edges for each vertex, whose numbers are shuffled."""
    scale = 20 if settings.is_timed else 11
    names, (rows, cols) = rng.permutation(1 << scale), rmat(rng, scale, 16 << scale)
    return 1 << scale, names[rows], names[cols]


def _mesh(rng: np.random.Generator) -> Edges:
    """A grid of 1,000² crossings with 70% of its streets. 4% of the blocks have a diagonal, which makes triangles."""
    width = 1000 if settings.is_timed else 48
    grid = np.arange(width * width).reshape(width, width)
    kinds = [(grid[:, :-1], grid[:, 1:], 0.7), (grid[:-1], grid[1:], 0.7), (grid[:-1, :-1], grid[1:, 1:], 0.04)]
    rows, cols = np.hstack([np.stack([one, other])[:, rng.random(one.shape) < share] for one, other, share in kinds])
    return width * width, rows, cols


DIRECTED = "directed power law"
EDGES: dict[str, Callable[[np.random.Generator], Edges]] = {
    "power law": _power_law,
    "mesh": _mesh,
    DIRECTED: _power_law,
}


def _generate(name: str) -> Any:
    rng = np.random.default_rng(1)
    side, rows, cols = EDGES[name](rng)
    if name != DIRECTED:
        rows, cols = np.minimum(rows, cols), np.maximum(rows, cols)
    ends = tuple(end[rows != cols].astype(np.int32) for end in (rows, cols))
    graph = scipy.sparse.csr_array((np.ones(len(ends[0])), ends), shape=(side, side))
    graph.data = 1 - rng.random(graph.nnz)
    return graph if name == DIRECTED else graph + graph.T


def weights(name: str) -> Any:
    """The first row of a run that needs a graph leaves it for the others."""
    if settings.SCRATCH not in os.environ:
        return _generate(name)
    path = Path(os.environ[settings.SCRATCH], f"{name}.npz")
    if not path.exists():
        scipy.sparse.save_npz(path, _generate(name), compressed=False)
    return scipy.sparse.load_npz(path)
