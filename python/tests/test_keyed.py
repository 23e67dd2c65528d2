"""What keyed arrays and tables do only in Python: functions as arguments, removal, streams, pickles and frames."""

import math
import pickle
import random
import re
from collections import Counter

import pandas as pd
import pytest
import semilink as sl
from support import entries

CELLS = {
    "id": ["b", "a", "c"],
    "n": [2**60 + 1, None, -4],
    "x": [0.5, 2.0, None],
    "ok": [True, None, False],
    "name": ["007", "=1+1", None],
}


def test_functions_and_patterns_select_and_rename_keys():
    a = sl.assoc(["ash", "elm", "oak"], [1, 2, 3], [10, 20, 30])
    assert entries(a[lambda key: "a" in key, lambda key: key > 1]) == {("oak", 3): 30}
    assert sl.rows(a[re.compile("^A|M$", re.IGNORECASE), :]) == ["ash", "elm"]
    assert entries(sl.rename(a, len, lambda key: key % 2, duplicates="sum")) == {(3, 0): 20, (3, 1): 40}
    assert sl.rows(sl.select(sl.table(CELLS, "id"), where={"n": lambda n: n < 0})) == ["c"]
    with pytest.raises(ZeroDivisionError):
        a[:, lambda key: 1 / (key - 2)]


def test_a_series_selects_by_its_values_unless_it_is_a_mask():
    a = sl.assoc([0, 1, 7, 8], values=[1, 2, 3, 4])
    assert entries(a[pd.Series([7, 8])]) == {7: 3, 8: 4}
    assert entries(a[pd.Series([True, False], [8, 0])]) == {8: 4}


def test_a_keyed_stream_takes_new_keys():
    rng, stream, totals = random.Random(1), sl.Accumulator(), Counter()
    for batch in range(30):
        cells = [(f"host {rng.randrange(10 * batch + 1)}", rng.randrange(5)) for _ in range(rng.randrange(1, 99))]
        stream.add(*zip(*cells, strict=True))
        totals.update(cells)
        if batch % 7 == 0:
            assert entries(stream.snapshot()) == totals


def test_rows_columns_and_cells_are_removed_from_a_table():
    table = sl.table(CELLS, "id")
    del table["a", :], table[:, ["x", "ok"]], table["b", "n"]
    assert table.to_dict() == {"id": ["b", "c"], "n": [None, -4], "name": ["007", None]}
    with pytest.raises(ValueError, match=re.escape('write T[:, "n"]')):
        del table["n"]


@pytest.mark.parametrize("row", [None, "id"])
def test_a_table_comes_back_with_its_types_and_order(row, tmp_path):
    table = sl.sort(sl.table(CELLS, row), "n")
    for again in pickle.loads(pickle.dumps(table)), sl.from_frame(table.to_pandas()):
        assert (repr(again.to_dict()), sl.rows(again)) == (repr(table.to_dict()), sl.rows(table))
    sl.write(tmp_path / "a.csv", table)
    for again in sl.from_frame(table.to_polars()), sl.read(tmp_path / "a.csv"):
        assert repr(again.to_dict()) == repr(table.to_dict())


def test_a_stray_cell_among_numbers_is_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("n,zip\n10,02134\n9,10001\nn/a,none\n")
    with pytest.warns(UserWarning, match='"n" is text, because "n/a"') as caught:
        sl.read(tmp_path / "a.csv")
    assert len(caught) == 1
    assert sl.read(tmp_path / "a.csv", missing="n/a").to_dict()["n"] == [10, 9, None]


def test_a_column_can_be_given_its_type(tmp_path):
    (tmp_path / "a.csv").write_text("version,zip,n\n1.10,02134,1\n1.1,10001,2\nnext,,3\n")
    table = sl.read(tmp_path / "a.csv", dtype={"version": "text", "zip": "int64", "n": "set"})
    assert table[0, :] == {"version": "1.10", "zip": 2134, "n": {"1"}}
    with pytest.raises(ValueError, match='"next" is not a number'):
        sl.read(tmp_path / "a.csv", dtype={"version": "float64"})
    with pytest.raises(ValueError, match="did you mean"):
        sl.read(tmp_path / "a.csv", dtype={"versoin": "text"})


def test_negating_a_keyed_comparison_warns():
    a = sl.assoc(["a", "b"], values=[1, 5])
    with pytest.warns(UserWarning, match="keeps only the true ones"):
        assert a[~(a > 2)].nnz == 0
    with pytest.warns(UserWarning, match="keeps only the true ones"):
        sl.eval("~(a > 2)", a=a)
    assert entries(sl.difference(a, a > 2)) == {"a": 1}


def test_the_laws_are_tried_on_a_semiring_of_functions():
    assert sl.check_laws((math.gcd, math.lcm, 0, 1), [4, 6, 9]) == []

    def shortest(x, y):
        return y if x is None else x if y is None else min(x, y, key=lambda word: (len(word), word))

    def joined(x, y):
        return None if None in (x, y) else x + y

    failures = {each["law"]: each for each in sl.check_laws((shortest, joined, None, ""), ["a", "b"])}
    assert list(failures) == [
        "A ⊗ B = B ⊗ A",
        "(A B)ᵀ = Bᵀ Aᵀ",
        "(A ⊗ D) (B ⊗ C) = (A B) ⊗ (D C), if |A|₀ = |D|₀ = ℙ",
    ]
    a, b, left, right = (failures["A ⊗ B = B ⊗ A"][name][0][2] for name in ("A", "B", "left", "right"))
    assert a + b == left != right == b + a


def test_the_value_of_an_unknown_key_is_an_error_that_suggests_a_near_one():
    miles = sl.assoc(["Boston"], ["Denver"], [1754])
    assert miles["Bostn", :].nnz == 0
    for array, index, near in (miles, ("Bostn", "Denver"), "Boston"), (sl.table(CELLS, "id"), ("b", "nmae"), "name"):
        with pytest.raises(KeyError, match=f'did you mean "{near}"'):
            array[index]
