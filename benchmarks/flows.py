"""A log of network flows: 10 million rows among a million addresses. The peers need not sort their results."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import duckdb
import numpy as np
import polars as pl
import semilink as sl

from . import rows as settings
from .keyed import connect
from .measure import OURS, with_peak_memory
from .rows import Row


def sizes() -> tuple[int, int]:
    """The number of addresses, and of rows."""
    return (1_000_000, 10_000_000) if settings.is_timed else (20_000, 200_000)


@cache
def addresses() -> pl.Series:
    """Half as many again as one day has, in order."""
    numbers = np.random.default_rng(0).choice(2**32, sizes()[0] * 3 // 2, replace=False)
    parts = [pl.lit(pl.Series((numbers >> shift) & 255)) for shift in (24, 16, 8, 0)]
    return pl.select(pl.concat_str(parts, separator=".")).to_series().sort()


def day(number: int = 0, skewed: bool = False) -> pl.DataFrame:
    """Columns `r` and `c` of places among the addresses, and `v` of bytes. Two days share two thirds of their hosts."""
    (count, rows), rng = sizes(), np.random.default_rng(number + 1)
    hosts = rng.choice(count * 3 // 2, count, replace=False).astype(np.uint32)

    def column() -> Any:
        ranks = np.minimum(rng.zipf(1.3, rows), count) - 1 if skewed else rng.integers(count, size=rows)
        ranks[:count] = np.arange(count)
        return hosts[rng.permutation(ranks)]

    return pl.DataFrame({"r": column(), "c": column(), "v": rng.integers(40, 1500, rows)})


def spelled(log: pl.DataFrame) -> pl.DataFrame:
    names = addresses()
    return log.with_columns(r=names.gather(log["r"]), c=names.gather(log["c"]))


def summed(log: pl.DataFrame) -> pl.DataFrame:
    return log.group_by("r", "c").agg(pl.col("v").sum()).sort("r", "c")


def canonical(answer: Any) -> list[Any]:
    """Sorted triples, with places for addresses."""
    places = pl.Enum(addresses())
    if isinstance(answer, sl.Assoc):
        rows, cols, values = sl.sparse(answer).triples()
        keys = [pl.Series(keys(answer), dtype=places).to_physical().to_numpy() for keys in (sl.rows, sl.cols)]
        return [keys[0][rows].astype(np.int64), keys[1][cols].astype(np.int64), values]
    frame = answer.table("answer").pl() if isinstance(answer, duckdb.DuckDBPyConnection) else answer
    frame = frame.with_columns(pl.col(pl.String).cast(places).to_physical()).cast(pl.Int64)
    return [column.to_numpy() for column in frame.sort(frame.columns[:2])]


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def into_table(database: duckdb.DuckDBPyConnection, sql: str) -> duckdb.DuckDBPyConnection:
    """DuckDB keeps its result, which is faster than handing it over."""
    return database.execute(f"CREATE OR REPLACE TEMP TABLE answer AS {sql}")


def readers(path: str) -> dict[str, Callable[[], Any]]:
    def polars(engine: Any) -> pl.DataFrame:
        return pl.scan_csv(path).group_by("r", "c").agg(pl.col("v").sum()).collect(engine=engine)

    sql = f"SELECT r, c, sum(v)::BIGINT FROM read_csv({quoted(path)}) GROUP BY r, c"
    return {
        OURS: lambda: sl.read(path, "r", "c", "v", duplicates="sum"),
        "Polars": partial(polars, "in-memory"),
        "Polars, streaming": partial(polars, "streaming"),
        "DuckDB": partial(into_table, connect(), sql),
    }


def read(skewed: bool) -> Row:
    folder = tempfile.TemporaryDirectory()

    def path() -> str:
        return f"{folder.name}/flows.csv"

    def peak_alone(name: str) -> Any:
        """In one process, each would reuse what the others' allocators have kept."""
        return json.loads(subprocess.check_output([sys.executable, "-m", __name__, path(), name]))

    spelled(day(skewed=skewed)).write_csv(path())
    peers = readers(path())
    return Row(peers.pop(OURS), peers, canonical, peak_alone=peak_alone)


Query = Callable[..., pl.LazyFrame]


def stored(source: str, ways: dict[str, tuple[str, Query]], **logs: pl.DataFrame) -> Row:
    """Work on summed logs. Ours have text keys. The peers get integers that all the logs share, in sorted rows."""
    frames = {name: summed(log) for name, log in logs.items()}
    ours = {name: sl.from_frame(spelled(frame), "r", "c", "v") for name, frame in frames.items()}
    database, lazy = connect(**frames), {name: frame.lazy() for name, frame in frames.items()}
    peers: dict[str, Callable[[], Any]] = {}
    for way, (sql, query) in ways.items():
        peers[f"DuckDB{way}"] = partial(into_table, database, sql)
        peers[f"Polars{way}"] = partial(query(**lazy).collect, engine="in-memory")
        peers[f"Polars{way}, streaming"] = partial(query(**lazy).collect, engine="streaming")
    return Row(lambda: sl.eval(source, **ours), peers, canonical)


def first_rows(share: float) -> tuple[str, int]:
    """The last address of a range that has this share of them, and its place."""
    place = int(share * len(addresses()))
    return addresses()[place], place


def two_hops() -> Row:
    last, place = first_rows(0.2)

    def query(a: pl.LazyFrame) -> pl.LazyFrame:
        paths = a.filter(pl.col("r") <= place).join(a.rename({"r": "c", "c": "end", "v": "w"}), on="c")
        return paths.group_by("r", "end").agg((pl.col("v") * pl.col("w")).sum())

    sql = f"SELECT a.r, b.c, sum(a.v * b.v)::BIGINT FROM a JOIN a AS b ON a.c = b.r WHERE a.r <= {place} GROUP BY ALL"
    return stored(f'a[:"{last}", :] @ a', {"": (sql, query)}, a=day())


def two_days() -> Row:
    def joined(a: pl.LazyFrame, b: pl.LazyFrame) -> pl.LazyFrame:
        both = a.join(b, on=["r", "c"], how="full", coalesce=True)
        return both.select("r", "c", pl.col("v").fill_null(0) + pl.col("v_right").fill_null(0))

    def grouped(a: pl.LazyFrame, b: pl.LazyFrame) -> pl.LazyFrame:
        return pl.concat([a, b]).group_by("r", "c").agg(pl.col("v").sum())

    ways: dict[str, tuple[str, Query]] = {
        ", join": ("SELECT r, c, coalesce(a.v, 0) + coalesce(b.v, 0) FROM a FULL JOIN b USING (r, c)", joined),
        ", group-by": ("SELECT r, c, sum(v)::BIGINT FROM (FROM a UNION ALL FROM b) GROUP BY r, c", grouped),
    }
    return stored("a + b", ways, a=day(), b=day(1))


def co_occurrence() -> Row:
    """How many sources each two destinations share."""
    last, place = first_rows(0.2)

    def query(a: pl.LazyFrame) -> pl.LazyFrame:
        pairs = a.filter(pl.col("r") <= place).select("r", "c")
        return pairs.join(pairs, on="r").group_by("c", "c_right").len()

    sql = f"SELECT a.c, b.c AS d, count(*) FROM a JOIN a AS b USING (r) WHERE a.r <= {place} GROUP BY ALL"
    return stored(f's = a[:"{last}", :]; s.T plus.pair s', {"": (sql, query)}, a=day())


def key_range(share_of_log: float, axis: str) -> Row:
    """About 100 keys and 1,000 entries, of all the log or of the rows at its start."""
    low, high = 150, 300
    log = day().filter(pl.col(axis) <= first_rows(share_of_log - 1e-9)[1])
    keys = f'"{addresses()[low]}":"{addresses()[high]}"'

    def query(a: pl.LazyFrame) -> pl.LazyFrame:
        return a.filter(pl.col(axis).is_between(low, high))

    ways: dict[str, tuple[str, Query]] = {"": (f"FROM a WHERE {axis} BETWEEN {low} AND {high}", query)}
    row = stored(f"a[{keys}, :]" if axis == "r" else f"a[:, {keys}]", ways, a=log)
    ordered = summed(log).sort(axis)

    def search() -> pl.DataFrame:
        start, end = ordered[axis].search_sorted(pl.Series([low, high + 1], dtype=pl.UInt32), side="left")
        return ordered.slice(start, end - start)

    row.peers["Polars, view of sorted rows"] = search
    # Ours keeps the transpose from the fifth selection of columns.
    for _ in range(5):
        row.ours()
    return row


ROWS: dict[str, Callable[[], Row]] = {
    "CSV to sums, uniform": partial(read, False),
    "CSV to sums, skewed": partial(read, True),
    "two hops, 20M entries": two_hops,
    "sum of two days": two_days,
    "co-occurrence, 20M entries": co_occurrence,
    "100 row keys of 10M entries": partial(key_range, 1, "r"),
    "100 row keys of 100K entries": partial(key_range, 0.01, "r"),
    "100 column keys of 10M entries": partial(key_range, 1, "c"),
}

if __name__ == "__main__":
    print(json.dumps(with_peak_memory(readers(sys.argv[1])[sys.argv[2]])[1]))
