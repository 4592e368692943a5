"""Folds a run of affine operations into one layer, and counts the roundings that a runtime makes in them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from circuitnn.formats.networks.arrays import make_layer
from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import Blur, Folded, Indices, Layer, Rationals
from circuitnn.neural.rounding import common_grain

# Values scaled by more than this, or by less than its inverse, may overflow or underflow before a later
# factor brings them back. They end their layer, so that the bound on rounding errors sees them.
_LARGEST_FOLDED_SCALE = 2.0**40
# A sum, a square root, a quotient, and the products with the scale and with the values.
_NORMALISATION_ROUNDINGS = 5
# What ONNX and PyTorch add to a batch normalisation's variance, unless told otherwise.
USUAL_EPSILON = float(np.float32(1e-5))


@dataclass(frozen=True, eq=False)
class Stage:
    """Finished layers, and then `gains * (weights @ x) + bias`. It gathers operations until an activation.

    The gains and the bias are exact, so that a sum that is 0 in the file's own arithmetic stays 0.
    """

    layers: tuple[Layer, ...]
    weights: sparse.csr_array
    gains: Rationals
    bias: Rationals
    gross_bias: Reals
    # The element type of the gathered operations, and the narrowest one that the model's input has had.
    dtype: np.dtype[Any]
    input_type: np.dtype[Any]
    # No element of x is larger in size.
    peak: float
    # Every value so far is a multiple of this power of two. It is 0 if none is known.
    grain: float = 0
    # The last matrix that was applied. Outputs that share it come from the same last layer.
    last_matrix: sparse.csr_array | None = None
    # What has been gathered: a matrix; any operation at all; and how many roundings besides the sum's own.
    has_matrix: bool = False
    has_operations: bool = False
    roundings: int = 0

    @classmethod
    def of_input(cls, width: int, dtype: np.dtype[Any]) -> Stage:
        # A Reading admits no integer level beyond ±1.
        return cls((), *_identity(width), dtype, dtype, math.inf if dtype.kind == "f" else 1)

    @classmethod
    def stacked(cls, stages: Sequence[Stage]) -> Stage:
        """The neurons of stages that follow the same layers, one after another."""
        if len({(stage.dtype, stage.input_type) for stage in stages}) > 1:
            raise ValueError("its operands were computed in different types")
        return replace(
            stages[0],
            weights=sparse.vstack([stage.weights for stage in stages], "csr"),
            gains=np.concatenate([stage.gains for stage in stages]),
            bias=np.concatenate([stage.bias for stage in stages]),
            gross_bias=np.concatenate([stage.gross_bias for stage in stages]),
            grain=min(stage.grain for stage in stages),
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
    def is_stepped(self) -> bool:
        """Whether these values are those of hard neurons, with no matrix after them."""
        return bool(self.layers) and self.layers[-1].activation.is_hard and not self.has_matrix

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The weights times their gains."""
        if (self.gains == 1).all():
            return self.weights
        return sparse.csr_array(sparse.diags_array(self.gains.astype(np.float64)) @ self.weights)

    @property
    def reach(self) -> float:
        """No value, and no partial sum on the way to one, is larger in size."""
        return math.inf if math.isinf(self.peak) else float(self.sizes(self.peak).max())

    def sizes(self, peak: float = 1) -> Reals:
        """For each neuron, the sizes of all its terms together, if no element of x is past the peak."""
        return np.asarray(abs(self.matrix).sum(axis=1) * peak + self.gross_bias)

    def activated(self, activation: Activation, blur: Blur | None = None) -> Stage:
        # Integers are held in float64, in which their sums are exact.
        dtype = np.float32 if self.dtype == np.float32 else np.float64
        layer = make_layer(self.matrix.astype(dtype), self.bias.astype(dtype), str(len(self.layers)))
        layer = replace(layer, activation=activation, folded=self._folded(layer, blur), blur=blur)
        peak = max(1, self.reach) if activation in (Activation.RELU, Activation.LINEAR) else 1
        grain = float(activation.is_hard and not (blur and blur.noise))
        return replace(self, layers=(*self.layers, layer), peak=peak).restarted(self.width, grain)

    def restarted(self, width: int, grain: float = 0) -> Stage:
        """The values of the last finished layer, with nothing gathered."""
        start = _identity(width)
        return Stage(self.layers, *start, self.dtype, self.input_type, self.peak, grain, self.last_matrix)

    def _folded(self, layer: Layer, blur: Blur | None) -> Folded | None:
        """None if the layer's own arrays are exact, and a runtime rounds no more than their sum does."""
        is_whole = self.dtype.kind != "f" or (self.grain > 2.0**-100 and self.reach <= self.grain * 2**24)
        if (is_whole or not self.roundings) and not blur and (self.bias == layer.bias.astype(object)).all():
            return None
        is_used = self.gains != 0
        gains = np.where(is_used, self.gains, 1)
        weights = sparse.csr_array(sparse.diags_array(is_used.astype(np.float64)) @ self.weights)
        return Folded(weights, gains, self.bias / rationals(gains), self.gross_bias, self.roundings)

    def closed(self) -> Stage:
        """With whatever was gathered as a linear layer."""
        return self.activated(Activation.LINEAR) if self.has_operations else self

    def times(self, matrix: sparse.csr_array) -> Stage:
        stage = self.closed() if self.has_matrix else self._with_room()
        # A gain that all the inputs share stays exact. Others go into the weights.
        is_shared = (stage.gains == stage.gains[0]).all()
        before, gain = (stage.weights, stage.gains[0]) if is_shared else (stage.matrix, 1)
        weights = sparse.csr_array(matrix @ before) if stage.has_operations else matrix
        # A runtime still adds the terms that have become constants here.
        constant_terms = np.count_nonzero((stage.gains == 0) | (np.diff(before.indptr) == 0))
        return replace(
            stage,
            weights=weights,
            gains=np.full(matrix.shape[0], gain, object),
            bias=_exact_product(matrix, stage.bias),
            gross_bias=abs(matrix) @ stage.gross_bias,
            grain=stage.grain and stage.grain * common_grain(matrix.data),
            last_matrix=matrix,
            has_matrix=True,
            has_operations=True,
            roundings=stage.roundings + (1 + int(constant_terms)) * int(stage.gross_bias.any()),
        )

    def scaled(self, factors: Reals | Rationals, roundings: int = 1) -> Stage:
        stage, exact, sizes = self._with_room(), rationals(factors), np.abs(factors).astype(np.float64)
        is_exact = roundings == 1 and is_power_of_two(sizes) and not _is_extreme(sizes)
        return replace(
            stage,
            gains=exact * stage.gains,
            bias=exact * stage.bias,
            gross_bias=sizes * stage.gross_bias,
            grain=stage.grain * common_grain(sizes) if roundings == 1 else 0,
            has_operations=True,
            roundings=stage.roundings + (0 if is_exact else roundings),
        )

    def shifted(self, terms: Reals | Rationals, roundings: int = 0) -> Stage:
        """`roundings` are those that the runtime makes in computing the terms."""
        stage, sizes = self._with_room(), np.abs(terms).astype(np.float64)
        return replace(
            stage,
            bias=stage.bias + rationals(terms),
            gross_bias=stage.gross_bias + sizes,
            grain=0 if roundings else min(stage.grain, common_grain(sizes)),
            has_operations=True,
            # The first term added is the layer's own bias.
            roundings=stage.roundings + roundings + int(stage.gross_bias.any() and sizes.any()),
        )

    def picked(self, rows: Indices) -> Stage:
        """These neurons, which may repeat."""
        gains, bias, gross_bias = self.gains[rows], self.bias[rows], self.gross_bias[rows]
        return replace(self, weights=self.weights[rows], gains=gains, bias=bias, gross_bias=gross_bias)

    def totalled(self, owners: Indices, factors: Rationals) -> Stage:
        """The last layer's values times their factors, added up for each owner. Owners are in order."""
        gains = factors[np.flatnonzero(np.diff(owners, prepend=-1))]
        shares = (factors / rationals(np.where(gains, gains, 1))[owners]).astype(np.float64)
        weights = sparse.csr_array((shares, (owners, np.arange(len(owners)))))
        stage = replace(self.restarted(len(gains), self.grain * common_grain(shares)), weights=weights)
        return stage.scaled(gains)

    def in_doubt(self, doubt: float) -> Stage:
        """The last operation's constants may differ by this share in a runtime."""
        roundings = math.ceil(min(2 * doubt / np.finfo(self.dtype).eps, 2.0**60)) if doubt else 0
        return replace(self, roundings=self.roundings + roundings, grain=0) if roundings else self

    def normalised(self, scale: Reals, bias: Reals, mean: Reals, variance: Reals) -> Stage:
        """A batch normalisation. The variance includes its epsilon, and its root is taken in float64."""
        factors = scale / np.sqrt(variance)
        return self.shifted(-mean).scaled(factors, _NORMALISATION_ROUNDINGS).shifted(bias)

    def _with_room(self) -> Stage:
        """A stage that can take one more operation."""
        return self.closed() if self.has_operations and _is_extreme(self.sizes()) else self

    def finished(self) -> tuple[Layer, ...]:
        return self.layers if self.activation else self.activated(Activation.LINEAR).layers


def rationals(values: ArrayLike) -> Rationals:
    if not np.isfinite(np.asarray(values, np.float64)).all():
        raise ValueError("it computes with NaN or infinity")
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(values), object)


def is_power_of_two(factors: Reals | float) -> bool:
    """Whether multiplying by each of these is exact."""
    return bool((np.abs(np.frexp(factors)[0]) == 0.5).all())


def _identity(width: int) -> tuple[sparse.csr_array, Rationals, Rationals, Reals]:
    return (
        sparse.eye_array(width, format="csr"),
        np.ones(width, object),
        np.zeros(width, object),
        np.zeros(width),
    )


def _exact_product(matrix: sparse.csr_array, vector: Rationals) -> Rationals:
    """Equal weights on equal values are counted, since binarised layers have few of each."""
    product = np.zeros(matrix.shape[0], object)
    if vector.any():
        values, kinds = np.unique(vector, return_inverse=True)
        for row, (start, stop) in enumerate(zip(matrix.indptr, matrix.indptr[1:], strict=False)):
            totals = np.bincount(kinds[matrix.indices[start:stop]], matrix.data[start:stop], len(values))
            product[row] = rationals(totals) @ values
    return product


def _is_extreme(sizes: Reals) -> bool:
    return bool(((sizes > _LARGEST_FOLDED_SCALE) | (sizes > 0) & (sizes < 1 / _LARGEST_FOLDED_SCALE)).any())
