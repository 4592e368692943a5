"""Exact linear combinations of a neuron's sum and of functions of it, such as `2*z - tanh(z) + 1`.

A function that is not linear stays a symbol, so it cancels wherever a straight-through form subtracts it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from circuitnn.model.activations import sigmoid

# Functions may be nested this deep, which bounds the recursion below.
_MOST_NESTING = 6


class NotAStep(ValueError):
    """A function is not shown to be constant between a few thresholds. The text is a clause."""


class Monotone(NamedTuple):
    """A function that never falls."""

    at: Callable[[Fraction], Fraction | float]
    # Some arguments, among them all at which the function reaches a value or leaves it.
    crossings: Callable[[Fraction], list[Fraction] | list[float]]
    # The greatest size of its values, if there is one. Other functions stay near their argument.
    bound: float | None = None


def _halves_near(value: Fraction) -> list[Fraction]:
    return [math.floor(value) + Fraction(halves, 2) for halves in range(-2, 5)]


def _float32(value: Fraction) -> float:
    return float(np.float32(float(value)))


def _float32_ties(value: Fraction) -> list[float]:
    nearest = np.float32(float(value))
    return [
        (float(nearest) + float(np.nextafter(nearest, np.float32(side)))) / 2 for side in (-np.inf, np.inf)
    ]


TANH = Monotone(math.tanh, lambda y: [math.atanh(y)] if abs(y) < 1 else [], 1)
SIGMOID = Monotone(
    lambda x: float(sigmoid(float(x))), lambda y: [math.log(y / (1 - y))] if 0 < y < 1 else [], 1
)
FLOAT32 = Monotone(_float32, _float32_ties)
# Python's `round`, like ONNX's, takes a tie to the even side.
ROUND, FLOOR, CEIL, TRUNCATE = (
    Monotone(at, _halves_near) for at in (round, math.floor, math.ceil, math.trunc)
)


class Symbol(NamedTuple):
    """A function of one form or, with no function, the product of the forms."""

    function: Monotone | None
    operands: tuple[Form, ...]

    def peak(self, size: float) -> float:
        if self.function is None:
            return math.prod(each.peak(size) for each in self.operands)
        return self.function.bound or 2 * self.operands[0].peak(size) + 1


@dataclass(frozen=True)
class Form:
    """`constant + slope * z + Σ factor * symbol`. No factor is 0."""

    constant: Fraction = Fraction(0)
    slope: Fraction = Fraction(0)
    symbols: frozenset[tuple[Symbol, Fraction]] = frozenset()

    @property
    def is_constant(self) -> bool:
        return not self.slope and not self.symbols

    @property
    def nesting(self) -> int:
        return max((1 + each.nesting for symbol, _ in self.symbols for each in symbol.operands), default=0)

    def __add__(self, other: Form) -> Form:
        factors = dict(self.symbols)
        for symbol, factor in other.symbols:
            factors[symbol] = factors.get(symbol, 0) + factor
        return Form(self.constant + other.constant, self.slope + other.slope, _nonzero(factors))

    def __neg__(self) -> Form:
        return self.scaled(Fraction(-1))

    def __mul__(self, other: Form) -> Form:
        if self.is_constant:
            return other.scaled(self.constant)
        return self.scaled(other.constant) if other.is_constant else _symbol(None, self, other)

    def scaled(self, by: Fraction) -> Form:
        symbols = _nonzero({symbol: by * factor for symbol, factor in self.symbols})
        return Form(by * self.constant, by * self.slope, symbols)

    def through(self, function: Monotone) -> Form:
        return Form(Fraction(function.at(self.constant))) if self.is_constant else _symbol(function, self)

    def peak(self, size: float) -> float:
        """No value is larger in size, while the sum is at most this size."""
        symbols = sum(abs(factor) * symbol.peak(size) for symbol, factor in self.symbols)
        return float(abs(self.constant)) + float(abs(self.slope)) * size + symbols

    def at(self, z: Fraction) -> Fraction:
        """For a monotone form."""
        if not self.symbols:
            return self.constant + self.slope * z
        factor, function, inner = self._monotone()
        return self.constant + factor * Fraction(function.at(inner.at(z)))

    def crossings(self, value: Fraction) -> Iterator[Fraction]:
        """Between any two of these sums, a monotone form is all above the value, all below, or all equal."""
        if self.symbols:
            factor, function, inner = self._monotone()
            for each in function.crossings((value - self.constant) / factor):
                yield from inner.crossings(Fraction(each))
        elif self.slope:
            yield (value - self.constant) / self.slope

    def _monotone(self) -> tuple[Fraction, Monotone, Form]:
        ((function, operands), factor), *others = self.symbols
        if others or self.slope or function is None:
            raise NotAStep("it compares a function of the sum that may both rise and fall")
        return factor, function, operands[0]


def _nonzero(factors: Mapping[Symbol, Fraction]) -> frozenset[tuple[Symbol, Fraction]]:
    return frozenset((symbol, factor) for symbol, factor in factors.items() if factor)


def _symbol(function: Monotone | None, *operands: Form) -> Form:
    if any(each.nesting >= _MOST_NESTING for each in operands):
        raise NotAStep(f"it nests more than {_MOST_NESTING} functions that are not linear")
    return Form(symbols=frozenset({(Symbol(function, operands), Fraction(1))}))
