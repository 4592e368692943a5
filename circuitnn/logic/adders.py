"""Finds the XORs, majorities and full adders in a graph, however they were spelt, by rewriting small cuts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import permutations, product

from circuitnn.logic.cuts import Cut, merged_cuts, trivial_cut
from circuitnn.logic.graph import AND, Copies, Logic
from circuitnn.logic.literals import FALSE, copied, is_inverted, negate, negate_if, node_of
from circuitnn.logic.rebuilding import rebuilt
from circuitnn.logic.truth_tables import all_ones, input_tables

# The shapes of a cut's function. A sum is an XOR whose leaves have a majority too. An early AND reads only
# nodes that come before the latest operand.
_WIRE, _MAJORITY, _EARLY_AND, _SUM, _MUX, _XOR2, _XOR3, _AND, _OTHER = range(9)
# The rank of each shape that is looked for, and how many cuts of each node are kept.
_FOR_MAPPING = {_SUM: 0, _XOR2: 1, _XOR3: 2, _MAJORITY: 3}, 10
_FOR_DEPTH = {_WIRE: 0, _MAJORITY: 1, _EARLY_AND: 2, _SUM: 3, _MUX: 4, _XOR2: 5, _XOR3: 5, _AND: 6}, 8


def with_adders(logic: Logic, outputs: Sequence[int], *, shallow: bool = False) -> tuple[Logic, list[int]]:
    """The same functions with XOR and majority nodes wherever they fit, each carry before its sum.

    `shallow` is for a graph that will not be mapped. It prefers early leaves, and rewrites multiplexers too.
    """
    ranks, kept = _FOR_DEPTH if shallow else _FOR_MAPPING
    if shallow:
        logic, outputs = with_plain_xors(logic, outputs)
    cuts = [[trivial_cut(node)] for node in range(len(logic.nodes))]
    carries: defaultdict[tuple[int, ...], list[Cut]] = defaultdict(list)
    for node in range(logic.input_count + 1, len(logic.nodes)):
        found = merged_cuts(logic.nodes[node], cuts, 3)
        if shallow:
            found.sort(key=lambda cut: (len(cut.leaves), cut.leaves[::-1]))
        for cut in found[:kept]:
            cuts[node].append(cut)
            if _match(cut.table, len(cut.leaves))[0] == _MAJORITY:
                carries[cut.leaves].append(cut)

    def shape_of(node: int, cut: Cut) -> int:
        shape = _match(cut.table, len(cut.leaves))[0]
        if shape == _AND and cut.leaves[-1] < node_of(logic.nodes[node][1]):
            return _EARLY_AND
        return _SUM if shape == _XOR3 and cut.leaves in carries else shape

    def build(new: Logic, node: int, copies: Copies) -> int | None:
        best = min(cuts[node][1:], key=lambda cut: ranks.get(shape_of(node, cut), _OTHER), default=None)
        if best is None or (shape := shape_of(node, best)) not in ranks:
            return None
        for carry in carries[best.leaves] if shape == _SUM else ():
            _build_cut(new, carry, copies)
        return _build_cut(new, best, copies)

    return rebuilt(logic, outputs, build)


def _build_cut(new: Logic, cut: Cut, copies: Copies) -> int:
    _, template, output = _match(cut.table, len(cut.leaves))
    return new.instantiate(template, [copies[leaf] for leaf in cut.leaves], output)


def with_plain_xors(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """A quick look for an XOR's usual three ANDs, which leaves far fewer nodes to list the cuts of."""

    def build(new: Logic, node: int, copies: Copies) -> int | None:
        kind, a, b, _ = logic.nodes[node]
        left, right = logic.nodes[node_of(a)], logic.nodes[node_of(b)]
        is_nor = kind == AND and is_inverted(a) and is_inverted(b)
        if is_nor and left[0] == right[0] == AND and left[1:3] == (negate(right[1]), negate(right[2])):
            return new.xor(*copied(copies, left[1:]))
        return None

    return rebuilt(logic, outputs, build)


@cache
def _match(table: int, width: int) -> tuple[int, Logic, int]:
    """The shape of a function that needs all its inputs, and a graph of it with its output."""
    ones, shapes = all_ones(width), Logic(width)
    literals = zip(shapes.inputs, input_tables(width), strict=True)
    # Each way to order and invert the inputs, as (literal, table). Missing ones are constants.
    for order, flips in product(permutations(literals), product((0, 1), repeat=width)):
        given = [
            (negate_if(literal, flip), column ^ ones * flip)
            for (literal, column), flip in zip(order, flips, strict=True)
        ]
        (a, x), (b, y), (c, z) = [*given, *[(FALSE, 0)] * (3 - width)]
        forms = [
            ((_WIRE, _WIRE, _XOR2, _XOR3)[width], x ^ y ^ z, shapes.xor(a, b, c)),
            (_AND if width < 3 else _MAJORITY, x & y | z & (x | y), shapes.maj(a, b, c)),
            (_MUX, x & y | ~x & z, shapes.or_(shapes.and_(a, b), shapes.and_(negate(a), c))),
        ]
        for shape, function, output in forms:
            if table in (function, function ^ ones):
                template, (output,) = shapes.trimmed([negate_if(output, table != function)])
                return shape, template, output
    return _OTHER, shapes, FALSE
