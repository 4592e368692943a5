"""What training gives back: the circuit, and how each group of gates came by its weights."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from circuitnn.model.circuit import Circuit

MOST_FRAMES = 120


class Neuron(NamedTuple):
    """Real weights, one for each input of a gate, on inputs of 0 and 1."""

    weights: tuple[float, ...]
    bias: float


class Frame(NamedTuple):
    """The state after an epoch. `loss` is the smooth circuit's; `accuracy` is with hard steps, from 0 to 1."""

    epoch: int
    loss: float
    accuracy: float
    neurons: Mapping[str, Neuron]


@dataclass(frozen=True, eq=False)
class LessonResult:
    """Gates that were learned together."""

    gates: tuple[str, ...]
    succeeded: bool
    message: str
    replay: Callable[[], Sequence[Frame]]

    @cached_property
    def history(self) -> Sequence[Frame]:
        return self.replay()


@dataclass(frozen=True, eq=False, repr=False)
class TrainingResult:
    circuit: Circuit
    succeeded: bool
    message: str
    lessons: tuple[LessonResult, ...]

    @cached_property
    def history(self) -> Sequence[Frame]:
        """At most MOST_FRAMES frames of all lessons side by side, with their mean loss and accuracy."""
        histories = [lesson.history for lesson in self.lessons]
        epochs = sorted({frame.epoch for history in histories for frame in history})
        if len(epochs) > MOST_FRAMES:
            epochs = [epochs[at * (len(epochs) - 1) // (MOST_FRAMES - 1)] for at in range(MOST_FRAMES)]
        merged = []
        for epoch in epochs:
            frames = [each[bisect_right(each, epoch, key=lambda frame: frame.epoch) - 1] for each in histories]
            neurons = {name: neuron for frame in frames for name, neuron in frame.neurons.items()}
            loss, accuracy = fmean(f.loss for f in frames), fmean(f.accuracy for f in frames)
            merged.append(Frame(epoch, loss, accuracy, neurons))
        return merged
