"""Lower bounds, and the exact search that closes the gap to them for small functions."""

from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import from_bits, to_bits
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.costs import Rules, gate_count
from circuitnn.synthesis.partial_functions import PartialFunction
from circuitnn.synthesis.passes.exact import network_of
from circuitnn.synthesis.separability import separate

# Exact synthesis runs on up to this many rows, and this many gates.
_EXACT_ROWS = 32
_EXACT_GATES = 7
# For a longer table it runs on the first rows only, which gives a lower bound.
_BOUNDING_ROWS = 16
_BOUNDING_GATES = 4
_MOST_OUTPUTS = 256
_PROGRAM_INPUTS = 64


def fewest_gates(
    netlist: Netlist, function: PartialFunction, complete: bool, rules: Rules
) -> tuple[Netlist, bool]:
    """A netlist with no more gates, and whether it has the fewest. A `complete` function has every row."""
    function = _care_rows(function)
    if gate_count(netlist) <= _lower_bound(function, gate_count(netlist)):
        return netlist, True
    if not complete or function.rows > _EXACT_ROWS:
        few = gate_count(netlist) <= _BOUNDING_GATES
        part = _first_rows(function, _BOUNDING_ROWS)
        return netlist, few and network_of(gate_count(netlist) - 1, part, rules) == "impossible"
    while 0 < gate_count(netlist) <= _EXACT_GATES:
        smaller = network_of(gate_count(netlist) - 1, function, rules)
        if isinstance(smaller, str):
            return netlist, smaller == "impossible"
        if not rules.admit_all(smaller):
            break
        netlist = smaller
    return netlist, gate_count(netlist) == 0


def is_shallowest(depth: int, function: PartialFunction, rules: Rules) -> bool:
    """Whether one level less is shown to be too few."""
    outputs = _gate_outputs(function)
    if depth <= 1:
        return bool(outputs) or depth == 0
    if function.is_truth_table and any(
        _needed_inputs(on, off, function) > rules.fanin ** (depth - 1) for on, off in outputs
    ):
        return True
    return depth == 2 and not all(_may_be_one_gate(on, off, function) for on, off in outputs)


def _lower_bound(function: PartialFunction, enough: int) -> int:
    """Outputs that conflict need a gate each, and one gate more if none of them can be the first."""
    distinct = _gate_outputs(function)
    if enough != len(distinct) + 1 or not distinct:
        return len(distinct)
    return len(distinct) + (not any(_may_be_one_gate(on, off, function) for on, off in distinct))


def _gate_outputs(function: PartialFunction) -> list[tuple[int, int]]:
    """Outputs of which none can be an input, and no two can be the same signal."""
    found: list[tuple[int, int]] = []
    for on, off in function.outputs[:_MOST_OUTPUTS]:
        is_wire = any(table & (on | off) == on for table in function.inputs)
        if not is_wire and all(on & other_off or off & other_on for other_on, other_off in found):
            found.append((on, off))
    return found


def _may_be_one_gate(on: int, off: int, function: PartialFunction) -> bool:
    return len(function.inputs) > _PROGRAM_INPUTS or isinstance(
        separate(*function.examples(on, off)), Perceptron
    )


def _needed_inputs(on: int, off: int, function: PartialFunction) -> int:
    """How many inputs change the output by themselves somewhere."""
    columns = enumerate(function.inputs)
    return sum(bool((on << (1 << at) & off | off << (1 << at) & on) & column) for at, column in columns)


def _care_rows(function: PartialFunction) -> PartialFunction:
    bits = to_bits([table for pair in function.outputs for table in pair], function.rows)
    kept = bits.any(axis=0)
    if not kept.any():
        return function
    inputs = [from_bits(column[kept]) for column in to_bits(function.inputs, function.rows)]
    tables = [from_bits(column[kept]) for column in bits]
    return PartialFunction(int(kept.sum()), inputs, list(zip(tables[::2], tables[1::2], strict=True)))


def _first_rows(function: PartialFunction, count: int) -> PartialFunction:
    count = min(count, function.rows)
    mask = (1 << count) - 1
    outputs = [(on & mask, off & mask) for on, off in function.outputs]
    return PartialFunction(count, [table & mask for table in function.inputs], outputs)
