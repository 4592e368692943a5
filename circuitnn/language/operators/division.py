"""`//` and `%` by a positive constant. As in Python, the quotient rounds down."""

from circuitnn.language.drafts import ZERO, Bit, Drafts
from circuitnn.language.operators.arithmetic import bits_of, compare, shift_right, wrap
from circuitnn.language.values import Value, Word, bits_needed, total
from circuitnn.model import limits

# Up to this many bits, each bit of a remainder is one perceptron. Past it, an adder is easier to prove.
_DIRECT_BITS = 4


def quotient(drafts: Drafts, value: Value, divisor: int) -> Value:
    twos = _twos(divisor)
    low, high = (bound // divisor for bound in value.integer_range())
    if low == high:
        return Value.number(low)
    if divisor == 1 << twos:
        return shift_right(drafts, value, twos)
    digits, _ = _long_division(drafts, shift_right(drafts, value, twos), divisor >> twos)
    return Value.within(digits[: bits_needed(low, high)], low, high)


def remainder(drafts: Drafts, value: Value, divisor: int) -> Value:
    """It is as wide as the largest remainder of this divisor."""
    twos, width = _twos(divisor), (divisor - 1).bit_length()
    limits.check_bus_width(width)
    if divisor == 1 << twos:
        return wrap(drafts, value, twos)
    low, high = value.integer_range()
    if low // divisor == high // divisor:
        return total([value, Value.number(low % divisor - low)])._replace(width=width)
    bits = bits_of(drafts, value, max(twos + 1, bits_needed(low, high)))
    upper = Value.within(bits[twos:], low >> twos, high >> twos)
    _, rest = _long_division(drafts, upper, divisor >> twos)
    return Value.within([*bits[:twos], *rest], 0, divisor - 1, width)


def _twos(divisor: int) -> int:
    """How often 2 divides it. That part of a division is only wiring."""
    return (divisor & -divisor).bit_length() - 1


def _long_division(drafts: Drafts, value: Value, divisor: int) -> tuple[Word, Word]:
    """The bits of the quotient and of the remainder. Each bit of the quotient is one comparison."""
    bits, width = list(bits_of(drafts, value)), divisor.bit_length()
    drafts.expect((len(bits) - width) * (width + 1 if width <= _DIRECT_BITS else 2 * width))
    digits: list[Bit] = []
    rest: list[Bit] = [ZERO] * width
    most = 0
    if value.low < 0:
        # The sign bit alone is -1, which gives the quotient -1 and leaves divisor - 1.
        digits, most = [bits.pop()], divisor - 1
        rest = [digits[0] if most >> place & 1 else ZERO for place in range(width)]
    for bit in reversed(bits):
        rest, most = [bit, *rest], 2 * most + 1
        if most < divisor:
            digits.append(ZERO)
            rest.pop()
            continue
        partial, most = Value.within(rest, 0, most), divisor - 1
        digits.append(compare(drafts, ">=", partial, Value.number(divisor)))
        reduced = Value([(1, rest), (-divisor, digits[-1:])], 0, 0, most)
        rest = _directly(drafts, reduced, width) if width <= _DIRECT_BITS else [*bits_of(drafts, reduced)]
    return digits[::-1], rest


def _directly(drafts: Drafts, value: Value, width: int) -> list[Bit]:
    """From the top down, a bit is 1 if the value, less the bits above, reaches its weight."""
    terms = [(int(weight) << place, bit) for weight, word in value.terms for place, bit in enumerate(word)]
    bits = []
    for place in reversed(range(width)):
        bits.append(drafts.at_least("rest", terms, 1 << place))
        terms.append((-1 << place, bits[-1]))
    return bits[::-1]
