"""The plain evaluator: one gate after another, in topological order."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from circuitnn.model.activations import Reals, sigmoid
from circuitnn.model.deadline import in_time
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Ports

# A file may hold weights past the range of a float.
_HUGE = Fraction(10**200)


class OrderedGates(Protocol):
    """What evaluation needs of a Circuit: gates in topological order, and the signal behind each output."""

    @property
    def inputs(self) -> Ports: ...
    @property
    def gates(self) -> Sequence[Gate]: ...
    @property
    def drivers(self) -> Sequence[str]: ...


class ClockedGates(Protocol):
    """What a run over cycles needs of a Circuit."""

    @property
    def core(self) -> OrderedGates: ...
    @property
    def initial(self) -> Sequence[int | None]: ...


class Step(NamedTuple):
    """What one gate saw and did. `total` is w·x + b."""

    gate: Gate
    inputs: tuple[float, ...]
    total: Fraction | float
    output: float


def evaluate(circuit: OrderedGates, bits: Sequence[int]) -> dict[str, int]:
    """The value of every signal, given the flat input bits."""
    signals = dict(zip(circuit.inputs.names, map(int, bits), strict=True))
    for name, inputs, perceptron in in_time(circuit.gates):
        signals[name] = int(perceptron.fires(map(signals.__getitem__, inputs)))
    return signals


def output_bits(circuit: OrderedGates, bits: Sequence[int]) -> list[int]:
    signals = evaluate(circuit, bits)
    return [signals[driver] for driver in circuit.drivers]


def core_rows(
    circuit: ClockedGates, rows: Iterable[Sequence[int]], start: Sequence[int] | None = None
) -> Iterator[tuple[list[int], list[int]]]:
    """For each cycle's input bits, the core's input and output bits. By default a free state starts at 0."""
    state = [bit or 0 for bit in circuit.initial] if start is None else list(start)
    for row in rows:
        seen = [*row, *state]
        given = output_bits(circuit.core, seen)
        state = given[len(given) - len(state) :]
        yield seen, given


def output_rows(
    circuit: ClockedGates, rows: Iterable[Sequence[int]], start: Sequence[int] | None = None
) -> list[list[int]]:
    """The output bits in each cycle."""
    return [given[: len(given) - len(circuit.initial)] for _, given in core_rows(circuit, rows, start)]


def trace(circuit: OrderedGates, bits: Sequence[int]) -> list[Step]:
    """Every gate's exact sum."""
    signals = evaluate(circuit, bits)
    steps = []
    for gate in in_time(circuit.gates):
        seen = tuple(signals[signal] for signal in gate.inputs)
        total = Fraction(gate.perceptron.scaled_sum(seen), gate.perceptron.scale)
        steps.append(Step(gate, seen, total, signals[gate.name]))
    return steps


def sigmoid_view(circuit: OrderedGates, values: Reals) -> tuple[dict[str, Reals], dict[str, Reals]]:
    """The same weights with a sigmoid in place of each step, on real (vectors, inputs).

    Gives every signal's values, and every gate's sums.
    """
    signals = dict(zip(circuit.inputs.names, values.T, strict=True))
    sums = {}
    for name, inputs, perceptron in circuit.gates:
        weights = map(_real, perceptron.written_weights)
        terms = (weight * signals[signal] for weight, signal in zip(weights, inputs, strict=True))
        sums[name] = sum(terms, np.full(len(values), _real(perceptron.written_bias)))
        signals[name] = sigmoid(sums[name])
    return signals, sums


def trace_sigmoid(circuit: OrderedGates, values: Sequence[float]) -> list[Step]:
    signals, sums = sigmoid_view(circuit, np.array([values], float))
    one = {name: float(column[0]) for name, column in signals.items()}
    return [
        Step(gate, tuple(one[signal] for signal in gate.inputs), float(sums[gate.name][0]), one[gate.name])
        for gate in circuit.gates
    ]


def _real(number: Fraction) -> float:
    return float(max(-_HUGE, min(number, _HUGE)))
