"""Grows one decision tree on bits. Single trees and boosted ones are both made of these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.activations import Reals
from circuitnn.model.deadline import check_deadline
from circuitnn.model.ports import Bits

# The (column, bit) of each test from the root to a node. A row reaches the node if it passes them all.
type Path = tuple[tuple[int, int], ...]

# Bits become floats in blocks of this many, which stay in the cache.
_BITS_AT_ONCE = 1 << 17


@dataclass(eq=False)
class Subtree:
    path: Path
    rows: NDArray[np.intp]
    # The targets, and last the weights, summed over the rows.
    totals: Reals
    children: tuple[Subtree, ...] = ()


def grow(
    bits: Bits, targets: Reals, most_tests: int, *, smoothing: float = 0.0, order: Sequence[int] | None = None
) -> Subtree:
    """`targets` has a column for each class, and a last one with each row's weight.

    Each node takes the test that most lowers the squared error, which on one-hot classes is the Gini
    impurity, or else the first in `order` that splits its rows. `smoothing` is added to each side's weight.
    """
    rows = np.arange(len(bits))
    # A last column of 1s counts the rows exactly, so that rounding never makes an empty side look filled.
    values = np.column_stack([targets, np.ones(len(rows))]).astype(np.float32)
    root = Subtree((), rows, values.sum(axis=0)[:-1])
    pending = [(root, _sums(bits, values, rows))]
    while pending:
        check_deadline()
        node, ones = pending.pop()
        splits = (ones[-1] > 0) & (ones[-1] < len(node.rows))
        is_pure = not smoothing and node.totals[:-1].max() == node.totals[-1]
        if is_pure or not splits.any():
            continue
        if order is None:
            zeros = node.totals[:, None] - ones[:-1]
            merits = sum(
                np.square(side[:-1]).sum(0) / (side[-1] + smoothing + 1e-6) for side in (zeros, ones[:-1])
            )
            column = int(np.where(splits, merits, -1).argmax())
        else:
            column = next(each for each in order if splits[each])
        is_one = bits[node.rows, column].view(bool)
        node.children = (
            Subtree((*node.path, (column, 0)), node.rows[~is_one], node.totals - ones[:-1, column]),
            Subtree((*node.path, (column, 1)), node.rows[is_one], ones[:-1, column].copy()),
        )
        if len(node.path) + 1 < most_tests:
            # The larger child's sums are what the smaller one leaves of its parent's.
            smaller, larger = sorted(node.children, key=lambda child: len(child.rows))
            part = _sums(bits, values, smaller.rows)
            pending += [(larger, ones - part), (smaller, part)]
    return root


def _sums(bits: Bits, values: Reals, rows: NDArray[np.intp]) -> Reals:
    """(values, columns): each value, summed over those of the rows in which the column is 1."""
    size = max(1, _BITS_AT_ONCE // bits.shape[1])
    sums = np.zeros((values.shape[1], bits.shape[1]), np.float32)
    for start in range(0, len(rows), size):
        block = rows[start : start + size]
        sums += values.take(block, axis=0).T @ bits.take(block, axis=0).astype(np.float32)
    return sums


def nodes_of(root: Subtree) -> list[Subtree]:
    """Parents come before their children."""
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return nodes


def leaves_of(root: Subtree) -> list[Subtree]:
    return [node for node in nodes_of(root) if not node.children]


def prune(root: Subtree, leaf_cost: float) -> float:
    """On one-hot classes, keep only the splits that save more mistakes than their leaves cost.

    Gives what is left of both: the mistakes, plus the cost of the leaves.
    """
    costs: dict[Subtree, float] = {}
    for node in reversed(nodes_of(root)):
        costs[node] = float(node.totals[-1] - node.totals[:-1].max()) + leaf_cost
        if node.children and (split := sum(costs[child] for child in node.children)) < costs[node]:
            costs[node] = split
        else:
            node.children = ()
    return costs[root]
