"""Exhaustive search over numbered assignments: input i is bit i of the number."""

import numpy as np

from circuitnn.simulate.engine import Engine


def first_hit(engine: Engine, start: int, stop: int) -> int | None:
    """The lowest k, with start <= k < stop, at which any output is 1."""
    varying = min(max(6, (stop - start - 1).bit_length()), 18)
    index = np.arange(1 << varying - 6, dtype=np.uint64)
    words = np.empty((engine.input_count, len(index)), np.uint64)
    for bit, row in enumerate(words[:varying]):
        row[:] = sum(1 << k for k in range(64) if k >> bit & 1) if bit < 6 else -(index >> bit - 6 & 1)
    for base in range(start >> varying << varying, stop, 1 << varying):
        for bit in range(varying, engine.input_count):
            words[bit] = (1 << 64) - 1 if base >> bit & 1 else 0
        hits = int.from_bytes(np.bitwise_or.reduce(engine.run_packed(words), axis=0).tobytes(), "little")
        lowest = max(start, base)
        if hits := hits >> lowest - base:
            found = lowest + (hits & -hits).bit_length() - 1
            return found if found < stop else None
    return None
