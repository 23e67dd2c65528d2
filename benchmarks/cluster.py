"""A log of flows on a cluster of processes: the bytes of each pair of hosts, and then all paths of two hops."""

import json
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import polars as pl
import psutil
import semilink as sl
from semilink import distributed as sd

from .measure import OURS

ROWS_PER_FILE, FILES, MEMORY_LIMIT = 500_000, 8, 10**9
TURNS = 3
# An entrant that takes longer than this has one turn.
BUDGET_SECONDS = 30

Answer = tuple[int, int, int]
"""The number of pairs of hosts that are two hops apart, and the sum and the greatest of their values."""


def write_log(folder: Path, files: int, rows: int) -> int:
    """A host for ten flows, and a pair of hosts for four, all drawn uniformly. Returns the size in bytes."""
    rng = np.random.default_rng(files)
    numbers = rng.choice(2**32, files * rows // 10, replace=False)
    parts = [pl.lit(pl.Series((numbers >> shift) & 255)) for shift in (24, 16, 8, 0)]
    hosts, pairs = pl.select(pl.concat_str(parts, separator=".")).to_series(), files * rows // 4
    ends = rng.integers(len(hosts), size=(2, pairs), dtype=np.uint32)
    folder.mkdir()
    for number in range(files):
        sources, targets = ends[:, rng.integers(pairs, size=rows)]
        flows = {"src": hosts.gather(sources), "dst": hosts.gather(targets), "bytes": rng.integers(40, 1500, rows)}
        pl.DataFrame(flows).write_csv(folder / f"{number:03}.csv")
    return sum(path.stat().st_size for path in folder.iterdir())


def ours(files: str) -> Answer:
    a = sd.read(files, "src", "dst", "bytes", duplicates="sum")
    paths = a @ a
    return dask.compute(paths.nnz, sl.sum(paths), sl.max(paths))  # type: ignore[no-any-return]


def data_frame(shuffle: str, files_per_partition: int, files: str) -> Answer:
    """The sums are kept, as ours are, so that the join does not find them twice."""
    with dask.config.set({"dataframe.shuffle.method": shuffle}):
        log = dd.read_csv(files, engine="pyarrow", dtype_backend="pyarrow", blocksize=None)
        parts = -(-log.npartitions // files_per_partition)
        a = log.groupby(["src", "dst"]).agg({"bytes": "sum"}, split_out=parts).reset_index().persist()
        second = a.rename(columns={"src": "dst", "dst": "end", "bytes": "more"})
        joined = a.merge(second, on="dst", broadcast=False)
        joined = joined.assign(bytes=joined["bytes"] * joined["more"])
        paths = joined.groupby(["src", "end"]).agg({"bytes": "sum"}, split_out=parts)["bytes"]
        count, total, greatest = dask.compute(paths.count(), paths.sum(), paths.max())
    return int(count), int(total), int(greatest)


PEERS: dict[str, Callable[[str], Answer]] = {
    f"dask.dataframe, {shuffle} shuffle, {files} files a partition": partial(data_frame, shuffle, files)
    for shuffle, files in [("tasks", 2), ("tasks", 4), ("p2p", 2)]
}


class Run(NamedTuple):
    seconds: float
    moved: int
    """The bytes that went over loopback, the scheduler's messages included."""
    answer: Answer | None
    """Unless workers ran out of memory until Dask gave up."""


def _loopback_bytes() -> int:
    return sum(each.bytes_sent for name, each in psutil.net_io_counters(pernic=True).items() if name.startswith("lo"))


def run(entrant: Callable[[str], Answer], files: str, warm_up: str, workers: int) -> Run:
    """One turn on a new cluster, which has first run the same on a small log."""
    options = {
        "n_workers": workers,
        "threads_per_worker": 1,
        "memory_limit": MEMORY_LIMIT,
        "silence_logs": logging.CRITICAL,
    }
    with distributed.Client(host="127.0.0.1", dashboard_address="127.0.0.1:0", **options):
        entrant(warm_up)
        start, before = time.perf_counter(), _loopback_bytes()
        try:
            answer = entrant(files)
        except distributed.KilledWorker:
            answer = None
        return Run(time.perf_counter() - start, _loopback_bytes() - before, answer)


def race(entrants: dict[str, Callable[[str], Answer]], turns: int, *setting: Any) -> dict[str, Run]:
    """Each entrant's median turn. Fails unless all that finish have one answer."""
    runs: dict[str, list[Run]] = {name: [] for name in entrants}
    for _ in range(turns):
        for name, entrant in entrants.items():
            if not runs[name] or runs[name][0].seconds < BUDGET_SECONDS:
                runs[name].append(run(entrant, *setting))
                print(name, runs[name][-1], file=sys.stderr, flush=True)
    answers = {each.answer for name, own in runs.items() for each in own if each.answer or name == OURS}
    assert len(answers) == 1 and None not in answers, runs
    return {name: statistics.median_low(own) for name, own in runs.items()}


def tables(scratch: Path, is_timed: bool) -> list[list[str]]:
    workers, warm_up = max(2, len(os.sched_getaffinity(0)) if is_timed else 0), str(scratch / "small" / "*.csv")
    write_log(scratch / "small", 4, 5000)
    if not is_timed:
        race({OURS: ours, "dask.dataframe": next(iter(PEERS.values()))}, 1, warm_up, warm_up, workers)
        return [["cluster: the answers agree"]]
    lines = [
        f"| Log | On {workers} workers of {MEMORY_LIMIT / 1e9:g} GB | Time | Over ours | MB moved |",
        "|---|---|--:|--:|--:|",
    ]
    for scale in 1, 10:
        size = write_log(scratch / str(scale), scale * FILES, ROWS_PER_FILE)
        runs = race({OURS: ours, **PEERS}, TURNS, str(scratch / str(scale) / "*.csv"), warm_up, workers)
        for name, each in runs.items():
            log = (
                f"{scale}×: {scale * FILES * ROWS_PER_FILE / 1e6:g}M flows, {size / 1e6:,.0f} MB"
                if name == OURS
                else ""
            )
            ratio = f"{each.seconds / runs[OURS].seconds:.1f}×" if each.answer else "ran out of memory"
            lines.append(f"| {log} | {name} | {each.seconds:.1f} s | {ratio} | {each.moved / 1e6:,.0f} |")
    counts = [2, 4, 9, 16]
    moved = [run(ours, str(scratch / "1" / "*.csv"), warm_up, count).moved for count in counts]
    growth = [
        f"| Workers | {' | '.join(map(str, counts))} |",
        "|---|" + "--:|" * len(counts),
        f"| MB moved by Semilink at 1× | {' | '.join(f'{each / 1e6:,.0f}' for each in moved)} |",
    ]
    return [lines, growth]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(*map(json.dumps, tables(Path(folder), sys.argv[1:] != ["check"])), sep="\n")
