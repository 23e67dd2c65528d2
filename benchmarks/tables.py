"""Relational operations on a table of text, integers and floats. The peers need not sort what they are not asked to."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import semilink as sl

from . import rows as settings
from .flows import into_table, quoted
from .keyed import connect
from .rows import Row

USERS = 100_000


def orders() -> pl.DataFrame:
    rng, count = np.random.default_rng(0), 2_000_000 if settings.is_timed else 50_000
    users = pl.Series([f"user{number}" for number in range(USERS)]).gather(rng.integers(USERS, size=count))
    countries = pl.Series([f"country{number}" for number in range(50)]).gather(rng.integers(50, size=count))
    prices = rng.integers(1, 100_000, count) / 100
    return pl.DataFrame({"user": users, "country": countries, "units": rng.integers(1, 20, count), "price": prices})


def users() -> pl.DataFrame:
    return pl.DataFrame({"user": [f"user{number}" for number in range(0, USERS, 2)], "age": np.arange(USERS // 2) % 80})


def canonical(answer: Any, is_ordered: bool = False) -> list[Any]:
    if isinstance(answer, duckdb.DuckDBPyConnection):
        answer = answer.table("answer").pl()
    frame = answer.to_polars() if isinstance(answer, sl.Table) else pl.DataFrame(answer)
    frame = frame.with_columns(pl.col(pl.Enum, pl.Categorical).cast(pl.String))
    if is_ordered:
        return [frame["price"].to_numpy(), *canonical(frame)]
    return [column.to_numpy() for column in frame.sort(frame.columns)]


def read() -> Row:
    folder, database = tempfile.TemporaryDirectory(), connect()

    def path() -> str:
        return f"{folder.name}/orders.csv"

    orders().write_csv(path())
    peers: dict[str, Callable[[], Any]] = {
        "Polars": lambda: pl.read_csv(path()),
        "DuckDB": partial(into_table, database, f"FROM read_csv({quoted(path())})"),
        "pandas": lambda: pd.read_csv(path(), float_precision="round_trip"),
    }
    return Row(lambda: sl.read(path()), peers, canonical)


def stored(source: str, sql: str, polars: Callable[..., pl.LazyFrame], pandas: Callable[..., Any]) -> Row:
    """Our text is coded already, so Polars and pandas are also timed on theirs as categories."""
    frames = {"a": orders(), "b": users()}
    kinds = {
        name: pl.Enum(pl.concat(f[name] for f in frames.values() if name in f).unique().sort())
        for name in ("user", "country")
    }
    coded = {name: f.cast({key: kind for key, kind in kinds.items() if key in f}) for name, f in frames.items()}
    ours = {name: sl.from_frame(frame) for name, frame in frames.items()}
    database, is_ordered = connect(**frames), "ORDER BY" in sql
    database.execute(f"SET preserve_insertion_order = {is_ordered}")
    peers: dict[str, Callable[[], Any]] = {
        "Polars": polars(**{name: frame.lazy() for name, frame in frames.items()}).collect,
        "Polars, enums": polars(**{name: frame.lazy() for name, frame in coded.items()}).collect,
        "DuckDB": partial(into_table, database, sql),
        "pandas": partial(pandas, **{name: frame.to_pandas() for name, frame in coded.items()}),
    }
    return Row(lambda: sl.eval(source, **ours), peers, partial(canonical, is_ordered=is_ordered))


def group(*by: str) -> Row:
    names = ", ".join(f'"{name}"' for name in by)
    return stored(
        f'group(a, [{names}], {{"units": "sum", "price": "mean"}})',
        f"SELECT {names}, sum(units)::BIGINT, avg(price) FROM a GROUP BY ALL",
        lambda a, b: a.group_by(by).agg(pl.col("units").sum(), pl.col("price").mean()),
        lambda a, b: a.groupby(list(by), sort=False, observed=True, as_index=False).agg(
            {"units": "sum", "price": "mean"}
        ),
    )


ROWS: dict[str, Callable[[], Row]] = {
    "read of CSV, 2M rows": read,
    "select where": partial(
        stored,
        'select(a, where={"country": "country7"})',
        "FROM a WHERE country = 'country7'",
        lambda a, b: a.filter(pl.col("country") == "country7"),
        lambda a, b: a[a["country"] == "country7"],
    ),
    "group, 50 groups": partial(group, "country"),
    "group, 100K groups": partial(group, "user"),
    "group, 1.6M groups": partial(group, "user", "country"),
    "join with 50K rows": partial(
        stored,
        'join(a, b, "user")',
        'FROM a JOIN b USING ("user")',
        lambda a, b: a.join(b, on="user"),
        lambda a, b: a.merge(b, on="user"),
    ),
    "sort by a float": partial(
        stored,
        'sort(a, "price")',
        "FROM a ORDER BY price",
        lambda a, b: a.sort("price"),
        lambda a, b: a.sort_values("price"),
    ),
}
