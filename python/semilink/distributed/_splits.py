"""Cutting an axis into bands. Band `i` has the keys from split `i - 1` up to, but without, split `i`."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

Splits: TypeAlias = tuple[Any, ...]
Grid: TypeAlias = tuple[Splits, ...]
Bounds: TypeAlias = tuple[Any, Any]
Sample: TypeAlias = Sequence[tuple[Any, float]]
"""Keys, each with the number of entries that it stands for."""


def bounds(splits: Splits, band: int) -> Bounds:
    """The band's first key and the one past it, or `None` at an end of the axis."""
    return splits[band - 1] if band else None, splits[band] if band < len(splits) else None


def overlapping(splits: Splits, low: Any, high: Any) -> range:
    """The bands that have keys within such bounds."""
    first = 0 if low is None else bisect_right(splits, low)
    return range(first, 1 + (len(splits) if high is None else bisect_left(splits, high)))


def common(many: Iterable[Splits]) -> Splits:
    """The finest of several, with more wherever one of its bands would take in a whole band of another."""
    finest, *others = sorted(many, key=len, reverse=True)
    for other in others:
        inside = defaultdict(list)
        for split in sorted(set(other) - set(finest)):
            inside[bisect_right(finest, split)].append(split)
        finest = tuple(sorted([*finest, *(split for run in inside.values() for split in run[1::2])]))
    return finest


def balanced(sample: Sample, bands: int) -> Splits:
    """Splits into at most so many bands of about equal weight. A key that outweighs a band gets its own."""
    weights: dict[Any, float] = defaultdict(float)
    for key, weight in sample:
        weights[key] += weight
    splits: list[Any] = []
    unplaced, filled = sum(weights.values()), 0.0
    for key in sorted(weights):
        left = bands - len(splits)
        if filled and left > 1 and filled + weights[key] / 2 > unplaced / left:
            splits.append(key)
            unplaced, filled = unplaced - filled, 0.0
        filled += weights[key]
    return tuple(splits)


def _heaviest(sample: Sample, splits: Splits) -> float:
    weights = [0.0] * (len(splits) + 1)
    for key, weight in sample:
        weights[bisect_right(splits, key)] += weight
    return max(weights)


def grid(samples: Sequence[Sample], blocks: int | tuple[int, ...], is_square: bool) -> Grid:
    """Splits for each axis, into about so many blocks in all or so many bands on each."""
    if isinstance(blocks, tuple):
        return tuple(map(balanced, samples, blocks))
    if len(samples) == 1:
        return (balanced(samples[0], blocks),)
    side = math.isqrt(blocks - 1) + 1
    own = [balanced(sample, side) for sample in samples]
    if min(map(len, own)) + 1 < side:
        # An axis with few keys leaves the rest to the other.
        few = int(len(own[1]) < len(own[0]))
        own[1 - few] = balanced(samples[1 - few], -(-blocks // (len(own[few]) + 1)))
    elif is_square:
        # With the same splits on both axes, `a @ a` and the graph algorithms cut nothing anew.
        pooled = balanced([*samples[0], *samples[1]], side)
        if all(_heaviest(each, pooled) < 1.25 * _heaviest(each, own[axis]) for axis, each in enumerate(samples)):
            return pooled, pooled
    return tuple(own)
