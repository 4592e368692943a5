"""Folds a run of affine operations into one layer, and counts the roundings that a runtime makes in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from circuitnn.formats.networks.arrays import make_layer
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import FOLDED_ROUNDINGS, Layer

# The most roundings that one operation adds: a batch normalisation.
_MOST_ROUNDINGS = 7
# Values scaled by more than this, or by less than its inverse, may overflow or underflow before a later
# factor brings them back. They end their layer, so that the bound on rounding errors sees them.
_LARGEST_FOLDED_SCALE = 2.0**40


@dataclass(frozen=True, eq=False)
class Stage:
    """Finished layers, and then `weights @ x + bias`, which gathers operations until an activation."""

    layers: tuple[Layer, ...]
    weights: sparse.csr_array
    bias: Reals
    gross_bias: Reals
    # The element type of the gathered operations, and the narrowest one that the model's input has had.
    dtype: np.dtype[Any]
    input_type: np.dtype[Any]
    # No element of x is larger in size.
    peak: float
    # The last matrix that was applied. Outputs that share it come from the same last layer.
    last_matrix: sparse.csr_array | None = None
    # What has been gathered: a matrix; any operation at all; and how many roundings besides the sum's own.
    has_matrix: bool = False
    has_operations: bool = False
    roundings: int = 0

    @classmethod
    def of_input(cls, width: int, dtype: np.dtype[Any]) -> Stage:
        # A Reading admits no integer level beyond ±1.
        peak = math.inf if dtype.kind == "f" else 1
        return cls(
            (), sparse.eye_array(width, format="csr"), np.zeros(width), np.zeros(width), dtype, dtype, peak
        )

    @classmethod
    def stacked(cls, stages: Sequence[Stage]) -> Stage:
        """The neurons of stages that follow the same layers, one after another."""
        if len({(stage.dtype, stage.input_type) for stage in stages}) > 1:
            raise ValueError("its operands were computed in different types")
        return replace(
            stages[0],
            weights=sparse.vstack([stage.weights for stage in stages], "csr"),
            bias=np.concatenate([stage.bias for stage in stages]),
            gross_bias=np.concatenate([stage.gross_bias for stage in stages]),
            has_matrix=True,
            has_operations=True,
            roundings=max(stage.roundings for stage in stages),
        )

    @property
    def width(self) -> int:
        return len(self.bias)

    @property
    def activation(self) -> Activation | None:
        """The activation that these values come straight from."""
        return self.layers[-1].activation if self.layers and not self.has_operations else None

    @property
    def reach(self) -> float:
        """No value, and no partial sum on the way to one, is larger in size."""
        if math.isinf(self.peak):
            return math.inf
        return float((abs(self.weights).sum(axis=1) * self.peak + self.gross_bias).max())

    def activated(self, activation: Activation) -> Stage:
        if self.activation == Activation.SIGN and activation in (Activation.RELU, Activation.STEP):
            last = replace(self.layers[-1], activation=Activation.STEP)
            return replace(self, layers=(*self.layers[:-1], last))
        # Integers are held in float64, in which their sums are exact.
        dtype = np.float32 if self.dtype == np.float32 else np.float64
        layer = replace(
            make_layer(self.weights.astype(dtype), self.bias.astype(dtype), str(len(self.layers))),
            activation=activation,
            gross_bias=self.gross_bias if self.roundings and self.dtype.kind == "f" else None,
        )
        peak = max(1, self.reach) if activation in (Activation.RELU, Activation.LINEAR) else 1
        zeros, layers = np.zeros(self.width), (*self.layers, layer)
        return Stage(
            layers,
            sparse.eye_array(self.width, format="csr"),
            zeros,
            zeros,
            self.dtype,
            self.input_type,
            peak,
            self.last_matrix,
        )

    def closed(self) -> Stage:
        """With whatever was gathered as a linear layer."""
        return self.activated(Activation.LINEAR) if self.has_operations else self

    def times(self, matrix: sparse.csr_array) -> Stage:
        stage = self.closed() if self.has_matrix else self._with_room()
        return replace(
            stage,
            weights=sparse.csr_array(matrix @ stage.weights) if stage.has_operations else matrix,
            bias=matrix @ stage.bias,
            gross_bias=abs(matrix) @ stage.gross_bias,
            last_matrix=matrix,
            has_matrix=True,
            has_operations=True,
            roundings=stage.roundings + int(stage.bias.any()),
        )

    def scaled(self, factors: Reals, roundings: int = 1) -> Stage:
        stage = self._with_room()
        is_exact = roundings == 1 and is_power_of_two(factors) and not _is_extreme(np.abs(factors))
        return replace(
            stage,
            weights=sparse.csr_array(sparse.diags_array(factors) @ stage.weights),
            bias=factors * stage.bias,
            gross_bias=np.abs(factors) * stage.gross_bias,
            has_operations=True,
            roundings=stage.roundings + (0 if is_exact else roundings),
        )

    def shifted(self, terms: Reals, roundings: int = 0) -> Stage:
        """`roundings` are those that the runtime makes in computing the terms."""
        stage = self._with_room()
        return replace(
            stage,
            bias=stage.bias + terms,
            gross_bias=stage.gross_bias + np.abs(terms),
            has_operations=True,
            # The first term added is the layer's own bias.
            roundings=stage.roundings + roundings + int(stage.gross_bias.any() and terms.any()),
        )

    def _with_room(self) -> Stage:
        """A stage that can take one more operation."""
        if not self.has_operations:
            return self
        sizes = abs(self.weights).sum(axis=1) + self.gross_bias
        is_full = self.roundings + _MOST_ROUNDINGS >= FOLDED_ROUNDINGS
        return self.closed() if is_full or _is_extreme(sizes) else self

    def finished(self) -> tuple[Layer, ...]:
        return self.layers if self.activation else self.activated(Activation.LINEAR).layers


def is_power_of_two(factors: Reals | float) -> bool:
    """Whether multiplying by each of these is exact."""
    return bool((np.abs(np.frexp(factors)[0]) == 0.5).all())


def _is_extreme(sizes: Reals) -> bool:
    return bool(((sizes > _LARGEST_FOLDED_SCALE) | (sizes > 0) & (sizes < 1 / _LARGEST_FOLDED_SCALE)).any())
