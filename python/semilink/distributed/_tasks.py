"""Building Dask's graphs, and running them."""

from __future__ import annotations

import functools
import itertools
import logging
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dask
import distributed
from dask.task_spec import DataNode, Task, TaskRef

from .. import _core

# The most results that one task merges.
FAN_IN = 8


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A result that the cluster can compute."""

    key: Any
    graph: Mapping[Any, Any]
    """Its task, with any others that it needs and that are not those of its inputs."""
    inputs: tuple[Node, ...] = ()


def run_with_warnings(function: Callable[..., Any], /, *positional: Any, **named: Any) -> tuple[Any, list[str]]:
    # Dask already runs a task on each core.
    threads = int(dask.config.get("semilink.threads", 1))
    return _core.confined(threads, functools.partial(function, *positional, **named))


def run(function: Callable[..., Any], /, *positional: Any, **named: Any) -> Any:
    """Calls a function on blocks. What it warns of holds for those, and need not for their arrays."""
    return run_with_warnings(function, *positional, **named)[0]


class _Task(Task):
    __slots__ = ()

    @property
    def block_fusion(self) -> bool:
        """A fused task keeps its key, which the scheduler may then be given two meanings for."""
        return True


class Step:
    """Makes the tasks of one operation, which Dask shows under one label."""

    def __init__(self, label: str) -> None:
        self.name, self._numbers = f"{label}-{uuid.uuid4().hex}", itertools.count()

    def __call__(self, function: Callable[..., Any], /, *positional: Any, **named: Any) -> Node:
        """A call, in which each node among the arguments stands for its result."""
        key = (self.name, next(self._numbers))
        inputs = tuple(each for each in (*positional, *named.values()) if isinstance(each, Node))
        references = {name: _reference(each) for name, each in named.items()}
        return Node(key, {key: _Task(key, run, function, *map(_reference, positional), **references)}, inputs)

    def tree(self, merge: Callable[..., Any], nodes: Sequence[Node]) -> Node:
        """One or more results merged, a few neighbours at a time."""
        while len(nodes) > 1:
            count = -(-len(nodes) // FAN_IN)
            groups = (nodes[i * len(nodes) // count : (i + 1) * len(nodes) // count] for i in range(count))
            nodes = [self(merge, *group) for group in groups]
        return nodes[0]


def _reference(argument: Any) -> Any:
    return TaskRef(argument.key) if isinstance(argument, Node) else argument


def constant(value: Any) -> Node:
    """A value of the client's. It is sent once however many tasks use it, and again if a worker dies."""
    key = (Step("constant").name, 0)
    return Node(key, {key: DataNode(key, value)})


def graph_of(nodes: Iterable[Node]) -> dict[Any, Any]:
    """The tasks that the nodes need."""
    graphs, seen, waiting = {}, set(), list(nodes)
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            graphs[id(node.graph)] = node.graph
            waiting.extend(node.inputs)
    return {key: task for graph in graphs.values() for key, task in graph.items()}


# Dask does not keep its default client alive.
_started: list[Any] = []


def client() -> Any:
    """Dask's default client, which is started with a cluster in this process if there is none."""
    try:
        return distributed.get_client()
    except ValueError:
        # The kernels release the GIL, and worker processes would run a script that has no `__main__` guard again.
        pages = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
        local = distributed.Client(processes=False, silence_logs=logging.CRITICAL, **pages)
        _started[:] = [local]
        return local


def get(graph: Any, keys: Any, **options: Any) -> Any:
    return client().get(graph, keys, **options)


def persist(kept: Sequence[Node], fetched: Sequence[Node] = ()) -> tuple[list[Node], list[Any]]:
    """Computes some results that stay on the cluster, and some that are brought here."""
    nodes = [*kept, *fetched]
    futures = get(graph_of(nodes), [node.key for node in nodes], sync=False) if nodes else []
    held = [Node(future.key, {future.key: future}) for future in futures[: len(kept)]]
    return held, client().gather(futures[len(kept) :])


def fetch(*nodes: Node) -> list[Any]:
    return persist([], nodes)[1]
