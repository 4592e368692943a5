"""Many integers at once, between their digits and their bits.

A change of base is one matrix product, with each digit's place value spelt in the new base, and
then a pass of carries. The sums stay below 2^53, so floating point is exact.
"""

from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.ports import Bits

# Past this width the matrix grows large, and one Python integer a value is as fast.
WIDEST = 4096
_GROUP = 10_000


@lru_cache(maxsize=64)
def _place_values(base: int, places: int, new_base: int, new_places: int) -> NDArray[np.float64]:
    matrix = np.zeros((new_places, places))
    for place in range(places):
        rest = base**place
        for new_place in range(new_places):
            rest, matrix[new_place, place] = divmod(rest, new_base)
    return matrix


def _rebased(digits: NDArray[np.integer], base: int, new_base: int, new_places: int) -> NDArray[np.int64]:
    """(values, places) to (new places, values), least significant first on both sides."""
    matrix = _place_values(base, digits.shape[1], new_base, new_places)
    sums = (matrix @ digits.astype(np.float64).T).astype(np.int64)
    for place in range(new_places - 1):
        carry = sums[place] // new_base
        sums[place] -= carry * new_base
        sums[place + 1] += carry
    return np.asarray(sums)


def digits_to_bits(digits: Bits, base: int, width: int) -> tuple[Bits, NDArray[np.bool_]]:
    """(values, digits), high first, as (values, width), low first. Also says which values fit."""
    places = max(width, (base ** digits.shape[1] - 1).bit_length()) // 32 + 1
    words = _rebased(digits[:, ::-1], base, 1 << 32, places)
    fits = (words[width // 32] >> width % 32 == 0) & ~words[width // 32 + 1 :].any(axis=0)
    packed = np.ascontiguousarray(words[: -(-width // 32)].T, "<u4").view(np.uint8)
    return np.unpackbits(packed.ravel(), bitorder="little").reshape(len(digits), -1)[:, :width], fits


@lru_cache(maxsize=1)
def _group_texts() -> NDArray[np.uint32]:
    """Four digits as text: as they stand inside a number, then at its head, then as all of it."""
    numbers = np.arange(_GROUP)[:, None]
    place_values = np.array([1000, 100, 10, 1])
    inside = numbers // place_values % 10 + ord("0")
    head = inside * (numbers >= place_values)
    whole = np.hstack([head[:, :3], inside[:, 3:]])
    return np.vstack([inside, head, whole]).astype(np.uint8).view(np.uint32).ravel()


def negated(bits: Bits) -> Bits:
    """(values, width), low first, in two's complement: every bit above the lowest 1 is inverted."""
    return np.hstack([bits[:, :1], bits[:, 1:] ^ np.maximum.accumulate(bits, axis=1)[:, :-1]])


def signed_decimal_text(bits: Bits) -> Bits:
    """Like `decimal_text`, for two's complement."""
    text = np.pad(decimal_text(np.where(bits[:, -1:], negated(bits), bits)), ((0, 0), (1, 0)))
    negative = np.flatnonzero(bits[:, -1])
    text[negative, np.argmax(text[negative] != 0, axis=1) - 1] = ord("-")
    # The largest size is half of what the bits could count, so the first column may go unused.
    return text[:, -len(f"-{Decimal(1 << bits.shape[1] - 1)}") :]


def decimal_text(bits: Bits) -> Bits:
    """(values, width), low first, as (values, characters). Short numbers have NUL bytes in front."""
    count, width = bits.shape
    size = int(width * np.log10(2)) + 1
    padded = np.zeros((count, -(-width // 16) * 16), np.uint8)
    padded[:, :width] = bits
    packed = np.packbits(padded.ravel(), bitorder="little").reshape(count, padded.shape[1] // 8)
    if width > WIDEST:
        # str(int) refuses more than 4,300 digits.
        texts = [str(Decimal(int.from_bytes(row.tobytes(), "little"))).rjust(size, "\0") for row in packed]
        return np.frombuffer("".join(texts).encode(), np.uint8).reshape(count, size)
    groups = _rebased(packed.view("<u2"), 1 << 16, _GROUP, -(-size // 4))[::-1]
    text = np.empty((count, len(groups)), np.uint32)
    at_head = np.ones(count, bool)
    for index, group in enumerate(groups):
        text[:, index] = _group_texts().take(group + at_head * (_GROUP * (1 + (index == len(groups) - 1))))
        at_head &= group == 0
    return text.view(np.uint8)[:, -size:]
