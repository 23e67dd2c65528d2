"""NumPy's and SciPy's files, Matrix Market, safetensors and sdf, both ways against those who own them."""

import gzip
import json
import struct

import numpy as np
import pytest
import safetensors.numpy
import scipy.io
import scipy.sparse as sp
import semilink as sl
from support import DTYPES, SHARED, assert_same, command, entries, random_sparse, random_strided

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public test files in ../shared")


def tensors(dtypes=DTYPES):
    rng, shapes = np.random.default_rng(0), [(), (0, 2), (5,), (3, 4, 2), (700, 1100)]
    return {
        f"{dtype}/{len(shape)} é{i}": random_strided(rng, shape, dtype)
        for dtype in dtypes
        for i, shape in enumerate(shapes)
    }


def assert_all_same(found, expected):
    assert set(found) == set(expected)
    for name, array in expected.items():
        assert_same(sl.array(found[name]) if array.ndim else np.asarray(found[name]).item(), array, name)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz_both_ways(tmp_path, save):
    arrays, path = tensors(), tmp_path / "a.npz"
    save(path, **arrays)
    assert_all_same(sl.read(path), arrays)
    assert_same(sl.read(path, name="int32/1 é2"), arrays["int32/1 é2"])
    sl.write(path, arrays)
    assert_all_same(dict(np.load(path)), arrays)


def test_one_array_is_itself_unless_all_are_asked_for(tmp_path):
    sl.write(tmp_path / "a.npz", [1, 2], name="w")
    assert sl.read(tmp_path / "a.npz").to_numpy().tolist() == [1, 2]
    assert list(sl.read(tmp_path / "a.npz", all=True)) == ["w"]
    with pytest.raises(ValueError, match=r'there is no array "x"\nhelp: it has "w"'):
        sl.read(tmp_path / "a.npz", name="x")


def test_objects_are_never_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", fine=[1], objects=np.array([{}, None]))
    with pytest.raises(ValueError, match=r'array "objects", byte \d+: only arrays of plain numbers'):
        sl.read(tmp_path / "a.npz")
    assert sl.read(tmp_path / "a.npz", name="fine").shape == (1,)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipy_sparse_npz_both_ways(tmp_path, form, dtype):
    rng, path = np.random.default_rng(1), tmp_path / "a.npz"
    for _ in range(6):
        matrix = random_sparse(rng, (6, 9), dtype)
        matrix = matrix.tobsr((2, 3)) if form == "bsr" else matrix.asformat(form)
        sp.save_npz(path, matrix)
        ours = sl.read(path)
        assert (ours.shape, ours.dtype, entries(ours)) == (matrix.shape, matrix.dtype, entries(matrix))
        sl.write(path, ours)
        again = sp.load_npz(path)
        assert (again.shape, again.dtype, entries(again)) == (matrix.shape, matrix.dtype, entries(matrix))


def test_scipy_vectors_huge_sides_and_repeats(tmp_path):
    path = tmp_path / "a.npz"
    huge = sp.coo_array(([1.5, 0.0], ([3, 2**50], [2**40, 1])), shape=(2**51, 2**41))
    for array in huge, sp.coo_array(np.array([0, 7, 0, 8])), sp.csr_array(np.array([0, 7, 0, 8])):
        sp.save_npz(path, array)
        assert entries(sl.read(path)) == entries(array)
        sl.write(path, sl.read(path))
        assert (sp.load_npz(path).shape, entries(sp.load_npz(path))) == (array.shape, entries(array))
    sp.save_npz(path, sp.coo_array(([1, 5], ([0, 0], [1, 1]))))
    assert (entries(sl.read(path)), entries(sl.read(path, duplicates="max"))) == ({(0, 1): 6}, {(0, 1): 5})


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64", "complex128"])
@pytest.mark.parametrize("order", ["csr", "csc", "shuffled", "symmetric"])
def test_long_matrix_market_files_both_ways(tmp_path, dtype, order):
    rng, path = np.random.default_rng(2), tmp_path / "a.mtx"
    matrix = sp.random_array((900, 900), density=0.08, rng=rng, format="coo")
    matrix.data = (matrix.data * 1e12 * (1 - 2j if dtype == "complex128" else -1)).astype(dtype)
    matrix = {"csr": matrix.tocsr(), "csc": matrix.tocsc(), "shuffled": matrix, "symmetric": matrix + matrix.T}[order]
    scipy.io.mmwrite(path, matrix, symmetry="symmetric" if order == "symmetric" else "general")
    ours = sl.read(path, dtype=dtype)
    assert entries(ours) == entries(matrix)
    sl.write(tmp_path / "a.mtx.gz", ours)
    assert entries(scipy.io.mmread(tmp_path / "a.mtx.gz", spmatrix=False).astype(dtype)) == entries(matrix)
    sl.write(path, matrix.toarray()[:300])
    assert_same(sl.read(path), scipy.io.mmread(path).astype(dtype))
    assert_same(sl.read(path), matrix.toarray()[:300])


def test_safetensors_both_ways(tmp_path):
    path, arrays = tmp_path / "a.safetensors", {name: array.copy() for name, array in tensors(DTYPES[:-1]).items()}
    safetensors.numpy.save_file(arrays, path, metadata={"note": "kept apart"})
    assert_all_same(sl.read(path), arrays)
    sl.write(path, arrays)
    assert_all_same(safetensors.numpy.load_file(path), arrays)
    safetensors.numpy.save_file({"half": np.float16([0.1, -np.inf]), "byte": np.uint8([255])}, path)
    assert_all_same(sl.read(path), {"half": np.float16([0.1, -np.inf]).astype("float32"), "byte": np.int32([255])})


@pytest.mark.parametrize(
    ("dtype", "data", "expected"),
    [
        ("BF16", "803f 20c0 807f", [1, -2.5, np.inf]),
        ("F8_E5M2", "3c c1 01", [1, -2.5, 2**-16]),
        ("F8_E4M3", "38 7e 81", [1, 448, -(2**-9)]),
    ],
)
def test_floats_that_numpy_lacks(tmp_path, dtype, data, expected):
    data = bytes.fromhex(data)
    header = json.dumps({"w": {"dtype": dtype, "shape": [3], "data_offsets": [0, len(data)]}}).encode()
    (tmp_path / "weights").write_bytes(struct.pack("<Q", len(header)) + header + data)
    assert sl.read(tmp_path / "weights").to_numpy().tolist() == expected


def sdf_bytes(name, array, long="q", order="<"):
    header = f"sdf4{struct.calcsize('=' + long)}{int(order == '<')}".encode().ljust(64, b"\0")
    sizes = [int(array.dtype.kind == "c"), array.ndim, *array.shape, array.size]
    numbers = array.astype(array.dtype.newbyteorder(order)).tobytes("F")
    return header + name.ljust(64, b"\0") + struct.pack(f"{order}{len(sizes)}{long}", *sizes) + numbers


@pytest.mark.parametrize("array", [np.arange(24.0).reshape(2, 3, 4), np.array([[1 + 2j, -3j]])])
def test_sdf_in_each_width_and_byte_order(tmp_path, array):
    path = tmp_path / "a.sdf"
    for long, order in ["q<", "q>", "i<", "i>"]:
        path.write_bytes(sdf_bytes(b"m", array, long, order))
        assert_same(sl.read(path), array)
    sl.write(path, array, name="m")
    assert path.read_bytes() == sdf_bytes(b"m", array)
    sl.write(path, {"scalar": 7, "list": [sl.array(array), sl.array([1])]})
    again = sl.read(path)
    assert (again["scalar"].to_numpy().tolist(), [item.shape for item in again["list"]]) == ([7.0], [array.shape, (1,)])


def test_sdf_refuses_what_it_would_change(tmp_path):
    for array, name, message in ([2**53 + 1], "n", "would round 9007199254740993"), ([1], "n" * 64, "up to 63 bytes"):
        with pytest.raises(ValueError, match=message):
            sl.write(tmp_path / "a.sdf", array, name=name)
    assert not list(tmp_path.iterdir())


@needs_shared
def test_the_tensor_librarys_own_files(tmp_path):
    def assert_record(found, record):
        for tensor, item in zip(*((found, record["items"]) if "items" in record else ([found], [record])), strict=True):
            values = [complex(*value) if item["tag"] else float(value) for value in item["data_first_index_fastest"]]
            assert_same(tensor, np.array(values).reshape(item["dims"] or [0], order="F"))

    paths = sorted((SHARED / "data/sdf").glob("*.sdf"))
    assert len(paths) == 8
    for path in paths:
        for position, record in enumerate(json.loads(path.with_suffix(".json").read_text())["records"]):
            assert_record(sl.read(path, name=position), record)
        assert command("convert", path, tmp_path / "copy.sdf").returncode == 0
        assert (tmp_path / "copy.sdf").read_bytes() == path.read_bytes()
    with pytest.warns(UserWarning, match='several arrays are named "x"'):
        assert sl.read(SHARED / "data/sdf/appended.sdf")["x"][0] == 2


@needs_shared
def test_every_public_matrix_market_file_survives_a_round_trip(tmp_path):
    paths = [path for folder in ("matrix_market", "lagraph") for path in (SHARED / "data" / folder).rglob("*.mtx")]
    for path in paths:
        first = sl.read(path, duplicates="last", dtype="complex128")
        sl.write(tmp_path / "a.mtx", first)
        assert sl.first_mismatch(sl.read(tmp_path / "a.mtx"), first) is None, path
    assert len(paths) > 130


def test_a_view_is_written_as_it_is_seen(tmp_path):
    rng = np.random.default_rng(3)
    for shape in [(7,), (5, 4), (300, 200)] * 4:
        view = random_strided(rng, shape, "float64")
        for name in "a.csv", "a.mtx", "a.npy":
            sl.write(tmp_path / name, sl.array(view, copy=False))
            np.testing.assert_array_equal(sl.read(tmp_path / name).to_numpy().reshape(shape), view)


def test_any_file_may_be_gzipped_in_several_members(tmp_path):
    array = np.arange(12.0).reshape(3, 4)
    for name in "a.npy", "a.csv", "a.mtx", "a.parquet", "a.npz":
        sl.write(tmp_path / f"{name}.gz", array)
        plain = gzip.decompress((tmp_path / f"{name}.gz").read_bytes())
        (tmp_path / name).write_bytes(gzip.compress(plain[:9]) + gzip.compress(plain[9:]))
        assert_same(sl.read(tmp_path / name), array)
