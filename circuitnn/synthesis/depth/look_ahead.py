"""Carry look-ahead for any chain: its early steps are grouped into gates of their own, to fit a fan-in.

A stretch of steps acts only through two signals: what it gives if the rest of the chain is 0 (generate), and
if the rest is 1 (propagate).
"""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from circuitnn.logic.inequality import ALWAYS, Inequality, wire
from circuitnn.logic.threshold import ENOUGH, INDISPENSABLE, PAIR
from circuitnn.synthesis.depth.chains import TAIL, ChainStep, gate_of, tail

# The most levels of groups below a gate.
_MOST_LEVELS = 3


class Group(NamedTuple):
    """A stretch that gates at some level stand for. Its role is PAIR if it takes both signals."""

    role: int
    level: int
    parts: Sequence[Part]


type Part = ChainStep | Group
# The inputs that some literals take up in a gate at some level. Past any fan-in if one of them is too late.
type Width = Callable[[Sequence[int], int], int]


class LookAhead(NamedTuple):
    fanin: int
    width: Width

    def tree(self, steps: Sequence[ChainStep], level: int) -> Sequence[Part] | None:
        """The parts of a gate at this level, with as few levels of groups as will do."""
        too_many = sum([self._taken(step, level) for step in steps]) - self.fanin
        if too_many <= 0:
            return steps
        for lowest in range(level - 1, max(level - 1 - _MOST_LEVELS, 0), -1):
            parts, excess = list[Part](steps), too_many
            for at in range(lowest, level):
                parts, excess = self._grouped(parts, at, level, excess)
                if excess <= 0:
                    return parts
        return None

    def _taken(self, part: Part, level: int) -> int:
        if isinstance(part, ChainStep):
            return self.width(part.literals, level)
        return 1 + (part.role == PAIR) if part.level < level else self.fanin + 1

    def _grouped(self, parts: list[Part], at: int, top: int, excess: int) -> tuple[list[Part], int]:
        """Make the groups at one level that free the most inputs of the top gate, until it has no excess."""
        stretches, gains = self._stretches(parts, at), []
        for stretch in stretches:
            freed = sum([self._taken(part, top) for part in stretch]) - 1 - (_role(stretch) == PAIR)
            gains.append(freed if self._taken(stretch[0], at) <= self.fanin else 0)
        for index in sorted(range(len(stretches)), key=lambda index: -gains[index]):
            if excess > 0 and gains[index] > 0:
                excess -= gains[index]
                stretches[index] = [Group(_role(stretches[index]), at, stretches[index])]
        return [part for stretch in stretches for part in stretch], excess

    def _stretches(self, parts: list[Part], level: int) -> list[list[Part]]:
        """Each fits a gate at this level, or is one part. They start at the tail, so chains share them."""
        sized: list[tuple[Part, int]] = []
        for role, run in groupby(parts, lambda part: part.role):
            entries = [(part, self._taken(part, level)) for part in run]
            # Among ORs or among ANDs the order is free, so the early ones are put together.
            sized += entries if role == PAIR else sorted(entries, key=lambda entry: entry[1] <= self.fanin)
        cuts, used = [len(sized)], 0
        for index in reversed(range(len(sized))):
            if used + sized[index][1] > self.fanin and cuts[-1] > index + 1:
                cuts.append(index + 1)
                used = 0
            used += sized[index][1]
        return [[part for part, _ in sized[start:stop]] for start, stop in pairwise([0, *reversed(cuts)])]


def _role(stretch: Sequence[Part]) -> int:
    if stretch[-1].role == TAIL or all(part.role == stretch[0].role for part in stretch):
        return stretch[-1].role
    return PAIR


def built(parts: Sequence[Part], add: Callable[[Inequality, int], int]) -> list[ChainStep]:
    """The parts as steps. `add(gate, level)` gives the literal of each gate that a group needs."""
    steps = []
    for part in parts:
        if isinstance(part, ChainStep):
            steps.append(part)
            continue
        inner = built(part.parts, add)
        if part.role == TAIL:
            steps.append(tail(wire(add(gate_of(inner), part.level))))
        if part.role in (ENOUGH, PAIR):
            steps.append(ChainStep(ENOUGH, (add(gate_of(inner), part.level),)))
        if part.role in (INDISPENSABLE, PAIR):
            # Where a step that is enough decides, generate has fired already.
            propagate = gate_of([step for step in inner if step.role != ENOUGH], ALWAYS)
            steps.append(ChainStep(INDISPENSABLE, (add(propagate, part.level),)))
    return steps
