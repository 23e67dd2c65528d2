"""Reductions and element-wise expressions on every shape, type and order, beside NumPy and numexpr."""

import json
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numexpr
import numpy as np
import semilink as sl
from numpy.typing import NDArray

from .measure import OURS, race

SHAPES = {"300²": (300, 300), "4000²": (4000, 4000), "2M × 4": (2_000_000, 4)}
TYPES = {"f32": "float32", "f64": "float64"}
TURNS = 5
BLAS = "NumPy, BLAS"
# The expression as users write it, where that differs from its fastest form.
USUAL = "NumPy, as usual"

Peers = dict[str, Callable[[], Any]]


@dataclass
class Cell:
    source: str
    array: str
    seconds: dict[str, float]

    def speed_up(self, without: str = OURS) -> float:
        return min(time for name, time in self.seconds.items() if name not in (OURS, without)) / self.seconds[OURS]

    def speed_up_as_usual(self) -> float:
        return min(self.seconds.get(USUAL, self.seconds["NumPy"]), self.seconds["numexpr"]) / self.seconds[OURS]


def _operations(a: NDArray[Any], b: NDArray[Any], c: NDArray[Any]) -> Iterator[tuple[str, Peers]]:
    """All but the usual forms write their arrays into memory that they have used before."""
    out, ones = np.empty_like(a), [np.ones(side, a.dtype) for side in a.shape]
    names = {"a": a, "b": b, "c": c, "zero": a.dtype.type(0)}

    def evaluate(source: str, **more: Any) -> Any:
        return numexpr.evaluate(source, names | more, out=None if source.startswith(("sum(", "max(")) else out)

    def reduction(name: str, axis: int | None) -> tuple[str, Peers]:
        source = f"{name}(a)" if axis is None else f"{name}(a, axis={axis})"
        peers: Peers = {"NumPy": lambda: getattr(a, name)(axis), "numexpr": lambda: evaluate(source)}
        if name == "sum":
            peers[BLAS] = {None: lambda: (a @ ones[1]).sum(), 0: lambda: ones[0] @ a, 1: lambda: a @ ones[1]}[axis]
        return source, peers

    def softmax(powers: NDArray[Any]) -> Any:
        return np.multiply(powers, 1 / powers.sum(1, keepdims=True), out=powers)

    def dot(values: NDArray[Any]) -> Any:
        return values.ravel("K") @ values.ravel("K")

    yield from (reduction(name, axis) for name in ["sum", "max"] for axis in [None, 0, 1])
    yield (
        "relu(a)",
        {
            USUAL: lambda: np.maximum(a, 0),
            "NumPy": lambda: np.maximum(a, 0, out=out),
            "numexpr": lambda: evaluate("maximum(a, zero)"),
        },
    )
    yield (
        "relu(a*b + c)",
        {
            USUAL: lambda: np.maximum(a * b + c, 0),
            "NumPy": lambda: np.maximum(np.add(np.multiply(a, b, out=out), c, out=out), 0, out=out),
            "numexpr": lambda: evaluate("maximum(a*b + c, zero)"),
        },
    )
    yield (
        "sum((a - b) * (a - b))",
        {
            USUAL: lambda: ((a - b) ** 2).sum(),
            "NumPy": lambda: np.square(np.subtract(a, b, out=out), out=out).sum(),
            "numexpr": lambda: evaluate("(a - b) * (a - b)").sum(),
            BLAS: lambda: dot(np.subtract(a, b, out=out)),
        },
    )
    yield (
        "softmax(a, axis=1)",
        {
            USUAL: lambda: softmax(np.exp(a - a.max(1, keepdims=True))),
            "NumPy": lambda: softmax(np.exp(np.subtract(a, a.max(1, keepdims=True), out=out), out=out)),
            "numexpr": lambda: softmax(evaluate("exp(a - peak)", peak=a.max(1, keepdims=True))),
        },
    )


def _cells(text: str, check_only: bool) -> Iterator[Cell]:
    rng = np.random.default_rng(0)
    for size, (rows, cols) in SHAPES.items():
        shape = (max(300, rows // 8) if check_only else rows, cols)
        for label, dtype in TYPES.items():
            values = [(4 * rng.random(shape, np.float32) - 1).astype(dtype) for _ in "abc"]
            for order in "CF":
                a, b, c = (each.ravel().reshape(shape, order="F") if order == "F" else each for each in values)
                for source, peers in _operations(a, b, c):
                    array, names = f"{size} {label} {order}", {"a": a, "b": b, "c": c} if "b" in source else {"a": a}
                    if not all(word in f"{source} {array}" for word in text.split()):
                        continue

                    def ours(source: str = source, names: dict[str, NDArray[Any]] = names) -> Any:
                        return sl.eval(source, **names)

                    answer = np.asarray(ours())
                    for name, peer in peers.items():
                        # Some peers add millions of float32 terms one after another.
                        slack = 5e-2 if dtype == "float32" else 1e-9
                        assert np.all(np.abs(peer() - answer) <= slack * (np.abs(answer) + 1e-4)), f"{name}, {source}"
                    yield Cell(source, array, {} if check_only else race({OURS: ours, **peers}, TURNS))


def _summary(ratios: list[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f}× ({min(ratios):.2f}× to {max(ratios):.0f}×)"


def table(cells: list[Cell], threads: int) -> list[str]:
    """The speed-ups as Markdown, under a line that sums them up."""
    ratios = [cell.speed_up() for cell in cells]
    plain, usual = [cell.speed_up(BLAS) for cell in cells], [cell.speed_up_as_usual() for cell in cells]
    arrays = list(dict.fromkeys(cell.array for cell in cells))
    lines = [
        f"On {threads} thread{'s' * (threads != 1)}, the geometric mean and the range of the speed-ups:",
        "",
        f"- {_summary(ratios)} over the fastest form of either peer, which the table shows",
        f"- {_summary(plain)} without the BLAS forms",
        f"- {_summary(usual)} over numexpr and NumPy as it is usually written",
        "",
        f"| | {' | '.join(arrays)} |",
        f"|---|{'--:|' * len(arrays)}",
    ]
    for source in dict.fromkeys(cell.source for cell in cells):
        lines.append(
            f"| `{source}` | {' | '.join(f'{each.speed_up():.2f}×' for each in cells if each.source == source)} |"
        )
    return lines


if __name__ == "__main__":
    for each in _cells(sys.argv[1], sys.argv[2] == "check"):
        print(json.dumps(vars(each)), flush=True)
