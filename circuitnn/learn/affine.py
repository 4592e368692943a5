"""The real weights that training moves, and their conversion to and from exact perceptrons."""

import math
from functools import lru_cache
from typing import NamedTuple

from circuitnn.logic.inequality import on_inputs
from circuitnn.model.perceptron import Perceptron

_NEGLIGIBLE = 1e-30
_ALREADY_SMALL = 4
_MOST_LISTED_INPUTS = 10


class Affine(NamedTuple):
    """The function w·x + b in floats, on inputs of 0 and 1. Rounding it gives a gate."""

    weights: tuple[float, ...]
    bias: float

    def rounded(self, places: int) -> Perceptron:
        """With this many decimal places, and one more for each zero that leads the largest number."""
        largest = max(_NEGLIGIBLE, *map(abs, (*self.weights, self.bias)))
        scale = 10 ** (places + max(0, -math.floor(math.log10(largest))))
        *weights, bias = (round(number * scale) for number in (*self.weights, self.bias))
        factor = math.gcd(*weights, bias, scale)
        return Perceptron(tuple([weight // factor for weight in weights]), bias // factor, scale // factor)


def normalised(perceptron: Perceptron) -> Affine:
    """The largest weight is ±1, and the boundary runs midway between the sums on either side of it."""
    weights, threshold = small_integer_form(perceptron)
    largest = max([1, *map(abs, weights)])
    return Affine(tuple(weight / largest for weight in weights), (1 - 2 * threshold) / (2 * largest))


@lru_cache(maxsize=4096)
def small_integer_form(perceptron: Perceptron) -> tuple[tuple[int, ...], int]:
    """Small weights for the same function, and the threshold that their sum must reach.

    Written as (1000000, 1), an OR would pass almost no gradient to its second input.
    """
    weights, threshold = perceptron.integer_form()
    if max(map(abs, weights), default=0) > _ALREADY_SMALL and len(weights) <= _MOST_LISTED_INPUTS:
        from circuitnn.synthesis.identification import least_weights

        least = least_weights(on_inputs(perceptron))
        terms, threshold = dict(least.terms), least.signed_threshold
        weights = tuple(terms.get(node, 0) for node in range(1, len(weights) + 1))
    lowest, highest = sum(min(weight, 0) for weight in weights), sum(max(weight, 0) for weight in weights)
    return weights, min(max(threshold, lowest), highest + 1)
