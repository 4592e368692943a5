"""A task's gates as smooth neurons: the forward pass, and backpropagation through the DAG.

Arrays are shaped (attempts, signals, rows), so many attempts run side by side. A signal is coded as
0 to 1 or, if it is bipolar, as -1 to 1. A gate's logit is the z for which sigmoid(z) is its bit.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.affine import Affine, normalised
from circuitnn.learn.tasks import Trainable
from circuitnn.model.activations import Activation, Reals, sigmoid
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.perceptron import Gate
from circuitnn.model.ports import Bits, Ports

# At a gain of 4, a gradient passes through a fixed gate unchanged. Gains rise only slowly from there,
# since the gradient vanishes in a steep gate.
_LEAST_GAIN = 4.0
_GAIN_PACE, _GAIN_DELAY = 0.2, 3.0
# Training keeps over a hundred copies of the weights, for its history.
_MOST_WEIGHTS = 1_000_000


class GateGroup(NamedTuple):
    """Gates of one kind and level. Their weights are a (gates, sources) matrix; the last source is 1."""

    gates: tuple[Gate, ...]
    rows: slice
    sources: NDArray[np.intp]
    parameters: slice
    # For learners, 1 where there is a connection. For fixed gates, the weights at a gain of 1.
    pattern: Reals
    is_fixed: bool
    # Whether these are learners that each read every source.
    is_dense: bool
    # The logit is `steepness` times the weighted sum: tanh(z) = 2 sigmoid(2z) - 1.
    steepness: float
    is_bipolar: bool
    is_read: bool
    reads_gates: bool


class _Record(NamedTuple):
    """What backpropagation needs of a stage."""

    matrix: Reals
    inputs: Reals
    # Each gate's output, from -1 to 1.
    tanh: Reals
    steepness: float


class ForwardPass(NamedTuple):
    """The logits of the outputs, and what backpropagation needs."""

    logits: Reals
    records: Sequence[_Record]


class SmoothCircuit:
    """A learner's parameters are its weights. A fixed gate has only a gain, which keeps its function.

    With `centred`, every signal is bipolar. That is the same family of functions, but easier to search.
    """

    def __init__(self, task: Trainable, centred: bool, most_weights: int = _MOST_WEIGHTS) -> None:
        self._task = task
        self._most_weights = most_weights
        self._centred = centred
        features = task.features
        levels = Circuit(Ports(features), Ports(()), task.smooth_gates, ()).levels

        def level_and_kind(gate: Gate) -> tuple[int, str]:
            return levels[gate.name], task.learners.get(gate.name, "fixed")

        gates = sorted(task.smooth_gates, key=level_and_kind)
        self._first_gate = 1 + len(features)
        self._row = {name: row for row, name in enumerate([*features, *(gate.name for gate in gates)], 1)}
        self._read = {signal for gate in gates for signal in gate.inputs}
        self._outputs = np.array([self._row[name] for name in task.circuit.drivers])
        self.signal_count = 1 + len(self._row)
        self.parameter_count = 0
        self.stages = [self._stage(tuple(group), kind) for (_, kind), group in groupby(gates, level_and_kind)]

    def _is_bipolar(self, signal: str) -> bool:
        return self._centred or self._task.learners.get(signal) == Activation.TANH

    def _stage(self, gates: tuple[Gate, ...], kind: str) -> GateGroup:
        signals = dict.fromkeys(signal for gate in gates for signal in gate.inputs)
        column = {signal: index for index, signal in enumerate(signals)}
        start = self.parameter_count
        if start + len(gates) * (len(signals) + 1) > self._most_weights:
            raise CircuitError(
                f"this is past the limit of {self._most_weights:,} weights for training",
                self._task.place,
                "Use narrower layers.",
            )
        pattern = np.zeros((len(gates), len(signals) + 1))
        for line, gate in zip(pattern, gates, strict=True):
            if kind != "fixed":
                line[[*map(column.__getitem__, gate.inputs), -1]] = 1
                continue
            weights, line[-1] = normalised(gate.perceptron)
            for signal, weight in zip(gate.inputs, weights, strict=True):
                # A bipolar signal v stands for the bit (v + 1) / 2.
                line[column[signal]] += weight / 2 if self._is_bipolar(signal) else weight
                line[-1] += weight / 2 if self._is_bipolar(signal) else 0
        self.parameter_count += len(gates) if kind == "fixed" else pattern.size
        sources = np.array([*map(self._row.__getitem__, signals), 0])
        first = self._row[gates[0].name]
        return GateGroup(
            gates,
            slice(first, first + len(gates)),
            sources,
            slice(start, self.parameter_count),
            pattern,
            is_fixed=kind == "fixed",
            is_dense=kind != "fixed" and bool(pattern.all()),
            steepness=2.0 if kind == Activation.TANH else 1.0,
            is_bipolar=self._is_bipolar(gates[0].name),
            is_read=any(gate.name in self._read for gate in gates),
            reads_gates=bool(sources.max() >= self._first_gate),
        )

    def encode(self, features: Bits) -> Reals:
        """(rows, features) of bits as the (1 + features, rows) that `forward` reads."""
        coded = np.ones((self._first_gate, len(features)))
        coded[1:] = 2.0 * features.T - 1 if self._centred else features.T
        return coded

    def random_parameters(self, attempts: int, rng: np.random.Generator) -> Reals:
        """Each boundary starts near the middle of its inputs, and each logit with a spread of about 2."""
        parameters = np.zeros((attempts, self.parameter_count))
        for stage in self.stages:
            if not stage.is_fixed:
                signals = dict.fromkeys(signal for gate in stage.gates for signal in gate.inputs)
                middle = np.array([*(0 if self._is_bipolar(signal) else 0.5 for signal in signals), 0])
                spread = (1.0 if stage.reads_gates or not stage.is_read else 2.0) / stage.steepness
                scale = spread * (1 + 2 * middle) / np.sqrt(stage.pattern.sum(axis=1, keepdims=True))
                matrix = rng.standard_normal((attempts, *stage.pattern.shape)) * stage.pattern * scale
                matrix[:, :, -1] -= matrix @ middle
                parameters[:, stage.parameters] = matrix.reshape(attempts, -1)
        return parameters

    def forward(self, parameters: Reals, coded: Reals, hardness: Reals | float | None = None) -> ForwardPass:
        """`hardness` moves each value that a gate passes on from smooth, at 0, to a hard step, at 1."""
        values = np.empty((len(parameters), self.signal_count, coded.shape[1]), parameters.dtype)
        logits = np.empty_like(values)
        values[:, : self._first_gate] = coded
        records = []
        for stage in self.stages:
            matrix, inputs = stage_matrix(stage, parameters), values.take(stage.sources, axis=1)
            tanh = sums = np.matmul(matrix, inputs, out=logits[:, stage.rows])
            if stage.steepness != 1:
                sums *= stage.steepness
            if stage.is_read:
                value = tanh = np.tanh(0.5 * sums)
                if hardness is not None:
                    value = tanh + hardness * (2 * (sums > 0).astype(tanh.dtype) - 1 - tanh)
                values[:, stage.rows] = value if stage.is_bipolar else 0.5 + 0.5 * value
            records.append(_Record(matrix, inputs, tanh, stage.steepness))
        return ForwardPass(logits.take(self._outputs, axis=1), records)

    def backward(self, parameters: Reals, records: Sequence[_Record], slopes: Reals) -> Reals:
        """The loss's gradient by the parameters, given its `slopes` by the logits of the outputs.

        A hardened value keeps the slope of the smooth one: this is the straight-through estimator.
        """
        attempts, _, rows = slopes.shape
        by_logit, by_value = np.zeros((2, attempts, self.signal_count, rows), parameters.dtype)
        by_logit[:, self._outputs] = slopes
        gradient = np.empty_like(parameters)
        for stage, (matrix, inputs, tanh, steepness) in zip(
            reversed(self.stages), reversed(records), strict=True
        ):
            by_sum = by_logit[:, stage.rows]
            if stage.is_read:
                by_sum = by_sum + by_value[:, stage.rows] * (1 - tanh * tanh) * (
                    0.5 if stage.is_bipolar else 0.25
                )
            if steepness != 1:
                by_sum = by_sum * steepness
            by_matrix = by_sum @ inputs.mT
            if not stage.is_dense:
                by_matrix *= stage.pattern
            if stage.is_fixed:
                pace = _GAIN_PACE * sigmoid(_GAIN_PACE * parameters[:, stage.parameters] - _GAIN_DELAY)
                gradient[:, stage.parameters] = pace * by_matrix.sum(axis=2)
            else:
                gradient[:, stage.parameters] = by_matrix.reshape(attempts, -1)
            if stage.reads_gates:
                by_value[:, stage.sources] += matrix.mT @ by_sum
        return gradient

    def neurons(self, parameters: Reals) -> Mapping[str, Affine]:
        """One attempt's gates as sigmoid neurons on bits. Weights on bipolar signals are rescaled."""
        found = {}
        for stage in self.stages:
            column = {row: index for index, row in enumerate(stage.sources.tolist())}
            matrix = stage.steepness * stage_matrix(stage, parameters[None])[0]
            for gate, line in zip(stage.gates, matrix.tolist(), strict=True):
                repeats = Counter(gate.inputs)
                weights, bias = [], line[-1]
                for signal in gate.inputs:
                    weight = line[column[self._row[signal]]] / repeats[signal]
                    weights.append(2 * weight if self._is_bipolar(signal) else weight)
                    bias -= weight if self._is_bipolar(signal) else 0
                found[gate.name] = Affine(tuple(weights), bias)
        return found


def stage_matrix(stage: GateGroup, parameters: Reals) -> Reals:
    own = parameters[:, stage.parameters]
    if stage.is_fixed:
        return (_LEAST_GAIN + np.logaddexp(0, _GAIN_PACE * own - _GAIN_DELAY))[:, :, None] * stage.pattern
    return own.reshape(len(parameters), *stage.pattern.shape)
