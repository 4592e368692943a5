"""Losses, as functions of the margin: an output's logit, negated where the output should be 0."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from circuitnn.model.activations import Reals, sigmoid

# Sums of tenths miss zero by rounding, and a tie must not pass for a success.
TIE = 1e-9


class Loss(NamedTuple):
    """`pull` is minus the slope of `value`. It takes the output's error, as an array or as one float."""

    value: Callable[[Reals], Reals]
    pull: Callable[[Any], Any]


def error(margins: Reals) -> Reals:
    """How far each smooth output is from its bit."""
    return sigmoid(-margins)


def one_error(margin: float) -> float:
    return 0.5 - 0.5 * math.tanh(0.5 * margin)


LOSSES: Mapping[str, Loss] = {
    "cross-entropy": Loss(lambda margins: np.logaddexp(0, -margins), lambda error: error),
    "mse": Loss(lambda margins: error(margins) ** 2, lambda error: 2 * error * error * (1 - error)),
    # The perceptron rule: a full step for each mistake or tie, and none otherwise.
    "mistakes": Loss(lambda margins: 1.0 * (margins <= 4 * TIE), lambda error: 1.0 * (error >= 0.5 - TIE)),
}
