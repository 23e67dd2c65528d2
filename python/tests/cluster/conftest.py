import distributed
import pytest


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"n_workers": 3, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=True, **options) as client:
        yield client
