"""Builds the layers of a netlist. With s = Σ w x + 1 - threshold, a gate fires when s >= 1.

- A step neuron has its threshold midway between the nearest sums on either side, so it never ties.
  That is s - 1/2, unless its weights skip some sums.
- A sigmoid neuron computes gain * (2s - 1), which is never nearer to 0 than the gain.
- A ReLU neuron `g` computes s, which is the bit itself if s cannot pass 1, as in an AND. If s cannot
  be negative, as in an OR, the neuron `~g` computes 1 - s, the inverse. Otherwise `g` is followed by
  `g.excess`, which computes s - 1, and their readers take the difference.
"""

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circuitnn.compiler.layering import Spans, Wiring
from circuitnn.compiler.planning import INVERTED, PAIRED, PLAIN, Plan
from circuitnn.compiler.ranges import size_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.subset_sums import nearest_sums
from circuitnn.model.activations import Activation
from circuitnn.model.network import Indices, Layer


class GateRows:
    """The integer weights and threshold of every neuron that a netlist could need.

    With n nodes, row s is the gate of node s, and row n + s is its pass-through. No sum of a row's
    weights lies between its `below` and `above`, so any threshold in (below, above] gives that gate.
    """

    def __init__(self, netlist: Netlist) -> None:
        self.signal_count = count = len(netlist.names)
        wiring = Wiring.of(netlist)
        gates = netlist.gates.values()
        weights = np.fromiter(chain.from_iterable(gate.weights for gate in gates), np.int64)[wiring.order]
        thresholds = np.array([1] * (netlist.input_count + 1) + [gate.threshold for gate in gates], np.int64)
        np.subtract.at(thresholds, wiring.readers, weights * wiring.inverted)
        weights *= 1 - 2 * wiring.inverted
        self.starts = np.r_[wiring.starts, len(weights) + 1 + np.arange(count)]
        self.sources = np.r_[wiring.sources, np.arange(count)]
        self.weights = np.r_[weights, np.ones(count, np.int64)]
        self.thresholds = np.r_[thresholds, np.ones(count, np.int64)]
        self.below, self.above = self.thresholds - 1, self.thresholds.copy()
        # Weights of ±1 skip no sum.
        for row in np.unique(wiring.readers[np.abs(weights) > 1]).tolist():
            own = tuple(weights[self.starts[row] : self.starts[row + 1]].tolist())
            self.below[row], self.above[row] = nearest_sums(own, int(thresholds[row]))

    def entries(self, rows: Indices) -> tuple[Indices, Indices]:
        """Where the weights of some rows stand, and for each, the position of its row among those."""
        counts = self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), counts)
        return np.arange(len(owners)) + (self.starts[rows] - np.cumsum(counts) + counts)[owners], owners


class Claims(NamedTuple):
    """What each neuron of a layer is meant to be: its row, and whether it is inverted or an excess."""

    rows: Indices
    inverted: NDArray[np.bool_]
    excess: NDArray[np.bool_]


def sigmoid_error(netlist: Netlist) -> float:
    """An error in all the inputs of the widest gate that uses up an eighth of its margin."""
    return 1 / max(16 * max(map(size_of, netlist.gates.values()), default=1), 100)


def sigmoid_gain(netlist: Netlist) -> int:
    """Large enough that a neuron whose inputs are within `sigmoid_error` is within half of that."""
    # The part of the margin that float32's rounding may take.
    rounding = (
        max(((len(gate.inputs) + 4) * size_of(gate) for gate in netlist.gates.values()), default=0) / 2**22
    )
    return math.ceil(math.log(2 / sigmoid_error(netlist)) / (7 / 8 - rounding))


def assemble(plan: Plan, rows: GateRows) -> Iterator[tuple[Layer, Claims]]:
    netlist, activation, forms, spans = plan
    count = rows.signal_count
    gain = sigmoid_gain(netlist) if activation == Activation.SIGMOID else 0
    names = np.array(netlist.names, object)
    row_forms = np.r_[forms, np.full(count, PLAIN)]
    # Where each signal stands in the layer before, and in which form.
    columns, column_forms = np.arange(count) - 1, np.full(count, PLAIN)
    width = netlist.input_count
    for chosen in _rows_by_layer(netlist, spans):
        signals, chosen_forms = chosen % count, row_forms[chosen]
        owners, excess = _doubled(chosen_forms == PAIRED)
        claims = Claims(chosen[owners], chosen_forms[owners] == INVERTED, excess)
        weights, bias = _sums(rows, claims, columns, column_forms, width)
        if gain:
            weights.data *= 2 * gain
            bias = gain * (2 * bias - 1)
        elif activation == Activation.STEP:
            bias = -(rows.below[claims.rows] + rows.above[claims.rows]) / 2
        labels = names[signals[owners]]
        labels[claims.inverted] = "~" + labels[claims.inverted]
        labels[excess] += ".excess"
        yield Layer(weights, bias.astype(np.float32), activation, tuple(labels)), claims
        columns[signals], column_forms[signals] = np.flatnonzero(~excess), chosen_forms
        width = len(owners)


def _rows_by_layer(netlist: Netlist, spans: Spans) -> Iterator[Indices]:
    order = np.argsort(spans.first, kind="stable")
    bounds = np.searchsorted(spans.first[order], np.arange(spans.depth + 1))
    held = np.arange(netlist.input_count) + 1
    for layer in range(1, spans.depth + 1):
        if layer == spans.depth:
            held = np.array(netlist.drivers, np.intp)
        else:
            arriving = order[bounds[layer] : bounds[layer + 1]]
            held = np.sort(np.concatenate([held[spans.last[held] >= layer], arriving]), kind="stable")
        yield held + len(netlist.names) * (spans.first[held] < layer)


def _doubled(twice: NDArray[np.bool_]) -> tuple[Indices, NDArray[np.bool_]]:
    """Every position, the marked ones twice; and which of these are the second of two."""
    positions = np.repeat(np.arange(len(twice)), 1 + twice)
    second = np.zeros(len(positions), bool)
    second[1:] = positions[1:] == positions[:-1]
    return positions, second


def _sums(
    rows: GateRows, claims: Claims, columns: Indices, column_forms: Indices, width: int
) -> tuple[csr_array, NDArray[np.float64]]:
    """The weights and bias that give each neuron its s, 1 - s or s - 1 from the layer before."""
    entries, owners = rows.entries(claims.rows)
    sources, weights, height = rows.sources[entries], rows.weights[entries], len(claims.rows)
    inverted = column_forms[sources] == INVERTED
    bias = 1.0 - rows.thresholds[claims.rows] + np.bincount(owners, weights * inverted, height)
    bias = np.where(claims.inverted, 1 - bias, bias - claims.excess)
    at, second = _doubled(column_forms[sources] == PAIRED)
    negated = (inverted ^ claims.inverted[owners])[at] ^ second
    data = np.where(negated, -weights[at], weights[at]).astype(np.float32)
    indices = (columns[sources[at]] + second).astype(np.int32)
    indptr = np.searchsorted(owners[at], np.arange(height + 1)).astype(np.int32)
    return csr_array((data, indices, indptr), shape=(height, width)), bias
