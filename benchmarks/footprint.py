"""The peak memory of reading a file of a gigabyte, beside the memory that its array then holds."""

import ctypes
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import scipy.io
import semilink as sl
from semilink import _core

from .files import grid, matrix, scratch
from .measure import status_bytes, with_peak_memory

KEYED = {"row": "r", "col": "c", "value": "v"}


def log(count: int) -> pl.DataFrame:
    """Distinct pairs of text keys in no order, ten to a key."""
    entries = matrix(count, "none")
    frame = pl.DataFrame({"r": entries.row, "c": entries.col, "v": entries.data})
    return frame.with_columns(pl.format("host{}", name).alias(name) for name in "rc")


def cases(share: float) -> dict[str, tuple[str, Callable[[Path], Any], dict[str, str]]]:
    """For each, the file's name, what writes it, and how it is read."""

    def millions(count: float) -> int:
        return int(count * 1e6 * share)

    return {
        ".npy": ("a.npy", lambda path: np.save(path, grid(millions(125))), {}),
        ".mtx, by rows": ("a.mtx", lambda path: scipy.io.mmwrite(path, matrix(millions(28))), {}),
        ".mtx, in no order": ("a.mtx", lambda path: scipy.io.mmwrite(path, matrix(millions(28), "none")), {}),
        "CSV to a tensor": ("a.csv", lambda path: sl.write(path, grid(millions(51))), {}),
        "CSV to a table": ("a.csv", lambda path: log(millions(23.5)).write_csv(path), {}),
        "CSV to a keyed matrix": ("a.csv", lambda path: log(millions(23.5)).write_csv(path), KEYED),
        "Parquet to a keyed matrix": (
            "a.parquet",
            lambda path: log(millions(48)).write_parquet(path, compression="snappy"),
            KEYED,
        ),
    }


def peak_and_held(path: str, options: dict[str, Any]) -> list[int]:
    before = status_bytes("VmRSS")
    array, peak = with_peak_memory(lambda: sl.read(path, **options))
    _core.release_spare_memory()
    ctypes.CDLL(None).malloc_trim(0)
    assert array.shape[0] > 0
    return [peak or 0, status_bytes("VmRSS") - before]


def table(share: float) -> list[str]:
    lines = ["| File | File MB | Array MB | Peak MB | Peak / array |", "|---|--:|--:|--:|--:|"]
    for title, (name, write, options) in cases(share).items():
        write(path := scratch(name))
        # In this process, a reader would reuse what the writer's allocator has kept.
        child = [sys.executable, "-m", __spec__.name, str(path), json.dumps(options)]
        peak, held = json.loads(subprocess.check_output(child))
        sizes = " | ".join(f"{size / 1e6:,.0f}" for size in (path.stat().st_size, held, peak))
        lines.append(f"| {title} | {sizes} | {peak / max(held, 1):.2f}× |")
        path.unlink()
    return lines


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["check"]:
            # The sizes of such small files are only noise.
            print(json.dumps([f"footprint: {len(table(0.001)) - 2} files are read"]))
        case [_]:
            print(json.dumps(table(1)))
        case [path, options]:
            print(json.dumps(peak_and_held(path, json.loads(options))))
