"""The history of training. It takes bounded memory, and its metrics are computed only on demand."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from circuitnn.learn.affine import Affine
from circuitnn.learn.objective import Objective
from circuitnn.model.activations import Reals

MOST_FRAMES = 120
# An attempt that diverged still gets finite weights to show.
_LARGEST_WEIGHT = 1e30


def finite(parameters: Reals) -> Reals:
    return np.nan_to_num(parameters).clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)


class Frame(NamedTuple):
    """After an epoch: the smooth circuit's loss, and the hard circuit's accuracy, from 0 to 1."""

    epoch: int
    loss: float
    accuracy: float
    neurons: Mapping[str, Affine]


class Snapshots:
    """Parameters at evenly spaced epochs. The spacing doubles whenever there are too many."""

    def __init__(self) -> None:
        self._by_epoch: dict[int, Reals] = {}
        self._spacing = 1

    def offer(self, epoch: int, parameters: Reals) -> None:
        if epoch % self._spacing == 0:
            self._by_epoch[epoch] = parameters
            if len(self._by_epoch) == MOST_FRAMES:
                self._spacing *= 2
                self._by_epoch = dict(list(self._by_epoch.items())[::2])

    def close(self, epoch: int, parameters: Reals, attempt: int) -> None:
        """Take the last snapshot, and keep only one attempt of the batch."""
        batches = {**self._by_epoch, epoch: parameters}
        self._by_epoch = dict(
            zip(batches, finite(np.array([batch[attempt] for batch in batches.values()])), strict=True)
        )

    def frames(self, objective: Objective, gates: Sequence[str]) -> list[Frame]:
        frames = []
        for epoch, parameters in self._by_epoch.items():
            [loss], _, [accuracy], *_ = objective.metrics(parameters[None])
            neurons = objective.smooth.neurons(parameters)
            frames.append(Frame(epoch, float(loss), float(accuracy), {name: neurons[name] for name in gates}))
        return frames
