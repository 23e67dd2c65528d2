"""Finding where two arrays differ, and assignment in programs, against NumPy and SciPy."""

import numpy as np
import pytest
import semilink as sl
from support import DTYPES, entries, random_shape, random_sparse, random_strided


def test_the_first_mismatch_is_numpys_for_any_types_and_strides():
    rng = np.random.default_rng(1)
    for _ in range(400):
        shape, atol = random_shape(rng), int(rng.choice([0, 3, 20]))
        a, b, x = (random_strided(rng, shape, rng.choice(DTYPES)) for _ in range(3))
        distance = np.abs(a.astype(complex) - b.astype(complex))
        places = [tuple(place) for place in np.argwhere(distance > atol)]
        found = sl.first_mismatch(a, b, atol=atol, input=x)
        assert sl.all_equal(a, b) == np.array_equal(a, b)
        if not places:
            assert found is None
            continue
        first = places[0]
        assert (found["index"], found["count"], found["total"]) == (first, len(places), a.size)
        assert (found["found"], found["expected"], found["input"]) == (a[first], b[first], x[first])
        assert found["greatest_difference"] == pytest.approx(distance.max())
        assert distance[found["greatest_index"]] == pytest.approx(distance.max())


@pytest.mark.parametrize("options", [{}, {"equal_nan": True}, {"rtol": 0.5, "atol": 0}])
def test_isclose_and_allclose_are_numpys(options):
    values = np.array([0, 1e-9, 1e-7, 1, 1 + 1e-6, 1 + 1e-4, 2, -2, np.inf, -np.inf, np.nan])
    many = np.random.default_rng(2).choice(values, (5000, 1))
    np.testing.assert_array_equal(sl.isclose(many, values, **options), np.isclose(many, values, **options))
    for a in values:
        assert [sl.allclose(a, b, **options) for b in values] == [np.allclose(a, b, **options) for b in values]


def test_sparse_arrays_are_compared_by_entry_and_with_tensors_by_cell():
    rng = np.random.default_rng(3)
    for _ in range(200):
        shape = tuple(rng.integers(1, 60, 2))
        a, b = random_sparse(rng, shape), random_sparse(rng, shape, "int32")
        left, right = entries(a), entries(b)
        places = sorted(place for place in left | right if left.get(place) != right.get(place))
        found = sl.first_mismatch(a, b)
        assert sl.all_equal(a, a.toarray())
        assert sl.all_equal(a.toarray(), b) == np.array_equal(a.toarray(), b.toarray())
        assert (found is None) == (not places)
        if places:
            assert (found["index"], found["count"], found["total"]) == (places[0], len(places), len(left | right))
            assert (found["found"], found["expected"]) == (left.get(places[0]), right.get(places[0]))


def test_a_failed_assertion_is_an_assertion_error_with_the_report():
    x = np.float32([[1.5, -2], [-0.5, 3]])
    sl.assert_close(sl.relu(x), np.maximum(x, 0) * (1 + 1e-6))
    with pytest.raises(AssertionError, match=r"first at \[1, 0\]: found -0.5, expected 0.0, input -0.5"):
        sl.assert_close(np.where(x < -1, 0, x), sl.relu(x), input=x)
    with pytest.raises(AssertionError, match=r'first at \["a", "y"\]: found no entry, expected 1'):
        sl.eval("assert_close(a, b)", a=sl.assoc(["b"], ["y"]), b=sl.assoc(["a"], ["y"]))
    with pytest.raises(ValueError, match="tolerance"):
        sl.assert_close(x, x, atol=-1)


@pytest.mark.parametrize(
    "statement",
    [
        "a[1, 2] = 9",
        "a[:, 0] += 1",
        "a[a < 0] = 0",
        "a[a < 0] *= 2",
        "a[1:] = a[:-1]",
        "a[:, ::-1] -= a",
        "a[...] = a.T",
    ],
)
def test_assignment_is_numpys_but_never_writes_an_input(statement):
    original = np.arange(-8.0, 8).reshape(4, 4)
    expected = {"a": original.copy()}
    exec(statement, expected)
    for given in original.copy(), np.asfortranarray(original), sl.array(original):
        np.testing.assert_array_equal(sl.eval(statement, a=given), expected["a"])
        np.testing.assert_array_equal(given, original)


def test_a_sparse_mask_selects_assigns_and_removes():
    a = sl.assoc(["x", "y", "z"], values=[-1, 2, 3])
    assert entries(a[a > 0]) == {"y": 2, "z": 3}
    a[a < 0] = 0
    del a[a > 2]
    assert entries(a) == {"x": 0, "y": 2}
