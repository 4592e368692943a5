"""Functions of up to four inputs that take two gates, the second reading the first and the inputs.

The outer gate has one threshold where the inner gate is 0, and a higher one where it is 1. Call the rows
whose sums lie between the two a band. It is enough to list the bands, and look for an inner gate that gives
the wanted answers inside one.
"""

from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literals
from circuitnn.logic.table_arrays import assignments
from circuitnn.synthesis.identification import identify

PAIR_INPUTS = 4
_LARGEST_WEIGHT = 3


class _Bands(NamedTuple):
    """For each band, lightest first: its weights, its two thresholds, and their two tables."""

    weights: NDArray[np.int64]
    thresholds: NDArray[np.int64]
    loose: NDArray[np.uint16]
    strict: NDArray[np.uint16]
    # The table of every threshold function, lightest first.
    inner: NDArray[np.uint16]


@lru_cache(maxsize=1 << 16)
def two_gates(table: int, width: int) -> tuple[Inequality, Inequality] | None:
    bands, wanted = _bands(width), np.uint16(table)
    fitting = np.flatnonzero((bands.strict & ~wanted | wanted & ~bands.loose) == 0)
    inside = bands.loose[fitting] & ~bands.strict[fitting]
    works = (bands.inner ^ wanted) & inside[:, None] == inside[:, None]
    if not works.any():
        return None
    row, column = divmod(int(works.argmax()), len(bands.inner))
    low, high = bands.thresholds[fitting[row]].tolist()
    inner = identify(int(bands.inner[column]), width)
    assert inner is not None
    weights = [*bands.weights[fitting[row]].tolist(), low - high]
    return inner, Inequality.at_least(weights, input_literals(width + 1), low)


@cache
def _bands(width: int) -> _Bands:
    weights = np.array(list(product(range(-_LARGEST_WEIGHT, _LARGEST_WEIGHT + 1), repeat=width)))
    weights = weights[np.lexsort((abs(weights).sum(1), (weights != 0).sum(1)))]
    thresholds = np.arange(-_LARGEST_WEIGHT * width, _LARGEST_WEIGHT * width + 2)
    fires = (weights @ assignments(width).T)[:, None, :] >= thresholds[:, None]
    tables = fires @ (1 << np.arange(1 << width))
    # Of thresholds that give the same table, keep those next to a change.
    changes = tables[:, 1:] != tables[:, :-1]
    lows, highs = np.pad(changes, ((0, 0), (0, 1))), np.pad(changes, ((0, 0), (1, 0)))
    which, low, high = np.nonzero(np.triu(lows[:, :, None] & highs[:, None, :], 1))
    kept = _first_of_each(tables[which, low] << 16 | tables[which, high])
    which, low, high = which[kept], low[kept], high[kept]
    return _Bands(
        weights[which],
        np.c_[thresholds[low], thresholds[high]],
        tables[which, low].astype(np.uint16),
        tables[which, high].astype(np.uint16),
        tables.ravel()[_first_of_each(tables.ravel())].astype(np.uint16),
    )


def _first_of_each(values: NDArray[np.int64]) -> NDArray[np.intp]:
    return np.sort(np.unique(values, return_index=True)[1])
