"""Activation functions, on arrays whose last axis is the layer."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.floating[Any]]


def sigmoid(sums: Reals | float) -> Reals:
    # The tanh form cannot overflow.
    result: Reals = 0.5 + 0.5 * np.tanh(0.5 * sums)
    return result


def _softmax(sums: Reals) -> Reals:
    powers = np.exp(sums - sums.max(axis=-1, keepdims=True))
    result: Reals = powers / powers.sum(axis=-1, keepdims=True)
    return result


ACTIVATIONS: Mapping[str, Callable[[Reals], Reals]] = {
    "step": lambda sums: (sums > 0).astype(sums.dtype),
    "relu": lambda sums: np.maximum(sums, 0),
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "sign": np.sign,
    "softmax": _softmax,
    "linear": lambda sums: sums,
}
