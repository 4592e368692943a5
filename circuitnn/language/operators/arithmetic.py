"""Arithmetic on values, built from perceptrons."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

from circuitnn.language.drafts import ONE, ZERO, Bit, Drafts, signal_weights
from circuitnn.language.values import Rational, Value, Word, bits_needed, check_size, total
from circuitnn.model.adders import add_columns, set_bits
from circuitnn.model.perceptron import Perceptron

# Past this, one perceptron's weights would have more digits than a file may hold.
_WIDEST_WEIGHT = 1300


def bits_of(drafts: Drafts, value: Value, count: int | None = None) -> Word:
    """The lowest `count` bits in two's complement; by default as many as the range needs."""
    low, high = value.integer_range()
    needed = bits_needed(low, high)
    count = needed if count is None else count
    if len(value.terms) == 1 and value.terms[0][0] == 1 and value.constant == 0:
        bits = list(value.terms[0][1][:count])
    else:
        bits = _add_up(drafts, value, min(count, needed))
    return bits + [bits[-1] if low < 0 else ZERO] * (count - len(bits))


def _add_up(drafts: Drafts, value: Value, count: int) -> list[Bit]:
    rows = [(shift, weight, word) for weight, word in value.terms for shift in set_bits(abs(int(weight)))]
    drafts.expect(2 * (sum(max(0, min(len(word), count - shift)) for shift, _, word in rows) - count))
    columns: list[list[Bit]] = [[] for _ in range(count)]
    for shift, weight, word in rows:
        for column, bit in zip(range(shift, count), word, strict=False):
            if bit != (ZERO if weight > 0 else ONE):
                columns[column].append(bit if weight > 0 else ~bit)
    # A subtracted word was added inverted, and -x = ~x - (2^n - 1).
    excess = sum(weight * ((1 << len(word)) - 1) for weight, word in value.terms if weight < 0)
    for column in set_bits(int(value.constant + excess) % (1 << count)):
        columns[column].append(ONE)
    return add_columns(columns, drafts.full_adder, ZERO)


def multiply(drafts: Drafts, left: Value, right: Value) -> Value:
    if not left.terms or not right.terms:
        return left.times(right.constant) if left.terms else right.times(left.constant)
    corners = [a * b for a in left.integer_range() for b in right.integer_range()]
    check_size(max(map(abs, corners)))
    drafts.expect(3 * bits_needed(*left.integer_range()) * (bits_needed(*right.integer_range()) - 1))
    rows: list[tuple[Rational, Word]] = []
    left_words, right_words = _as_words(drafts, left), _as_words(drafts, right)
    for left_weight, left_word in left_words:
        for right_weight, right_word in right_words:
            short, long = sorted((left_word, right_word), key=len)
            for shift, selector in enumerate(short):
                row = [drafts.all_of([bit, selector]) for bit in long]
                rows.append((left_weight * right_weight * (1 << shift), row))
    return Value(rows, 0, min(corners), max(corners))


def _as_words(drafts: Drafts, value: Value) -> Sequence[tuple[Rational, Word]]:
    bits = bits_of(drafts, value)
    return [(1, bits)] if value.low >= 0 else Value.bus(bits, signed=True).terms


def absolute(drafts: Drafts, value: Value) -> Value:
    """Negating flips each bit that has a 1 somewhere below it. That takes three gates a bit."""
    low, high = value.integer_range()
    if low >= 0 or high <= 0:
        return value.times(1 if low >= 0 else -1)
    bits = bits_of(drafts, value)
    drafts.expect(3 * (len(bits) - 2))
    sign, flip, magnitude = bits[-1], ZERO, []
    for bit in bits[:-1]:
        magnitude.append(drafts.full_adder(bit, flip, ZERO)[0] if flip != ZERO else bit)
        flip = drafts.at_least("flip", [(2, flip), (1, sign), (1, bit)], 2)
    magnitude.append(drafts.all_of([sign, ~flip]))
    return Value.within(magnitude[: max(-low, high).bit_length()], 0, max(-low, high))


def shift_right(drafts: Drafts, value: Value, amount: int) -> Value:
    low, high = (bound >> amount for bound in value.integer_range())
    amount = min(amount, bits_needed(*value.integer_range()))
    return Value.within(bits_of(drafts, value, amount + bits_needed(low, high))[amount:], low, high)


def wrap(drafts: Drafts, value: Value, count: int) -> Value:
    """The value modulo 2^count."""
    low, high = value.integer_range()
    if low >> count != high >> count:
        low, high = 0, -1
    bits = bits_of(drafts, value, count) if count else [ZERO]
    return Value.within(bits, low % (1 << count), high % (1 << count), max(1, count))


def bitwise(drafts: Drafts, op: str, values: Sequence[Value], width: int | None) -> Value:
    ranges = [value.integer_range() for value in values]
    count = bits_needed(min(low for low, _ in ranges), max(high for _, high in ranges))
    positive = [high for low, high in ranges if low >= 0]
    if op == "&" and positive:
        low, high = 0, min(positive)
        count = bits_needed(low, high)
    elif len(positive) == len(ranges):
        low, high = 0, (1 << max(positive).bit_length()) - 1
    else:
        low, high = -1 << count - 1, (1 << count - 1) - 1
    combine = {"&": drafts.all_of, "|": drafts.any_of, "^": drafts.parity}[op]
    drafts.expect(3 * (len(values) - 1) * min(bits_needed(*each) for each in ranges) if op == "^" else 0)
    columns = zip(*(bits_of(drafts, value, count) for value in values), strict=True)
    return with_constants_folded([combine(column) for column in columns], low, high, width)


def choose(drafts: Drafts, condition: Bit, then: Value, otherwise: Value, width: int | None) -> Value:
    bounds = [*then.integer_range(), *otherwise.integer_range()]
    count = bits_needed(min(bounds), max(bounds))
    pairs = zip(bits_of(drafts, then, count), bits_of(drafts, otherwise, count), strict=True)
    return with_constants_folded(
        [drafts.choose(condition, *pair) for pair in pairs], min(bounds), max(bounds), width
    )


def with_constants_folded(bits: Word, low: int, high: int, width: int | None) -> Value:
    """Constants stay constants, so that `a << (1 | 2)` is a shift by a constant."""
    if all(bit.source is None for bit in bits):
        low = high = sum(bit.inverted << index for index, bit in enumerate(bits)) - (
            bits[-1].inverted << len(bits) if low < 0 else 0
        )
    return Value.within(bits, low, high, width)


def compare(drafts: Drafts, op: str, left: Value, right: Value) -> Bit:
    if op in ("<", "<="):
        left, right = right, left
    difference = total([left, right.times(-1)])
    if op in ("==", "!="):
        equal = _is_zero(drafts, difference)
        return equal if op == "==" else ~equal
    return _is_positive(drafts, difference, or_zero=op.endswith("="))


def _is_zero(drafts: Drafts, value: Value) -> Bit:
    if len(value.terms) == 1 and value.terms[0][0] != 0:
        # One word against a constant is a single AND.
        weight, word = value.terms[0]
        wanted = Fraction(-value.constant) / weight
        if wanted.denominator != 1 or wanted < 0 or wanted.numerator >> len(word):
            return ZERO
        return drafts.all_of([bit if wanted.numerator >> i & 1 else ~bit for i, bit in enumerate(word)])
    return drafts.all_of([_is_positive(drafts, side, or_zero=True) for side in (value, value.times(-1))])


def _is_positive(drafts: Drafts, value: Value, or_zero: bool) -> Bit:
    """One perceptron with the weights as written. For >=, the bias moves half a step, so it never ties."""
    scale = lcm(value.constant.denominator, *(weight.denominator for weight, _ in value.terms))
    value = value.times(scale)
    if any(int(weight).bit_length() + len(word) > _WIDEST_WEIGHT for weight, word in value.terms):
        shifted = total([value, Value.number(0 if or_zero else -1)])
        return ~bits_of(drafts, shifted)[-1] if shifted.low < 0 else ONE
    weights, constant = signal_weights(
        (int(weight) << index, bit) for weight, word in value.terms for index, bit in enumerate(word)
    )
    bias = Fraction(2 * (value.constant + constant) + or_zero, 2 * scale)
    perceptron = Perceptron.from_numbers([Fraction(weight, scale) for weight in weights.values()], bias)
    return drafts.gate("compare", list(weights), perceptron)
