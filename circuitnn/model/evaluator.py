"""The plain evaluator: one gate after another, in topological order."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from circuitnn.model.activations import sigmoid

if TYPE_CHECKING:
    from circuitnn.model.circuit import Circuit, Gate


class Step(NamedTuple):
    """What one gate saw and did. `total` is w·x + b."""

    gate: Gate
    inputs: tuple[float, ...]
    total: Fraction | float
    output: float


def evaluate(circuit: Circuit, bits: Sequence[int]) -> dict[str, int]:
    """The value of every signal, given the flat input bits."""
    signals = dict(zip(circuit.inputs.names, map(int, bits), strict=True))
    for name, inputs, perceptron in circuit.gates:
        signals[name] = int(perceptron.fires(map(signals.__getitem__, inputs)))
    return signals


def trace(circuit: Circuit, bits: Sequence[int]) -> list[Step]:
    """Every gate's exact sum."""
    signals = evaluate(circuit, bits)
    steps = []
    for gate in circuit.gates:
        seen = tuple(signals[signal] for signal in gate.inputs)
        total = Fraction(gate.perceptron.scaled_sum(seen), gate.perceptron.scale)
        steps.append(Step(gate, seen, total, signals[gate.name]))
    return steps


def trace_sigmoid(circuit: Circuit, values: Sequence[float]) -> list[Step]:
    """The same weights with a sigmoid in place of each step. Inputs may be any real numbers."""
    signals = dict(zip(circuit.inputs.names, map(float, values), strict=True))
    steps = []
    for gate in circuit.gates:
        seen = tuple(signals[signal] for signal in gate.inputs)
        weights, bias, scale = gate.perceptron
        exact = sum((w * Fraction(x) for w, x in zip(weights, seen, strict=True)), Fraction(bias)) / scale
        total = float(exact) if abs(exact) < 1e300 else 1e300 if exact > 0 else -1e300
        signals[gate.name] = float(sigmoid(total))
        steps.append(Step(gate, seen, total, signals[gate.name]))
    return steps
