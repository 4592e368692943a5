"""Whether two linear inequalities over bits can hold at once. That is a knapsack problem.

All arithmetic is in integers, so "impossible" is a proof.
"""

import random
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.inequality import Inequality, signed_weights
from circuitnn.prove.timer import TurnTimer

# A solution, False if there is none, or None if the search was cut short.
type Answer = dict[int, int] | Literal[False] | None


class _Item(NamedTuple):
    """Flipping this variable helps the first inequality, and harms the second."""

    variable: int
    gain: int
    cost: int


def satisfy_both(
    first: Inequality, second: Inequality, states: int, timer: TurnTimer, rng: random.Random
) -> Answer:
    """Values of the nodes that fire both gates. The search keeps at most `states` partial sums at a time."""
    ours, goal = signed_weights(first.weights, first.literals, first.threshold)
    theirs, threshold = signed_weights(second.weights, second.literals, second.threshold)
    values, items, capacity = {}, [], -threshold
    for variable in ours | theirs:
        a, b = ours.get(variable, 0), theirs.get(variable, 0)
        values[variable] = int((b, a) > (0, 0))
        if values[variable]:
            goal, capacity = goal - a, capacity + b
        if a * b < 0:
            items.append(_Item(variable, abs(a), abs(b)))
    if capacity < 0 or goal > sum(item.gain for item in items):
        return False
    flips = _pack(items, goal, capacity, states, timer, rng)
    if flips is None or flips is False:
        return flips
    return values | {variable: 1 - values[variable] for variable in flips}


def _pack(
    items: list[_Item], goal: int, capacity: int, states: int, timer: TurnTimer, rng: random.Random
) -> list[int] | Literal[False] | None:
    """The variables of items that gain at least `goal`, and cost at most `capacity`."""
    if goal <= 0 or sum(item.cost for item in items) <= capacity:
        return [] if goal <= 0 else [item.variable for item in items]
    # The Lagrangian bound, with cost priced at the marginal item's ratio of gain to cost. The profit of any
    # solution is within `slack` of the greatest profit.
    price = _marginal_item(items, capacity)
    profits = {item: item.gain * price.cost - item.cost * price.gain for item in items}
    slack = sum(max(profit, 0) for profit in profits.values()) - (goal * price.cost - capacity * price.gain)
    if slack < 0:
        return False
    # Items that leave no choice come first, then the heavy ones. The jitter varies the solution.
    items = sorted(items, key=lambda item: (abs(profits[item]) <= slack, -item.cost * rng.randint(80, 125)))
    gain_left, cost_left = sum(item.gain for item in items), sum(item.cost for item in items)
    largest = max(gain_left, cost_left, slack + max(map(abs, profits.values())))
    # One column a state: the gain still needed, the capacity left, the slack left.
    table = np.array([[goal], [capacity], [slack]], np.int64 if largest < 1 << 60 else object)
    origins: list[tuple[int, NDArray[np.int32]]] = []
    complete = True
    for item in items:
        if not timer.running():
            return None
        gain_left, cost_left, profit = gain_left - item.gain, cost_left - item.cost, profits[item]
        skipping = np.array([[0], [0], [max(profit, 0)]], table.dtype)
        taking = np.array([[item.gain], [item.cost], [max(-profit, 0)]], table.dtype)
        count, table = table.shape[1], np.hstack([table - skipping, table - taking])
        kept = _undominated(table, (table[0] <= gain_left) & (table[1] >= 0) & (table[2] >= 0))
        if len(kept) > states:
            # Those that leave room for half of the rest can be completed in the most ways.
            middle = int(np.count_nonzero(table[1, kept] > cost_left // 2))
            first = min(max(0, middle - states // 2), len(kept) - states)
            kept, complete = kept[first : first + states], False
        if not len(kept):
            return False if complete else None
        table = table[:, kept]
        origins.append((count, kept.astype(np.int32)))
    state, chosen = 0, []
    for item, (count, sources) in zip(items[::-1], origins[::-1], strict=True):
        taken, state = divmod(int(sources[state]), count)
        chosen += [item.variable] * taken
    return chosen


def _marginal_item(items: list[_Item], capacity: int) -> _Item:
    """The first that does not fit, when those that gain most for their cost are taken first."""
    for item in sorted(items, key=lambda item: Fraction(item.cost, item.gain)):
        capacity -= item.cost
        if capacity < 0:
            break
    return item


def _undominated(table: NDArray[Any], viable: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The viable states, by falling capacity, that need less gain than every one before them."""
    order = np.flatnonzero(viable)
    order = order[np.argsort(-table[1, order], kind="stable")]
    needed = table[0, order]
    better = np.ones(len(order), bool)
    better[1:] = needed[1:] < np.minimum.accumulate(needed)[:-1]
    return order[better]
