"""Layers and inputs of sparse networks, as SciPy's matrices of float32."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

SAMPLE = Path(__file__).parents[2] / "shared" / "data" / "dnn"
FAN, BIAS, CLAMP = 32, -0.3, 32


class Network(NamedTuple):
    layers: list[Any]
    inputs: Any


def sample(depth: int, count: int | None) -> Network:
    """The first layers and images of the Graph Challenge's smallest network."""
    names = [*(f"n1024-l{number + 1}" for number in range(depth)), "sparse-images-1024_subset"]
    *layers, inputs = (
        scipy.sparse.csr_array(scipy.io.mmread(SAMPLE / f"{name}.mtx"), dtype=np.float32) for name in names
    )
    return Network(layers, inputs[:count])


def _layer(rng: np.random.Generator, weights: NDArray[Any]) -> Any:
    """Each column of the weights goes to the places of a random permutation, so rows and columns have 32 each."""
    neurons = len(weights)
    places = np.empty((FAN, neurons), np.int32)
    for number in range(FAN):
        places[number] = rng.permutation(neurons)
        while len(repeats := np.flatnonzero((places[:number] == places[number]).any(axis=0))):
            moved = np.union1d(repeats, rng.integers(neurons, size=len(repeats)))
            places[number, moved] = rng.permutation(places[number, moved])
    starts = np.arange(neurons + 1, dtype=np.int32) * FAN
    layer = scipy.sparse.csr_array((weights.astype(np.float32).ravel(), places.T.ravel(), starts), (neurons, neurons))
    return layer.sorted_indices()


def _inputs(rng: np.random.Generator, neurons: int, shares: NDArray[Any], value: float) -> Any:
    """Each input has its own share of the neurons lit."""
    parts = np.array_split(shares[:, None], 1 + len(shares) // 1000)
    lit = [scipy.sparse.csr_array(rng.random((len(part), neurons), np.float32) < part) for part in parts]
    return scipy.sparse.vstack(lit, format="csr", dtype=np.float32) * np.float32(value)


def like_the_challenge(neurons: int, depth: int, count: int, lit: float, spread: float) -> Network:
    """Weights have the Challenge's mean of 1/16, so an input grows to the clamp if about 0.3 of it is lit, or dies.

    `lit` is the median share of an input that is lit, and `spread` the standard deviation of the weights.
    """
    rng = np.random.default_rng(1)
    layers = [_layer(rng, rng.normal(1 / 16, spread, (neurons, FAN))) for _ in range(depth)]
    return Network(layers, _inputs(rng, neurons, lit * rng.lognormal(0, 0.35, count), 1))


def inhibited(neurons: int, depth: int, count: int) -> Network:
    """Two weights of each neuron excite, and any of the other 30 outweighs both. About ln(2) / 30 of them stay lit."""
    rng = np.random.default_rng(1)
    means = np.where(np.arange(FAN) < 2, 2, -7)
    layers = [_layer(rng, means + rng.uniform(-0.5, 0.5, (neurons, FAN))) for _ in range(depth)]
    return Network(layers, _inputs(rng, neurons, np.full(count, 0.02), CLAMP))
