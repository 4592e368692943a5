"""Gradient descent for a batch of attempts side by side."""

import random
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.examples import Examples
from circuitnn.learn.losses import LOSSES, error, one_error
from circuitnn.learn.settings import Settings
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.model.activations import Reals

# What a target of 0, 1 or DONT_CARE makes of a logit to give its margin.
_SIGNS = np.array([-1.0, 1.0, 0.0])
_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-8
# Past this many weights, NumPy is quicker than plain Python even for one row.
_PLAIN_WEIGHTS = 200


class Scores(NamedTuple):
    """One value for each attempt. `accuracy` is the share of rows that the hard steps get wholly right."""

    loss: Reals
    largest_error: Reals
    accuracy: Reals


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
        return Scores(
            (self.loss.value(margins) * self._shares).sum(axis=(1, 2)),
            error(margins.min(axis=(1, 2), where=self._asked, initial=np.inf)),
            (fires == (self.signs > 0)).all(axis=1, where=self._asked).sum(axis=1) / self.row_count,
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


class Descent:
    """`parameters` is shaped (attempts, parameters). So is everything else, as far as it goes."""

    def __init__(self, parameters: Reals, settings: Settings, rng: np.random.Generator) -> None:
        self.parameters = parameters
        self.hardness: Reals | None = None
        self._settings = settings
        self._rng = rng
        self._steps = 0
        self._mean, self._square = np.zeros((2, *parameters.shape))

    def run_epoch(self, objective: Objective) -> None:
        size = self._settings.batch_size
        if size is None or size >= objective.row_count:
            self._step(objective.gradient(self.parameters, None, self.hardness))
            return
        order = self._rng.permutation(objective.row_count)
        for start in range(0, len(order), size):
            self._step(objective.gradient(self.parameters, order[start : start + size], self.hardness))

    def _step(self, gradient: Reals) -> None:
        rate = self._settings.learning_rate
        if self._settings.optimizer != "adam":
            self.parameters = self.parameters - rate * gradient
            return
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - _MEMORY**self._steps)) + _EPSILON
        self.parameters = self.parameters - rate / (1 - _MOMENTUM**self._steps) * self._mean / spread


class RowByRowDescent(Descent):
    """One gate and one row at a time: the perceptron rule, or the delta rule of a sigmoid neuron.

    These are the steps that `Descent` would take, in plain Python, which is far quicker for a few weights.
    """

    def __init__(self, parameters: Reals, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(parameters, settings, rng)
        self._shuffle = random.Random(int(rng.integers(1 << 62))).shuffle
        self._rows: list[list[float]] = []

    @staticmethod
    def suits(smooth: SmoothCircuit, settings: Settings) -> bool:
        return (
            settings.batch_size == 1
            and settings.optimizer != "adam"
            and smooth.parameter_count <= _PLAIN_WEIGHTS
        )

    def run_epoch(self, objective: Objective) -> None:
        if len(self._rows) != objective.row_count:
            # One gate's margin is linear in its weights, so unit weights give each row's coefficients.
            units = np.eye(objective.smooth.parameter_count)
            margins = objective.smooth.forward(units, objective.coded).logits * objective.signs
            self._rows = margins[:, 0].T.tolist()
        rate, pull = self._settings.learning_rate, objective.loss.pull
        self._shuffle(self._rows)
        [weights] = self.parameters.tolist()
        for row in self._rows:
            if step := rate * pull(one_error(sum(map(mul, weights, row)))):
                weights = [weight + step * x for weight, x in zip(weights, row, strict=True)]
        self.parameters = np.array([weights])
