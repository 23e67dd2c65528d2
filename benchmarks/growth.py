"""How the sparse operations' time and memory grow. It runs as a process of its own, and prints a table as JSON."""

import json
import sys

import semilink as sl

from . import rows as settings
from .matrices import FAMILIES
from .measure import race, with_peak_memory
from .sparse import OPERATIONS, Case


def _work(case: Case, operation: str) -> int:
    """The terms of a product of two sparse matrices, and otherwise the entries."""
    a = case.a.ours
    return int(sl.sum(sl.count(a, axis=0) * sl.count(a, axis=1)) if operation.endswith(" a") else a.nnz)


def _slowdown(family: str, operation: str, size: float) -> str:
    cases = {"small": Case(family, size), "large": Case(family, 10 * size)}
    seconds = race({name: OPERATIONS[operation](case).ours for name, case in cases.items()}, turns=3)
    small, large = (seconds[name] / _work(case, operation) for name, case in cases.items())
    return f"{large / small:.2f}×"


def _memory(family: str, size: float) -> list[str]:
    """The bytes for each entry of the matrix and of its pattern, and its square's peak over operand and result."""
    case = Case(family, size)
    a = case.a.ours
    offsets = 8 * (1 + (len(sl.rows(a)) if case.is_hypersparse else case.side))
    sizes = [f"{(sl.storage(array)['bytes'] - offsets) / a.nnz:.1f}" for array in (a, sl.pattern(a))]
    square, peak = with_peak_memory(case.square("+.*").ours)
    held, result = sl.storage(case.a.ours)["bytes"], sl.storage(square)["bytes"]
    return [*sizes, "?" if peak is None else f"{(held + peak) / (held + result):.2f}×"]


def table(size: float) -> list[str]:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [line([f"On {sl.get_threads()} threads", *FAMILIES]), "|---" + "|--:" * len(FAMILIES) + "|"]
    names = ["bytes for a `float64` entry", "bytes for a pattern entry", "peak of `a @ a`, over `a` and the result"]
    lines += map(line, map(list, zip(names, *(_memory(family, size) for family in FAMILIES), strict=True)))
    for operation in OPERATIONS:
        lines.append(line([f"`{operation}`", *(_slowdown(family, operation, size / 8) for family in FAMILIES)]))
    return lines


if __name__ == "__main__":
    settings.has_peers = False
    print(json.dumps(table(1 / 64 if sys.argv[1] == "check" else 1)))
