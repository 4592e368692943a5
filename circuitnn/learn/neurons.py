"""Neurons, whose weights are real, and the ways between them and exact perceptrons."""

import math
from functools import lru_cache
from typing import NamedTuple

from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports, bit_names

_NEGLIGIBLE = 1e-30
_ALREADY_SMALL = 4
_MOST_LISTED_INPUTS = 10


class Neuron(NamedTuple):
    """Real weights, one for each input of a gate, on inputs of 0 and 1."""

    weights: tuple[float, ...]
    bias: float

    def rounded(self, places: int) -> Perceptron:
        """With this many decimal places, and one more for each zero that leads the largest number."""
        largest = max(_NEGLIGIBLE, *map(abs, (*self.weights, self.bias)))
        scale = 10 ** (places + max(0, -math.floor(math.log10(largest))))
        *weights, bias = (round(number * scale) for number in (*self.weights, self.bias))
        factor = math.gcd(*weights, bias, scale)
        return Perceptron(tuple([weight // factor for weight in weights]), bias // factor, scale // factor)

    def times(self, gain: float) -> "Neuron":
        return Neuron(tuple(gain * weight for weight in self.weights), gain * self.bias)


def stand_in(perceptron: Perceptron) -> Neuron:
    """The largest weight is ±1, and the boundary runs midway between the sums on either side of it."""
    weights, threshold = small_integer_form(perceptron)
    largest = max([1, *map(abs, weights)])
    return Neuron(tuple(weight / largest for weight in weights), (1 - 2 * threshold) / (2 * largest))


@lru_cache(maxsize=4096)
def small_integer_form(perceptron: Perceptron) -> tuple[tuple[int, ...], int]:
    """Small weights for the same function, and the threshold that their sum must reach.

    Written as (1000000, 1), an OR would pass almost no gradient to its second input.
    """
    weights, threshold = perceptron.integer_form()
    if max(map(abs, weights), default=0) > _ALREADY_SMALL and len(weights) <= _MOST_LISTED_INPUTS:
        from circuitnn.synthesis.separability import separate

        rows = Ports(bit_names("x", len(weights))).counting_rows()
        least = separate(rows, [perceptron.fires(row) for row in rows.tolist()])
        if isinstance(least, Perceptron):
            weights, threshold = least.integer_form()
    lowest, highest = sum(min(weight, 0) for weight in weights), sum(max(weight, 0) for weight in weights)
    return weights, min(max(threshold, lowest), highest + 1)
