"""The back end for small jobs: Python integers as rows of bits. It needs no set-up at all."""

from collections.abc import Sequence

from circuitnn.logic.simulation import Simulation
from circuitnn.model.adders import add_columns
from circuitnn.model.deadline import in_time
from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.counting import counting_inputs, lowest_hit
from circuitnn.simulate.packing import Words, as_integers, as_words, pack, unpack

_MOST_VECTORS = 1 << 16
_MOST_BITS = 1 << 27


class IntegerBackend:
    def __init__(self, cone: Cone) -> None:
        self._cone = cone
        # Every value of a batch is kept, so a large circuit takes fewer vectors at a time.
        self._batch = max(64, min(_MOST_VECTORS, 1 << (_MOST_BITS // cone.size).bit_length()))

    def run_words(self, words: Words, results: Words) -> None:
        step = self._batch // 64
        for start in range(0, words.shape[1], step):
            part = words[:, start : start + step]
            outputs = evaluate(self._cone, as_integers(part), 64 * part.shape[1])
            results[:, start : start + step] = as_words(outputs, part.shape[1])

    def run_bits(self, bits: Bits, results: Bits) -> bool:
        for start in range(0, len(bits), self._batch):
            part = bits[start : start + self._batch]
            words = pack(part)
            outputs = evaluate(self._cone, as_integers(words), len(part))
            results[start : start + self._batch] = unpack(as_words(outputs, words.shape[1]), len(part))
        return bool(bits.max(initial=0) <= 1)

    def first_hit(self, start: int, stop: int) -> int | None:
        count = min(self._batch, 1 << (stop - start - 1).bit_length())
        for base in range(start - start % count, stop, count):
            outputs = evaluate(self._cone, counting_inputs(self._cone.input_count, base, count), count)
            if (hit := lowest_hit(outputs, base, start, stop)) is not None:
                return hit
        return None


def evaluate(cone: Cone, inputs: Sequence[int], count: int) -> list[int]:
    """The outputs on `count` vectors."""
    values = Simulation(enumerate(inputs, 1), count)

    def sum_bit(node: int) -> int:
        columns = [map(values.__getitem__, column) for column in cone.sums[node]]
        return add_columns(columns, _full_adder, 0)[-1]

    values.run(in_time(cone.nodes.items()), sum_bit)
    return [values[output] for output in cone.outputs]


def _full_adder(x: int, y: int, z: int) -> tuple[int, int]:
    odd = x ^ y
    return odd ^ z, x & y | odd & z
