"""The graph walks. None recurses, since real circuits are 25,000 gates deep."""

from collections.abc import Callable, Hashable, Iterable, Mapping

from circuitnn.model.deadline import in_time


def reachable[Key: Hashable](roots: Iterable[Key], fanins: Callable[[Key], Iterable[Key]]) -> set[Key]:
    """The cone of some roots: they and all that they depend on. To stop at a key, give it no fanins."""
    found = set(roots)
    queue = list(found)
    for key in in_time(queue):
        for fanin in fanins(key):
            if fanin not in found:
                found.add(fanin)
                queue.append(fanin)
    return found


def post_order[Key: Hashable](roots: Iterable[Key], fanins: Callable[[Key], Iterable[Key]]) -> list[Key]:
    """The cone in an acyclic graph, depth first: each key follows its fanins, visited in the order given."""
    order: list[Key] = []
    seen: set[Key] = set()
    path: list[Key] = []
    unvisited = [iter(roots)]
    while unvisited:
        for key in unvisited[-1]:
            if key not in seen:
                seen.add(key)
                path.append(key)
                unvisited.append(iter(fanins(key)))
                break
        else:
            unvisited.pop()
            if path:
                order.append(path.pop())
    return order


def dependency_order[Key: Hashable](
    needs: Mapping[Key, Iterable[Key]], cycle_error: Callable[[list[Key]], Exception]
) -> list[Key]:
    """The keys, each after those that it needs and otherwise as given. Other needs are ignored.

    A cycle raises `cycle_error(path)`, where the path follows the signal and ends where it began.
    """
    order: list[Key] = []
    waiting = set(needs)
    for root, root_needs in in_time(needs.items()):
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
