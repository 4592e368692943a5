"""Bounds on how far any floating-point run of a network strays from real arithmetic.

They hold in whatever order a runtime adds, and with or without fused multiply-adds.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.network import FOLDED_ROUNDINGS, Layer

Floats: TypeAlias = NDArray[np.floating]
Mask: TypeAlias = NDArray[np.bool_]

# How far a runtime's sigmoid, tanh or softmax may be from the true one: eight float32 steps at 1.
CURVE_ERROR = 2.0**-20
# Runtimes may flush anything smaller to zero.
_TINY = 2.0**-126


def grains(values: NDArray[np.floating]) -> Floats:
    """The largest power of two that divides each value. For zero it is infinite."""
    fractions, exponents = np.frexp(np.asarray(values, np.float64))
    digits = np.ldexp(fractions, 53).astype(np.int64)
    return np.where(digits == 0, np.inf, np.ldexp(digits & -digits, exponents - 53))


def reduce_rows(
    combine: np.ufunc, values: NDArray[np.generic], indptr: NDArray[np.integer], empty: float
) -> Floats:
    """Combine the values of each row of a CSR matrix."""
    filled = indptr[1:] > indptr[:-1]
    result = np.full(len(filled), empty, np.float64)
    result[filled] = combine.reduceat(values, indptr[:-1][filled])
    return result


class Rounding:
    """The rounding of one layer's sums. Arrays are shaped (..., neurons)."""

    def __init__(self, layer: Layer) -> None:
        indptr = layer.weights.indptr
        self._digits = 53 if layer.bias.dtype == np.float64 else 24
        # A float64 network is run here in the same precision, so both runs may err.
        unit = 2.0**-self._digits * (2.01 if self._digits == 53 else 1)
        steps = (np.diff(indptr) + (1 if layer.gross_bias is None else FOLDED_ROUNDINGS)) * unit
        self._share = np.where(steps < 0.5, steps / (1 - np.minimum(steps, 0.5)) * (1 + 1e-6), 1e30)
        self._bias = np.abs(layer.bias if layer.gross_bias is None else layer.gross_bias).astype(np.float64)
        self._weight_grain = reduce_rows(np.minimum, grains(layer.weights.data), indptr, np.inf)
        self._bias_grain = grains(layer.bias)
        self._folded = layer.gross_bias is not None

    def error(self, products: Floats, inherited: Floats, grain: float, sums: Floats | None = None) -> Floats:
        """The error of each sum, given Σ|w x|, Σ|w| * error, and a power of two that divides exact inputs.

        There is none where every partial sum is a whole number of grains that the format holds.
        Knowing the `sums` narrows those down: they stay between the positive and the negative total.
        """
        size = products + self._bias
        reach = size if sums is None else (size + np.abs(sums)) / 2
        step = np.minimum(self._weight_grain * grain, self._bias_grain)
        whole = (reach <= step * 2.0**self._digits) & (step >= _TINY) | (products == 0)
        exact = whole & (inherited == 0) & (not self._folded)
        error: Floats = np.where(exact, 0, inherited + self._share * (size + inherited) + _TINY)
        # Near the end of the range, a sum may overflow.
        return np.where(size < 2.0 ** (127 if self._digits == 24 else 1023), error, np.inf)


def is_certain(sums: Floats, error: Floats, slack: float = 0) -> Mask:
    """Whether every run agrees on `sum > 0`, even through a curve that blurs `slack` around 0."""
    certain: Mask = (np.abs(sums) > error + slack) | (sums == 0) & (error == 0)
    return certain
