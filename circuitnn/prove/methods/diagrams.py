"""Binary decision diagrams. Sums, counts and comparisons have small ones, however they were built."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from math import inf

from oxidd.bcdd import BCDDManager
from oxidd.util import DDMemoryError

from circuitnn.logic.diagrams import node_diagrams, threshold_levels
from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import is_inverted
from circuitnn.logic.threshold_view import ThresholdView
from circuitnn.model.ordering import post_order
from circuitnn.prove.miter import Miter
from circuitnn.prove.timer import TurnTimer

METHOD = "decision diagrams"
# The library recurses once for each variable.
MOST_VARIABLES = 8192
# A turn's diagrams may hold this many nodes for each of its seconds, within the bounds below.
_NODES_A_SECOND = 1 << 21
_FIRST_NODES, _MOST_NODES = 1 << 18, 1 << 23
# A perceptron whose own diagram has more nodes is built through its adders.
_MOST_PARTIAL_SUMS = 1 << 18


class _TurnOver(Exception):
    """The diagrams were not finished in time."""


def build_diagrams(miter: Miter, timer: TurnTimer, seconds: float, attempt: int) -> None:
    """Settle outputs, shallow ones first, until the turn ends or the diagrams grow too large.

    Successive attempts allow more nodes, and vary the order of the variables.
    """
    timer.begin_turn(METHOD, seconds)
    if sum(node <= miter.logic.input_count for node in miter.cone) > MOST_VARIABLES:
        return
    capacity = int(min(_FIRST_NODES << 2 * attempt, seconds * _NODES_A_SECOND + _FIRST_NODES, _MOST_NODES))
    with suppress(DDMemoryError, _TurnOver):
        # With a small cache of results, one operation can run for seconds, and cannot be interrupted.
        _settle(miter, timer, attempt, BCDDManager(capacity, min(4 * capacity, _MOST_NODES), 1))


def build_diagrams_within(miter: Miter, timer: TurnTimer, attempt: int, nodes: int) -> None:
    """`build_diagrams`, until the sizes of the diagrams add up to so many nodes."""
    if miter.logic.input_count <= MOST_VARIABLES:
        with suppress(DDMemoryError, _TurnOver):
            _settle(miter, timer, attempt, BCDDManager(nodes, nodes // 8, 1), nodes)


def _settle(miter: Miter, timer: TurnTimer, attempt: int, manager: BCDDManager, budget: float = inf) -> None:
    def tick(finished: float | None = None) -> None:
        if not timer.running(finished):
            raise _TurnOver

    view = diagram_view(miter.logic, miter.outputs, tick)
    outputs = miter.indices_by_node()
    order = depth_first(view, outputs, deepest_first=attempt % 4 < 2)
    # With the inputs that are met last on top, each new gate adds little to the diagrams below it.
    inputs = [node for node in order if node <= miter.logic.input_count][:: 1 if attempt % 2 else -1]
    for node, diagram in node_diagrams(view, order, inputs, manager, tick):
        for index in outputs.get(node, ()):
            cube = (~diagram if is_inverted(miter.open[index]) else diagram).pick_cube()
            if cube is not None:
                raise miter.refuted(dict(zip(inputs, map(bool, cube), strict=True)), METHOD)
            miter.close([index], METHOD)
        if budget < inf and (budget := budget - diagram.node_count()) < 0:
            return


def diagram_view(logic: Logic, outputs: Sequence[int], tick: Callable[[], object]) -> ThresholdView:
    """The adders inside a wide perceptron have far larger diagrams than the perceptron itself."""

    def has_small_diagram(gate: Inequality) -> bool:
        tick()
        sizes = accumulate(map(len, threshold_levels(gate.weights, gate.threshold)))
        return all(size <= _MOST_PARTIAL_SUMS for size in sizes)

    return ThresholdView(logic, outputs, has_small_diagram)


def depth_first(view: ThresholdView, roots: Iterable[int], deepest_first: bool) -> list[int]:
    """A topological order, shallow outputs first, that keeps inputs together if they meet early."""
    depth = view.depths().__getitem__

    def fanins(node: int) -> Iterable[int]:
        return filter(None, sorted(view.fanins(node), key=depth, reverse=not deepest_first)[::-1])

    return post_order(filter(None, sorted(roots, key=depth, reverse=True)[::-1]), fanins)
