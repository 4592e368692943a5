"""The optimizers. Each moves the parameters of a batch of attempts, shaped (attempts, parameters)."""

import random
from operator import mul

import numpy as np

from circuitnn.learn.objective import Metrics, Objective, error, one_error
from circuitnn.learn.settings import Settings
from circuitnn.model.activations import Reals

_MOMENTUM, _SQUARE_DECAY = 0.9, 0.99
# Far below the usual 1e-8, since gradients that came through many fixed gates are faint.
_EPSILON = 1e-40
# In float32, the square of a much fainter gradient would be lost.
_FLOAT32_EPSILON = 1e-12
# An attempt is hardened once its mean error is below this.
_WELL_TRAINED = 0.1
_HARDENING_STEP = 0.1
_SHARPENING = 1.1
# Past this many weights, NumPy is quicker than plain Python even for one row.
_PLAIN_WEIGHTS = 200
_RIDGE = 1e-8
_NEWTON_LENGTHS = 0.5 ** np.arange(-1, 11)


class Descent:
    """Stochastic gradient descent. With the loss that counts mistakes, this is the perceptron rule."""

    def __init__(self, parameters: Reals, settings: Settings, rng: np.random.Generator) -> None:
        self.parameters = parameters
        self.rate: Reals | float = settings.learning_rate
        self._settings = settings
        self._rng = rng
        self._hardness: Reals | None = None

    def run_epoch(self, objective: Objective) -> None:
        size = self._settings.batch_size
        if size is None or size >= objective.row_count:
            self.step(objective.gradient(self.parameters, None, self._hardness))
            return
        order = self._rng.permutation(objective.row_count)
        for start in range(0, len(order), size):
            self.step(objective.gradient(self.parameters, order[start : start + size], self._hardness))

    def step(self, gradient: Reals) -> None:
        self.parameters = self.parameters - self.rate * gradient

    def harden(self, metrics: Metrics) -> None:
        """Make each attempt's smooth and hard circuits agree.

        An attempt that is right only when smooth relies on hidden values between 0 and 1, so those are moved
        towards steps. Once its hard circuit is right, larger weights make the smooth one agree.
        """
        only_smooth = (metrics.mean_error < _WELL_TRAINED) & (
            2 * (1 - metrics.smooth_accuracy) < 1 - metrics.accuracy
        )
        if self._hardness is None and not only_smooth.any():
            return
        hardness = np.zeros(len(only_smooth)) if self._hardness is None else self._hardness.ravel()
        begun = only_smooth | (hardness > 0)
        self._hardness = np.minimum(hardness + _HARDENING_STEP * begun, 1)[:, None, None]
        self.parameters = self.parameters * np.where(begun & (metrics.accuracy == 1), _SHARPENING, 1)[:, None]


class Adam(Descent):
    def __init__(self, parameters: Reals, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(parameters, settings, rng)
        self._steps = 0
        self._mean, self._square = np.zeros((2, *parameters.shape), parameters.dtype)
        self._epsilon = _FLOAT32_EPSILON if parameters.dtype == np.float32 else _EPSILON

    def step(self, gradient: Reals) -> None:
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _SQUARE_DECAY) * (gradient * gradient - self._square)
        spread = np.sqrt(self._square / (1 - _SQUARE_DECAY**self._steps)) + self._epsilon
        super().step(self._mean / (1 - _MOMENTUM**self._steps) / spread)


class RowByRow(Descent):
    """One gate and one row at a time: the perceptron rule, or the delta rule of a sigmoid neuron.

    These are the steps that `Descent` would take, in plain Python, which is far quicker for a few weights.
    """

    def __init__(self, parameters: Reals, settings: Settings, rng: np.random.Generator) -> None:
        super().__init__(parameters, settings, rng)
        self._shuffle = random.Random(int(rng.integers(1 << 62))).shuffle
        self._rows: list[list[float]] = []

    def run_epoch(self, objective: Objective) -> None:
        if len(self._rows) != objective.row_count:
            self._rows = objective.coefficients().tolist()
        rate, pull = self._settings.learning_rate, objective.loss.pull
        self._shuffle(self._rows)
        [weights] = self.parameters.tolist()
        for row in self._rows:
            if step := rate * pull(one_error(sum(map(mul, weights, row)))):
                weights = [weight + step * x for weight, x in zip(weights, row, strict=True)]
        self.parameters = np.array([weights])


class Newton(Descent):
    """Newton's method on one gate's cross-entropy. It needs few steps even where weights differ hugely."""

    def run_epoch(self, objective: Objective) -> None:
        rows, [weights] = objective.coefficients(), self.parameters

        def best(candidates: Reals) -> Reals:
            chosen: Reals = candidates[objective.loss.value(candidates @ rows.T).sum(axis=1).argmin()]
            return chosen

        # Weights that are sure of a wrong answer have no curvature to go by, so they shrink first.
        weights = best(_NEWTON_LENGTHS[1:, None] * weights)
        errors = error(rows @ weights)
        curvature = (rows.T * (errors * (1 - errors))) @ rows + _RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, errors @ rows)
        self.parameters = best(weights + _NEWTON_LENGTHS[:, None] * step)[None]


def start_descent(
    parameters: Reals, settings: Settings, is_one_gate: bool, rng: np.random.Generator
) -> Descent:
    by_row = is_one_gate and settings.batch_size == 1 and parameters.size <= _PLAIN_WEIGHTS
    kind = {"adam": Adam, "newton": Newton}.get(settings.optimizer, RowByRow if by_row else Descent)
    return kind(parameters, settings, rng)
