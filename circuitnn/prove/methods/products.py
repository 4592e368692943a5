"""Simulates layers of wide perceptrons as matrix products, with none of the engine's set-up for each bit.

It serves only the search for counterexamples, and sums stay within the floats' exact range.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.graph import XOR, Logic
from circuitnn.prove.methods.knapsack import Linear
from circuitnn.prove.outline import Outline
from circuitnn.simulate.packing import Words

_WORDS_AT_ONCE = 64
# Gates share a matrix as long as it has at most this many entries for each of their weights.
_SPARSITY = 4


class _Layer(NamedTuple):
    """`weights @ inputs >= thresholds`. Inputs and outputs are rows of the table of values."""

    inputs: list[int]
    outputs: list[int]
    weights: NDArray[np.floating]
    thresholds: NDArray[Any]


class ProductEngine:
    def __init__(self, logic: Logic, outputs: list[int]) -> None:
        self._outline = outline = Outline(logic, outputs, lambda gate: sum(gate.weights) < 1 << 52)
        operations = [node for node in outline.nodes if node > logic.input_count]
        self._rows = {node: row for row, node in enumerate([*range(logic.input_count + 1), *operations])}
        depths = outline.depths()
        levels: dict[int, list[int]] = {}
        for node in sorted(operations, key=depths.__getitem__):
            levels.setdefault(depths[node], []).append(node)
        self._steps: list[_Layer | int] = []
        for nodes in levels.values():
            self._steps += [node for node in nodes if node not in outline.gates]
            self._steps += self._layers([node for node in nodes if node in outline.gates])

    def run_packed(self, words: Words) -> Words:
        starts = range(0, words.shape[1], _WORDS_AT_ONCE)
        return np.hstack([self._run(words[:, start : start + _WORDS_AT_ONCE]) for start in starts])

    def _run(self, words: Words) -> Words:
        values = np.zeros((len(self._rows), words.shape[1]), np.uint64)
        values[1 : len(words) + 1] = words

        def read(literal: int) -> Words:
            row: Words = values[self._rows[literal >> 1]]
            return ~row if literal & 1 else row

        for step in self._steps:
            if isinstance(step, _Layer):
                bits = np.unpackbits(values[step.inputs].view(np.uint8), axis=1).astype(step.weights.dtype)
                fired = step.weights @ bits >= step.thresholds
                values[step.outputs] = np.packbits(fired, axis=1).view(np.uint64)
            else:
                kind, *operands = self._outline.logic.nodes[step]
                a, b, c = map(read, operands)
                values[self._rows[step]] = a ^ b ^ c if kind == XOR else a & b | c & (a | b)
        return np.array([read(output) for output in self._outline.outputs])

    def _layers(self, nodes: list[int]) -> list[_Layer]:
        groups: list[tuple[set[int], dict[int, Linear]]] = []
        for node in nodes:
            linear = Linear.of(self._outline.gates[node])
            if not groups or len(groups[-1][0].union(linear.weights)) > _SPARSITY * len(linear.weights):
                groups.append((set(), {}))
            groups[-1][0].update(linear.weights)
            groups[-1][1][node] = linear
        return [self._layer(sorted(inputs), members) for inputs, members in groups]

    def _layer(self, inputs: list[int], gates: dict[int, Linear]) -> _Layer:
        weights = np.array([[gate.weights.get(node, 0) for node in inputs] for gate in gates.values()], float)
        reach = max(weights.clip(min=0).sum(axis=1).max(), -weights.clip(max=0).sum(axis=1).min())
        precision = np.float32 if reach < 1 << 24 else np.float64
        thresholds = np.array([[gate.threshold] for gate in gates.values()], precision)
        reads, writes = ([self._rows[node] for node in nodes] for nodes in (inputs, gates))
        return _Layer(reads, writes, weights.astype(precision), thresholds)
