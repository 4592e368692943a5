"""What synthesis minimises, and the limits on each gate."""

from typing import Literal, NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_constant, is_inverted, negate, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit

type Goal = Literal["size", "depth", "weight"]
# What the goal minimises, and then what breaks ties.
type Cost = tuple[int, int, int]


class Rules(NamedTuple):
    """What to minimise, and the most inputs and the largest weight that a gate may have."""

    goal: Goal
    fanin: int
    weight: int

    def admit(self, gate: Inequality) -> bool:
        return len(gate.weights) <= self.fanin and (not gate.weights or gate.weights[0] <= self.weight)

    def admit_all(self, netlist: Netlist) -> bool:
        return all(map(self.admit, netlist.gates.values()))

    def price(self, gate: Inequality) -> int:
        return sum(gate.weights) if self.goal == "weight" else 1

    def cost(self, netlist: Netlist) -> Cost:
        weight = sum(sum(gate.weights) for gate in netlist.gates.values())
        return _ranking(self.goal, gate_count(netlist), netlist.depth, weight)


class Figures(NamedTuple):
    """Weights count as the smallest integers in their proportions, and biases do not count."""

    gates: int
    depth: int
    max_fanin: int
    max_weight: int
    total_weight: int

    @classmethod
    def of(cls, circuit: Circuit) -> Figures:
        weights = [abs(weight) for gate in circuit.gates for weight in gate.perceptron.integer_form()[0]]
        fanin = max((len(gate.inputs) for gate in circuit.gates), default=0)
        return cls(len(circuit.gates), circuit.depth, fanin, max(weights, default=0), sum(weights))

    def cost(self, goal: Goal) -> Cost:
        return _ranking(goal, self.gates, self.depth, self.total_weight)


def gate_count(netlist: Netlist) -> int:
    """Its gates, and one for each output that is constant or inverts an input or another output."""
    outputs = set(netlist.outputs)
    return len(netlist.gates) + sum(
        is_constant(x) or (is_inverted(x) and (node_of(x) not in netlist.gates or negate(x) in outputs))
        for x in outputs
    )


def _ranking(goal: Goal, gates: int, depth: int, weight: int) -> Cost:
    if goal == "weight":
        return weight, gates, depth
    return (depth, gates, weight) if goal == "depth" else (gates, depth, weight)
