"""Minato and Morreale's irredundant sum of products (ISOP): no cube and no literal can be dropped from it.

It works on any form of Boolean function that has &, |, ~ and cofactors: truth tables here, and decision
diagrams in `synthesis.two_level`.
"""

from abc import ABC, abstractmethod
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from circuitnn.logic.truth_tables import TooManyNodes, all_ones, cofactors, input_tables

# An AND, as (variable, the value that it must have) pairs.
type Product = tuple[tuple[int, int], ...]
type Function = Any


class Cover(NamedTuple):
    """`parts` are the cubes that need `variable` at 0, those that need it at 1, and the rest.

    Parts are shared, so cubes can be counted before they are listed.
    """

    function: Function
    cubes: int
    variable: int = 0
    parts: tuple[Cover, ...] = ()

    def products(self) -> list[Product]:
        listed = []
        pending: list[tuple[Cover, Product]] = [(self, ())]
        while pending:
            cover, product = pending.pop()
            if cover.parts:
                low, high, rest = cover.parts
                pending += (
                    (rest, product),
                    (high, (*product, (cover.variable, 1))),
                    (low, (*product, (cover.variable, 0))),
                )
            elif cover.cubes:
                listed.append(product)
        return listed


class Isop(ABC):
    def __init__(self, false: Function, true: Function) -> None:
        self._false, self._true = false, true
        self.known: dict[tuple[Function, Function], Cover] = {}

    @abstractmethod
    def top_variable(self, least: Function, most: Function, depth: int) -> int:
        """The variable to split on, after `depth` earlier splits."""

    @abstractmethod
    def cofactors(self, function: Function, variable: int) -> tuple[Function, Function]:
        """The function with the variable at 0, and at 1."""

    @abstractmethod
    def choice(self, variable: int, low: Function, high: Function) -> Function:
        """The function that has these cofactors."""

    def cover(self, least: Function, most: Function, depth: int = 0) -> Cover:
        """A cover that holds all of `least`, and nothing outside `most`. It recurses once a variable."""
        if least == self._false:
            return Cover(least, 0)
        if most == self._true:
            return Cover(most, 1)
        if (least, most) not in self.known:
            variable = self.top_variable(least, most, depth)
            (least0, least1), (most0, most1) = self.cofactors(least, variable), self.cofactors(most, variable)
            low = self.cover(least0 & ~most1, most0, depth + 1)
            high = self.cover(least1 & ~most0, most1, depth + 1)
            rest = self.cover(least0 & ~low.function | least1 & ~high.function, most0 & most1, depth + 1)
            function = self.choice(variable, low.function, high.function) | rest.function
            cubes = low.cubes + high.cubes + rest.cubes
            self.known[least, most] = Cover(function, cubes, variable, (low, high, rest))
        return self.known[least, most]


class _TableIsop(Isop):
    def __init__(self, width: int, most_splits: float = inf) -> None:
        super().__init__(0, all_ones(width))
        self._width, self._most_splits = width, most_splits

    def top_variable(self, least: int, most: int, depth: int) -> int:
        if len(self.known) > self._most_splits:
            raise TooManyNodes
        return self._width - 1 - depth

    def cofactors(self, function: int, variable: int) -> tuple[int, int]:
        return cofactors(function, self._width, variable)

    def choice(self, variable: int, low: int, high: int) -> int:
        column = input_tables(self._width)[variable]
        return low & ~column | high & column


@lru_cache(maxsize=1 << 12)
def sum_of_products(table: int, width: int, most_splits: float = inf) -> tuple[Product, ...]:
    """The cubes of a truth table, the shortest first. Each lists its inputs in ascending order.

    Raises TooManyNodes past `most_splits`. A cube takes about as many splits as it has literals of its own.
    """
    cubes = [cube[::-1] for cube in _TableIsop(width, most_splits).cover(table, table).products()]
    return tuple(sorted(cubes, key=lambda cube: (len(cube), cube)))
