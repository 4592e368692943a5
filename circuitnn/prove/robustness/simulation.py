"""Runs a model on the neighbours of a row, and tells on which of them the output changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.lowering import lower_into
from circuitnn.model.circuit import Circuit
from circuitnn.model.evaluator import output_bits
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Bits, Ports
from circuitnn.prove.robustness.flips import Flips
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import Words, pack
from circuitnn.simulate.sums import logic_for

# For each set of flips, whether the output differs from the row's own.
type Changes = Callable[[Flips], NDArray[np.bool_]]

# From this many full adders on, a gate on the inputs is quicker to update than to add up afresh.
_WIDE_ADDERS = 256
# Wide gates are updated only if their matrix has at most this many entries for each weight.
_SPARSITY = 16
# In operations of the engine: making one set of flips, and updating one wide gate for it.
_SET_WORK, _UPDATE_WORK = 25_000, 500


class SimulatedModel(Protocol):
    """A model whose robustness is in question."""

    # What one neighbour costs, in operations of the engine.
    work: int

    def outputs(self, row: Bits) -> list[int]:
        """The output bits, by other means than `around`, so that counterexamples can be replayed."""

    def around(self, row: Bits, outputs: list[int], most: int) -> Changes:
        """For sets of at most so many flips."""


class SimulatedCircuit:
    """The engine runs all gates but the wide ones on the inputs, which are most of a network's work.

    A flip moves such a gate's sum by one weight, and only the sums near their threshold need updating.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        wide, position = _wide_gates(circuit), circuit.inputs.position
        self._weights = np.zeros((len(wide), circuit.inputs.width), np.int64)
        for weights, gate in zip(self._weights, wide, strict=True):
            np.add.at(weights, [position[name] for name in gate.inputs], gate.perceptron.weights)
        self._biases = np.array([gate.perceptron.bias for gate in wide], np.int64)
        self._heaviest = int(abs(self._weights).max(initial=0))

        cut = dict.fromkeys(gate.name for gate in wide)
        gates = tuple(gate for gate in circuit.gates if gate.name not in cut)
        read = {*circuit.drivers, *(name for gate in gates for name in gate.inputs)}
        inputs = [name for name in circuit.inputs.names if name in read]
        self._read = [position[name] for name in inputs]
        rest = replace(circuit, inputs=Ports([*inputs, *cut]), gates=gates)
        logic = logic_for(rest)
        self._engine = Engine(logic, lower_into(logic, rest, logic.inputs))
        self.work = _SET_WORK + self._engine.cone.size + _UPDATE_WORK * len(wide)

    def outputs(self, row: Bits) -> list[int]:
        return output_bits(self.circuit, row.tolist())

    def around(self, row: Bits, outputs: list[int], most: int) -> Changes:
        sums = self._weights @ row + self._biases
        fires = sums > 0
        # A gate toggles once the pushes of the flipped inputs add up to its margin.
        pushes = self._weights * (1 - 2 * row.astype(np.int8))
        pushes[fires] *= -1
        margins = np.where(fires, sums, 1 - sums)
        strongest = np.sort(pushes, axis=1)[:, ::-1][:, :most].clip(min=0).sum(axis=1)
        free = np.flatnonzero(strongest >= margins)
        kind = np.min_scalar_type(-most * self._heaviest - 1)
        by_input = np.zeros((len(row) + 1, len(free)), kind)
        by_input[:-1], needed = pushes[free].T, margins[free].astype(kind)
        start, expected = (
            _spread(np.concatenate([row[self._read], fires])),
            _spread(np.array(outputs, np.uint8)),
        )

        def changes(flips: Flips) -> NDArray[np.bool_]:
            words = np.repeat(start, -(-len(flips) // 64), axis=1)
            if self._read:
                words[: len(self._read)] ^= flips.words[self._read]
            if len(free):
                moved = sum(by_input.take(positions, axis=0) for positions in flips.positions)
                words[len(self._read) + free] ^= pack((moved >= needed).view(np.uint8))
            differs = np.bitwise_or.reduce(self._engine.run_packed(words) ^ expected)
            return np.unpackbits(differs.view(np.uint8), count=len(flips), bitorder="little").view(bool)

        return changes


class SimulatedFunction:
    """For a model that has no circuit. `run` takes rows of input bits to rows of output bits."""

    def __init__(self, run: Callable[[Bits], Bits], work: int) -> None:
        self._run, self.work = run, _SET_WORK + work

    def outputs(self, row: Bits) -> list[int]:
        return [int(bit) for bit in self._run(row[None])[0]]

    def around(self, row: Bits, outputs: list[int], most: int) -> Changes:
        def changes(flips: Flips) -> NDArray[np.bool_]:
            rows = np.tile(np.append(row, np.uint8(0)), (len(flips), 1))
            rows[np.arange(len(flips)), flips.positions] ^= 1
            return np.asarray((self._run(rows[:, :-1]) != outputs).any(axis=1))

        return changes


def _wide_gates(circuit: Circuit) -> list[Gate]:
    """Those that read only inputs, and whose sums fit a machine word however many bits flip."""
    inputs = circuit.inputs.position.keys()

    def is_wide(gate: Gate) -> bool:
        weights, bias, _ = gate.perceptron
        return (
            len(weights) * _SPARSITY >= len(inputs)
            and sum(map(int.bit_count, weights)) >= _WIDE_ADDERS
            and inputs >= set(gate.inputs)
            and (abs(bias) + sum(map(abs, weights))) * len(inputs) < 1 << 62
        )

    return list(filter(is_wide, circuit.gates))


def _spread(bits: Bits) -> Words:
    """A column of words, in which every vector has these bits."""
    return -bits.astype(np.uint64)[:, None]
