"""The back end for short runs: a Python integer for each signal, with a bit for each stream."""

import numpy as np

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.integers import evaluate
from circuitnn.simulate.packing import Words, as_integers, as_words, pack, unpack


class IntegerCycles:
    def __init__(self, cone: Cone) -> None:
        self._cone = cone

    def run_words(self, words: Words, results: Words, state: Words) -> None:
        (cycles, outputs, n), current = results.shape, as_integers(state)
        for cycle in range(cycles):
            values = evaluate(self._cone, as_integers(words[cycle]) + current, 64 * n)
            results[cycle], current = as_words(values[:outputs], n), values[outputs:]
        state[:] = as_words(current, n)

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        (streams, cycles, inputs), outputs, n = bits.shape, results.shape[2], state.shape[1]
        words = pack(bits.reshape(streams, -1)).reshape(cycles, inputs, n)
        found = np.empty((cycles, outputs, n), np.uint64)
        self.run_words(words, found, state)
        results[:] = unpack(found.reshape(-1, n), streams).reshape(results.shape)
        return bool(bits.max(initial=0) <= 1)
