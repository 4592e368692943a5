"""Bounds on how far any floating-point run of a network strays from real arithmetic.

They hold in whatever order a runtime adds, and with or without fused multiply-adds.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.activations import Activation, Reals
from circuitnn.model.network import Layer

type Mask = NDArray[np.bool_]

# How far a runtime's sigmoid, tanh or softmax may be from the true one: eight float32 steps at 1.
CURVE_ERROR = 2.0**-20
# Allowed beyond a folded layer's count: our own arrays are rounded, and runtimes fuse operations.
_FOLDING_ROUNDINGS = 8
# The error of a value of which nothing is known. Infinity would give NaN under a weight of 0.
_UNKNOWN = 1e30


class _FloatType(NamedTuple):
    digits: int
    # Runtimes may flush anything smaller than this to zero, and a sum past `huge` may overflow.
    tiny: float
    huge: float


_FLOAT_TYPES = {
    "float64": _FloatType(53, 2.0**-126, 2.0**1023),
    "float32": _FloatType(24, 2.0**-126, 2.0**127),
    "float16": _FloatType(11, 2.0**-14, 2.0**15),
    "bfloat16": _FloatType(8, 2.0**-126, 2.0**127),
}


def grains(values: Reals) -> Reals:
    """The largest power of two that divides each value. For zero it is infinite."""
    fractions, exponents = np.frexp(np.asarray(values, np.float64))
    digits = np.ldexp(fractions, 53).astype(np.int64)
    return np.where(digits == 0, np.inf, np.ldexp(digits & -digits, exponents - 53))


def common_grain(values: Reals) -> float:
    """The largest power of two, up to 1, that divides all of them."""
    return float(grains(values).min(initial=1))


def reduce_rows(
    combine: np.ufunc, values: NDArray[np.generic], indptr: NDArray[np.integer], empty: float
) -> Reals:
    """Combine the values of each row of a CSR matrix."""
    filled = indptr[1:] > indptr[:-1]
    result = np.full(len(filled), empty, np.float64)
    result[filled] = combine.reduceat(values, indptr[:-1][filled])
    return result


class Rounding:
    """The rounding of one layer's sums. Arrays are shaped (..., neurons)."""

    def __init__(self, layer: Layer) -> None:
        indptr = layer.weights.indptr
        self._type = _FLOAT_TYPES[layer.half_type or layer.bias.dtype.name]
        # A float64 network is run here in the same precision, so both runs may err.
        unit = 2.0**-self._type.digits * (2.01 if self._type.digits == 53 else 1)
        extra = layer.folded.roundings + _FOLDING_ROUNDINGS if layer.folded else 1
        # CURVE_ERROR does not cover half precision. There a curve's value is rounded once more
        # for the next layer, and sums that are a few steps apart can give the same value.
        steps = (np.diff(indptr) + float(extra) + 2 * bool(layer.half_type)) * unit
        self._blur = 16 * unit if layer.half_type and layer.activation.is_curved else 0
        self._reach = self._type.huge
        if layer.blur:
            self._blur, self._reach = layer.blur.width, min(self._reach, layer.blur.reach)
        self._share = np.where(steps < 0.5, steps / (1 - np.minimum(steps, 0.5)) * (1 + 1e-6), 1e30)
        self._bias = np.abs(layer.folded.gross_bias if layer.folded else layer.bias).astype(np.float64)
        self._weight_grain = reduce_rows(np.minimum, grains(layer.weights.data), indptr, np.inf)
        self._bias_grain = grains(layer.bias)
        self._folded = layer.folded is not None

    def error(self, products: Reals, inherited: Reals, grain: float, sums: Reals | None = None) -> Reals:
        """The error of each sum, given Σ|w x|, Σ|w| * error, and a power of two that divides exact inputs.

        There is none where every partial sum is a whole number of grains that the format holds.
        Knowing the `sums` narrows those down: they stay between the positive and the negative total.
        """
        size = products + self._bias
        reach = size if sums is None else (size + np.abs(sums)) / 2
        step = np.minimum(self._weight_grain * grain, self._bias_grain)
        digits, tiny, _ = self._type
        whole = (reach <= step * 2.0**digits) & (step >= tiny) | (products == 0)
        exact = whole & (inherited == 0) & (not self._folded)
        error: Reals = np.where(exact, 0, inherited + self._share * (size + inherited) + tiny)
        return np.where(size < self._reach, error + self._blur, np.inf)


class Bounded(NamedTuple):
    """Arrays shaped (rows, neurons). Every run of the network is within `error` of `values`."""

    values: Reals
    error: Reals


class BoundedLayer:
    """Runs a layer in float64, and bounds how far any other run may be from that."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._weights = layer.matrix.T.astype(np.float64)
        self._sizes = abs(self._weights)
        self._rounding = Rounding(layer)

    def run(self, before: Bounded) -> tuple[Bounded, Bounded]:
        """The sums and the values."""
        with np.errstate(all="ignore"):
            sums = before.values @ self._weights + self._layer.bias
            grain = common_grain(np.unique(before.values[before.error == 0]))
            products, inherited = np.abs(before.values) @ self._sizes, before.error @ self._sizes
            bounded = Bounded(sums, self._rounding.error(products, inherited, grain, sums))
            values, error = _activated(bounded, self._layer.activation)
            if blur := self._layer.blur:
                is_known = is_certain(sums, bounded.error) if blur.width else np.isfinite(bounded.error)
                error = np.where(is_known, error + blur.noise, _UNKNOWN)
            return bounded, Bounded(values, error)


def _activated(sums: Bounded, activation: Activation) -> Bounded:
    values = activation(sums.values)
    if activation == Activation.SOFTMAX:
        error = values * np.expm1(2 * sums.error.max(axis=1, keepdims=True)) + CURVE_ERROR * values.shape[1]
    else:
        # All the others only ever rise.
        highest, lowest = activation(sums.values + sums.error), activation(sums.values - sums.error)
        error = np.maximum(highest - values, values - lowest)
        if activation.is_curved:
            error += CURVE_ERROR * ((sums.values != 0) | (sums.error != 0))
    return Bounded(values.astype(np.float64, copy=False), error)


def is_certain(sums: Reals, error: Reals, slack: float = 0) -> Mask:
    """Whether every run agrees on `sum > 0`, even through a curve that blurs `slack` around 0."""
    certain: Mask = (np.abs(sums) > error + slack) | (sums == 0) & (error == 0)
    return certain
