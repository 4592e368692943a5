"""Gradient-boosted trees as a circuit: an AND gate for each leaf, and a weighted vote of them all."""

import math
from collections.abc import Sequence

import numpy as np

from circuitnn.learn.data.arrays import transposed
from circuitnn.learn.fitting.problem import (
    Candidate,
    Checkpoint,
    Fit,
    Integers,
    LabelProblem,
    Rows,
    add_named,
    end_with_scores,
)
from circuitnn.learn.fitting.quantised import softmax_slopes
from circuitnn.learn.fitting.splitting import Path, grow, leaves_of
from circuitnn.learn.fitting.trees import all_of, path_literals
from circuitnn.logic.netlist import Netlist
from circuitnn.model.activations import Reals

_RATE = 0.15
# Where votes are coarse, the rate rises to this many for one logit, or every step would round to nothing.
_FEWEST_VOTES = 2.5
# Added to the weight of each leaf, which holds back those with few rows.
_SMOOTHING = 2.0
# Trees are added until so many in a row do not lower the held-out loss.
_MOST_TREES, _PATIENCE = 300, 20
_TREES_WITHOUT_HELD_OUT = 60
# No tree is added once the comparisons between classes may have this many weights.
_MOST_WEIGHTS = 300_000
# A tree has about one leaf for so many rows, within the range of depths.
_ROWS_A_LEAF, _LEAST_DEPTH, _MOST_DEPTH = 64, 2, 6
# Each tree sees this share of the inputs, within the range of counts.
_INPUT_SHARE, _FEWEST_INPUTS, _MOST_INPUTS = 0.3, 24, 128
# By default, a leaf's votes for two classes differ by at most this. That much is worth _VOTE_WORTH in logits.
_VOTE, _VOTE_WORTH = 14, 0.8


class _Scores:
    """The logits of some rows, shaped (classes, rows), as trees are added."""

    def __init__(self, rows: Rows, biases: Reals) -> None:
        self.columns, self.classes = transposed(rows.bits).view(bool), rows.wanted
        self.logits = np.repeat(biases[:, None], len(rows.bits), axis=1)

    def add(self, path: Path, change: Reals) -> None:
        reached = np.logical_and.reduce([self.columns[column] == bit for column, bit in path])
        self.logits[:, np.flatnonzero(reached)] += change[:, None]

    @property
    def loss(self) -> float:
        right = self.logits[self.classes, np.arange(len(self.classes))]
        highest = self.logits.max(axis=0)
        return float(np.mean(np.log(np.exp(self.logits - highest).sum(axis=0)) + highest - right))

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.logits.argmax(axis=0) == self.classes))


class _Booster:
    """Votes are rounded as they are made, so later trees make up for the rounding."""

    def __init__(self, problem: LabelProblem) -> None:
        self._problem, self._rng = problem, problem.rng()
        self._largest = min(problem.max_weight or _VOTE, _VOTE)
        self.unit = _VOTE_WORTH / max(self._largest, 4)
        self.biases = np.log(np.bincount(problem.rows.wanted, minlength=problem.class_count) + 1.0)
        self.seen = _Scores(problem.rows, self.biases)
        self.unseen = problem.held_out and _Scores(problem.held_out, self.biases)
        # Each gate's votes for the classes, from 0 up. Equal leaves share a gate while its votes have room.
        self.votes: list[tuple[Path, Integers]] = []
        self._latest: dict[Path, int] = {}

    def add_tree(self) -> None:
        seen, (count, width) = self.seen, self._problem.rows.bits.shape
        slopes = softmax_slopes(seen.logits, seen.classes)
        curvatures = np.abs(slopes) * (1 - np.abs(slopes))
        inputs = self._rng.permutation(width)[
            : min(max(int(_INPUT_SHARE * width), _FEWEST_INPUTS), _MOST_INPUTS)
        ]
        depth = min(max((count // _ROWS_A_LEAF).bit_length(), _LEAST_DEPTH), _MOST_DEPTH)
        targets = np.vstack([slopes, curvatures.sum(axis=0) / 2]).T
        tree = grow(transposed(seen.columns[inputs]).view(np.uint8), targets, depth, smoothing=_SMOOTHING)
        for leaf in leaves_of(tree) if tree.children else ():
            newton = -leaf.totals[:-1] / (curvatures[:, leaf.rows].sum(axis=1) + _SMOOTHING)
            # Two classes' steps would each make the whole correction.
            step = max(_RATE / self.unit, _FEWEST_VOTES) * newton * (1 - 1 / len(newton))
            self._vote(tuple(sorted((int(inputs[column]), bit) for column, bit in leaf.path)), step)

    def _vote(self, path: Path, step: Reals) -> None:
        votes = np.rint(step - step.min()).clip(max=self._largest).astype(np.int64)
        if not votes.any():
            return
        for scores in filter(None, (self.seen, self.unseen)):
            scores.add(path, votes * self.unit)
        at = self._latest.get(path)
        if at is not None and np.ptp(total := self.votes[at][1] + votes) <= self._largest:
            self.votes[at] = path, total - total.min()
        else:
            self._latest[path] = len(self.votes)
            self.votes.append((path, votes))


def _fit(problem: LabelProblem) -> Fit:
    booster, history = _Booster(problem), []
    unseen = booster.unseen
    most = _MOST_TREES if unseen else problem.rounds or _TREES_WITHOUT_HELD_OUT
    least_loss, rounds, votes = np.inf, 0, booster.votes
    for count in range(1, most + 1):
        problem.progress(f", {unseen.accuracy:.1%} on held-out rows" if unseen else "", count / most)
        booster.add_tree()
        history.append(
            Checkpoint(count, booster.seen.loss, booster.seen.accuracy, unseen.accuracy if unseen else None)
        )
        if unseen and unseen.loss < least_loss:
            least_loss, rounds, votes = unseen.loss, count, [*booster.votes]
        comparisons = math.comb(problem.class_count, 2) * len(booster.votes)
        if (unseen and count == rounds + _PATIENCE) or comparisons > _MOST_WEIGHTS:
            break
    return Fit(_netlist(votes, booster.biases / booster.unit, problem), history[: rounds or None], rounds)


def _netlist(votes: Sequence[tuple[Path, Integers]], biases: Reals, problem: LabelProblem) -> Netlist:
    netlist = Netlist(problem.input_count)
    leaves = [add_named(netlist, all_of(path_literals(path, netlist.inputs)), "leaf") for path, _ in votes]
    weights = np.array([each for _, each in votes], np.int64).reshape(len(votes), problem.class_count).T
    return end_with_scores(netlist, leaves, weights, biases, problem)


BOOSTED_TREES = Candidate("a vote of boosted trees", _fit)
