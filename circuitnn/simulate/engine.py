"""Evaluates some literals of a Logic on many vectors at once."""

from collections.abc import Sequence

import numpy as np

from circuitnn.logic.graph import AND, LEAF, XOR, Logic
from circuitnn.model.ports import Bits
from circuitnn.simulate.packing import Words, pack, unpack


class Engine:
    def __init__(self, logic: Logic, outputs: Sequence[int], threads: int | None = None) -> None:
        self.input_count = logic.input_count
        self.outputs = list(outputs)
        self._steps = [(node, *logic.nodes[node]) for node in logic.cone(outputs)]

    def run(self, bits: Bits) -> Bits:
        return unpack(self.run_packed(pack(bits)), len(bits))

    def run_packed(self, words: Words) -> Words:
        results = np.empty((len(self.outputs), words.shape[1]), np.uint64)
        step = max(1, (1 << 24) // (len(self._steps) + 1))
        for start in range(0, words.shape[1], step):
            part = words[:, start : start + step]
            ones = (1 << 64 * part.shape[1]) - 1
            values = {0: 0}
            for node, kind, a, b, c in self._steps:
                if kind == LEAF:
                    values[node] = int.from_bytes(part[node - 1].tobytes(), "little")
                    continue
                x, y, z = (values[k >> 1] ^ ones if k & 1 else values[k >> 1] for k in (a, b, c))
                values[node] = x & y if kind == AND else x ^ y ^ z if kind == XOR else x & y | z & (x ^ y)
            for row, k in zip(results, self.outputs, strict=True):
                value = values[k >> 1] ^ ones * (k & 1)
                row[start : start + step] = np.frombuffer(value.to_bytes(8 * part.shape[1], "little"), "<u8")
        return results
