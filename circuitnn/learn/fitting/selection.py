"""Tries candidates against held-out rows, smallest first, and keeps the best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from circuitnn.learn.fitting.adders import ADDER
from circuitnn.learn.fitting.boosting import BOOSTED_TREES
from circuitnn.learn.fitting.layered import layered
from circuitnn.learn.fitting.problem import Candidate, Checkpoint, Fit, Integers, LabelProblem, Mask, Rows
from circuitnn.learn.fitting.sums import CONSTANT, COUNT, PARITY, PERCEPTRON
from circuitnn.learn.fitting.trees import COMBINING_TREE, ORDERED_TREE, TREE
from circuitnn.logic.netlist import Netlist
from circuitnn.simulate.simulator import Simulator

# One row in so many is held out, up to about the most.
_FOLDS, _MOST_HELD_OUT = 5, 2000
# Candidates are fitted again with other rows held out, until about this many have been.
_ENOUGH_HELD_OUT = 400
# With fewer rows than this, none can be spared.
_FEWEST_ROWS = 30
# The winner is fitted again on all rows, unless it has seen this share of them already.
_NEARLY_ALL = 0.95
# A larger circuit must be better by so many standard errors of the difference.
_STANDARD_ERRORS = 0.5
# A candidate that fits every row ends the search if it had this accuracy on those that it had not seen.
_CONVINCING = 0.99
# The largest networks are tried only on at least this many rows.
_MANY_ROWS = 2000


class Trial(NamedTuple):
    """One candidate, as the simulator measured it. `held_out_accuracy` is None if no rows were held out."""

    name: str
    gates: int
    accuracy: float
    held_out_accuracy: float | None
    history: Sequence[Checkpoint]
    is_kept: bool = False

    @property
    def merit(self) -> float:
        """The accuracy that it was judged by."""
        return self.accuracy if self.held_out_accuracy is None else self.held_out_accuracy


class Selection(NamedTuple):
    netlist: Netlist
    trials: list[Trial]
    held_out_rows: int


class _Entry(NamedTuple):
    """`right` has a value for each row that candidates are judged on."""

    candidate: Candidate
    fit: Fit
    trial: Trial
    right: Mask

    def beats(self, other: _Entry) -> bool:
        lead = int(self.right.sum()) - int(other.right.sum())
        if self.trial.gates < other.trial.gates:
            return lead >= 0
        return lead > _STANDARD_ERRORS * math.sqrt((self.right != other.right).sum())


def select(problem: LabelProblem, hidden: Sequence[int] | None) -> Selection:
    """`hidden` names the only shape to try."""
    folds = held_out_folds(problem.rows, problem.rng())[: None if hidden is None else 1]
    entries: list[_Entry] = []
    for candidate in _candidates(problem, hidden):
        if (entry := _tried(candidate, problem, folds)) is None:
            continue
        entries.append(entry)
        is_convincing = candidate.is_exact and entry.trial.merit >= _CONVINCING
        if is_convincing and (exact := _fit(candidate, problem, " on all rows")):
            return _selection(exact, entries, entry, folds)
        if entry.right.all():
            break
    best = entries[0]
    for entry in entries:
        best = entry if entry.beats(best) else best
    fit = best.fit
    if needs_refit(folds):
        fit = _fit(best.candidate, replace(problem, rounds=fit.rounds), " on all rows") or fit
    return _selection(fit, entries, best, folds)


def _selection(fit: Fit, entries: list[_Entry], best: _Entry, folds: Sequence[Mask]) -> Selection:
    trials = [entry.trial._replace(is_kept=entry is best) for entry in entries]
    return Selection(fit.netlist, trials, int(np.sum(folds)))


def _candidates(problem: LabelProblem, hidden: Sequence[int] | None) -> Iterator[Candidate]:
    if problem.class_count == 1:
        yield CONSTANT
    elif hidden is not None:
        yield layered(*hidden, is_thorough=True)
    else:
        yield from (CONSTANT, ADDER, PERCEPTRON, PARITY, COUNT, layered(), TREE, layered(16))
        yield from (layered(64), COMBINING_TREE, ORDERED_TREE)
        if len(problem.rows.bits) >= _MANY_ROWS:
            yield from (layered(64, 32), layered(256))
        yield BOOSTED_TREES


def _tried(candidate: Candidate, problem: LabelProblem, folds: Sequence[Mask]) -> _Entry | None:
    """The entry has the fit of the first fold. With no folds, it is judged on the rows that it has seen."""
    fits, seen, unseen = [], [], []
    for held in folds or [np.zeros(len(problem.rows.bits), bool)]:
        if (fit := _fit(candidate, problem.split(held) if folds else problem)) is None:
            return None
        right = _is_right(fit.netlist, problem)
        fits.append(fit)
        seen.append(right[~held])
        unseen.append(right[held])
    judged = np.concatenate(unseen if folds else seen)
    gates, accuracy = len(fits[0].netlist.cone()), float(np.concatenate(seen).mean())
    trial = Trial(candidate.name, gates, accuracy, float(judged.mean()) if folds else None, fits[0].history)
    return _Entry(candidate, fits[0], trial, judged)


def _fit(candidate: Candidate, problem: LabelProblem, remark: str = "") -> Fit | None:
    def progress(detail: str, finished: float | None) -> None:
        problem.progress(f"fitting {candidate.name}{remark}{detail}", finished)

    progress("", None)
    return candidate.fit(replace(problem, progress=progress))


def held_out_folds(rows: Rows, rng: np.random.Generator) -> list[Mask]:
    """Disjoint sets of rows, each with the same share of every class.

    There are none for a few rows, or for rows that hold every input, where no unseen one is left.
    """
    count, width = rows.bits.shape
    if count < _FEWEST_ROWS or (count >> width and len(np.unique(_numbers(rows))) == 1 << width):
        return []
    ranks = np.lexsort((rng.random(count), *rows.wanted.reshape(count, -1).T)).argsort()
    spacing = max(_FOLDS, count // _MOST_HELD_OUT)
    wanted = min(max(round(_ENOUGH_HELD_OUT * spacing / count), 1), _FOLDS)
    return [ranks % spacing == fold for fold in range(wanted)]


def _numbers(rows: Rows) -> Integers:
    return np.asarray(rows.bits @ (1 << np.arange(rows.bits.shape[1])))


def needs_refit(folds: Sequence[Mask]) -> bool:
    return bool(folds) and bool(folds[0].mean() > 1 - _NEARLY_ALL)


def _is_right(netlist: Netlist, problem: LabelProblem) -> Mask:
    """For each row, whether the simulator gives its class."""
    given = Simulator(netlist.numbered_circuit()).run(problem.rows.bits)
    return np.asarray((given == problem.class_bits[problem.rows.wanted]).all(axis=1))
