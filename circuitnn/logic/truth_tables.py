"""Small functions as integers, and their decomposition into logic.

Bit k of a table is the function's value on assignment k, where input i is bit i of k. So the AND
of two inputs is 0b1000.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, negate, negate_if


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
    return logic, _build(logic, table, logic.inputs)


def _build(logic: Logic, table: int, literals: Sequence[int]) -> int:
    """Recursion is bounded by the width: every step removes an input."""
    width = len(literals)
    ones = all_ones(width)
    if table in (0, ones):
        return TRUE if table else FALSE
    if table & 1:
        return negate(_build(logic, table ^ ones, literals))
    index, inner, low, high = _split(table, width)
    select = literals[index] if inner is None else _build(logic, inner, literals)
    if low ^ high == ones:
        return logic.xor(select, _build(logic, low, literals))
    if inner is not None and len(support(low, width) | support(high, width)) > 1:
        # The inner function stands in for one of its own inputs, which nothing else reads.
        column = input_tables(width)[index]
        return _build(
            logic, high & column | low & ~column, [*literals[:index], select, *literals[index + 1 :]]
        )
    if not low & ~high or not high & ~low:
        falling = int(bool(low & ~high))
        return logic.maj(
            negate_if(select, falling), _build(logic, low, literals), _build(logic, high, literals)
        )
    change = len(support(low ^ high, width))
    if change < max(sizes := [len(support(low, width)), len(support(high, width))]):
        from_high = int(sizes[1] < sizes[0])
        flip = logic.and_(negate_if(select, from_high), _build(logic, low ^ high, literals))
        return logic.xor(_build(logic, high if from_high else low, literals), flip)
    return logic.or_(
        logic.and_(select, _build(logic, high, literals)),
        logic.and_(negate(select), _build(logic, low, literals)),
    )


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
