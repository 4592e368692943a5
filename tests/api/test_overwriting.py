"""No command or function writes over a file that it read."""

import os
from pathlib import Path

import pytest

import circuitnn
from circuitnn import CircuitError

PORTS = "inputs: [a, b]\noutputs: [y]\n"
FILES = {
    "key.csv": "a,b,|,y\n0,0,|,0\n0,1,|,0\n1,0,|,0\n1,1,|,1\n",
    "part_key.csv": "a,b,|,y\n1,1,|,1\n",
    "part.yaml": PORTS + "gates: {y: a & b}\ntruth_table: part_key.csv",
    "golden.bench": "INPUT(a)\nINPUT(b)\nOUTPUT(y)\ny = AND(a, b)\n",
    "top.yaml": PORTS
    + "uses: {p: part.yaml}\ntruth_table: key.csv\nreference: golden.bench\n"
    + "gates:\n  h: p(a, b)\n  y: {inputs: [h], train: BUF}  # kept\n",
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def is_intact():
    return all(Path(name).read_text() == text for name, text in FILES.items())


@pytest.mark.parametrize("target", FILES)
@pytest.mark.parametrize("command", ["convert", "synth", "explain", "train"])
def test_no_command_replaces_an_input(cli, command, target):
    status, _, err = cli(command, "top.yaml", "-o", target)
    if (command, target) == ("train", "top.yaml"):
        assert status == 0 and "# kept" in Path(target).read_text() and "weights" in Path(target).read_text()
    else:
        assert status == 2 and "is an input" in err and is_intact()


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("target", ["top.yaml", "key.csv"])
@pytest.mark.parametrize(
    "arguments",
    [
        "convert -o x.blif",
        "compile -o x.npz",
        "draw -o x.dot",
        "train -o x.v",
        "train --plot x.png",
        "verify --junit x.xml",
    ],
)
def test_nor_through_a_link(cli, arguments, target, link):
    command, option, name = arguments.split()
    link(target, name)
    assert cli(command, "top.yaml", option, name)[0] == 2
    assert is_intact() and Path(name).read_text() == FILES[target]


def test_the_refusal_comes_before_the_work(cli, monkeypatch):
    monkeypatch.setattr("circuitnn.api.linking.elaborate", lambda *_: pytest.fail("work began"))
    assert "is an input" in cli("synth", "top.yaml", "-o", "key.csv")[2]
    assert "no such folder" in cli("synth", "top.yaml", "-o", "nowhere/x.yaml")[2]


@pytest.mark.parametrize("target", FILES)
def test_python_spares_them_too(target):
    circuit = circuitnn.load("top.yaml")
    for thing in (circuit, circuitnn.synthesize(circuit), circuitnn.explain(circuit).circuit):
        with pytest.raises(CircuitError, match="is an input"):
            circuitnn.save(thing, target)
    Path("picture.dot").symlink_to(target)
    for source in (circuit, "top.yaml"):
        with pytest.raises(CircuitError, match="is an input"):
            circuitnn.draw(source, "picture.dot")
    assert is_intact()


def test_a_verilog_include_is_an_input(cli):
    Path("inner.v").write_text("assign y = ~a;\n")
    Path("outer.v").write_text('module m(input a, output y);\n`include "inner.v"\nendmodule\n')
    assert "is an input" in cli("convert", "outer.v", "-o", "inner.v")[2]
    assert Path("inner.v").read_text() == "assign y = ~a;\n"


def test_a_read_only_file_stays_and_any_other_is_replaced(cli):
    Path("old.blif").write_text("earlier")
    Path("old.blif").chmod(0o444)
    assert "read-only" in cli("convert", "part.yaml", "-o", "old.blif")[2]
    assert Path("old.blif").read_text() == "earlier"
    Path("old.blif").chmod(0o644)
    assert cli("convert", "part.yaml", "-o", "old.blif")[0] == 0
    Path("top.yaml").chmod(0o444)
    assert cli("train", "top.yaml", "-o", "top.yaml")[0] == 2 and is_intact()
