"""Proves, layer by layer and from the arrays alone, that neurons act as threshold gates.

Each neuron's value is `low + span * bit`, give or take a bounded error. The next layer's sums then
lie on a lattice, and if no lattice point is within the error of 0, they decide bits in their turn.
The work is linear in the weights, however many inputs there are.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circuitnn.logic.subset_sums import LISTED_FANIN, every_sum
from circuitnn.model.activations import Activation, Reals, sigmoid
from circuitnn.model.network import Indices, Layer
from circuitnn.neural.rounding import (
    CURVE_ERROR,
    Mask,
    Rounding,
    common_grain,
    grains,
    is_certain,
    reduce_rows,
)


class NotAGate(Exception):
    """The neuron of this label could not be shown to act as a gate."""

    def __init__(self, label: str, reason: str) -> None:
        super().__init__(f"neuron {label} {reason}")


class Levels(NamedTuple):
    """A layer's values are within `error` of `low + span * bit`, and at most `peak` in size.

    A ReLU that is followed by its `excess` is the exception: their difference is the bit.
    """

    low: Reals
    span: Reals
    error: Reals
    peak: Reals
    excess: Mask

    @classmethod
    def of(cls, count: int, low: float, high: float, error: Reals | float = 0) -> Levels:
        ones = np.ones(count)
        peak = ones * max(abs(low), abs(high))
        return cls(ones * low, ones * (high - low), ones * error, peak, np.zeros(count, bool))

    @classmethod
    def of_cycle(cls, inputs: int, state: int, error: float) -> Levels:
        """Exact input bits, and then state bits that came back with some error."""
        return cls.of(inputs + state, 0, 1, np.repeat([0, error], [inputs, state]))

    def are_bits(self, tolerance: float) -> Mask:
        """Which values are this near to the bit itself."""
        near: Mask = (self.low == 0) & (self.span == 1) & (self.peak <= 1) & (self.error <= tolerance)
        return near


class Gates(NamedTuple):
    """Neuron `owners[k]` gives `weights[k]` to the bit of neuron `columns[k]` of the layer before."""

    owners: Indices
    columns: Indices
    weights: NDArray[np.int64]
    thresholds: NDArray[np.int64]

    def rows(self) -> Iterator[slice]:
        bounds = np.searchsorted(self.owners, np.arange(len(self.thresholds) + 1)).tolist()
        return map(slice, bounds, bounds[1:])


class Sums(NamedTuple):
    """A layer's sums as `Σ weight * bit + offset`, with the error of each."""

    owners: Indices
    columns: Indices
    weights: Reals
    offsets: Reals
    error: Reals

    @classmethod
    def of(cls, layer: Layer, before: Levels) -> Sums:
        matrix, count = layer.weights, len(layer.bias)
        owners, columns = np.repeat(np.arange(count), np.diff(matrix.indptr)), matrix.indices.astype(np.intp)
        weights = matrix.data.astype(np.float64)
        if before.excess.any():
            _check_pairs(layer, owners, before.excess)
        error = sum_errors(layer, before)
        require(np.isfinite(error), layer.labels, "may overflow")
        offsets = np.bincount(owners, weights * before.low[columns], count) + layer.bias.astype(np.float64)
        weights = weights * before.span[columns]
        used = weights != 0
        return cls(owners[used], columns[used], weights[used], offsets.astype(np.float64), error)

    def differences(self, pairs: Indices) -> Sums:
        """The first of each pair of neurons, less the second."""
        shape = len(self.offsets), self.columns.max(initial=0) + 1
        matrix = csr_array((self.weights, (self.owners, self.columns)), shape=shape)
        first, second = pairs.T
        between = (matrix[first] - matrix[second]).tocoo()
        offsets, error = self.offsets[first] - self.offsets[second], self.error[first] + self.error[second]
        return Sums(between.row, between.col, between.data, offsets, error)


def sum_errors(layer: Layer, before: Levels) -> Reals:
    """How far a runtime's sums may be from the exact ones, on any bits."""
    matrix, count = layer.weights, len(layer.bias)
    owners, weights = np.repeat(np.arange(count), np.diff(matrix.indptr)), matrix.data.astype(np.float64)
    products, inherited = (
        np.bincount(owners, np.abs(weights) * each[matrix.indices], count).astype(np.float64)
        for each in (before.peak, before.error)
    )
    grain = common_grain(np.unique(np.concatenate([before.low, before.span])))
    # Where no value is negative, the sums at the peaks tell the positive total from the negative.
    is_unsigned = (before.low >= 0).all() and (before.low + before.span >= 0).all()
    at_peaks = np.bincount(owners, weights * before.peak[matrix.indices], count) + layer.bias.astype(
        np.float64
    )
    return Rounding(layer).error(products, inherited, grain, at_peaks if is_unsigned else None)


class Decisions(NamedTuple):
    """The gates `sum > 0`. For each, its least positive sum, its greatest other sum, and its highest."""

    gates: Gates
    above: Reals
    below: Reals
    highest: Reals


def decide(sums: Sums, labels: tuple[str, ...], slack: float = 0) -> Decisions:
    count, owners = len(sums.offsets), sums.owners
    indptr = np.searchsorted(owners, np.arange(count + 1))
    grain = reduce_rows(np.minimum, grains(sums.weights), indptr, 1)
    scaled = sums.weights / grain[owners]
    require(np.bincount(owners, np.abs(scaled), count) < 2.0**52, labels, "has weights too far apart in size")
    whole = scaled.astype(np.int64)
    factor = np.abs(reduce_rows(np.gcd, whole, indptr, 1))
    weights, unit = whole // factor.astype(np.int64)[owners], factor * grain
    least, most = (np.bincount(owners, side(weights, 0), count) for side in (np.minimum, np.maximum))
    thresholds = np.clip(np.floor_divide(-sums.offsets, unit) + 1, least, most + 1)
    above = np.where(thresholds > most, np.inf, thresholds * unit + sums.offsets)
    below = np.where(thresholds <= least, -np.inf, (thresholds - 1) * unit + sums.offsets)

    def certain() -> Mask:
        return is_certain(above, sums.error, slack) & is_certain(below, sums.error, slack)

    # With real weights the lattice is too fine to show a margin, so list the sums that are reached.
    for row in np.flatnonzero(~certain() & (np.diff(indptr) <= LISTED_FANIN)).tolist():
        reached = every_sum(sums.weights[indptr[row] : indptr[row + 1]], sums.offsets[row : row + 1])
        above[row] = reached[reached > 0].min(initial=np.inf)
        below[row] = reached[reached <= 0].max(initial=-np.inf)
    require(certain(), labels, "may come within rounding error of its threshold")
    gates = Gates(owners, sums.columns, weights, thresholds.astype(np.int64))
    return Decisions(gates, above, below, most * unit + sums.offsets)


def recognise(layer: Layer, before: Levels) -> tuple[Gates, Levels]:
    """The gate of each neuron, and how the layer's values stand for their bits."""
    sums, activation = Sums.of(layer, before), layer.activation
    decisions = decide(sums, layer.labels)
    if activation == Activation.RELU:
        return decisions.gates, _relu_levels(sums, decisions, layer.labels)
    if activation.levels is None:
        raise NotAGate(layer.labels[0], f"is {activation}")
    low, high = activation.levels
    margin = np.minimum(decisions.above, -decisions.below) - sums.error
    if activation in (Activation.SIGN, Activation.BIPOLAR):
        require(margin > 0, layer.labels, "has a sum of 0, at which it is not off")
    # A tanh is a sigmoid that is twice as high and twice as steep.
    error = (high - low) * sigmoid((low - high) * margin) + CURVE_ERROR if activation.is_curved else 0
    noise = layer.blur.noise if layer.blur else 0
    return decisions.gates, Levels.of(len(layer.bias), low, high, error + noise)


def _relu_levels(sums: Sums, decisions: Decisions, labels: tuple[str, ...]) -> Levels:
    """A ReLU is a gate if it has one positive value, or if it and the next are relu(s) and relu(s - 1)."""
    peak = np.maximum(decisions.highest, 0)
    span = np.where(peak > 0, peak, 1)
    excess = np.zeros(len(peak), bool)
    counting = np.flatnonzero(decisions.highest > decisions.above).tolist()
    rows = [*decisions.gates.rows(), slice(0, 0)] if counting else []
    for row in counting:
        if excess[row]:
            continue
        ours, next_one, unit = rows[row], rows[row + 1], decisions.above[row]
        if not (
            sums.columns[ours].tolist() == sums.columns[next_one].tolist()
            and sums.weights[ours].tolist() == sums.weights[next_one].tolist()
            and sums.offsets[row] - sums.offsets[row + 1] == unit
            and sums.error[row] == sums.error[row + 1] == 0
            and not (sums.weights[ours] % unit).any()
        ):
            raise NotAGate(labels[row], "is a ReLU that takes more than two values")
        span[row], span[row + 1], excess[row + 1] = unit, 0, True
    return Levels(np.zeros(len(peak)), span, sums.error, peak, excess)


def _check_pairs(layer: Layer, owners: Indices, excess: Mask) -> None:
    """Whoever reads one neuron of a pair must read both, with opposite weights."""
    columns, weights = layer.weights.indices, layer.weights.data
    first, second = np.append(excess[1:], False)[columns], excess[columns]
    joined = (owners[1:] == owners[:-1]) & (np.diff(columns) == 1) & (weights[1:] == -weights[:-1])
    alone = first & ~np.append(joined, False) | second & ~np.append(False, joined)
    if alone.any():
        raise NotAGate(layer.labels[owners[np.argmax(alone)]], "reads a ReLU that takes more than two values")


def require(holds: Mask, labels: tuple[str, ...], otherwise: str) -> None:
    """Raise NotAGate for the first neuron of which something does not hold."""
    if not holds.all():
        raise NotAGate(labels[np.argmin(holds)], otherwise)
