"""The names of the functions that perceptrons compute."""

from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literals
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.identification import least_weights

_SEARCHED_FANIN = 8


class Shape(NamedTuple):
    """A function that fires when at least `least` of its inputs do, those marked being inverted."""

    inverted: tuple[bool, ...]
    least: int

    @property
    def kind(self) -> str | None:
        """The built-in gate that computes it, perhaps from some inverted inputs."""
        size, inverses = len(self.inverted), sum(self.inverted)
        if size == 1:
            return "NOT" if inverses else "BUF"
        if self.least == size:
            return "NOR" if inverses == size else "INH" if (size, inverses) == (2, 1) else "AND"
        if self.least == 1:
            return "NAND" if inverses == size else "IMPLY" if (size, inverses) == (2, 1) else "OR"
        return "MAJ" if self.least == size // 2 + 1 else None


def plainest_gate(gate: Inequality) -> Inequality:
    """The same function with small weights, over the inputs that it uses."""
    width = len(gate.inputs)
    if set(gate.weights) <= {1}:
        return gate
    if gate.is_and or gate.is_or:
        return Inequality.at_least([1] * width, gate.literals, width if gate.is_and else 1)
    return least_weights(gate) if width <= _SEARCHED_FANIN else gate


def shape_of(gate: Inequality) -> Shape | None:
    """If the gate only counts its inputs."""
    if set(gate.weights) != {1}:
        return None
    return Shape(tuple([weight < 0 for _, weight in gate.terms]), gate.threshold)


@lru_cache(maxsize=4096)
def function_name(perceptron: Perceptron) -> str:
    """A short name, such as `NAND`, `MAJ` or `≥2 of 5`. Inverted inputs show in the weights."""
    gate = plainest_gate(Inequality.of(perceptron, input_literals(len(perceptron.weights))))
    if not gate.inputs:
        return f"constant {1 - gate.threshold}"
    shape = shape_of(gate)
    if shape is None:
        return "threshold"
    return shape.kind or f"≥{shape.least} of {len(shape.inverted)}"
