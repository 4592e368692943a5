"""The circuit of a network whose neurons all act as gates. It may have any number of inputs."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Activation
from circuitnn.model.network import Indices, Layer, Network
from circuitnn.model.ports import Bits
from circuitnn.model.reading import Reading
from circuitnn.neural.recognition import Gates, Levels, NotAGate, Sums, decide, recognise, require
from circuitnn.neural.rounding import CURVE_ERROR, Mask

MOST_CLASSES = 256
# The error that is allowed for a recurrent network's state is raised so many times, up to this.
_FEEDBACK_ROUNDS, _MOST_FEEDBACK_ERROR = 4, 0.25


def gate_netlist(network: Network, reading: Reading) -> Netlist:
    """For a resolved reading. Raises NotAGate unless every run of the network must agree with it."""
    *hidden, last = network.layers
    if last.blur:
        raise NotAGate(last.labels[0], "is a step whose levels are rounded")
    low, high = np.array(reading.levels, network.layers[0].bias.dtype).tolist()
    netlist, signals, levels = _add_layers(network, hidden, Levels.of(network.inputs.width, low, high))
    sums = Sums.of(last, levels)
    if reading.read == "argmax":
        signals = _add_argmax(netlist, sums, last, signals)
    else:
        decisions = decide(_from_boundary(sums, last, reading), last.labels, curve_slack(last))
        if last.activation == Activation.BIPOLAR:
            require(decisions.below < 0, last.labels, "has a sum of 0, at which it is not off")
        signals = _add_layer(netlist, decisions.gates, signals, last.labels)
    set_outputs(netlist, signals.tolist(), network, reading)
    return netlist


def set_outputs(netlist: Netlist, drivers: list[int], network: Network, reading: Reading) -> None:
    """From the node of each output or, under argmax, of each class but the first."""
    class_bits = reading.class_bits(network)
    if class_bits is not None and (reading.read == "argmax" or class_bits.tolist() != [[0], [1]]):
        drivers = add_class(netlist, drivers, class_bits, reading.outputs(network).names)
    netlist.set_drivers(drivers)


def bit_netlist(network: Network) -> Netlist:
    """For inputs of 0 and 1. Raises NotAGate unless the last layer's values are exactly its bits."""
    netlist, signals, levels = _add_layers(network, network.layers, Levels.of(network.inputs.width, 0, 1))
    require(levels.are_bits(0), network.layers[-1].labels, "is not exactly 0 or 1")
    netlist.set_drivers(signals.tolist())
    return netlist


def cycle_netlist(network: Network) -> Netlist:
    """The gates of a recurrent network's core. Raises NotAGate unless they hold in every cycle.

    They do, by induction, if the state leaves a cycle with no more error than it was allowed on entering.
    """
    error = 0.0
    for _ in range(_FEEDBACK_ROUNDS):
        entering = Levels.of_cycle(network.inputs.width, network.state.width, error)
        netlist, signals, levels = _add_layers(network.core, network.layers, entering)
        require(levels.are_bits(_MOST_FEEDBACK_ERROR), network.layers[-1].labels, "is not near 0 or 1")
        if (leaving := float(levels.error.max())) <= error:
            netlist.set_drivers(signals.tolist())
            return netlist
        error = 2 * leaving
    raise NotAGate(network.layers[-1].labels[levels.error.argmax()], "has an error that may grow over time")


def _add_layers(network: Network, layers: Sequence[Layer], levels: Levels) -> tuple[Netlist, Indices, Levels]:
    netlist = Netlist(network.inputs.width, network.inputs.names)
    signals = np.arange(netlist.input_count) + 1
    for layer in layers:
        gates, levels = recognise(layer, levels)
        signals = _add_layer(netlist, gates, signals, layer.labels, levels.excess)
    return netlist, signals, levels


def curve_slack(layer: Layer) -> float:
    """How far from its boundary a sum must be for the activation's own error not to matter."""
    return 8 * CURVE_ERROR if layer.activation.is_curved else 0


def decision_boundary(layer: Layer, reading: Reading) -> float:
    """The sum above which a neuron of the last layer is read as 1, if each is read by itself."""
    halfway = {Activation.LINEAR: 0.5, Activation.RELU: 0.5, Activation.TANH: math.atanh(0.5)}
    return halfway.get(layer.activation, 0) if reading.read == "probability" else 0


def _from_boundary(sums: Sums, layer: Layer, reading: Reading) -> Sums:
    """The last layer's sums, measured from where its outputs begin to be read as 1."""
    if layer.activation == Activation.SOFTMAX:
        if len(layer.bias) != 2:
            raise NotAGate(layer.labels[0], "is a softmax probability, which depends on all the classes")
        return sums.differences(np.array([(0, 1), (1, 0)]))
    return sums._replace(offsets=sums.offsets - decision_boundary(layer, reading))


def _add_layer(
    netlist: Netlist, gates: Gates, before: Indices, labels: Sequence[str], skipped: Mask | None = None
) -> Indices:
    """The signal of each neuron. Pass-throughs, which are most of a deep network, cost no gate."""
    counts = np.bincount(gates.owners, minlength=len(labels))
    bounds = np.concatenate([[0], np.cumsum(counts)])
    sources, signals = before[gates.columns], np.zeros(len(labels), np.intp)
    copies = np.flatnonzero((counts == 1) & (gates.thresholds == 1))
    copies = copies[gates.weights[bounds[copies]] == 1]
    signals[copies] = sources[bounds[copies]]
    fresh = np.ones(len(labels), bool) if skipped is None else ~skipped
    fresh[copies] = False
    for neuron in np.flatnonzero(fresh).tolist():
        row = slice(bounds[neuron], bounds[neuron + 1])
        terms = zip(sources[row].tolist(), gates.weights[row].tolist(), strict=True)
        gate = Inequality.on_nodes(terms, int(gates.thresholds[neuron]))
        signals[neuron] = netlist.append(gate, labels[neuron])
    return signals


def _add_argmax(netlist: Netlist, sums: Sums, layer: Layer, before: Indices) -> Indices:
    if layer.activation not in (Activation.LINEAR, Activation.SOFTMAX) or len(layer.bias) > MOST_CLASSES:
        raise NotAGate(layer.labels[0], f"is one of {len(layer.bias)} {layer.activation} scores")
    pairs = [(later, earlier) for earlier, later in combinations(range(len(layer.bias)), 2)]
    labels = tuple(f"{layer.labels[later]}_over_{layer.labels[earlier]}" for later, earlier in pairs)
    gates = decide(sums.differences(np.array(pairs)), labels, curve_slack(layer)).gates
    ahead = dict(zip(pairs, _add_layer(netlist, gates, before, labels).tolist(), strict=True))
    return np.array(add_wins(netlist, ahead, layer.labels))


def add_wins(netlist: Netlist, ahead: Mapping[tuple[int, int], int], labels: Sequence[str]) -> list[int]:
    """`ahead[later, earlier]` is the node that fires when the later class has the higher score."""
    wins = []
    for winner in range(1, len(labels)):
        terms = [(signal, 1 if pair[0] == winner else -1) for pair, signal in ahead.items() if winner in pair]
        wins.append(netlist.append(Inequality.on_nodes(terms, winner), f"{labels[winner]}_wins"))
    return wins


def add_class(netlist: Netlist, wins: Sequence[int], class_bits: Bits, names: Sequence[str]) -> list[int]:
    """Each bit is that of the first class, unless a class wins whose bit differs."""
    drivers = []
    for name, (first, *others) in zip(names, class_bits.T.tolist(), strict=True):
        terms = [(win, bit - first) for win, bit in zip(wins, others, strict=True) if bit != first]
        drivers.append(netlist.append(Inequality.on_nodes(terms, 1 - first), name))
    return drivers
