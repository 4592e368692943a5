"""What training minimises, and how well each attempt is doing.

A loss is a function of the margin: an output's logit, negated where the output should be 0.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.examples import Examples
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.model.activations import Reals, sigmoid

# A logit times the sign for its target, which is 0, 1 or DONT_CARE, is its margin.
_SIGNS = np.array([-1.0, 1.0, 0.0])
# Sums of tenths miss zero by rounding, and a tie must not pass for a success.
TIE = 1e-9


class Loss(NamedTuple):
    """`pull` is minus the derivative of `value`. It takes the output's error, as an array or as one float."""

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


class Metrics(NamedTuple):
    """One value for each attempt. `accuracy` is the share of rows that the hard steps get wholly right."""

    loss: Reals
    largest_error: Reals
    accuracy: Reals
    smooth_accuracy: Reals
    mean_error: Reals


class Objective:
    """The loss of a smooth circuit on the examples so far: the mean over every output that is asked for."""

    def __init__(self, smooth: SmoothCircuit, examples: Examples, loss: str) -> None:
        self.smooth = smooth
        self.loss = LOSSES[loss]
        self.coded = smooth.encode(examples.features)
        self.signs = _SIGNS[np.ascontiguousarray(examples.targets.T)]
        self.row_count = len(examples.rows)
        self._asked = self.signs != 0
        self._shares = self._asked / self._asked.sum()
        self._signed_shares = -self.signs * self._shares

    def metrics(self, parameters: Reals) -> Metrics:
        margins = self.smooth.forward(parameters, self.coded).logits * self.signs
        fires = self.smooth.forward(parameters, self.coded, 1.0).logits > 0
        errors = error(margins)
        return Metrics(
            (self.loss.value(margins) * self._shares).sum(axis=(1, 2)),
            errors.max(axis=(1, 2), where=self._asked, initial=0),
            (fires == (self.signs > 0)).all(axis=1, where=self._asked).sum(axis=1) / self.row_count,
            (margins > 0).all(axis=1, where=self._asked).sum(axis=1) / self.row_count,
            (errors * self._shares).sum(axis=(1, 2)),
        )

    def gradient(
        self, parameters: Reals, rows: NDArray[np.intp] | None = None, hardness: Reals | None = None
    ) -> Reals:
        """The gradient of the loss on some rows, by default all."""
        if rows is None:
            coded, signs, shares = self.coded, self.signs, self._signed_shares
        else:
            coded, signs = self.coded.take(rows, axis=1), self.signs.take(rows, axis=1)
            shares = signs / -np.count_nonzero(signs)
        logits, records = self.smooth.forward(parameters, coded, hardness)
        return self.smooth.backward(parameters, records, self.loss.pull(error(logits * signs)) * shares)

    def coefficients(self) -> Reals:
        """One gate's margins are linear in its parameters. This is the (rows, parameters) matrix."""
        [record] = self.smooth.forward(np.zeros((1, self.smooth.parameter_count)), self.coded).records
        by_parameter: Reals = record.steepness * record.inputs[0] * self.signs
        return by_parameter.T
