"""Sparse networks, beside a plain NumPy model."""

import itertools
import math
import pickle

import numpy as np
import pytest
import scipy.sparse as sp
import semilink as sl
from support import entries


def random_matrix(rng, shape, density, dtype="float64"):
    """Small whole numbers, some of them stored zeros, so that every sum is exact."""
    stored = rng.random(shape) < density
    return sp.csr_array((rng.integers(-2, 3, stored.sum()).astype(dtype), np.nonzero(stored)), shape=shape)


def random_network(rng, dtype="float64"):
    widths = rng.choice([1, 3, 17, 64, 70], rng.integers(2, 6))
    layers = [random_matrix(rng, shape, rng.choice([0.03, 0.2, 1]), dtype) for shape in itertools.pairwise(widths)]
    biases = [rng.integers(-2, 3, rng.choice([None, width])) / 2 for width in widths[1:]]
    count = rng.choice([0, 1, 5, 40, 150])
    # Rows of very different lengths are held in different ways.
    inputs = random_matrix(rng, (count, widths[0]), rng.choice([0, 0.05, 0.5, 1], (count, 1)), dtype)
    if rng.random() < 0.6:
        inputs.eliminate_zeros()
    return inputs, layers, biases, rng.choice([None, 1.5, 32])


def model(inputs, layers, biases, clamp=None):
    """The last activations by their place, and the number of rows that have any after each layer."""

    def structure(matrix):
        return sp.csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape).toarray()

    y, stored, live = inputs.toarray(), structure(inputs), []
    for layer, bias in zip(layers, biases, strict=True):
        is_spoilt = np.isnan(y) @ structure(layer) > 0
        sums = np.where(is_spoilt, np.nan, np.nan_to_num(y) @ layer.toarray())
        y = np.where(stored @ structure(layer) > 0, np.clip(sums + bias, 0, clamp), 0)
        stored = y != 0
        live.append(int(stored.any(axis=1).sum()))
    return entries(sp.coo_array(y)), live


def name(neuron):
    return f"n{neuron}"


def keyed(matrix, label):
    rows, cols = ([label(int(place)) for place in axis] for axis in matrix.tocoo().coords)
    return sl.assoc(rows, cols, matrix.data)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fused", [True, False])
def test_activations_are_the_models(dtype, fused):
    rng = np.random.default_rng(0)
    for _ in range(60):
        inputs, layers, biases, clamp = random_network(rng, dtype)
        expected, live = model(inputs, layers, biases, clamp)
        network = sl.SparseNetwork(layers, biases, clamp)
        for found in network(inputs, fused=fused), sl.infer(inputs, layers, biases, clamp, fused=fused):
            assert (type(found), found.shape, found.dtype) == (sl.Sparse, (inputs.shape[0], layers[-1].shape[1]), dtype)
            assert entries(found) == expected
        assert network.live_rows(inputs) == sl.live_rows(inputs, layers, biases, clamp) == live


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("bias", [-1, 0.5])
def test_many_rows_through_a_deep_network(dtype, bias):
    rng = np.random.default_rng(1)
    layers = [random_matrix(rng, (48, 48), 0.1, dtype) for _ in range(12)]
    inputs = random_matrix(rng, (1500, 48), rng.random((1500, 1)) ** 3, dtype)
    expected, live = model(inputs, layers, [bias] * 12, 8)
    assert 0 < live[-1] < 1500
    network = sl.SparseNetwork(layers, bias, 8)
    assert entries(network(inputs)) == expected
    assert network.live_rows(inputs) == live


def test_few_entries_in_wide_layers():
    rng = np.random.default_rng(2)
    layers = [random_matrix(rng, shape, 3 / shape[1]) for shape in [(30, 4000), (4000, 50)]]
    inputs = random_matrix(rng, (60, 30), 0.1)
    assert entries(sl.infer(inputs, layers, 0.5)) == model(inputs, layers, [0.5, 0.5])[0]


@pytest.mark.parametrize("fused", [True, False])
def test_a_bias_is_added_only_where_the_product_has_an_entry(fused):
    layer = sl.coo([0, 1, 0, 2], [0, 0, 1, 2], [1.0, -1.0, 0.0, 1.0], shape=(3, 4))
    inputs = sl.coo([0, 0, 1], [0, 1, 2], [1.0, 1.0, 0.0], shape=(3, 3))
    # Terms that cancel, a stored zero weight and a stored zero input all make an entry.
    assert entries(sl.infer(inputs, [layer], 2, fused=fused)) == {(0, 0): 2, (0, 1): 2, (1, 2): 2}


def test_the_zeros_of_a_tensor_are_no_entries():
    rng = np.random.default_rng(3)
    for _ in range(20):
        inputs, layers, biases, clamp = random_network(rng)
        inputs, layers = inputs.toarray(), [layer.toarray() for layer in layers]
        expected, _ = model(sp.csr_array(inputs), map(sp.csr_array, layers), biases, clamp)
        assert entries(sl.SparseNetwork(layers, biases, clamp)(inputs)) == expected


@pytest.mark.parametrize("fused", [True, False])
def test_a_vector_is_one_input(fused):
    rng = np.random.default_rng(4)
    for _ in range(20):
        _, layers, biases, clamp = random_network(rng)
        vector = rng.integers(0, 3, layers[0].shape[0]).astype(float)
        expected, live = model(sp.csr_array(vector[None, :]), layers, biases, clamp)
        network = sl.SparseNetwork(layers, biases, clamp)
        for given in vector, vector.tolist(), sl.sparse(vector):
            found = network(given, fused=fused)
            assert found.shape == layers[-1].shape[1:]
            assert entries(found) == {neuron: value for (_, neuron), value in expected.items()}
            assert network.live_rows(given) == live


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fused", [True, False])
def test_nan_spreads_to_the_neurons_that_it_reaches(dtype, fused):
    rng = np.random.default_rng(5)
    for _ in range(30):
        inputs, layers, biases, clamp = random_network(rng, dtype)
        inputs.data[rng.random(inputs.nnz) < 0.02] = math.nan
        found = entries(sl.infer(inputs, layers, biases, clamp, fused=fused))
        np.testing.assert_equal(found, model(inputs, layers, biases, clamp)[0])


@pytest.mark.parametrize("label", [name, lambda neuron: 90 - 7 * neuron], ids=["text", "integers"])
@pytest.mark.parametrize("fused", [True, False])
def test_keyed_layers_line_up_by_key(label, fused):
    rng = np.random.default_rng(6)
    for _ in range(20):
        # Some neurons have no weights in or none out, so that neighbouring layers have different keys.
        layers = [random_matrix(rng, shape, 0.12) for shape in itertools.pairwise([20, 15, 18, 12])]
        inputs = random_matrix(rng, (25, 20), 0.3)
        biases = [0.5, rng.integers(-2, 3, 18) / 2, -0.5]
        expected, live = model(inputs, layers, biases, 4)
        (neurons,) = np.nonzero(biases[1])
        biases[1] = sl.assoc([label(int(neuron)) for neuron in neurons], None, biases[1][neurons])
        network = sl.SparseNetwork([keyed(layer, label) for layer in layers], biases, 4)
        found = network(keyed(inputs, label), fused=fused)
        assert entries(found) == {(label(row), label(col)): value for (row, col), value in expected.items()}
        assert network.live_rows(keyed(inputs, label)) == live


def test_inputs_that_share_no_key_with_the_first_layer_give_a_warning():
    with pytest.warns(UserWarning, match="no column key"):
        assert sl.infer(sl.assoc(["row"], ["q"]), [sl.assoc(["a"], ["b"])]).nnz == 0


def test_vast_layers_need_room_only_for_their_entries():
    side = 2**44
    layers = [sl.coo([7, 2**43], [2**42, 2**42], [2.0, 3.0], shape=(side, side)), sl.coo([2**42], [1], shape=(side, 2))]
    inputs = sl.coo([2**41, 2**41, 3], [7, 2**43, 8], 1.0, shape=(side, side))
    for fused in True, False:
        found = sl.infer(inputs, layers, -1, fused=fused)
        assert (found.shape, entries(found)) == ((side, 2), {(2**41, 1): 3})


def test_each_form_of_bias():
    rng = np.random.default_rng(7)
    layers, inputs = [random_matrix(rng, (5, 5), 0.7) for _ in range(3)], random_matrix(rng, (30, 5), 0.6)
    vector, matrix = np.array([1, -1, 0, 0.5, 2]), rng.integers(-2, 3, (3, 5)) / 2
    for given, meant in (
        (1, [1] * 3),
        ([1, -0.5, 2], [1, -0.5, 2]),
        (np.array([1, -0.5, 2]), [1, -0.5, 2]),
        (vector, [vector] * 3),
        (vector.tolist(), [vector] * 3),
        (sl.sparse(vector), [vector] * 3),
        (matrix, matrix),
        (matrix.tolist(), matrix),
        ([vector, 1, sl.sparse(vector)], [vector, 1, vector]),
    ):
        assert entries(sl.SparseNetwork(layers, given)(inputs)) == model(inputs, layers, meant)[0]


@pytest.mark.parametrize(
    ("weights", "inputs", "asked", "expected"),
    [
        ("float32", "float32", None, "float32"),
        ("float32", "bool", None, "float32"),
        ("float32", "float64", None, "float64"),
        ("float64", "float32", None, "float64"),
        ("int64", "int64", None, "float64"),
        ("float64", "float64", "float32", "float32"),
        ("float32", "float32", "float64", "float64"),
    ],
)
def test_the_type_that_it_computes_in(weights, inputs, asked, expected):
    layers, y = [np.ones((1, 1), weights)], np.ones((1, 1), inputs)
    for found in sl.SparseNetwork(layers, 0.1, dtype=asked)(y), sl.infer(y, layers, 0.1, dtype=asked):
        assert (found.dtype, float(found[0, 0])) == (expected, float(np.dtype(expected).type(0.1) + 1))


def test_a_pickled_network_gives_the_same():
    rng = np.random.default_rng(8)
    for dtype in [None, "float32"] * 6:
        inputs, layers, biases, clamp = random_network(rng)
        found = pickle.loads(pickle.dumps(sl.SparseNetwork(layers, biases, clamp, dtype=dtype)))(inputs)
        assert (entries(found), found.dtype) == (model(inputs, layers, biases, clamp)[0], dtype or "float64")
    network = sl.SparseNetwork([sl.assoc(["a", "a"], ["x", "y"], [2, 3])], [sl.assoc(["y"], None, [0.5])])
    assert entries(pickle.loads(pickle.dumps(network))(sl.assoc(["a"]))) == {"x": 2, "y": 3.5}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_network_keeps_its_own_weights(dtype):
    layer = sp.csr_array(np.array([[1, 2], [0, 3]], "float32"))
    bias = np.array([1, 2], "float32")
    network = sl.SparseNetwork([sl.array(layer, copy=False)], [sl.array(bias, copy=False)])
    layer.data[:], bias[:] = 100, 100
    for each in network, pickle.loads(pickle.dumps(network)):
        assert entries(each(np.ones(2, dtype))) == {0: 2, 1: 7}


def write_tsv(path, matrix):
    path.write_text("".join(f"{row + 1}\t{col + 1}\t{value:g}\n" for (row, col), value in entries(matrix).items()))


def test_the_files_of_the_challenge(tmp_path):
    rng = np.random.default_rng(9)
    layers = [random_matrix(rng, (32, 32), 0.3) / 2 for _ in range(11)]
    # No one file need name the last neuron.
    layers[0] = sp.csr_array(layers[0][:20, :25])
    layers[0].resize(32, 32)
    inputs = random_matrix(rng, (12, 30), 0.4)
    inputs.resize(14, 32)
    for number, layer in enumerate(layers, 1):
        write_tsv(tmp_path / f"n32-l{number}.tsv", layer)
    write_tsv(tmp_path / "n32-l13.tsv", layers[0])
    write_tsv(tmp_path / "images.tsv", inputs)
    pattern = str(tmp_path / "n32-l{}.tsv")

    read = sl.read_layers(pattern)
    assert [(layer.shape, entries(layer)) for layer in read] == [((32, 32), entries(layer)) for layer in layers]
    assert [layer.dtype for layer in sl.read_layers(pattern, 2, dtype="float32")] == ["float32"] * 2
    images = sl.read(tmp_path / "images.tsv", row=0, col=1, value=2, origin=1, shape=(14, 32))
    assert (images.shape, entries(images)) == ((14, 32), entries(inputs))
    assert entries(sl.SparseNetwork(read, -0.5, 32)(images)) == model(inputs, layers, [-0.5] * 11, 32)[0]

    with pytest.raises(FileNotFoundError, match="n32-l12"):
        sl.read_layers(pattern, 13)
    with pytest.raises(FileNotFoundError, match="other-1"):
        sl.read_layers(str(tmp_path / "other-{}.tsv"))
    with pytest.raises(ValueError, match="layer's number"):
        sl.read_layers(str(tmp_path / "n32-l1.tsv"))
    (tmp_path / "n32-l3.tsv").write_text("")
    with pytest.raises(ValueError, match=r"n32-l3\.tsv.*no weights"):
        sl.read_layers(pattern)


def test_matrix_market_layers_keep_their_shapes(tmp_path):
    rng = np.random.default_rng(10)
    layers = [random_matrix(rng, shape, 0.5) for shape in [(4, 9), (9, 2)]]
    for number, layer in enumerate(layers, 1):
        sl.write(tmp_path / f"{number}.mtx", layer)
    read = sl.read_layers(str(tmp_path / "{}.mtx"))
    assert [(layer.shape, entries(layer)) for layer in read] == [(layer.shape, entries(layer)) for layer in layers]


def test_positions_in_a_file_must_fit_the_origin_and_shape(tmp_path):
    path = tmp_path / "1.tsv"
    path.write_text("2\t5\t1.5\n0\t1\t2\n")
    found = sl.read(path, row=0, col=1, value=2, origin=0, shape=(None, 9))
    assert (found.shape, entries(found)) == ((3, 9), {(2, 5): 1.5, (0, 1): 2})
    with pytest.raises(ValueError, match=r"1\.tsv.*row 0"):
        sl.read_layers(str(tmp_path / "{}.tsv"))
    with pytest.raises(ValueError, match=r"1\.tsv.*column 5"):
        sl.read(path, row=0, col=1, value=2, origin=0, shape=(3, 5))


WIDE, SQUARE = np.ones((2, 3)), np.ones((2, 2))
MISTAKES = [
    ({"weights": []}, ValueError, "at least one layer"),
    ({"weights": SQUARE}, TypeError, "one matrix"),
    ({"weights": [np.ones(2)]}, TypeError, "matrix of weights"),
    ({"weights": [WIDE, SQUARE]}, ValueError, "2 rows, but the one before has 3 columns"),
    ({"weights": [SQUARE * math.nan]}, ValueError, "finite"),
    ({"weights": [SQUARE * 1j]}, TypeError, "real numbers"),
    ({"weights": [SQUARE, sl.assoc(["a"], ["b"])]}, TypeError, "key"),
    ({"weights": [sl.assoc(["a"], ["b"])] * 2}, ValueError, "no row key"),
    ({"weights": [WIDE], "bias": [1, 2]}, ValueError, "bias has a length of 2"),
    ({"weights": [WIDE], "bias": [np.ones(2)]}, ValueError, "3 columns, but its vector of biases has a length of 2"),
    ({"weights": [SQUARE] * 2, "bias": np.ones(2)}, ValueError, "for each layer or for each neuron"),
    ({"weights": [WIDE], "bias": math.inf}, ValueError, "finite"),
    ({"weights": [WIDE], "clamp": 0}, ValueError, "above 0"),
    ({"weights": [WIDE], "clamp": math.nan}, ValueError, "above 0"),
    ({"weights": [WIDE], "dtype": "int32"}, ValueError, "float32 or float64"),
]


@pytest.mark.parametrize(("arguments", "error", "words"), MISTAKES)
def test_a_faulty_network_is_refused_when_it_is_made(arguments, error, words):
    with pytest.raises(error, match=words):
        sl.SparseNetwork(**arguments)


def test_inputs_must_fit_the_first_layer():
    network = sl.SparseNetwork([WIDE])
    for run in network, network.live_rows:
        with pytest.raises(ValueError, match="3 columns, but the first layer has 2 rows"):
            run(WIDE)
        with pytest.raises(TypeError, match="key"):
            run(sl.assoc(["a"], ["b"]))
