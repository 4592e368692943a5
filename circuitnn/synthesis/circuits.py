"""Between a Circuit and a Netlist, and the figures by which circuits are compared."""

from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.standard_gates import constant_gate, standard_gate
from circuitnn.synthesis.cells import Cell, Goal
from circuitnn.synthesis.netlist import Netlist, ranking


class Figures(NamedTuple):
    """Weights count as the smallest integers in their proportions, and biases do not count."""

    gates: int
    depth: int
    max_fanin: int
    max_weight: int
    total_weight: int

    @classmethod
    def of(cls, circuit: Circuit) -> "Figures":
        weights = [abs(weight) for gate in circuit.gates for weight in gate.perceptron.integer_form()[0]]
        fanin = max((len(gate.inputs) for gate in circuit.gates), default=0)
        return cls(len(circuit.gates), circuit.depth, fanin, max(weights, default=0), sum(weights))

    def cost(self, goal: Goal) -> tuple[int, int, int]:
        return ranking(goal, self.gates, self.depth, self.total_weight)


def add_circuit(netlist: Netlist, circuit: Circuit, inputs: Sequence[int]) -> list[int]:
    """Add its gates as they are, on these input literals. Gives the literals of its outputs."""
    literals = dict(zip(circuit.inputs.names, inputs, strict=True))
    for name, signals, perceptron in circuit.cone():
        literals[name] = netlist.add(Cell.of(perceptron, [literals[signal] for signal in signals]))
    return [literals[driver] for driver in circuit.drivers]


def circuit_of(netlist: Netlist, inputs: Ports, outputs: Ports, goal: Goal) -> Circuit:
    """A gate takes the name and the polarity of the first output that it drives. The others are numbered."""
    builder = CircuitBuilder()
    builder.reserve(outputs.names)
    # The signal that carries each literal.
    signals = dict(zip(range(2, 2 * inputs.width + 2, 2), inputs.names, strict=True))
    for name in inputs.names:
        builder.add_input(name)

    def add_gate(name: str, literal: int) -> None:
        cell = netlist.cells[literal >> 1].negated() if literal & 1 else netlist.cells[literal >> 1]
        terms = sorted(zip(cell.literals, cell.weights, strict=True))
        inverted = [read not in signals for read, _ in terms]
        perceptron = Perceptron.at_least([weight for _, weight in terms], cell.threshold)
        reads = [signals[read ^ flip] for (read, _), flip in zip(terms, inverted, strict=True)]
        builder.add_gate(name, reads, perceptron.with_inverted(inverted))

    hidden = 0
    for node in netlist.cells:
        if node in netlist.drives:
            position = netlist.drives[node][0]
            name, literal = outputs.names[position], netlist.outputs[position]
        else:
            hidden += 1
            name, literal = builder.fresh_name(f"g{hidden}"), 2 * node
        add_gate(name, literal)
        signals[literal] = name
    late: dict[int, str] = {}
    for name, literal in zip(outputs.names, netlist.outputs, strict=True):
        builder.add_output(name)
        source = signals.get(literal, late.get(literal))
        if source is None:
            late[literal] = name
            if literal < 2:
                builder.add_gate(name, (), constant_gate(literal))
            elif literal >> 1 in netlist.cells and goal != "weight":
                add_gate(name, literal)
            else:
                builder.add_gate(name, [signals[literal ^ 1]], standard_gate("NOT", 1))
        elif source != name:
            builder.add_wire(name, source)
    return builder.build()
