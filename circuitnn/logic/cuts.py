"""Cut enumeration. A cut of a node is a set of leaves that the node is a function of."""

from collections.abc import Collection, Iterable
from typing import TypeVar

Leaves = TypeVar("Leaves", bound=Iterable[int])


def merged_leaves(
    left: Iterable[frozenset[int]], right: Collection[Leaves], most: int
) -> dict[frozenset[int], tuple[frozenset[int], Leaves]]:
    """Each union of a left and a right cut that has at most `most` leaves, and the first pair to give it."""
    unions: dict[frozenset[int], tuple[frozenset[int], Leaves]] = {}
    for first in left:
        # A full cut can only take in its own subsets, which is quicker to test than a union.
        for second in filter(first.issuperset, right) if len(first) == most else right:
            if len(union := first.union(second)) <= most and union not in unions:
                unions[union] = first, second
    return unions
