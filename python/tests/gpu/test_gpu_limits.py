"""What the GPU lacks, and what is too much for it."""

import doctest
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
import semilink as sl
from support import ROOT, random_values
from twins import assert_close, check


def test_arrays_in_many_buffers_and_grids_of_workgroups(restricted):
    restricted(page=1 << 14, groups=17)
    rng = np.random.default_rng(0)
    a, b = random_values(rng, (131, 67), "float32"), random_values(rng, (67, 71), "float32")
    s = sp.csr_array((rng.random((131, 131)) < 0.3) * rng.integers(1, 4, (131, 131)).astype("float32"))
    dense = ["a", "a[77:]", "a.T * 2 + flip(a).T", "sum(a, axis=0)", "max(a)", "a min.+ b"]
    for source in [*dense, "conv2d(a[None], b[None, None, :3, :3])", "s @ a[:, :9]", "s @ a[:, 0]", "bfs(s, 0)"]:
        check(source, atol=1e-3, a=a, b=b, s=s)
    check("infer(y, [s])", y=s[:40], s=s)


def test_arrays_past_the_default_binding_and_dispatch():
    """The first has more than 128 MiB, and the product has more than 65,535 workgroups."""
    a = sl.to_device((np.arange(2**25 + 12_345) % 1001).astype("float32"))
    doubled = sl.abs(a * 2)
    assert (sl.sum(doubled[-1001:]), sl.max(doubled - a), doubled[2**25]) == (1001 * 1000, 1000, 2**25 % 1001 * 2)
    rows = sp.csr_array((np.ones(9, "float32"), ([0, *range(69_992, 70_000)], np.zeros(9, int))), (70_000, 1))
    assert sl.sum(sl.to_device(rows) @ sl.reshape(a[:257], (1, 257))) == 9 * 256 * 257 / 2


def test_an_expression_with_more_arrays_than_bindings(restricted):
    restricted(bindings=8)
    arrays = {f"a{i}": np.full(5, i, "float32") for i in range(20)}
    check(" + ".join(arrays), **arrays)
    check(f"sum({' + '.join(arrays)})", **arrays)


def test_a_lack_of_memory_is_an_error_that_passes(restricted):
    restricted(memory=1 << 20)
    a = sl.to_device(np.ones(100_000, "float32"))
    with pytest.raises(MemoryError, match=r"the GPU has no room for 3\.8 MiB"):
        sl.abs(a[None, :] * sl.ones((10, 1), "float32"))
    for count in range(90_000, 90_009):
        assert sl.sum(sl.abs(a[:count])) == count


def test_a_type_that_the_adapter_lacks_is_never_narrowed(restricted):
    restricted(is_narrow=True)
    floats, integers = sl.to_device(np.ones(3, "float32")), sl.to_device(np.arange(3, dtype="int32"))
    for work in (
        lambda: sl.to_device(np.ones(3)),
        lambda: sl.to_device(np.arange(3)),
        lambda: sl.abs(floats + np.ones(3)),
        lambda: sl.abs(integers / 2),
        lambda: sl.sum(integers),
        lambda: integers @ integers,
        lambda: sl.pagerank(sl.to_device(sl.coo([0, 1], [1, 0]))),
    ):
        with pytest.raises(TypeError, match=r"is not defined for (float|int)64: .*float32"):
            work()
    check("max(a // 2 + a ** 3)", a=np.arange(9, dtype="int32"))
    check(
        "softmax(sin(a) @ log(a).T) * mean(a) / prod(a[0])", ulps=64, a=np.arange(1, 7, dtype="float32").reshape(2, 3)
    )
    graph = sl.coo([0, 1, 1], [1, 0, 2], np.ones(3, "float32"), shape=(3, 3))
    check("bfs(a, 0)", a=graph)
    ranks = sl.pagerank(sl.to_device(graph))
    assert ranks.dtype == "float32"
    np.testing.assert_allclose(ranks.triples()[1], sl.pagerank(graph).triples()[1], 1e-5)


def test_what_no_gpu_holds():
    for array in np.array([1j]), sl.assoc(["a"], ["b"], ["text"]), "text":
        with pytest.raises(TypeError):
            sl.to_device(array)


def test_an_operation_without_a_kernel_runs_on_the_cpu_and_says_so_once(monkeypatch):
    a, s = sl.to_device(np.array([3, 1, 2], "float32")), sl.to_device(sl.coo([0, 1], [1, 0], [2, 3]))
    with pytest.raises(ValueError, match="`cumsum` has no kernel for the GPU"):
        sl.cumsum(a)
    monkeypatch.delenv("SEMILINK_GPU_ONLY")
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        for _ in range(2):
            changed = a.copy()
            changed[0] = 7
            results = [sl.cumsum(a), a[[2, 0]], changed, s * 2, s @ s, -s]
    assert [str(each.message).count("so it runs on the CPU") for each in said] == [1] * 6
    assert {result.device for result in results} == {"gpu"}
    assert [result.tolist() for result in [*results[:3], a]] == [[3, 4, 6], [2, 3], [7, 1, 2], [3, 1, 2]]
    assert [result.triples()[2].tolist() for result in results[3:]] == [[4, 6], [6, 6], [-2, -3]]


@pytest.mark.parametrize(
    "work",
    [
        lambda there, here: sl.matmul(here, here, onto=there),
        lambda there, here: sl.matmul(here, here, mask=there),
        lambda there, here: sl.transpose([there, there]),
        lambda there, here: sl.eval("-[a, a]", a=there),
        lambda there, here: sl.array([there, here]),
    ],
)
def test_no_fallback_is_silent(work):
    here = sl.array(np.ones((2, 2), "float32"))
    with pytest.raises(ValueError, match="has no kernel for the GPU"):
        work(here.to_device(), here)


def test_a_layer_runs_where_its_weights_are():
    weights = np.arange(4, dtype="float32").reshape(2, 2)
    outputs = sl.Linear(sl.to_device(weights))(weights)
    assert (outputs.device, outputs.tolist()) == ("gpu", (weights @ weights.T).tolist())


def test_a_sparse_product_refuses_other_ranks_as_on_the_cpu():
    matrix, stack = sl.coo([0, 1], [1, 0], np.ones(2, "float32")), np.ones((2, 2, 2), "float32")
    messages = []
    for left in matrix, matrix.to_device():
        with pytest.raises(ValueError) as refusal:
            left @ stack
        messages.append(str(refusal.value))
    assert messages[0] == messages[1]


def test_a_tensor_without_axes_stays_a_tensor():
    assert type(sl.array(np.float32(2)).to_device().to_host()) is sl.Tensor


def test_an_array_says_where_it_is(tmp_path):
    for host in sl.array(np.ones((2, 2), "float32")), sl.assoc(["a"], ["b"], [1]):
        there = host.to_device()
        assert (host.device, there.device, there.T.device, there.to_host().device) == ("cpu", "gpu", "gpu", "cpu")
        assert repr(there).replace(", device='gpu'", "") == repr(host) != repr(there)
        sl.write(tmp_path / "a.parquet", there)
        assert_close(there, sl.read(tmp_path / "a.parquet"))
    assert sl.eval('device(to_device(array([1, 2], "float32")) * 2)') == "gpu"


def test_the_example_in_the_docs_runs():
    assert doctest.testfile(str(ROOT / "docs/gpu.md"), module_relative=False, encoding="utf-8") == (0, 4)


def test_threads_share_the_device():
    def total(factor):
        return [sl.sum(sl.to_device(np.ones(1000, "float32")) * factor) for _ in range(30)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total, range(8))) == [[1000 * factor] * 30 for factor in range(8)]


def test_a_forked_process_gets_an_error_and_does_not_hang():
    script = """
import os, semilink as sl
a = sl.to_device(sl.array([1, 2], "float32"))
if os.fork() == 0:
    try:
        sl.sum(a)
    except RuntimeError as error:
        del a
        print(error, flush=True)
    os._exit(0)
os.wait()
print(sl.sum(a))
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=True)
    assert "spawn the process" in ran.stdout
    assert ran.stdout.endswith("3.0\n")
