import os

import pytest
import semilink as sl
from semilink import _core


@pytest.fixture(autouse=True)
def gpu_only(monkeypatch):
    """No test here passes on the CPU unawares."""
    if not sl.adapters():
        assert not os.environ.get("SEMILINK_TESTS_NEED_GPU")
        pytest.skip("needs a GPU, or a software adapter such as Mesa's")
    monkeypatch.setenv("SEMILINK_GPU_ONLY", "1")


@pytest.fixture
def restricted():
    yield _core.restrict_gpu
    _core.restrict_gpu()
