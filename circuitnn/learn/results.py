"""What training gives back: the circuit, and a report on each group of gates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from circuitnn.learn.affine import Affine
from circuitnn.learn.examples import Examples
from circuitnn.learn.history import Frame, side_by_side, spaced_by_change
from circuitnn.learn.settings import Settings
from circuitnn.learn.tasks import Task, learners_of
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, TrainingFailed, counted, listing
from circuitnn.model.network import Network
from circuitnn.model.perceptron import Perceptron
from circuitnn.prove.verdict import Status, Verdict


@dataclass(frozen=True, eq=False, repr=False)
class TaskResult:
    """Gates that were learned together. The figures are those of the best attempt."""

    task: Task
    settings: Settings
    status: Status
    # The learners with short, exact weights.
    perceptrons: Mapping[str, Perceptron]
    # The learners, and the fixed gates after them, as the sigmoid neurons that were trained.
    neurons: Mapping[str, Affine]
    epochs: int
    loss: float
    # The share of rows that the hard steps get right.
    accuracy: float
    # The farthest that a smooth output is from its bit.
    largest_error: float
    attempts: int
    # The accuracy of each attempt that stalled.
    plateaus: tuple[float, ...]
    examples: Examples
    # Why no weights could have succeeded, if that was shown, or why they were left undecided.
    reason: CircuitError | None
    replay: Callable[[], Sequence[Frame]]

    def __repr__(self) -> str:
        return f"<TaskResult {self.message}>"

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
    def plateau_summary(self) -> str:
        """Such as `3 stalled at 50% to 75%`."""
        if not self.plateaus:
            return "none stalled"
        levels = dict.fromkeys([percent(min(self.plateaus)), percent(max(self.plateaus))])
        return f"{len(self.plateaus):,} stalled at {' to '.join(levels)}"

    @property
    def message(self) -> str:
        if self.succeeded:
            return f"learned {self.name} in {counted(self.epochs, 'epoch')}"
        return self.error().message

    def error(self) -> CircuitError:
        """For a task that did not succeed."""
        cause = (
            f"could not learn {self.name} in {counted(self.attempts, 'attempt')} ({self.plateau_summary}): "
            f"the best got {percent(self.accuracy)} of the rows right after {counted(self.epochs, 'epoch')}"
        )
        return self.reason or TrainingFailed(cause, self.task.place, self._advice())

    def _advice(self) -> str:
        if self.settings.init == "zeros" and not self.task.is_one_gate:
            return "Hidden gates that start from zeros stay alike. Use 'init: random'."
        if self.largest_error < 0.5:
            return "It is right only with values between 0 and 1. Add hidden gates, or allow more epochs."
        if self.task.is_one_gate or not self.plateaus:
            return "Allow more epochs, or try another learning_rate."
        return "Add hidden gates, allow more restarts, or try another learning_rate."


@dataclass(frozen=True, eq=False, repr=False)
class TrainingResult:
    """Truthy when it succeeded. After a failure, `circuit` has the best weights that were found.

    `epochs`, `loss`, `accuracy` and `largest_error` are the worst of any task.
    """

    circuit: Circuit
    tasks: tuple[TaskResult, ...]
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
        return max(task.epochs for task in self.tasks)

    @property
    def loss(self) -> float:
        return max(task.loss for task in self.tasks)

    @property
    def accuracy(self) -> float:
        return min(task.accuracy for task in self.tasks)

    @property
    def largest_error(self) -> float:
        return max(task.largest_error for task in self.tasks)

    @property
    def restarts(self) -> int:
        return sum(task.restarts for task in self.tasks)

    @property
    def plateaus(self) -> tuple[float, ...]:
        return tuple(stall for task in self.tasks for stall in task.plateaus)

    @property
    def message(self) -> str:
        """What was learned, or the first reason for failure and a way out."""
        if self.error:
            return self.error.message
        if not self.succeeded:
            return f"the trained gates met their targets, but the circuit's check is {self.verdict}"
        return "; ".join(task.message for task in self.tasks)

    @property
    def error(self) -> CircuitError | None:
        """What loading raises if a task did not succeed."""
        if self._failure is None:
            return None
        error = self._failure.error()
        left = [f"Left untrained: {listing(self.untrained_gates)}."] if self.untrained_gates else []
        return type(error)(error.cause, error.place, error.hint, [*error.details, *left])

    @property
    def untrained_gates(self) -> tuple[str, ...]:
        """The gates whose turn never came, since a taught gate failed. Their weights are all zero."""
        trained = {name for task in self.tasks for name in task.perceptrons}
        return tuple(learner.gate for learner in learners_of(self.circuit) if learner.gate not in trained)

    @property
    def place(self) -> Place:
        """The definition that `message` is about."""
        if self._failure:
            return self._failure.task.place
        return self.circuit.place() if self.verdict is None else self.verdict.place

    @property
    def _failure(self) -> TaskResult | None:
        failures = (task for task in self.tasks if not task.succeeded)
        return min(failures, key=lambda task: task.status == "undecided", default=None)

    @cached_property
    def smooth_gates(self) -> frozenset[str]:
        """The gates whose smooth values training passed on. A taught gate fed a later task as a hard step."""
        joint = [each.task for each in self.tasks if not each.task.is_one_gate]
        fed = {gate.name for task in joint for gate in task.circuit.gates}
        return frozenset(
            name
            for each in self.tasks
            for name in each.neurons
            if not (each.task.is_one_gate and name in fed)
        )

    @cached_property
    def network(self) -> Network:
        """The smooth network that was trained. Hand-set gates that no learner feeds are steep sigmoids.

        A circuit with state is compiled to sigmoids instead, since a smooth error would grow over time.
        """
        from circuitnn.compiler.pipeline import compile_circuit
        from circuitnn.learn.networks import smooth_network

        if self.circuit.is_clocked:
            return compile_circuit(self.circuit, "sigmoid")
        neurons = {
            name: neuron
            for each in self.tasks
            for name, neuron in each.neurons.items()
            if each.settings.optimizer != "perceptron" and name in self.smooth_gates
        }
        learners = {name: kind for each in self.tasks for name, kind in each.task.learners.items()}
        return smooth_network(self.circuit, neurons, learners)

    @cached_property
    def history(self) -> Sequence[Frame]:
        """At most 120 frames of all tasks side by side, with their mean loss and their worst accuracy."""
        return spaced_by_change(side_by_side([task.history for task in self.tasks]))


def percent(share: float) -> str:
    """Rounded down, so that only all of something is 100%."""
    return f"{int(1000 * share + 1e-9) / 10:g}%"
