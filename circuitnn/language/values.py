"""The value of an expression: a weighted sum of words, with its range.

Sums stay symbolic until their bits are needed, which is how an inequality becomes one perceptron.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from circuitnn.language.drafts import Bit
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import value_bounds

type Rational = int | Fraction
# An unsigned number, least significant bit first.
type Word = Sequence[Bit]


class Value(NamedTuple):
    """`width` is None for a number that is not a bus. A bus whose range goes below 0 is signed."""

    terms: Sequence[tuple[Rational, Word]]
    constant: Rational
    low: Rational
    high: Rational
    width: int | None = None

    @classmethod
    def number(cls, value: Rational) -> Value:
        return cls((), value, value, value)

    @classmethod
    def unsigned(cls, bits: Word) -> Value:
        return cls([(1, bits)], 0, 0, (1 << len(bits)) - 1, len(bits))

    @classmethod
    def bus(cls, bits: Word, signed: bool) -> Value:
        return cls.within(bits, *value_bounds(len(bits), signed), len(bits))

    @classmethod
    def within(cls, bits: Word, low: int, high: int, width: int | None = None) -> Value:
        """Bits known to hold a number in this range: in two's complement if it may be negative."""
        if low == high:
            return cls((), low, low, high, width)
        terms = [(1, bits)] if low >= 0 else [(1, bits[:-1]), (-1 << len(bits) - 1, bits[-1:])]
        return cls(terms, 0, low, high, width)

    @property
    def unsigned_width(self) -> int | None:
        """A signed bus counts as a number wherever it is combined with another value."""
        return self.width if self.low >= 0 else None

    def times(self, factor: Rational) -> Value:
        low, high = sorted((self.low * factor, self.high * factor))
        for number in (low, high, factor * (self.terms[0][0] if self.terms else 0)):
            check_size(number)
        terms = [(weight * factor, word) for weight, word in self.terms]
        return Value(terms, self.constant * factor, low, high)

    def integer_range(self) -> tuple[int, int]:
        numbers = [self.constant, *(weight for weight, _ in self.terms)]
        if any(number.denominator != 1 for number in numbers):
            raise CircuitError(
                "a decimal can only stand in a linear inequality",
                hint="Compare the sum with something, as in 0.5*a + 0.5*b > 0.7.",
            )
        return int(self.low), int(self.high)


def total(values: Sequence[Value]) -> Value:
    return Value(
        [term for value in values for term in value.terms],
        sum(value.constant for value in values),
        sum(value.low for value in values),
        sum(value.high for value in values),
    )


def bits_needed(low: int, high: int) -> int:
    """For a range: unsigned, or two's complement if it may be negative."""
    if low >= 0:
        return max(1, high.bit_length())
    return 1 + max((~low).bit_length(), max(0, high).bit_length())


def check_size(number: Rational) -> None:
    """On the way to a result, a value may be as large as the product of the two widest buses."""
    size = max(number.numerator.bit_length(), number.denominator.bit_length())
    if size > 2 * limits.BUS_BITS:
        limits.check_bus_width(size)
