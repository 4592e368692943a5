"""How much error a gate's weights can take, in exact arithmetic, before it changes its answer."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from math import gcd
from typing import NamedTuple

import numpy as np

from circuitnn.logic.subset_sums import LARGEST_LISTED_TOTAL, LISTED_FANIN, every_sum, subset_sums
from circuitnn.model.adders import set_bits
from circuitnn.model.perceptron import Perceptron


class Margins(NamedTuple):
    # No sum comes nearer than this to its threshold.
    margin: Fraction
    # Any smaller relative error, in all weights and biases at once, changes nothing.
    tolerance: Fraction


def gate_robustness(perceptron: Perceptron) -> Margins:
    """The least |P - N| and |P - N| / (P + N), where P and N are the positive and negative parts of a sum."""
    weights, bias, scale = perceptron
    total, step = sum(map(abs, weights)), gcd(*weights) or 1
    if total > LARGEST_LISTED_TOTAL * step and len(weights) > LISTED_FANIN:
        nearest = min(bias % step, -bias % step)
        return Margins(Fraction(nearest, scale), Fraction(nearest, total + abs(bias)))
    parts = sorted(
        (max(sign * bias, 0) + step * part, sign)
        for sign in (1, -1)
        for part in _sums([sign * weight // step for weight in weights if sign * weight > 0])
    )
    margin = min(_gaps(parts), key=lambda gap: gap[1] - gap[0])
    # A sum whose terms all have one sign keeps that sign under any error below 100%.
    ratios = (Fraction(b - a, a + b) for a, b in _gaps([part for part in parts if part[0]]))
    return Margins(Fraction(margin[1] - margin[0], scale), min(ratios, default=Fraction(1)))


def _sums(weights: list[int]) -> list[int]:
    if sum(weights) <= LARGEST_LISTED_TOTAL:
        return set_bits(subset_sums(weights))
    return list(every_sum(weights, np.zeros(1, object)))


def _gaps(parts: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Neighbours of opposite sign in the sorted parts. The nearest pair is among these."""
    return ((a, b) for (a, sign), (b, other) in pairwise(parts) if sign != other)
