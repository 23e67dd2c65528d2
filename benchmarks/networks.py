"""Inference through deep sparse networks of float32: Y ← min(max(Y W + b, 0), 32), on stored entries only."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import semilink as sl
from suitesparse_graphblas import lib

from . import network_peer as peer
from . import rows as settings
from . import suitesparse as gb
from .network_data import BIAS, CLAMP, SAMPLE, Network, inhibited, like_the_challenge, sample
from .rows import Row

# The peer's best: neither larger nor smaller batches were faster.
BATCH = 1000
ONCE_OVER_SECONDS = 5.0
# The weights double a rounding error in each layer, until the input has died or reached the clamp.
TOLERANCE = 0.01
# So an input on the very edge between the two may go either way: this many of them, rounded down.
SHARE_ON_THE_EDGE = 1 / 20_000


def _entries(matrix: Any) -> tuple[Any, ...]:
    return *(side.astype(np.int64) for side in matrix.tocoo().coords), matrix.data


def _ours(matrix: Any) -> Any:
    return sl.coo(*_entries(matrix), shape=matrix.shape)


def _graphblas(matrix: Any) -> gb.Array:
    return gb.Array(*matrix.shape, dtype=lib.GrB_FP32).build(*_entries(matrix.astype(np.float64)))


def _canonical(answer: Any) -> list[Any]:
    rows, cols, values = answer.triples()
    assert np.all(values > 0), "zeros are not pruned"
    return [scipy.sparse.csr_array((values.astype(np.float32), (rows, cols)), shape=answer.shape)]


def _agree(found: list[Any], expected: list[Any], name: str) -> None:
    """The same inputs survive, with nearly the same values."""
    [ours], [theirs] = found, expected
    assert theirs.nnz, "no input survives, so nothing is checked"
    differs = (np.diff(ours.indptr) > 0) != (np.diff(theirs.indptr) > 0)
    differs |= np.diff((abs(ours - theirs) > TOLERANCE).indptr) > 0
    assert differs.sum() <= SHARE_ON_THE_EDGE * len(differs), f"{name} differs in rows {np.flatnonzero(differs)}"


def _row(make: Callable[[], Network]) -> Row:
    network = make()
    count, weights = network.inputs.shape[0], sum(layer.nnz for layer in network.layers)
    net, y0 = sl.SparseNetwork(list(map(_ours, network.layers)), bias=BIAS, clamp=CLAMP), _ours(network.inputs)
    layers, inputs = list(map(_graphblas, network.layers)), _graphblas(network.inputs)
    peers: dict[str, Callable[[], Any]] = {
        "GraphBLAS": partial(peer.infer, layers, inputs, BATCH if settings.is_timed else 64)
    }
    if count < 2 * BATCH:
        peers["GraphBLAS, one batch"] = partial(peer.infer, layers, inputs, count)
    if not settings.is_timed:
        _, *after = itertools.accumulate(layers, peer.step, initial=inputs)
        assert net.live_rows(y0) == [len(np.unique(y.triples()[0])) for y in after], "the live rows differ"

    def facts(answer: Any) -> dict[str, Any]:
        size = sl.storage(answer)["bytes"]
        return {"inputs": count, "edges": count * weights, "result_bytes": size, "live_rows": net.live_rows(y0)}

    return Row(lambda: net(y0), peers, _canonical, agree=_agree, once_over=ONCE_OVER_SECONDS, facts=facts)


def _sizes(count: int) -> tuple[int, int]:
    """The number of layers, and of inputs."""
    return (120, count) if settings.is_timed else (12, 150)


NETWORKS: dict[str, Callable[[], Network]] = {
    "real sample, 1,024 neurons": lambda: sample(30, None) if settings.is_timed else sample(12, 450),
    "1,024 neurons": lambda: like_the_challenge(1024, *_sizes(60_000), lit=0.152, spread=0),
    "4,096 neurons": lambda: like_the_challenge(4096, *_sizes(60_000), lit=0.152, spread=0.05),
    "1,024 neurons, half survive": lambda: like_the_challenge(1024, *_sizes(60_000), lit=0.295, spread=0.08),
    "4,096 neurons, 2% active": lambda: inhibited(4096, *_sizes(6_000)),
}
ROWS: dict[str, Callable[[], Row]] = {
    name: partial(_row, make) for name, make in NETWORKS.items() if SAMPLE.is_dir() or "sample" not in name
}
