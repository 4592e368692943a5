"""Collects circuit files as tests, when asked to. Until then it imports nothing of the package."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("circuitnn")
    group.addoption("--circuits", action="store_true", help="verify every YAML file as a circuit")
    group.addoption("--circuit-timeout", type=float, metavar="SECONDS", help="the time limit of each proof")
    parser.addini("circuit_files", "patterns of circuit files to verify, relative to rootdir", type="args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if patterns := config.getini("circuit_files"):
        wanted = any(fnmatch(str(file_path), str(config.rootpath / pattern)) for pattern in patterns)
    else:
        is_yaml = file_path.suffix.lower() in (".yaml", ".yml") and not file_path.name.startswith(".")
        wanted = is_yaml and config.getoption("circuits")
    return CircuitFile.from_parent(parent, path=file_path) if wanted else None


class CircuitFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield CircuitItem.from_parent(self, name="verify")


class CircuitItem(pytest.Item):
    def runtest(self) -> None:
        from circuitnn.api.verifying_files import verify_files
        from circuitnn.cli.ci_reports import describe
        from circuitnn.prove.verification import DEFAULT_TIMEOUT

        [result] = verify_files(
            self.path, timeout=self.config.getoption("circuit_timeout") or DEFAULT_TIMEOUT
        )
        if result.status not in ("proved", "passed"):
            pytest.fail(describe(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"circuit {self.path.name}"
