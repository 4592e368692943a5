"""Runs a compiled kernel on arrays."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.counting import counting_inputs, lowest_hit
from circuitnn.simulate.kernels.tape import tape_kernel
from circuitnn.simulate.kernels.unrolling import unrolled_kernel
from circuitnn.simulate.native import block_loops
from circuitnn.simulate.native.block_loops import GROUP_VECTORS, TILE
from circuitnn.simulate.native.jit import Function, Simd, best_simd
from circuitnn.simulate.native.workspace import (
    BLOCK_VECTORS,
    BLOCK_WORDS,
    FIRST_INPUT_ROW,
    LINE_BYTES,
    ONES_ROW,
    ROW_BYTES,
    Kernel,
    first_scratch_row,
)
from circuitnn.simulate.packing import Words, aligned_bytes, as_integers, as_words


class NativeBackend:
    """The engine's `Backend` on machine code."""

    def __init__(self, cone: Cone, kernel: Kernel, simd: Simd) -> None:
        self._cone, self._kernel, self._simd = cone, kernel, simd
        self._idle_workspaces: list[Words] = []

    def run_words(self, words: Words, results: Words) -> None:
        with self._workspace() as workspace:
            source, target = (words.ctypes.data, words.strides[0]), (results.ctypes.data, results.strides[0])
            self._run(block_loops.word_loop(self._simd), workspace, *source, *target, words.shape[1])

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
        with self._workspace() as workspace:
            while first < end:
                values = counting_inputs(self._cone.input_count, first * BLOCK_VECTORS, BLOCK_VECTORS)
                workspace[inputs, :BLOCK_WORDS] = as_words(values, BLOCK_WORDS)
                first = self._run(block_loops.counting_loop(self._simd), workspace, first, end)
                if first == end:
                    break
                hits = as_integers(workspace[outputs, :BLOCK_WORDS])
                # A block's hits may all lie outside the range.
                if (hit := lowest_hit(hits, first * BLOCK_VECTORS, start, stop)) is not None:
                    return hit
                first += 1
        return None

    def _run_groups(self, bits: Bits, results: Bits, groups: int) -> bool:
        buffer = aligned_bytes((max(bits.shape[1], results.shape[1]) + 1) * LINE_BYTES)
        with self._workspace() as workspace:
            addresses = bits.ctypes.data, results.ctypes.data, groups, buffer.ctypes.data
            return not self._run(block_loops.byte_loop(self._simd), workspace, *addresses)

    def _run(self, loop: Function, workspace: Words, *arguments: int) -> int:
        kernel = self._kernel.function.address, self._kernel.tape.ctypes.data
        return loop(
            *kernel, workspace.ctypes.data, self._cone.input_count, len(self._cone.outputs), *arguments
        )

    @contextmanager
    def _workspace(self) -> Iterator[Words]:
        """A workspace that no other thread is using."""
        try:
            workspace = self._idle_workspaces.pop()
        except IndexError:
            rows = first_scratch_row(self._cone) + max(self._kernel.scratch_rows, TILE)
            workspace = aligned_bytes(rows * ROW_BYTES).view(np.uint64).reshape(rows, -1)
            workspace[:FIRST_INPUT_ROW] = 0
            workspace[ONES_ROW] = ~np.uint64(0)
        yield workspace
        self._idle_workspaces.append(workspace)


def native_backend(cone: Cone, unrolled: bool) -> NativeBackend:
    """Straight-line code if that is asked for and the processor has AVX2, or else the tape."""
    simd = best_simd()
    build = unrolled_kernel if unrolled and simd != "portable" else tape_kernel
    return NativeBackend(cone, build(cone, simd), simd)
