"""The history of training. It takes bounded memory, and its metrics are computed only on demand."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from circuitnn.learn.affine import Affine
from circuitnn.learn.objective import Objective
from circuitnn.model.activations import Reals

MOST_FRAMES = 120
# A small model keeps more snapshots than frames, so that there are some to choose from.
_SNAPSHOT_VALUES = 1 << 22
_MOST_SNAPSHOTS = 400
# With this many binary digits, every epoch up to 64 is kept, and then 32 in each doubling.
_EPOCH_DIGITS = 6
# An attempt that diverged still gets finite weights to show.
_LARGEST_WEIGHT = 1e30


def finite(parameters: Reals) -> Reals:
    return np.nan_to_num(parameters).clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)


class Frame(NamedTuple):
    """After an epoch: the smooth circuit's loss, and the hard circuit's accuracy, from 0 to 1.

    `neurons` are the learners, and the sigmoids that stand in for the fixed gates after them.
    """

    epoch: int
    loss: float
    accuracy: float
    neurons: Mapping[str, Affine]


class Snapshots:
    """Parameters at the epochs that have few significant binary digits, and so grow rarer with time.

    A digit is dropped whenever there are too many. Any two runs thus share the epochs of the coarser.
    """

    def __init__(self) -> None:
        self._by_epoch: dict[int, Reals] = {}
        self._digits = _EPOCH_DIGITS

    def offer(self, epoch: int, parameters: Reals) -> None:
        if self._keeps(epoch):
            self._by_epoch[epoch] = parameters
            room = min(max(MOST_FRAMES, _SNAPSHOT_VALUES // max(1, parameters.size)), _MOST_SNAPSHOTS)
            if len(self._by_epoch) >= room:
                self._digits -= 1
                self._by_epoch = {at: kept for at, kept in self._by_epoch.items() if self._keeps(at)}

    def _keeps(self, epoch: int) -> bool:
        return epoch % (1 << max(0, epoch.bit_length() - self._digits)) == 0

    def close(self, epoch: int, parameters: Reals, attempt: int) -> None:
        """Take the last snapshot, and keep only one attempt of the batch."""
        batches = {**self._by_epoch, epoch: parameters}
        self._by_epoch = dict(
            zip(batches, finite(np.array([batch[attempt] for batch in batches.values()])), strict=True)
        )

    def frames(self, objective: Objective) -> list[Frame]:
        frames = []
        for epoch, parameters in self._by_epoch.items():
            [loss], _, [accuracy], *_ = objective.metrics(parameters[None])
            frames.append(Frame(epoch, float(loss), float(accuracy), objective.smooth.neurons(parameters)))
        return frames


def side_by_side(histories: Sequence[Sequence[Frame]]) -> list[Frame]:
    """One history of several tasks, at the epochs that each either has a frame for or ended before."""
    by_epoch = [{frame.epoch: frame for frame in history} for history in histories]
    merged = []
    for epoch in sorted(set[int]().union(*by_epoch)):
        found = (
            own.get(min(epoch, history[-1].epoch)) for own, history in zip(by_epoch, histories, strict=True)
        )
        frames = [frame for frame in found if frame]
        if len(frames) == len(histories):
            # A taught gate is in one task only: a later one reads it as a plain bit.
            neurons = {name: neuron for frame in frames for name, neuron in frame.neurons.items()}
            loss, accuracy = fmean(each.loss for each in frames), min(each.accuracy for each in frames)
            merged.append(Frame(epoch, loss, accuracy, neurons))
    return merged


def spaced_by_change(frames: Sequence[Frame]) -> list[Frame]:
    """At most MOST_FRAMES, with the first and the last, and about as much change between each two.

    The fall of the loss and the turning of the gates' boundaries count equally.
    """
    if len(frames) <= MOST_FRAMES:
        return list(frames)
    turns = np.zeros(len(frames) - 1)
    for name in frames[0].neurons:
        numbers = np.array([(*frame.neurons[name].weights, frame.neurons[name].bias) for frame in frames])
        lengths = np.linalg.norm(numbers, axis=1, keepdims=True)
        turns += np.linalg.norm(np.diff(numbers / np.where(lengths, lengths, 1), axis=0), axis=1)
    falls = np.abs(np.diff(finite(np.array([frame.loss for frame in frames]))))
    changes = turns / (turns.sum() or 1) + falls / (falls.sum() or 1)
    progress = np.concatenate([[0], np.cumsum(changes)])
    chosen = np.searchsorted(progress, np.linspace(0, progress[-1], MOST_FRAMES)[:-1])
    return [frames[at] for at in sorted({*chosen.tolist(), len(frames) - 1})]
