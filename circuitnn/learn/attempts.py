"""Learns one lesson: batches of attempts run until one is proved, or all have stalled."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.descent import Descent, start_descent
from circuitnn.learn.examples import LISTED_INPUTS, Examples
from circuitnn.learn.history import Snapshots, finite
from circuitnn.learn.lessons import Lesson, with_perceptrons
from circuitnn.learn.objective import Objective, Scores
from circuitnn.learn.obstacles import find_obstacle
from circuitnn.learn.results import LessonResult
from circuitnn.learn.settings import settings_for
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.learn.stalls import StallWatch
from circuitnn.model.activations import Reals
from circuitnn.model.deadline import check_deadline
from circuitnn.model.errors import Undecided, listing
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.progress import Progress
from circuitnn.model.training import Training

# Without a target loss, training goes on until every smooth output is this close to its bit.
_CLOSE_ENOUGH = 0.05
# Up to this many values in a pass, more attempts side by side cost little more time.
_BATCH_VALUES = 1 << 15
_MOST_SIDE_BY_SIDE = 32
_DEFAULT_BATCHES = 8
# A wide table that is not fitted within this many gradient steps seldom is later, so no restart begins
# after them unless the user set `restarts`.
_WIDE_TABLE_STEPS = 20_000
_PLACES = (2, 3, 5, 8, 12)
# Most gates are right by this epoch, so they are spared the search for an obstacle.
_FIRST_DIAGNOSIS = 50


class _Checkpoint(NamedTuple):
    """One attempt's parameters after some epoch, with their scores."""

    parameters: Reals
    loss: float
    largest_error: float
    accuracy: float

    @classmethod
    def of(cls, parameters: Reals, scores: Scores, lane: int) -> "_Checkpoint":
        figures = (float(score[lane]) for score in (scores.loss, scores.largest_error, scores.accuracy))
        return cls(finite(parameters[lane]), *figures)

    @property
    def merit(self) -> tuple[float, float]:
        return self.accuracy, -self.loss


class _Attempt(NamedTuple):
    """The best of a batch. `proved` holds its exact weights, if they are right."""

    proved: Mapping[str, Perceptron] | None
    epochs: int
    best: _Checkpoint
    snapshots: Snapshots


def learn(lesson: Lesson, training: Training, rng: np.random.Generator, progress: Progress) -> LessonResult:
    # An attempt that diverges is just one that fails.
    with np.errstate(over="ignore", invalid="ignore"):
        return _Search(lesson, training, rng, progress).run()


class _Search:
    def __init__(
        self, lesson: Lesson, training: Training, rng: np.random.Generator, progress: Progress
    ) -> None:
        self._lesson = lesson
        self._rng = rng
        self._progress = progress
        self._examples = Examples(lesson, rng, progress)
        self._settings = settings_for(lesson, training, len(self._examples.rows))
        self._epochs_given = training.epochs is not None
        self._smooth = SmoothCircuit(lesson, centred=self._settings.optimizer == "adam")
        self._objective = Objective(self._smooth, self._examples, self._settings.loss)
        self._attempts = 0
        self._stalls: list[float] = []
        self._obstacle: str | None = None
        self._undecided: Undecided | None = None
        self._diagnosed_rows = 0
        self._steps = 0

    def run(self) -> LessonResult:
        rows = min(self._objective.row_count, self._settings.batch_size or self._objective.row_count)
        values = (
            self._smooth.signal_count * max(rows, self._objective.row_count // 16)
            + self._smooth.parameter_count
        )
        width = 1 if self._lesson.is_one_gate else min(max(1, _BATCH_VALUES // values), _MOST_SIDE_BY_SIDE)
        restarts = self._settings.restarts
        allowed = width * _DEFAULT_BATCHES if restarts is None else restarts + 1
        # With no restart to make way for, a stalled attempt keeps all the epochs that the user gave it.
        may_give_up = not self._lesson.is_one_gate and not (self._epochs_given and allowed <= width)
        is_wide_table = self._lesson.table is not None and self._lesson.circuit.inputs.width > LISTED_INPUTS
        most_steps = _WIDE_TABLE_STEPS if is_wide_table and restarts is None else inf
        best = self._run_batch(min(width, allowed), may_give_up)
        while not (best.proved or self._is_stopped) and self._attempts < allowed and self._steps < most_steps:
            latest = self._run_batch(min(width, allowed - self._attempts), may_give_up)
            best = max(best, latest, key=lambda each: (each.proved is not None, each.best.merit))
        return self._result(best)

    @property
    def _is_stopped(self) -> bool:
        return bool(self._obstacle or self._undecided)

    def _run_batch(self, count: int, may_give_up: bool) -> _Attempt:
        descent, snapshots = self._start(count), Snapshots()
        watch = StallWatch(self._settings, count, self._objective.row_count, 0)
        next_diagnosis = _FIRST_DIAGNOSIS
        # Samples are put to the test as soon as they are right. Once that passes, only polish is left.
        is_polishing = self._examples.is_complete
        # Accuracy does not rise steadily, so a failure keeps the best weights seen: the pocket algorithm.
        pocket = None
        for epoch in self._checkpoints(descent, snapshots):
            scores = self._objective.scores(descent.parameters)
            stalled = watch.stalled(epoch, scores)
            right = (scores.accuracy == 1) & np.isfinite(scores.loss) & ~self._examples.contradictions.any()
            spent = (stalled & may_give_up) | (epoch == self._settings.epochs)
            ready = right & (spent | self._is_close(scores))
            lane = int(np.lexsort((scores.loss, -scores.accuracy, ~ready))[0])
            proved = None
            if ready[lane] or (right[lane] and not is_polishing):
                proved = self._proved(descent.parameters[lane])
                is_polishing = self._examples.is_complete or proved is not None
            if len(self._examples.rows) > self._objective.row_count:
                self._objective = Objective(self._smooth, self._examples, self._settings.loss)
                watch = StallWatch(self._settings, count, self._objective.row_count, epoch)
                scores, pocket = self._objective.scores(descent.parameters), None
                continue
            if pocket is None or (scores.accuracy[lane], -scores.loss[lane]) > pocket.merit:
                pocket = _Checkpoint.of(descent.parameters, scores, lane)
            if not right.any() and (epoch >= next_diagnosis or spent.all()):
                next_diagnosis = 4 * epoch
                self._diagnose()
            if (proved and ready[lane]) or self._is_stopped or spent.all():
                break
            descent.close_gap(scores)
        self._stalls += scores.accuracy[stalled & ~right].tolist()
        snapshots.close(epoch, descent.parameters, lane)
        if proved or self._undecided or pocket is None:
            pocket = _Checkpoint.of(descent.parameters, scores, lane)
        return _Attempt(proved, epoch, pocket, snapshots)

    def _start(self, count: int) -> Descent:
        self._attempts += count
        if self._settings.init == "zeros":
            parameters: Reals = np.zeros((count, self._smooth.parameter_count))
        else:
            parameters = self._smooth.random_parameters(count, self._rng)
        return start_descent(parameters, self._settings, self._lesson.is_one_gate, self._rng)

    def _checkpoints(self, descent: Descent, snapshots: Snapshots) -> Iterator[int]:
        """Trains, and pauses at some epochs. Scoring costs about an epoch, so they grow rarer."""
        last = self._settings.epochs
        restarted = self._attempts - len(descent.parameters)
        activity = f"training {listing(self._lesson.circuit.drivers, 3)}"
        activity += f", from attempt {restarted + 1}" if restarted else ""
        pause = gap = 1 if self._lesson.is_one_gate else 6
        snapshots.offer(0, descent.parameters)
        for epoch in range(1, last + 1):
            check_deadline()
            descent.run_epoch(self._objective)
            self._steps += ceil(self._objective.row_count / (self._settings.batch_size or inf)) or 1
            snapshots.offer(epoch, descent.parameters)
            if epoch in (pause, last):
                pause += gap + epoch // 128
                self._progress(activity, epoch / last)
                yield epoch

    def _is_close(self, scores: Scores) -> NDArray[np.bool_]:
        if self._settings.target_loss is not None:
            return scores.loss <= self._settings.target_loss
        if self._settings.optimizer == "perceptron":
            return scores.loss <= 0
        return scores.largest_error <= _CLOSE_ENOUGH

    def _proved(self, parameters: Reals) -> Mapping[str, Perceptron] | None:
        """The shortest weights that fit the examples, if they are right everywhere else too."""
        perceptrons, accuracy = self._rounded(parameters, 1)
        try:
            if accuracy < 1 or self._examples.refute(with_perceptrons(self._lesson.circuit, perceptrons)):
                return None
        except Undecided as error:
            self._undecided = error
            return None
        return perceptrons

    def _rounded(self, parameters: Reals, wanted: float) -> tuple[Mapping[str, Perceptron], float]:
        """The shortest exact weights that keep the accuracy that is wanted, or else the most accurate."""
        neurons, tried = self._smooth.neurons(parameters), []
        for places in _PLACES:
            perceptrons = {name: neurons[name].rounded(places) for name in self._lesson.learners}
            accuracy = self._examples.accuracy(with_perceptrons(self._lesson.circuit, perceptrons))
            tried.append((perceptrons, accuracy))
            if accuracy >= wanted:
                break
        return max(tried, key=lambda each: each[1])

    def _diagnose(self) -> None:
        if self._diagnosed_rows < len(self._examples.rows):
            self._diagnosed_rows = len(self._examples.rows)
            self._obstacle = find_obstacle(self._lesson, self._examples)

    def _result(self, attempt: _Attempt) -> LessonResult:
        is_hard, best = self._settings.optimizer == "perceptron", attempt.best
        perceptrons, accuracy = (
            (attempt.proved, 1.0) if attempt.proved else self._rounded(best.parameters, best.accuracy)
        )
        return LessonResult(
            self._lesson,
            self._settings,
            status="proved" if attempt.proved else "undecided" if self._undecided else "failed",
            perceptrons=perceptrons,
            neurons=self._smooth.neurons(best.parameters),
            epochs=attempt.epochs,
            loss=best.loss,
            accuracy=accuracy,
            largest_error=float(accuracy < 1) if is_hard else best.largest_error,
            attempts=self._attempts,
            stalls=tuple(self._stalls),
            examples=self._examples,
            obstacle=f"{self._undecided.cause}\n  {self._undecided.hint}"
            if self._undecided
            else self._obstacle,
            replay=partial(attempt.snapshots.frames, self._objective, tuple(self._lesson.learners)),
        )
