"""Dense +.× products beside OpenBLAS and faer. A Rust program checks and times them, so nobody pays for Python."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np

from .measure import Result

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "benchmarks" / "native" / "products"


def _openblas() -> Path:
    numpy = Path(np.__file__).parent
    for folder in numpy.with_name("numpy.libs"), numpy / ".dylibs":
        for library in folder.glob("libscipy_openblas64_*"):
            return library
    sys.exit("error: the products are timed beside the OpenBLAS of NumPy's wheel, and this NumPy has none")


def versions() -> list[str]:
    packages = tomllib.loads((PACKAGE / "Cargo.lock").read_text())["package"]
    faer = next(package["version"] for package in packages if package["name"] == "faer")
    return [f"OpenBLAS {np.show_config('dicts')['Build Dependencies']['blas']['version']}", f"faer {faer}"]


def run(rows: str, threads: int, check_only: bool) -> list[Result]:
    """The rows whose names contain that text. Those that are only checked have no times."""
    # Not `--locked`: the lock holds the peers' versions, but has to follow our own crates' dependencies.
    command = ["cargo", "run", "--quiet", "--release", "--target-dir", str(ROOT / "target" / "products"), "--"]
    command += [str(_openblas()), rows, str(threads), "check" if check_only else "time"]
    child = subprocess.run(command, cwd=PACKAGE, stdout=subprocess.PIPE, check=False)
    if child.returncode:
        sys.exit("error: the program that times the products failed")
    lines = map(json.loads, child.stdout.splitlines())
    return [Result("product", threads=threads, peak_bytes={}, limit_name="FMA peak", **line) for line in lines]
