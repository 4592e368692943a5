"""Outputs that depend only on how many of their inputs are 1 take two layers, whatever gates they had."""

from collections.abc import Sequence

from circuitnn.compiler.netlist import Netlist
from circuitnn.compiler.optimize.arithmetic import WIDEST_COUNT, by_counts
from circuitnn.compiler.optimize.merging import Merger
from circuitnn.logic.graph import Logic
from circuitnn.synthesis.symmetry import symmetric_outputs


def with_counts(netlist: Netlist, output_names: Sequence[str]) -> Netlist | None:
    """None if no output is symmetric."""
    logic = Logic(netlist.input_count)
    literals = netlist.lowered(logic)
    found = symmetric_outputs(logic, [literals[at] for at in netlist.drivers], range(2, WIDEST_COUNT + 1))
    if not found:
        return None
    merger = Merger(netlist, None)
    outputs = merger.include(netlist)
    for position, (inputs, answers) in found.items():
        outputs[position] = by_counts(merger, output_names[position], inputs, answers)
    return merger.finished(outputs, output_names)
