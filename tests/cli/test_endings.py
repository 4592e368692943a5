"""Faults of our own, closed pipes, and options that would otherwise be ignored."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import circuitnn
from circuitnn.api import linking


def test_an_internal_error_has_its_own_status(cli, circuits, monkeypatch, tmp_path):
    def elaborate(design, *rest, original=linking.elaborate):
        return original(design, *rest) if design.source.endswith("or.yaml") else {}["missing"]

    monkeypatch.setattr("circuitnn.api.linking.elaborate", elaborate)
    for command in ("run", "info", "verify"):
        status, _, err = cli(command, circuits / "and.yaml")
        assert status == 4 and "KeyError" in err and "Please report" in err and "Traceback" not in err
    files = (circuits / "and.yaml", tmp_path / "none.yaml", circuits / "or.yaml")
    status, out, _ = cli("verify", *files, "--format", "json", "--junit", tmp_path / "report.xml")
    assert (status, [each["status"] for each in json.loads(out)]) == (4, ["internal", "error", "proved"])
    assert 'errors="2"' in (tmp_path / "report.xml").read_text()
    assert "Please report" in cli("verify", *files)[1]


@pytest.mark.parametrize("arguments", [["--help"], ["verify", "--help"], ["--version"]])
def test_help_into_a_closed_pipe(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [Path(sys.executable).with_name("circuitnn"), *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("option", ["--read=logit", "--input-levels=-1,1", "--activations=relu,linear"])
@pytest.mark.parametrize(
    "command",
    ["run", "verify", "info", "explain", "compile", "synth -o x.yaml", "convert -o x.npz", "draw -o x.dot"],
)
def test_a_network_option_on_a_circuit_is_an_error(cli, circuits, command, option, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(*command.split(), circuits / "xor.yaml", option)
    assert status == 2 and f"Leave out {option.partition('=')[0]}." in err


def test_reading_a_network_of_one_output(cli, circuits, tmp_path):
    circuitnn.save(circuitnn.load(circuits / "xor.yaml"), network := tmp_path / "xor.npz")
    status, _, err = cli("run", network, "--read", "argmax")
    assert status == 2 and "this network has one" in err
    status, out, _ = cli("verify", circuits / "or.yaml", "--against", network, "--read", "probability")
    assert status == 1 and "--read" not in out.partition("Replay it")[2]
    for function in (circuitnn.verify, circuitnn.explain, circuitnn.draw):
        with pytest.raises(circuitnn.CircuitError, match="no network is given"):
            function(circuits / "xor.yaml", read="logit")
