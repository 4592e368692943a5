"""Candidates that are one decision tree: an AND gate for each leaf, and an OR gate for each class."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from circuitnn.learn.fitting.problem import Candidate, Fit, LabelProblem, Rows, end_with_wins
from circuitnn.learn.fitting.splitting import Path, Subtree, grow, leaves_of, prune
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import negate, negate_if
from circuitnn.logic.netlist import Netlist
from circuitnn.model.ports import Bits

_MOST_TESTS = 48
# A tree is grown on evenly spaced rows, at most this many, with at most this many bits in all.
_MOST_ROWS, _MOST_BITS = 50_000, 20_000_000
# How many mistakes a leaf must save. The first suits noisy rows, and the second keeps every exception.
_NOISY, _EXACT = 2.0, 0.1
# Combining goes on for at most so many rounds, until some in a row bring no smaller tree.
_ROUNDS, _PATIENCE = 24, 3
_PAIRS_A_ROUND = 48
# More inputs than this are not read as one number.
_WIDEST_NUMBER = 64


class _Pair(NamedTuple):
    """A new column: the AND of two tests or, with `is_xor`, their XOR."""

    tests: Path
    is_xor: bool

    def column(self, columns: Sequence[Bits]) -> Bits:
        first, second = (columns[column] == bit for column, bit in self.tests)
        return np.asarray(first ^ second if self.is_xor else first & second).view(np.uint8)

    def add_to(self, netlist: Netlist, literals: Sequence[int]) -> int:
        first, second = path_literals(self.tests, literals)
        both = netlist.add(all_of([first, second]), "pair")
        if not self.is_xor:
            return both
        neither = netlist.add(all_of([negate(first), negate(second)]), "pair")
        return netlist.add(all_of([negate(both), negate(neither)]), "differ")


def path_literals(path: Path, literals: Sequence[int]) -> list[int]:
    return [negate_if(literals[column], not bit) for column, bit in path]


def all_of(literals: Sequence[int]) -> Inequality:
    distinct = set(literals)
    return Inequality.at_least([1] * len(distinct), distinct, len(distinct))


def _sample(problem: LabelProblem) -> Rows:
    count, most = len(problem.rows.bits), min(_MOST_ROWS, _MOST_BITS // problem.input_count + 1)
    return problem.rows.only(slice(None, None, -(-count // most)))


def _grow(rows: Rows, problem: LabelProblem, order: Sequence[int] | None = None) -> Subtree:
    targets = np.eye(problem.class_count + 1, dtype=np.float32)[rows.wanted]
    targets[:, -1] = 1
    return grow(rows.bits, targets, _MOST_TESTS, order=order)


def _plain(problem: LabelProblem) -> Fit:
    prune(tree := _grow(_sample(problem), problem), _NOISY)
    return _circuit(tree, [], problem)


def _ordered(problem: LabelProblem) -> Fit | None:
    """Reads the inputs as one number, from whichever end gives the smaller tree. Each leaf is a range."""
    if problem.input_count > _WIDEST_NUMBER:
        return None
    inputs = range(problem.input_count)
    trees = [_grow(_sample(problem), problem, order) for order in (inputs, inputs[::-1])]
    return _circuit(min(trees, key=partial(prune, leaf_cost=_EXACT)), [], problem)


def _combining(problem: LabelProblem) -> Fit:
    """Pairs of tests that end many rows' paths become columns of the next tree, and the smallest is kept.

    This is Pagallo and Haussler's FRINGE. It finds carries and XORs, which a plain tree must repeat.
    """
    rows = _sample(problem)
    columns, pairs = list(np.ascontiguousarray(rows.bits.T)), list[_Pair]()
    best = tree = _grow(rows, problem)
    least, idle = prune(tree, _EXACT), 0
    for done in range(_ROUNDS):
        problem.progress("", done / _ROUNDS)
        known = set(map(bytes, columns))
        for pair in _commonest_pairs(tree):
            if bytes(column := pair.column(columns)) not in known:
                known.add(bytes(column))
                columns.append(column)
                pairs.append(pair)
        tree = _grow(Rows(np.ascontiguousarray(np.transpose(columns)), rows.wanted), problem)
        cost = prune(tree, _EXACT)
        idle = 0 if cost < 0.97 * least else idle + 1
        if cost < least:
            best, least = tree, cost
        if idle == _PATIENCE:
            break
    return _circuit(best, pairs, problem)


def _commonest_pairs(tree: Subtree) -> list[_Pair]:
    weights = Counter[_Pair]()
    for leaf in leaves_of(tree):
        if len(tests := tuple(sorted(leaf.path[-2:]))) == 2:
            weights[_Pair(tests, False)] += len(leaf.rows)
            weights[_Pair(tuple((column, 1) for column, _ in tests), True)] += len(leaf.rows)
    return [pair for pair, _ in weights.most_common(_PAIRS_A_ROUND)]


def _circuit(tree: Subtree, pairs: Sequence[_Pair], problem: LabelProblem) -> Fit:
    netlist = Netlist(problem.input_count)
    literals = list(netlist.inputs)
    for pair in pairs:
        literals.append(pair.add_to(netlist, literals))
    by_class: list[set[int]] = [set() for _ in problem.class_names]
    for leaf in leaves_of(tree):
        by_class[leaf.totals[:-1].argmax()].add(
            netlist.add(all_of(path_literals(leaf.path, literals)), "leaf")
        )
    wins = [
        netlist.append(Inequality.at_least([1] * len(leaves), leaves, 1), f"{name}_wins")
        for name, leaves in zip(problem.class_names[1:], by_class[1:], strict=True)
    ]
    return Fit(end_with_wins(netlist, wins, problem))


TREE = Candidate("a decision tree", _plain)
ORDERED_TREE = Candidate("ranges of a binary number", _ordered)
COMBINING_TREE = Candidate("a tree on pairs of tests", _combining)
