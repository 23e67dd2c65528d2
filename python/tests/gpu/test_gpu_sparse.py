"""Sparse products, graphs and networks on the GPU, against the CPU."""

import numpy as np
import pytest
import scipy.sparse as sp
import semilink as sl
from support import ROOT, random_sparse, random_values
from twins import FLOATS, SEMIRINGS, TYPES, assert_close, check, check_refused, need, sprinkled


def power_law(rng, side, dtype="float32"):
    """Rows of every length, from none to all."""
    lens = np.minimum(rng.zipf(1.7, side) - 1, side)
    lens[[1, 3, 5, 7]] = side, 32, 33, min(1025, side)
    cols = np.concatenate([np.sort(rng.choice(side, count, replace=False)) for count in lens])
    return sp.csr_array((random_values(rng, len(cols), dtype), cols, np.append(0, lens.cumsum())), (side, side))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("semiring", SEMIRINGS)
def test_products_with_vectors_and_matrices(dtype, semiring):
    need(dtype, "int64")
    rng = np.random.default_rng(0)
    a = power_law(rng, 101, dtype)
    a.data = sprinkled(rng, a.data, 0.01)
    for shape in (101,), (101, 5):
        check(f'matmul(a, x, "{semiring}")', a=a, x=sprinkled(rng, random_values(rng, shape, dtype), 0.01))


def test_products_of_any_shapes():
    rng = np.random.default_rng(1)
    a, x, wide = power_law(rng, 3001), random_values(rng, 3001, "float32"), random_values(rng, (3001, 67), "float32")
    for source in "a @ x", "x @ a", "a.T @ (a @ x)", "a @ w", "w.T @ a", "a min.+ w[::-1, 3]", "a @ w[:, :0]":
        check(source, a=a, x=x, w=wide)
    for source in "a @ x[1:]", "x[1:] @ a":
        check_refused(source, a=a, x=x)
    for shape in [(1, 1), (300, 7), (7, 300), (0, 4), (4, 0)] * 3:
        check("a max.+ x", a=random_sparse(rng, shape, "float32"), x=random_values(rng, shape[1], "float32"))
    rare = sl.coo([5, 70_000], [99_999, 3], np.array([2, 3], "float32"), shape=(80_000, 100_000))
    check("a @ x", a=rare, x=np.arange(100_000, dtype="float32"))
    check("a @ x", a=sl.pattern(a), x=x)
    assert_close(sl.array(a) @ sl.to_device(x), sl.array(a) @ x)
    assert_close(sl.to_device(a) @ x, sl.array(a) @ x)


def routes():
    return sl.read(ROOT / "examples/routes.csv", row="origin", col="destination", value="miles")


def test_breadth_first_search():
    a = power_law(np.random.default_rng(2), 3001)
    for source in "bfs(a, 1)", "bfs(a, [0, 77, 2999])", "bfs(a.T, 3)", "bfs(a, [])":
        check(source, a=a)
    check_refused("bfs(a, 3001)", a=a)
    check("bfs(a, 0)", a=sl.coo(range(150), range(1, 151), shape=(151, 151)))
    check("bfs(a, 2)", a=sl.sparse(np.zeros((4, 4))))
    check('bfs(a, "BOS")', a=routes())
    far = sl.coo([5, 2**40], [2**40, 9], shape=(2**50, 2**50))
    there = sl.to_device(far)
    for source in 5, 6, 2, 2**40:
        assert_close(sl.bfs(there, source), sl.bfs(far, source))


def test_pagerank():
    need("float64")
    a = abs(power_law(np.random.default_rng(3), 1201))
    for given in "", "0.5, False", "iterations=3", "iterations=0", "personalization=5", "dangling=7, tol=1e-12":
        check(f"pagerank(a, {given})", atol=1e-9, a=a)
    check('pagerank(a, vertices=["new"])', atol=1e-9, a=routes())
    check_refused("pagerank(a, 2)", a=a)
    check_refused("pagerank(a)", a=sl.coo([0, 1], [1, 0], [1, -1]))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("bias", [-1.5, 0, 0.5, "each"])
def test_a_network(dtype, bias):
    need(dtype)
    rng, sides = np.random.default_rng(4), [67, 101, 101, 45, 45, 33]

    def matrix(shape, share):
        stored = rng.random(shape) < share
        return sp.csr_array((random_values(rng, stored.sum(), dtype), np.nonzero(stored)), shape=shape)

    layers = [matrix(sides[i : i + 2], 0.6 if i == 1 else 0.06) for i in range(len(sides) - 1)]
    biases = [random_values(rng, side, dtype) for side in sides[1:]] if bias == "each" else bias
    network, inputs = sl.SparseNetwork(layers, biases, 8), matrix((203, 67), 0.03)
    inputs.data[:3] = np.nan, -0.0, np.inf
    assert network(inputs).nnz
    for given in inputs, sl.array(inputs)[1], inputs[:0]:
        assert_close(network(sl.to_device(given)), network(given))
    assert_close(sl.infer(inputs, [sl.to_device(layer) for layer in layers], biases, 8), network(inputs))
