"""The activation functions, on arrays whose last axis is the layer."""

from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.errors import CircuitError, did_you_mean

type Reals = NDArray[np.floating[Any]]


class Activation(StrEnum):
    """Each member equals its name in lower case, which is how users and files spell it."""

    STEP = auto()
    RELU = auto()
    SIGMOID = auto()
    TANH = auto()
    SIGN = auto()
    # A sign that gives 1 at 0, as binarised networks are mostly trained with.
    BIPOLAR = auto()
    SOFTMAX = auto()
    LINEAR = auto()
    # For a layer whose file holds only weights. A Reading replaces it, and nobody can ask for it.
    UNSTATED = auto()

    @classmethod
    def named(cls, name: str) -> Activation:
        """From what a user or a file gave."""
        if name not in _FUNCTIONS:
            hint = did_you_mean(name, _FUNCTIONS, f"The activations are {', '.join(_FUNCTIONS)}.")
            raise CircuitError(f"unknown activation '{name[:40]}'", hint=hint)
        return cls(name)

    def __repr__(self) -> str:
        return repr(self.value)

    def __call__(self, sums: Reals) -> Reals:
        return _FUNCTIONS[self](sums)

    @property
    def is_curved(self) -> bool:
        """Whether it is built on exp, so that runtimes compute it only approximately."""
        return self in (Activation.SIGMOID, Activation.TANH, Activation.SOFTMAX)

    @property
    def is_hard(self) -> bool:
        """Whether its value depends only on the sign of the sum."""
        return self in (Activation.STEP, Activation.SIGN, Activation.BIPOLAR)

    @property
    def levels(self) -> tuple[int, int] | None:
        """The values of a saturated neuron when off and when on, if the activation saturates."""
        if self in (Activation.STEP, Activation.SIGMOID):
            return 0, 1
        return (-1, 1) if self in (Activation.SIGN, Activation.BIPOLAR, Activation.TANH) else None


def sigmoid(sums: Reals | float) -> Reals:
    # The tanh form cannot overflow.
    return cast(Reals, 0.5 + 0.5 * np.tanh(0.5 * sums))


def _softmax(sums: Reals) -> Reals:
    powers = np.exp(sums - sums.max(axis=-1, keepdims=True))
    result: Reals = powers / powers.sum(axis=-1, keepdims=True)
    return result


_FUNCTIONS: Mapping[Activation, Callable[[Reals], Reals]] = {
    Activation.STEP: lambda sums: (sums > 0).astype(sums.dtype),
    Activation.RELU: lambda sums: np.maximum(sums, 0),
    Activation.SIGMOID: sigmoid,
    Activation.TANH: np.tanh,
    Activation.SIGN: np.sign,
    Activation.BIPOLAR: lambda sums: np.where(sums >= 0, 1, -1).astype(sums.dtype),
    Activation.SOFTMAX: _softmax,
    Activation.LINEAR: lambda sums: sums,
}
