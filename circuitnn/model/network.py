"""The Network, a strictly layered list of sparse weights, and the Reading that gives it bits."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circuitnn.hooks import Displayable
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.errors import CircuitError, NeedsOption, Place, counted, listing
from circuitnn.model.ports import Bits, Ports, bit_names, next_names
from circuitnn.model.storage import Storage

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Positions of neurons, weights or nodes.
type Indices = NDArray[np.intp]
# An array of Fractions or of Python's integers.
type Rationals = NDArray[Any]

READINGS = ("probability", "logit", "argmax")

# Vectors go through in blocks whose widest layer stays in the processor's cache.
_BLOCK_VALUES = 1 << 17
_LEAST_BLOCK = 128
# From this share of nonzero weights, BLAS beats a sparse product.
_DENSE_SHARE = 0.06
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


class Folded(NamedTuple):
    """Several operations of a file as one layer. Their exact result is `gains * (weights @ x + shifts)`."""

    weights: csr_array
    gains: Rationals
    shifts: Rationals
    # The sizes of the terms that make up each bias. Rounding errors grow with them, even where they cancel.
    gross_bias: Reals
    # How many roundings a runtime makes, besides those of the sum itself.
    roundings: int


class Blur(NamedTuple):
    """The rounding errors of a hard activation that a file spells with arithmetic.

    The value is within `noise` of its level, unless the sum is within `width` of 0. That is known only while
    the sizes of a sum's terms total at most `reach`.
    """

    width: float
    noise: float
    reach: float


@dataclass(frozen=True, eq=False)
class Layer:
    """`weights` is shaped (out, in), with sorted indices."""

    weights: csr_array
    bias: Reals
    activation: Activation
    labels: tuple[str, ...]
    # Set if `weights` and `bias` are the rounded result of several operations.
    folded: Folded | None = None
    blur: Blur | None = None
    # "float16" or "bfloat16", if the file holds the weights so: a runtime may then compute in that type.
    half_type: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.activation, Activation):
            object.__setattr__(self, "activation", Activation.named(self.activation))

    @property
    def exact(self) -> tuple[csr_array, Rationals, Rationals]:
        """The weights, gains and shifts of the sums `gains * (weights @ x + shifts)`."""
        if self.folded:
            return self.folded.weights, self.folded.gains, self.folded.shifts
        return self.weights, np.ones(len(self.bias), object), np.array([*map(Fraction, self.bias.tolist())])

    @cached_property
    def matrix(self) -> csr_array | Reals:
        """The weights in the form that multiplies fastest."""
        return _fastest(self.weights)

    @cached_property
    def _unfolded(self) -> tuple[csr_array | Reals, Reals, Reals]:
        weights, gains, shifts = self.exact
        return (
            _fastest(weights.astype(np.float64)),
            gains.astype(np.float64)[:, None],
            shifts.astype(np.float64)[:, None],
        )

    def sums(self, signals: Reals) -> Reals:
        """w·x + b, shaped (out, vectors), of signals shaped (in, vectors)."""
        sums: Reals = self.matrix @ signals
        sums += self.bias[:, None]
        return sums

    def precise_sums(self, signals: Reals) -> Reals:
        """The same in float64, with the gains last, so that a tie stays a tie."""
        weights, gains, shifts = self._unfolded
        return np.asarray(gains * (weights @ signals + shifts))


def _fastest(weights: csr_array) -> csr_array | Reals:
    return weights.toarray() if weights.nnz >= _DENSE_SHARE * math.prod(weights.shape) else weights


@dataclass(frozen=True, eq=False, repr=False)
class Network(Displayable):
    """Each layer reads only the one before. Without `named_ports`, the port names are made up.

    With `state` it is recurrent. The first layer then reads the inputs and the state, and the last gives the
    outputs and the next state, which is fed back as it is.
    """

    inputs: Ports
    outputs: Ports
    layers: tuple[Layer, ...]
    named_ports: bool = True
    name: str = ""
    source: str | None = None
    # One of READINGS, if the file itself goes on to decide that way, as with an ArgMax.
    read: str | None = None
    # A classifier's label for each output. One with a single output has two: for reading 0, and for 1.
    classes: tuple[str, ...] | None = None
    # The NumPy type in which the file takes its inputs. The input levels must be values of it.
    input_type: str = "float64"
    state: Ports = field(default=Ports(()), kw_only=True)
    initial: tuple[int, ...] = field(default=(), kw_only=True)
    # For a file of bare weights: its layers, given how they are stored and whether the network is hard.
    stored_layers: Callable[[Storage, bool], Sequence[Layer]] | None = field(default=None, kw_only=True)

    @property
    def is_recurrent(self) -> bool:
        return bool(self.initial)

    @property
    def core(self) -> Network:
        """The layered network of one cycle."""
        return self._core if self.is_recurrent else self

    @cached_property
    def _core(self) -> Network:
        inputs = Ports([*self.inputs.names, *self.state.names])
        nexts = next_names(
            self.state, lambda name, _: name in inputs.position or name in self.outputs.position
        )
        return replace(
            self, inputs=inputs, outputs=Ports([*self.outputs.names, *nexts]), state=Ports(()), initial=()
        )

    def __repr__(self) -> str:
        size = f"{counted(len(self.layers), 'layer')}, {counted(sum(self.sizes[1:]), 'neuron')}"
        return f"<Network {self.name}({self.inputs}) -> {self.outputs}: {size}>"

    @property
    def sizes(self) -> list[int]:
        """The number of input and state bits, then of the neurons in each layer."""
        return [self.core.inputs.width, *(len(layer.bias) for layer in self.layers)]

    @property
    def weight_count(self) -> int:
        """The number of weights that are not zero."""
        return sum(int(layer.weights.nnz) for layer in self.layers)

    def pass_throughs(self, index: int) -> NDArray[np.bool_]:
        """Which neurons of `layers[index]` only carry on the signal of the same label."""
        before = self.layers[index - 1].labels if index else self.core.inputs.names
        layer = self.layers[index]
        copies: NDArray[np.bool_] = np.diff(layer.weights.indptr) == 1
        rows = np.flatnonzero(copies)
        sources = layer.weights.indices[layer.weights.indptr[rows]]
        copies[rows] = [layer.labels[row] == before[at] for row, at in zip(rows, sources, strict=True)]
        return copies

    def check_activations(self) -> None:
        if any(layer.activation == Activation.UNSTATED for layer in self.layers):
            raise NeedsOption(
                "this file holds weights, but does not say which activations follow them",
                Place(self.source),
                "Give the hidden and the last one, as in --activations relu,linear; or one for each layer.",
            )

    def __call__(self, values: ArrayLike) -> Reals:
        """Real inputs, shaped (vectors, inputs) or (inputs,), to the values of the last layer.

        A recurrent network takes (time, inputs) or (time, batch, inputs), and gives its outputs likewise.
        """
        self.check_activations()
        try:
            given = np.asarray(values)
        except ValueError:
            given = np.array(None)
        ranks, axes = ((2, 3), "time, batch") if self.is_recurrent else ((1, 2), "vectors")
        if given.dtype.kind not in "biuf" or given.ndim not in ranks or given.shape[-1] != self.inputs.width:
            raise CircuitError(
                f"the network takes numbers shaped ({axes}, {self.inputs.width}), "
                f"not {given.dtype} shaped {given.shape}",
                hint=f"Give a column for each bit of {self.inputs}.",
            )
        if self.is_recurrent:
            return self._run_cycles(given) if given.ndim == 3 else self._run_cycles(given[:, None])[:, 0]
        outputs = self._run(np.atleast_2d(given))
        return outputs if given.ndim == 2 else outputs[0]

    def _run_cycles(self, cycles: NDArray[Any]) -> Reals:
        outputs = np.empty((*cycles.shape[:2], self.outputs.width), self.layers[-1].bias.dtype)
        state = np.tile(self.initial, (cycles.shape[1], 1))
        for cycle, vectors in enumerate(cycles):
            outputs[cycle], state = np.hsplit(
                self.core._run(np.hstack([vectors, state])), [self.outputs.width]
            )
        return outputs

    @property
    def is_hard(self) -> bool:
        """Whether all the hidden activations are, which makes it a network of gates."""
        return all(layer.activation.is_hard for layer in self.layers[:-1])

    @cached_property
    def _magnifies_rounding(self) -> bool:
        """Ties are common in a binarised network, and float32 would break them at random."""
        return self.is_hard and any(layer.folded or (layer.weights.data % 1).any() for layer in self.layers)

    def _run(self, vectors: NDArray[Any]) -> Reals:
        dtype = self.layers[-1].bias.dtype
        outputs = np.empty((len(vectors), self.outputs.width), dtype)
        sums_of = Layer.precise_sums if self._magnifies_rounding else Layer.sums
        block = max(_LEAST_BLOCK, _BLOCK_VALUES // max(1, *self.sizes))
        for start in range(0, len(vectors), block):
            # A row for each neuron, so that a weight multiplies a contiguous run of vectors.
            signals = np.ascontiguousarray(vectors[start : start + block].T, dtype)
            for layer in self.layers:
                signals = layer.activation(sums_of(layer, signals).T).T
            outputs[start : start + block] = signals.T
        return outputs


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
