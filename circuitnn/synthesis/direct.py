"""Outputs built straight from their tables, whatever structure they came with."""

from circuitnn.logic.graph import Logic
from circuitnn.logic.truth_tables import decompose, support
from circuitnn.synthesis.cells import Cell, Rules
from circuitnn.synthesis.demands import Demands
from circuitnn.synthesis.identification import separating_cell
from circuitnn.synthesis.netlist import Netlist
from circuitnn.synthesis.sums import networks_of_sums
from circuitnn.synthesis.tables import all_ones, restricted
from circuitnn.synthesis.templates import Template, templates

# Linear programs are for tables of up to this many bits in all.
_LARGEST_PROGRAM = 1 << 22


def with_direct_outputs(netlist: Netlist, demands: Demands, rules: Rules) -> Netlist | None:
    """A copy in which each output that has a template reads the inputs. None if no output has one."""
    copy = netlist.rebuilt()
    outputs = [*copy.outputs]
    for position, (on, off) in enumerate(demands.outputs):
        found, inputs = _templates(on, off, demands, rules)
        if found and outputs[position] >> 1 in copy.cells:
            best = min(
                found, key=lambda each: (max(each.delays, default=0) * (rules.goal == "depth"), each.price)
            )
            outputs[position] = copy.add_all(best.cells, [2 * index + 2 for index in inputs])
    if outputs == copy.outputs:
        return None
    copy.set_outputs(outputs)
    return copy.rebuilt()


def _templates(on: int, off: int, demands: Demands, rules: Rules) -> tuple[list[Template], list[int]]:
    """Templates, and the inputs that they read."""
    width = len(demands.inputs)
    if demands.is_truth_table and on | off == all_ones(width):
        inputs = sorted(support(on, width))
        return [*templates(restricted(on, width, inputs), len(inputs), rules)], inputs
    networks: list[list[Cell]] = []
    if (on | off).bit_count() * width * len(demands.outputs) <= _LARGEST_PROGRAM:
        networks += [[cell] for cell in [separating_cell(*demands.examples(on, off))] if cell]
    if demands.is_truth_table and not networks:
        networks += networks_of_sums(on, off, width)
    return [Template.of(cells, width, rules) for cells in networks if all(map(rules.admit, cells))], [
        *range(width)
    ]


def decomposed(demands: Demands) -> tuple[Logic, list[int]]:
    """A graph for a truth table, by splitting on inputs. Don't-cares become 0."""
    logic = Logic(len(demands.inputs))
    parts = [decompose(on, logic.input_count) for on, _ in demands.outputs]
    return logic, [logic.include(part, logic.inputs, [output])[0] for part, output in parts]
