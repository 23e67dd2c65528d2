"""Random sparse and keyed arrays, beside SciPy and python-graphblas."""

import math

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


def in_any_format(rng, matrix):
    array = sl.array(matrix)
    formats = [None, "hypersparse", "compressed", "bitmap"] + ["full"] * (array.nnz == math.prod(array.shape))
    return sl.with_format(array, formats[rng.integers(len(formats))])


@pytest.mark.parametrize("threads", [1, 3])
def test_masks_and_accumulators_have_the_entries_of_graphblas(threads):
    rng = np.random.default_rng(4)
    sl.set_threads(threads)
    for _ in range(150):
        rows, depth, cols = random_sides(rng, 3)
        shapes = [(rows, depth), (depth, cols), *[(rows, cols)] * 4]
        matrices = [random_sparse(rng, shape) for shape in shapes]
        a, b, c, d, old, mask = (in_any_format(rng, matrix) for matrix in matrices)
        ga, gb_, gc, gd, gold, gmask = map(to_graphblas, matrices)
        by_value, complement, replace, accumulates = map(bool, rng.integers(2, size=4))
        places = gmask.V if by_value else gmask.S
        theirs = {"mask": ~places if complement else places, "replace": replace}
        theirs["accum"] = gb.binary.minus if accumulates else None
        ours = {"mask": mask != 0 if by_value else mask, "complement": complement, "replace": replace, "onto": old}
        ours["accumulate"] = "-" if accumulates else None
        for found, expression in [
            (sl.matmul(a, b, "min.+", **ours), ga.mxm(gb_, gb.semiring.min_plus)),
            (sl.union(c, d, "max", **ours), gc.ewise_add(gd, gb.binary.max)),
            (sl.union(c, d, "-", fill=(3, 4), **ours), gc.ewise_union(gd, gb.binary.minus, 3, 4)),
            (sl.intersect(c, d, "-", **ours), gc.ewise_mult(gd, gb.binary.minus)),
            (sl.update(a=c, **ours), gc),
        ]:
            expected = gold.dup()
            expected(**theirs) << expression
            assert entries(found) == graphblas_entries(expected[:, :])
        row, col = gmask[0, :].new().S, gmask[:, 0].new().S
        expected = ga[0, :].new().vxm(gb_).new(mask=~row if complement else row)
        assert entries(sl.matmul(a[0], b, mask=mask[0], complement=complement)) == graphblas_entries(expected[:])
        expected = ga.mxv(gb_[:, 0].new()).new(mask=~col if complement else col)
        assert entries(sl.matmul(a, b[:, 0], mask=mask[:, 0], complement=complement)) == graphblas_entries(expected[:])
    sl.set_threads(None)


def test_operations_by_position_have_the_entries_of_graphblas():
    rng = np.random.default_rng(5)
    for _ in range(60):
        shape, k = random_sides(rng, 2), int(rng.integers(-1, 2))
        matrices = random_sparse(rng, shape), random_sparse(rng, (2, shape[1]))
        (a, b), (left, right) = (in_any_format(rng, matrix) for matrix in matrices), map(to_graphblas, matrices)
        for found, expected in [
            (a.T, left.T),
            (sl.tril(a, k), left.select("tril", k)),
            (sl.triu(a, k), left.select("triu", k)),
            (a[a > 0.5], left.select(">", 0.5)),
            (sl.row_index(a), left.apply(gb.indexunary.rowindex, 0)),
            (sl.diagonal(a, offset=k), left.diag(k)[:]),
            (sl.diag(b[0], k), right[0, :].new().diag(k)[:, :]),
            (sl.kron(a, b, "-"), left.kronecker(right, gb.binary.minus)),
            (sl.concat([a, b]), gb.ss.concat([[left], [right]])[:, :]),
        ]:
            assert (found.shape, entries(found)) == (expected.shape, graphblas_entries(expected))


def test_an_accumulator_counts_what_numpy_does():
    rng, far = np.random.default_rng(6), 2**64 - 2
    counts, rows, cols = sl.Accumulator((far + 1, far + 1)), *rng.integers(50, size=(2, 5000))
    counts.add(rows, cols)
    before = counts.snapshot()
    counts.add([far, 0], np.array([far, far], np.uint64), [7, 8])
    for batch, error in [(([0], np.array([-1])), IndexError), (([0], [0], 0.5), ValueError), (([0], []), ValueError)]:
        with pytest.raises(error):
            counts.add(*batch)
    cells, times = np.unique([rows, cols], axis=1, return_counts=True)
    expected = dict(zip(map(tuple, cells.T.tolist()), times.tolist(), strict=True))
    assert (entries(before), counts.updates) == (expected, 5002)
    assert entries(counts.snapshot()) == expected | {(far, far): 7, (0, far): 8}
    latest = sl.Accumulator((1, 1), "last", float)
    latest.add([0, 0], [0, 0], [2.5, 0.5])
    assert latest.snapshot()[0, 0] == 0.5


@pytest.mark.parametrize("listed", [list, lambda positions: np.array(positions, np.uint64)])
def test_positions_reach_the_end_of_64_bits(listed):
    far = 2**64 - 2
    a = sl.coo(listed([0, far]), listed([far, 5]), [2, 3], shape=(far + 1, far + 1))
    assert (sl.shape(a), sl.rows(a), sl.argmax(a)) == ((far + 1, far + 1), [0, far], (far, 5))
    assert entries(a[listed([far]), :]) == {(0, 5): 3}
    a[far, np.uint64(far)] = 7
    del a[0, far]
    assert entries(a) == {(far, 5): 3, (far, far): 7}
    assert sl.all_equal(a, sl.coo(*a.triples(), shape=a.shape))
    for use_as_number in (sl.array, sl.assoc, lambda numbers: sl.ones(1) * numbers):
        with pytest.raises(OverflowError, match="does not fit in int64"):
            use_as_number(listed([far]))
