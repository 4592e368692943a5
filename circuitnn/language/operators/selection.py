"""Operators that choose among bits or values by a signal: MUX, an index, a shift, min and max."""

from collections.abc import Sequence
from functools import partial

from circuitnn.language.drafts import ZERO, Bit, Drafts
from circuitnn.language.operators.arithmetic import bits_of, compare, with_constants_folded
from circuitnn.language.values import Value, Word, bits_needed
from circuitnn.model import limits
from circuitnn.model.adders import balanced_tree


def select(drafts: Drafts, selector: Value, options: Sequence[Value], width: int | None) -> Value:
    """The option that the selector numbers, or 0 past the last. The selector is not negative."""
    first, last = selector.integer_range()
    ranges = [option.integer_range() for option in options]
    bounds = [bound for each in ranges[first : last + 1] for bound in each] + [0] * (last >= len(options))
    low, high = min(bounds), max(bounds)
    reachable, count = range(first, min(last + 1, len(options))), bits_needed(low, high)
    drafts.expect(sum(bits_needed(*ranges[number]) for number in reachable if options[number].terms) - count)
    words = [bits_of(drafts, options[number], count) for number in reachable]
    columns = [[word[index] for word in words] for index in range(count)]
    return with_constants_folded(_selected(drafts, selector, reachable, columns), low, high, width)


def bit_at(drafts: Drafts, value: Value, index: Value) -> Bit:
    """Past the end of a bus the bit is 0. A number has no end, so there it is the sign."""
    first, last = index.integer_range()
    bits = bits_of(drafts, value, value.width)
    sign = bits[-1] if value.width is None and value.low < 0 and last >= len(bits) else ZERO
    reachable = range(first, min(last + 1, len(bits)))
    drafts.expect(len(reachable) if value.terms else 0)
    [bit] = _selected(drafts, index, reachable, [[bits[number] for number in reachable]])
    if sign == ZERO:
        return bit
    return drafts.any_of([bit, drafts.all_of([sign, compare(drafts, ">=", index, Value.number(len(bits)))])])


def _selected(drafts: Drafts, selector: Value, numbers: range, columns: Sequence[Word]) -> list[Bit]:
    """From each column, which has a bit for each of `numbers`, the bit for the selector's value.

    n bits take n gates in two levels: an AND for each but the first, and a gate that is both the first
    one's AND and the OR of them all.
    """
    if not numbers:
        return [ZERO] * len(columns)
    digits = _clamped(drafts, selector, numbers[-1].bit_length())
    size = len(digits) + 1
    limits.check_connection_count(size * sum(bit != ZERO for column in columns for bit in column))
    first, *others = (
        [digit if number >> place & 1 else ~digit for place, digit in enumerate(digits)] for number in numbers
    )
    results = []
    for head, *rest in columns:
        if len(numbers) == selector.high - selector.low + 1 and all(bit == head for bit in rest):
            results.append(head)
            continue
        hits = [drafts.all_of([*match, bit]) for match, bit in zip(others, rest, strict=True) if bit != ZERO]
        if head == ZERO or not hits:
            results.append(drafts.any_of(hits) if hits else drafts.all_of([*first, head]))
        else:
            terms = [(size, hit) for hit in hits] + [(1, bit) for bit in (*first, head)]
            results.append(drafts.at_least("mux", terms, size))
    return results


def _clamped(drafts: Drafts, amount: Value, count: int) -> list[Bit]:
    """The lowest `count` bits and then, if there are more, whether any of those is 1."""
    bits = bits_of(drafts, amount)
    return [*bits[:count], drafts.any_of(bits[count:])] if len(bits) > count else list(bits)


def shift_left(drafts: Drafts, value: Value, amount: Value, kept: int | None) -> Value:
    """A barrel shifter. If only the lowest `kept` bits are read, no others are built."""
    (low, high), (least, most) = value.integer_range(), amount.integer_range()
    if kept is None or bits_needed(low, high) + most <= kept:
        limits.check_bus_width(most)
        low, high = min(low << least, low << most), max(high << least, high << most)
        count = bits_needed(low, high)
    else:
        low, high, count = 0, (1 << kept) - 1, kept
    stages = _clamped(drafts, amount, (count - 1).bit_length())
    drafts.expect(2 * min(count, bits_needed(*value.integer_range())) * (len(stages) - 1) * bool(value.terms))
    bits = list(bits_of(drafts, value, count))
    for place, stage in enumerate(stages):
        moved = ([ZERO] * min(count, 1 << place) + bits)[:count]
        bits = [drafts.choose(stage, *pair) for pair in zip(moved, bits, strict=True)]
    return Value.within(bits, low, high)


def shift_right(drafts: Drafts, value: Value, amount: Value) -> Value:
    """A barrel shifter. The longest step comes first, which leaves least to build if few bits are read."""
    corners = [end >> step for end in value.integer_range() for step in amount.integer_range()]
    bits = list(bits_of(drafts, value))
    fill = bits[-1] if value.low < 0 else ZERO
    stages = _clamped(drafts, amount, (len(bits) - 1).bit_length())
    drafts.expect(len(bits) * (len(stages) - 1) * bool(value.terms))
    for place, stage in reversed([*enumerate(stages)]):
        moved = bits[1 << place :] + [fill] * min(len(bits), 1 << place)
        bits = [drafts.choose(stage, *pair) for pair in zip(moved, bits, strict=True)]
    low, high = min(corners), max(corners)
    return Value.within(bits[: bits_needed(low, high)], low, high)


def extreme(drafts: Drafts, values: Sequence[Value], largest: bool, width: int | None) -> Value:
    """The largest or the smallest, by a balanced tree of comparisons."""
    sizes = [bits_needed(*value.integer_range()) for value in values]
    drafts.expect(min(sizes) * (len(values) - 1))
    return balanced_tree(partial(_extreme_of_two, drafts, largest), values)._replace(width=width)


def _extreme_of_two(drafts: Drafts, largest: bool, left: Value, right: Value) -> Value:
    for lower, upper in ((left, right), (right, left)):
        if lower.high <= upper.low:
            return upper if largest else lower
    low, high = map(max if largest else min, left.integer_range(), right.integer_range())
    count = bits_needed(low, high)
    pairs = list(zip(bits_of(drafts, left, count), bits_of(drafts, right, count), strict=True))
    if min(left.low, right.low) == 0 and max(left.high, right.high) == 1:
        return Value.within([(drafts.any_of if largest else drafts.all_of)(pairs[0])], low, high)
    left_wins = compare(drafts, ">=" if largest else "<=", left, right)
    return Value.within([drafts.choose(left_wins, *pair) for pair in pairs], low, high)
