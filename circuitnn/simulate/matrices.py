"""Simulates layers of wide perceptrons as matrix products, with none of the engine's set-up for each bit.

It serves only the search for counterexamples, and sums stay within the floats' exact range.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import signed_weights
from circuitnn.logic.literals import is_inverted, node_of
from circuitnn.logic.simulation import operate
from circuitnn.logic.threshold_view import ThresholdView
from circuitnn.model.deadline import check_deadline
from circuitnn.simulate.packing import Words

_WORDS_AT_ONCE = 64
# Gates share a matrix as long as it has at most this many entries for each of their weights.
_SPARSITY = 4

# A gate's weight for each node, and its threshold.
type _Row = tuple[dict[int, int], int]


class _Layer(NamedTuple):
    """`weights @ inputs >= thresholds`. Inputs and outputs are rows of the table of values."""

    inputs: list[int]
    outputs: list[int]
    weights: NDArray[np.floating]
    thresholds: NDArray[Any]


class MatrixEngine:
    def __init__(self, logic: Logic, outputs: list[int]) -> None:
        self._view = view = ThresholdView(logic, outputs, lambda gate: sum(gate.weights) < 1 << 52)
        operations = [node for node in view.nodes if node > logic.input_count]
        self._rows = {node: row for row, node in enumerate([*range(logic.input_count + 1), *operations])}
        depths = view.depths()
        levels: dict[int, list[int]] = {}
        for node in sorted(operations, key=depths.__getitem__):
            levels.setdefault(depths[node], []).append(node)
        self._steps: list[_Layer | int] = []
        for nodes in levels.values():
            self._steps += [node for node in nodes if node not in view.gates]
            self._steps += self._layers([node for node in nodes if node in view.gates])

    def run_packed(self, words: Words) -> Words:
        starts = range(0, words.shape[1], _WORDS_AT_ONCE)
        return np.hstack([self._run(words[:, start : start + _WORDS_AT_ONCE]) for start in starts])

    def _run(self, words: Words) -> Words:
        values = np.zeros((len(self._rows), words.shape[1]), np.uint64)
        values[1 : len(words) + 1] = words

        def read(literal: int) -> Words:
            row: Words = values[self._rows[node_of(literal)]]
            return ~row if is_inverted(literal) else row

        for step in self._steps:
            check_deadline()
            if isinstance(step, _Layer):
                bits = np.unpackbits(values[step.inputs].view(np.uint8), axis=1).astype(step.weights.dtype)
                fired = step.weights @ bits >= step.thresholds
                values[step.outputs] = np.packbits(fired, axis=1).view(np.uint64)
            else:
                kind, *operands = self._view.logic.nodes[step]
                values[self._rows[step]] = operate(kind, *map(read, operands))
        return np.array([read(output) for output in self._view.outputs])

    def _layers(self, nodes: list[int]) -> list[_Layer]:
        groups: list[tuple[set[int], dict[int, _Row]]] = []
        for node in nodes:
            check_deadline()
            gate = self._view.gates[node]
            weights, threshold = signed_weights(gate.weights, gate.literals, gate.threshold)
            if not groups or len(groups[-1][0].union(weights)) > _SPARSITY * len(weights):
                groups.append((set(), {}))
            groups[-1][0].update(weights)
            groups[-1][1][node] = weights, threshold
        return [self._layer(sorted(inputs), members) for inputs, members in groups]

    def _layer(self, inputs: list[int], gates: dict[int, _Row]) -> _Layer:
        weights = np.array([[row.get(node, 0) for node in inputs] for row, _ in gates.values()], float)
        reach = max(weights.clip(min=0).sum(axis=1).max(), -weights.clip(max=0).sum(axis=1).min())
        precision = np.float32 if reach < 1 << 24 else np.float64
        thresholds = np.array([[threshold] for _, threshold in gates.values()], precision)
        reads, writes = ([self._rows[node] for node in nodes] for nodes in (inputs, gates))
        return _Layer(reads, writes, weights.astype(precision), thresholds)
