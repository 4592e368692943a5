"""The proof that a compiled network equals its netlist, neuron by neuron, on the arrays themselves."""

from collections.abc import Iterable, Iterator

import numpy as np

from circuitnn.compiler.assembly import Claims, GateRows
from circuitnn.compiler.ranges import EXACT_RANGE
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.network import Indices, Layer
from circuitnn.neural.recognition import Gates, Levels, NotAGate, recognise, require
from circuitnn.neural.rounding import Mask

SIGMOID_TOLERANCE = 0.01


class CertificateError(Exception):
    """A network is not what it was compiled to be. This is a fault of the compiler, not of its input."""


def certified(
    netlist: Netlist, rows: GateRows, layers: Iterable[tuple[Layer, Claims]], state: int = 0, drift: float = 0
) -> Iterator[Layer]:
    """The layers, each once it is shown to hold the signals that are claimed for it.

    The gates that the arrays compute are worked out with no help from the claims, and then compared.
    The last `state` inputs are fed back. They may enter with an error of `drift`, and must leave with no
    more, so it never grows.
    """
    levels = Levels.of_cycle(netlist.input_count - state, state, drift)
    signals, inverted = np.arange(netlist.input_count) + 1, np.zeros(netlist.input_count, bool)
    try:
        for layer, claims in layers:
            gates, levels = recognise(layer, levels)
            require(_is_exact(layer), layer.labels, "is not within float32's exact range")
            require(levels.excess == claims.excess, layer.labels, "is not paired as claimed")
            require(_agrees(gates, rows, claims, signals, inverted), layer.labels, "is not its gate")
            signals, inverted = claims.rows % max(1, rows.signal_count), claims.inverted
            yield layer
        if signals.tolist() != netlist.drivers:
            raise CertificateError("the last layer does not hold the outputs")
        tolerance = drift if state else SIGMOID_TOLERANCE if layer.activation == Activation.SIGMOID else 0
        require(levels.are_bits(tolerance) & ~inverted, layer.labels, "is not near enough to 0 or 1")
    except NotAGate as error:
        raise CertificateError(str(error)) from None


def _is_exact(layer: Layer) -> Mask:
    matrix = layer.weights
    owners = np.repeat(np.arange(len(layer.bias)), np.diff(matrix.indptr))
    sizes = np.bincount(owners, np.abs(matrix.data), len(layer.bias)).astype(np.float64) + np.abs(layer.bias)
    # A step neuron's bias is a whole number of halves, which take one more binary digit.
    parts = 2 if layer.activation == Activation.STEP else 1
    if layer.activation == Activation.STEP:
        # Its inputs are bits, so no partial sum passes the larger of its positive and negative totals.
        sizes = (sizes + np.abs(np.bincount(owners, matrix.data, len(layer.bias)) + layer.bias)) / 2
    exact: Mask = (parts * sizes <= EXACT_RANGE) & (parts * layer.bias == np.rint(parts * layer.bias))
    exact[owners[matrix.data != np.rint(matrix.data)]] = False
    return exact


def _agrees(gates: Gates, rows: GateRows, claims: Claims, signals: Indices, inverted: Mask) -> Mask:
    """Whether each gate is its claimed row, given the signals that the layer before holds."""
    count = len(claims.rows)
    entries, owners = rows.entries(claims.rows)
    agrees: Mask = np.bincount(owners, minlength=count) == np.bincount(gates.owners, minlength=count)
    if not agrees.all():
        return agrees
    flipped = inverted[gates.columns]
    weights = np.where(flipped ^ claims.inverted[owners], -gates.weights, gates.weights)
    thresholds = gates.thresholds - np.bincount(owners, gates.weights * flipped, count) - claims.excess
    thresholds = np.where(claims.inverted, 1 - thresholds, thresholds)
    agrees &= (rows.below[claims.rows] < thresholds) & (thresholds <= rows.above[claims.rows])
    differs = (signals[gates.columns] != rows.sources[entries]) | (weights != rows.weights[entries])
    agrees[owners[differs]] = False
    return agrees
