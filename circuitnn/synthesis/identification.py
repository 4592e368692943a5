"""Recognises the truth tables that one cell computes. Most others are turned away by a few bit operations."""

from functools import lru_cache
from itertools import pairwise

from numpy.typing import ArrayLike

from circuitnn.logic.truth_tables import cofactors, input_tables
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.cells import ALWAYS, NEVER, Cell, Rules
from circuitnn.synthesis.separability import separate
from circuitnn.synthesis.tables import all_ones, assignments, fired, rewired, to_bits

_WIDEST_TABLE = 12


@lru_cache(maxsize=1 << 16)
def identify(table: int, width: int) -> Cell | None:
    """The cell with the least weights, over nodes 1 to `width`, if there is one."""
    if table in (0, all_ones(width)):
        return ALWAYS if table else NEVER
    influences = []
    for index, column in enumerate(input_tables(width)):
        high = (table & column) >> (1 << index)
        low = table & ~column
        if low & ~high and high & ~low:
            return None
        if low != high:
            influences.append((-(low ^ high).bit_count(), 2 * index + 2 + bool(low & ~high)))
    # With every input rising and the most influential first, all variants of a function look the same.
    literals = [literal for _, literal in sorted(influences)]
    places = {(literal >> 1) - 1: 2 * place + 2 + (literal & 1) for place, literal in enumerate(literals)}
    rising = rewired(table, tuple([places.get(index, 0) for index in range(width)]), len(literals))
    cell = _identify_sorted(rising, len(literals))
    return cell and cell.renamed([0, *literals])


@lru_cache(maxsize=1 << 16)
def _identify_sorted(table: int, width: int) -> Cell | None:
    for index, (heavier, lighter) in enumerate(pairwise(input_tables(width))):
        if (table & lighter & ~heavier) >> (1 << index) & ~table:
            return None
    guards, rest = peel(table, width)
    if rest in (0, all_ones(width)):
        return (ALWAYS if rest else NEVER).guarded(guards)
    return separating_cell(assignments(width), to_bits([table], 1 << width)[0])


def lightest(cell: Cell, rules: Rules) -> Cell:
    """The same function with the least weights, if the cell is narrow enough to have a table."""
    width = len(cell.weights)
    if width > _WIDEST_TABLE:
        # A weight that fires the cell alone, or that it cannot do without, gains nothing by being larger.
        for _ in range(2):
            clipped = [min(weight, cell.threshold) for weight in cell.weights]
            cell = Cell.at_least(clipped, cell.literals, cell.threshold).negated()
        return cell
    best = identify(fired(cell.weights, cell.threshold, input_tables(width), 1 << width), width)
    return (
        best.renamed([0, *cell.literals]) if best and (rules.admit(best) or not rules.admit(cell)) else cell
    )


def separating_cell(rows: ArrayLike, targets: ArrayLike) -> Cell | None:
    """`separate`, as a cell that reads column i from node i + 1."""
    answer = separate(rows, targets)
    if not isinstance(answer, Perceptron):
        return None
    return Cell.of(answer, range(2, 2 * len(answer.weights) + 2, 2))


def peel(table: int, width: int) -> tuple[list[tuple[int, bool]], int]:
    """The literals that settle the answer alone, in order and with those answers, and the function left."""
    guards: list[tuple[int, bool]] = []
    constants = (0, all_ones(width))
    index = 0
    while index < width and table not in constants:
        low, high = cofactors(table, width, index)
        if high in constants or low in constants:
            inverted = high not in constants
            guards.append((2 * index + 2 + inverted, bool(low if inverted else high)))
            table, index = high if inverted else low, 0
        else:
            index += 1
    return guards, table
