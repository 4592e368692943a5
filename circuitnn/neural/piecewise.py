"""A function of a neuron's sum on the whole real line, with a bound on a runtime's error in computing it.

Element-wise operators are applied to it exactly, so a result that is constant between thresholds is so for
every sum.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from circuitnn.neural.forms import FLOAT32, Form, Monotone, NotAStep
from circuitnn.neural.rounding import CURVE_ERROR

# A rounding to integers is spelt out for results up to this size. Past it, it stays a symbol.
_LISTED_INTEGERS = 32
_MOST_CUTS = 1024
# Runtimes may flush anything smaller to zero, and anything larger may overflow.
_TINY, _HUGE = 2.0**-126, 2.0**127


class Piece(NamedTuple):
    form: Form
    # Infinite where a runtime may decide a comparison the other way.
    error: float = 0


class SumInterval(NamedTuple):
    """An open interval of sums, or one sum. None is an end at infinity."""

    low: Fraction | None
    high: Fraction | None

    @property
    def inside(self) -> Fraction:
        if self.low is None:
            return Fraction(0) if self.high is None else self.high - 1
        return self.low + 1 if self.high is None else (self.low + self.high) / 2

    def surrounds(self, z: Fraction) -> bool:
        return (self.low is None or self.low < z) and (self.high is None or z < self.high)

    def size(self, reach: float) -> float:
        return min(reach, max(math.inf if end is None else float(abs(end)) for end in self))


@dataclass(frozen=True)
class Piecewise:
    """The pieces are those below the first cut, at it, between it and the next, and so on."""

    cuts: tuple[Fraction, ...]
    pieces: tuple[Piece, ...]
    # Errors are bounded for sums up to this size.
    reach: float
    # The type in which operations on it are done.
    dtype: np.dtype[np.generic]

    def constant(self, value: float | Fraction, error: float = 0) -> Piecewise:
        return replace(self, cuts=(), pieces=(Piece(Form(Fraction(value)), error),))

    @property
    def value(self) -> Fraction:
        if self.cuts or not self.pieces[0].form.is_constant:
            raise NotAStep("one of its parameters depends on the input")
        return self.pieces[0].form.constant

    @property
    def spans(self) -> Iterator[tuple[SumInterval, Piece]]:
        return zip(_spans(self.cuts), self.pieces, strict=True)

    def at(self, z: Fraction) -> Piece:
        index = bisect_left(self.cuts, z)
        return self.pieces[2 * index + (self.cuts[index : index + 1] == (z,))]

    def __neg__(self) -> Piecewise:
        return replace(self, pieces=tuple(Piece(-form, error) for form, error in self.pieces))

    def __add__(self, other: Piecewise) -> Piecewise:
        return self._rounding(other, lambda _, a, b: Piece(a.form + b.form, a.error + b.error))

    def __sub__(self, other: Piecewise) -> Piecewise:
        return self + -other

    def __mul__(self, other: Piecewise) -> Piecewise:
        def product(size: float, a: Piece, b: Piece) -> Piece:
            error = a.error * (b.form.peak(size) + b.error) + b.error * a.form.peak(size)
            return Piece(a.form * b.form, math.inf if math.isnan(error) else error)

        return self._rounding(other, product)

    def __truediv__(self, other: Piecewise) -> Piecewise:
        def quotient(size: float, a: Piece, b: Piece) -> Piece:
            if b.form.is_constant and abs(divisor := b.form.constant) > 2 * b.error:
                form = a.form.scaled(1 / divisor)
                # A runtime may multiply by the rounded reciprocal.
                doubt = 2 * b.error / abs(divisor) + self._unit * (abs(divisor) != 1)
                return Piece(form, 2 * a.error / abs(divisor) + doubt * form.peak(size))
            if a.form in (b.form, -b.form) and not (a.error or b.error or b.form.symbols or b.form.constant):
                # z / |z| is the sign of z. At 0 it is NaN, of which nothing can be proved.
                is_zero = not size or b.form.is_constant
                return Piece(Form(), math.inf) if is_zero else Piece(Form(a.form.slope / b.form.slope))
            raise NotAStep("it divides by a value that depends on the input, or by zero")

        return self._rounding(other, quotient)

    def minus(self, other: Piecewise) -> Piecewise:
        """The difference that a comparison looks at, which is not rounded."""
        return self._combined(lambda _, a, b: Piece(a.form + -b.form, a.error + b.error), other)

    def rounded(self, times: int) -> Piecewise:
        """With the error of so many more roundings."""
        return self._combined(lambda size, a: Piece(a.form, a.error + times * self._unit * a.form.peak(size)))

    def select(self, yes: Piecewise, no: Piecewise, is_continuous: bool = False) -> Piecewise:
        """`yes` where this is not 0. If they meet where this changes, it does no harm to pick wrongly."""

        def picked(_: float, test: Piece, a: Piece, b: Piece) -> Piece:
            form, error = a if test.form.constant else b
            return Piece(
                form, (max(a.error, b.error) if is_continuous else math.inf) if test.error else error
            )

        return self._combined(picked, yes, no)

    def by_sign(self, below: int, at: int, above: int) -> Piecewise:
        """One of three constants, by how this compares with 0."""
        return self._stepped([Fraction(0)], lambda y, _: Piece(Form(Fraction((at, above, below)[_sign(y)]))))

    def maximum(self, other: Piecewise) -> Piecewise:
        return self.minus(other).by_sign(0, 0, 1).select(self, other, is_continuous=True)

    def minimum(self, other: Piecewise) -> Piecewise:
        return -(-self).maximum(-other)

    def curved(self, function: Monotone) -> Piecewise:
        """Through a sigmoid or a tanh, neither of which is steeper than 1."""
        return self._combined(lambda _, a: Piece(a.form.through(function), a.error + CURVE_ERROR))

    def in_float32(self) -> Piecewise:
        def narrowed(size: float, a: Piece) -> Piece:
            return Piece(
                a.form.through(FLOAT32), a.error and 2 * a.error + 2.0**-22 * a.form.peak(size) + _TINY
            )

        return self._combined(narrowed)

    def to_integers(self, rounding: Monotone) -> Piecewise:
        def result(value: Fraction, piece: Piece) -> Piece:
            if abs(value) <= _LISTED_INTEGERS:
                return Piece(Form(value).through(rounding))
            return Piece(piece.form.through(rounding), piece.error and piece.error + 1)

        halves = [Fraction(each, 2) for each in range(-2 * _LISTED_INTEGERS, 2 * _LISTED_INTEGERS + 1)]
        near = Fraction(1, 4)
        return self._stepped([y for y in halves if rounding.at(y - near) != rounding.at(y + near)], result)

    @property
    def _unit(self) -> float:
        return float(np.finfo(self.dtype.name).eps) / 2 if self.dtype.kind == "f" else 0

    def _rounding(self, other: Piecewise, operation: Callable[[float, Piece, Piece], Piece]) -> Piecewise:
        """An operation whose result is rounded, unless it is an operand or a number that the type holds."""

        def rounded(size: float, a: Piece, b: Piece) -> Piece:
            form, error = operation(size, a, b)
            peak = form.peak(size) + error
            if self.dtype.kind != "f":
                if form.peak(size) > min(np.iinfo(self.dtype.name).max, 2**40):
                    raise NotAStep(f"its values may be too large to compute exactly in {self.dtype}")
                return Piece(form, error)
            if peak >= _HUGE:
                return Piece(form, math.inf)
            is_exact = self.holds(form) or form in (a.form, -a.form, b.form, -b.form)
            return Piece(form, 0 if is_exact and not error else error + 1.01 * self._unit * peak + _TINY)

        return self._combined(rounded, other)

    def holds(self, form: Form) -> bool:
        """Whether the form is a number of this type."""
        value = form.constant
        if not form.is_constant or 0 < abs(value) < _TINY or (self.dtype.kind == "u" and value < 0):
            return False
        return bool(np.array(float(value)).astype(self.dtype).item() == value)

    def _combined(self, operation: Callable[..., Piece], *others: Piecewise) -> Piecewise:
        """`operation` takes the greatest size of the sums in a span, and each function's piece there."""
        functions = self, *others
        cuts = sorted({cut for each in functions for cut in each.cuts})
        pieces = [
            operation(span.size(self.reach), *(_on(span, each.at(span.inside)) for each in functions))
            for span in _spans(cuts)
        ]
        return self._of(cuts, pieces)

    def _stepped(self, levels: Sequence[Fraction], result: Callable[[Fraction, Piece], Piece]) -> Piecewise:
        """Through a function that jumps only at the levels. `result` takes a value, and its piece."""
        found = set(self.cuts)
        for span, (form, error) in self.spans:
            if not form.is_constant:
                margins = {side * Fraction(error if math.isfinite(error) else 0) for side in (-1, 0, 1)}
                crossings = (z for y in levels for margin in margins for z in form.crossings(y + margin))
                found.update(filter(span.surrounds, crossings))
        cuts, pieces = sorted(found), []
        for span in _spans(cuts):
            piece = self.at(span.inside)
            value = piece.form.at(span.inside)
            index = bisect_left(levels, value)
            gap = min(abs(value - level) for level in levels[max(0, index - 1) : index + 1])
            form, error = result(value, piece)
            pieces.append(Piece(form, math.inf if piece.error and gap <= piece.error else error))
        return self._of(cuts, pieces)

    def _of(self, cuts: Sequence[Fraction], pieces: Sequence[Piece]) -> Piecewise:
        """Without the cuts at which nothing changes."""
        kept = [at for at in range(len(cuts)) if len({*pieces[2 * at : 2 * at + 3]}) > 1]
        if len(kept) > _MOST_CUTS:
            raise NotAStep(f"it has more than {_MOST_CUTS} pieces")
        merged = [pieces[0], *(piece for at in kept for piece in pieces[2 * at + 1 : 2 * at + 3])]
        return replace(self, cuts=tuple(cuts[at] for at in kept), pieces=tuple(merged))


def the_sum(reach: float, dtype: np.dtype[np.generic]) -> Piecewise:
    return Piecewise((), (Piece(Form(slope=Fraction(1))),), reach, dtype)


def _spans(cuts: Sequence[Fraction]) -> Iterator[SumInterval]:
    ends = [None, *(cut for cut in cuts for _ in range(2)), None]
    return (SumInterval(*pair) for pair in pairwise(ends))


def _on(span: SumInterval, piece: Piece) -> Piece:
    """At a single sum, a linear form is a number."""
    is_point = span.low is not None and span.low == span.high and not piece.form.symbols
    return Piece(Form(piece.form.at(span.inside)), piece.error) if is_point else piece


def _sign(value: Fraction) -> int:
    return (value > 0) - (value < 0)
