"""A neuron's sum in exact arithmetic, as a gate with small integer weights."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.subset_sums import LARGEST_LISTED_TOTAL, LISTED_FANIN, every_sum, nearest_sums
from circuitnn.model.activations import Reals
from circuitnn.model.network import Indices
from circuitnn.neural.rounding import common_grain

# Python's integers, which do not overflow.
type Integers = NDArray[Any]


class GateWithGap(NamedTuple):
    """A gate, with the least sum on which it fires and the greatest on which it does not.

    Either is infinite if there is none. Where sums are too many to list, they are bounds.
    """

    gate: Inequality
    above: float
    below: float


class Term(NamedTuple):
    """`unit * Σ weight * bit`, with a positive unit."""

    unit: Fraction
    weights: Integers

    @classmethod
    def of(cls, weights: Reals, gain: Fraction) -> Term:
        grain = Fraction(common_grain(weights))
        return cls.of_integers(np.frompyfunc(int, 1, 1)(weights / float(grain)), gain * grain)

    @classmethod
    def of_integers(cls, weights: Integers, gain: Fraction) -> Term:
        factor = math.gcd(*weights) or 1
        return cls(abs(gain) * factor, weights // (factor if gain > 0 else -factor))

    @property
    def ends(self) -> tuple[int, int]:
        """The least and the greatest Σ weight * bit."""
        return sum(self.weights[self.weights < 0]), sum(self.weights[self.weights > 0])


class ExactSum(NamedTuple):
    """One term, or two for a comparison of sums, over the bits of these nodes; and an offset."""

    nodes: Indices
    terms: tuple[Term, ...]
    offset: Fraction

    @staticmethod
    def total(sums: Sequence[ExactSum]) -> ExactSum:
        """Of sums on the same nodes, as one term."""
        term = Term.of_integers(*_merged([term for each in sums for term in each.terms]))
        return ExactSum(sums[0].nodes, (term,), sum((each.offset for each in sums), Fraction(0)))

    @property
    def peak(self) -> float:
        return float(abs(self.offset) + sum(unit * sum(np.abs(weights)) for unit, weights in self.terms))

    def shifted(self, by: Fraction) -> ExactSum:
        return self._replace(offset=self.offset + by)

    def scaled(self, by: Fraction) -> ExactSum:
        sign = (by > 0) - (by < 0)
        terms = tuple(Term(unit * (abs(by) or 1), weights * sign) for unit, weights in self.terms)
        return ExactSum(self.nodes, terms, self.offset * by)

    def __sub__(self, other: ExactSum) -> ExactSum:
        """For sums of one term each, on the same nodes."""
        [ours], [theirs] = self.terms, other.terms
        terms: tuple[Term, ...] = ours, Term(theirs.unit, -theirs.weights)
        weights, unit = _merged(terms)
        sizes = sorted(set(np.abs(weights)) - {0})
        if len(sizes) < 2 or ours.unit == theirs.unit:
            terms = (Term.of_integers(weights, unit),)
        elif len(sizes) == 2:
            # Weights of ±1 agree or differ. Those two counts are independent, so all their pairs occur.
            terms = tuple(Term(unit * size, weights // size * (np.abs(weights) == size)) for size in sizes)
        return ExactSum(self.nodes, terms, self.offset - other.offset)

    def cut(self, level: Fraction = Fraction(0), inclusive: bool = False) -> GateWithGap:
        """The gate `sum > level`, or `sum >= level`."""
        if inclusive:
            gate, above, below = self.scaled(Fraction(-1)).cut(-level)
            return GateWithGap(gate.negated(), -below, -above)
        offset = self.offset - level
        narrow, *wide = sorted(self.terms, key=lambda term: sum(np.abs(term.weights)))
        if wide and sum(np.abs(narrow.weights)) <= LARGEST_LISTED_TOTAL:
            weights, threshold, above, below = _cut_two(narrow, wide[0], offset)
        else:
            weights, threshold, above, below = _cut_one(Term.of_integers(*_merged(self.terms)), offset)
        used = np.flatnonzero(weights)
        gate = Inequality.on_nodes(zip(self.nodes[used].tolist(), weights[used], strict=True), threshold)
        return GateWithGap(gate, above, below)


def _merged(terms: Sequence[Term]) -> tuple[Integers, Fraction]:
    scale = math.lcm(*(term.unit.denominator for term in terms))
    return np.asarray(sum(int(unit * scale) * weights for unit, weights in terms)), Fraction(1, scale)


def _cut_one(term: Term, offset: Fraction) -> tuple[Integers, int, float, float]:
    (unit, weights), (least, most) = term, term.ends
    threshold = min(max(-offset // unit + 1, least), most + 1)
    if least < threshold <= most and np.count_nonzero(weights) <= LISTED_FANIN:
        reached = every_sum(weights[weights != 0], np.zeros(1, object))
        below, above = reached[reached < threshold].max(), reached[reached >= threshold].min()
    else:
        below, above = nearest_sums(tuple(weights), threshold)
    return (
        weights,
        threshold,
        float(above * unit + offset) if threshold <= most else math.inf,
        float(below * unit + offset) if threshold > least else -math.inf,
    )


def _cut_two(first: Term, second: Term, offset: Fraction) -> tuple[Integers, int, float, float]:
    """`a*p + b*q + offset > 0` for integers p and q, with a and b as small as give the same answers.

    Two batch normalisations give a and b of 53 bits each, where a few would do.
    """
    scale = math.lcm(first.unit.denominator, second.unit.denominator, offset.denominator)
    a, b, c = (int(each * scale) for each in (first.unit, second.unit, offset))
    (start, stop), (least, most) = first.ends, second.ends
    p = np.arange(start, stop + 1).astype(object)
    # For each p, the least q that fires. The points on either side of that line decide everything.
    q = np.clip((-c - a * p) // b + 1, least, most + 1)
    on, off = np.stack([p, q], axis=1)[q <= most], np.stack([p, q - 1], axis=1)[q > least]
    above = (min(on @ (a, b)) + c) / scale if len(on) else math.inf
    below = (max(off @ (a, b)) + c) / scale if len(off) else -math.inf
    if not len(on) or not len(off):
        return first.weights * 0, int(not len(on)), above, below
    units = next(each for each in _approximations(a, b) if min(on @ each) > max(off @ each))
    return units[0] * first.weights + units[1] * second.weights, min(on @ units), above, below


def _approximations(a: int, b: int) -> Iterator[Integers]:
    """Ever larger pairs whose ratio is ever nearer to a : b. The last is exact."""
    for digits in range(max(a, b).bit_length() + 1):
        small, large = Fraction(min(a, b), max(a, b)).limit_denominator(1 << digits).as_integer_ratio()
        yield np.array((small, large) if a < b else (large, small), object)
