"""How much error a network's weights can take, in exact arithmetic, before it changes its answer."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np

from circuitnn.logic.tolerance import Margins, gate_robustness
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import Layer, Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.reading import Reading
from circuitnn.neural.extraction import decision_boundary

# Bisection runs the network on every input at each step, so it is skipped past this many rows times neurons.
_MOST_VALUES = 1 << 21
_HALVINGS = 22
# A tolerance below 2 to this power is reported as 0. That is well above float64's own rounding.
_LEAST_EXPONENT = -32.0


def network_robustness(network: Network, reading: Reading) -> Margins | None:
    """For a resolved reading. None if the neurons are not all perceptrons and the inputs are too many."""
    return _neuron_by_neuron(network, reading) or _on_every_input(network, reading)


def _neuron_by_neuron(network: Network, reading: Reading) -> Margins | None:
    *hidden, last = network.layers
    if _boundary(last, reading) != 0 or not network.is_hard:
        return None
    levels = [reading.levels, *filter(None, (layer.activation.levels for layer in hidden))]
    neurons = {
        (*neuron, level, layer is not last and layer.activation == Activation.SIGN)
        for layer, level in zip(network.layers, levels, strict=True)
        for neuron in _neurons(layer)
    }
    found = []
    for weights, bias, (low, high), is_hidden_sign in neurons:
        found.append(_at_levels([*map(Fraction, weights)], Fraction(bias), Fraction(low), Fraction(high)))
        if is_hidden_sign and not found[-1].margin:
            # Sign(0) is a third value, which the next layer's figures would not allow for.
            return None
    return Margins(*map(min, zip(*found, strict=True))) if found else None


def _neurons(layer: Layer) -> Iterator[tuple[tuple[float, ...], float]]:
    weights, rows = layer.weights.data.tolist(), pairwise(layer.weights.indptr.tolist())
    return zip((tuple(weights[start:stop]) for start, stop in rows), layer.bias.tolist(), strict=True)


def _at_levels(weights: list[Fraction], bias: Fraction, low: Fraction, high: Fraction) -> Margins:
    """A neuron whose inputs are `low` or `high`."""
    on_bits = Perceptron.from_numbers([w * (high - low) for w in weights], bias + low * sum(weights))
    found = gate_robustness(on_bits)
    size = max(abs(low), abs(high)) * sum(map(abs, weights)) + abs(bias)
    return found._replace(tolerance=found.margin / size) if low and size else found


def _boundary(last: Layer, reading: Reading) -> float | None:
    """The sum above which an output is read as 1, unless that depends on the other outputs."""
    if reading.read == "argmax" or last.activation == Activation.SOFTMAX:
        return None
    return decision_boundary(last, reading)


def _on_every_input(network: Network, reading: Reading) -> Margins | None:
    """Interval arithmetic bounds the outputs under a given error, and bisection finds the largest."""
    *hidden, last = network.layers
    work = sum(network.sizes) + network.weight_count // 30
    if work << network.inputs.width > _MOST_VALUES or any(x.activation == Activation.SOFTMAX for x in hidden):
        return None
    boundary = _boundary(last, reading)
    is_contest = reading.read == "argmax" or len(last.bias) == 2
    if boundary is None and not (is_contest and last.activation in (Activation.LINEAR, Activation.SOFTMAX)):
        return None
    inputs = np.where(network.inputs.counting_rows(), *map(float, reversed(reading.levels)))

    def margin(error: float) -> float:
        low = high = inputs
        for layer in hidden:
            low, high = map(layer.activation, _sum_bounds(layer, low, high, error))
        low, high = _sum_bounds(last, low, high, error)
        if boundary is not None:
            return float(np.maximum(low - boundary, boundary - high).min(initial=np.inf))
        winners = np.arange(len(low)), low.argmax(axis=1)
        high[winners] = -np.inf
        return float((low[winners] - high.max(axis=1)).min())

    with np.errstate(all="ignore"):
        nearest, safe, unsafe = margin(0), _LEAST_EXPONENT, 0.0
        if not np.isfinite(nearest):
            return None
        if not margin(2**safe) > 0:
            return Margins(Fraction(nearest), Fraction(0))
        for _ in range(_HALVINGS):
            middle = (safe + unsafe) / 2
            safe, unsafe = (middle, unsafe) if margin(2**middle) > 0 else (safe, middle)
    return Margins(Fraction(nearest), Fraction(2**safe))


def _sum_bounds(layer: Layer, low: Reals, high: Reals, error: float) -> tuple[Reals, Reals]:
    """The least and greatest sums, if the inputs lie between two bounds and each number may be in error."""
    weights = layer.matrix.T.astype(np.float64)
    bias, sizes = layer.bias.astype(np.float64), abs(weights)
    centre = (low + high) / 2 @ weights + bias
    radius = (high - low) / 2 @ sizes + error * (np.maximum(-low, high) @ sizes + np.abs(bias))
    return centre - radius, centre + radius
