"""Respells each node of a graph as the shallowest small function of earlier nodes that it equals."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations, product

from circuitnn.logic.graph import AND, Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.truth_tables import input_tables
from circuitnn.synthesis.passes.cuts import Cut, merged_cuts, own_cut
from circuitnn.synthesis.tables import all_ones

_CUTS_KEPT = 8
# The shapes that are looked for, the best first. A sum is an XOR whose inputs have a majority too.
_WIRE, _MAJORITY, _EARLIER_AND, _SUM, _CHOICE, _XOR, _AND, _OTHER = range(8)


def rewritten(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """The same functions, with a node for each majority and XOR, and each choice as an OR of two ANDs."""
    logic, outputs = _with_xors(logic, outputs)
    cuts = [[own_cut(node)] for node in range(len(logic.nodes))]
    for node in range(logic.input_count + 1, len(logic.nodes)):
        found = merged_cuts(logic.nodes[node], cuts, 3)
        cuts[node] += sorted(found, key=lambda cut: (len(cut.leaves), cut.leaves[::-1]))[:_CUTS_KEPT]
    carried = {
        cut.leaves for each in cuts for cut in each if _shape(cut.table, len(cut.leaves))[0] == _MAJORITY
    }
    new = Logic(logic.input_count)
    copies = [FALSE, *new.inputs]
    for node in range(len(copies), len(logic.nodes)):
        kind, a, b, c = logic.nodes[node]

        def rank(cut: Cut, latest: int = a >> 1) -> int:
            shape = _shape(cut.table, len(cut.leaves))[0]
            if shape == _AND and cut.leaves[-1] < latest:
                return _EARLIER_AND
            return _SUM if shape == _XOR and cut.leaves in carried else shape

        best = min(cuts[node][1:], key=rank, default=None)
        if best is None or rank(best) == _OTHER:
            copies.append(new.apply(kind, *(copies[x >> 1] ^ x & 1 for x in (a, b, c))))
        else:
            _, template, output = _shape(best.table, len(best.leaves))
            copies.append(new.instantiate(template, [copies[leaf] for leaf in best.leaves], output))
    return new.trimmed([copies[output >> 1] ^ output & 1 for output in outputs])


def _with_xors(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """A quick look for the usual three ANDs, which leaves far fewer nodes to list the cuts of."""
    new = Logic(logic.input_count)
    copies = [FALSE, *new.inputs]
    for kind, a, b, c in logic.nodes[len(copies) :]:
        left, right = logic.nodes[a >> 1], logic.nodes[b >> 1]
        if kind == left[0] == right[0] == AND and a & b & 1 and left[1] ^ right[1] == left[2] ^ right[2] == 1:
            copies.append(new.xor(*(copies[x >> 1] ^ x & 1 for x in left[1:])))
        else:
            copies.append(new.apply(kind, *(copies[x >> 1] ^ x & 1 for x in (a, b, c))))
    return new.trimmed([copies[output >> 1] ^ output & 1 for output in outputs])


@cache
def _shape(table: int, width: int) -> tuple[int, Logic, int]:
    """The shape of a function that needs all its inputs, and a graph of it with its output."""
    ones, shapes = all_ones(width), Logic(width)
    literals = zip(shapes.inputs, input_tables(width), strict=True)
    # Each way to order and invert the inputs, as (literal, table). Missing ones are constants.
    for order, flips in product(permutations(literals), product((0, 1), repeat=width)):
        given = [
            (literal ^ flip, column ^ ones * flip)
            for (literal, column), flip in zip(order, flips, strict=True)
        ]
        (a, x), (b, y), (c, z) = [*given, *[(FALSE, 0)] * (3 - width)]
        forms = [
            (_WIRE if width < 2 else _XOR, x ^ y ^ z, shapes.xor(a, b, c)),
            (_AND if width < 3 else _MAJORITY, x & y | z & (x | y), shapes.maj(a, b, c)),
            (_CHOICE, x & y | ~x & z, shapes.or_(shapes.and_(a, b), shapes.and_(a ^ 1, c))),
        ]
        for shape, function, output in forms:
            if table in (function, function ^ ones):
                template, (output,) = shapes.trimmed([output ^ (table != function)])
                return shape, template, output
    return _OTHER, shapes, FALSE
