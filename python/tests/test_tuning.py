"""The tuner, its cache, data sets and models, as users reach them."""

import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import semilink as sl

PATIENCE = 120
SMALL = "conv2d images=1x4x6x6 weights=6x4x3x3 padding=1"
SLOW_SCHEDULE = "v1 direct lanes=right tile=1x1 block=1x1x2 outer=rows inner=rows parallel=0 pack=both"
LAYER = (
    "import numpy as np, semilink as sl; layer = sl.Conv2d(np.ones((6, 4, 3, 3), 'f'), padding=1); shape = 1, 4, 6, 6\n"
)


def start(folder, *arguments, cache="cache", threads=1):
    environment = os.environ | {"SEMILINK_CACHE": cache, "SEMILINK_THREADS": str(threads)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=folder, env=environment, **pipes)


def finish(child, status=0):
    output, errors = child.communicate(timeout=PATIENCE)
    assert child.returncode == status, errors
    return output, errors


def command(folder, *arguments, status=0, **options):
    return finish(start(folder, "-m", "semilink", *arguments, **options), status)


def python(folder, source, **options):
    return finish(start(folder, "-c", source, **options))


def entries(folder):
    return sorted((folder / "cache" / "schedules").glob("*.json"))


def edit(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_a_tuned_layer_gives_the_same_answer_within_its_budget():
    rng = np.random.default_rng(0)
    x, weights = rng.standard_normal((1, 12, 15, 15), np.float32), rng.standard_normal((20, 12, 3, 3), np.float32)
    layer = sl.Conv2d(weights, padding=1, bias=weights[:, 0, 0, 0], relu=True)
    before, tuned = layer(x), layer.tune(x.shape)
    assert (tuned.trials, tuned.was_cached) == (16, False)
    assert tuned.schedule in layer.schedules(x.shape)
    assert np.array_equal(layer(x), layer.with_schedule(tuned.schedule)(x))
    np.testing.assert_allclose(layer(x), before, atol=1e-3)

    assert layer.tune(x.shape).was_cached and layer.tune(x.shape, force=True, trials=3).trials == 3
    assert layer.tune(x.shape, trials=2).was_cached and layer.tune(x.shape, trials=5).trials == 5
    hurried = layer.tune(x.shape, dtype="float64", seconds=1e-9)
    assert (hurried.trials, hurried.was_cached) == (1, False)
    assert layer.tune(x.shape, force=True, seconds=PATIENCE).trials == len(layer.schedules(x.shape))
    assert layer.tune(x.shape, trials=10**6).was_cached


def test_kept_plans_take_the_cache_up_again_after_tuning(tmp_path):
    source = """
import json, pathlib, numpy as np, semilink as sl
rng = np.random.default_rng(0)
x, a = rng.random((1, 32, 10, 10), np.float32), rng.random((8, 500), np.float32)
# A smaller layer may have no schedule for Winograd's algorithm, and then all round alike.
layer = sl.Conv2d(rng.random((32, 32, 3, 3), np.float32))
calls = [lambda: layer(x), lambda: sl.matmul(a, a.T)]
product = "c[i, j] = a[i, k] * b[j, k]", a, a
options = [
    {each: layer.with_schedule(each)(x) for each in layer.schedules(x.shape)},
    {each: sl.contract(*product, schedule=each) for each in sl.schedules(*product)},
]
for call, results in zip(calls, options):
    known = set(pathlib.Path().glob("cache/schedules/*"))
    sl.tune(call, trials=1)
    before = call()
    # One that rounds differently, so that its result shows that it ran.
    other = next(each for each, result in results.items() if not np.array_equal(result, before))
    [entry] = set(pathlib.Path().glob("cache/schedules/*")) - known
    entry.write_text(json.dumps(json.loads(entry.read_text()) | {"schedule": other}))
    sl.tune(lambda: None)
    print(np.array_equal(call(), results[other]), sl.tune(call, trials=1, force=True)[0].trials)
"""
    assert python(tmp_path, source) == ("True 2\nTrue 2\n", "")


def test_all_that_a_function_runs_is_tuned_once(capsys):
    a, linear = np.ones((20, 30), np.float32), sl.Linear(np.ones((5, 30)))

    def work():
        sl.matmul(a, a.T), sl.matmul(a, a.T), sl.matmul(a, a.T, "max.+"), linear(a), sl.einsum("ij,ik->jk", a, a[:, :7])
        # None of these can be tuned.
        sl.matmul(a.astype(int), a.T.astype(int)), sl.matmul(a[:0], a.T), sl.matmul(a[::-1], a.T)
        sl.matmul(a[:, :2], a[:2], "min.+")

    work()
    found = [tuned.program.split(" -> ")[1] for tuned in sl.tune(work, trials=2, progress=True)]
    assert found == ["20x20", "20x20", "20x5", "30x7"]
    assert [line[:3] for line in capsys.readouterr().err.splitlines()] == ["1/4", "2/4", "3/4", "4/4"]
    assert linear.tune(a.shape, trials=2).was_cached and sl.tune(lambda: None) == []


def test_misuse_is_explained():
    layer = sl.Conv2d(np.ones((2, 2, 1, 1)))
    for shape, options, message in [
        ((1, 3, 4, 4), {}, "have 3 channels"),
        ((0, 2, 4, 4), {}, "an axis is empty"),
        ((1, 2, 4, 4), {"trials": 0}, "1 trial or more"),
        ((1, 2, 4, 4), {"seconds": -1}, "cannot tune for -1 seconds"),
        ((1, 2, 4, 4), {"seconds": float("nan")}, "cannot tune for NaN seconds"),
    ]:
        with pytest.raises(ValueError, match=message):
            layer.tune(shape, **options)
    with pytest.raises(ZeroDivisionError):
        sl.tune(lambda: 1 / 0)


def test_other_processes_use_an_entry_only_for_its_program_and_threads(tmp_path):
    output, _ = command(tmp_path, "tune", SMALL, "--trials", 2, "--format", "json")
    assert [(each["trials"], each["was_cached"]) for each in json.loads(output)] == [(2, False)]
    assert "tuned already" in command(tmp_path, "tune", SMALL, "--trials", 2)[1]
    command(tmp_path, "tune", "C8", "--random-order", 0, "--trials", 2)
    [entry] = entries(tmp_path)
    edit(entry, schedule=SLOW_SCHEDULE)

    check = (
        LAYER + f"print([layer.loop_tree(s) == layer.with_schedule({SLOW_SCHEDULE!r}).loop_tree(s) for s in SHAPES])"
    )
    check = "SHAPES = (1, 4, 6, 6), (1, 4, 6, 7)\n" + check
    assert python(tmp_path, check) == ("[True, False]\n", "")
    assert python(tmp_path, check, threads=2) == python(tmp_path, check, cache="off") == ("[False, False]\n", "")


def test_a_product_of_views_finds_what_was_tuned_by_name(tmp_path):
    command(tmp_path, "tune", "matmul a=40x9 b=40x17 transpose=a dtype=float64", "--trials", 1)
    np.save(tmp_path / "a.npy", np.ones((40, 9)))
    source = "a.T @ ones((40, 17)); a @ a.T"
    output, _ = command(tmp_path, "tune", "--eval", source, "a=a.npy", "--trials", 1, "--format", "json")
    assert [each["was_cached"] for each in json.loads(output)] == [True, False]
    for entry in entries(tmp_path):
        edit(entry, schedule="v1 qast bi=1 bo=1 bw=1 unroll_kw=true")
    output, errors = command(tmp_path, "eval", "sum(a @ a.T)", "a=a.npy")
    assert float(output) == 40 * 40 * 9 and errors.count("warning: skipped an entry") == 1


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:50]), "EOF"),
        (lambda path: path.write_bytes(b"\xff\0"), "expected value"),
        (lambda path: edit(path, format=2), "needs a later Semilink"),
        (lambda path: edit(path, key=json.loads(path.read_text())["key"] | {"threads": 9}), "another program"),
        (lambda path: edit(path, schedule="quick"), "is not a schedule"),
        (lambda path: edit(path, schedule=SLOW_SCHEDULE.replace("1x1 ", "9x9 ")), "is not valid here"),
    ],
)
def test_a_bad_entry_is_skipped_with_one_warning_until_it_is_tuned_again(tmp_path, damage, reason):
    command(tmp_path, "tune", SMALL, "--trials", 1)
    damage(*entries(tmp_path))
    use = LAYER + "print(round(layer(np.ones(shape, 'f'))[0, 0, 2, 2]), len(layer.loop_tree(shape)) > 0)"
    output, errors = python(tmp_path, use)
    assert output == "36 True\n" and errors.count("UserWarning: skipped an entry") == 1 and reason in errors
    assert "after 1 trial" in command(tmp_path, "tune", SMALL, "--trials", 1)[1]
    assert python(tmp_path, use) == ("36 True\n", "")


def test_a_result_that_cannot_be_stored_still_serves_its_process(tmp_path):
    (tmp_path / "cache").write_text("a file")
    output, errors = python(tmp_path, LAYER + "print([layer.tune(shape, trials=1).was_cached for _ in range(2)])")
    assert output == "[False, True]\n" and "could not be stored" in errors


def test_writers_that_race_and_are_killed_leave_whole_entries(tmp_path):
    forever = LAYER + "while True: print(layer.tune(shape, trials=1, force=True).trials, flush=True)"
    writers = [start(tmp_path, "-c", forever) for _ in range(3)]
    try:
        for _ in range(20):
            assert [writer.stdout.readline() for writer in writers] == ["1\n"] * 3
            assert [json.loads(entry.read_text())["trials"] for entry in entries(tmp_path)] == [1]
    finally:
        for writer in writers:
            writer.kill()
    assert [finish(writer, -signal.SIGKILL)[1] for writer in writers] == [""] * 3
    assert python(tmp_path, LAYER + "print(layer.tune(shape, trials=1).was_cached)") == ("True\n", "")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Three small workloads, in QAST's space."""
    folder = tmp_path_factory.mktemp("data")
    workloads = [SMALL, "conv2d images=1x6x8x8 weights=8x6x1x1", "conv2d images=1x8x8x8 weights=4x8x3x3"]
    command(folder, "dataset", *workloads, "--space", "qast", "-o", "ours")
    for path, name in zip(sorted((folder / "ours").iterdir()), "ABC", strict=True):
        path.rename(path.with_name(name))
    return folder


def test_numpy_loads_a_data_set_and_a_record_runs_again(data):
    path = data / "ours" / "A"
    costs, errors = np.load(path / "costs.npy"), np.load(path / "error_nos.npy")
    metadata = json.loads((path / "metadata.json").read_text())
    layer = sl.Conv2d(np.ones((6, 4, 3, 3), np.float32), padding=1)
    assert metadata["schedules"] == layer.schedules((1, 4, 6, 6), "qast") and metadata["cpu"]["arch"]
    assert (costs.dtype, errors.dtype, costs.shape, errors.any()) == (np.float32, np.int8, (3 * 4 * 4 * 2,), False)
    assert (costs > 0).all() and metadata["repeatability"] >= 0
    for record in range(len(costs)):
        ids, features, edges, curves = (
            np.load(path / str(record) / f"{name}.npy")
            for name in ("node_ids", "node_features", "edges", "curve_features")
        )
        assert features.shape == (len(ids), len(metadata["node_features"])) and curves.shape == (480,)
        assert set(ids) <= set(metadata["vocabulary"].values()) and edges[:, 1].tolist() == list(range(1, len(ids)))

    output, _ = command(data, "dataset", "--rerun", path, "--record", 50)
    assert layer.with_schedule(metadata["schedules"][50]).loop_tree((1, 4, 6, 6)) in output and "measured: " in output
    assert "no record 96" in command(data, "dataset", "--rerun", path, "--record", 96, status=1)[1]


def test_a_data_set_is_timed_and_run_again_at_the_level_asked_for(tmp_path):
    level = "SSE2" if platform.machine() == "x86_64" else "NEON"
    command(tmp_path, "dataset", "C8", "--samples", 1, "--simd", level.lower(), "-o", ".")
    assert json.loads((tmp_path / "C8" / "metadata.json").read_text())["cpu"]["simd"] == level
    again = command(tmp_path, "dataset", "--rerun", "C8", "--record", 0)[0]
    assert "measured: " in again
    assert level in command(tmp_path, "dataset", "C8", "--simd", "mmx", "-o", ".", status=2)[1]


def test_a_data_set_goes_on_after_a_kill(tmp_path):
    arguments = "dataset", "C5", "--samples", 80, "-o", "set"
    child, journal = start(tmp_path, "-m", "semilink", *arguments), tmp_path / "set" / "C5" / "unfinished.txt"
    deadline = time.monotonic() + PATIENCE
    while not (journal.exists() and journal.read_text().count("\n") >= 3) and time.monotonic() < deadline:
        time.sleep(0.001)
    child.send_signal(signal.SIGSTOP)
    try:
        assert "another process" in command(tmp_path, *arguments, status=1)[1]
    finally:
        child.kill()
    finish(child, -signal.SIGKILL)
    assert "unfinished" in command(tmp_path, "model", "evaluate", "set", status=1)[1]

    # A time that no run would give shows that the record is kept, and a torn line that it is dropped.
    first, second, *_ = (line.split()[0] for line in journal.read_text().splitlines())
    journal.write_text(f"{first} 0 5e6\n{second} 0 7000000")
    assert "80 records, 0 failed" in command(tmp_path, *arguments)[1]
    costs = np.load(journal.with_name("costs.npy"))
    assert np.flatnonzero(costs > 1e3).tolist() == [int(first)] and not journal.exists()
    command(tmp_path, *arguments)
    assert np.array_equal(np.load(journal.with_name("costs.npy")), costs)
    assert "another choice of schedules" in command(tmp_path, *arguments, "--seed", 1, status=1)[1]


def test_a_data_set_records_failures_and_spares_other_files(tmp_path):
    command(tmp_path, "dataset", "C8", "--samples", 2, "--time-limit", 1e-9, "-o", ".")
    assert np.load(tmp_path / "C8" / "error_nos.npy").tolist() == [7, 7]
    (tmp_path / "C5").mkdir()
    (tmp_path / "C5" / "notes.txt").touch()
    assert "holds other files" in command(tmp_path, "dataset", "C5", "-o", ".", status=1)[1]
    assert os.listdir(tmp_path / "C5") == ["notes.txt"]


def test_models_are_seeded_and_scored_only_on_what_they_never_saw(data):
    train = "model", "train", "ours", "--except", "C", "--epochs", 2
    for name, options in [("a", []), ("b", []), ("c", ["--kind", "curves", "--loss", "rank"])]:
        command(data, *train, *options, "-o", name)
    assert (data / "a").read_bytes() == (data / "b").read_bytes()

    models = "--model", "a", "--model", "c"
    output, errors = command(data, "model", "evaluate", "ours", *models, "--plot", "p.svg", "--format", "json")
    scores = json.loads(output)
    assert [score["ranking"] for score in scores] == ["a", "c", "analytic", "random"] and "left out 2" in errors
    assert all([each["name"] for each in score["workloads"]] == ["C"] for score in scores)
    assert all(0 < score["top1"] <= score["top5"] <= 1 for score in scores)
    assert len(ElementTree.parse(data / "p.svg").findall("{*}circle")) == len(np.load(data / "ours/C/costs.npy"))
    assert "every workload" in command(data, "model", "evaluate", "ours/A", "--model", "a", status=1)[1]
    assert "pretrained" in command(data, "model", "evaluate", "ours")[0]
    assert "after 2 trials" in command(data, "tune", SMALL, "--model", "a", "--trials", 2, cache="off")[1]


def imitate_qast(path, seed, first, failed):
    """Other widths, types and vocabulary than ours. A record's cost follows from one of its features."""
    rng, sizes = np.random.default_rng(seed), np.linspace(0, 3, 40)
    rng.shuffle(sizes)
    for record, size in enumerate(sizes):
        (folder := path / str(first + record)).mkdir(parents=True)
        nodes = rng.integers(3, 6)
        np.save(folder / "node_ids.npy", rng.integers(100, 103, nodes, np.int32))
        np.save(folder / "node_features.npy", np.asfortranarray(np.c_[np.full(nodes, size), rng.random((nodes, 4))]))
        np.save(folder / "edges.npy", np.array([[1, 0], [2, 0], [2, 0]], np.uint16))
        np.save(folder / "curve_features.npy", rng.random(24))
    np.save(path / "costs.npy", np.where(np.arange(40) == failed, 1e9, np.exp(sizes)).astype(np.float32))
    np.save(path / "error_nos.npy", (6 * (np.arange(40) == failed)).astype(np.int8))
    shutil.rmtree(path / str(first + failed))
    task = {"name": "topi.nn.conv2d", "args": [seed], "target": "llvm", "template_key": "direct"}
    (path / "metadata.json").write_text(json.dumps({"cpu": {}, "task": task, "vocabulary": {"for": 100, "x": 101}}))


def test_a_foreign_data_set_loads_whatever_its_first_number(tmp_path):
    for seed, (first, failed) in enumerate([(0, 7), (1, 7), (0, 0), (1, 39), (500, 0)]):
        imitate_qast(tmp_path / "qast" / f"C{seed}", seed, first, failed)
    command(tmp_path, "model", "train", "qast", "--except", "C2,C3,C4", "--epochs", 80, "-o", "m")
    ours, chance = json.loads(command(tmp_path, "model", "evaluate", "qast", "--model", "m", "--format", "json")[0])
    assert [each["spearman"] > 0.9 for each in ours["workloads"]] == [True] * 3 and chance["ranking"] == "random"
    assert "other features" in command(tmp_path, "model", "evaluate", "qast", status=1)[1]
    assert "other features" in command(tmp_path, "tune", SMALL, "--model", "m", status=1)[1]

    for name, array, reason in [
        ("edges", [[0, 99]], "it has 99"),
        ("node_features", [[1.0]], "do not go with"),
        ("curve_features", [np.nan], "NaN"),
        ("curve_features", [1.0], "not as wide"),
    ]:
        path = tmp_path / "qast" / "C0" / "3" / f"{name}.npy"
        whole = path.read_bytes()
        np.save(path, array)
        assert reason in command(tmp_path, "model", "train", "qast", "-o", "m", status=1)[1]
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["tune"], 2, "WORKLOAD"),
        (["tune", "C1", "--seconds", "0"], 2, "above 0"),
        (["tune", "C13"], 1, "C1 to C12"),
        (["tune", "matmul a=2x3 b=4x5"], 1, "has length 3"),
        (["tune", "matmul a=2x3 b=3x5 stride=2"], 1, "takes no stride="),
        (["tune", "matmul a=0x3 b=3x5"], 1, "no empty axis"),
        (["tune", "matmul a=9999999x9999999 b=9999999x2"], 1, "memory limit"),
        (["tune", "conv2d images=1x4x6x6"], 1, "no weights="),
        (["tune", "--eval", "1 + 1"], 0, "nothing to tune"),
        (["tune", "matmul", "a=2x3", "b=3x5"], 1, "put quotes"),
        (["tune", "linear inputs=4294967296x4294967296x4 weights=2x4"], 1, "too large"),
        (["model", "train", ".", "-o", "."], 1, "Is a directory"),
        (["model", "evaluate", ".", "--plot", "p.png"], 2, ".svg"),
        (["dataset", "C1"], 2, "--output"),
        (["dataset", "matmul a=2x3 b=3x5", "--space", "qast", "-o", "d"], 1, "two-dimensional convolution"),
        (["model", "train", ".", "-o", "m"], 1, "no data set here"),
    ],
)
def test_the_commands_explain_bad_input(tmp_path, arguments, status, message):
    assert message in command(tmp_path, *arguments, status=status)[1]
    assert not os.listdir(tmp_path)
