"""Reading and writing files that the system has cached."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow.parquet
import scipy.io
import scipy.sparse as sp
import semilink as sl
from semilink import _core

from . import flows
from . import rows as settings
from .rows import Row

# Otherwise SciPy takes every core.
scipy.io._fast_matrix_market.PARALLELISM = sl.get_threads()
FOLDER = tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    return Path(FOLDER.name) / name


def canonical(answer: Any) -> list[Any]:
    """A file that was written stands for what its format's owner reads from it."""
    if isinstance(answer, Path):
        answer = np.load(answer) if answer.suffix == ".npy" else scipy.io.mmread(answer, spmatrix=False)
    if isinstance(answer, sl.Sparse):
        answer = answer.to_scipy()
    if not sp.issparse(answer):
        return [np.asarray(answer)]
    rows = sp.csr_array(answer).sorted_indices()
    return [rows.indptr.astype(np.int64), rows.indices.astype(np.int64), rows.data.astype(np.float64)]


def matrix(count: int, order: str = "rows") -> Any:
    """Ten entries to a row, at random, listed by rows, by columns or in no order."""
    rng, side = np.random.default_rng(0), count // 10
    places = np.sort(rng.integers(side * side, size=count))
    places = places[np.diff(places, prepend=-1) > 0]
    rows, cols = np.divmod(rng.permutation(places) if order == "none" else places, side)
    coordinates = [axis.astype(np.int32) for axis in ((cols, rows) if order == "columns" else (rows, cols))]
    return sp.coo_array((rng.standard_normal(len(places)), coordinates), shape=(side, side))


def entries() -> int:
    return 5_000_000 if settings.is_timed else 50_000


def grid(cells: int) -> Any:
    return np.random.default_rng(0).standard_normal((cells // 1000, 1000))


def afresh(path: Path, *columns: str, **options: Any) -> Any:
    """Reads into new pages, as NumPy and SciPy must, and not into those of the last turn's result."""
    _core.release_spare_memory()
    return sl.read(path, *columns, **options)


def read_matrix_market(array: Any, **options: str) -> Row:
    scipy.io.mmwrite(path := scratch("a.mtx"), array, **options)
    theirs = partial(scipy.io.mmread, path, spmatrix=False)
    aside = {"SciPy, then to CSR": lambda: theirs().tocsr()} if sp.issparse(array) else {}
    return Row(partial(afresh, path), {"SciPy": theirs}, canonical, aside=aside)


def written(write: Callable[[Path], Any], name: str) -> Callable[[], Path]:
    """Each turn writes a new file."""

    def call() -> Path:
        (path := scratch(name)).unlink(missing_ok=True)
        write(path)
        return path

    return call


def write_matrix_market(array: Any) -> Row:
    ours = sl.array(array)
    theirs = written(lambda path: scipy.io.mmwrite(path, array, symmetry="general"), "theirs.mtx")
    return Row(written(lambda path: sl.write(path, ours), "ours.mtx"), {"SciPy": theirs}, canonical)


def read_npy(cells: int) -> Row:
    np.save(path := scratch("a.npy"), grid(cells))
    return Row(partial(afresh, path), {"NumPy": partial(np.load, path)})


def write_npy(cells: int) -> Row:
    array = grid(cells)
    ours, theirs = sl.array(array), written(lambda path: np.save(path, array), "theirs.npy")
    return Row(written(lambda path: sl.write(path, ours), "ours.npy"), {"NumPy": theirs}, canonical)


def read_parquet(skewed: bool, writer: str, hosts: int | None = None) -> Row:
    """The log of `flows`, or that log among only its first `hosts`."""
    log, path = flows.day(skewed=skewed), scratch("flows.parquet")
    frame = flows.spelled(log.with_columns(pl.col("r", "c") % hosts) if hosts else log)
    if writer == "Polars":
        frame.write_parquet(path)
    else:
        pyarrow.parquet.write_table(frame.to_arrow(), path)
    query = pl.scan_parquet(path).group_by("r", "c").agg(pl.col("v").sum())
    peers: dict[str, Callable[[], Any]] = {
        "Polars": partial(query.collect, engine="in-memory"),
        "Polars, streaming": partial(query.collect, engine="streaming"),
    }
    return Row(partial(afresh, path, "r", "c", "v", duplicates="sum"), peers, flows.canonical)


ROWS: dict[str, Callable[[], Row]] = {
    "read .mtx, 5M entries by rows": lambda: read_matrix_market(matrix(entries())),
    "read .mtx, by columns": lambda: read_matrix_market(matrix(entries(), "columns")),
    "read .mtx, in no order": lambda: read_matrix_market(matrix(entries(), "none")),
    "read .mtx, symmetric pattern": lambda: read_matrix_market(
        sp.tril(matrix(2 * entries(), "columns")), field="pattern", symmetry="symmetric"
    ),
    "read .mtx, array of 5M": lambda: read_matrix_market(grid(entries())),
    "write .mtx, 5M entries": lambda: write_matrix_market(matrix(entries())),
    "write .mtx, array of 5M": lambda: write_matrix_market(grid(entries())),
    "read .npy, 400 MB": lambda: read_npy(10 * entries()),
    "read .npy, 800 kB": lambda: read_npy(100_000),
    "write .npy, 400 MB": lambda: write_npy(10 * entries()),
    "write .npy, 800 kB": lambda: write_npy(100_000),
    "Polars' Parquet to sums, uniform": partial(read_parquet, False, "Polars"),
    "PyArrow's Parquet to sums, skewed": partial(read_parquet, True, "PyArrow"),
    "PyArrow's Parquet to sums, 300 hosts": partial(read_parquet, False, "PyArrow", 300),
}
