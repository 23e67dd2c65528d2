"""Element-wise expressions and reductions, on the same NumPy arrays for everybody."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numexpr
import numpy as np
import semilink as sl
from numpy.typing import NDArray

from .rows import Row

LARGE, NARROW = (4000, 4000), (4_000_000, 4)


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


def total(name: str, shape: tuple[int, ...], dtype: str = "float32") -> Row:
    arrays = operands("a", shape, dtype)
    a = arrays["a"]
    peers: dict[str, Callable[[], Any]] = {"NumPy": getattr(a, name)}
    if name == "sum" and a.dtype.kind == "f":
        ones = np.ones(shape[1], dtype)
        peers["NumPy, BLAS"] = lambda: (a @ ones).sum()
    return row(f"{name}(a)", arrays, peers)


def axis_sum(axis: int, shape: tuple[int, int]) -> Row:
    arrays = operands("a", shape)
    a = np.abs(arrays["a"], out=arrays["a"])
    ones = np.ones(shape[axis], a.dtype)
    # In float32, NumPy's own sum down millions of rows is off by percents.
    accumulator = np.float64 if shape[axis] > 10**5 else np.float32
    peers: dict[str, Callable[[], Any]] = {
        "NumPy": lambda: a.sum(axis, accumulator),
        "NumPy, BLAS": lambda: a @ ones if axis else ones @ a,
    }
    return row(f"sum(a, axis={axis})", arrays, peers)


def element_wise(source: str, names: str, transposed: str = "") -> Row:
    arrays = {name: array.T if name in transposed else array for name, array in operands(names, LARGE).items()}
    code = compile(source, "<row>", "eval")
    peers: dict[str, Callable[[], Any]] = {
        "NumPy": lambda: eval(code, {}, arrays),
        "numexpr": lambda: numexpr.evaluate(source, arrays),
    }
    return row(source, arrays, peers)


def squared_distance() -> Row:
    arrays = operands("ab", LARGE)

    def dot(difference: NDArray[Any]) -> Any:
        return np.vdot(difference, difference)

    peers: dict[str, Callable[[], Any]] = {
        "NumPy": lambda: dot(arrays["a"] - arrays["b"]),
        "numexpr": lambda: dot(numexpr.evaluate("a - b", arrays)),
    }
    return row("sum((a - b) * (a - b))", arrays, peers)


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
    "sum(a), 300²": partial(total, "sum", (300, 300)),
    "sum(a), 4000²": partial(total, "sum", LARGE),
    "sum(a), 4000² i64": partial(total, "sum", LARGE, "int64"),
    "max(a), 4000²": partial(total, "max", LARGE),
    "sum(a, axis=0), 4000²": partial(axis_sum, 0, LARGE),
    "sum(a, axis=1), 4000²": partial(axis_sum, 1, LARGE),
    "sum(a, axis=0), 4M × 4": partial(axis_sum, 0, NARROW),
    "sum(a, axis=1), 4M × 4": partial(axis_sum, 1, NARROW),
    "a + b, 4000²": partial(element_wise, "a + b", "ab"),
    "a + b.T, 4000²": partial(element_wise, "a + b", "ab", "b"),
    "a*a + b*b + c*c, 4000²": partial(element_wise, "a*a + b*b + c*c", "abc"),
    "sum((a - b) * (a - b)), 4000²": squared_distance,
    "sum(relu(a*b + c), axis=0), 300²": partial(fused_sum, (300, 300)),
    "sum(relu(a*b + c), axis=0), 4000²": partial(fused_sum, LARGE),
}
