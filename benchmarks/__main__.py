"""Runs groups of benchmarks, each row in a process of its own, and prints or writes the results."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from . import report
from .measure import Result
from .rows import GROUPS, rows_of

ROOT = Path(__file__).parents[1]

# Every library reads its variable once, when it is loaded.
THREAD_VARIABLES = [
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "SEMILINK_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]


def run_row(group: str, name: str, threads: int, check_only: bool) -> Result | None:
    command = [sys.executable, "-m", "benchmarks.measure", group, name, "check" if check_only else "time"]
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))
    child = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=False)
    if child.returncode:
        sys.exit(f"error: the row {name!r} failed")
    return None if check_only else Result(**json.loads(child.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Times Semilink beside its peers.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--rows", default="", metavar="TEXT", help="only the rows whose name contains TEXT")
    parser.add_argument("--threads", type=int, action="append", metavar="N", help="may repeat (default: 1 and all)")
    parser.add_argument("--check", action="store_true", help="check the answers, and time nothing")
    parser.add_argument("--write", action="store_true", help="write the tables and chart of docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()!r}: the groups are {', '.join(GROUPS)}")
    if options.write and (options.groups or options.rows or options.check):
        parser.error("--write times every row, so that the page holds one run")
    if min(options.threads or [1]) < 1:
        parser.error("--threads takes 1 or more")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    chosen = [(group, name) for group in options.groups or GROUPS for name in rows_of(group) if options.rows in name]
    if not chosen:
        parser.error(f"no row's name contains {options.rows!r}")

    results = []
    for group, name in chosen:
        for threads in options.threads or ([cores] if options.check else sorted({1, cores})):
            result = run_row(group, name, threads, options.check)
            print(f"{group}: {name}: the answers agree" if result is None else report.describe(result), flush=True)
            results += [] if result is None else [result]
    if options.write:
        report.write(results, ROOT / "docs")


if __name__ == "__main__":
    main()
