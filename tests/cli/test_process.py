"""The command as a real process: how it starts, and how it ends."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import circuitnn

COMMAND = str(Path(sys.executable).with_name("circuitnn"))


def start(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([COMMAND, *map(str, arguments)], **streams | options)


def finish(*arguments, **options):
    process = start(*arguments, **options)
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def test_version_and_help():
    assert finish("--version") == (0, f"circuitnn {circuitnn.__version__}\n", "")
    status, out, _ = finish("--help")
    assert status == 0 and all(name in out for name in ("run", "verify", "synth", "--install-completion"))


def test_shell_completion():
    variables = {"_CIRCUITNN_COMPLETE": "complete_bash", "COMP_WORDS": "circuitnn ver", "COMP_CWORD": "1"}
    assert finish(env=os.environ | variables)[1].split() == ["verify"]


def test_a_small_run_imports_nothing_heavy(circuits):
    _, _, err = finish("run", circuits / "xor3.yaml", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"networkx", "scipy", "llvmlite", "pysat", "lark", "rich.console", "highspy"})


def test_a_closed_pipe_ends_quietly(circuits):
    with start("run", circuits / "alu.yaml", "--random", 10**9, "--format", "csv") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == ("", 141)


def test_ctrl_c_ends_quietly(circuits):
    process = start(
        *("run", circuits / "alu.yaml", "--random", 10**9, "--format", "csv"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_stdout(circuits):
    with Path("/dev/full").open("w") as full:
        status, _, err = finish("run", circuits / "xor.yaml", stdout=full)
    assert (status, err) == (2, "error: cannot write the output: No space left on device\n")


@pytest.mark.parametrize(
    ("command", "name"), [("convert", "old.blif"), ("compile", "old.npz"), ("draw", "old.svg")]
)
def test_a_full_disk_leaves_the_earlier_file(circuits, tmp_path, command, name):
    (tmp_path / name).write_text("earlier")
    status, _, err = finish(
        *(command, circuits / "adder4.yaml", "-o", tmp_path / name),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert status == 2 and "cannot write" in err and "Traceback" not in err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "earlier")]


def test_a_folder_that_cannot_be_written(cli, circuits, tmp_path):
    (tmp_path / "file").write_text("")
    for folder in ("missing", "file"):
        status, _, err = cli("convert", circuits / "xor.yaml", "-o", tmp_path / folder / "xor.blif")
        assert status == 2 and "cannot write" in err


def test_examples_never_overwrite_a_changed_file(cli, circuits, tmp_path):
    assert cli("examples", tmp_path)[0] == cli("examples", tmp_path)[0] == 0
    assert (tmp_path / "trained/xor.yaml").read_bytes() == (circuits / "trained/xor.yaml").read_bytes()
    (tmp_path / "xor.yaml").write_text("mine")
    assert (cli("examples", tmp_path)[0], (tmp_path / "xor.yaml").read_text()) == (2, "mine")


def test_names_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "a.yaml").write_text('inputs: ["\\e[2J"]\noutputs: [y]\ngates: {y: "\\e[2J"}\nspec: {y: 0}')
    for command in ("run", "verify", "info"):
        _, out, err = cli(command, tmp_path / "a.yaml")
        assert "\x1b" not in out + err and "\\x1b[2J" in out


@pytest.mark.parametrize(("name", "redirection", "status"), [("xor", ">&-", 0), ("none", "2>/dev/full", 2)])
def test_a_closed_or_full_stream_keeps_the_exit_status(circuits, name, redirection, status):
    program = Path(sys.executable).with_name("circuitnn")
    command = ["bash", "-c", f'"$@" {redirection}', "bash", program, "run", circuits / f"{name}.yaml"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (status, b"")
