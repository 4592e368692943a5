"""A tensor on its way through a dense network: the layers so far, and which neuron each element is."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from circuitnn.explainer.rounding import Floats
from circuitnn.formats.networks.arrays import make_layer
from circuitnn.model.activations import Activation
from circuitnn.model.network import FOLDED_ROUNDINGS, Layer

# The most that one operation adds: a batch normalisation.
_MOST_ROUNDINGS = 7


class ShapeMismatch(ValueError):
    """An operation mixes different vectors of the batch, or treats them differently."""


@dataclass(frozen=True, eq=False)
class Stage:
    """Finished layers, and then `weights @ x + bias`, which gathers operations until an activation."""

    layers: tuple[Layer, ...]
    weights: sparse.csr_array
    bias: Floats
    gross_bias: Floats
    dtype: np.dtype[Any]
    # Whether a matrix or any operation at all has been gathered, and how many roundings besides.
    dense: bool = False
    begun: bool = False
    roundings: int = 0

    @classmethod
    def after(cls, layers: tuple[Layer, ...], width: int, dtype: np.dtype[Any]) -> "Stage":
        return cls(layers, sparse.eye_array(width, format="csr"), np.zeros(width), np.zeros(width), dtype)

    @property
    def width(self) -> int:
        return len(self.bias)

    @property
    def activation(self) -> Activation | None:
        """The activation that these values come straight from."""
        return self.layers[-1].activation if self.layers and not self.begun else None

    def activated(self, activation: Activation) -> "Stage":
        if (self.activation, activation) in (
            (Activation.SIGN, Activation.RELU),
            (Activation.SIGN, Activation.STEP),
        ):
            return replace(
                self, layers=(*self.layers[:-1], replace(self.layers[-1], activation=Activation.STEP))
            )
        with np.errstate(over="ignore"):
            weights, bias = self.weights.astype(self.dtype), self.bias.astype(self.dtype)
        layer = replace(
            make_layer(weights, bias, str(len(self.layers))),
            activation=activation,
            gross_bias=self.gross_bias if self.roundings else None,
        )
        return Stage.after((*self.layers, layer), self.width, self.dtype)

    def times(self, matrix: sparse.csr_array, dtype: np.dtype[Any]) -> "Stage":
        stage = self.activated(Activation.LINEAR) if self.dense else self
        return replace(
            stage,
            weights=sparse.csr_array(matrix @ stage.weights),
            bias=matrix @ stage.bias,
            gross_bias=abs(matrix) @ stage.gross_bias,
            dtype=dtype,
            dense=True,
            begun=True,
            roundings=stage.roundings + int(stage.bias.any()),
        )

    def scaled(self, factors: Floats, roundings: int = 1) -> "Stage":
        stage = self._with_room()
        exact = roundings == 1 and (np.abs(np.frexp(factors)[0]) == 0.5).all()
        return replace(
            stage,
            weights=sparse.csr_array(sparse.diags_array(factors) @ stage.weights),
            bias=factors * stage.bias,
            gross_bias=np.abs(factors) * stage.gross_bias,
            begun=True,
            roundings=stage.roundings + (0 if exact else roundings),
        )

    def shifted(self, terms: Floats) -> "Stage":
        stage = self._with_room()
        return replace(
            stage,
            bias=stage.bias + terms,
            gross_bias=stage.gross_bias + np.abs(terms),
            begun=True,
            # The first term added is the layer's own bias.
            roundings=stage.roundings + int(stage.gross_bias.any() and terms.any()),
        )

    def _with_room(self) -> "Stage":
        return (
            self.activated(Activation.LINEAR)
            if self.roundings + _MOST_ROUNDINGS >= FOLDED_ROUNDINGS
            else self
        )

    def finished(self) -> tuple[Layer, ...]:
        return self.layers if self.activation else self.activated(Activation.LINEAR).layers


@dataclass(frozen=True, eq=False)
class Flow:
    """Each element of `codes` is `vector * width + neuron`, so reshaping the tensor is reshaping those."""

    stage: Stage
    codes: NDArray[np.intp]
    # Set on `1 - p` and `-z`, with which scikit-learn spells the first of two classes.
    opposite_of: Stage | None = None

    def then(self, stage: Stage) -> "Flow":
        return Flow(stage, self.codes)

    def per_neuron(self, constant: NDArray[Any]) -> tuple["Flow", Floats]:
        """A constant that is broadcast against this tensor, as one value for each neuron."""
        codes, spread = np.broadcast_arrays(self.codes, constant.astype(np.float64))
        neurons, values = codes % self.stage.width, np.zeros(self.stage.width)
        values[neurons] = spread
        if codes.size != self.codes.size or not np.array_equal(values[neurons], spread, equal_nan=True):
            raise ShapeMismatch("its constant is not one number for each neuron")
        return Flow(self.stage, codes), values

    def matmul(self, matrix: NDArray[Any]) -> "Flow":
        """This tensor times a matrix shaped (in, out), or times a vector."""
        if matrix.ndim == 1:
            column = self.matmul(matrix[:, None])
            return Flow(column.stage, column.codes[..., 0])
        if matrix.ndim != 2 or self.codes.shape[-1:] != matrix.shape[:1]:
            raise ShapeMismatch(f"it multiplies shapes {self.codes.shape} and {matrix.shape}")
        vectors, neurons = np.divmod(self.codes.reshape(-1, len(matrix)), self.stage.width)
        order = np.argsort(vectors[:, 0], kind="stable")
        own = neurons[vectors[:, 0] == 0]
        if (vectors != vectors[:, :1]).any() or (neurons[order].reshape(-1, *own.shape) != own).any():
            raise ShapeMismatch("it mixes the vectors of a batch")
        # A vector may span several rows of the tensor, each of which meets the whole matrix.
        blocks = sparse.kron(sparse.eye_array(len(own)), sparse.csr_array(matrix.T.astype(np.float64)), "csr")
        dtype = np.dtype(np.float64 if matrix.dtype == np.float64 else np.float32)
        stage = self.stage.times(blocks[:, np.argsort(own.reshape(-1))], dtype)
        codes = np.argsort(order)[:, None] * matrix.shape[1] + np.arange(matrix.shape[1])
        return Flow(stage, codes.reshape(*self.codes.shape[:-1], -1))

    def transposed(self) -> "Flow":
        return Flow(self.stage, self.codes.swapaxes(-1, -2) if self.codes.ndim > 1 else self.codes)

    def check_spans_layer(self, axis: int) -> None:
        """This axis must run over all the neurons of one vector, in order."""
        lines = np.moveaxis(self.codes, axis, -1)
        if not np.array_equal(
            lines, lines[..., :1] // self.stage.width * self.stage.width + np.arange(self.stage.width)
        ):
            raise ShapeMismatch("its axis does not run over the neurons of a layer")
