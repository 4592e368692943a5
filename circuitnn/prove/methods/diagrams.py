"""Binary decision diagrams. Sums, counts and comparisons have small ones, however they were built."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from circuitnn.logic.graph import AND, LEAF, XOR, Inequality
from circuitnn.prove.clock import Clock
from circuitnn.prove.miter import Miter
from circuitnn.prove.outline import Outline

METHOD = "decision diagrams"
# The library recurses once for each variable.
_MOST_VARIABLES = 8192
_NODES_A_SECOND = 1 << 21
_FIRST_NODES, _MOST_NODES = 1 << 18, 1 << 23
_MOST_PARTIAL_SUMS = 1 << 18


class _TurnOver(Exception):
    """The diagrams were not finished in time."""


def build_diagrams(miter: Miter, clock: Clock, seconds: float, attempt: int) -> None:
    """Settle outputs, shallow ones first, until the turn ends or the diagrams grow too large.

    Successive attempts allow more nodes, and vary the order of the variables.
    """
    clock.begin_turn(METHOD, seconds)
    if sum(node <= miter.logic.input_count for node in miter.cone) > _MOST_VARIABLES:
        return
    capacity = int(min(_FIRST_NODES << 2 * attempt, seconds * _NODES_A_SECOND + _FIRST_NODES, _MOST_NODES))
    try:
        # With a small cache of results, one operation can run for seconds, and cannot be interrupted.
        _Builder(miter, clock, attempt).settle(BCDDManager(capacity, min(4 * capacity, _MOST_NODES), 1))
    except (DDMemoryError, _TurnOver):
        return


class _Builder:
    def __init__(self, miter: Miter, clock: Clock, attempt: int) -> None:
        self._miter, self._clock = miter, clock
        # The adders inside a wide perceptron have far larger diagrams than the perceptron itself.
        self._outline = Outline(miter.logic, miter.outputs, self._is_tame)
        self._order = self._depth_first(deepest_first=attempt % 4 < 2)
        # With the inputs that are met last on top, each new gate adds little to the diagrams below it.
        self._variables = [node for node in self._order if node <= miter.logic.input_count]
        if attempt % 2 == 0:
            self._variables.reverse()

    def settle(self, manager: BCDDManager) -> None:
        miter = self._miter
        variables = map(manager.var, manager.add_vars(len(self._variables)))
        diagrams = {0: manager.false(), **dict(zip(self._variables, variables, strict=True))}
        readers = Counter(operand >> 1 for node in self._order for operand in self._outline.operands(node))
        outputs = miter.indices_by_node()
        for position, node in enumerate(self._order):
            self._check(position / len(self._order))
            operands, kind = self._outline.operands(node), miter.logic.nodes[node][0]
            read = [~diagrams[x >> 1] if x & 1 else diagrams[x >> 1] for x in operands]
            if node in self._outline.gates:
                diagrams[node] = self._inequality(self._outline.gates[node], read, diagrams[0])
            elif kind != LEAF:
                a, b, c = read
                diagrams[node] = a & b if kind == AND else a ^ b ^ c if kind == XOR else c.ite(a | b, a & b)
            for index in outputs.get(node, ()):
                cube = (~diagrams[node] if miter.open[index] & 1 else diagrams[node]).pick_cube()
                if cube is not None:
                    raise miter.refuted(dict(zip(self._variables, map(bool, cube), strict=True)), METHOD)
                miter.close([index], METHOD)
            for operand in operands:
                readers[operand >> 1] -= 1
                if operand >> 1 and not readers[operand >> 1]:
                    del diagrams[operand >> 1]

    def _check(self, finished: float | None = None) -> None:
        if not self._clock.running(finished):
            raise _TurnOver

    def _depth_first(self, deepest_first: bool) -> list[int]:
        """An order that has operands before readers, and keeps inputs that meet early together."""
        depths = self._outline.depths()
        order, seen = [], {0}
        # A negative entry is a node whose operands are done.
        pending = sorted(self._miter.indices_by_node(), key=depths.__getitem__, reverse=True)
        while pending:
            node = pending.pop()
            if node < 0:
                order.append(-node)
            elif node not in seen:
                seen.add(node)
                operands = [operand >> 1 for operand in self._outline.operands(node)]
                pending += -node, *sorted(operands, key=depths.__getitem__, reverse=not deepest_first)
        return order

    def _is_tame(self, gate: Inequality) -> bool:
        return sum(map(len, self._needs(gate.weights, gate.threshold))) <= _MOST_PARTIAL_SUMS

    def _needs(self, weights: Sequence[int], threshold: int) -> list[set[int]]:
        """Before each term: the amounts that may still be needed, where the answer is open."""
        self._check()
        levels, needs, total = [], {threshold}, 0
        for weight, left in zip(weights, [*accumulate(reversed(weights))][::-1], strict=True):
            levels.append(needs := {need for need in needs if 0 < need <= left})
            if (total := total + len(needs)) > _MOST_PARTIAL_SUMS:
                break
            needs = needs.union([need - weight for need in needs])
        return levels

    def _inequality(self, gate: Inequality, read: list[BCDDFunction], false: BCDDFunction) -> BCDDFunction:
        """Decide on heavy terms first, and among equals on those that are highest in the diagrams."""
        terms = sorted(zip(gate.weights, read, strict=True), key=lambda t: (-t[0], t[1].node_level() or 0))
        levels = self._needs([weight for weight, _ in terms], gate.threshold)
        true = ~false
        reached: dict[int, BCDDFunction] = {}

        def reaches(need: int) -> BCDDFunction:
            return reached.get(need, true if need <= 0 else false)

        for (weight, term), needs in zip(terms[::-1], levels[::-1], strict=True):
            self._check()
            reached = {need: term.ite(reaches(need - weight), reaches(need)) for need in needs}
        return reaches(gate.threshold)
