"""What tasks do to single blocks. A block keeps its array's keys or positions, and so its shape if it has positions."""

import random
import sys
from bisect import bisect_left
from typing import Any, NamedTuple

from .. import _core
from .._arrays import Entries
from .._functions import FUNCTIONS
from .._parts import Parts
from ._splits import Bounds

_union, _astype = FUNCTIONS["union"], FUNCTIONS["astype"]


class RepeatedError(ValueError):
    """Two pieces have an entry at the place that is this error's argument."""


def kinds(empty: Entries) -> tuple[str, ...]:
    """What each axis has, as in `Axis.kind`."""
    parts = Parts.of(empty)
    return (parts.rows.kind, parts.cols.kind)[-empty.ndim :]


def within(block: Entries, *bounds: Bounds) -> Any:
    """The entries that are within the bounds on each axis."""
    ranges = [
        (0 if low is None else bisect_left(labels, low), len(labels) if high is None else bisect_left(labels, high))
        for labels, (low, high) in zip(_core.labels(block), bounds, strict=True)
    ]
    return _core.section(block, ranges)


def keys_at(block: Entries, entries: list[int]) -> list[list[Any]]:
    """For each axis, the key or position of each of some entries."""
    places = zip(_core.labels(block), _core.places(block, entries), strict=True)
    return [[labels[number] for number in numbers] for labels, numbers in places]


def first_place(block: Entries) -> tuple[Any, ...]:
    return tuple(keys[0] for keys in keys_at(block, [0]))


class Summary(NamedTuple):
    empty: Entries
    nnz: int
    bytes: int
    sample: list[list[Any]]
    """For each axis, the keys of some entries."""

    @classmethod
    def of(cls, block: Entries, sample_size: int) -> "Summary":
        count, size = block.nnz, min(sample_size, block.nnz)
        # One from each stretch. At a fixed stride, rows of one length would all give the same column.
        choose = random.Random(count).randrange
        entries = [choose(i * count // size, (i + 1) * count // size) for i in range(size)]
        return cls(_core.without_entries(block), count, sys.getsizeof(block), keys_at(block, entries))


def _exact(left: Any, right: Any, operator: str) -> Any:
    """The union under `+` or `*`, which fails where integers would wrap."""
    result = _union(left, right, operator)
    if result.dtype == "int64":
        low, high = FUNCTIONS["minmax"](left)
        reach, (low, high) = max(-low, high), FUNCTIONS["minmax"](right)
        if (reach + max(-low, high) if operator == "+" else reach * max(-low, high)) >= 2**63:
            # Wrapping is off by a multiple of 2**64, and floats by far less.
            estimate = _union(_astype(left, "float64"), _astype(right, "float64"), operator)
            if FUNCTIONS["max"](abs(estimate - result)) > 2.0**62:
                raise OverflowError(f"the {'sum' if operator == '+' else 'product'} does not fit in int64")
    return result


def _pair(rule: str, left: Any, right: Any) -> Any:
    if rule in ("sum", "prod"):
        return _exact(left, right, "+" if rule == "sum" else "*")
    result = _union(left, right, "first" if rule == "unique" else rule)
    if rule == "unique" and result.nnz < left.nnz + right.nnz:
        raise RepeatedError(first_place(FUNCTIONS["intersect"](left, right, "first")))
    return result


def merged(rule: str, *pieces: Any) -> Any:
    """The union of one or more pieces. `rule` is an operator, "sum" or "prod" to be exact, or "unique"."""
    rest = [piece for piece in pieces if not isinstance(piece, Entries) or piece.nnz] or [pieces[0]]
    while len(rest) > 1:
        rest = [_pair(rule, *rest[i : i + 2]) if i + 1 < len(rest) else rest[i] for i in range(0, len(rest), 2)]
    return rest[0]
