"""What one run of a block has assigned so far, over all of the paths through it."""

from typing import Any, NamedTuple

from circuitnn.formats.verilog.four_state import Bit, FourStateLogic
from circuitnn.logic.literals import FALSE, TRUE, negate

# For each address: the bit, and the literal that is 1 where it has been assigned.
# A nonblocking assignment, which the rest of the run does not see, is kept under `~address`.
type Assigned = dict[int, tuple[Bit, int]]


class Branch(NamedTuple):
    """The inputs on which a run gets to some point, and what it has assigned by then."""

    path: int
    assigned: Assigned


class Variables:
    """`path` is 1 on the inputs that reach the current statement. It is FALSE after a jump."""

    def __init__(self, logic: FourStateLogic) -> None:
        self.logic = logic
        self.path = TRUE
        self.assigned: Assigned = {}
        # The branches that left by break, continue, return or disable, each with where it goes on.
        self.jumps: list[tuple[Any, Branch]] = []

    def write(self, key: int, bit: Bit, condition: int = TRUE) -> None:
        new = bit, TRUE
        self.assigned[key] = (
            new if condition == TRUE else self._either(condition, new, self.assigned.get(key))
        )

    def enter(self, branch: Branch, condition: int) -> None:
        self.path, self.assigned = self.logic.and_(branch.path, condition), dict(branch.assigned)

    def branch(self) -> Branch:
        return Branch(self.path, self.assigned)

    def merge(self, condition: int, other: Branch) -> None:
        """Join another branch, which holds where the condition is 1, to the current one."""
        if self.path == FALSE:
            self.path, self.assigned = other
        elif other.path != FALSE:
            ours, theirs = self.assigned, other.assigned
            for key in ours | theirs:
                if ours.get(key) is not theirs.get(key):
                    ours[key] = self._either(condition, theirs.get(key), ours.get(key))
            self.path = self.logic.or_(self.path, other.path)

    def jump(self, target: Any, condition: int = TRUE) -> None:
        self.jumps.append((target, Branch(self.logic.and_(self.path, condition), dict(self.assigned))))
        self.path = self.logic.and_(self.path, negate(condition))

    def land(self, target: Any, path: int, since: int) -> None:
        """Join the jumps to a target. `path` and `since` are the path and the count of jumps on entry."""
        recent, self.jumps[since:] = self.jumps[since:], []
        for goal, branch in reversed(recent):
            if goal is target:
                self.merge(branch.path, branch)
        self.jumps += [jump for jump in recent if jump[0] is not target]
        if len(self.jumps) == since:
            self.path = path

    def _either(self, select: int, a: tuple[Bit, int] | None, b: tuple[Bit, int] | None) -> tuple[Bit, int]:
        # Where a bit is not assigned, its value does not matter.
        if a is None or b is None:
            bit, where = a or b or ((FALSE, FALSE), FALSE)
            return bit, self.logic.and_(where, select if a else negate(select))
        return self.logic.pick(select, [a[0]], [b[0]])[0], self.logic.either(select, a[1], b[1])
