"""AND-OR chains, such as `a | (b & majority(c, d, ...))`. However long, a chain is one threshold function."""

from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality
from circuitnn.logic.threshold import ENOUGH, INDISPENSABLE, PAIR, dominant_inputs

# The role of a chain's last step, which may be any gate.
TAIL = PAIR + 1


class ChainStep(NamedTuple):
    """One literal that is enough or indispensable, a pair that decides unless its two differ, or the tail."""

    role: int
    literals: tuple[int, ...]
    gate: Inequality = NEVER


def tail(gate: Inequality) -> ChainStep:
    return ChainStep(TAIL, gate.literals, gate)


def chain_of(gate: Inequality) -> list[ChainStep]:
    """The steps of a gate, heaviest first, and its tail."""
    roles, rest, threshold = dominant_inputs(gate.weights, gate.threshold)
    steps = [ChainStep(role, gate.literals[at : at + 1 + (role == PAIR)]) for role, at in roles]
    if rest == len(gate.inputs) and len(steps) > 1 and steps[-1].role == ENOUGH != steps[-2].role:
        # The last literal can play either role, so it joins the ANDs before it.
        return [*steps[:-1], ChainStep(INDISPENSABLE, steps[-1].literals), tail(ALWAYS)]
    return [*steps, tail(Inequality.at_least(gate.weights[rest:], gate.literals[rest:], threshold))]


def gate_of(steps: Sequence[ChainStep], otherwise: Inequality = NEVER) -> Inequality:
    """`otherwise` is the tail of steps that have none."""
    last = steps[-1].gate if steps and steps[-1].role == TAIL else otherwise
    weights, literals, threshold = [*last.weights], [*last.literals], last.threshold
    total = sum(weights)
    for role, read, _ in reversed(steps):
        if role != TAIL:
            # What outweighs the rest when the step fires the gate, and when it blocks it.
            weight = max(threshold * (role != INDISPENSABLE), (total + 1 - threshold) * (role != ENOUGH))
            weights += [weight] * len(read)
            literals += read
            total += weight * len(read)
            threshold += weight * (role != ENOUGH)
    return Inequality.at_least(weights, literals, threshold)


def run_of(gate: Inequality, role: int) -> list[ChainStep] | None:
    """An OR as steps that are enough, or an AND as steps that are indispensable."""
    fits = gate.is_or if role == ENOUGH else gate.is_and
    return [ChainStep(role, (literal,)) for literal in gate.literals] if fits else None
