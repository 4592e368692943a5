import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml


@pytest.fixture
def project(circuits, tmp_path):
    (tmp_path / "logic").mkdir()
    shutil.copy(circuits / "xor.yaml", tmp_path / "logic")
    (tmp_path / "wrong.yaml").write_text(
        (circuits / "and.yaml").read_text("utf-8").replace("-0.7", "-0.3"), "utf-8"
    )
    (tmp_path / "test_cost.py").write_text(
        "import sys\n\ndef test_cost():\n    assert not {'numpy', 'yaml'} & set(sys.modules)\n"
    )
    return tmp_path


def run_pytest(folder, *arguments):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--disable-plugin-autoload",
        "-p",
        "circuitnn",
        *arguments,
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


def test_the_plugin_costs_nothing_until_it_is_asked_for(project):
    assert run_pytest(project).splitlines()[-1].startswith("1 passed")


def test_the_plugin_verifies_circuit_files(project):
    out = run_pytest(project, "--circuits", "logic", "wrong.yaml")
    assert out.splitlines()[-1].startswith("1 failed, 1 passed") and "the truth table says 0" in out


def test_the_plugin_takes_patterns(project):
    (project / "pytest.ini").write_text("[pytest]\ncircuit_files = logic/*.yaml\n")
    assert re.findall(r"\S+::verify", run_pytest(project, "--collect-only")) == ["logic/xor.yaml::verify"]


def test_the_pre_commit_hook_verifies_the_files_that_it_matches(cli, project):
    [hook] = yaml.safe_load((Path(__file__).parent.parent / ".pre-commit-hooks.yaml").read_text())
    assert re.search(hook["files"], "circuits/xor.yaml") and not re.search(hook["files"], ".github/ci.yaml")
    _, *arguments = shlex.split(hook["entry"])
    assert [cli(*arguments, project / name)[0] for name in ("logic/xor.yaml", "wrong.yaml")] == [0, 1]
