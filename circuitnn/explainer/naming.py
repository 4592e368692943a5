"""The names of the functions that perceptrons compute."""

from functools import lru_cache

from circuitnn.logic.inequality import Inequality, on_inputs
from circuitnn.logic.literals import is_inverted
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.identification import least_weights

# The least weights take a linear program on the gate's truth table, so a wider gate keeps its own.
_SEARCHED_FANIN = 8


def with_small_weights(gate: Inequality) -> Inequality:
    """The same function, over the inputs that it uses."""
    if not gate.weights or gate.weights[0] == 1:
        return gate
    width = len(gate.inputs)
    if gate.is_and or gate.is_or:
        return Inequality.at_least([1] * width, gate.literals, width if gate.is_and else 1)
    return least_weights(gate) if width <= _SEARCHED_FANIN else gate


def builtin_kind(gate: Inequality) -> str | None:
    """The built-in gate with these weights, perhaps on some inverted inputs."""
    size, inverses = len(gate.inputs), sum(map(is_inverted, gate.literals))
    if set(gate.weights) != {1}:
        return None
    if size == 1:
        return "NOT" if inverses else "BUF"
    if gate.is_and:
        return "NOR" if inverses == size else "INH" if (size, inverses) == (2, 1) else "AND"
    if gate.is_or:
        return "NAND" if inverses == size else "IMPLY" if (size, inverses) == (2, 1) else "OR"
    return "MAJ" if gate.threshold == size // 2 + 1 else None


@lru_cache(maxsize=4096)
def function_name(perceptron: Perceptron) -> str:
    return gate_name(with_small_weights(on_inputs(perceptron)))


def gate_name(gate: Inequality, at_least: str = "≥") -> str:
    """`NAND`, `MAJ`, `≥2 of 5` or the like, for a gate with small weights."""
    if not gate.inputs:
        return f"constant {1 - gate.threshold}"
    if gate.weights[0] > 1:
        return "threshold"
    return builtin_kind(gate) or f"{at_least}{gate.threshold} of {len(gate.inputs)}"
