"""The Reading, which gives a network bits and takes bits from it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from circuitnn.model.activations import Activation, Reals
from circuitnn.model.errors import CircuitError, NeedsOption, Place, counted, listing
from circuitnn.model.network import Layer, Network
from circuitnn.model.ports import Bits, Ports, bit_names
from circuitnn.model.storage import Storage

READINGS = ("probability", "logit", "argmax")

_LARGEST_LEVEL = 1e30
# By the last activation. After any other, outputs are read as probabilities.
_USUAL_READINGS = {
    Activation.SOFTMAX: "argmax",
    Activation.LINEAR: "logit",
    Activation.TANH: "logit",
    Activation.SIGN: "logit",
    Activation.BIPOLAR: "logit",
}
_CLASS_PORT = "class"
_WHOLE_NUMBER = re.compile("0|[1-9][0-9]{0,19}")


@dataclass(frozen=True)
class Reading:
    """How bits enter a network and leave it. What is None takes its default from the network.

    `input_levels` are the values that stand for 0 and for 1. `activations`, for a file that does not
    store them, are one for each layer, or the hidden one and the last one. `weights` are the words of a
    Storage, for such a file.
    """

    input_levels: tuple[float, float] | None = None
    read: str | None = None
    activations: tuple[Activation, ...] | None = None
    weights: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.read not in (None, *READINGS):
            raise CircuitError(f"unknown reading '{self.read}'", hint=f"Choose from {', '.join(READINGS)}.")

    @classmethod
    def of(
        cls,
        input_levels: Iterable[Any] | None,
        read: str | None,
        activations: Iterable[str] | None = None,
        weights: Iterable[str] | None = None,
    ) -> Reading:
        """From what a user gave. A list may be text with commas, as on the command line."""
        levels = None
        if input_levels is not None:
            try:
                low, high = map(float, _listed(input_levels))
            except ValueError, TypeError:
                low = high = 0
            if low == high or not (abs(low) < _LARGEST_LEVEL and abs(high) < _LARGEST_LEVEL):
                hint = "Give the values of 0 and of 1, as in -1,1."
                raise CircuitError("input levels must be two different numbers within ±1e30", hint=hint)
            levels = low, high
        names = tuple(Activation.named(str(name).strip().lower()) for name in _listed(activations or ()))
        return cls(levels, read, names or None, Storage.of(_listed(weights or ())).words or None)

    def __str__(self) -> str:
        low, high = self.levels
        rule = {
            "probability": "as probabilities (1 above 0.5)",
            "logit": "as logits (1 above 0)",
            "argmax": "by argmax (the class of the largest)",
            None: "as the last activation suggests",
        }[self.read]
        given = f"; activations {', '.join(self.activations)}" if self.activations else ""
        given += f"; weights {', '.join(self.weights)}" if self.weights else ""
        return f"input levels {low:g},{high:g}; outputs read {rule}{given}"

    @property
    def levels(self) -> tuple[float, float]:
        return self.input_levels or (0, 1)

    def completed(self, network: Network) -> Network:
        """The network, with the activations that its file did not state."""
        if self.weights and not network.stored_layers:
            cause = "this file says how its weights are used"
            raise CircuitError(cause, Place(network.source), "Leave out --weights.")
        if not self.activations:
            network.check_activations()
            return network
        names, count = list(self.activations), len(network.layers)
        if len(names) == 2 and count != 2:
            names = names[:1] * (count - 1) + names[1:]
        if len(names) != count:
            raise CircuitError(
                f"{counted(len(names), 'activation')} cannot serve {counted(count, 'layer')}",
                Place(network.source),
                "Give one for each layer, or the hidden one and the last one.",
            )
        pairs = list(zip(network.layers, names, strict=True))
        if any(layer.activation not in (Activation.UNSTATED, name) for layer, name in pairs):
            raise CircuitError(
                "this network states other activations", Place(network.source), "Leave out --activations."
            )
        layers: Sequence[Layer] = network.layers
        if network.stored_layers:
            is_hard = count > 1 and all(name.is_hard for name in names[:-1])
            layers = network.stored_layers(Storage(self.weights or ()), is_hard)
        stated = zip(layers, pairs, strict=True)
        layers = [replace(new, activation=name, labels=old.labels) for new, (old, name) in stated]
        return replace(network, layers=tuple(layers))

    def resolved(self, network: Network) -> Reading:
        """With the defaults filled in."""
        last = self.completed(network).layers[-1].activation
        read = self.read or network.read or _USUAL_READINGS.get(last, "probability")
        if network.is_recurrent and (read != "probability" or self.levels != (0, 1)):
            raise NeedsOption(
                "a recurrent network takes and gives values near 0 and 1, which it feeds back",
                Place(network.source),
                "Leave out --read and --input-levels.",
            )
        if network.classes and read == "probability" and last == Activation.LINEAR:
            raise NeedsOption(
                "this classifier picks its label from scores that are not probabilities",
                Place(network.source),
                "Leave out --read.",
            )
        if read == "argmax" and network.outputs.width < 2:
            if self.read and not network.classes:
                raise NeedsOption(
                    "argmax chooses among two or more outputs, and this network has one",
                    Place(network.source),
                    "Leave out --read, or read it as a probability or a logit.",
                )
            # A classifier of two classes often has one output: the second class's probability or logit.
            read = "logit" if _USUAL_READINGS.get(last) == "logit" else "probability"
        if read == "logit" and last in (Activation.SIGMOID, Activation.SOFTMAX):
            raise NeedsOption(
                f"the last layer is a {last}, whose outputs are probabilities and not logits",
                Place(network.source),
                "Read them with --read probability or argmax.",
            )
        return replace(self, input_levels=self._typed_levels(network), read=read)

    def _typed_levels(self, network: Network) -> tuple[float, float]:
        """The levels as they reach the first layer."""
        dtype = np.dtype(network.input_type)
        if dtype.kind == "f":
            low, high = np.array(self.levels, dtype).tolist()
            return low, high
        # Readers rule out integer overflow for inputs of at most this size.
        allowed = (-1, 0, 1) if dtype.kind == "i" else (0, 1)
        if not set(self.levels) <= set(allowed):
            raise CircuitError(
                f"the model's inputs are {dtype}, so its levels must be among {', '.join(map(str, allowed))}",
                Place(network.source),
                "Give such --input-levels, or export the model with float32 inputs.",
            )
        return self.levels

    def describe(self, network: Network) -> str:
        """The choice in force, and what the values of the port `class` mean."""
        classes = network.classes if self.class_bits(network) is not None else None
        if not classes:
            return str(self.resolved(network))
        numbering = listing(f"{number} = {label}" for number, label in enumerate(_numbered_labels(classes)))
        meaning = (
            numbering if _numbered_labels(classes) else f"holds the label: {listing(dict.fromkeys(classes))}"
        )
        return f"{self.resolved(network)}; {_CLASS_PORT} {meaning}"

    def remark(self, network: Network) -> str:
        """The choice in force, as every command states it."""
        return f"the network is read with {self.describe(network)}"

    def class_bits(self, network: Network) -> Bits | None:
        """For each class, the bits of the port `class` when it wins. None if each output is read as a bit."""
        has_one_score = network.classes is not None and network.outputs.width == 1
        if self.resolved(network).read != "argmax" and not has_one_score:
            return None
        classes = network.classes or tuple(map(str, range(network.outputs.width)))
        numbered = {label: number for number, label in enumerate(_numbered_labels(classes))}
        values = [numbered[label] if numbered else int(label) for label in classes]
        places = range(max(1, max(values).bit_length()))
        return np.array([[value >> place & 1 for place in places] for value in values], np.uint8)

    def outputs(self, network: Network) -> Ports:
        """The bits that are read: a bit for each output, or the winning class."""
        bits = self.class_bits(network)
        if bits is None:
            return network.outputs
        labels = _numbered_labels(network.classes or ())
        return Ports(bit_names(_CLASS_PORT, bits.shape[1]), {_CLASS_PORT: labels} if labels else None)

    def values(self, network: Network, bits: ArrayLike) -> Reals:
        """The real outputs for rows of input bits."""
        low, high = self.levels
        return self.completed(network)(bits if (low, high) == (0, 1) else np.where(bits, high, low))


def _numbered_labels(classes: tuple[str, ...]) -> tuple[str, ...]:
    """The labels in the order of their numbers. Whole numbers from 0 up need none: a port holds them."""
    return () if all(map(_WHOLE_NUMBER.fullmatch, classes)) else tuple(dict.fromkeys(classes))


def _listed(given: Iterable[Any]) -> Iterable[Any]:
    return given.split(",") if isinstance(given, str) else given
