"""The generalised select transform, which halves a long path of any kind, as a conditional-sum adder does.

Where only a few late signals cross the middle of a cone, its upper half is built once for each of their
values. Those copies do not wait for the lower half, which then only selects one.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, copy_of, literal_of, node_of

# Cones are halved down to the first of these depths at which the graph does not grow too much.
_LEAST_DEPTHS = 20, 40, 80, 160
_MOST_GROWTH = 8
_MOST_SELECTS = 3
# The nodes that one try may visit, for each node of the source.
_VISITS_A_NODE = 100


def with_selects(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]] | None:
    """None unless that more than halves the depth."""
    for least_depth in _LEAST_DEPTHS:
        copy, roots = logic.trimmed(outputs)
        halver = _Halver(copy, least_depth)
        halved = [*map(halver.shallower, roots)]
        if halver.visits_left > 0:
            if 2 * halver.depth(halved) >= halver.depth(roots):
                return None
            graph = copy.trimmed(halved)
            if graph[0].operation_count <= _MOST_GROWTH * logic.operation_count:
                return graph
    return None


class _Halver:
    def __init__(self, logic: Logic, least_depth: int) -> None:
        self.logic, self.least_depth = logic, least_depth
        self.levels = [0] * (logic.input_count + 1)
        self.visits_left = _VISITS_A_NODE * logic.operation_count
        self.halved: dict[int, int] = {}

    def depth(self, literals: Sequence[int]) -> int:
        levels = self.levels
        for node in range(len(levels), len(self.logic.nodes)):
            levels.append(1 + max(map(levels.__getitem__, self.logic.fanins(node))))
        return max((levels[node_of(literal)] for literal in literals), default=0)

    def shallower(self, literal: int) -> int:
        """Each call within this one is for at most three fifths of the depth, so recursion stays shallow."""
        root = node_of(literal)
        if root not in self.halved:
            is_long = self.depth([literal]) >= self.least_depth and self.visits_left > 0
            self.halved[root] = self._halved(root) if is_long else literal_of(root)
        return copy_of(self.halved, literal)

    def _halved(self, root: int) -> int:
        logic, levels = self.logic, self.levels
        cone = logic.cone([literal_of(root)])
        self.visits_left -= len(cone)
        middle, selects = self._narrowest(cone)
        if not 0 < len(selects) <= _MOST_SELECTS:
            return literal_of(root)
        cases = []
        for values in product((FALSE, TRUE), repeat=len(selects)):
            copies = {node: literal_of(node) for node in [0, *cone] if levels[node] <= middle}
            copies.update(zip(selects, values, strict=True))
            logic.copy_nodes(logic, cone, copies)
            self.visits_left -= len(cone)
            literals = [
                self.shallower(literal_of(x, not value)) for x, value in zip(selects, values, strict=True)
            ]
            cases.append(logic.and_(logic.all_of(literals), self.shallower(copies[root])))
        return logic.any_of(cases)

    def _narrowest(self, cone: list[int]) -> tuple[int, list[int]]:
        """A level near the middle, and the late nodes that are read across it."""
        levels, last_read = self.levels, defaultdict[int, int](int)
        for node in cone:
            for source in self.logic.fanins(node):
                last_read[source] = max(last_read[source], levels[node])
        depth = levels[cone[-1]]
        middle = range(depth * 2 // 5, depth * 3 // 5 + 1)
        crossing: dict[int, list[int]] = {level: [] for level in middle}
        for node in cone:
            # A node in the lower half of the levels below a cut is early, and the copies can wait for it.
            for level in range(
                max(levels[node], middle.start), min(last_read[node], 2 * levels[node], middle.stop)
            ):
                crossing[level].append(node)
        # Round levels are preferred, so that cones which overlap are cut at the same place.
        return min(crossing.items(), key=lambda entry: (len(entry[1]), -(entry[0] & -entry[0])))
