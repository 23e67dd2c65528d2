"""The dense work that the grid leaves out, on the same NumPy arrays for everybody."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numexpr
import numpy as np
import semilink as sl
from numpy.typing import NDArray

from .rows import Row

LARGE = (4000, 4000)


def operands(names: str, shape: tuple[int, ...], dtype: str = "float32") -> dict[str, NDArray[Any]]:
    rng = np.random.default_rng(0)
    return {name: (8 * rng.random(shape) - 2).astype(dtype) for name in names}


def row(source: str, arrays: dict[str, NDArray[Any]], peers: dict[str, Callable[[], Any]]) -> Row:
    def ours() -> Any:
        return sl.eval(source, **arrays)

    def canonical(answer: Any) -> list[Any]:
        return [np.asarray(answer, arrays["a"].dtype)]

    read = sum(array.nbytes for array in arrays.values())
    return Row(ours, peers, canonical, traffic=read + np.asarray(ours()).nbytes if read > 50e6 else 0)


def tiny_sum() -> Row:
    small = np.arange(10.0)
    return Row(lambda: sl.eval("sum(a)", a=small), {"NumPy": lambda: small.sum()})


def function(source: str, peer: Callable[[NDArray[Any]], Any], dtype: str = "float32", rows: int = 4000) -> Row:
    """A function of one array, whose peer allocates its result as users' code does."""
    a = np.abs(operands("a", (rows, 4000), dtype)["a"])
    return row(source, {"a": a}, {"NumPy": lambda: peer(a)})


def element_wise(source: str, names: str, transposed: str = "") -> Row:
    arrays = {name: array.T if name in transposed else array for name, array in operands(names, LARGE).items()}
    code = compile(source, "<row>", "eval")
    peers: dict[str, Callable[[], Any]] = {
        "NumPy": lambda: eval(code, {}, arrays),
        "numexpr": lambda: numexpr.evaluate(source, arrays),
    }
    return row(source, arrays, peers)


def fused_sum(shape: tuple[int, int]) -> Row:
    arrays = operands("abc", shape)
    a, b, c = arrays.values()
    scratch, ones, zero = np.empty_like(a), np.ones(shape[0], a.dtype), {"zero": np.float32(0)}

    def in_place() -> Any:
        np.multiply(a, b, out=scratch)
        np.add(scratch, c, out=scratch)
        return ones @ np.maximum(scratch, 0, out=scratch)

    peers: dict[str, Callable[[], Any]] = {
        "NumPy, in place": in_place,
        "numexpr": lambda: ones @ numexpr.evaluate("maximum(a*b + c, zero)", arrays | zero, out=scratch),
    }
    return row("sum(relu(a*b + c), axis=0)", arrays, peers)


ROWS: dict[str, Callable[[], Row]] = {
    "eval of sum(a), 10 f64": tiny_sum,
    "sum(a), 4000² i64": partial(function, "sum(a)", np.sum, "int64"),
    "argmax(a, axis=1), 4000²": partial(function, "argmax(a, axis=1)", partial(np.argmax, axis=1)),
    "var(a, axis=1), 4000²": partial(function, "var(a, axis=1)", partial(np.var, axis=1)),
    "norm(a), 4000²": partial(function, "norm(a)", np.linalg.norm),
    "exp(a), 25 × 4000": partial(function, "exp(a)", np.exp, rows=25),
    "log(a), 25 × 4000 f64": partial(function, "log(a)", np.log, "float64", rows=25),
    "tanh(a), 25 × 4000": partial(function, "tanh(a)", np.tanh, rows=25),
    "sin(a), 25 × 4000": partial(function, "sin(a)", np.sin, rows=25),
    "cumsum(a, axis=0), 4000²": partial(function, "cumsum(a, axis=0)", partial(np.cumsum, axis=0)),
    "sort(a), 1000 × 4000": partial(function, "sort(a)", np.sort, rows=1000),
    "a + b, 4000²": partial(element_wise, "a + b", "ab"),
    "a + b.T, 4000²": partial(element_wise, "a + b", "ab", "b"),
    "a*a + b*b + c*c, 4000²": partial(element_wise, "a*a + b*b + c*c", "abc"),
    "sum(relu(a*b + c), axis=0), 300²": partial(fused_sum, (300, 300)),
    "sum(relu(a*b + c), axis=0), 4000²": partial(fused_sum, LARGE),
}
