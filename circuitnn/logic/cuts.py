"""Cut enumeration. A cut of a node is a set of leaves that the node is a function of."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from circuitnn.logic.graph import Node
from circuitnn.logic.literals import input_literals, is_inverted, node_of
from circuitnn.logic.simulation import operate
from circuitnn.logic.table_arrays import restricted, rewired
from circuitnn.logic.truth_tables import all_ones, support


def merged_leaves[Leaves: Iterable[int]](
    left: Iterable[frozenset[int]], right: Collection[Leaves], most: int
) -> dict[frozenset[int], tuple[frozenset[int], Leaves]]:
    """Each union of a left and a right cut that has at most `most` leaves, and the first pair to give it."""
    unions: dict[frozenset[int], tuple[frozenset[int], Leaves]] = {}
    for first in left:
        # A full cut can only take in its own subsets, which is quicker to test than a union.
        for second in filter(first.issuperset, right) if len(first) == most else right:
            if len(union := first.union(second)) <= most and union not in unions:
                unions[union] = first, second
    return unions


class Cut(NamedTuple):
    """`leaves` ascend, and `table` needs every one of them."""

    leaves: tuple[int, ...]
    table: int


def trivial_cut(node: int) -> Cut:
    return Cut((node,), 0b10)


def merged_cuts(node: Node, cuts: Sequence[Sequence[Cut]], most: int) -> list[Cut]:
    """The cuts of at most `most` leaves that come of one cut from each operand."""
    kind, *operands = node
    operands = [operand for operand in operands if operand]
    choices: dict[frozenset[int], tuple[Cut, ...]] = {frozenset(): ()}
    for operand in operands:
        by_leaves = {cut.leaves: cut for cut in cuts[node_of(operand)]}
        unions = merged_leaves(choices, by_leaves, most)
        choices = {union: (*choices[left], by_leaves[right]) for union, (left, right) in unions.items()}
    found, flips = [], [*map(is_inverted, operands)]
    for union, chosen in choices.items():
        leaves, width = tuple(sorted(union)), len(union)
        literal_of = dict(zip(leaves, input_literals(width), strict=True)).__getitem__
        ones = all_ones(width)
        a, b, *rest = [
            rewired(cut.table, tuple(map(literal_of, cut.leaves)), width) ^ ones * flip
            for cut, flip in zip(chosen, flips, strict=True)
        ]
        table = operate(kind, a, b, rest[0] if rest else 0)
        if len(needed := support(table, width)) < width:
            kept = sorted(needed)
            leaves, table = tuple([leaves[index] for index in kept]), restricted(table, width, kept)
        found.append(Cut(leaves, table))
    return list(dict.fromkeys(found))
