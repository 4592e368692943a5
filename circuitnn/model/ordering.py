"""Topological order without recursion: real circuits are 25,000 gates deep."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def dependency_order(
    needs: Mapping[Key, Iterable[Key]], cycle_error: Callable[[list[Key]], Exception]
) -> list[Key]:
    """The keys, each after those that it needs and otherwise as given. Other needs are ignored.

    A cycle raises `cycle_error(path)`, where the path follows the signal and ends where it began.
    """
    order: list[Key] = []
    waiting = set(needs)
    for root, root_needs in needs.items():
        if root not in waiting:
            continue
        if waiting.isdisjoint(root_needs):
            waiting.remove(root)
            order.append(root)
            continue
        path = {root: iter(root_needs)}
        stack = [root]
        while stack:
            for need in path[stack[-1]]:
                if need in path:
                    raise cycle_error([need, *stack[stack.index(need) :][::-1]])
                if need in waiting:
                    path[need] = iter(needs[need])
                    stack.append(need)
                    break
            else:
                done = stack.pop()
                del path[done]
                waiting.remove(done)
                order.append(done)
    return order
