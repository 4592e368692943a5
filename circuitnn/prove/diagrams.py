"""Binary decision diagrams. Sums, counts and comparisons have small ones, however they were built."""

from collections import Counter

from oxidd.bcdd import BCDDManager
from oxidd.util import DDMemoryError

from circuitnn.logic.graph import AND, LEAF, XOR
from circuitnn.prove.clock import Clock
from circuitnn.prove.miter import Miter

METHOD = "decision diagrams"
# The library recurses once for each variable.
_MOST_VARIABLES = 8192
_NODES_A_SECOND = 1 << 21
_FEWEST_NODES, _MOST_NODES = 1 << 17, 1 << 23


def build_diagrams(miter: Miter, clock: Clock, seconds: float, attempt: int) -> None:
    """Settle outputs, shallow ones first, until the turn ends or the diagrams grow too large."""
    clock.begin_turn(METHOD, seconds)
    nodes = miter.logic.nodes
    if sum(nodes[node][0] == LEAF for node in miter.cone) > _MOST_VARIABLES:
        return
    order = _depth_first(miter, deepest_first=attempt % 4 < 2)
    # With the inputs that are met last on top, each new gate adds little to the diagrams below it.
    variables = [node for node in order if nodes[node][0] == LEAF][:: 1 if attempt % 2 else -1]
    capacity = int(min(max(seconds * _NODES_A_SECOND, _FEWEST_NODES), _MOST_NODES))
    try:
        _build(miter, clock, order, variables, BCDDManager(capacity, capacity // 2, 1))
    except DDMemoryError:
        return


def _build(miter: Miter, clock: Clock, order: list[int], variables: list[int], manager: BCDDManager) -> None:
    nodes = miter.logic.nodes
    diagrams = dict(zip(variables, map(manager.var, manager.add_vars(len(variables))), strict=True))
    diagrams[0] = manager.false()
    readers = Counter(operand >> 1 for node in order for operand in nodes[node][1:] if operand)
    outputs = miter.indices_by_node()
    for position, node in enumerate(order):
        if not clock.running(position / len(order)):
            return
        kind, *operands = nodes[node]
        if kind != LEAF:
            a, b, c = (~diagrams[x >> 1] if x & 1 else diagrams[x >> 1] for x in operands)
            diagrams[node] = a & b if kind == AND else a ^ b ^ c if kind == XOR else c.ite(a | b, a & b)
        for index in outputs.get(node, ()):
            cube = (~diagrams[node] if miter.open[index] & 1 else diagrams[node]).pick_cube()
            if cube is not None:
                raise miter.refuted(dict(zip(variables, map(bool, cube), strict=True)), METHOD)
            miter.close([index], METHOD)
        for operand in filter(None, operands):
            readers[operand >> 1] -= 1
            if not readers[operand >> 1]:
                del diagrams[operand >> 1]


def _depth_first(miter: Miter, deepest_first: bool) -> list[int]:
    """The cone in an order that has operands before readers, and keeps inputs that meet early together."""
    nodes = miter.logic.nodes
    depths = {0: 0}
    for node in miter.cone:
        _, a, b, c = nodes[node]
        depths[node] = 1 + max(depths[a >> 1], depths[b >> 1], depths[c >> 1])
    order, seen = [], {0}
    # A negative entry is a node whose operands are done.
    pending = sorted((output >> 1 for output in miter.outputs), key=depths.__getitem__, reverse=True)
    while pending:
        node = pending.pop()
        if node < 0:
            order.append(-node)
        elif node not in seen:
            seen.add(node)
            operands = [operand >> 1 for operand in nodes[node][1:]]
            pending += -node, *sorted(operands, key=depths.__getitem__, reverse=not deepest_first)
    return order
