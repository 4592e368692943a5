"""The methods for one row, in order: count if that is cheap; else bounds, and then searches in turn."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from circuitnn.model.deadline import Deadline, OutOfTime, check_deadline
from circuitnn.model.ports import Bits
from circuitnn.model.progress import Progress
from circuitnn.prove.robustness.bounds import FlipSolver, near
from circuitnn.prove.robustness.flips import Flips, Neighbourhood
from circuitnn.prove.robustness.search import search
from circuitnn.prove.robustness.simulation import SimulatedCircuit, SimulatedModel
from circuitnn.prove.timer import TurnTimer

# Neighbours are counted up to this many operations of the engine for a row, which is a few seconds' work.
_MOST_COUNTED_WORK = 1 << 40
_FIRST_TURN_SECONDS = 0.05
_SAT_SECONDS_A_WEIGHT = 5e-5
# While enumeration is on course to finish in time, it gets this many times as long as each other method.
_ENUMERATION_SHARE = 8


class Finding(NamedTuple):
    """Undecided when there is neither a counterexample nor a count."""

    method: str
    # The positions of a counterexample's flips.
    flipped: tuple[int, ...] = ()
    # On how many neighbours the output changes, if that is known.
    changed: int | None = None


def examine(
    subject: SimulatedModel,
    row: Bits,
    outputs: list[int],
    sets: Neighbourhood,
    timeout: float,
    progress: Progress,
) -> Finding:
    if sets.size * subject.work <= _MOST_COUNTED_WORK:
        with Deadline(timeout).enforced():
            return _counted(subject, row, outputs, sets)
    timer, findings = TurnTimer(timeout), [Finding("none")]
    with suppress(OutOfTime):
        timer.supervise(lambda: findings.append(_take_turns(subject, row, outputs, sets, timer)), progress)
    return findings[-1]


def _counted(subject: SimulatedModel, row: Bits, outputs: list[int], sets: Neighbourhood) -> Finding:
    flipped, changed = list[int](), 0
    try:
        changes = subject.around(row, outputs, sets.most)
        for flips in sets:
            check_deadline()
            hits = changes(flips)
            changed += int(np.count_nonzero(hits))
            if changed and not flipped:
                flipped = flips.flipped(int(hits.argmax()))
    except OutOfTime:
        return Finding("enumeration", tuple(flipped))
    return Finding("enumeration", tuple(flipped), changed)


def _take_turns(
    subject: SimulatedModel, row: Bits, outputs: list[int], sets: Neighbourhood, timer: TurnTimer
) -> Finding:
    circuit = solver = None
    if isinstance(subject, SimulatedCircuit):
        circuit = near(subject.circuit, row.tolist(), sets.most)
        if circuit is None:
            return Finding("bounds", changed=0)
    enumeration, rng = _Enumeration(subject, row, outputs, sets, timer), np.random.default_rng(0)
    seconds = _FIRST_TURN_SECONDS
    while True:
        if finding := enumeration.run(seconds):
            return finding
        timer.begin_turn("searching at random", seconds)
        while timer.running():
            if flipped := search(subject, row, outputs, sets.most, rng):
                return Finding("search", tuple(flipped))
        # Setting SAT up for a network takes seconds, so it waits until the other methods have had as long.
        if circuit and timer.elapsed > _SAT_SECONDS_A_WEIGHT * sum(
            len(gate.inputs) for gate in circuit.gates
        ):
            solver = solver or FlipSolver(circuit, row.tolist(), outputs, sets.most, timer)
            timer.begin_turn("asking SAT", seconds)
            if (answer := solver.solve()) is not None:
                return Finding("SAT", tuple(answer), None if answer else 0)
        seconds *= 2


class _Enumeration:
    """It stops at the first counterexample, and can go on where its last turn ended."""

    def __init__(
        self, subject: SimulatedModel, row: Bits, outputs: list[int], sets: Neighbourhood, timer: TurnTimer
    ) -> None:
        self._changes, self._timer = subject.around(row, outputs, sets.most), timer
        self._blocks: Iterator[Flips] = iter(sets)
        self._left = sets.size
        self._sets_a_second = 0.0

    def run(self, seconds: float) -> Finding | None:
        timer = self._timer
        is_on_course = self._sets_a_second and self._left < self._sets_a_second * timer.remaining
        timer.begin_turn("trying every set of flips", seconds * (_ENUMERATION_SHARE if is_on_course else 1))
        began, left_before = timer.elapsed, self._left
        for flips in self._blocks:
            if (hits := self._changes(flips)).any():
                return Finding("enumeration", tuple(flips.flipped(int(hits.argmax()))))
            self._left -= len(flips)
            if self._left and not timer.running():
                self._sets_a_second = (left_before - self._left) / (timer.elapsed - began)
                return None
        return Finding("enumeration", changed=0)
