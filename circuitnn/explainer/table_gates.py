"""Gates for a bare truth table, in the form that is easiest to read."""

from circuitnn.logic.inequality import ALWAYS, NEVER, Inequality
from circuitnn.logic.isop import sum_of_products
from circuitnn.logic.literals import FALSE, input_literal, is_inverted, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import restricted
from circuitnn.logic.truth_tables import all_ones, support
from circuitnn.synthesis.identification import identify

# A function of more inputs, or with more cubes, becomes a decision diagram.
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
        # If the function is unate in this input, the multiplexer is one majority gate. Else it takes two.
        if not halves[0] & ~halves[1]:
            gate = Inequality.on_nodes([(select, 1), (low, 1), (high, 1)], 2)
        elif not halves[1] & ~halves[0]:
            gate = Inequality.on_nodes([(select, -1), (low, 1), (high, 1)], 1)
        else:
            chosen = netlist.append(Inequality.on_nodes([(select, 1), (high, 1)], 2), f"{stem}_and")
            gate = Inequality.on_nodes([(select, -1), (low, 1), (chosen, 2)], 1)
    shared[table, width] = netlist.append(gate, f"{stem}_if")
    return shared[table, width]
