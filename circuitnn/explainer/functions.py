"""Gates for a bare truth table, in the form that is easiest to read."""

from functools import lru_cache
from typing import TypeAlias

from circuitnn.compiler.netlist import Netlist, Threshold, threshold_gate
from circuitnn.logic.truth_tables import cofactors, input_tables, support
from circuitnn.synthesis.identification import identify
from circuitnn.synthesis.tables import all_ones, restricted

# Each input of a product, and the value that it must have.
Cube: TypeAlias = tuple[tuple[int, int], ...]

_SEARCHED_INPUTS = 12
_MOST_CUBES = 64


def add_function(netlist: Netlist, name: str, table: int, shared: dict[tuple[int, int], int]) -> int:
    """One gate if that is enough, else a sum of products if it is short, else a decision diagram.

    `shared` keeps the diagram's nodes for later outputs.
    """
    inputs = sorted(support(table, netlist.input_count))
    if len(inputs) <= _SEARCHED_INPUTS:
        own = restricted(table, netlist.input_count, inputs)
        if gate := single_gate(own, len(inputs)):
            return netlist.add(name, gate._replace(sources=tuple(inputs[source] for source in gate.sources)))
        if len(cubes := sum_of_products(own, len(inputs))) <= _MOST_CUBES:
            terms = [_add_cube(netlist, name, [(inputs[at], value) for at, value in cube]) for cube in cubes]
            return netlist.add(name, threshold_gate([(term, 1) for term in terms], 1))
    return _add_diagram(netlist, name, table, netlist.input_count, shared)


def single_gate(table: int, width: int) -> Threshold | None:
    """The gate with the least weights that has this table, if there is one."""
    cell = identify(table, width)
    if cell is None:
        return None
    pairs = list(zip(cell.literals, cell.weights, strict=True))
    terms = [((literal >> 1) - 1, -weight if literal & 1 else weight) for literal, weight in pairs]
    return threshold_gate(terms, cell.threshold - sum(weight for literal, weight in pairs if literal & 1))


def sum_of_products(table: int, width: int) -> tuple[Cube, ...]:
    """A cover from which no product and no literal can be dropped."""
    return _cover(table, table, width, width)[0]


@lru_cache(maxsize=1 << 12)
def _cover(least: int, most: int, width: int, undecided: int) -> tuple[tuple[Cube, ...], int]:
    """Minato and Morreale's cover of a function between two tables, and its table.

    Recursion is bounded by the width.
    """
    if least == 0 or most == all_ones(width):
        return ((), 0) if least == 0 else (((),), most)
    index = undecided - 1
    (least0, least1), (most0, most1) = cofactors(least, width, index), cofactors(most, width, index)
    low, low_table = _cover(least0 & ~most1, most0, width, index)
    high, high_table = _cover(least1 & ~most0, most1, width, index)
    either, table = _cover(least0 & ~low_table | least1 & ~high_table, most0 & most1, width, index)
    column = input_tables(width)[index]
    cubes = (*either, *((*cube, (index, 0)) for cube in low), *((*cube, (index, 1)) for cube in high))
    return cubes, table | low_table & ~column | high_table & column


def _add_cube(netlist: Netlist, stem: str, cube: list[tuple[int, int]]) -> int:
    if len(cube) == 1 and cube[0][1]:
        return cube[0][0]
    terms = [(signal, 2 * value - 1) for signal, value in cube]
    return netlist.add(f"{stem}_and", threshold_gate(terms, sum(value for _, value in cube)))


def _add_diagram(
    netlist: Netlist, stem: str, table: int, width: int, shared: dict[tuple[int, int], int]
) -> int:
    """Decide on the last input first. Recursion is bounded by the width."""
    if (table, width) in shared:
        return shared[table, width]
    if width == 0:
        gate = Threshold((), (), 1 - table)
    else:
        select, halves = width - 1, (table & all_ones(width - 1), table >> (1 << width - 1))
        low, high = (_add_diagram(netlist, stem, half, select, shared) for half in halves)
        if low == high:
            return low
        # The majority of these three is the choice, unless the input can both raise and lower the output.
        if not halves[0] & ~halves[1]:
            gate = threshold_gate([(select, 1), (low, 1), (high, 1)], 2)
        elif not halves[1] & ~halves[0]:
            gate = threshold_gate([(select, -1), (low, 1), (high, 1)], 1)
        else:
            chosen = netlist.add(f"{stem}_and", threshold_gate([(select, 1), (high, 1)], 2))
            gate = threshold_gate([(select, -1), (low, 1), (chosen, 2)], 1)
    shared[table, width] = netlist.add(f"{stem}_if", gate)
    return shared[table, width]
