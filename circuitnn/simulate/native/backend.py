"""Runs a compiled kernel on arrays."""

from collections.abc import Callable

import numpy as np

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.counting import counting_inputs, lowest_hit
from circuitnn.simulate.native import block_loops
from circuitnn.simulate.native.block_loops import GROUP_VECTORS
from circuitnn.simulate.native.compiled import CompiledCone
from circuitnn.simulate.native.jit import Function, Simd
from circuitnn.simulate.native.word_loops import mixing_loop, overlapping_loop, word_loop
from circuitnn.simulate.native.workspace import (
    BLOCK_VECTORS,
    BLOCK_WORDS,
    BLOCKS,
    CACHED_BYTES,
    FIRST_INPUT_ROW,
    LINE_BYTES,
    first_scratch_row,
)
from circuitnn.simulate.packing import Words, aligned_bytes, as_integers, as_words

# Overlapping takes up to two more rounds than it has blocks, so it needs this many to gain.
_FEWEST_OVERLAPPED = 8


class NativeBackend:
    """The engine's `Backend` on machine code."""

    def __init__(self, cone: Cone, unrolled: bool) -> None:
        self._cone, self._code = cone, CompiledCone(cone, unrolled, BLOCKS)

    def run_words(self, words: Words, results: Words) -> None:
        n, stride = words.shape[1], results.strides[0]
        streaming = self._cone.port_count * abs(stride) > CACHED_BYTES
        # Only whole blocks, whose results start on cache lines, can be overlapped.
        start = min(n, -results.ctypes.data % LINE_BYTES // 8)
        stop = n - (n - start) % BLOCK_WORDS
        overlaps = streaming and len(words) and not stride % LINE_BYTES
        if not overlaps or stop - start < _FEWEST_OVERLAPPED * BLOCK_WORDS:
            self._run_words(word_loop, words, results, streaming)
            return
        blocks = words[:, start:stop], results[:, start:stop]
        if self._code.moves_rows:
            with self._code.workspaces(1) as second:
                self._run_words(overlapping_loop, *blocks, second.ctypes.data)
        else:
            self._run_words(mixing_loop, *blocks)
        for rest in slice(start), slice(stop, n):
            self._run_words(word_loop, words[:, rest], results[:, rest], streaming)

    def run_bits(self, bits: Bits, results: Bits) -> bool:
        groups, rest = divmod(len(bits), GROUP_VECTORS)
        valid = self._run_groups(bits, results, groups)
        if rest:
            padded = [np.zeros((GROUP_VECTORS, array.shape[1]), np.uint8) for array in (bits, results)]
            padded[0][:rest] = bits[-rest:]
            valid &= self._run_groups(padded[0], padded[1], 1)
            results[-rest:] = padded[1][:rest]
        return valid

    def first_hit(self, start: int, stop: int) -> int | None:
        inputs = slice(FIRST_INPUT_ROW, FIRST_INPUT_ROW + self._cone.input_count)
        outputs = slice(inputs.stop, first_scratch_row(self._cone))
        first, end = start // BLOCK_VECTORS, -(-stop // BLOCK_VECTORS)
        with self._code.workspaces(1) as [workspace]:
            while first < end:
                values = counting_inputs(self._cone.input_count, first * BLOCK_VECTORS, BLOCK_VECTORS)
                workspace[inputs, :BLOCK_WORDS] = as_words(values, BLOCK_WORDS)
                first = self._code.run(block_loops.counting_loop, workspace, first, end)
                if first == end:
                    break
                hits = as_integers(workspace[outputs, :BLOCK_WORDS])
                # A block's hits may all lie outside the range.
                if (hit := lowest_hit(hits, first * BLOCK_VECTORS, start, stop)) is not None:
                    return hit
                first += 1
        return None

    def _run_words(self, loop: Callable[[Simd], Function], words: Words, results: Words, *last: int) -> None:
        if words.shape[1]:
            source, target = (words.ctypes.data, words.strides[0]), (results.ctypes.data, results.strides[0])
            with self._code.workspaces(1) as [workspace]:
                self._code.run(loop, workspace, *source, *target, 8 * words.shape[1], *last)

    def _run_groups(self, bits: Bits, results: Bits, groups: int) -> bool:
        buffer = aligned_bytes((max(bits.shape[1], results.shape[1]) + 1) * LINE_BYTES)
        with self._code.workspaces(1) as [workspace]:
            addresses = bits.ctypes.data, results.ctypes.data, groups, buffer.ctypes.data
            return not self._code.run(block_loops.byte_loop, workspace, *addresses)
