"""How the page's diagram is cut into sheets. No browser is needed."""

import pytest
from random_circuits import random_circuit

import circuitnn
from circuitnn.render.page.models import circuit_model

PRODUCT = "inputs: {a: 12, b: 12}\noutputs: {p: 24}\ngates: {p: a * b}"


def gates_inside(sheets, part):
    if part["kind"] != "block":
        return part["signals"] if part["kind"] == "gate" else []
    return [gate for inner in sheets[part["sheet"]]["parts"] for gate in gates_inside(sheets, inner)]


@pytest.mark.parametrize("name", ["alu", "multiplier", "sorter", "traffic_light", "product", "random"])
def test_sheets_are_small_and_hold_every_gate_and_wire_once(circuits, name):
    made = {
        "product": lambda: circuitnn.loads(PRODUCT),
        "random": lambda: random_circuit(0, inputs=30, gates=200),
    }
    circuit = made[name]() if name in made else circuitnn.load(circuits / f"{name}.yaml")
    model = circuit_model(circuit, "")
    nodes, sheets = model["nodes"], model["sheets"]
    drawn = [gate for part in sheets[0]["parts"] for gate in gates_inside(sheets, part)]
    assert sorted(nodes[gate]["name"] for gate in drawn) == sorted(gate.name for gate in circuit.gates)
    for sheet in sheets:
        assert sum(part["kind"] in ("gate", "block") for part in sheet["parts"]) <= 12
        for at, part in enumerate(sheet["parts"]):
            if inside := gates_inside(sheets, part):
                read = {source for gate in inside for source in nodes[gate]["sources"]} - set(inside)
                carried = [
                    signal for wire in sheet["wires"] if wire["to"] == at for signal in wire["signals"]
                ]
                assert sorted(carried) == sorted(read)


def test_wires_and_terminals_have_the_names_of_the_file(circuits):
    whole, _, second, *_ = circuit_model(circuitnn.load(circuits / "multiplier.yaml"), "")["sheets"]
    assert {wire["label"] for wire in whole["wires"]} >= {"b[2]", "s[0]", "s[4:1]"}
    terminals = [part["label"] for part in second["parts"] if part["kind"] in ("input", "output")]
    assert terminals == ["outer a", "outer b[1]", "a", "s"]
