"""Simulation patterns: random and corner input vectors that are likely to tell two signals apart."""

from collections.abc import Mapping

import numpy as np

from circuitnn.model.deadline import in_time
from circuitnn.model.ports import Bits
from circuitnn.simulate.packing import Words, pack, random_words

_ONES = np.uint64((1 << 64) - 1)


def varied_words(rng: np.random.Generator, width: int, count: int) -> Words:
    """`count` words of vectors: uniform, sparse, dense, and in runs, as small numbers and carries are."""
    words = random_words(rng, width, count)
    share = count // 8
    biased, runs = words[:, : 2 * share], words[:, 2 * share : 6 * share]
    _thin(rng, biased)
    biased[:, ::2] ^= _ONES
    # A run starts wherever a sparse bit is set. Two such patterns choose which stretches are constant.
    fixed, level = (_runs(rng, width, 4 * share) for _ in range(2))
    runs[:] = runs & ~fixed | level & fixed
    runs[:, ::2] = _by_field(rng, width, 2 * share)
    return words


def corner_words(width: int) -> Words:
    """All zeros and all ones, each also with one bit, a prefix or a suffix flipped."""
    places = np.linspace(0, width, min(width, 255) + 1).astype(int)[:, None]
    inputs = np.arange(width)
    bits = np.concatenate([inputs < places, inputs == places])
    return pack(np.concatenate([bits, ~bits]).view(np.uint8))


def completed(rng: np.random.Generator, values: Mapping[int, int], width: int) -> Bits:
    """A vector in which some input nodes have these values, and the rest are random."""
    bits = rng.integers(0, 2, width, dtype=np.uint8)
    bits[[node - 1 for node in values]] = list(values.values())
    return bits


def neighbour_words(rng: np.random.Generator, bits: Bits, count: int) -> Words:
    """`count` words: the vector, then copies with one bit flipped, or a few once all have had a turn."""
    width, vectors = len(bits), 64 * count
    words = np.repeat((bits.astype(np.uint64) * _ONES)[:, None], count, axis=1)
    columns = np.concatenate([np.arange(1, vectors), *[np.arange(width + 1, vectors)] * 2])
    rows = np.concatenate([rng.permutation(width), rng.integers(0, width, len(columns))])[: len(columns)]
    np.bitwise_xor.at(words, (rows, columns >> 6), np.uint64(1) << (columns & 63).astype(np.uint64))
    return words


def _thin(rng: np.random.Generator, words: Words) -> None:
    """Halve the density of ones in each column, between once and about log2(rows) times."""
    width, count = words.shape
    times = rng.integers(1, max(2, width.bit_length()), count)
    for step in in_time(range(times.max(initial=0)), width):
        words[:, times > step] &= random_words(rng, width, int((times > step).sum()))


def _runs(rng: np.random.Generator, width: int, count: int) -> Words:
    changes = random_words(rng, width, count)
    _thin(rng, changes)
    return np.bitwise_xor.accumulate(changes, axis=0) ^ random_words(rng, 1, count)


def _by_field(rng: np.random.Generator, width: int, count: int) -> Words:
    """Treats the inputs as a few numbers of one width, and makes them of any magnitude, or nearly equal."""
    words = random_words(rng, width, count)
    for column in in_time(range(count), width):
        size = max(1, width // int(rng.choice([1, 2, 2, 2, 3, 4])))
        fields = words[: width // size * size, column].reshape(-1, size)
        if rng.random() < 0.7:
            lengths = rng.integers(0, size + 1, (len(fields), 64, 1))
            kept = pack((np.arange(size) < lengths).transpose(1, 0, 2).reshape(64, -1).view(np.uint8))
            fields &= kept.reshape(-1, size) if rng.random() < 0.8 else kept.reshape(-1, size)[:, ::-1]
            fields ^= _ONES * (rng.random((len(fields), 1)) < 0.15)
        else:
            _thin(rng, fields[1:].T)
            fields[1:] ^= fields[0] ^ random_words(rng, 1, 1)[0]
        words[: fields.size, column] = fields.ravel()
    return words
