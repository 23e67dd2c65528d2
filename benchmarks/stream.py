"""Streaming updates, in batches, and then the finished matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import semilink as sl

from . import rows as settings
from . import suitesparse as gb
from .matrices import addresses
from .rows import Row
from .sparse import canonical

# The longest side that GraphBLAS takes.
BITS = 60
BATCH = 100_000


def inserts(hosts: int) -> Row:
    rng, count = np.random.default_rng(0), 100 if settings.is_timed else 6
    batches = [
        (*(addresses(rng, hosts, BATCH, BITS, salt).astype(np.uint64) for salt in (0, 1)), 1 + rng.random(BATCH))
        for _ in range(count)
    ]

    def ours() -> Any:
        total = sl.Accumulator((1 << BITS, 1 << BITS), dtype="float64")
        for batch in batches:
            total.add(*batch)
        return total.snapshot()

    peers: dict[str, Callable[[], Any]] = {
        f"GraphBLAS, ×{ratio}": partial(gb.hierarchy, 1 << BITS, batches, [BATCH * ratio**i // 2 for i in levels])
        for ratio, levels in [(4, (1, 2, 3)), (10, (1, 2))]
    }
    return Row(ours, peers, canonical)


ROWS: dict[str, Callable[[], Row]] = {
    "10M updates, 10⁹ hosts": partial(inserts, 1_000_000_007),
    "10M updates, 10⁴ hosts": partial(inserts, 10_007),
}
