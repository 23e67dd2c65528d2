"""Random sparse and keyed arrays, beside SciPy and python-graphblas."""

import graphblas as gb
import numpy as np
import pytest
import semilink as sl
from support import entries, random_sparse, random_values


def random_sides(rng, count):
    return [int(rng.choice([1, 2, 7, 30, 200])) for _ in range(count)]


def to_graphblas(matrix):
    matrix = matrix.tocoo()
    return gb.Matrix.from_coo(*matrix.coords, matrix.data, nrows=matrix.shape[0], ncols=matrix.shape[1])


def graphblas_entries(result):
    *places, values = (part.tolist() for part in result.new().to_coo())
    return dict(zip(places[0] if len(places) == 1 else zip(*places, strict=True), values, strict=True))


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex128"])
def test_arithmetic_has_scipys_values(dtype):
    rng = np.random.default_rng(0)
    for _ in range(40):
        rows, depth, cols = random_sides(rng, 3)
        shapes = {"a": (rows, depth), "b": (rows, depth), "c": (depth, cols)}
        theirs = {name: random_sparse(rng, shape, dtype) for name, shape in shapes.items()}
        theirs |= {"x": random_values(rng, depth, dtype), "t": random_values(rng, (rows, depth), dtype)}
        ours = {name: sl.array(each) for name, each in theirs.items()}
        for source in "a + b", "a - b", "a * b", "-a * 3", "a @ c", "a.T @ b", "a @ x", "t @ c", "a + t", "a * t":
            expected = eval(source, {}, theirs)
            expected = expected if isinstance(expected, np.ndarray) else expected.toarray()
            for found in eval(source, {}, ours), sl.eval(source, **theirs):
                assert found.dtype == dtype
                assert np.array_equal(sl.dense(found), expected), source


SEMIRINGS = {
    "+.*": "plus_times",
    "min.+": "min_plus",
    "max.+": "max_plus",
    "min.*": "min_times",
    "max.*": "max_times",
    "max.min": "max_min",
    "min.max": "min_max",
    "plus.pair": "plus_pair",
    "or.and": "lor_land",
}


@pytest.mark.parametrize(("ours", "theirs"), SEMIRINGS.items())
def test_products_have_the_entries_of_graphblas(ours, theirs):
    rng = np.random.default_rng(1)
    for _ in range(25):
        rows, depth, cols = random_sides(rng, 3)
        dtype = "bool" if ours == "or.and" else rng.choice(["int64", "float64"])
        a, b = random_sparse(rng, (rows, depth), dtype), random_sparse(rng, (depth, cols), dtype)
        if ours in ("min.*", "max.*"):
            a, b = abs(a), abs(b)
        expected = graphblas_entries(to_graphblas(a).mxm(to_graphblas(b), getattr(gb.semiring, theirs)))
        assert entries(sl.matmul(a, b, ours)) == expected
        if expected:
            by_key = {(name(row), name(col)): value for (row, col), value in expected.items()}
            assert entries(sl.matmul(keyed(a), keyed(b), ours)) == by_key


def name(position):
    return f"k{position}"


def keyed(matrix):
    matrix = matrix.tocoo()
    return sl.assoc(*([name(position) for position in axis] for axis in matrix.coords), matrix.data)


def test_element_wise_operations_and_reductions_have_the_entries_of_graphblas():
    rng = np.random.default_rng(2)
    for _ in range(40):
        shape = random_sides(rng, 2)
        a, b = random_sparse(rng, shape), random_sparse(rng, shape)
        left, right = to_graphblas(a), to_graphblas(b)
        for ours, theirs in {"+": "plus", "*": "times", "min": "min", "max": "max", "first": "first"}.items():
            op = getattr(gb.binary, theirs)
            assert entries(sl.union(a, b, ours)) == graphblas_entries(left.ewise_add(right, op))
            assert entries(sl.intersect(a, b, ours)) == graphblas_entries(left.ewise_mult(right, op))
        for ours, theirs in {sl.sum: gb.monoid.plus, sl.min: gb.monoid.min, sl.max: gb.monoid.max}.items():
            assert entries(ours(a, axis=1)) == graphblas_entries(left.reduce_rowwise(theirs))
            assert entries(ours(a, axis=0)) == graphblas_entries(left.reduce_columnwise(theirs))


def random_selector(rng, side):
    if rng.integers(2):
        return rng.permutation(side)[: rng.integers(1, side + 1)].tolist()
    return slice(int(rng.integers(side)), None, int(rng.choice([1, 2, -1])))


def test_selection_and_assignment_have_the_entries_of_graphblas():
    rng = np.random.default_rng(3)
    for _ in range(80):
        shape = random_sides(rng, 2)
        matrix = random_sparse(rng, shape)
        ours, theirs = sl.array(matrix), to_graphblas(matrix)
        index = tuple(random_selector(rng, side) for side in shape)
        listed = tuple(np.arange(side)[selector] for side, selector in zip(shape, index, strict=True))
        part = ours[index]
        assert entries(part) == graphblas_entries(theirs[listed])
        match rng.integers(3):
            case 0:
                ours[index] = theirs[listed] = 9.0
            case 1:
                ours[index] = patch = random_sparse(rng, part.shape)
                theirs[listed] = to_graphblas(patch)
            case _:
                del ours[index], theirs[listed]
        assert entries(ours) == graphblas_entries(theirs[:, :])
