"""What the network formats share: arrays as layers, and the description stored beside them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from circuitnn.formats.networks.parameters import EXPECTED
from circuitnn.formats.registry import Context
from circuitnn.model import limits
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.errors import CircuitError, counted, listing
from circuitnn.model.network import Layer, Network
from circuitnn.model.ports import Ports
from circuitnn.model.reading import READINGS
from circuitnn.neural.running import AcceleratedNetwork

# Marks text metadata as ours, and numbers its layout. Only a file with class labels or state has the
# second layout, so that a release that would drop them refuses it.
_LAYOUT_KEY, _PLAIN_LAYOUT, _EXTENDED_LAYOUT = "circuitnn", "1", "2"


@dataclass(frozen=True)
class Description:
    """What a file stores beside the weights. `labels` name the neurons. Other tools store none of this."""

    name: str = ""
    inputs: Sequence[str] | None = None
    outputs: Sequence[str] | None = None
    activations: Sequence[str] | None = None
    labels: Sequence[Sequence[str]] | None = None
    read: str | None = None
    classes: Sequence[str] | None = None
    signed_inputs: Sequence[str] | None = None
    signed_outputs: Sequence[str] | None = None
    state: Sequence[str] | None = None
    # The state's start, as a 0 or a 1 for each bit.
    initial: str | None = None

    @classmethod
    def of(cls, network: Network) -> Description:
        stated = all(layer.activation != Activation.UNSTATED for layer in network.layers)
        return cls(
            network.name,
            network.inputs.names if network.named_ports else None,
            network.outputs.names if network.named_ports else None,
            [layer.activation for layer in network.layers] if stated else None,
            [layer.labels for layer in network.layers],
            network.read,
            network.classes,
            sorted(network.inputs.signed) or None,
            sorted(network.outputs.signed) or None,
            network.state.names or None,
            "".join(map(str, network.initial)) or None,
        )

    def metadata(self) -> dict[str, str]:
        """Each field as JSON text."""
        fields = {key: json.dumps(value) for key, value in vars(self).items() if value is not None}
        return {_LAYOUT_KEY: _EXTENDED_LAYOUT if self.classes or self.state else _PLAIN_LAYOUT, **fields}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str]) -> Description:
        if _LAYOUT_KEY not in metadata:
            return cls()
        if metadata[_LAYOUT_KEY] not in (_PLAIN_LAYOUT, _EXTENDED_LAYOUT):
            raise CircuitError("this file comes from a later release", hint="Upgrade circuitnn.")
        return cls(**{key: _texts(metadata[key], key, NESTING[key]) for key in NESTING if key in metadata})


# How many levels of lists hold the text of each field.
NESTING = dict.fromkeys(vars(Description()), 1) | {"name": 0, "read": 0, "initial": 0, "labels": 2}


def _texts(encoded: str, key: str, nesting: int) -> Any:
    """JSON that must hold strings, inside this many levels of lists."""
    try:
        value = json.loads(encoded)
    except ValueError, RecursionError:
        value = None
    items = [value]
    for _ in range(nesting):
        items = [part for item in items for part in (item if isinstance(item, list) else [None])]
    if not all(isinstance(item, str) for item in items):
        raise CircuitError(f"the metadata '{key}' is damaged", hint="Write the file again.")
    return value


def dense_bytes(network: Network) -> int:
    shapes = zip(pairwise(network.sizes), network.layers, strict=True)
    return sum((width + 1) * height * layer.bias.itemsize for (width, height), layer in shapes)


def dense_layers(network: Network) -> Iterator[tuple[Reals, Reals]]:
    """Weights and biases. A network past the limit is refused before any are built."""
    if (size := dense_bytes(network)) > limits.DENSE_BYTES:
        raise CircuitError(
            f"this format holds dense weights, which would take {size / 2**30:,.1f} GB: "
            f"past the limit of {limits.DENSE_BYTES >> 30} GB",
            hint="Write .npz, which stores large networks sparse.",
        )
    return ((layer.weights.toarray(), layer.bias) for layer in network.layers)


def make_layer(weights: Any, bias: NDArray[Any] | None, name: str) -> Layer:
    """A layer of finite numbers in a type that holds them exactly. It has no activation or labels yet."""
    bias = np.zeros(weights.shape[:1], np.float32) if bias is None else bias
    if weights.dtype.kind not in "biuf" or bias.dtype.kind not in "biuf":
        raise CircuitError(f"layer {name} does not hold real numbers", hint=EXPECTED)
    if weights.ndim != 2 or bias.size != weights.shape[0]:
        raise CircuitError(
            f"layer {name} has weights shaped {weights.shape} and a bias shaped {bias.shape}",
            hint="Weights are shaped (out, in), and a bias (out,).",
        )
    integers = [each for each in (weights, bias) if each.dtype.kind != "f" and each.size]
    largest = max((abs(int(end)) for each in integers for end in (each.min(), each.max())), default=0)
    if largest > 2**53:
        raise CircuitError(
            f"layer {name} holds integers past 2^53", hint="Write it as a circuit, which is exact."
        )
    if any(each.dtype.itemsize > 8 for each in (weights, bias)):
        raise CircuitError(f"layer {name} holds extended precision", hint="Store float64 or float32.")
    is_wide = max(weights.dtype.itemsize, bias.dtype.itemsize) > 4 or largest > 2**24
    dtype: Any = np.float64 if is_wide else np.float32
    matrix = csr_array(weights.astype(dtype, copy=False))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not (np.isfinite(matrix.data).all() and np.isfinite(bias).all()):
        raise CircuitError(f"layer {name} holds NaN or infinity", hint="Training diverged; train it again.")
    return Layer(matrix, np.asarray(bias, dtype).reshape(-1), Activation.UNSTATED, ())


def described_network(layers: Sequence[Layer], description: Description, context: Context) -> Network:
    for index, (layer, following) in enumerate(pairwise(layers)):
        if len(layer.bias) != following.weights.shape[1]:
            raise CircuitError(
                f"layer {index} has {counted(len(layer.bias), 'neuron')}, "
                f"but layer {index + 1} reads {following.weights.shape[1]}",
                hint="Weights are shaped (out, in), and each layer reads the one before.",
            )
    sizes = [layers[0].weights.shape[1], *(len(layer.bias) for layer in layers)]
    limits.check_connection_count(max(sizes))
    state, initial = _state(description)
    inputs = _ports(description.inputs, description.signed_inputs, "x", sizes[0] - state.width, "input")
    outputs = _ports(description.outputs, description.signed_outputs, "y", sizes[-1] - state.width, "output")
    labels = description.labels
    if labels is None or [*map(len, labels)] != sizes[1:]:
        labels = [
            *(_numbered(f"h{at}_", size) for at, size in enumerate(sizes[1:-1], 1)),
            outputs.names + state.names,
        ]
    activations = [*map(Activation.named, description.activations or ())] or [
        layer.activation for layer in layers
    ]
    if len(activations) != len(layers):
        raise CircuitError(
            f"there are {counted(len(activations), 'activation')} for {counted(len(layers), 'layer')}",
            hint="Store one for each layer; the last may be 'linear'.",
        )
    finished = tuple(
        replace(layer, activation=activation, labels=tuple(names))
        for layer, activation, names in zip(layers, activations, labels, strict=True)
    )
    named = description.inputs is not None and description.outputs is not None
    read = description.read if description.read in READINGS else None
    name = description.name or context.stem
    classes = tuple(description.classes) if description.classes else None
    if classes and len(classes) != max(2, outputs.width):
        raise CircuitError(
            f"there are {counted(len(classes), 'class label')} for {counted(outputs.width, 'output')}",
            hint="Store one for each output, or two for a single output.",
        )
    return AcceleratedNetwork(
        inputs, outputs, finished, named, name, context.source, read, classes, state=state, initial=initial
    )


def _state(description: Description) -> tuple[Ports, tuple[int, ...]]:
    names, initial = description.state or (), description.initial or ""
    has_bits = len(set(names).difference(description.inputs or ())) == len(names) == len(initial)
    has_ports = description.inputs is not None and description.outputs is not None and not description.classes
    if not has_bits or initial.strip("01") or (names and not has_ports):
        raise CircuitError(
            "the stored state does not fit the network",
            hint="Store 'inputs', 'outputs' and 'state', and a 0 or 1 for each state bit in 'initial'.",
        )
    return Ports(names), tuple(map(int, initial))


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, count + 1)]


def _ports(
    names: Sequence[str] | None, signed: Sequence[str] | None, stem: str, count: int, role: str
) -> Ports:
    if names is None:
        return Ports([stem] if (role, count) == ("output", 1) else _numbered(stem, count))
    if not len(set(names) - {""}) == len(names) == count:
        raise CircuitError(
            f"the network has {counted(count, role)}, which the stored names ({listing(names)}) do not match",
            hint=f"Store one different name for each {role}.",
        )
    return Ports(names, signed=signed or ())
