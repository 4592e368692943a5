"""AIGER's bad states and constraints, as assertions and from them."""

from collections.abc import Sequence
from itertools import count

from circuitnn.formats.netlists.and_graph import Latch, Terminal
from circuitnn.logic.literals import TRUE, literal_of, negate


def under_constraints(
    bad_states: Sequence[Terminal],
    constraints: Sequence[Terminal],
    nodes: list[tuple[int, int, int, int]],
    latches: list[Latch],
    last_variable: int,
) -> list[Terminal]:
    """Bad states that count only while every constraint has held. This adds to the nodes and the latches.

    `assume` cannot stand for a constraint, since that may read state.
    """
    fresh = map(literal_of, count(last_variable + 1))

    def both(left: int, right: int, line: int) -> int:
        nodes.append((next(fresh), left, right, line))
        return nodes[-1][0]

    broken = next(fresh) if latches else negate(TRUE)
    have_held = negate(broken)
    for _, literal, line in constraints:
        have_held = both(have_held, literal, line)
    if latches:
        latches.append(
            Latch(Terminal("constraint_broken", broken, constraints[0].line), negate(have_held), 0)
        )
    return [Terminal(name, both(literal, have_held, line), line) for name, literal, line in bad_states]
