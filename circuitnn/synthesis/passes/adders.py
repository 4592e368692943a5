"""Finds the XORs, majorities and full adders in a graph, however they were spelt."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE
from circuitnn.logic.truth_tables import input_tables
from circuitnn.synthesis.passes.cuts import Cut, merged_cuts, own_cut

_CUTS_KEPT = 10
# The table of an XOR of two or of three, and whether it is inverted.
_XORS = {(2, 0x6): 0, (2, 0x9): 1, (3, 0x96): 0, (3, 0x69): 1}


def _majority_table(inverted: Sequence[int]) -> int:
    a, b, c = (column ^ 0xFF * flip for column, flip in zip(input_tables(3), inverted, strict=True))
    return a & b | c & (a | b)


# The table of a majority, and which of its inputs are inverted.
_MAJORITIES = {_majority_table(inverted): inverted for inverted in product((0, 1), repeat=3)}


def with_adders(logic: Logic, outputs: Sequence[int]) -> tuple[Logic, list[int]]:
    """The same functions with XOR and majority nodes wherever they fit, each carry before its sum."""
    cuts = _small_cuts(logic)
    carries: defaultdict[tuple[int, ...], list[Cut]] = defaultdict(list)
    for of_node in cuts:
        for cut in filter(_is_majority, of_node):
            carries[cut.leaves].append(cut)
    new = Logic(logic.input_count)
    copies = [FALSE, *new.inputs]

    def majority(cut: Cut) -> int:
        return new.maj(
            *(copies[leaf] ^ flip for leaf, flip in zip(cut.leaves, _MAJORITIES[cut.table], strict=True))
        )

    for node in range(len(copies), len(logic.nodes)):
        kind, a, b, c = logic.nodes[node]
        if xors := [cut for cut in cuts[node] if (len(cut.leaves), cut.table) in _XORS]:
            leaves, table = min(xors, key=lambda cut: (cut.leaves not in carries, len(cut.leaves)))
            for carry in carries.get(leaves, ()):
                majority(carry)
            copies.append(new.xor(*(copies[leaf] for leaf in leaves)) ^ _XORS[len(leaves), table])
        elif found := next(filter(_is_majority, cuts[node]), None):
            copies.append(majority(found))
        else:
            copies.append(new.apply(kind, *(copies[x >> 1] ^ x & 1 for x in (a, b, c))))
    return new.trimmed([copies[output >> 1] ^ output & 1 for output in outputs])


def _is_majority(cut: Cut) -> bool:
    return len(cut.leaves) == 3 and cut.table in _MAJORITIES


def _small_cuts(logic: Logic) -> list[list[Cut]]:
    cuts = [[own_cut(node)] for node in range(len(logic.nodes))]
    for node in range(logic.input_count + 1, len(logic.nodes)):
        cuts[node] += merged_cuts(logic.nodes[node], cuts, 3)[:_CUTS_KEPT]
    return cuts
