"""Recognises the truth tables that one gate computes. Most others are turned away by a few bit operations."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from numpy.typing import ArrayLike

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality, on_inputs
from circuitnn.logic.literals import FALSE, input_index, input_literal, is_inverted, negate
from circuitnn.logic.table_arrays import assignments, fired, rewired, to_bits
from circuitnn.logic.truth_tables import all_ones, cofactors, input_tables
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.separability import separate

_WIDEST_TABLE = 12


@lru_cache(maxsize=1 << 16)
def identify(table: int, width: int) -> Inequality | None:
    """The gate with the least weights, over nodes 1 to `width`, if there is one."""
    if table in (0, all_ones(width)):
        return ALWAYS if table else NEVER
    influences = []
    for index, column in enumerate(input_tables(width)):
        high = (table & column) >> (1 << index)
        low = table & ~column
        if low & ~high and high & ~low:
            return None
        if low != high:
            influences.append((-(low ^ high).bit_count(), input_literal(index, bool(low & ~high))))
    # With every input rising and the most influential first, all variants of a function look the same.
    literals = [literal for _, literal in sorted(influences)]
    places = {
        input_index(literal): input_literal(place, is_inverted(literal))
        for place, literal in enumerate(literals)
    }
    rising = rewired(table, tuple([places.get(index, 0) for index in range(width)]), len(literals))
    gate = _identify_sorted(rising, len(literals))
    return gate and gate.renamed([FALSE, *literals])


@lru_cache(maxsize=1 << 16)
def _identify_sorted(table: int, width: int) -> Inequality | None:
    for index, (heavier, lighter) in enumerate(pairwise(input_tables(width))):
        if (table & lighter & ~heavier) >> (1 << index) & ~table:
            return None
    guards, rest = peel(table, width)
    if rest in (0, all_ones(width)):
        return decision_list(guards, ALWAYS if rest else NEVER)
    return separating_gate(assignments(width), to_bits([table], 1 << width)[0])


def least_weights(gate: Inequality) -> Inequality:
    """The same function with the least sum of weights. A gate too wide for a truth table is only clipped."""
    width = len(gate.weights)
    if width > _WIDEST_TABLE:
        # A weight that fires the gate alone, or that it cannot do without, gains nothing by being larger.
        for _ in range(2):
            clipped = [min(weight, gate.threshold) for weight in gate.weights]
            gate = Inequality.at_least(clipped, gate.literals, gate.threshold).negated()
        return gate
    least = identify(fired(gate.weights, gate.threshold, input_tables(width), 1 << width), width)
    return least.renamed([FALSE, *gate.literals]) if least else gate


def decision_list(guards: Sequence[tuple[int, bool]], otherwise: Inequality) -> Inequality:
    """One gate for a list of (literal, answer): the first literal that is 1 gives its answer."""
    weights, literals, threshold = [*otherwise.weights], [*otherwise.literals], otherwise.threshold
    for literal, answer in reversed(guards):
        weight = threshold if answer else sum(weights) + 1 - threshold
        weights.append(weight)
        literals.append(literal if answer else negate(literal))
        threshold += 0 if answer else weight
    return Inequality.at_least(weights, literals, threshold)


def separating_gate(rows: ArrayLike, targets: ArrayLike) -> Inequality | None:
    """`separate`, as a gate that reads column i from node i + 1."""
    answer = separate(rows, targets)
    return on_inputs(answer) if isinstance(answer, Perceptron) else None


def peel(table: int, width: int) -> tuple[list[tuple[int, bool]], int]:
    """The literals that settle the answer alone, in order and with those answers, and the function left."""
    guards: list[tuple[int, bool]] = []
    constants = (0, all_ones(width))
    index = 0
    while index < width and table not in constants:
        low, high = cofactors(table, width, index)
        if high in constants or low in constants:
            inverted = high not in constants
            guards.append((input_literal(index, inverted), bool(low if inverted else high)))
            table, index = high if inverted else low, 0
        else:
            index += 1
    return guards, table
