"""Between rows of bits and packed words. Vector j is bit j % 64 of word j // 64."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.ports import Bits

Words: TypeAlias = NDArray[np.uint64]


def pack(bits: Bits) -> Words:
    """(vectors, signals) of 0/1 as (signals, words). The last word is padded with zeros."""
    count, signals = bits.shape
    packed = np.zeros((signals, -(-count // 64) * 8), np.uint8)
    packed[:, : -(-count // 8)] = np.packbits(bits.T, axis=1, bitorder="little")
    return packed.view("<u8")


def unpack(words: Words, count: int) -> Bits:
    """The first `count` vectors of (signals, words), as (vectors, signals) of 0/1."""
    packed = np.ascontiguousarray(words, "<u8").view(np.uint8)
    return np.ascontiguousarray(np.unpackbits(packed, axis=1, count=count, bitorder="little").T)


def random_words(rng: np.random.Generator, rows: int, n: int) -> Words:
    """64 n uniformly random vectors for `rows` signals."""
    return rng.integers(0, 1 << 64, (rows, n), dtype=np.uint64)
