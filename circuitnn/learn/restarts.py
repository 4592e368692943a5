"""Learns one task with random restarts: batches of attempts run until one is proved, or all have stalled."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.descent import Descent, start_descent
from circuitnn.learn.examples import LISTED_INPUTS, Examples
from circuitnn.learn.history import Snapshots, finite
from circuitnn.learn.infeasibility import find_infeasibility
from circuitnn.learn.objective import Metrics, Objective
from circuitnn.learn.plateaus import PlateauDetector
from circuitnn.learn.results import TaskResult
from circuitnn.learn.settings import settings_for
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.learn.tasks import Task, with_perceptrons
from circuitnn.model.activations import Reals
from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import CircuitError, Undecided, listing
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training

# Without a target loss, training goes on until every smooth output is this close to its bit.
_CLOSE_ENOUGH = 0.05
# Attempts share a batch until a forward pass has this many values. Below that, more cost little time.
_BATCH_VALUES = 1 << 15
_MOST_SIDE_BY_SIDE = 32
_DEFAULT_BATCHES = 8
# A wide table that is not fitted within this many gradient steps seldom is later, so no restart begins
# after them unless the user set `restarts`.
_WIDE_TABLE_STEPS = 20_000
# The decimal places that weights are rounded to, until they keep their accuracy.
_PLACES = (2, 3, 5, 8, 12)
# The search for a proof that no weights exist begins at this epoch, by which most gates have been learned.
_FIRST_DIAGNOSIS = 50


class _Checkpoint(NamedTuple):
    """One attempt's metrics and parameters after some epoch."""

    loss: float
    largest_error: float
    accuracy: float
    parameters: Reals


class _BestAttempt(NamedTuple):
    """The best attempt of a batch. `proved` holds its exact weights, if they are right."""

    proved: Mapping[str, Perceptron] | None
    epochs: int
    best: _Checkpoint
    snapshots: Snapshots


def _merit(checkpoint: _Checkpoint) -> tuple[float, float]:
    return checkpoint.accuracy, -checkpoint.loss


def learn(task: Task, training: Training, rng: np.random.Generator, progress: Progress) -> TaskResult:
    # An attempt that diverges is just one that fails.
    with np.errstate(over="ignore", invalid="ignore"):
        return _Restarts(task, training, rng, progress).run()


class _Restarts:
    def __init__(self, task: Task, training: Training, rng: np.random.Generator, progress: Progress) -> None:
        self._task = task
        self._rng = rng
        self._progress = progress
        self._examples = Examples(task, rng, progress)
        self._settings = settings_for(task, training, len(self._examples.rows))
        self._epochs_given = training.epochs is not None
        self._smooth = SmoothCircuit(task, centred=self._settings.optimizer == "adam")
        self._objective = Objective(self._smooth, self._examples, self._settings.loss)
        self._attempts = 0
        self._plateaus: list[float] = []
        # Why training has to stop without success, once that is known.
        self._reason: CircuitError | None = None
        self._diagnosed_rows = 0
        self._steps = 0

    @property
    def _batch_size(self) -> int:
        return min(self._objective.row_count, self._settings.batch_size or self._objective.row_count)

    @property
    def _undecided(self) -> bool:
        return isinstance(self._reason, Undecided)

    def run(self) -> TaskResult:
        rows = max(self._batch_size, self._objective.row_count // 16)
        values = self._smooth.signal_count * rows + self._smooth.parameter_count
        width = 1 if self._task.is_one_gate else min(max(1, _BATCH_VALUES // values), _MOST_SIDE_BY_SIDE)
        restarts = self._settings.restarts
        allowed = width * _DEFAULT_BATCHES if restarts is None else restarts + 1
        # With no restart to make way for, a stalled attempt keeps all the epochs that the user gave it.
        may_give_up = not self._task.is_one_gate and not (self._epochs_given and allowed <= width)
        is_wide_table = self._task.table is not None and self._task.circuit.inputs.width > LISTED_INPUTS
        most_steps = _WIDE_TABLE_STEPS if is_wide_table and restarts is None else inf
        best = self._run_batch(min(width, allowed), may_give_up)
        while not (best.proved or self._reason) and self._attempts < allowed and self._steps < most_steps:
            latest = self._run_batch(min(width, allowed - self._attempts), may_give_up)
            best = max(best, latest, key=lambda each: (each.proved is not None, _merit(each.best)))
        return self._result(best)

    def _run_batch(self, count: int, may_give_up: bool) -> _BestAttempt:
        descent, snapshots = self._start(count), Snapshots()
        plateau = PlateauDetector(self._settings, count, self._objective.row_count, 0)
        next_diagnosis = _FIRST_DIAGNOSIS
        # Weights that fit a sample go to the prover at once, since counterexamples may change the task.
        sample_suffices = self._examples.is_complete
        # Accuracy does not rise steadily, so a failure keeps the best weights seen: the pocket algorithm.
        pocket = None
        for epoch in self._checkpoints(descent, snapshots):
            metrics = self._objective.metrics(descent.parameters)
            stalled = plateau.stalled(epoch, metrics)
            right = (metrics.accuracy == 1) & np.isfinite(metrics.loss) & ~self._examples.contradictions.any()
            spent = (stalled & may_give_up) | (epoch == self._settings.epochs)
            ready = right & (spent | self._is_close(metrics))
            leader = int(np.lexsort((metrics.loss, -metrics.accuracy, ~ready))[0])
            proved = None
            if ready[leader] or (right[leader] and not sample_suffices):
                proved = self._proved(descent.parameters[leader])
                sample_suffices = self._examples.is_complete or proved is not None
            if has_grown := len(self._examples.rows) > self._objective.row_count:
                self._objective = Objective(self._smooth, self._examples, self._settings.loss)
                plateau = PlateauDetector(self._settings, count, self._objective.row_count, epoch)
                metrics, pocket = self._objective.metrics(descent.parameters), None
            loss, largest_error, accuracy, *_ = (float(metric[leader]) for metric in metrics)
            latest = _Checkpoint(loss, largest_error, accuracy, descent.parameters[leader])
            if has_grown:
                continue
            pocket = max(pocket or latest, latest, key=_merit)
            if not right.any() and (epoch >= next_diagnosis or spent.all()):
                next_diagnosis = 4 * epoch
                self._diagnose()
            if (proved and ready[leader]) or self._reason or spent.all():
                break
            descent.harden(metrics)
        self._plateaus += metrics.accuracy[stalled & ~right].tolist()
        snapshots.close(epoch, descent.parameters, leader)
        return _BestAttempt(
            proved, epoch, latest if proved or self._undecided else pocket or latest, snapshots
        )

    def _start(self, count: int) -> Descent:
        self._attempts += count
        if self._settings.init == "zeros":
            parameters: Reals = np.zeros((count, self._smooth.parameter_count))
        else:
            parameters = self._smooth.random_parameters(count, self._rng)
        return start_descent(parameters, self._settings, self._task.is_one_gate, self._rng)

    def _checkpoints(self, descent: Descent, snapshots: Snapshots) -> Iterator[int]:
        """Trains, and yields the epochs at which to measure. Measuring is costly, so they grow rarer."""
        last = self._settings.epochs
        restarted = self._attempts - len(descent.parameters)
        activity = f"training {listing(self._task.circuit.drivers, 3)}"
        activity += f", from attempt {restarted + 1}" if restarted else ""
        pause = gap = 1 if self._task.is_one_gate else 6
        snapshots.offer(0, descent.parameters)
        for epoch in range(1, last + 1):
            check_deadline()
            descent.run_epoch(self._objective)
            self._steps += ceil(self._objective.row_count / self._batch_size)
            snapshots.offer(epoch, descent.parameters)
            if epoch in (pause, last):
                pause += gap + epoch // 128
                self._progress(activity, epoch / last)
                yield epoch

    def _is_close(self, metrics: Metrics) -> NDArray[np.bool_]:
        if self._settings.target_loss is not None:
            return metrics.loss <= self._settings.target_loss
        if self._settings.optimizer == "perceptron":
            return metrics.loss <= 0
        return metrics.largest_error <= _CLOSE_ENOUGH

    def _proved(self, parameters: Reals) -> Mapping[str, Perceptron] | None:
        """The shortest weights that fit the examples, if they are right everywhere else too."""
        perceptrons, accuracy = self._rounded(parameters, 1)
        try:
            if accuracy < 1 or self._examples.refute(with_perceptrons(self._task.circuit, perceptrons)):
                return None
        except Undecided as error:
            self._reason = error.moved(self._task.place)
            return None
        return perceptrons

    def _rounded(self, parameters: Reals, wanted: float) -> tuple[Mapping[str, Perceptron], float]:
        """The shortest exact weights that keep the accuracy that is wanted, or else the most accurate."""
        neurons, tried = self._smooth.neurons(finite(parameters)), []
        for places in _PLACES:
            perceptrons = {name: neurons[name].rounded(places) for name in self._task.learners}
            accuracy = self._examples.accuracy(with_perceptrons(self._task.circuit, perceptrons))
            tried.append((perceptrons, accuracy))
            if accuracy >= wanted:
                break
        return max(tried, key=lambda each: each[1])

    def _diagnose(self) -> None:
        if self._diagnosed_rows < len(self._examples.rows):
            self._diagnosed_rows = len(self._examples.rows)
            self._reason = find_infeasibility(self._task, self._examples)

    def _result(self, batch: _BestAttempt) -> TaskResult:
        is_hard, best = self._settings.optimizer == "perceptron", batch.best
        perceptrons, accuracy = (
            (batch.proved, 1.0) if batch.proved else self._rounded(best.parameters, best.accuracy)
        )
        return TaskResult(
            self._task,
            self._settings,
            status="proved" if batch.proved else "undecided" if self._undecided else "failed",
            perceptrons=perceptrons,
            neurons=self._smooth.neurons(finite(best.parameters)),
            epochs=batch.epochs,
            loss=best.loss,
            accuracy=accuracy,
            largest_error=float(accuracy < 1) if is_hard else best.largest_error,
            attempts=self._attempts,
            plateaus=tuple(self._plateaus),
            examples=self._examples,
            reason=self._reason,
            replay=partial(batch.snapshots.frames, self._objective),
        )
