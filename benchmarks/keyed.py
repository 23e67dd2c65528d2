"""Tables with text keys. The peers hold them as records, and need not sort their results."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import semilink as sl

from . import rows as settings
from .rows import Row

KEYS, RECORDS = 100_000, 1_000_000
ROUTES = Path(__file__).parents[1] / "examples/routes.csv"


def records(seed: int = 0, count: int = RECORDS) -> pl.DataFrame:
    """Columns `r` and `c` of keys such as "user48213", and `v` of integers. Some pairs repeat."""
    rng = np.random.default_rng(seed)
    side, count = (KEYS, count) if settings.is_timed else (KEYS // 20, count // 20)
    keys = pl.Series([f"user{number}" for number in rng.choice(2 * side, side, replace=False)])
    rows, cols = (keys.gather(rng.integers(side, size=count)) for _ in range(2))
    return pl.DataFrame({"r": rows, "c": cols, "v": rng.integers(1, 1000, count)})


def distinct(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.group_by("r", "c").agg(pl.col("v").sum()).sort("r", "c")


def routes() -> pl.DataFrame:
    return pl.read_csv(ROUTES).select(r="origin", c="destination", v="miles")


def canonical(answer: Any) -> list[Any]:
    if isinstance(answer, sl.Assoc):
        answer = answer.to_polars()
    frame = pl.from_pandas(answer.reset_index()) if isinstance(answer, pd.Series) else pl.DataFrame(answer)
    *keys, value = frame.columns
    frame = frame.select(pl.col(keys).cast(pl.String), pl.col(value).cast(pl.Int64)).sort(keys)
    return [column.to_numpy() for column in frame]


def connect(**frames: pl.DataFrame) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(config={"threads": sl.get_threads(), "preserve_insertion_order": False})
    for name, frame in frames.items():
        database.register("source", frame.to_arrow())
        database.execute(f"CREATE TABLE {name} AS FROM source")
    return database


def query(database: duckdb.DuckDBPyConnection, sql: str) -> Any:
    return database.sql(sql).to_arrow_table()


def build() -> Row:
    frame = records()
    as_pandas, database = frame.to_pandas(), connect(a=frame)
    peers: dict[str, Callable[[], Any]] = {
        "Polars": lambda: frame.group_by("r", "c").agg(pl.col("v").sum()),
        "DuckDB": partial(query, database, "SELECT r, c, sum(v)::BIGINT FROM a GROUP BY r, c"),
        "pandas": lambda: as_pandas.groupby(["r", "c"], sort=False)["v"].sum(),
    }
    return Row(lambda: sl.from_frame(frame, "r", "c", "v", duplicates="sum"), peers, canonical)


def read() -> Row:
    folder, database = tempfile.TemporaryDirectory(), connect()

    def path() -> str:
        return f"{folder.name}/records.csv"

    records().write_csv(path())
    peers: dict[str, Callable[[], Any]] = {
        "Polars": lambda: pl.scan_csv(path()).group_by("r", "c").agg(pl.col("v").sum()).collect(),
        "DuckDB": lambda: database.read_csv(path()).aggregate("r, c, sum(v)::BIGINT", "r, c").to_arrow_table(),
        "pandas": lambda: pd.read_csv(path()).groupby(["r", "c"], sort=False)["v"].sum(),
    }
    return Row(lambda: sl.read(path(), "r", "c", "v", duplicates="sum"), peers, canonical)


def stored(source: str, sql: str, polars: Callable[..., pl.LazyFrame], **frames: pl.DataFrame) -> Row:
    """Work on stored tables. Our keys are interned already, so the peers get theirs as enums too."""
    keys = pl.concat(frame[axis] for frame in frames.values() for axis in "rc").unique().sort()
    coded = {name: frame.with_columns(pl.col("r", "c").cast(pl.Enum(keys))).lazy() for name, frame in frames.items()}
    database = connect(keys=keys.to_frame("key"), **frames)
    database.execute("CREATE TYPE coded AS ENUM (FROM keys)")
    for name in frames:
        database.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT r::coded AS r, c::coded AS c, v FROM {name}")
    ours = {name: sl.from_frame(frame, "r", "c", "v") for name, frame in frames.items()}
    peers: dict[str, Callable[[], Any]] = {
        "Polars": lambda: polars(**coded).collect(),
        "DuckDB": partial(query, database, sql),
    }
    return Row(lambda: sl.eval(source, **ours), peers, canonical)


def two_legs(frame: pl.DataFrame) -> Row:
    def polars(a: pl.LazyFrame) -> pl.LazyFrame:
        second = a.rename({"r": "c", "c": "end", "v": "w"})
        return a.join(second, on="c").group_by("r", "end").agg((pl.col("v") + pl.col("w")).min())

    sql = "SELECT a.r, b.c, min(a.v + b.v) FROM a JOIN a AS b ON a.c = b.r GROUP BY a.r, b.c"
    return stored("a min.+ a", sql, polars, a=frame)


def add() -> Row:
    def polars(a: pl.LazyFrame, b: pl.LazyFrame) -> pl.LazyFrame:
        return pl.concat([a, b]).group_by("r", "c").agg(pl.col("v").sum())

    sql = "SELECT r, c, sum(v)::BIGINT FROM (FROM a UNION ALL FROM b) GROUP BY r, c"
    return stored("a + b", sql, polars, a=distinct(records()), b=distinct(records(1)))


def totals(axis: int) -> Row:
    key = "cr"[axis]
    sql = f"SELECT {key}, sum(v)::BIGINT FROM a GROUP BY {key}"
    return stored(f"sum(a, axis={axis})", sql, lambda a: a.group_by(key).agg(pl.col("v").sum()), a=distinct(records()))


ROWS: dict[str, Callable[[], Row]] = {
    "from_frame, 1M records": build,
    "read of CSV, 1M records": read,
    "a + b, 1M entries each": add,
    "sum(a, axis=1), 1M entries": partial(totals, 1),
    "sum(a, axis=0), 1M entries": partial(totals, 0),
    "a min.+ a, 500K entries": lambda: two_legs(distinct(records(count=RECORDS // 2))),
    "a min.+ a, the routes": lambda: two_legs(routes()),
}
