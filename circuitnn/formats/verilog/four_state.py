"""Verilog's operators on symbolic bits that are 0, 1, x or z, built from ANDs and inversions alone.

A bit is two literals, (value, unknown). An unknown bit is x if its value is 0, and z if it is 1. Where no
operand can be unknown, the result's `unknown` folds to FALSE and costs no gate. A vector lists its bits from
the least significant.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE, TRUE, negate
from circuitnn.logic.rebuilding import xor_of_ands
from circuitnn.model import limits
from circuitnn.model.adders import balanced_tree
from circuitnn.model.deadline import count_work

type Bit = tuple[int, int]
type Vector = Sequence[Bit]
ZERO, ONE, X, Z = (FALSE, FALSE), (TRUE, FALSE), (FALSE, TRUE), (TRUE, TRUE)
DIGITS = {"0": ZERO, "1": ONE, "x": X, "z": Z}
# A multiplier or a divider takes at least this many gates for each pair of operand bits.
_GATES_A_PAIR = 4


@lru_cache(maxsize=1024)
def vector_of(number: int, width: int) -> Vector:
    return tuple([(ZERO, ONE)[number >> index & 1] for index in range(width)])


def number_of(vector: Vector, signed: bool = False) -> int | None:
    """None unless every bit is a constant 0 or 1."""
    number = 0
    for value, unknown in reversed(vector):
        if unknown or value > TRUE:
            return None
        number = 2 * number + value
    return number - (1 << len(vector)) if signed and vector[-1] == ONE else number


class FourStateLogic(Logic):
    differ = xor_of_ands

    def is_one(self, a: Bit) -> int:
        return self.and_(a[0], negate(a[1])) if a[1] else a[0]

    def is_zero(self, a: Bit) -> int:
        return self.and_(negate(a[0]), negate(a[1])) if a[1] else negate(a[0])

    def any_unknown(self, vector: Vector) -> int:
        return self.any_of({unknown for _, unknown in vector})

    def x_where(self, unknown: int, values: Sequence[int]) -> Vector:
        return [(self.and_(value, negate(unknown)), unknown) for value in values]

    def bit_not(self, a: Bit) -> Bit:
        return self.is_zero(a), a[1]

    def bit_and(self, a: Bit, b: Bit) -> Bit:
        if not (a[1] or b[1]):
            return self.and_(a[0], b[0]), FALSE
        zero = self.or_(self.is_zero(a), self.is_zero(b))
        return self.and_(self.is_one(a), self.is_one(b)), self.and_(self.or_(a[1], b[1]), negate(zero))

    def bit_or(self, a: Bit, b: Bit) -> Bit:
        one = self.or_(self.is_one(a), self.is_one(b))
        return one, self.and_(self.or_(a[1], b[1]), negate(one)) if a[1] or b[1] else FALSE

    def bit_xor(self, a: Bit, b: Bit) -> Bit:
        return self.x_where(self.or_(a[1], b[1]), [self.differ(a[0], b[0])])[0]

    def any_bit(self, vector: Vector) -> Bit:
        """The reduction `|`, which is also a vector's truth value."""
        one = self.any_of(map(self.is_one, vector))
        return one, self.and_(self.any_unknown(vector), negate(one))

    def all_bits(self, vector: Vector) -> Bit:
        return self.bit_not(self.any_bit([self.bit_not(bit) for bit in vector]))

    def parity(self, vector: Vector) -> Bit:
        odd = balanced_tree(self.bit_xor, vector)
        return self.is_one(odd), odd[1]

    def pick(self, select: int, a: Vector, b: Vector) -> Vector:
        if select in (FALSE, TRUE):
            return a if select else b
        pairs = zip(a, b, strict=True)
        return [(self.either(select, p[0], q[0]), self.either(select, p[1], q[1])) for p, q in pairs]

    def conditional(self, select: Bit, a: Vector, b: Vector) -> Vector:
        """`?:`. An unknown condition keeps the bits on which both sides agree."""
        chosen = self.pick(select[0], a, b)
        if not select[1]:
            return chosen
        agreed = [self.pick(self.identical([p], [q]), [p], [X])[0] for p, q in zip(a, b, strict=True)]
        return self.pick(select[1], agreed, chosen)

    def equal(self, a: Vector, b: Vector) -> Bit:
        return self.bit_not(self.any_bit([*map(self.bit_xor, a, b)]))

    def wildcard_equal(self, a: Vector, b: Vector) -> Bit:
        """`==?`, in which an unknown bit of `b` matches anything."""
        wrong = [self.pick(q[1], [ZERO], [self.bit_xor(p, q)])[0] for p, q in zip(a, b, strict=True)]
        return self.bit_not(self.any_bit(wrong))

    def identical(self, a: Vector, b: Vector, wild: Bit | None = None) -> int:
        """`===` and `case`. With `wild` as Z it is `casez`, and as X it is `casex`."""
        matches = []
        for p, q in zip(a, b, strict=True):
            same = negate(self.or_(self.differ(p[0], q[0]), self.differ(p[1], q[1])))
            if wild and (p[1] or q[1]):
                skipped = (p[1], q[1]) if wild == X else (self.and_(*p), self.and_(*q))
                same = self.or_(same, self.or_(*skipped))
            matches.append(same)
        return self.all_of(matches)

    def less(self, a: Vector, b: Vector, signed: bool) -> Bit:
        left, right = [value for value, _ in a], [value for value, _ in b]
        if signed:
            left[-1], right[-1] = right[-1], left[-1]
        below = FALSE
        for p, q in zip(left, right, strict=True):
            below = self.or_(self.and_(negate(p), q), self.and_(self.or_(negate(p), q), below))
        return self.x_where(self.any_unknown([*a, *b]), [below])[0]

    def shift(self, a: Vector, amount: Vector, left: bool, fill: Bit = ZERO) -> Vector:
        width = len(a)
        for index, (select, _) in enumerate(amount):
            if select:
                step = min(1 << index, width)
                moved = [*[fill] * step, *a[: width - step]] if left else [*a[step:], *[fill] * step]
                a = self.pick(select, moved, a)
        return self.pick(self.any_unknown(amount), [X] * width, a)

    def look_up(self, index: Vector, table: Mapping[int, Vector], width: int) -> Vector:
        """A tree of multiplexers. The keys are unsigned, and an index that is no key gives x."""
        missing = [X] * width
        for select, _ in index:
            table = {
                key: self.pick(select, table.get(2 * key + 1, missing), table.get(2 * key, missing))
                for key in dict.fromkeys(key // 2 for key in table)
            }
        return self.pick(self.any_unknown(index), missing, table.get(0, missing))

    def arithmetic(self, operator: str, a: Vector, b: Vector, signed: bool) -> Vector:
        """One of `+ - * / %`. Any unknown bit, or a divisor of 0, makes every bit x."""
        left, right = [value for value, _ in a], [value for value, _ in b]
        unknown = self.any_unknown([*a, *b])
        if operator == "+":
            result = self._sum(left, right)[:-1]
        elif operator == "-":
            result = self._difference(left, right)[:-1]
        elif operator == "*":
            result = self._product(left, right)
        else:
            unknown = self.or_(unknown, negate(self.any_of(right)))
            left_sign, right_sign = (left[-1], right[-1]) if signed else (FALSE, FALSE)
            quotient, rest = self._division(self._negated(left, left_sign), self._negated(right, right_sign))
            sign = self.differ(left_sign, right_sign) if operator == "/" else left_sign
            result = self._negated(quotient if operator == "/" else rest, sign)
        return self.x_where(unknown, result)

    def power(self, base: Vector, exponent: Vector, signed_base: bool, signed_exponent: bool) -> Vector:
        width = len(base)
        result, square = vector_of(1, width), base
        while not signed_exponent and len(exponent) > 1 and exponent[-1] == ZERO:
            exponent = exponent[:-1]
        for index, (select, _) in enumerate(exponent):
            if select:
                result = self.pick(select, self.arithmetic("*", result, square, False), result)
            if any(value for value, _ in exponent[index + 1 :]):
                square = self.arithmetic("*", square, square, False)
        if signed_exponent and exponent[-1][0]:
            # A negative power is 0, unless the base is 1, -1 or 0.
            units = [self.identical(base, vector_of(unit, width)) for unit in (1, -1)[: 1 + signed_base]]
            inverse = self.pick(self.any_of(units), result, [ZERO] * width)
            inverse = self.pick(self.any_bit(base)[0], inverse, [X] * width)
            result = self.pick(exponent[-1][0], inverse, result)
        return self.pick(self.any_unknown([*base, *exponent]), [X] * width, result)

    def _sum(self, a: Sequence[int], b: Sequence[int], carry: int = FALSE) -> list[int]:
        """One bit wider than the operands."""
        count_work(len(a))
        total = []
        for p, q in zip(a, b, strict=True):
            half = self.differ(p, q)
            total.append(self.differ(half, carry))
            carry = self.or_(self.and_(p, q), self.and_(half, carry))
        return [*total, carry]

    def _difference(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        """The extra top bit is 1 where a >= b."""
        return self._sum(a, [*map(negate, b)], TRUE)

    def _negated(self, a: Sequence[int], where: int) -> list[int]:
        return self._sum([self.differ(bit, where) for bit in a], [FALSE] * len(a), where)[:-1]

    def _product(self, a: Sequence[int], b: Sequence[int]) -> list[int]:
        limits.check_gate_count(_GATES_A_PAIR * sum(map(bool, a)) * sum(map(bool, b)))
        total = [FALSE] * len(a)
        for shift, q in enumerate(b):
            if q:
                total[shift:] = self._sum(total[shift:], [self.and_(p, q) for p in a[: len(a) - shift]])[:-1]
        return total

    def _division(self, a: Sequence[int], b: Sequence[int]) -> tuple[list[int], list[int]]:
        """Long division. The remainder grows a bit at a time, up to the width of the divisor."""
        length, width = (max((at + 1 for at, bit in enumerate(v) if bit), default=1) for v in (a, b))
        limits.check_gate_count(_GATES_A_PAIR * length * width)
        divisor = [*b[:width], FALSE]
        quotient = [FALSE] * len(a)
        rest: list[int] = []
        for index in reversed(range(length)):
            rest = [a[index], *rest[:width]]
            *reduced, fits = self._difference(rest, divisor[: len(rest)])
            quotient[index] = fits = self.and_(fits, negate(self.any_of(divisor[len(rest) :])))
            rest = [self.either(fits, p, q) for p, q in zip(reduced, rest, strict=True)]
        return quotient, [*rest[:width], *[FALSE] * len(a)][: len(a)]
