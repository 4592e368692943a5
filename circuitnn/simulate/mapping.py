"""Covers logic with the functions that a processor computes in one instruction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.truth_tables import decompose, input_tables
from circuitnn.simulate.cone import Cone

# A truth table of three inputs, and the nodes that it reads. With only two, it ignores the third input.
Step: TypeAlias = tuple[int, tuple[int, ...]]
# Three nodes that together decide another, highest first. Node 0 fills an unused place.
_Cut: TypeAlias = tuple[int, ...]

_CUTS_KEPT = 6
_PASSES = 3


class Program(NamedTuple):
    """A Cone whose operations are steps."""

    input_count: int
    steps: dict[int, Step]
    outputs: tuple[int, ...]


def map_to_three_inputs(cone: Cone) -> Program:
    """For AVX-512, where any function of three inputs is one instruction."""
    operands = cone.operands()
    roots = [literal >> 1 for literal in cone.outputs]
    cuts = _cuts(cone.input_count, operands)
    cover: Mapping[int, _Cut] = operands
    for _ in range(_PASSES):
        cover = _cheapest_cover(cuts, roots, Counter(chain(roots, *cover.values())))
    tables: dict[_Cut, dict[int, int]] = {}
    steps: dict[int, Step] = {}
    for node, cut in reversed(list(cover.items())):
        if cut not in tables:
            tables[cut] = dict(zip((*cut, 0), (*input_tables(3), 0), strict=True))
        steps[node] = _table(cone, node, tables[cut]), cut[: 3 - cut.count(0)]
    return Program(cone.input_count, steps, cone.outputs)


def _cuts(input_count: int, operands: Mapping[int, tuple[int, ...]]) -> dict[int, list[_Cut]]:
    """Some cuts of each operation."""
    offered = {node: [frozenset((node,))] for node in range(input_count + 1)}
    cuts: dict[int, list[_Cut]] = {}
    for node, reads in operands.items():
        if len(reads) == 3:
            cuts[node] = [reads]
            offered[node] = [frozenset((node,)), frozenset(reads)]
            continue
        found = [*{cut: 0 for x in offered[reads[0]] for y in offered[reads[1]] if len(cut := x | y) <= 3}]
        del found[1:-_CUTS_KEPT]
        cuts[node] = [(*sorted(cut, reverse=True), 0, 0)[:3] for cut in found]
        offered[node] = [frozenset((node,)), *found]
    return cuts


def _cheapest_cover(
    cuts: dict[int, list[_Cut]], roots: Sequence[int], readers: Mapping[int, int]
) -> dict[int, _Cut]:
    """Choose cuts by area flow: what a node costs is shared among the readers that it is expected to have."""
    flow = [0.0] * (max(roots, default=0) + 1)
    best = {}
    for node, options in cuts.items():
        least = float("inf")
        for cut in options:
            a, b, c = cut
            cost = flow[a] + flow[b] + flow[c]
            if cost < least:
                least, best[node] = cost, cut
        flow[node] = (1 + least) / readers.get(node, 1)
    needed = set(roots)
    cover = {}
    for node, cut in reversed(best.items()):
        if node in needed:
            cover[node] = cut
            needed.update(cut)
    return cover


def _table(cone: Cone, root: int, known: dict[int, int]) -> int:
    """The table of a node over a cut. `known` starts with the cut's own nodes, and keeps what is found."""
    pending = [root]
    while pending:
        kind, a, b, c = cone.nodes[pending[-1]]
        if a >> 1 not in known:
            pending.append(a >> 1)
        elif b >> 1 not in known:
            pending.append(b >> 1)
        elif c >> 1 not in known:
            pending.append(c >> 1)
        else:
            x, y, z = known[a >> 1] ^ -(a & 1), known[b >> 1] ^ -(b & 1), known[c >> 1] ^ -(c & 1)
            known[pending.pop()] = (
                x & y if kind == AND else x ^ y ^ z if kind == XOR else x & y | z & (x | y)
            ) & 0xFF
    return known[root]


def map_to_two_inputs(cone: Cone) -> Program:
    """For AVX2. Going through three inputs finds the XORs and adders that a netlist spells out in ANDs."""
    logic = Logic(cone.input_count)
    literals = dict(enumerate([0, *logic.inputs]))
    for node, (table, reads) in map_to_three_inputs(cone).steps.items():
        template, output = decompose(table, 3)
        literals[node] = logic.instantiate(template, [literals[read] for read in (*reads, 0, 0)[:3]], output)
    rebuilt = Cone.of(logic, [literals[output >> 1] ^ output & 1 for output in cone.outputs])
    return min(map(_split, (cone, rebuilt)), key=lambda program: len(program.steps))


def _split(cone: Cone) -> Program:
    """An XOR and a majority of the same three share a step, so that a full adder takes five."""
    logic = Logic(cone.input_count)
    literals = dict(enumerate([0, *logic.inputs]))
    for node, (kind, a, b, c) in cone.nodes.items():
        x, y, z = literals[a >> 1] ^ a & 1, literals[b >> 1] ^ b & 1, literals[c >> 1] ^ c & 1
        if kind == AND:
            literals[node] = logic.and_(x, y)
        elif kind == XOR:
            literals[node] = logic.xor(logic.xor(y, z), x)
        else:
            differ = logic.xor(y, z)
            literals[node] = logic.or_(logic.and_(y, z), logic.and_(x, differ))
    outputs = tuple([literals[output >> 1] ^ output & 1 for output in cone.outputs])
    steps: dict[int, Step] = {}
    for node, (kind, a, b, _) in Cone.of(logic, outputs).nodes.items():
        x, y = 0xAA ^ -(a & 1), 0xCC ^ -(b & 1)
        steps[node] = (x & y if kind == AND else x ^ y) & 0xFF, (a >> 1, b >> 1)
    return Program(cone.input_count, steps, outputs)
