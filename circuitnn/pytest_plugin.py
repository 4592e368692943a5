"""Collects circuit files as tests, when asked to. Until then it imports nothing of the package."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

import pytest

_NAMED_FILES = pytest.StashKey[set[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("circuitnn")
    group.addoption("--circuits", action="store_true", help="verify every YAML file as a circuit")
    group.addoption("--circuit-timeout", type=float, metavar="SECONDS", help="the time limit of each proof")
    parser.addini("circuit_files", "patterns of circuit files to verify, relative to rootdir", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_NAMED_FILES] = named = set[Path]()
    for pattern in config.getini("circuit_files"):
        files = _matching_files(config.rootpath, pattern)
        if not files:
            raise pytest.UsageError(f"circuit_files: no file under {config.rootpath} matches '{pattern}'")
        named.update(files)
    # A plain run looks only in `testpaths`, which need not hold these files.
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:
        searched = [config.rootpath / argument for argument in config.args]
        config.args += [str(file) for file in sorted(named) if not any(map(file.is_relative_to, searched))]


def _matching_files(root: Path, pattern: str) -> set[Path]:
    """As in a shell, `**` matches any number of folders, or none. Unlike there, `*` may span folders too."""
    found = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
    folder, name = os.path.split(pattern)
    if name.startswith("*"):
        found += glob.glob(os.path.join(folder, "**", name), root_dir=root, recursive=True)  # noqa: PTH118, PTH207
    return {path for each in found if (path := Path(os.path.normpath(root / each))).is_file()}


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    is_yaml = file_path.suffix.lower() in (".yaml", ".yml") and not file_path.name.startswith(".")
    wanted = file_path in config.stash[_NAMED_FILES] or (is_yaml and config.getoption("circuits"))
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
