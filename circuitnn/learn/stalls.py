"""Notices attempts that have stopped improving."""

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.objective import Scores
from circuitnn.learn.settings import Settings

# The steps that an attempt may go without improving, at a learning rate of 1.
_PATIENCE = {"adam": 100, "sgd": 1000}
_LEAST_STEPS = 200
_LEAST_EPOCHS = 20
_IMPROVEMENT = 0.95


class StallWatch:
    """An attempt improves when its loss falls by a twentieth, or its accuracy sets a record."""

    def __init__(self, settings: Settings, attempts: int, rows: int, epoch: int) -> None:
        steps = max(_LEAST_STEPS, _PATIENCE.get(settings.optimizer, 0) / settings.learning_rate)
        self._patience = max(_LEAST_EPOCHS, steps * min(1, (settings.batch_size or rows) / rows))
        self._loss = np.full(attempts, np.inf)
        self._accuracy = np.zeros(attempts)
        self._improved_at = np.full(attempts, epoch)

    def stalled(self, epoch: int, scores: Scores) -> NDArray[np.bool_]:
        lower = scores.loss < _IMPROVEMENT * self._loss
        self._improved_at[lower | (scores.accuracy > self._accuracy)] = epoch
        self._loss[lower] = scores.loss[lower]
        self._accuracy = np.maximum(self._accuracy, scores.accuracy)
        return self._improved_at < epoch - self._patience
