"""Technology mapping: covers logic with the functions that a processor computes in one instruction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, filterfalse
from math import inf
from typing import NamedTuple

from circuitnn.logic.cuts import merged_leaves
from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.literals import FALSE, copied, copy_of, input_literal, is_inverted, node_of, nodes_of
from circuitnn.logic.simulation import Simulation, operate
from circuitnn.logic.table_arrays import rewired
from circuitnn.logic.truth_tables import decompose, input_tables
from circuitnn.model.deadline import in_time
from circuitnn.model.ordering import reachable
from circuitnn.simulate.cone import Cone

# A truth table of three inputs, and the nodes that it reads. With only two, it ignores the third input.
type Step = tuple[int, tuple[int, ...]]
# The leaves of a cut, highest first. Node 0 fills an unused place.
type _Cut = tuple[int, ...]

_CUTS_KEPT = 6
# Each pass learns from the last how many readers a node will have. A fourth changes next to nothing.
_PASSES = 3
# Where readers were underestimated, costs can double at every level. They must stay finite.
_MOST_COST = 1e12


class Program(NamedTuple):
    """Steps by node number, in topological order, and the literals of the outputs."""

    steps: dict[int, Step]
    outputs: tuple[int, ...]


def map_to_three_inputs(cone: Cone) -> Program:
    """For AVX-512, where any function of three inputs is one instruction."""
    operands = cone.operands()
    roots = nodes_of(cone.outputs)
    cuts = _cuts(cone.input_count, operands)
    cover = operands
    for _ in range(_PASSES):
        cover = _cheapest_cover(cuts, roots, Counter(chain(roots, *cover.values())))
    simulations: dict[_Cut, Simulation] = {}
    steps: dict[int, Step] = {}
    for node, cut in in_time(reversed(cover.items())):
        if cut not in simulations:
            simulations[cut] = Simulation(zip(filter(None, cut), input_tables(3), strict=False), 8)
        steps[node] = _table(cone, operands, node, simulations[cut]), cut if cut[2] else cut[:2]
    return Program(steps, cone.outputs)


def map_to_two_inputs(cone: Cone) -> Program:
    """For AVX2. Going through three inputs finds the XORs and adders that a netlist spells out in ANDs."""
    logic = Logic(cone.input_count)
    copies = dict(enumerate([FALSE, *logic.inputs]))
    for node, (table, reads) in in_time(map_to_three_inputs(cone).steps.items()):
        template, output = decompose(table, 3)
        copies[node] = logic.instantiate(template, [copies[read] for read in (*reads, 0)[:3]], output)
    rebuilt = Cone.of(logic, copied(copies, cone.outputs))
    return min(map(_split, (cone, rebuilt)), key=lambda program: len(program.steps))


@cache
def reordered(table: int, order: tuple[int, int, int], inverted: tuple[int, int, int]) -> int:
    """The table when its operands come in this order, and some of them inverted."""
    return rewired(table, tuple(input_literal(order.index(at), inverted[at]) for at in range(3)), 3)


def _cuts(input_count: int, operands: Mapping[int, tuple[int, ...]]) -> dict[int, list[_Cut]]:
    """Some cuts of each operation: its operands, and unions of their cuts."""
    last_reader = {operand: node for node, reads in operands.items() for operand in reads}
    offered = {node: [frozenset((node,))] for node in range(input_count + 1)}
    cuts: dict[int, list[_Cut]] = {}
    for node, reads in in_time(operands.items()):
        if len(reads) == 3:
            found = [frozenset(reads)]
        else:
            left, right = offered[reads[0]], offered[reads[1]]
            found = [*merged_leaves(left, right, 3)]
            del found[1:-_CUTS_KEPT]
        cuts[node] = [(*sorted(cut, reverse=True), 0)[:3] for cut in found]
        offered[node] = [frozenset((node,)), *found]
        # Sets are large, and would be most of the memory.
        for operand in reads:
            if last_reader[operand] == node:
                del offered[operand]
    return cuts


def _cheapest_cover(
    cuts: dict[int, list[_Cut]], roots: Sequence[int], readers: Mapping[int, int]
) -> dict[int, _Cut]:
    """A cut for each node that is needed, last first. What a node costs is shared among its readers."""
    shares = [0.0] * (max(cuts, default=0) + 1)
    best = {}
    for node, options in in_time(cuts.items()):
        least = inf
        for cut in options:
            a, b, c = cut
            cost = shares[a] + shares[b] + shares[c]
            if cost < least:
                least, best[node] = cost, cut
        shares[node] = (1 + least if least < _MOST_COST else _MOST_COST) / readers.get(node, 1)
    needed = set(roots)
    cover = {}
    for node, cut in reversed(best.items()):
        if node in needed:
            cover[node] = cut
            needed.update(cut)
    return cover


def _table(cone: Cone, operands: Mapping[int, tuple[int, ...]], root: int, cut: Simulation) -> int:
    """The table of a node over a cut. The simulation starts with the leaves, and keeps what is found."""
    known = cut.by_node
    inside = [root]
    # Most cuts are the node's own operands, or were met before, and then need no walk.
    if not all(map(known.__contains__, operands[root])):
        inside = sorted(reachable(inside, lambda node: filterfalse(known.__contains__, operands[node])))
    cut.run(zip(inside, map(cone.nodes.__getitem__, inside), strict=True))
    return known[root]


def _split(cone: Cone) -> Program:
    """An XOR and a majority of the same three share a step, so that a full adder takes five."""
    logic = Logic(cone.input_count)
    copies = dict(enumerate([FALSE, *logic.inputs]))
    for node, (kind, a, b, c) in in_time(cone.nodes.items()):
        x, y, z = copy_of(copies, a), copy_of(copies, b), copy_of(copies, c)
        if kind == AND:
            copies[node] = logic.and_(x, y)
        elif kind == XOR:
            copies[node] = logic.xor(x, logic.xor(y, z))
        else:
            copies[node] = logic.or_(logic.and_(y, z), logic.and_(x, logic.xor(y, z)))
    split = Cone.of(logic, copied(copies, cone.outputs))
    first, second = ((table, table ^ 0xFF) for table in input_tables(3)[:2])
    steps: dict[int, Step] = {
        node: (operate(kind, first[is_inverted(a)], second[is_inverted(b)], 0), (node_of(a), node_of(b)))
        for node, (kind, a, b, _) in in_time(split.nodes.items())
    }
    return Program(steps, split.outputs)
