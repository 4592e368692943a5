"""Sets of input bits to flip, many at a time. They are the same for every row."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

from circuitnn.simulate.packing import Words

# A block has at most so many sets, and so many sets times inputs.
_BLOCK_SETS, _BLOCK_BITS = 1 << 16, 1 << 26
# So many blocks are kept for the next row.
_KEPT_BLOCKS = 24
# No enumeration gets this far, so larger binomials are cut to fit a machine word.
_LAST_RANK = 1 << 62


class Flips:
    """Each column of `positions` is a set of distinct inputs. The position `width` fills a smaller set."""

    def __init__(self, positions: NDArray[np.intp], width: int) -> None:
        self.positions, self.width = positions, width

    def __len__(self) -> int:
        return int(self.positions.shape[1])

    def flipped(self, index: int) -> list[int]:
        return sorted({*self.positions[:, index].tolist()} - {self.width})

    @cached_property
    def words(self) -> Words:
        """(inputs, words), packed: whether each set has that input."""
        sets = np.arange(len(self))
        words = np.zeros((self.width + 1, -(-len(self) // 64)), np.uint64)
        bits = np.uint64(1) << (sets & 63).astype(np.uint64)
        for positions in self.positions:
            # No bit is set twice, and NumPy is far quicker to add at indices than to OR.
            np.add.at(words.ravel(), positions * words.shape[1] + (sets >> 6), bits)
        return words[:-1]


class Neighbourhood:
    """Every set of 1 to `most` of `width` inputs, the smaller sets first."""

    def __init__(self, width: int, most: int) -> None:
        self.width, self.most = width, min(most, width)
        self.size, sets = 0, 1
        for count in range(self.most):
            sets = sets * (width - count) // (count + 1)
            self.size += sets
        self.block_sets = max(64, min(_BLOCK_SETS, _BLOCK_BITS // max(width, 1)))
        self._kept: dict[tuple[int, int], Flips] = {}

    def __iter__(self) -> Iterator[Flips]:
        for count in range(1, self.most + 1):
            total = comb(self.width, count)
            for start in range(0, total, self.block_sets):
                block = self._kept.get((count, start))
                block = block or self._unranked(count, np.arange(start, min(start + self.block_sets, total)))
                if len(self._kept) < _KEPT_BLOCKS:
                    self._kept[count, start] = block
                yield block

    def _unranked(self, count: int, ranks: NDArray[np.int64]) -> Flips:
        """The combinatorial number system: the set a < b < c has the rank C(a, 1) + C(b, 2) + C(c, 3)."""
        positions = np.empty((count, len(ranks)), np.intp)
        for member in reversed(range(count)):
            binomials = _binomials(self.width, member + 1)
            positions[member] = binomials.searchsorted(ranks, "right") - 1
            ranks = ranks - binomials[positions[member]]
        return Flips(positions, self.width)


@lru_cache(maxsize=64)
def _binomials(width: int, size: int) -> NDArray[np.int64]:
    return np.array([min(comb(position, size), _LAST_RANK) for position in range(width)])
