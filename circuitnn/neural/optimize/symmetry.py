"""Outputs that depend only on how many of their inputs are 1 take two layers, whatever gates they had."""

from collections.abc import Sequence

import numpy as np

from circuitnn.logic.truth_tables import support
from circuitnn.neural.netlist import Netlist
from circuitnn.neural.optimize.arithmetic import by_counts
from circuitnn.neural.optimize.merging import Merger
from circuitnn.neural.simplification import signal_tables
from circuitnn.synthesis.tables import to_bits


def with_counts(netlist: Netlist, output_names: Sequence[str]) -> Netlist | None:
    """None if no output is symmetric, or if the truth table is too large to tell."""
    width, tables = netlist.input_count, signal_tables(netlist)
    if tables is None:
        return None
    merger = Merger(netlist, None)
    outputs = merger.include(netlist)
    found = False
    for position, (name, driver) in enumerate(zip(output_names, netlist.drivers, strict=True)):
        table = tables[driver]
        inputs = sorted(support(table, width))
        counts = np.bitwise_count(np.arange(1 << width) & sum(1 << index for index in inputs))
        bits, answers = to_bits([table], 1 << width)[0], np.zeros(len(inputs) + 1, np.uint8)
        answers[counts] = bits
        if np.array_equal(answers[counts], bits):
            outputs[position] = by_counts(
                merger, name, [merger.inputs[at] for at in inputs], answers.tolist()
            )
            found = True
    return merger.finished(outputs, output_names) if found else None
