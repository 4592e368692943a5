"""The sums that a gate's weights can reach."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Reachable sums are listed while the weights' sizes total at most this. The list takes a bit for each.
LARGEST_LISTED_TOTAL = 1 << 16
# A gate with at most this many inputs can have every sum listed, however large its weights are.
LISTED_FANIN = 12


def subset_sums(weights: Iterable[int]) -> int:
    """Bit s is set if some of the weights, none of which is negative, add up to s."""
    reachable = 1
    for weight in weights:
        reachable |= reachable << weight
    return reachable


def every_sum(weights: Iterable[Any], start: NDArray[Any]) -> NDArray[Any]:
    """The 2^n sums of some of the weights, each added to the one number in `start`."""
    for weight in weights:
        start = np.concatenate([start, start + weight])
    return start


@lru_cache(maxsize=4096)
def nearest_sums(weights: tuple[int, ...], threshold: int) -> tuple[int, int]:
    """The highest sum below the threshold, and the lowest that reaches it.

    For a constant gate, or weights too large to list, they are taken to be threshold - 1 and threshold.
    """
    total, lowest = sum(map(abs, weights)), sum(weight for weight in weights if weight < 0)
    start = threshold - lowest
    if total > LARGEST_LISTED_TOTAL or not 0 < start <= total:
        return threshold - 1, threshold
    reachable = subset_sums(map(abs, weights))
    below, above = reachable & (1 << start) - 1, reachable >> start
    return lowest + below.bit_length() - 1, threshold + (above & -above).bit_length() - 1
