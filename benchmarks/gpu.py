"""The GPU's kernels, beside PyTorch where that has CUDA. It needs no other peer, so it runs on a bare machine."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
import semilink as sl

from .measure import race

Call = Callable[[], Any]


@dataclass
class Case:
    name: str
    source: str
    arrays: dict[str, Any]
    peer: Callable[..., Any] | None = None
    """It takes the module `torch`, and the arrays by name."""
    traffic: float = 0
    """The bytes that it must read and write."""
    flops: float = 0


def cuda_torch() -> Any:
    try:
        import torch
    except ImportError:
        return None
    # The product is compared without tensor cores.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return torch if torch.cuda.is_available() else None


def graph(rng: np.random.Generator, side: int, skew: float) -> Any:
    """About 16 entries to a row. With a `skew` above 1, both degrees follow a power law."""
    order = rng.permutation(side).astype(np.int32)
    ends = tuple(order[(side * rng.random(16 * side) ** skew).astype(np.int32)] for _ in range(2))
    return sp.csr_array((rng.random(16 * side, np.float32), ends), shape=(side, side))


def cases(side: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)

    def uniform(*shape: int) -> Any:
        return rng.random(shape, np.float32)

    three = {name: uniform(side, side) for name in "abc"}
    one, size = {"a": three["a"]}, 4.0 * side * side
    yield Case("fused", "relu(a*b + c)", three, lambda t, a, b, c: t.relu(a * b + c), 4 * size)
    yield Case("fused", "(a - b)**2 * exp(c)", three, lambda t, a, b, c: (a - b) ** 2 * t.exp(c), 4 * size)
    for axis in None, 0, 1:
        fused = partial(lambda t, a, b, c, axis: t.relu(a * b + c).sum(axis), axis=axis)
        yield Case("fused", f"sum(relu(a*b + c), axis={axis})", three, fused, 3 * size)
    yield Case("reduction", "sum(a)", one, lambda _, a: a.sum(), size)
    yield Case("reduction", "max(a, axis=1)", one, lambda _, a: a.amax(1), size)
    yield Case("reduction", "softmax(a, axis=1)", one, lambda _, a: a.softmax(1), 2 * size)

    half = side // 2
    pair = {name: uniform(half, half) for name in "ab"}
    yield Case("product", "a @ b", pair, lambda _, a, b: a @ b, flops=2.0 * half**3)
    yield Case("product", "a min.+ b", pair, flops=2.0 * half**3)
    batch = max(side // 256, 1)
    layer = {"x": uniform(batch, 128, 28, 28), "w": uniform(128, 128, 3, 3)}
    flops = 2.0 * batch * 128 * 128 * 9 * 28 * 28
    yield Case("ResNet layer", "conv2d(x, w, padding=1)", layer, lambda t, x, w: t.conv2d(x, w, padding=1), flops=flops)

    vertices = side * side // 64
    for name, skew in ("uniform", 1), ("power law", 4):
        a = graph(rng, vertices, skew)
        yield Case(name, "a @ x", {"a": a, "x": uniform(vertices)}, lambda _, a, x: a @ x, 8.0 * a.nnz + 12 * vertices)
    yield Case("power law, 32 columns", "a @ x", {"a": a, "x": uniform(vertices, 32)}, lambda _, a, x: a @ x)
    yield Case("power law", "pagerank(a, iterations=20)", {"a": a})
    yield Case("power law", f"bfs(a, {np.diff(a.indptr).argmax()})", {"a": a})


def values(answer: Any) -> Any:
    return answer.triples()[-1] if isinstance(answer, sl.Sparse) else np.asarray(answer)


def with_torch(torch: Any, case: Case) -> Call:
    """Like ours, each call waits for its result."""

    def moved(array: Any) -> Any:
        if not sp.issparse(array):
            return torch.from_numpy(array).cuda()
        return torch.sparse_csr_tensor(*map(moved, (array.indptr, array.indices, array.data)), array.shape)

    def call() -> Any:
        assert case.peer
        answer = case.peer(torch, **arrays)
        torch.cuda.synchronize()
        return answer

    arrays = {name: moved(array) for name, array in case.arrays.items()}
    return call


def entrants(case: Case, torch: Any) -> dict[str, Call]:
    """Each one's answer is checked against the CPU's."""
    there = {name: sl.to_device(array) for name, array in case.arrays.items()}
    calls: dict[str, Call] = {"ours": partial(sl.eval, case.source, **there)}
    if torch and case.peer:
        calls["peer"] = with_torch(torch, case)
    expected = values(sl.eval(case.source, **case.arrays))
    for name, call in calls.items():
        found = values(call()) if name == "ours" else call().cpu().numpy()
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-12, err_msg=f"{name}: {case.source}")
    return calls


def copy_bandwidth(side: int, torch: Any) -> float:
    """The bytes a second of the faster of PyTorch's copy and our plainest kernel."""
    case = Case("", "-a", {"a": np.zeros((side, side), np.float32)}, lambda _, a: a.clone())
    return 8 * side * side / min(race(entrants(case, torch), share_threads=True).values())


def table(is_timed: bool) -> list[str]:
    if not (adapters := sl.adapters()):
        return ["gpu: there is no adapter, so nothing was run"]
    torch, adapter = cuda_torch(), adapters[0]
    if not is_timed:
        return [f"gpu: {len([entrants(case, torch) for case in cases(256)])} answers agree"]
    side = 1024 if adapter["kind"] == "software" else 16384
    bandwidth = copy_bandwidth(side, torch)
    lines = [
        f"- {adapter['name']} ({adapter['kind']}), tensors of {side}², copy bandwidth {bandwidth / 1e9:,.0f} GB/s",
        f"- PyTorch {torch.__version__}" if torch else "- no PyTorch with CUDA",
        "",
        "| Row | Semilink | PyTorch | Speed-up | Rate |",
        "|---|--:|--:|--:|---|",
    ]
    for case in cases(side):
        seconds = race(entrants(case, torch), share_threads=True)
        ours, peer = seconds["ours"], seconds.get("peer")
        beside = f"{1e3 * peer:.3g} ms | {peer / ours:.2f}×" if peer else " | "
        rate = f"{case.traffic / ours / bandwidth:.0%} of copy" if case.traffic else ""
        rate = f"{case.flops / ours / 1e9:,.0f} GFLOP/s" if case.flops else rate
        lines.append(f"| `{case.source}`, {case.name} | {1e3 * ours:.3g} ms | {beside} | {rate} |")
    return lines


if __name__ == "__main__":
    print(json.dumps(table(sys.argv[1:] != ["check"])))
