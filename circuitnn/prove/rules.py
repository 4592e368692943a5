"""Whether a circuit keeps the rules of a key: which gates it may have, how many, and how large."""

from collections.abc import Iterator

from circuitnn.model.circuit import Circuit, GradingRules
from circuitnn.model.errors import Place, counted, listing
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.standard_gates import CONSTANT_KIND, equivalent_kinds


def broken_rules(circuit: Circuit, rules: GradingRules) -> Iterator[tuple[str, Place]]:
    """Each rule that is broken, in words, and where. The figures are those of `info`."""
    gates = circuit.gates
    if rules.gates is not None:
        admitted = {*rules.gates, CONSTANT_KIND}
        if others := [gate for gate in gates if admitted.isdisjoint(gate_kinds(gate))]:
            name, kinds = others[0].name, gate_kinds(others[0])
            found = f"{name} is {kinds[0] if kinds else 'no standard gate'}"
            found += f", and {counted(len(others) - 1, 'more gate')} too" if others[1:] else ""
            yield f"gates: [{listing(rules.gates, len(rules.gates))}] ({found})", circuit.place(name)
    if rules.max_gates is not None and len(gates) > rules.max_gates:
        yield f"max_gates: {rules.max_gates} (it has {len(gates):,})", circuit.place()
    if rules.max_depth is not None and circuit.depth > rules.max_depth:
        yield f"max_depth: {rules.max_depth} (its depth is {circuit.depth:,})", circuit.place()
    if rules.max_fanin is not None and gates:
        name, inputs, _ = max(gates, key=lambda gate: len(gate.inputs))
        if len(inputs) > rules.max_fanin:
            found = f"{name} has {counted(len(inputs), 'input')}"
            yield f"max_fanin: {rules.max_fanin} ({found})", circuit.place(name)
    if rules.max_weight is not None and gates:
        name, _, perceptron = max(gates, key=lambda gate: abs(gate.perceptron.heaviest_weight))
        if abs(weight := perceptron.heaviest_weight) > rules.max_weight:
            found = f"{name} has a weight of {format_number(weight)}"
            yield f"max_weight: {format_number(rules.max_weight)} ({found})", circuit.place(name)


def gate_kinds(gate: Gate) -> tuple[str, ...]:
    """The standard gates with this one's function. It may have several: NAND of one input is NOT.

    A gate that reads a signal twice counts both as written, and as a function of its distinct signals.
    """
    kinds = equivalent_kinds(gate.perceptron)
    if len(set(gate.inputs)) < len(gate.inputs):
        merged = gate.weights_by_signal().values()
        kinds += equivalent_kinds(Perceptron.from_numbers(merged, gate.perceptron.written_bias))
    return kinds
