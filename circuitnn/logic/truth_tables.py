"""Small functions as integers, and their decomposition into logic.

Bit k of a table is the function's value on assignment k, where input i is bit i of k. So the AND
of two inputs is 0b1000.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations
from math import inf

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, negate, negate_if

# Operations on a smaller table than this take no less time.
_LEAST_CHARGED_WIDTH = 14


def all_ones(width: int) -> int:
    """The table of TRUE."""
    return (1 << (1 << width)) - 1


@lru_cache(maxsize=32)
def input_tables(width: int) -> tuple[int, ...]:
    """The table of each of `width` inputs."""
    tables: list[int] = []
    for index in range(width):
        half = 1 << index
        tables = [*(table | table << half for table in tables), ((1 << half) - 1) << half]
    return tuple(tables)


@lru_cache(maxsize=1 << 14)
def decompose(table: int, width: int) -> tuple[Logic, int]:
    """A small graph of the function, and the literal of its output."""
    logic = Logic(width)
    return logic, Decomposer(logic).build(table, tuple(logic.inputs))


class TooManyNodes(Exception):
    """A decomposition has passed its limit."""


class Decomposer:
    """Adds functions to a graph, by splitting on an input or on a function of a few.

    The search for the best split costs `work`, which is about the cube of the inputs times the table's bits.
    Once that is spent, each split is on the last input, as in a decision diagram.
    """

    def __init__(self, logic: Logic, work: float = inf, most_nodes: float = inf) -> None:
        self._logic, self._work, self._most_nodes = logic, work, most_nodes
        self._built: dict[tuple[int, tuple[int, ...]], int] = {}

    def build(self, table: int, literals: tuple[int, ...]) -> int:
        """Recursion is bounded by the width: every step removes an input."""
        if table & 1:
            return negate(self.build(table ^ all_ones(len(literals)), literals))
        if table and (table, literals) not in self._built:
            self._built[table, literals] = self._new(table, literals)
            if self._logic.operation_count > self._most_nodes:
                raise TooManyNodes
        return self._built.get((table, literals), FALSE)

    def _new(self, table: int, literals: tuple[int, ...]) -> int:
        logic, width, build = self._logic, len(literals), partial(self.build, literals=literals)
        if self._work > 0:
            self._work -= len(support(table, width)) ** 3 << max(width, _LEAST_CHARGED_WIDTH)
            index, inner, low, high = _split(table, width)
        else:
            index, inner = max(support(table, width)), None
            low, high = cofactors(table, width, index)
        select = literals[index] if inner is None else build(inner)
        if low ^ high == all_ones(width):
            return logic.xor(select, build(low))
        if inner is not None and len(support(low, width) | support(high, width)) > 1:
            # The inner function stands in for one of its own inputs, which nothing else reads.
            column = input_tables(width)[index]
            return self.build(
                high & column | low & ~column, (*literals[:index], select, *literals[index + 1 :])
            )
        if not low & ~high or not high & ~low:
            return logic.maj(negate_if(select, int(bool(low & ~high))), build(low), build(high))
        change = len(support(low ^ high, width))
        if change < max(sizes := [len(support(low, width)), len(support(high, width))]):
            from_high = int(sizes[1] < sizes[0])
            flip = logic.and_(negate_if(select, from_high), build(low ^ high))
            return logic.xor(build(high if from_high else low), flip)
        return logic.or_(logic.and_(select, build(high)), logic.and_(negate(select), build(low)))


@lru_cache(maxsize=1 << 16)
def _split(table: int, width: int) -> tuple[int, int | None, int, int]:
    """What to decide on first: (an input, a function to take its place or None, the table at 0, at 1)."""
    halves = {index: cofactors(table, width, index) for index in sorted(support(table, width))}
    ones = all_ones(width)
    for index, (low, high) in halves.items():
        if {low, high, low ^ high} & {0, ones}:
            return index, None, low, high
    for size in range(2, min(4, len(halves))):
        for group in combinations(halves, size):
            if found := _as_one_input(table, width, group):
                return group[0], *found

    def cost(index: int) -> float:
        low, high = halves[index]
        sizes = sorted(1 << len(support(part, width)) for part in (low, high, low ^ high))
        return sizes[0] + sizes[1] - (not low & ~high or not high & ~low) / 2

    best = min(halves, key=cost)
    return best, None, *halves[best]


def _as_one_input(table: int, width: int, group: Sequence[int]) -> tuple[int, int, int] | None:
    """If a group of inputs acts only through one function of them: that, and the table at 0 and at 1."""
    cases = {table: all_ones(width)}
    for index in group:
        refined: dict[int, int] = {}
        for rest, condition in _refine(cases, width, index):
            refined[rest] = refined.get(rest, 0) | condition
        cases = refined
    if len(cases) != 2:
        return None
    low, high = cases
    return cases[high], low, high


def _refine(cases: dict[int, int], width: int, index: int) -> Iterator[tuple[int, int]]:
    column = input_tables(width)[index]
    for rest, condition in cases.items():
        low, high = cofactors(rest, width, index)
        yield low, condition & ~column
        yield high, condition & column


def cofactors(table: int, width: int, index: int) -> tuple[int, int]:
    high = table & input_tables(width)[index]
    low = table ^ high
    return low | low << (1 << index), high | high >> (1 << index)


@lru_cache(maxsize=1 << 16)
def support(table: int, width: int) -> frozenset[int]:
    columns = enumerate(input_tables(width))
    return frozenset([index for index, column in columns if (table ^ table << (1 << index)) & column])
