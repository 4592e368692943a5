"""The perceptron: it outputs 1 exactly when w·x + b > 0."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm, sumprod
from typing import NamedTuple


class Perceptron(NamedTuple):
    """Integer weights and bias, so nothing rounds. The numbers as written are these over `scale`."""

    weights: tuple[int, ...]
    bias: int
    scale: int = 1

    @classmethod
    def from_numbers(cls, weights: Iterable[Fraction | int], bias: Fraction | int) -> Perceptron:
        numbers = [*weights, bias]
        scale = lcm(*{number.denominator for number in numbers})
        *integers, integer_bias = (number.numerator * (scale // number.denominator) for number in numbers)
        return cls(tuple(integers), integer_bias, scale)

    @classmethod
    def at_least(cls, weights: Iterable[int], threshold: int) -> Perceptron:
        """Fires when w·x >= threshold. Its bias is a half-integer, so it never ties."""
        return cls(tuple([2 * weight for weight in weights]), 1 - 2 * threshold, 2)

    @property
    def written_weights(self) -> tuple[Fraction, ...]:
        return tuple(Fraction(weight, self.scale) for weight in self.weights)

    @property
    def written_bias(self) -> Fraction:
        return Fraction(self.bias, self.scale)

    @property
    def heaviest_weight(self) -> Fraction:
        """The written weight of the greatest size, with its sign."""
        return Fraction(max(self.weights, key=abs, default=0), self.scale)

    def scaled_sum(self, bits: Iterable[int]) -> int:
        """w·x + b, times `scale`."""
        return int(sumprod(self.weights, bits)) + self.bias

    def fires(self, bits: Iterable[int]) -> bool:
        return self.scaled_sum(bits) > 0

    def integer_form(self) -> tuple[tuple[int, ...], int]:
        """Weights with no common factor, and the threshold that their sum must reach to fire."""
        factor = gcd(*self.weights) or 1
        return tuple([weight // factor for weight in self.weights]), -self.bias // factor + 1

    def negated(self) -> Perceptron:
        """The perceptron that fires exactly when this one does not."""
        factor = gcd(*self.weights)
        if self.bias % factor if factor else self.bias:
            return Perceptron(tuple([-weight for weight in self.weights]), -self.bias, self.scale)
        # A tie gives 0 on both sides of a plain sign change, so step half a unit off it.
        return Perceptron(tuple([-2 * w for w in self.weights]), 1 - 2 * self.bias, 2 * self.scale)

    def with_inverted(self, inverted: Sequence[bool]) -> Perceptron:
        """The same function of x, read from 1 - x at the marked inputs."""
        pairs = list(zip(self.weights, inverted, strict=True))
        bias = self.bias + sum(weight for weight, flip in pairs if flip)
        return Perceptron(tuple([-weight if flip else weight for weight, flip in pairs]), bias, self.scale)

    def with_constants(self, values: Sequence[int | None]) -> Perceptron:
        """Inputs with a known value move into the bias; those marked None remain."""
        pairs = list(zip(self.weights, values, strict=True))
        bias = self.bias + sum(weight for weight, value in pairs if value)
        weights = [Fraction(weight, self.scale) for weight, value in pairs if value is None]
        return Perceptron.from_numbers(weights, Fraction(bias, self.scale))


class Gate(NamedTuple):
    """A perceptron and the signals that it reads, one for each weight. A signal may repeat."""

    name: str
    inputs: tuple[str, ...]
    perceptron: Perceptron

    def weights_by_signal(self) -> dict[str, Fraction]:
        """The weights as written. A signal that is read twice gets the sum of its two."""
        weights: dict[str, Fraction] = {}
        for signal, weight in zip(self.inputs, self.perceptron.written_weights, strict=True):
            weights[signal] = weights[signal] + weight if signal in weights else weight
        return weights
