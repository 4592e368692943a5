"""What training gives back: the circuit, and how each group of gates came by its weights."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

from circuitnn.learn.examples import Examples
from circuitnn.learn.history import MOST_FRAMES, Frame
from circuitnn.learn.lessons import Lesson
from circuitnn.learn.neurons import Neuron
from circuitnn.learn.settings import Settings
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import Place, counted, listing
from circuitnn.model.network import Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.prove.verdict import Status, Verdict


@dataclass(frozen=True, eq=False, repr=False)
class LessonResult:
    """Gates that were learned together. The figures are those of the best attempt."""

    lesson: Lesson
    settings: Settings
    status: Status
    # The learners with short, exact weights.
    perceptrons: Mapping[str, Perceptron]
    # The learners, and the fixed gates after them, as the sigmoid neurons that were trained.
    neurons: Mapping[str, Neuron]
    epochs: int
    loss: float
    # The share of rows that the hard steps get right.
    accuracy: float
    # The farthest that a smooth output is from its bit.
    largest_error: float
    attempts: int
    # The accuracy of each attempt that stalled.
    stalls: tuple[float, ...]
    examples: Examples
    # Why no weights could have succeeded, if that was shown, or why they were left undecided.
    obstacle: str | None
    replay: Callable[[], Sequence[Frame]]

    def __repr__(self) -> str:
        return f"<LessonResult {self.message}>"

    @property
    def succeeded(self) -> bool:
        return self.status == "proved"

    @property
    def name(self) -> str:
        return listing(self.perceptrons, 4)

    @cached_property
    def history(self) -> Sequence[Frame]:
        return self.replay()

    @property
    def restarts(self) -> int:
        return self.attempts - 1

    @property
    def stall_summary(self) -> str:
        """Such as `3 stalled at 50% to 75%`."""
        if not self.stalls:
            return "none stalled"
        levels = dict.fromkeys([percent(min(self.stalls)), percent(max(self.stalls))])
        return f"{len(self.stalls):,} stalled at {' to '.join(levels)}"

    @property
    def message(self) -> str:
        epochs = counted(self.epochs, "epoch")
        if self.succeeded:
            return f"learned {self.name} in {epochs}"
        if self.obstacle:
            return self.obstacle
        return (
            f"could not learn {self.name} in {counted(self.attempts, 'attempt')} ({self.stall_summary}): "
            f"the best got {percent(self.accuracy)} of the rows right after {epochs}\n  {self._advice()}"
        )

    def _advice(self) -> str:
        if self.settings.init == "zeros" and not self.lesson.is_one_gate:
            return "Hidden gates that start from zeros stay alike. Use 'init: random'."
        if self.largest_error < 0.5:
            return "It is right only with values between 0 and 1. Add hidden gates, or allow more epochs."
        if self.lesson.is_one_gate or not self.stalls:
            return "Allow more epochs, or try another learning_rate."
        return "Add hidden gates, allow more restarts, or try another learning_rate."


@dataclass(frozen=True, eq=False, repr=False)
class TrainingResult:
    """Truthy when it succeeded. After a failure, `circuit` has the best weights that were found.

    `epochs`, `loss`, `accuracy` and `largest_error` are the worst of any lesson.
    """

    circuit: Circuit
    lessons: tuple[LessonResult, ...]
    # The whole circuit against its own checks, where that was asked for.
    verdict: Verdict | None = None
    # The file that the weights were written to, and anything unexpected about it.
    output: Path | None = None
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.succeeded

    def __repr__(self) -> str:
        return f"<TrainingResult {self.message}>"

    @property
    def succeeded(self) -> bool:
        return self.status in ("proved", "passed")

    @property
    def status(self) -> Status:
        if self._failure:
            return self._failure.status
        return "proved" if self.verdict is None else self.verdict.status

    @property
    def epochs(self) -> int:
        return max(lesson.epochs for lesson in self.lessons)

    @property
    def loss(self) -> float:
        return max(lesson.loss for lesson in self.lessons)

    @property
    def accuracy(self) -> float:
        return min(lesson.accuracy for lesson in self.lessons)

    @property
    def largest_error(self) -> float:
        return max(lesson.largest_error for lesson in self.lessons)

    @property
    def restarts(self) -> int:
        return sum(lesson.restarts for lesson in self.lessons)

    @property
    def stalls(self) -> tuple[float, ...]:
        return tuple(stall for lesson in self.lessons for stall in lesson.stalls)

    @property
    def message(self) -> str:
        """What was learned, or the first reason for failure and a way out."""
        if self._failure:
            left = f"\n  Left untrained: {listing(self.untrained_gates)}." if self.untrained_gates else ""
            return self._failure.message + left
        if not self.succeeded:
            return f"the trained gates met their targets, but the circuit's check is {self.verdict}"
        return "; ".join(lesson.message for lesson in self.lessons)

    @property
    def untrained_gates(self) -> tuple[str, ...]:
        """The gates whose turn never came, since a taught gate failed. Their weights are all zero."""
        trained = {name for lesson in self.lessons for name in lesson.perceptrons}
        learners = self.circuit.untrained.learners if self.circuit.untrained else ()
        return tuple(learner.gate for learner in learners if learner.gate not in trained)

    @property
    def place(self) -> Place:
        """The definition that `message` is about."""
        if self._failure:
            return self._failure.lesson.place
        return self.circuit.place() if self.verdict is None else self.verdict.place

    @property
    def _failure(self) -> LessonResult | None:
        failures = (lesson for lesson in self.lessons if not lesson.succeeded)
        return min(failures, key=lambda lesson: lesson.status == "undecided", default=None)

    @cached_property
    def network(self) -> Network:
        """The smooth network that was trained. Hand-set gates that no learner feeds are steep sigmoids."""
        from circuitnn.learn.networks import smooth_network

        joint = [each.lesson for each in self.lessons if not each.lesson.is_one_gate]
        # A taught gate that fed a later lesson did so as a hard step.
        fed = {gate.name for lesson in joint for gate in lesson.circuit.gates}
        neurons = {
            name: neuron
            for each in self.lessons
            for name, neuron in each.neurons.items()
            if each.settings.optimizer != "perceptron" and not (each.lesson.is_one_gate and name in fed)
        }
        learners = {name: kind for each in self.lessons for name, kind in each.lesson.learners.items()}
        return smooth_network(self.circuit, neurons, learners)

    @cached_property
    def history(self) -> Sequence[Frame]:
        """At most MOST_FRAMES frames of all lessons side by side, with their mean loss and accuracy."""
        histories = [lesson.history for lesson in self.lessons]
        epochs = sorted({frame.epoch for history in histories for frame in history})
        if len(epochs) > MOST_FRAMES:
            epochs = [epochs[at * (len(epochs) - 1) // (MOST_FRAMES - 1)] for at in range(MOST_FRAMES)]
        merged = []
        for epoch in epochs:
            frames = [
                each[bisect_right(each, epoch, key=lambda frame: frame.epoch) - 1] for each in histories
            ]
            neurons = {name: neuron for frame in frames for name, neuron in frame.neurons.items()}
            loss, accuracy = fmean(f.loss for f in frames), fmean(f.accuracy for f in frames)
            merged.append(Frame(epoch, loss, accuracy, neurons))
        return merged


def percent(share: float) -> str:
    """Rounded down, so that only all of something is 100%."""
    return f"{int(1000 * share + 1e-9) / 10:g}%"
