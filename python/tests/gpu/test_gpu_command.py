"""`--device gpu`, and the list of adapters."""

import json
import os

import numpy as np
import pytest
import semilink as sl
from support import ROOT, command


@pytest.fixture
def binding(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[1, 2], [1, -3]], "float32"))
    return f"a={tmp_path}/a.npy"


def test_a_program_runs_there_unchanged(binding):
    source = f"""F = read("{ROOT}/examples/routes.csv", row="origin", col="destination")
        [sum(relu(a min.+ a) * 2, axis=0), bfs(F, "BOS"), device(a @ a), device(-ones(2, "float32"))]"""
    cpu, gpu = (command("eval", source, binding, "--device", place, "--format", "json") for place in ("cpu", "gpu"))
    assert json.loads(gpu.stdout) == [*json.loads(cpu.stdout)[:2], "gpu", "gpu"], gpu.stderr


def test_a_fallback_is_told_once(binding, monkeypatch):
    monkeypatch.delenv("SEMILINK_GPU_ONLY")
    ran = command("eval", "sum(cumsum(a) + cumsum(a))", binding, "--device", "gpu")
    assert (ran.returncode, ran.stdout, ran.stderr.count("so it runs on the CPU")) == (0, "18.0\n", 1)


def test_a_fallback_is_told_for_an_array_that_no_variable_holds():
    ran = command("eval", 'sort(ones(2, "float32"))', "--device", "gpu")
    assert ran.returncode == 1
    assert "`sort` has no kernel for the GPU" in ran.stderr


def test_info_lists_the_adapters():
    assert json.loads(command("info", "--format", "json").stdout)["adapters"] == sl.adapters()
    for adapter, line in zip(sl.adapters(), command("info").stdout.splitlines()[1:], strict=True):
        assert ("runs on the CPU" in line) == (adapter["kind"] == "software") >= ("llvmpipe" in line)


def test_an_adapter_is_chosen_by_name():
    ran = command("eval", "1", "--device", "gpu", env=os.environ | {"SEMILINK_GPU": "abacus"})
    assert ran.returncode == 1
    assert f'no GPU has "abacus" in its name: there are ["{sl.adapters()[0]["name"]}"' in ran.stderr


def test_a_tuned_tile_is_stored(binding, tmp_path):
    tuning = ["tune", "--device", "gpu", "--trials", "2", "--format", "json", "--eval", "a @ a", binding]
    cached = os.environ | {"SEMILINK_CACHE": str(tmp_path)}
    assert [json.loads(command(*tuning, env=cached).stdout)[0]["was_cached"] for _ in range(2)] == [False, True]
