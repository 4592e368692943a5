"""A network as a diagram, with a column for each layer."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from circuitnn.compiler.layering import describe_shape
from circuitnn.explainer.naming import function_name
from circuitnn.model.activations import Activation
from circuitnn.model.errors import counted
from circuitnn.model.network import Layer, Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.render.diagram import MOST_NODES, MOST_WIRES, Diagram, Vertex, Wire

_MOST_LAYERS_SHOWN = 8


def network_diagram(network: Network, inputs: Sequence[float] | None = None) -> Diagram | None:
    """Every neuron, or None if they do not fit."""
    if sum(network.sizes) + network.outputs.width > MOST_NODES or network.weight_count > MOST_WIRES:
        return None
    nodes = network_vertices(network)
    if inputs is not None:
        readings = zip(nodes, _readings(network, inputs), strict=True)
        nodes = [node._replace(total=total, value=value) for node, (total, value) in readings]
    return Diagram(network.name, f"network {describe_shape(network.sizes)}", tuple(nodes))


def network_vertices(network: Network) -> list[Vertex]:
    """The inputs, the neurons of each layer, and the outputs."""
    nodes = [Vertex("input", name) for name in network.inputs.names]
    start = 0
    for index, layer in enumerate(network.layers):
        copies = enumerate(network.pass_throughs(index))
        neurons = [_neuron(layer, row, start, is_copy)._replace(layer=index + 1) for row, is_copy in copies]
        start = len(nodes)
        nodes += neurons
    nodes += [Vertex("output", name, (Wire(start + at),)) for at, name in enumerate(network.outputs.names)]
    return nodes


def network_summary(network: Network) -> Diagram:
    """One node for each layer. The middle of a deep network is one node."""
    rows = [
        (f"layer {number}", f"{counted(len(layer.bias), 'neuron')}, {layer.activation}")
        for number, layer in enumerate(network.layers, 1)
    ]
    if len(rows) > _MOST_LAYERS_SHOWN:
        rows[3:-3] = [("…", f"{len(rows) - 6:,} more layers")]
    nodes = [Vertex("input", counted(network.inputs.width, "input"))]
    nodes += [Vertex("layer", name, (Wire(at),), size) for at, (name, size) in enumerate(rows)]
    nodes.append(Vertex("output", counted(network.outputs.width, "output"), (Wire(len(rows)),)))
    weights = counted(network.weight_count, "weight")
    note = f"the layers of network {describe_shape(network.sizes)}, with {weights}"
    return Diagram(network.name, note, tuple(nodes))


def _neuron(layer: Layer, row: int, start: int, is_copy: bool) -> Vertex:
    entries = slice(*layer.weights.indptr[row : row + 2])
    weights, bias = layer.weights.data[entries].tolist(), float(layer.bias[row])
    wires = tuple(map(Wire, (start + layer.weights.indices[entries]).tolist(), weights))
    # Any other neuron is not a Boolean function until that has been proved.
    function = "" if layer.activation == Activation.UNSTATED else layer.activation.value
    if layer.activation == Activation.STEP and all(map(math.isfinite, [*weights, bias])):
        function = function_name(Perceptron.from_numbers(map(Fraction, weights), Fraction(bias)))
    return Vertex("copy" if is_copy else "gate", layer.labels[row], wires, function, bias)


def _readings(network: Network, inputs: Sequence[float]) -> list[tuple[float | None, float]]:
    """The sum and the value of every node."""
    network.check_activations()
    values = np.array(inputs, network.layers[-1].bias.dtype)
    readings: list[tuple[float | None, float]] = [(None, value) for value in values.tolist()]
    for layer in network.layers:
        sums = layer.sums(values[:, None])[:, 0]
        values = layer.activation(sums)
        readings += zip(sums.tolist(), values.tolist(), strict=True)
    return readings + [(None, value) for value in values.tolist()]
