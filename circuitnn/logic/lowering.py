"""Whole circuits as bit-level logic."""

from collections.abc import Sequence

from circuitnn.logic.graph import Logic
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.circuit import Circuit


def lower_signals(logic: Logic, circuit: Circuit, inputs: Sequence[int]) -> dict[str, int]:
    """Add a circuit to the graph, on the given input literals. Gives the literal of every signal."""
    literals = dict(zip(circuit.inputs.names, inputs, strict=True))
    for name, signals, perceptron in circuit.gates:
        literals[name] = lower_perceptron(logic, perceptron, [literals[signal] for signal in signals])
    return literals


def lower_into(logic: Logic, circuit: Circuit, inputs: Sequence[int]) -> list[int]:
    """The same, giving the literals of the outputs."""
    literals = lower_signals(logic, circuit, inputs)
    return [literals[driver] for driver in circuit.drivers]


def lower(circuit: Circuit) -> tuple[Logic, list[int]]:
    """A graph of this circuit alone, and the literals of its outputs."""
    logic = Logic(circuit.inputs.width)
    return logic, lower_into(logic, circuit, logic.inputs)
