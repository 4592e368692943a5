"""Outputs built straight from their tables, whatever structure they came with."""

from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literal, node_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import restricted
from circuitnn.logic.truth_tables import Decomposer, TooManyNodes, all_ones, support
from circuitnn.synthesis.costs import Rules
from circuitnn.synthesis.identification import separating_gate
from circuitnn.synthesis.partial_functions import PartialFunction
from circuitnn.synthesis.templates import Template, templates
from circuitnn.synthesis.weighted_sums import networks_of_sums

# Linear programs are for tables of up to this many bits in all.
_LARGEST_PROGRAM = 1 << 22
# The work that `Decomposer` gets for each node that it may build, and in all.
_SPLIT_WORK, _MOST_SPLIT_WORK = 1 << 22, 1 << 33


def with_collapsed_outputs(netlist: Netlist, function: PartialFunction, rules: Rules) -> Netlist | None:
    """A copy in which each output that has a template reads the inputs. None if no output has one."""
    copy = netlist.rebuilt()
    outputs = [*copy.outputs]
    for position, (on, off) in enumerate(function.outputs):
        found, inputs = _templates(on, off, function, rules)
        if found and node_of(outputs[position]) in copy.gates:
            best = min(
                found, key=lambda each: (max(each.delays, default=0) * (rules.goal == "depth"), each.price)
            )
            outputs[position] = copy.add_all(best.gates, [input_literal(index) for index in inputs])
    if outputs == copy.outputs:
        return None
    copy.set_outputs(outputs)
    return copy.rebuilt()


def _templates(
    on: int, off: int, function: PartialFunction, rules: Rules
) -> tuple[list[Template], list[int]]:
    """Templates, and the inputs that they read."""
    width = len(function.inputs)
    if function.is_truth_table and on | off == all_ones(width):
        inputs = sorted(support(on, width))
        return [*templates(restricted(on, width, inputs), len(inputs), rules)], inputs
    networks: list[list[Inequality]] = []
    if (on | off).bit_count() * width * len(function.outputs) <= _LARGEST_PROGRAM:
        networks += [[gate] for gate in [separating_gate(*function.examples(on, off))] if gate]
    if function.is_truth_table and not networks:
        networks += networks_of_sums(on, off, width)
    admitted = [gates for gates in networks if all(map(rules.admit, gates))]
    return [Template.of(gates, width, rules) for gates in admitted], [*range(width)]


def decomposed(function: PartialFunction, most_nodes: int) -> tuple[Logic, list[int]] | None:
    """A graph for a truth table, by splitting on inputs, unless it takes more nodes. Don't-cares become 0."""
    logic = Logic(len(function.inputs))
    decomposer = Decomposer(logic, min(_SPLIT_WORK * most_nodes, _MOST_SPLIT_WORK), most_nodes)
    try:
        return logic.trimmed([decomposer.build(on, tuple(logic.inputs)) for on, _ in function.outputs])
    except TooManyNodes:
        return None
