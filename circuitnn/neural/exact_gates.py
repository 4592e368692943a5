"""The circuit of a network with hard activations, in exact arithmetic. Every such network has one.

Rounding does not change the circuit. It only marks as fragile the gates that a runtime may decide otherwise.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.deadline import in_time
from circuitnn.model.network import Indices, Layer, Network
from circuitnn.model.reading import Reading
from circuitnn.neural.exact_sums import ExactSum, GateWithGap, Term
from circuitnn.neural.extraction import MOST_CLASSES, add_wins, curve_slack, decision_boundary, set_outputs
from circuitnn.neural.recognition import Levels, NotAGate, sum_errors
from circuitnn.neural.rounding import is_certain


class _Values(NamedTuple):
    """A layer's values are `low + half * (counts @ bits)`, for the bits of these nodes.

    A neuron's bit counts twice. A sign that can be 0 has two bits instead: above 0, and not below.
    """

    nodes: Indices
    counts: sparse.csr_array
    low: Fraction
    half: Fraction
    levels: Levels

    @classmethod
    def of(cls, pairs: list[tuple[int, int]], low: float, high: float, noise: float = 0) -> _Values:
        nodes, columns = np.unique(np.array(pairs, np.intp).ravel(), return_inverse=True)
        places = np.arange(len(columns)) // 2, columns
        counts = sparse.csr_array((np.ones(len(columns)), places), shape=(len(pairs), len(nodes)))
        half = (Fraction(high) - Fraction(low)) / 2
        return cls(nodes, counts, Fraction(low), half, Levels.of(len(pairs), low, high, noise))

    def weighted(self, weights: sparse.csr_array) -> Iterator[ExactSum]:
        on_bits = sparse.csr_array(weights @ self.counts)
        for start, stop in in_time(pairwise(on_bits.indptr), len(self.nodes)):
            dense = np.zeros(len(self.nodes))
            dense[on_bits.indices[start:stop]] = on_bits.data[start:stop]
            term = Term.of(dense, self.half)
            # The weights on the bits total twice those on the values.
            yield ExactSum(self.nodes, (term,), term.unit * sum(term.weights) * self.low / (2 * self.half))


class _LinearValues(NamedTuple):
    """The values of a layer with no activation, which takes no gates."""

    sums: list[ExactSum]
    levels: Levels

    @classmethod
    def of(cls, sums: list[ExactSum], errors: Reals) -> _LinearValues:
        # An error above 0 keeps the next layer from being taken for exact, as it might be on bits.
        errors = errors + np.finfo(np.float32).tiny
        peaks = np.array([total.peak for total in sums])
        return cls(sums, Levels(-peaks, 2 * peaks, errors, peaks, np.zeros(len(sums), bool)))

    def weighted(self, weights: sparse.csr_array) -> Iterator[ExactSum]:
        for start, stop in in_time(pairwise(weights.indptr), len(self.sums) * len(self.sums[0].nodes)):
            parts = zip(weights.indices[start:stop], weights.data[start:stop].tolist(), strict=True)
            terms = (self.sums[at].scaled(Fraction(weight)) for at, weight in parts)
            yield ExactSum.total([self.sums[0].scaled(Fraction(0)), *terms])


def _sums(layer: Layer, before: _Values | _LinearValues) -> tuple[list[ExactSum], Reals]:
    """Each neuron's sum, and how far a runtime's may be from that."""
    weights, gains, shifts = layer.exact
    parts = zip(before.weighted(weights), gains, shifts, strict=True)
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(sum_errors(layer, before.levels), nan=np.inf, posinf=np.inf)
    return [total.shifted(shift).scaled(gain) for total, gain, shift in parts], errors


def _read_as_values(layer: Layer) -> Layer:
    """A linear layer that passes on this one's values."""
    count = len(layer.bias)
    return Layer(sparse.eye_array(count, format="csr"), np.zeros(count), Activation.LINEAR, layer.labels)


def has_exact_gates(network: Network) -> bool:
    return all(
        each.activation.is_hard or each.activation == Activation.LINEAR for each in network.layers[:-1]
    )


class ExactGates:
    """For a resolved reading, and a network of which `has_exact_gates` holds.

    With `free` more inputs, each fragile gate follows one of those wherever rounding could decide it.
    Twice the number of gates is always enough.
    """

    def __init__(self, network: Network, reading: Reading, free: int = 0) -> None:
        width, (*hidden, last) = network.inputs.width, network.layers
        # Unequal sums may give equal values, and with a blur a value of 0 may come out above 0.
        if last.blur or (last.activation.is_hard and reading.read == "argmax"):
            hidden, last = [*hidden, last], _read_as_values(last)
        self.netlist = Netlist(width + free, [*network.inputs.names, *[""] * free])
        # The neuron of each fragile gate's node.
        self.fragile: dict[int, str] = {}
        # Whether the fragile gates account for all that rounding can do.
        self.is_bounded = True
        # For each gate's name: how near its neuron's sum comes to the threshold.
        self.margins: dict[str, float] = {}
        self._is_loose, self._free = free > 0, list(range(width + free, width, -1))
        levels = np.array(reading.levels, network.layers[0].bias.dtype).tolist()
        values: _Values | _LinearValues = _Values.of([(node, node) for node in range(1, width + 1)], *levels)
        for layer in hidden:
            is_hard = layer.activation.is_hard
            values = self._add_hidden(layer, values) if is_hard else _LinearValues.of(*_sums(layer, values))
        add = self._add_argmax if reading.read == "argmax" else self._add_last
        set_outputs(self.netlist, add(last, values, reading), network, reading)

    def _add_hidden(self, layer: Layer, before: _Values | _LinearValues) -> _Values:
        pairs = []
        for label, total, error in zip(layer.labels, *_sums(layer, before), strict=True):
            cut = total.cut(inclusive=layer.activation == Activation.BIPOLAR)
            node = other = self._add(label, total, cut, error)
            # Sign(0) is a third value. Where rounding decides, a runtime may give that too.
            may_be_zero = not cut.below or (self._is_loose and node in self.fragile)
            if layer.activation == Activation.SIGN and may_be_zero:
                other = self._add(label, total, total.cut(inclusive=True), error, name=f"{label}_or_0")
            self.is_bounded &= not (layer.blur and layer.blur.width and node in self.fragile)
            pairs.append((node, other))
        return _Values.of(pairs, *layer.activation.levels or (0, 1), layer.blur.noise if layer.blur else 0)

    def _add_last(self, layer: Layer, before: _Values | _LinearValues, reading: Reading) -> list[int]:
        """Each output is read by itself."""
        sums, errors = _sums(layer, before)
        if layer.activation == Activation.SOFTMAX:
            if len(sums) != 2:
                raise NotAGate(layer.labels[0], "is a softmax probability, which depends on all the classes")
            sums, errors = [sums[0] - sums[1], sums[1] - sums[0]], np.full(2, errors.sum())
        sums = [total.shifted(-Fraction(decision_boundary(layer, reading))) for total in sums]
        inclusive = layer.activation == Activation.BIPOLAR
        return [
            self._add(label, total, total.cut(inclusive=inclusive), error, curve_slack(layer))
            for label, total, error in zip(layer.labels, sums, errors, strict=True)
        ]

    def _add_argmax(self, layer: Layer, before: _Values | _LinearValues, reading: Reading) -> list[int]:
        count, labels = len(layer.bias), layer.labels
        if count > MOST_CLASSES:
            raise NotAGate(labels[0], f"is one of more than {MOST_CLASSES} scores")
        (sums, errors), ahead = _sums(layer, before), {}
        # A sigmoid or a tanh keeps the order of its sums, but large ones all round to 1.
        slack = math.inf if layer.activation in (Activation.SIGMOID, Activation.TANH) else curve_slack(layer)
        for earlier, later in in_time(combinations(range(count), 2), len(sums[0].nodes)):
            label, lead = f"{labels[later]}_over_{labels[earlier]}", sums[later] - sums[earlier]
            node = self._add(label, lead, lead.cut(), errors[later] + errors[earlier], slack)
            if layer.activation == Activation.RELU:
                is_on = self._add(labels[later], sums[later], sums[later].cut(), errors[later])
                node = self.netlist.append(Inequality.on_nodes([(node, 1), (is_on, 1)], 2), label)
            ahead[later, earlier] = node
        return add_wins(self.netlist, ahead, labels)

    def _add(
        self, label: str, total: ExactSum, cut: GateWithGap, error: float, slack: float = 0, name: str = ""
    ) -> int:
        gate, nearest = cut.gate, np.array([cut.above, cut.below])
        is_fragile = not is_certain(nearest[np.isfinite(nearest)], np.array(error), slack).all()
        self.is_bounded &= not (is_fragile and math.isinf(error + slack))
        if is_fragile and self._is_loose:
            doubt = Fraction(error + slack)
            surely, maybe = total.cut(doubt).gate, total.cut(-doubt, inclusive=True).gate
            votes = [self._free.pop(), self.netlist.append(surely), self.netlist.append(maybe)]
            gate = Inequality.on_nodes([(node, 1) for node in votes], 2)
        node = self.netlist.append(gate, name or label)
        self.margins[name or label] = abs(min(cut.above, -cut.below))
        if is_fragile:
            self.fragile[node] = label
        return node
