"""Random shapes, strides, types and expressions, beside NumPy."""

import numpy as np
import pytest
import semilink as sl
from support import DTYPES, assert_same, random_shape, random_strided, random_values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NUMPY = {"abs": np.abs, "minimum": np.minimum, "maximum": np.maximum, "relu": lambda a: np.maximum(a, a.dtype.type(0))}
INFIX = ["+", "+", "-", "*", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!=", "&", "|", "^"]


def random_expression(rng, depth):
    if depth == 0:
        return str(rng.choice(["a", "b", "c"]))
    left = random_expression(rng, depth - 1)
    right = rng.choice(["2", "-3", "0.5"]) if rng.random() < 0.2 else random_expression(rng, rng.integers(depth))
    match rng.integers(10):
        case 0:
            return f"{rng.choice(['-', '~', 'abs', 'relu'])}({left})"
        case 1:
            return f"{rng.choice(['minimum', 'maximum'])}({left}, {right})"
    left, right = (left, right) if rng.random() < 0.5 else (right, left)
    return f"({left} {rng.choice(INFIX)} {right})"


def broadcastable(rng, shape):
    return tuple(1 if rng.random() < 0.2 else side for side in shape[rng.integers(2) * rng.integers(len(shape) + 1) :])


@pytest.mark.parametrize("seed", range(6))
def test_expressions_in_the_language_and_as_operators(seed):
    rng, compared = np.random.default_rng(seed), 0
    for _ in range(150):
        shape, source = random_shape(rng, 1), random_expression(rng, rng.integers(1, 4))
        # NumPy makes int8 of two booleans under // and %, and orders complex numbers.
        types = DTYPES[1:-1] if "//" in source or "%" in source else DTYPES[:-1]
        arrays = {name: random_strided(rng, broadcastable(rng, shape), rng.choice(types)) for name in "abc"}
        note = f"{source} on {[(each.shape, each.dtype) for each in arrays.values()]}"
        try:
            expected = eval(source, NUMPY | arrays)
        except TypeError:
            with pytest.raises(TypeError):
                sl.eval(source, **arrays)
            continue
        # Either of 0 and -0 may be the greater, which shows after a division.
        if expected.dtype == np.int8 or ("/" in source and ("imum" in source or "relu" in source)):
            continue
        assert_same(sl.eval(source, **arrays), expected, note)
        tensors = {name: sl.array(each, copy=bool(rng.integers(2))) for name, each in arrays.items()}
        # A function gives a Python number for a result without axes, which has lost its type.
        functions = {name: getattr(sl, name) for name in NUMPY}
        if all(each.ndim for each in arrays.values()):
            assert_same(eval(source, functions | tensors), expected, note)
        compared += 1
    assert compared > 75


@pytest.mark.parametrize("source", ["a * b + a", "a / (b * b + 0.25j)", "abs(a - b)", "a == b", "a ** 2 - b ** 3"])
def test_complex_arithmetic(source):
    rng = np.random.default_rng(0)
    for dtype in DTYPES[1:]:
        arrays = {"a": random_strided(rng, (9, 21), "complex128"), "b": random_strided(rng, (21,), dtype)}
        if dtype != "float32" or "j" not in source:
            assert_same(sl.eval(source, **arrays), eval(source, NUMPY | arrays), dtype)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "mean"])
def test_reductions(name):
    rng = np.random.default_rng(1)
    for _ in range(250):
        shape = random_shape(rng)
        a = random_strided(rng, shape, rng.choice(DTYPES[:-1] if name in ("min", "max") else DTYPES))
        if name == "prod":
            a = np.where(a == 0, a, np.ones_like(a))
        axes = None if rng.random() < 0.3 else tuple(axis - len(shape) for axis in range(len(shape)) if rng.integers(2))
        options = {"axis": axes, "keepdims": bool(rng.integers(2))}
        empty = {"initial": 0} if name in ("min", "max") and a.size == 0 else {}
        expected = getattr(np, name)(a, **options, **empty)
        assert_same(getattr(sl, name)(a, **options), expected, f"{shape} {a.dtype} {options}")


def test_argmin_and_argmax():
    rng = np.random.default_rng(2)
    for _ in range(100):
        a = random_strided(rng, tuple(rng.integers(1, 9, rng.integers(2, 4))), rng.choice(DTYPES[:-1]))
        axis = int(rng.integers(a.ndim))
        assert_same(sl.argmin(a, axis=axis), a.argmin(axis))
        assert sl.argmax(a) == np.unravel_index(a.argmax(), a.shape)


@pytest.mark.parametrize(
    ("semiring", "add", "multiply"),
    [("+.*", np.add, np.multiply), ("min.+", np.minimum, np.add), ("max.min", np.maximum, np.minimum)],
)
def test_products(semiring, add, multiply):
    rng = np.random.default_rng(3)
    for _ in range(80):
        rows, depth, cols = (int(rng.choice([1, 2, 5, 6, 7, 16, 31, 70])) for _ in range(3))
        dtype = rng.choice(["int64", "float32", "float64"])
        a, b = random_strided(rng, (rows, depth), dtype), random_strided(rng, (depth, cols), dtype)
        expected = add.reduce(multiply(a[:, :, None], b), axis=1)
        assert_same(sl.matmul(a, b, semiring), expected)
        assert_same(sl.matmul(a, b[:, 0], semiring), expected[:, 0])
        assert_same(sl.matmul(a[0], b, semiring), expected[0])


def random_index(rng, shape):
    """At most one list and then no single position, since there NumPy pairs them up."""
    listed = rng.integers(len(shape)) if rng.random() < 0.4 else None
    index = []
    for axis, side in enumerate(shape):
        bounds = [None if rng.integers(2) else int(rng.integers(-side - 2, side + 3)) for _ in range(2)]
        if axis == listed:
            index.append(rng.random(side) < 0.5 if rng.integers(2) or side == 0 else rng.integers(-side, side, 4))
        elif listed is None and side and rng.random() < 0.3:
            index.append(int(rng.integers(-side, side)))
        else:
            index += [None] * (rng.random() < 0.1) + [slice(*bounds, int(rng.choice([1, 1, 2, -1, -3])))]
    return tuple(index)


def test_indexing_and_assignment():
    rng = np.random.default_rng(4)
    for _ in range(600):
        shape, dtype = random_shape(rng, 1), rng.choice(DTYPES)
        a = random_strided(rng, shape, dtype)
        tensor, expected = sl.array(a, copy=bool(rng.integers(2))), a.copy()
        index = random_index(rng, shape) if rng.random() < 0.85 else rng.random(shape[: rng.integers(1, 4)]) < 0.5
        part = tensor[index]
        assert_same(part, a[index], f"{shape} {index}")
        values = random_strided(rng, broadcastable(rng, np.shape(part)), dtype)
        tensor[index] = expected[index] = values
        assert_same(tensor, expected, f"{shape} {index}")
        assert_same(part, a[index])


NPY_TYPES = [*DTYPES, "int8", "int16", "uint8", "uint16", "uint32", "uint64", "float16", "complex64"]


@pytest.mark.parametrize("dtype", NPY_TYPES)
@pytest.mark.parametrize("byte_order", "<>")
def test_every_type_in_memory_and_in_files(dtype, byte_order, tmp_path):
    a = random_values(np.random.default_rng(5), (4, 3, 2), dtype).astype(np.dtype(dtype).newbyteorder(byte_order))
    for layout in a, np.asfortranarray(a), a[::-1, 1:]:
        tensor = sl.array(layout)
        assert tensor.dtype == dtype or dtype not in DTYPES
        assert np.array_equal(tensor.to_numpy(), layout)
        np.save(tmp_path / "theirs.npy", layout)
        assert_same(sl.read(tmp_path / "theirs.npy"), tensor)
        sl.write(tmp_path / "ours.npy", tensor)
        assert_same(tensor, np.load(tmp_path / "ours.npy"))
