"""Threads, `fork`, Ctrl-C and the command."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import semilink as sl
from support import ROOT

COMMAND = Path(sysconfig.get_path("scripts")) / "semilink"
# Generous: it only keeps a failure from hanging. The work that is stopped would take far longer.
PATIENCE = 60


def python(source, **options):
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, timeout=PATIENCE, **options)


def test_threads_share_arrays_and_the_pool():
    a = np.random.default_rng(0).integers(0, 9, (300, 300)).astype(float)
    shared = sl.array(a) + 1
    with ThreadPoolExecutor(6) as pool:
        totals = list(pool.map(lambda i: sl.sum(shared @ (shared * i)), range(48)))
    assert totals == [((a + 1) @ (a + 1)).sum() * i for i in range(48)]


def test_no_thread_loses_its_assignment():
    tensor, keyed = sl.array(np.zeros(400, int)) + 0, sl.assoc([0], None, [0])

    def assign(i):
        tensor[i] = keyed[i] = i

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assign, range(400)))
    assert tensor.tolist() == keyed.triples()[1].tolist() == list(range(400))


def test_the_number_of_threads():
    asked = python("import semilink; print(semilink.get_threads())", env=os.environ | {"SEMILINK_THREADS": "3"})
    assert asked.stdout == "3\n"
    default, a = sl.get_threads(), np.random.default_rng(1).random(10**6, np.float32)
    totals = set()
    for threads in 1, 5, None:
        sl.set_threads(threads)
        assert sl.get_threads() == (threads or default)
        totals.add(sl.sum(a))
    assert len(totals) == 1


def square_total(array):
    return sl.sum(array @ array)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_even_if_the_pool_was_busy():
    a, done = sl.array(np.ones((300, 300))), threading.Event()

    def keep_busy():
        while not done.is_set():
            square_total(a)

    with ThreadPoolExecutor(1) as threads:
        threads.submit(keep_busy)
        try:
            with multiprocessing.get_context("fork").Pool(3) as children:
                assert children.map_async(square_total, [a] * 6).get(PATIENCE) == [300**3] * 6
        finally:
            done.set()


ENDLESS = {
    "reduction": "sl.sum(ones(10**7, 1) * ones(10**7))",
    "product": "sl.matmul(ones(2000, 10**8), ones(10**8, 2000))",
    "program": "sl.eval('max(a + 1, axis=0)', a=ones(10**11, 300))",
    "sparse product": "(a := sl.sparse(ones(5000, 5000))) @ a",
    "write": "sl.write('/dev/null', ones(10**6, 10**6), format='csv')",
}


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("work", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_long_work(work, threads):
    # The timer is a Python thread, so it fires only if the work has released the GIL.
    result = python(f"""
import os, signal, threading, numpy as np, semilink as sl
signal.signal(signal.SIGINT, signal.default_int_handler)
sl.set_threads({threads})
def ones(*shape):
    cells = np.broadcast_to(1.0, shape)
    return sl.array(cells) if cells.size <= 10**7 else cells
threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {work}
except KeyboardInterrupt:
    print(sl.sum(ones(10**6)))
""")
    assert result.stdout == "1000000.0\n", result.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_signal_handler_may_call_the_library_and_raise_its_own_error():
    calls = []

    def handler(*_):
        calls.append(sl.sum(np.ones(10**6)))
        if len(calls) == 3:
            raise TimeoutError

    old = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(TimeoutError):
            sl.sum(np.broadcast_to(1.0, (10**6, 10**6)))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old)
    assert calls[:3] == [10**6] * 3


def command(*arguments, cwd=ROOT):
    return subprocess.run([COMMAND, *arguments], capture_output=True, text=True, timeout=PATIENCE, cwd=cwd)


def test_the_command_is_installed():
    assert "Its stopover: MSP" in command("run", "examples/routes.sl").stdout
    assert command("--version").stdout == f"semilink {sl.__version__}\n"
    assert [command(*arguments).returncode for arguments in (["eval", "1"], ["eval", "x"], ["evil"])] == [0, 1, 2]


def test_the_commands_fused_sum_agrees_with_numpy(tmp_path):
    a, b, c = np.random.default_rng(2).standard_normal((3, 2000, 301), np.float32)
    for name, array in {"a": a, "b": np.asfortranarray(b), "c": c}.items():
        np.save(tmp_path / name, array)
    files = [f"{name}={name}.npy" for name in "abc"]
    result = command("eval", "sum(relu(a*b + c), axis=0)", *files, "--format", "json", cwd=tmp_path)
    np.testing.assert_allclose(json.loads(result.stdout), np.maximum(a * b + c, 0).sum(0, np.float64), rtol=1e-6)


def test_numpy_is_the_only_library_that_it_loads():
    result = python("""
import sys, pickle, semilink as sl
repr(pickle.loads(pickle.dumps(sl.assoc(range(2), ["a", "b"]))))
print(sorted({"networkx", "pandas", "polars", "scipy"} & set(sys.modules)))
""")
    assert result.stdout == "[]\n", result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_a_process_with_little_memory_gets_errors_and_keeps_few_chunks():
    result = python(
        """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
import numpy as np, semilink as sl
zeros = np.broadcast_to(0, 5 * 10**7)
for work in (
    lambda: sl.coo([0], [0], shape=(15000, 15000)).__setitem__(..., 0),
    lambda: sl.array([1.0])[zeros],
    lambda: sl.coo(zeros),
    lambda: sl.rows(zeros[: 2 * 10**7]),
):
    try:
        work()
    except MemoryError:
        print("refused")
total = sl.array(0.0)
for _ in range(22):
    total = total + sl.array(np.broadcast_to(1.0, 8 * 10**6))
print(sl.min(total))
""",
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "SEMILINK_THREADS": "1"},
    )
    assert result.stdout.split() == ["refused"] * 4 + ["22.0"], result.stderr
