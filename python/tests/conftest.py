import os

import databases
import pytest

# Before the package is imported, so that no test reads or writes the user's own schedules.
os.environ["SEMILINK_CACHE"] = "off"


@pytest.fixture(scope="session")
def server():
    if not databases.postgres_programs():
        pytest.skip("needs PostgreSQL's server programs")
    running = databases.Server()
    yield running
    running.stop()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    return databases.sqlite(tmp_path) if request.param == "sqlite" else request.getfixturevalue("server").emptied()
