"""Sizes are counted before anything is built."""

from pathlib import Path

import pytest

import circuitnn
from circuitnn import CircuitError
from circuitnn.formats.registry import Context
from circuitnn.formats.yaml import circuit_file
from circuitnn.language.entries import parse_entries
from circuitnn.language.sizes import Size, own_size


@pytest.fixture
def no_building(monkeypatch):
    monkeypatch.setattr("circuitnn.api.linking.elaborate", lambda *_: pytest.fail("building began"))
    monkeypatch.setattr("circuitnn.language.elaboration.Translator", lambda *_: pytest.fail("building began"))


def many(gate, count, section="gates"):
    gates = "".join(f"  y[{index}]: {gate}\n" for index in range(count))
    inner = "  t: u\n  u: x\n" if section == "gates" else ""
    return f"inputs: {{x: 60000}}\noutputs: {{y: {count}}}\n{section}:\n{gates}{inner}"


@pytest.mark.parametrize(
    "gate",
    [
        "AND(x)",
        "XOR(x)",
        "OR(t)",
        "~MAJ(~x)",
        "NOR(x[59999:1])",
        "popcount(x) > 7",
        "x == 5",
        "{inputs: [x], train: true}",
    ],
)
def test_wide_gates_are_refused_before_building(gate, no_building):
    with pytest.raises(CircuitError, match="past the limit") as caught:
        circuitnn.loads(many(gate, 1000))
    assert caught.value.place.line > 3


def test_so_is_a_spec(no_building):
    with pytest.raises(CircuitError, match="connections or more"):
        circuitnn.loads(many("AND(x)", 1000, "spec"))


def test_and_so_are_copies_of_copies(tmp_path, no_building):
    (tmp_path / "0.yaml").write_text("inputs: {x: 60000}\noutputs: [y]\ngates:\n  y: AND(x)")
    for level in (1, 2, 3):
        calls = ", ".join(["p(x)"] * 10)
        text = f"uses: {{p: {level - 1}.yaml}}\ninputs: {{x: 60000}}\noutputs: [y]\ngates:\n  y: OR({calls})"
        (tmp_path / f"{level}.yaml").write_text(text)
    with pytest.raises(CircuitError, match=r"3.yaml:1: this needs 60,001,110 connections"):
        circuitnn.load(tmp_path / "3.yaml")


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[2] / "circuits").glob("*.yaml")), ids=lambda path: path.stem
)
def test_the_count_does_not_exceed_what_is_built(path):
    design = circuit_file.read(path.read_bytes(), Context(path))
    uses = {name: circuitnn.load(path.parent / link.target).outputs for name, link in design.uses.items()}
    counted, _ = own_size(design, parse_entries(design), uses)
    built = Size.of(circuitnn.load(path))
    assert counted.gates <= built.gates and counted.connections <= built.connections
