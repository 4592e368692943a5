"""Tries candidates against held-out rows, smallest first, and keeps the best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.fitting.boosting import BOOSTED_TREES
from circuitnn.learn.fitting.trees import COMBINING_TREE, ORDERED_TREE, TREE
from circuitnn.learn.fitting.layered import layered
from circuitnn.learn.fitting.problem import Candidate, Checkpoint, Fit, Problem, Rows
from circuitnn.learn.fitting.sums import CONSTANT, COUNT, PARITY, PERCEPTRON
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ports import Ports
from circuitnn.simulate.simulator import Simulator

_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 2000
# With fewer rows than this, none can be spared.
_FEWEST_ROWS = 30
# The winner is fitted again on all rows, unless it has seen this share of them already.
_NEARLY_ALL = 0.95


type Mask = NDArray[np.bool_]


class Trial(NamedTuple):
    """One candidate, as the simulator measured it. `held_out_accuracy` is None if no rows were held out."""

    name: str
    gates: int
    accuracy: float
    held_out_accuracy: float | None
    history: Sequence[Checkpoint]
    is_kept: bool = False

    @classmethod
    def of(cls, name: str, gates: int, right: Mask, held: Mask, history: Sequence[Checkpoint]) -> Trial:
        unseen = float(right[held].mean()) if held.any() else None
        return cls(name, gates, float(right[~held].mean()), unseen, history)

    @property
    def merit(self) -> float:
        """The accuracy that it was judged by."""
        return self.accuracy if self.held_out_accuracy is None else self.held_out_accuracy


class Selection(NamedTuple):
    netlist: Netlist
    trials: list[Trial]
    held_out_rows: int


def select(problem: Problem, hidden: Sequence[int] | None) -> Selection:
    """`hidden` names the only shape to try."""
    held = held_out_mask(problem.rows, problem.rng())
    split = problem.split(held) if held.any() else problem
    trials: list[Trial] = []
    best: tuple[int, Candidate, Fit] | None = None
    fewest_mistakes = math.inf
    for candidate in _candidates(problem, hidden):
        if (fit := _fit(candidate, split)) is None:
            continue
        right = _is_right(fit.netlist, problem)
        trials.append(Trial.of(candidate.name, len(fit.netlist.cone()), right, held, fit.history))
        mistakes = int((~right[held] if held.any() else ~right).sum())
        if mistakes < fewest_mistakes:
            best, fewest_mistakes = (len(trials) - 1, candidate, fit), mistakes
        if not fewest_mistakes:
            break
    assert best is not None
    index, candidate, fit = best
    if needs_refit(held):
        fit = _fit(candidate, replace(problem, rounds=fit.rounds), " on all rows") or fit
    trials[index] = trials[index]._replace(is_kept=True)
    return Selection(fit.netlist, trials, int(held.sum()))


def _candidates(problem: Problem, hidden: Sequence[int] | None) -> Iterator[Candidate]:
    if problem.class_count == 1:
        yield CONSTANT
    elif hidden is not None:
        yield layered(hidden)
    else:
        yield from (CONSTANT, PERCEPTRON, PARITY, COUNT, layered([]), TREE, layered([16]), ORDERED_TREE)
        yield from (
            COMBINING_TREE,
            layered([64]),
            layered([256]),
            layered([64, 32]),
            layered([64], 4),
            BOOSTED_TREES,
        )


def _fit(candidate: Candidate, problem: Problem, remark: str = "") -> Fit | None:
    def progress(detail: str, finished: float | None) -> None:
        problem.progress(f"fitting {candidate.name}{remark}{detail}", finished)

    progress("", None)
    return candidate.fit(replace(problem, progress=progress))


def held_out_mask(rows: Rows, rng: np.random.Generator) -> Mask:
    """The same share of each class. None are held out of a few rows, or of rows that cover every input."""
    count, width = rows.bits.shape
    held = np.zeros(count, bool)
    if count < _FEWEST_ROWS or (count >> width and len(np.unique(rows.bits, axis=0)) == 1 << width):
        return held
    by_class = np.lexsort((rng.random(count), *rows.wanted.reshape(count, -1).T))
    spacing = max(round(1 / _HELD_OUT_SHARE), count // _MOST_HELD_OUT)
    held[by_class[spacing // 2 :: spacing]] = True
    return held


def needs_refit(held: Mask) -> bool:
    return bool(held.mean() > 1 - _NEARLY_ALL)


def _is_right(netlist: Netlist, problem: Problem) -> Mask:
    """For each row, whether the simulator gives its class."""
    netlist.names[1 : netlist.input_count + 1] = [f"x{at}" for at in range(netlist.input_count)]
    circuit = netlist.circuit(Ports(f"y{at}" for at in range(len(netlist.outputs))))
    given = Simulator(circuit).run(problem.rows.bits)
    return np.asarray((given == problem.class_bits[problem.rows.wanted]).all(axis=1))
