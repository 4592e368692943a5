"""What a page checks against, and what `verify` says of its download. No browser is needed."""

import random
from dataclasses import replace

import pytest

import circuitnn
from circuitnn.render.page.check import page_check


def taught(function, *inputs):
    return {"inputs": list(inputs), "train": function}


def download(circuit, tmp_path):
    circuitnn.save(replace(circuit, spec=page_check(circuit).spec), tmp_path / "download.yaml")
    return circuitnn.load(tmp_path / "download.yaml")


@pytest.mark.parametrize(
    ("outputs", "gates", "checks", "needs", "status"),
    [
        (["y"], {"y": taught("XOR", "a", "b")}, {}, "0 1 1 0", "failed"),
        (["y"], {"y": taught("b & ~a", "b", "a")}, {}, "0 1 0 0", "proved"),
        (["y"], {"g": taught("XOR", "a", "b"), "y": "NOT(g)"}, {}, "1 0 0 1", "failed"),
        (["y"], {"g": taught("OR", "a", "b"), "y": taught("NAND", "g", "a")}, {}, "1 1 0 0", "proved"),
        ({"y": 2}, {"y[0]": "a & b", "y[1]": taught("OR", "a", "b")}, {}, "-0 -1 -1 -1", "passed"),
        (["y", "z"], {"y": taught("XOR", "a", "b"), "z": "a"}, {"spec": {"z": "a"}}, "00 10 11 01", "failed"),
        (["y"], {"y": taught("OR", "a", "b")}, {"truth_table": [[0, 0, 0]]}, "0 - - -", "passed"),
    ],
)
def test_taught_functions_are_followed_to_the_outputs(tmp_path, outputs, gates, checks, needs, status):
    circuit = circuitnn.train({"inputs": ["a", "b"], "outputs": outputs, "gates": gates, **checks}).circuit
    assert page_check(circuit).data["needs"] == needs.split()
    assert circuitnn.verify(download(circuit, tmp_path)).status == status


@pytest.mark.parametrize("checks", [{}, {"truth_table": "a b | z\n0 0 | 0\n"}])
def test_what_a_reference_leaves_out_is_not_proved(tmp_path, checks):
    ports = {"inputs": ["a", "b"], "outputs": ["y"]}
    reference = circuitnn.from_dict({**ports, "gates": {"y": "a & b"}})
    gates = {"y": "b & a", "z": "a"}
    circuit = circuitnn.from_dict(
        {**ports, "outputs": ["y", "z"], "gates": gates, "reference": reference, **checks}
    )
    assert circuitnn.verify(circuit).status == page_check(circuit).data["best"] == "passed"
    assert circuitnn.verify(download(circuit, tmp_path)).status == "passed"


def test_a_sample_includes_a_rare_wrong_row(tmp_path):
    ports = {"inputs": {"a": 20}, "outputs": ["y"]}
    reference = circuitnn.from_dict({**ports, "gates": {"y": "a == 123456"}})
    circuit = circuitnn.from_dict({**ports, "gates": {"y": 0}, "reference": reference})
    assert "1" in page_check(circuit).data["needs"]
    assert circuitnn.verify(download(circuit, tmp_path)).counterexample == {"a": 123456}


def test_a_sample_of_a_reference_is_not_passed():
    ports = {"inputs": {"a": 20}, "outputs": ["y"], "gates": {"y": "a == 123456"}}
    circuit = circuitnn.from_dict({**ports, "reference": circuitnn.from_dict(ports)})
    assert page_check(circuit).data["best"] == "undecided"


@pytest.mark.parametrize("checks", [{"spec": {"y": "b[0]"}}, {"assert": ["y == b[0]"]}])
def test_a_sample_meets_a_rare_assumption(checks):
    ports = {"inputs": {"a": 12, "b": 12}, "outputs": ["y"], "gates": {"y": "a[0]"}}
    data = page_check(circuitnn.from_dict({**ports, "assume": "a == b", **checks})).data
    assert len(data["rows"]) > 100
    assert all(row[:12] == row[12:] for row in data["rows"])
    assert data["proof"]["status"] == "proved"


def test_a_long_table_is_downloaded_whole_and_not_passed_on_a_sample(tmp_path):
    rows = "".join(f"0x{a:x} | {a & 1}\n" for a in random.Random(0).sample(range(1 << 16), 1100))
    data = {"inputs": {"a": 16}, "outputs": ["y"], "gates": {"y": "a[0]"}, "truth_table": f"a | y\n{rows}"}
    circuit = circuitnn.from_dict(data)
    assert page_check(circuit).data["best"] == "undecided"
    assert len(download(circuit, tmp_path).spec.table) == 1100
