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
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.stderr + done.stdout


def test_the_plugin_costs_nothing_until_it_is_asked_for(project):
    assert run_pytest(project).splitlines()[-1].startswith("1 passed")


def test_the_plugin_verifies_circuit_files(project):
    out = run_pytest(project, "--circuits", "logic", "wrong.yaml")
    assert out.splitlines()[-1].startswith("1 failed, 1 passed") and "the truth table says 0" in out


@pytest.mark.parametrize("pattern", ["logic/*.yaml", "logic/**/*.yaml\ntestpaths = test_cost.py"])
def test_the_plugin_takes_patterns(project, pattern):
    (project / "logic/deep").mkdir()
    shutil.copy(project / "logic/xor.yaml", project / "logic/deep")
    (project / "pytest.ini").write_text(f"[pytest]\ncircuit_files = {pattern}\n")
    found = re.findall(r"\S+::verify", run_pytest(project, "--collect-only"))
    assert sorted(found) == ["logic/deep/xor.yaml::verify", "logic/xor.yaml::verify"]


def test_a_pattern_that_matches_nothing_is_an_error(project):
    (project / "pytest.ini").write_text("[pytest]\ncircuit_files = logic/*.yaml logik/*.yaml\n")
    out = run_pytest(project)
    assert "matches 'logik/*.yaml'" in out and "passed" not in out


@pytest.fixture
def hook(cli, project, monkeypatch):
    """Runs the hook as pre-commit does for some changed files, and gives its exit status."""
    [settings] = yaml.safe_load((Path(__file__).parent.parent / ".pre-commit-hooks.yaml").read_text())
    assert settings["always_run"] and "files" not in settings
    monkeypatch.chdir(project)
    return lambda *changed: cli(*shlex.split(settings["entry"])[1:], *changed)[0]


def test_the_hook_verifies_changed_circuits_and_nothing_else(hook):
    Path("ci.yaml").write_text("jobs: {uses: actions/checkout@v4}")
    assert [hook("logic/xor.yaml"), hook("wrong.yaml"), hook("ci.yaml", "test_cost.py"), hook()] == [
        0,
        1,
        0,
        0,
    ]
    Path("circuits").mkdir()
    for text in ("inputs: [a", "inputs: [a]\noutputs: [y]\ngates: {y: a}"):
        Path("circuits/new.yaml").write_text(text)
        assert hook("circuits/new.yaml") == 2


def test_the_hook_verifies_what_uses_a_changed_file(hook):
    Path("circuits").mkdir()
    ports, part, key = "inputs: [a]\noutputs: [y]\n", Path("circuits/part.yaml"), Path("key.csv")
    Path("circuits/top.yaml").write_text(
        ports + "uses: {p: mid.yaml}\ngates: {y: p(a)}\ntruth_table: ../key.csv"
    )
    Path("circuits/mid.yaml").write_text(ports + "uses: {p: part.yaml}\ngates: {y: p(a)}")
    part.write_text(ports + "gates: {y: ~a}")
    key.write_text("a,y\n0,1\n1,0\n")
    assert hook(part, key) == 0
    part.write_text(ports + "gates: {y: a}\nspec: {y: a}")
    assert [hook(part), hook(key), hook("logic/xor.yaml")] == [1, 1, 0]
    key.unlink()
    assert hook() == 2


def test_the_hook_knows_clocked_files_and_their_sequences(hook):
    delay = "inputs: [d]\noutputs: [q]\nstate: [q]\nnext: {q: d}\nsequence: run.csv"
    Path("delay.yaml").write_text(delay)
    for last, status in ((1, 0), (0, 1)):
        Path("run.csv").write_text(f"d,q\n1,0\n0,{last}\n")
        assert hook("run.csv") == hook("delay.yaml") == status
