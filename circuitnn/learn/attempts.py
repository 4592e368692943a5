"""Learns one lesson: batches of attempts run until one is proved, or all have stalled."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.descent import Descent, Objective, RowByRowDescent, Scores
from circuitnn.learn.examples import Examples
from circuitnn.learn.history import Snapshots
from circuitnn.learn.lessons import Lesson, with_perceptrons
from circuitnn.learn.obstacles import find_obstacle
from circuitnn.learn.results import LessonResult
from circuitnn.learn.settings import Settings
from circuitnn.learn.smooth import SmoothCircuit
from circuitnn.learn.stalls import StallWatch
from circuitnn.model.activations import Reals
from circuitnn.model.errors import listing
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.progress import Progress

# Without a target loss, training goes on until every smooth output is this close to its bit.
_CLOSE_ENOUGH = 0.05
# Up to this many values in a pass, more attempts side by side cost little more time.
_BATCH_VALUES = 1 << 15
_MOST_SIDE_BY_SIDE = 32
_DEFAULT_BATCHES = 8
_HARDENING_STEP = 0.1
_PLACES = (2, 3, 5, 8, 12)
_FIRST_DIAGNOSIS = 50


class _Attempt(NamedTuple):
    """The best of a batch, when the batch ended. `perceptrons` is set if they are proved."""

    lane: int
    epoch: int
    scores: Scores
    snapshots: Snapshots
    perceptrons: Mapping[str, Perceptron] | None

    @property
    def merit(self) -> tuple[bool, float, float]:
        return self.perceptrons is not None, self.scores.accuracy[self.lane], -self.scores.loss[self.lane]


def learn(lesson: Lesson, settings: Settings, rng: np.random.Generator, progress: Progress) -> LessonResult:
    # An attempt that diverges is just one that fails.
    with np.errstate(over="ignore", invalid="ignore"):
        return _Search(lesson, settings, rng, progress).run()


class _Search:
    def __init__(
        self, lesson: Lesson, settings: Settings, rng: np.random.Generator, progress: Progress
    ) -> None:
        self._lesson = lesson
        self._settings = settings
        self._rng = rng
        self._progress = progress
        self._examples = Examples(lesson, rng)
        self._smooth = SmoothCircuit(lesson, centred=settings.optimizer == "adam")
        self._objective = Objective(self._smooth, self._examples, settings.loss)
        self._attempts = 0
        self._stalls: list[float] = []
        self._obstacle: str | None = None
        self._diagnosed_rows = 0

    def run(self) -> LessonResult:
        values = self._smooth.signal_count * self._objective.row_count + self._smooth.parameter_count
        width = 1 if self._lesson.is_one_gate else min(max(1, _BATCH_VALUES // values), _MOST_SIDE_BY_SIDE)
        restarts = self._settings.restarts
        allowed = width * _DEFAULT_BATCHES if restarts is None else restarts + 1
        best = self._run_batch(min(width, allowed), allowed)
        while best.perceptrons is None and self._obstacle is None and self._attempts < allowed:
            latest = self._run_batch(min(width, allowed - self._attempts), allowed)
            best = max(best, latest, key=lambda attempt: attempt.merit)
        return self._result(best)

    def _run_batch(self, count: int, allowed: int) -> _Attempt:
        settings, first = self._settings, self._attempts + 1
        self._attempts += count
        activity = f"training {listing(self._lesson.circuit.drivers, 3)}" + f", from attempt {first}" * (
            first > 1
        )
        # The only attempts that the user allows get all the epochs that the user allows.
        may_give_up = not self._lesson.is_one_gate and not (settings.has_epochs and count == allowed)
        descent, snapshots = self._start(count), Snapshots()
        watch = StallWatch(settings, count, self._objective.row_count, 0)
        epoch, diagnosis = 0, _FIRST_DIAGNOSIS
        snapshots.offer(0, descent.parameters)
        while True:
            # Scoring costs as much as an epoch, so it is done ever more rarely.
            stride = (1 if self._lesson.is_one_gate else 4) + epoch // 128
            for epoch in range(epoch + 1, min(epoch + stride, settings.epochs) + 1):  # noqa: B020
                descent.run_epoch(self._objective)
                snapshots.offer(epoch, descent.parameters)
            self._progress(activity, epoch / max(1, settings.epochs))
            scores = self._objective.scores(descent.parameters)
            stalled = watch.stalled(epoch, scores)
            right = (scores.accuracy == 1) & np.isfinite(scores.loss)
            spent = (stalled & may_give_up) | (epoch >= settings.epochs)
            ready = right & (spent | self._is_close(scores))
            lane = int(np.lexsort((scores.loss, -scores.accuracy, ~ready))[0])
            proved = self._proved(descent.parameters[lane]) if ready[lane] else None
            if len(self._examples.rows) > self._objective.row_count:
                self._objective = Objective(self._smooth, self._examples, settings.loss)
                watch = StallWatch(settings, count, self._objective.row_count, epoch)
                scores, spent = self._objective.scores(descent.parameters), np.array(epoch >= settings.epochs)
            if not right.any() and (epoch >= diagnosis or spent.all()):
                diagnosis *= 4
                self._diagnose()
            if proved or self._obstacle or spent.all():
                self._stalls += scores.accuracy[stalled & ~right].tolist()
                snapshots.close(epoch, descent.parameters, lane)
                return _Attempt(lane, epoch, scores, snapshots, proved)
            _harden(descent, (scores.largest_error < 0.5) & ~right)

    def _start(self, count: int) -> Descent:
        if self._settings.init == "zeros":
            parameters: Reals = np.zeros((count, self._smooth.parameter_count))
        else:
            parameters = self._smooth.random_parameters(count, self._rng)
        by_row = self._lesson.is_one_gate and RowByRowDescent.suits(self._smooth, self._settings)
        return (RowByRowDescent if by_row else Descent)(parameters, self._settings, self._rng)

    def _is_close(self, scores: Scores) -> NDArray[np.bool_]:
        if self._settings.target_loss is not None:
            return scores.loss <= self._settings.target_loss
        if self._settings.optimizer == "perceptron":
            return scores.loss <= 0
        return scores.largest_error <= _CLOSE_ENOUGH

    def _proved(self, parameters: Reals) -> Mapping[str, Perceptron] | None:
        """The shortest weights that fit the examples, if they are right everywhere else too."""
        for places in _PLACES:
            perceptrons = self._rounded(parameters, places)
            candidate = with_perceptrons(self._lesson.circuit, perceptrons)
            if self._examples.fit(candidate):
                return None if self._examples.refute(candidate) else perceptrons
        return None

    def _rounded(self, parameters: Reals, places: int) -> Mapping[str, Perceptron]:
        neurons = self._smooth.neurons(parameters)
        return {name: neurons[name].rounded(places) for name in self._lesson.learners}

    def _diagnose(self) -> None:
        if self._diagnosed_rows < len(self._examples.rows):
            self._diagnosed_rows = len(self._examples.rows)
            self._obstacle = find_obstacle(self._lesson, self._examples)

    def _result(self, best: _Attempt) -> LessonResult:
        parameters = best.snapshots.last
        return LessonResult(
            self._lesson,
            self._settings,
            succeeded=best.perceptrons is not None,
            perceptrons=best.perceptrons or self._rounded(parameters, _PLACES[0]),
            neurons=self._smooth.neurons(parameters),
            epochs=best.epoch,
            loss=float(best.scores.loss[best.lane]),
            accuracy=float(best.scores.accuracy[best.lane]),
            largest_error=float(best.scores.largest_error[best.lane]),
            attempts=self._attempts,
            stalls=tuple(self._stalls),
            examples=self._examples,
            obstacle=self._obstacle,
            replay=partial(best.snapshots.frames, self._objective, tuple(self._lesson.learners)),
        )


def _harden(descent: Descent, leaning: NDArray[np.bool_]) -> None:
    """Attempts that are right only when smooth lean on values between 0 and 1. Wean them off those."""
    if descent.hardness is None and leaning.any():
        descent.hardness = np.zeros((len(leaning), 1, 1))
    if descent.hardness is not None:
        begun = leaning[:, None, None] | (descent.hardness > 0)
        descent.hardness = np.minimum(descent.hardness + _HARDENING_STEP * begun, 1)
