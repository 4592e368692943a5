"""Orders operations so that few values are alive at once, and so stay in registers or the nearest cache."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from circuitnn.logic.literals import nodes_of
from circuitnn.model.deadline import check_deadline, in_time


def schedule(operands: Mapping[int, tuple[int, ...]], outputs: Iterable[int]) -> list[int]:
    """Depth first from the output literals, but an operation that frees a value runs as soon as it can.

    `operands` gives the distinct nodes that each operation reads. A node that is not a key is an input.
    """
    readers: defaultdict[int, list[int]] = defaultdict(list)
    waiting = dict.fromkeys(operands, 0)
    for node, reads in in_time(operands.items()):
        for operand in reads:
            readers[operand].append(node)
            if operand in waiting:
                waiting[node] += 1
    unread = {node: len(nodes) for node, nodes in readers.items()}

    # `waiting` counts the missing operands of each operation that has not run.
    order = []
    pending = nodes_of(outputs)[::-1]
    while pending:
        node = pending.pop()
        if node not in waiting:
            continue
        if waiting[node]:
            pending += node, *operands[node][::-1]
            continue
        del waiting[node]
        order.append(node)
        if not len(order) % 4096:
            check_deadline()
        for operand in operands[node]:
            unread[operand] -= 1
            if unread[operand] == 1:
                pending += [reader for reader in readers[operand] if waiting.get(reader) == 0]
        for reader in readers[node]:
            waiting[reader] -= 1
            if not waiting[reader] and 1 in map(unread.__getitem__, operands[reader]):
                pending.append(reader)
    return order
