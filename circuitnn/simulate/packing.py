"""Between rows of bits, packed words and integers. Vector j is bit j % 64 of word j // 64."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits

type Words = NDArray[np.uint64]

# NumPy transposes slowly unless both sides stay in the cache.
_TILE_BYTES = 1 << 16


def as_bytes(bits: NDArray[Any]) -> Bits:
    """Contiguous bytes, in which what was neither 0 nor 1 is still neither."""
    if bits.dtype.itemsize == 1:
        return np.ascontiguousarray(bits).view(np.uint8)
    nonzero = (bits != 0).view(np.uint8)
    return np.ascontiguousarray(nonzero + nonzero - (bits == 1))


def check_bits(name: str, part: NDArray[Any], start: int = 0) -> None:
    """Name the first value that is neither 0 nor 1, in a part of an array that begins at row `start`."""
    if (stray := as_bytes(part) > 1).any():
        first, *rest = index = np.unravel_index(np.argmax(stray), part.shape)
        raise CircuitError(
            f"{name}[{', '.join(map(str, [start + first, *rest]))}] is {part[index]}, not 0 or 1",
            hint="Give each bit of a bus a column of its own.",
        )


def pack(bits: Bits) -> Words:
    """(vectors, signals) of 0/1 as (signals, words). The last word is padded with zeros."""
    count, signals = bits.shape
    packed = np.zeros((signals, -(-count // 64) * 8), np.uint8)
    step = _tile_vectors(signals)
    for start in range(0, count, step):
        tile = np.packbits(np.ascontiguousarray(bits[start : start + step].T), axis=1, bitorder="little")
        packed[:, start // 8 : start // 8 + tile.shape[1]] = tile
    return packed.view("<u8")


def unpack(words: Words, count: int) -> Bits:
    """The first `count` vectors of (signals, words), as (vectors, signals) of 0/1."""
    packed = np.ascontiguousarray(words, "<u8").view(np.uint8)
    bits = np.empty((count, len(words)), np.uint8)
    step = _tile_vectors(len(words))
    for start in range(0, count, step):
        tile = np.unpackbits(packed[:, start // 8 : (start + step) // 8], axis=1, bitorder="little")
        bits[start : start + step] = tile[:, : count - start].T
    return bits


def _tile_vectors(signals: int) -> int:
    # An odd number of cache lines, or the rows of a tile would evict each other.
    return 64 * (_TILE_BYTES // 64 // max(signals, 1) | 1)


def as_integers(words: Words) -> list[int]:
    """Each row as one integer, whose bit j is vector j."""
    data, size = words.astype("<u8", copy=False).tobytes(), 8 * words.shape[1]
    return [int.from_bytes(data[row * size : (row + 1) * size], "little") for row in range(len(words))]


def as_words(rows: Sequence[int], n: int) -> Words:
    """Integers of up to 64 n bits, as read-only rows of n words."""
    data = b"".join([row.to_bytes(8 * n, "little") for row in rows])
    return np.frombuffer(data, "<u8").reshape(len(rows), n)


def random_words(rng: np.random.Generator, rows: int, n: int) -> Words:
    """64 n uniformly random vectors for `rows` signals."""
    return rng.integers(0, 1 << 64, (rows, n), dtype=np.uint64)


def aligned_array(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return aligned_bytes(math.prod(shape) * np.dtype(dtype).itemsize).view(dtype).reshape(shape)


def aligned_bytes(count: int) -> NDArray[np.uint8]:
    """Uninitialised bytes that start on a cache line, which NumPy does not promise."""
    memory = np.empty(count + 63, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + count]
