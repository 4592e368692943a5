"""The Network, a strictly layered list of sparse weights."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from circuitnn.hooks import Displayable
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.errors import CircuitError, NeedsOption, Place, counted
from circuitnn.model.ports import Ports, next_names
from circuitnn.model.storage import Storage

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Positions of neurons, weights or nodes.
type Sparse = csr_array
type Indices = NDArray[np.intp]
# An array of Fractions or of Python's integers.
type Rationals = NDArray[Any]

# Vectors go through in blocks whose widest layer stays in the processor's cache.
_BLOCK_VALUES = 1 << 17
_LEAST_BLOCK = 128
# From this share of nonzero weights, BLAS beats a sparse product.
_DENSE_SHARE = 0.06


class Folded(NamedTuple):
    """Several operations of a file as one layer. Their exact result is `gains * (weights @ x + shifts)`."""

    weights: Sparse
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

    weights: Sparse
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
    # One of `reading.READINGS`, if the file itself goes on to decide that way, as with an ArgMax.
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
