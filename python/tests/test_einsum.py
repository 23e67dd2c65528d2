"""`einsum` and `tensordot` beside NumPy's, and under other semirings beside one array of all the terms."""

import functools
import inspect

import numpy as np
import pytest
import semilink as sl
from support import DTYPES, assert_same, random_strided, random_values

SIDES = {"a": 2, "b": 3, "i": 4, "j": 3, "k": 5, "l": 2, "m": 1, "z": 0, "A": 3, "Z": 2}

SEMIRINGS = {
    "min.+": (np.min, np.add),
    "max.+": (np.max, np.add),
    "min.*": (np.min, np.multiply),
    "max.*": (np.max, np.multiply),
    "max.min": (np.max, np.minimum),
    "min.max": (np.min, np.maximum),
    "or.and": (np.any, np.logical_and),
}


def operands_for(rng, spec, dtype):
    terms = spec.replace(" ", "").partition("->")[0].split(",")
    return [random_strided(rng, [SIDES[letter] for letter in term], dtype) for term in terms]


def widened(operands):
    """Products widen booleans and integers to 64 bits, which NumPy's do not."""
    return [each.astype("int64") if each.dtype.kind in "bi" else each for each in operands]


@pytest.mark.parametrize(
    "spec",
    [
        *("ij->ji", "ij->j", "ijk->", "ijk->ki", "i,i->", "i,j->ij", "ij,ij->ij", "ij,jk->ki", "bij,bjk->bik"),
        *(",ij->ji", "im,mk->ik", "iz,zk->ik", "zi,ij->zj", "ia,jb->ij", " i j , j k -> i k "),
        # Repeated indices.
        *("ii->i", "ii->", "iji->ji", "iii->i", "iij,jkk->ik", "ii,jj->"),
        # An implicit result.
        *("ji", "ii", "kj,ji", "aZ,Ab", "i,i,i", "ij,jk,kl"),
        # Many operands.
        *("i,ij,j->", "ij,jk,ki->i", "ia,ja,ka->ijk", "ai,bj,ijk,kl,lA->Aba"),
    ],
)
def test_specs(spec):
    rng = np.random.default_rng(0)
    for dtype in DTYPES:
        operands = operands_for(rng, spec, dtype)
        assert_same(sl.einsum(spec, *operands), np.einsum(spec, *widened(operands)), dtype)


@pytest.mark.parametrize(
    ("spec", "shapes"),
    [
        ("...ij,...jk->...ik", [(2, 1, 3, 4), (5, 4, 2)]),
        ("...ij,...jk", [(3, 4), (2, 4, 2)]),
        ("i...j->j...", [(2, 3, 4, 5)]),
        ("...ii->i...", [(2, 3, 3)]),
        ("i...i", [(3, 2, 3)]),
        ("...,...", [(3, 1), (4,)]),
        ("i...,...,...i->...", [(2, 3), (), (4, 1, 2)]),
        ("...i,i->...", [(3,), (3,)]),
        ("ij,jk->ik", [(2, 1), (3, 4)]),
    ],
)
def test_ellipsis_and_stretched_axes(spec, shapes):
    rng = np.random.default_rng(1)
    for dtype in "float64", "complex128":
        operands = [random_strided(rng, shape, dtype) for shape in shapes]
        assert_same(sl.einsum(spec, *operands), np.einsum(spec, *operands), dtype)


def random_network(rng, count):
    terms = ["".join(rng.choice(list("abijlA"), rng.integers(1, 4))) for _ in range(count)]
    letters = rng.permutation(sorted(set("".join(terms))))
    return terms, "".join(letters[: rng.integers(4)])


@pytest.mark.parametrize("count", [3, 5, 10, 11, 16])
def test_random_networks(count):
    rng = np.random.default_rng(count)
    for _ in range(10):
        terms, result = random_network(rng, count)
        spec = f"{','.join(terms)}->{result}"
        # Odd factors keep a long product from being zero.
        operands = [each | 1 for each in operands_for(rng, spec, "int64")]
        assert_same(sl.einsum(spec, *operands), np.einsum(spec, *operands), spec)


@pytest.mark.parametrize("semiring", SEMIRINGS)
def test_semirings(semiring):
    rng, (add, multiply) = np.random.default_rng(2), SEMIRINGS[semiring]
    for dtype in ["bool"] if semiring == "or.and" else ["int64", "float32", "float64"]:
        for count in [1, 2, 3, 4] * 3:
            terms, result = random_network(rng, count)
            spec = f"{','.join(terms)}->{result}"
            operands = operands_for(rng, spec, dtype)
            # Negative factors take another route under min.× and max.×.
            operands = [abs(each) for each in operands] if rng.random() < 0.5 else operands
            letters = result + "".join(sorted(set("".join(terms)) - set(result)))
            factors = []
            for term, operand in zip(terms, operands, strict=True):
                own = "".join(letter for letter in letters if letter in term)
                shape = [SIDES[letter] if letter in term else 1 for letter in letters]
                factors.append(np.einsum(f"{term}->{own}", operand).reshape(shape))
            expected = add(functools.reduce(multiply, factors), axis=tuple(range(len(result), len(letters))))
            assert_same(sl.einsum(spec, *operands, semiring=semiring), expected, f"{spec} {dtype}")


def test_operands_of_any_kind_and_type_mix():
    rng = np.random.default_rng(3)
    a, b = random_values(rng, (2, 3), "float32"), random_values(rng, (3, 2), "complex128")
    assert_same(sl.einsum("ij,jk,k", sl.array(a), b, [1, 2]), a @ b @ [1, 2])
    assert_same(sl.einsum("ij,->ji", a, 0.5), a.T * 0.5)
    assert_same(sl.eval('einsum("ij,jk", a, b)', a=a, b=b), a @ b)


def test_a_diagonal_does_not_follow_later_changes_to_its_operand():
    a = np.eye(3)
    diagonal = sl.einsum("ii->i", a)
    a[:] = 7
    assert_same(diagonal, np.ones(3))


def test_the_path_is_the_cheapest():
    sides = [30, 35, 15, 5, 10, 20, 25]
    path = sl.einsum_path("ab,bc,cd,de,ef,fg", *(np.ones(sides[i : i + 2]) for i in range(6)))
    assert path["cost"] == sum(step["cost"] for step in path["steps"]) == 15_125
    assert path["steps"][-1] == {"operands": (7, 9), "spec": "ad,dg->ag", "shape": (30, 25), "cost": 3750}
    assert path["naive_cost"] == 5 * np.prod(sides)


@pytest.mark.parametrize("axes", [0, 2, (0, 2), (-1, 1), ([1], [0]), ([2, 0], [1, -1]), ((0, 1, 2), (2, 0, 1))])
def test_tensordot(axes):
    rng = np.random.default_rng(4)
    for dtype in DTYPES:
        operands = [random_strided(rng, shape, dtype) for shape in [(2, 3, 4), (3, 4, 2)]]
        assert_same(sl.tensordot(*operands, axes), np.tensordot(*widened(operands), axes), dtype)


def test_tensordot_under_a_semiring():
    rng = np.random.default_rng(5)
    a, b = random_strided(rng, (2, 3, 4), "float64"), random_strided(rng, (3, 4, 5), "float64")
    assert_same(sl.tensordot(a, b, semiring="min.+"), (a[..., None] + b).min(axis=(1, 2)))
    assert_same(sl.tensordot(np.ones((2, 0)), np.ones((0, 3)), 1, "min.+"), np.full((2, 3), np.inf))


def test_the_signature_shows_any_number_of_operands():
    assert str(inspect.signature(sl.einsum)) == "(spec, *operands, semiring='+.*')"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: sl.einsum("ij,jk", a), ValueError, "is for 2 operands, but got 1"),
        (lambda a: sl.einsum("ij,jk", a, a), ValueError, "index `j` has length 3"),
        (lambda a: sl.einsum("ij->k", a), ValueError, "which no operand has"),
        (lambda a: sl.einsum(a, [0, 1]), TypeError, "expected text"),
        (lambda a: sl.einsum("ij", a * 1j, semiring="min.+"), TypeError, "not defined for complex128"),
        (lambda a: sl.tensordot(a, a, 1), ValueError, "differ in length"),
        (lambda a: sl.tensordot(a, a, (2, 0)), np.exceptions.AxisError, "axis 2 is out of range"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call(np.ones((2, 3)))
