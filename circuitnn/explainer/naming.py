"""The names of the functions that perceptrons compute."""

from functools import lru_cache
from typing import NamedTuple

from circuitnn.compiler.netlist import Threshold, perceptron_gate
from circuitnn.compiler.ranges import least_weights
from circuitnn.logic.covers import as_cube
from circuitnn.model.perceptron import Perceptron

_SEARCHED_FANIN = 8


class Shape(NamedTuple):
    """A function that fires when at least `least` of its inputs do, those marked being inverted."""

    positions: tuple[int, ...]
    inverted: tuple[bool, ...]
    least: int

    @property
    def kind(self) -> str | None:
        """The built-in gate that computes it, perhaps from some inverted inputs."""
        size, inverses = len(self.positions), sum(self.inverted)
        if size == 1:
            return "NOT" if inverses else "BUF"
        if self.least == size:
            return "NOR" if inverses == size else "INH" if (size, inverses) == (2, 1) else "AND"
        if self.least == 1:
            return "NAND" if inverses == size else "IMPLY" if (size, inverses) == (2, 1) else "OR"
        return "MAJ" if self.least == size // 2 + 1 else None


@lru_cache(maxsize=4096)
def plainest(perceptron: Perceptron) -> Threshold:
    """The same function with small weights, over the positions of the inputs that it uses."""
    gate = perceptron_gate(perceptron, range(len(perceptron.weights)))
    if {*map(abs, gate.weights)} <= {1}:
        return gate
    if cube := as_cube(gate.perceptron):
        inverted, negated = cube
        weights = tuple([-1 if flip else 1 for flip in inverted])
        conjunction = Threshold(gate.sources, weights, weights.count(1))
        return conjunction.negated() if negated else conjunction
    if len(gate.sources) <= _SEARCHED_FANIN:
        return perceptron_gate(least_weights(gate.perceptron), gate.sources)
    return gate


def plainest_gate(gate: Threshold) -> Threshold:
    """`plainest`, over the gate's own sources."""
    plain = plainest(gate.perceptron)
    return plain._replace(sources=tuple([gate.sources[position] for position in plain.sources]))


def shape_of(gate: Threshold) -> Shape | None:
    """If the gate only counts its inputs."""
    if {*map(abs, gate.weights)} != {1}:
        return None
    return Shape(gate.sources, tuple([weight < 0 for weight in gate.weights]), gate.threshold - gate.lowest)


@lru_cache(maxsize=4096)
def function_name(perceptron: Perceptron) -> str:
    """A short name, such as `NAND`, `MAJ` or `≥2 of 5`. Inverted inputs show in the weights."""
    gate = plainest(perceptron)
    if not gate.sources:
        return f"constant {1 - gate.threshold}"
    shape = shape_of(gate)
    if shape is None:
        return "threshold"
    return shape.kind or f"≥{shape.least} of {len(shape.positions)}"
