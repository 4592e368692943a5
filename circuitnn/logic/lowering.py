"""Whole circuits as bit-level logic."""

from collections.abc import Iterator, Sequence

from circuitnn.logic.covers import Collapsed, collapse
from circuitnn.logic.graph import Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import in_time
from circuitnn.model.perceptron import Gate


def lower_signals(logic: Logic, circuit: Circuit, inputs: Sequence[int]) -> dict[str, int]:
    """Add a circuit to the graph, on the given input literals. Gives the literal of every signal."""
    literals = dict(zip(circuit.inputs.names, inputs, strict=True))
    for name, signals, perceptron in in_time(circuit.gates):
        literals[name] = lower_perceptron(logic, perceptron, [literals[signal] for signal in signals])
    return literals


def lower_into(logic: Logic, circuit: Circuit, inputs: Sequence[int]) -> list[int]:
    """Add only what the outputs need, with small covers collapsed. Gives the literals of the outputs."""
    literals = dict(zip(circuit.inputs.names, inputs, strict=True))
    for (name, signals, perceptron), cover in in_time(_needed_gates(circuit)):
        if cover:
            operands = [literals[signal] for signal in cover.signals]
            literals[name] = logic.instantiate(cover.template, operands, cover.output)
        else:
            literals[name] = lower_perceptron(logic, perceptron, [literals[signal] for signal in signals])
    return [literals[driver] for driver in circuit.drivers]


def lower(circuit: Circuit) -> tuple[Logic, list[int]]:
    """A graph of this circuit alone, and the literals of its outputs."""
    logic = Logic(circuit.inputs.width)
    return logic, lower_into(logic, circuit, logic.inputs)


def _needed_gates(circuit: Circuit) -> Iterator[tuple[Gate, Collapsed | None]]:
    gates = {gate.name: gate for gate in circuit.gates}
    needed = set(circuit.drivers)
    found, covers = [], {}
    for gate in in_time(reversed(circuit.gates)):
        if gate.name in needed:
            found.append(gate)
            if cover := collapse(gate, gates):
                covers[gate.name] = cover
            needed.update(cover.signals if cover else gate.inputs)
    return ((gate, covers.get(gate.name)) for gate in reversed(found))
