"""Early stopping: detects attempts whose loss and accuracy are on a plateau."""

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.objective import Metrics
from circuitnn.learn.settings import Settings

# The steps that an attempt may go without improving, at a learning rate of 1.
_PATIENCE = {"adam": 100, "sgd": 1000}
_LEAST_STEPS = 200
_LEAST_EPOCHS = 20
_IMPROVEMENT = 0.95


class PlateauDetector:
    """An attempt improves when its loss falls by a twentieth, or its accuracy sets a record."""

    def __init__(self, settings: Settings, attempts: int, rows: int, epoch: int) -> None:
        steps = max(_LEAST_STEPS, _PATIENCE.get(settings.optimizer, 0) / settings.learning_rate)
        self._patience = max(_LEAST_EPOCHS, steps * min(1, (settings.batch_size or rows) / rows))
        self._loss = np.full(attempts, np.inf)
        self._accuracy = np.zeros(attempts)
        self._improved_at = np.full(attempts, epoch)

    def stalled(self, epoch: int, metrics: Metrics) -> NDArray[np.bool_]:
        lower = metrics.loss < _IMPROVEMENT * self._loss
        self._improved_at[lower | (metrics.accuracy > self._accuracy)] = epoch
        self._loss[lower] = metrics.loss[lower]
        self._accuracy = np.maximum(self._accuracy, metrics.accuracy)
        return self._improved_at < epoch - self._patience
