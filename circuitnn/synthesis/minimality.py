"""Lower bounds, and the exact search that closes the gap to them for small functions."""

from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.cells import Rules
from circuitnn.synthesis.demands import Demands
from circuitnn.synthesis.exact import network_of
from circuitnn.synthesis.netlist import Netlist
from circuitnn.synthesis.separability import separate
from circuitnn.synthesis.tables import from_bits, to_bits

_EXACT_ROWS = 32
_EXACT_GATES = 7
# Of a longer table, this many rows are searched. What they need, the whole table needs.
_BOUNDING_ROWS = 16
_BOUNDING_GATES = 4
_MOST_OUTPUTS = 256
_PROGRAM_INPUTS = 64


def fewest_gates(netlist: Netlist, demands: Demands, complete: bool, rules: Rules) -> tuple[Netlist, bool]:
    """A netlist with no more gates, and whether it has the fewest. `complete` demands leave no vector out."""
    demands = _without_idle_rows(demands)
    if netlist.gate_count <= _gates_needed(demands, netlist.gate_count):
        return netlist, True
    if not complete or demands.rows > _EXACT_ROWS:
        few = netlist.gate_count <= _BOUNDING_GATES
        part = _first_rows(demands, _BOUNDING_ROWS)
        return netlist, few and network_of(netlist.gate_count - 1, part, rules) == "impossible"
    while 0 < netlist.gate_count <= _EXACT_GATES:
        smaller = network_of(netlist.gate_count - 1, demands, rules)
        if isinstance(smaller, str):
            return netlist, smaller == "impossible"
        if not smaller.obeys(rules):
            break
        netlist = smaller
    return netlist, netlist.gate_count == 0


def is_shallowest(depth: int, demands: Demands, rules: Rules) -> bool:
    """Whether one level less is shown to be too few."""
    outputs = _gate_outputs(demands)
    if depth <= 1:
        return bool(outputs) or depth == 0
    if demands.is_truth_table and any(
        _needed_inputs(on, off, demands) > rules.fanin ** (depth - 1) for on, off in outputs
    ):
        return True
    return depth == 2 and not all(_may_be_one_gate(on, off, demands) for on, off in outputs)


def _gates_needed(demands: Demands, enough: int) -> int:
    """Outputs that conflict need a gate each, and one gate more if none of them can be the first."""
    distinct = _gate_outputs(demands)
    if enough != len(distinct) + 1 or not distinct:
        return len(distinct)
    return len(distinct) + (not any(_may_be_one_gate(on, off, demands) for on, off in distinct))


def _gate_outputs(demands: Demands) -> list[tuple[int, int]]:
    """Outputs of which none can be an input, and no two can be the same signal."""
    found: list[tuple[int, int]] = []
    for on, off in demands.outputs[:_MOST_OUTPUTS]:
        is_wire = any(table & (on | off) == on for table in demands.inputs)
        if not is_wire and all(on & other_off or off & other_on for other_on, other_off in found):
            found.append((on, off))
    return found


def _may_be_one_gate(on: int, off: int, demands: Demands) -> bool:
    return len(demands.inputs) > _PROGRAM_INPUTS or isinstance(
        separate(*demands.examples(on, off)), Perceptron
    )


def _needed_inputs(on: int, off: int, demands: Demands) -> int:
    """How many inputs change the output by themselves somewhere."""
    columns = enumerate(demands.inputs)
    return sum(bool((on << (1 << at) & off | off << (1 << at) & on) & column) for at, column in columns)


def _without_idle_rows(demands: Demands) -> Demands:
    bits = to_bits([table for pair in demands.outputs for table in pair], demands.rows)
    kept = bits.any(axis=0)
    if not kept.any():
        return demands
    inputs = [from_bits(column[kept]) for column in to_bits(demands.inputs, demands.rows)]
    tables = [from_bits(column[kept]) for column in bits]
    return Demands(int(kept.sum()), inputs, list(zip(tables[::2], tables[1::2], strict=True)))


def _first_rows(demands: Demands, count: int) -> Demands:
    count = min(count, demands.rows)
    mask = (1 << count) - 1
    outputs = [(on & mask, off & mask) for on, off in demands.outputs]
    return Demands(count, [table & mask for table in demands.inputs], outputs)
