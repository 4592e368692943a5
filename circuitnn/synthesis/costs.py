"""What synthesis minimises, and the limits on each gate."""

from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_constant, is_inverted, negate, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.tolerance import gate_robustness
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron

type Goal = Literal["size", "depth", "weight"]
# What the goal minimises, and then what breaks ties.
type Cost = tuple[int, int, int]


class Rules(NamedTuple):
    """What to minimise, and the most inputs and the largest weight that a gate may have."""

    goal: Goal
    fanin: int
    weight: int
    # The relative error in every weight and bias that a gate must survive.
    tolerance: Fraction | None = None
    # A gate's tolerance depends on which of its inputs are inverted, and the passes invert signals freely.
    # So a gate must survive in every polarity or, with this, in one, which `with_tolerant_polarities` gives.
    chooses_polarities: bool = False

    def admit(self, gate: Inequality) -> bool:
        if len(gate.weights) > self.fanin or (gate.weights and gate.weights[0] > self.weight):
            return False
        if self.tolerance is None:
            return True
        worse, better = _polarity_tolerances(gate.weights, gate.threshold)
        return (better if self.chooses_polarities else worse) > self.tolerance

    def tolerates(self, perceptron: Perceptron) -> bool:
        """Whether it survives the error just as it is written."""
        return self.tolerance is None or gate_robustness(perceptron).tolerance > self.tolerance

    def admit_all(self, netlist: Netlist) -> bool:
        return all(map(self.admit, netlist.gates.values()))

    def price(self, gate: Inequality) -> int:
        return sum(gate.weights) if self.goal == "weight" else 1

    def cost(self, netlist: Netlist) -> Cost:
        weight = sum(sum(gate.weights) for gate in netlist.gates.values())
        return _ranking(self.goal, gate_count(netlist), netlist.depth, weight)


@lru_cache(maxsize=1 << 12)
def _polarity_tolerances(weights: tuple[int, ...], threshold: int) -> list[Fraction]:
    """With all weights positive and with all negative, the lesser first. No mix is worse than both."""
    thresholds = threshold, sum(weights) + 1 - threshold
    return sorted(gate_robustness(Perceptron.at_least(weights, each)).tolerance for each in thresholds)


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
