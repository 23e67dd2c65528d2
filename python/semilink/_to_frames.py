"""Arrays as pandas and Polars frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._parts import Column, Parts, TableParts, as_column


def _lines(parts: Parts) -> dict[str, NDArray[Any]]:
    vector = ["index" if parts.cols.kind == "positions" else "key"]
    return dict(zip([*(vector if parts.is_vector else ["row", "col"]), "value"], parts.triples(), strict=True))


def _used(parts: Parts) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.int64]]:
    """The rows and columns that have entries, and the number of each cell's entry or -1, by column."""
    rows, row_numbers = np.unique(parts.row_numbers(), return_inverse=True)
    cols, col_numbers = np.unique(parts.indices, return_inverse=True)
    entries = np.full((len(cols), len(rows)), -1)
    entries[col_numbers, row_numbers] = np.arange(len(col_numbers))
    return parts.rows.labels(rows), parts.cols.labels(cols), entries


def to_pandas(parts: Parts, wide: bool) -> Any:
    import pandas

    if not wide:
        return pandas.DataFrame(_lines(parts), copy=True)
    if parts.is_vector:
        keys, values = parts.triples()
        return pandas.Series(values, index=keys, copy=True)
    rows, cols, entries = _used(parts)
    values = as_column(parts.values)
    # NaN for an absent entry would turn integers into floats.
    source = pandas.array(values) if values.dtype.kind in "bi" and (entries < 0).any() else values
    take = pandas.api.extensions.take
    return pandas.DataFrame(
        {col: take(source, at, allow_fill=True) for col, at in zip(cols, entries, strict=True)}, index=rows
    )


def _polars_series(name: str, column: NDArray[Any]) -> Any:
    import polars

    if column.dtype.kind == "c":
        raise TypeError("Polars has no complex numbers")
    if column.dtype.kind != "O":
        return polars.Series(name, column)
    if len(column) and isinstance(column[0], tuple):
        return polars.DataFrame(list(column), orient="row").to_struct(name)
    items = [sorted(item) if isinstance(item, frozenset) else item for item in column]
    return polars.Series(
        name, items, dtype=polars.List(polars.String) if items and isinstance(items[0], list) else polars.String
    )


def to_polars(parts: Parts, wide: bool) -> Any:
    import polars

    if not wide or parts.is_vector:
        return polars.DataFrame([_polars_series(name, column) for name, column in _lines(parts).items()])
    rows, cols, entries = _used(parts)
    names, values = [str(col) for col in cols], _polars_series("", as_column(parts.values))
    row_name = "row"
    while row_name in names:
        row_name += "_"
    columns = (
        values.gather(polars.Series(at).replace(-1, None)).alias(name) for name, at in zip(names, entries, strict=True)
    )
    return polars.DataFrame([_polars_series(row_name, rows), *columns])


def table_to_pandas(parts: TableParts) -> Any:
    import pandas

    def cells(column: Column) -> Any:
        values = as_column(column.values)
        if column.places is None:
            return values
        source = pandas.array(values) if values.dtype.kind in "bi" else values
        return pandas.api.extensions.take(source, column.places, allow_fill=True)

    index = pandas.Index(parts.keys.cells(), name=parts.key_name, copy=True)
    return pandas.DataFrame({name: cells(column) for name, column in parts.columns}, index=index, copy=True)


def table_to_polars(parts: TableParts) -> Any:
    import polars

    def cells(name: str, column: Column) -> Any:
        values = _polars_series(name, as_column(column.values).copy())
        return values if column.places is None else values.gather(polars.Series(column.places).replace(-1, None))

    return polars.DataFrame([cells(name, column) for name, column in parts.with_key_column()])


def _check_rank(cells: NDArray[Any]) -> None:
    if cells.ndim not in (1, 2):
        raise ValueError(f"a frame has one or two axes, but the shape is {cells.shape}")


def tensor_to_pandas(cells: NDArray[Any]) -> Any:
    import pandas

    _check_rank(cells)
    return pandas.Series(cells, copy=True) if cells.ndim == 1 else pandas.DataFrame(cells, copy=True)


def tensor_to_polars(cells: NDArray[Any]) -> Any:
    import polars

    _check_rank(cells)
    if cells.ndim == 1:
        return _polars_series("", cells.copy())
    return polars.DataFrame([_polars_series(f"column_{i}", column.copy()) for i, column in enumerate(cells.T)])
