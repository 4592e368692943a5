"""Rebuilds a gate from its truth table over earlier signals, as an OR of few chains."""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.isop import Product, sum_of_products
from circuitnn.logic.literals import literal_of, table_of
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.table_arrays import fired
from circuitnn.logic.threshold import ENOUGH, INDISPENSABLE
from circuitnn.logic.truth_tables import TooManyNodes, all_ones, input_tables

# A function with a larger cover than this keeps its structure.
_MOST_CUBES, _MOST_SPLITS = 300, 2000

# The literals of an AND.
type Cube = frozenset[int]
# The steps of a chain that ends in 0. Each has a role, and a cube in place of a literal.
type Term = list[tuple[int, Cube]]


class CutCone(NamedTuple):
    """`leaves` have the latest last, and `inside` is in topological order."""

    leaves: list[int]
    inside: list[int]


class Reach(NamedTuple):
    """The most leaves of a cone, the most gates inside it, and the most levels of the OR of its terms."""

    leaves: int
    gates: int
    or_levels: int


def cones(netlist: Netlist, gate: Inequality, level: int, reach: Reach) -> list[CutCone]:
    """The largest and the smallest cone of a gate whose leaves are all at or below a level."""
    levels, leaves, inside, found = netlist.levels, set(gate.inputs), set[int](), list[CutCone]()
    # Where paths meet again the leaves become fewer, so the search goes on past too many.
    while len(inside) <= reach.gates and len(leaves) <= reach.gates // 2:
        latest = max(map(levels.__getitem__, leaves))
        if latest <= level and len(leaves) <= reach.leaves:
            found.append(CutCone(sorted(leaves, key=lambda leaf: (levels[leaf], leaf)), sorted(inside)))
        if not latest:
            break
        opened = [leaf for leaf in leaves if levels[leaf] == latest]
        inside.update(opened)
        leaves = leaves.union(*[netlist.gates[leaf].inputs for leaf in opened]) - inside
    return found[-1:] + found[:-1][:1]


def factored(
    netlist: Netlist, gate: Inequality, cone: CutCone, fanin: int, most: int
) -> tuple[list[Term], bool] | None:
    """At most `most` terms whose OR is the gate or, if marked, its complement."""
    latest = [leaf for leaf in cone.leaves if netlist.levels[leaf] == netlist.levels[cone.leaves[-1]]]
    late = {literal_of(leaf, flip) for leaf in latest for flip in (0, 1)}
    options = [
        (terms, inverted)
        for cubes, inverted in _covers(netlist, gate, cone, min(3 * most, _MOST_CUBES))
        if (terms := _terms(cubes, late, fanin, most)) is not None
    ]

    def cost(option: tuple[list[Term], bool]) -> tuple[bool, int]:
        terms = option[0]
        return len(terms) > fanin, len(terms) + sum(len(cube) > 1 for term in terms for _, cube in term)

    return min(options, key=cost, default=None)


def _covers(
    netlist: Netlist, gate: Inequality, cone: CutCone, most: int
) -> Iterator[tuple[list[Cube], bool]]:
    """The cubes of the gate, and of its complement, unless they are too many."""
    width = len(cone.leaves)
    ones, tables = all_ones(width), dict(zip(cone.leaves, input_tables(width), strict=True))

    def table(each: Inequality) -> int:
        return fired(
            each.weights, each.threshold, [table_of(tables, x, ones) for x in each.literals], 1 << width
        )

    for node in cone.inside:
        tables[node] = table(netlist.gates[node])
    for inverted in False, True:
        if (products := _products(table(gate) ^ ones * inverted, width)) is not None and len(
            products
        ) <= most:
            literals = ([literal_of(cone.leaves[at], 1 - value) for at, value in each] for each in products)
            yield [*map(frozenset, literals)], inverted


@lru_cache(maxsize=1 << 10)
def _products(table: int, width: int) -> Sequence[Product] | None:
    """Failures are remembered too, since each pass meets the same outputs again."""
    try:
        return sum_of_products(table, width, _MOST_SPLITS)
    except TooManyNodes:
        return None


def _terms(cubes: Sequence[Cube], late: Set[int], fanin: int, most: int) -> list[Term] | None:
    """Each cube joins the first term that can take it, and stay one gate away from the late literals."""
    groups: list[tuple[list[Cube], Term]] = []
    for cube in cubes:
        for index, (members, _) in enumerate(groups):
            if not cube.isdisjoint(members[0]) and 0 < len(term := _term([*members, cube], late)) <= fanin:
                groups[index] = [*members, cube], term
                break
        else:
            if len(groups) == most:
                return None
            groups.append(([cube], _term([cube], late)))
    return [term for _, term in groups]


def _term(cubes: list[Cube], late: Set[int]) -> Term:
    """The OR of some cubes as a chain. Empty if it is none."""
    term: Term = []
    while len(cubes) > 1:
        common = cubes[0].intersection(*cubes)
        cubes = [cube - common for cube in cubes]
        # Failing a lone literal, a cube of early literals can be a gate of its own.
        taken = [cube for cube in cubes if len(cube) == 1] or [
            cube for cube in cubes if cube.isdisjoint(late)
        ]
        if not taken:
            return []
        term += [(INDISPENSABLE, frozenset([literal])) for literal in sorted(common)]
        term += [(ENOUGH, cube) for cube in taken]
        cubes = [cube for cube in cubes if cube not in taken]
    for cube in cubes:
        term += [(INDISPENSABLE, frozenset([literal])) for literal in sorted(cube)[1:]]
        term.append((ENOUGH, frozenset(sorted(cube)[:1])))
    return term
