"""The same algebra on a Dask cluster: that of the default client, or else one that is started in this process.

Semilink's operators and functions take the arrays that `read` and `array` make. Those that run on a cluster are
also here under their own names, where they take a `dask.array` without fetching it.
See docs/distributed.md.
"""

import functools
from collections.abc import Callable
from typing import Any

try:
    import dask.array
    import distributed  # noqa: F401
except ModuleNotFoundError as _missing:
    raise ModuleNotFoundError("this needs Dask: pip install 'semilink[distributed]'", name=_missing.name) from None

from .. import _construct, _core
from .._arrays import Entries, Table
from .._functions import FUNCTIONS
from . import _dense, _layout, _table, _tasks
from ._collections import Array, Scalar
from ._folders import write
from ._reading import read

__all__ = ["Array", "Scalar", "array", "eval", "read", "write"]


def array(values: Any, *, blocks: int | tuple[int, ...] | None = None) -> Any:
    """A sparse or keyed array of the client's as an `Array`, or a tensor as a `dask.array`.

    `blocks` is about how many there are to be, or for each axis how many bands. By default it suits the array's size
    and the cluster's.
    """
    if isinstance(values, Array):
        return values if blocks is None else values.repartition(blocks)
    local = values if isinstance(values, dask.array.Array) else _construct.array(values)
    local = _construct.assoc(local) if isinstance(local, Table) else local
    if isinstance(local, Entries):
        return _layout.distribute(local, blocks)
    if blocks is not None:
        raise TypeError("blocks= is for sparse and keyed arrays: a dask.array has rechunk")
    return _dense.as_dask(local)


def _on_cluster(function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
    # A `dask.array` would otherwise go to Dask's own threads, which have none of our blocks.
    _tasks.client()
    named = {name: _table.for_language(each) for name, each in named.items()}
    return _table.as_collection(function(*map(_table.for_language, positional), **named))


def eval(source: str, /, **variables: Any) -> Any:
    """Like `semilink.eval`, but the result is a Dask collection, whose `compute` gives the value.

    A variable may be an `Array`, a `Scalar`, a `dask.array`, or anything that `semilink.eval` takes.
    """
    return _on_cluster(_core.eval, source, **variables)


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _table.NAMES:
        hint = ": it does not run on a cluster" if name in FUNCTIONS else ""
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}{hint}")
    return functools.update_wrapper(functools.partial(_on_cluster, FUNCTIONS[name]), FUNCTIONS[name])


def __dir__() -> list[str]:
    return sorted({*__all__, *_table.NAMES})
