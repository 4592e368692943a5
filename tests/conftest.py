import os
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and the tests that send it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public circuits. Without it the test is skipped, except in CI."""
    folder = os.environ.get("CIRCUITNN_CORPUS")
    if not folder or not Path(folder).is_dir():
        _missing("CIRCUITNN_CORPUS does not name a folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def oracle():
    """Finds an independent program. A missing one skips the test, except in CI."""

    def find(program):
        path = shutil.which(program)
        if path is None:
            _missing(f"{program} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def circuits():
    """The folder of bundled circuits."""
    return Path(__file__).parent.parent / "circuits"


@pytest.fixture
def cli(capfd):
    """Runs a command in this process. Gives (exit status, stdout, stderr)."""
    from circuitnn.cli.main import execute

    def run(*arguments):
        capfd.readouterr()
        status = execute([str(argument) for argument in arguments])
        return (status, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def dask_client():
    """A real cluster: two worker processes on loopback."""
    from distributed import Client, LocalCluster

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client
