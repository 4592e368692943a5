"""Gates for a bare truth table, in the form that is easiest to read."""

from functools import lru_cache
from typing import TypeAlias

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality
from circuitnn.logic.literals import FALSE, input_literal, is_inverted, node_of
from circuitnn.logic.netlist import Netlist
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
        literals = [FALSE, *map(input_literal, inputs)]
        if gate := identify(own, len(inputs)):
            return netlist.append(gate.renamed(literals), name)
        if len(cubes := sum_of_products(own, len(inputs))) <= _MOST_CUBES:
            terms = [
                _add_cube(netlist, name, [input_literal(inputs[at], 1 - value) for at, value in cube])
                for cube in cubes
            ]
            return netlist.append(Inequality.on_nodes([(term, 1) for term in terms], 1), name)
    return _add_diagram(netlist, name, table, netlist.input_count, shared)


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


def _add_cube(netlist: Netlist, stem: str, literals: list[int]) -> int:
    if len(literals) == 1 and not is_inverted(literals[0]):
        return node_of(literals[0])
    return netlist.append(Inequality.at_least([1] * len(literals), literals, len(literals)), f"{stem}_and")


def _add_diagram(
    netlist: Netlist, stem: str, table: int, width: int, shared: dict[tuple[int, int], int]
) -> int:
    """Decide on the last input first. Recursion is bounded by the width."""
    if (table, width) in shared:
        return shared[table, width]
    if width == 0:
        gate = ALWAYS if table else NEVER
    else:
        select, halves = width, (table & all_ones(width - 1), table >> (1 << width - 1))
        low, high = (_add_diagram(netlist, stem, half, width - 1, shared) for half in halves)
        if low == high:
            return low
        # The majority of these three is the choice, unless the input can both raise and lower the output.
        if not halves[0] & ~halves[1]:
            gate = Inequality.on_nodes([(select, 1), (low, 1), (high, 1)], 2)
        elif not halves[1] & ~halves[0]:
            gate = Inequality.on_nodes([(select, -1), (low, 1), (high, 1)], 1)
        else:
            chosen = netlist.append(Inequality.on_nodes([(select, 1), (high, 1)], 2), f"{stem}_and")
            gate = Inequality.on_nodes([(select, -1), (low, 1), (chosen, 2)], 1)
    shared[table, width] = netlist.append(gate, f"{stem}_if")
    return shared[table, width]
