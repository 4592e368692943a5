"""What training minimises, and how well each attempt is doing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.examples import Examples
from circuitnn.learn.losses import LOSSES, error
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.model.activations import Reals

# What a target of 0, 1 or DONT_CARE makes of a logit to give its margin.
_SIGNS = np.array([-1.0, 1.0, 0.0])


class Scores(NamedTuple):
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

    def scores(self, parameters: Reals) -> Scores:
        margins = self.smooth.forward(parameters, self.coded).logits * self.signs
        fires = self.smooth.forward(parameters, self.coded, 1.0).logits > 0
        errors = error(margins)
        return Scores(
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
