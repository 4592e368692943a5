"""Wide outputs that only count their inputs, each built from a few gates that read them all."""

from collections.abc import Mapping

from circuitnn.synthesis.cells import Cell, Rules
from circuitnn.synthesis.netlist import Netlist
from circuitnn.synthesis.sums import folded_networks
from circuitnn.synthesis.symmetry import Symmetric


def with_counters(netlist: Netlist, functions: Mapping[int, Symmetric], rules: Rules) -> Netlist:
    copy = netlist.rebuilt()
    outputs = [*copy.outputs]
    for position, function in functions.items():
        networks = [cells for cells in _networks(function, rules) if all(map(rules.admit, cells))]
        if networks:
            best = networks[0] if rules.goal == "depth" else min(networks, key=len)
            outputs[position] = copy.add_all(best, function.inputs)
    copy.set_outputs(outputs)
    return copy.rebuilt()


def _networks(function: Symmetric, rules: Rules) -> list[list[Cell]]:
    """The shallowest first. A bit of the count comes from the one counter that all its bits share."""
    width, answers = len(function.inputs), function.answers
    cells, weights = list[Cell](), [1] * width
    for place in reversed(range(width.bit_length()) if rules.goal != "depth" else ()):
        cell = Cell.at_least(weights, range(2, 2 * len(weights) + 2, 2), 1 << place)
        if all(answer ^ answers[0] == count >> place & 1 for count, answer in enumerate(answers)):
            return [[*cells, cell.negated() if answers[0] else cell]]
        cells.append(cell)
        weights.append(-1 << place)
    return [*folded_networks([1] * width, function.by_count)]
