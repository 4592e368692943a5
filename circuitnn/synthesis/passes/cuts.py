"""Cuts of a graph: sets of nodes that a node is a function of, each with that function."""

from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.logic.graph import AND, XOR, Node
from circuitnn.logic.truth_tables import support
from circuitnn.synthesis.tables import all_ones, restricted, rewired


class Cut(NamedTuple):
    """`leaves` ascend, and `table` needs every one of them."""

    leaves: tuple[int, ...]
    table: int


def own_cut(node: int) -> Cut:
    return Cut((node,), 0b10)


def merged_cuts(node: Node, cuts: Sequence[Sequence[Cut]], most: int) -> list[Cut]:
    """The cuts of at most `most` leaves that come of one cut from each operand."""
    kind, *operands = node
    operands = [operand for operand in operands if operand]
    choices: dict[frozenset[int], tuple[Cut, ...]] = {frozenset(): ()}
    for operand in operands:
        widened: dict[frozenset[int], tuple[Cut, ...]] = {}
        for leaves, chosen in choices.items():
            for cut in cuts[operand >> 1]:
                if len(union := leaves.union(cut.leaves)) <= most and union not in widened:
                    widened[union] = (*chosen, cut)
        choices = widened
    found = []
    for union, chosen in choices.items():
        leaves_in_order = tuple(sorted(union))
        width = len(union)
        literal_of = dict(zip(leaves_in_order, range(2, 2 * width + 2, 2), strict=True)).__getitem__
        ones = all_ones(width)
        a, b, *rest = [
            rewired(cut.table, tuple(map(literal_of, cut.leaves)), width) ^ (ones if operand & 1 else 0)
            for cut, operand in zip(chosen, operands, strict=True)
        ]
        c = rest[0] if rest else 0
        table = a & b if kind == AND else a ^ b ^ c if kind == XOR else a & b | c & (a | b)
        if len(needed := support(table, width)) < width:
            kept = sorted(needed)
            leaves_in_order, table = tuple([leaves_in_order[i] for i in kept]), restricted(table, width, kept)
        found.append(Cut(leaves_in_order, table))
    return list(dict.fromkeys(found))
