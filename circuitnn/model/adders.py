"""Trees over any kind of bit: columns compressed by full adders, and balanced trees of one operation."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence

from circuitnn.model.deadline import count_work


def add_columns[Bit](
    columns: Sequence[Iterable[Bit]], full_adder: Callable[[Bit, Bit, Bit], tuple[Bit, Bit]], zero: Bit
) -> list[Bit]:
    """The sum of bits, where those in column i are worth 2^i, modulo 2^len(columns).

    `full_adder` gives (sum, carry). Each column is a queue, so wide ones become shallow
    carry-save trees, and two operands become a ripple adder.
    """
    total = []
    carries: list[Bit] = []
    for column in columns:
        queue = deque([*column, *carries])
        carries = []
        count_work(len(queue))
        while len(queue) > 1:
            first, second = queue.popleft(), queue.popleft()
            bit, carry = full_adder(first, second, queue.popleft() if queue else zero)
            queue.append(bit)
            carries.append(carry)
        total.append(queue[0] if queue else zero)
    return total


def set_bits(value: int) -> list[int]:
    """The columns that a non-negative weight contributes to."""
    return [column for column, digit in enumerate(reversed(f"{value:b}")) if digit == "1"]


def balanced_tree[Item](combine: Callable[[Item, Item], Item], items: Sequence[Item]) -> Item:
    """Combine neighbours in pairs, level by level, until one is left."""
    count_work(len(items))
    while len(items) > 1:
        odd = items[-1:] if len(items) % 2 else ()
        items = [*map(combine, items[::2], items[1::2]), *odd]
    return items[0]
