"""SciPy, pandas, Polars and NetworkX, both ways."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
import semilink as sl
from support import DTYPES, ROOT, entries, random_sparse

ROUTES = ROOT / "examples/routes.csv"


@pytest.mark.parametrize("form", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_scipy_format(form, kind):
    rng = np.random.default_rng(0)
    for dtype in [*DTYPES, "int8", "uint32"]:
        for shape in (12, 8), (1, 40), (0, 3), (3, 0):
            source = getattr(sp, f"{form}_{kind}")(random_sparse(rng, shape, dtype))
            ours = sl.array(source)
            assert (type(ours), ours.shape, entries(ours)) == (sl.Sparse, shape, entries(source))
            assert ours.dtype == dtype or dtype not in DTYPES
            back = ours.to_scipy(form)
            assert (back.format, back.dtype) == (form, ours.dtype)
            assert np.array_equal(back.toarray(), source.toarray())


@pytest.mark.parametrize("make", [sp.csr_array, sp.csc_array])
def test_unsorted_and_duplicate_indices_are_summed_and_left_alone(make):
    indices = [2, 0, 2, 1, 0]
    source = make(([1.0, 2, 4, 0, 8], indices, [0, 3, 3, 5]), shape=(3, 3))
    ours = sl.array(source)
    assert source.indices.tolist() == indices
    assert (ours.nnz, sl.dense(ours).tolist()) == (4, source.toarray().tolist())
    with pytest.raises(ValueError, match="cannot be borrowed"):
        sl.array(source, copy=False)


def test_duplicates_neither_overflow_nor_count_truth_values():
    twice = [0, 0], [1, 1]
    assert entries(sl.array(sp.coo_array((np.int32([2**31 - 1, 1]), twice)))) == {(0, 1): 2**31}
    assert sl.array(sp.coo_array(([True, True], twice)))[0, 1] is True


@pytest.mark.parametrize(("part", "damaged"), [("indices", [0, 9]), ("indices", [-1, 0]), ("indptr", [0, 5, 2])])
def test_a_damaged_scipy_matrix_is_an_error(part, damaged):
    source = sp.csr_array(np.eye(2))
    getattr(source, part)[:] = damaged
    with pytest.raises((IndexError, ValueError)):
        sl.array(source)


def test_vectors_and_huge_sides():
    vector = sl.array(sp.coo_array(np.array([0, 3.0, 0])))
    assert (vector.shape, vector.to_scipy().toarray().tolist()) == ((3,), [0, 3, 0])
    assert sl.sum(sp.csr_array(np.eye(2)), axis=0).to_scipy().shape == (2,)
    for shape in (2**60, 2**60), (3, 2**40), (10**5, 10**5):
        source = sp.coo_array(([1.5], ([2], [shape[1] - 1])), shape=shape)
        back = sl.array(source.tocsr() if shape[0] < 2**30 else source).to_scipy()
        assert (back.shape, entries(back)) == (shape, entries(source))


@pytest.mark.parametrize("read_csv", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    "columns",
    [
        {"row": "origin", "col": "destination", "value": "miles"},
        {"row": "origin", "col": "destination"},
        {"row": "origin", "value": "flights", "duplicates": "sum"},
    ],
)
def test_a_frame_gives_what_its_file_does(read_csv, columns):
    assert entries(sl.from_frame(read_csv(ROUTES), **columns)) == entries(sl.read(ROUTES, **columns))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_missing_keys_and_values_give_no_entry(make):
    frame = make({"who": ["a", None, "007", "b"], "id": [1, 2, None, 4], "score": [1.5, 2.5, 3.5, None]})
    assert entries(sl.from_frame(frame, "who", "id", "score")) == {("a", 1): 1.5}
    assert entries(sl.from_frame(frame, 0, value=2)) == {"007": 3.5, "a": 1.5}
    assert entries(sl.from_frame(frame, "id", value="who")) == {1: "a", 4: "b"}
    assert sl.from_frame(frame[3:], "who")["b", :] == {"id": 4}
    assert sl.from_frame(frame[:0], "who", "id", "score").nnz == 0
    with pytest.raises(ValueError, match="no column 'Who': the columns are 'who'"):
        sl.from_frame(frame, "Who")
    assert entries(sl.from_frame(frame, "score", "who")) == {(1.5, "a"): 1, (3.5, "007"): 1}


def test_pandas_index_categories_and_nullable_types():
    frame = pd.DataFrame({"n": pd.array([2**60 + 1, None], "Int64"), "kind": pd.Categorical(["x", "y"])}, ["p", "q"])
    assert entries(sl.array(frame["n"])) == {"p": 2**60 + 1}
    assert entries(sl.from_frame(frame, col="kind")) == {("p", "x"): 1, ("q", "y"): 1}
    assert entries(sl.assoc(frame.index, frame["kind"], pd.Series([1, 2], [9, 8]))) == {("p", "x"): 1, ("q", "y"): 2}
    assert sl.array(frame[["n"]].assign(x=0.5))["p", :] == {"n": 2**60 + 1, "x": 0.5}
    with pytest.raises(TypeError, match="datetime"):
        sl.array(pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}))
    with pytest.raises(ValueError, match=r'entry \["a"\] is given more than once'):
        sl.array(pd.Series([1, 2], ["a", "a"]))


def test_nan_is_a_value_in_polars():
    assert sl.from_frame(pl.DataFrame({"x": [float("nan"), None]}), value="x").nnz == 1


@pytest.mark.parametrize(
    "values",
    [[2**60 + 1, 2, 3], [0.5, 0.0, 1.5], [True, False, True], ["=1+1", "é", "007"], [{"p"}, {"q", "r"}, {"p"}]],
)
def test_frames_come_back(values):
    array = sl.assoc(["a", "a", "b"], ["row", "y", "y"], values)
    for long in array.to_pandas(), array.to_polars():
        assert list(long.columns) == ["row", "col", "value"]
        assert entries(sl.from_frame(long, "row", "col", "value")) == entries(array)
    assert entries(sl.array(array.to_pandas(wide=True))) == entries(array)
    assert entries(sl.from_frame(array.to_polars(wide=True), 0)) == entries(array)
    assert array["a", :].to_pandas(wide=True).to_dict() == {"row": values[0], "y": values[1]}
    assert array["a", :].to_polars().columns == ["key", "value"]


def test_tensors_as_frames():
    matrix = sl.array([[1, 2], [3, 4]])
    assert matrix.to_pandas().to_numpy().tolist() == matrix.to_polars().to_numpy().tolist() == matrix.tolist()
    assert matrix[0].to_pandas().tolist() == matrix[0].to_polars().to_list() == [1, 2]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_graphs_come_back(kind):
    graph = kind([("a", "b", {"weight": 0}), ("c", "a", {"weight": 2}), ("c", "c", {"weight": 3})])
    array = sl.from_networkx(graph)
    assert np.array_equal(sl.dense(array[["a", "c"], :]), nx.to_numpy_array(graph)[[0, 2]])
    assert array["a", "b"] == 0
    assert nx.utils.graphs_equal(array.to_networkx(create_using=kind), graph)


def test_parallel_edges_weights_and_nodes():
    assert entries(sl.array(nx.MultiDiGraph([(1, 2), (1, 2)]))) == {(1, 2): 2}
    weighted = nx.MultiDiGraph([(1, 2, {"km": 5}), (1, 2, {"km": 3}), (2, 1, {})])
    assert entries(sl.from_networkx(weighted, "km", duplicates="min")) == {(1, 2): 3, (2, 1): 1}
    with pytest.raises(ValueError, match="duplicates="):
        sl.from_networkx(weighted, "km")
    with pytest.raises(TypeError, match="all text or all integers"):
        sl.array(nx.Graph([(1, "a")]))
    assert sl.array(nx.Graph()).shape == (0, 0)
    assert list(sl.coo([0], [1], shape=(4, 4)).to_networkx()) == [0, 1, 2, 3]


def test_an_undirected_graph_cannot_hold_two_weights():
    with pytest.raises(ValueError, match="two weights"):
        sl.coo([0, 1], [1, 0], [1, 2]).to_networkx(create_using=nx.Graph)


@pytest.mark.parametrize("read_csv", [pd.read_csv, pl.read_csv])
def test_a_mixed_frame_is_a_table(read_csv):
    table = sl.from_frame(read_csv(ROUTES))
    assert table[0, :] == {"origin": "ABE", "destination": "ATL", "flights": 853, "miles": 692}
    assert sl.all_equal(table, sl.read(ROUTES))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("item", [[1, 2], b"x", Decimal(1), datetime(2020, 1, 1, tzinfo=UTC), timedelta(1)])
def test_a_column_of_anything_else_is_not_made_text(make, item):
    with pytest.raises(TypeError, match="the column 'odd'"):
        sl.from_frame(make({"name": ["p"], "odd": [item]}))


def test_nulls_do_not_become_nan():
    values = [2**60 + 1, None]
    for column in pd.Series(values, dtype="Int64"), pl.Series(values), pa.array(values):
        with pytest.raises(ValueError, match="has nulls"):
            sl.assoc(["a", "b"], None, column)
        assert sl.assoc(["a"], None, column[:1])["a"] == values[0]
    with pytest.raises(ValueError, match="has nulls"):
        sl.array(pl.Series(values))


def test_a_series_is_keyed_on_either_side():
    series = pd.Series([1, 2], ["a", "b"])
    assert entries(series + sl.array(series)) == entries(sl.array(series) + series) == {"a": 2, "b": 4}
    with pytest.raises(TypeError, match="reset_index"):
        sl.array(pd.Series([1], pd.MultiIndex.from_tuples([("a", "b")])))


def test_a_wide_matrix_can_be_borrowed():
    source = sp.csr_array(([1.0, 2], ([0, 1], [900_000, 0])), shape=(2, 10**6))
    borrowed = sl.array(source, copy=False)
    source.data *= 2
    assert entries(borrowed) == entries(source)
