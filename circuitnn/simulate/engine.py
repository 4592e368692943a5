"""Evaluates some literals of a Logic on many vectors at once."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.graph import Logic
from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.integers import IntegerBackend
from circuitnn.simulate.packing import Words, aligned_array, as_bytes, check_bits
from circuitnn.simulate.threads import run_parts, thread_count
from circuitnn.simulate.tiers import Tiers

# A thread takes about a millisecond of work at a time, in whole blocks of the native back ends.
_PART_WORK = 1 << 31
_PART_STEP = 1 << 12
# What native code spends on moving one input or output, as a packed bit and as a byte.
_WORD_PORT_WORK, _BYTE_PORT_WORK = 4, 512

_PAGE_BYTES = 1 << 12
_TOUCH_BYTES = 1 << 23


class Backend(Protocol):
    """Arrays are contiguous along their last axis, and bits along both. Any thread may call."""

    def run_words(self, words: Words, results: Words) -> None: ...

    def run_bits(self, bits: Bits, results: Bits) -> bool:
        """Also tells whether every byte was 0 or 1."""

    def first_hit(self, start: int, stop: int) -> int | None: ...


class Engine:
    """Safe to share among threads, and to pickle. It unrolls after `unroll_after` vectors."""

    def __init__(
        self, logic: Logic, outputs: Sequence[int], threads: int | None = None, unroll_after: int = 1 << 23
    ) -> None:
        thread_count(threads)
        self.__setstate__((Cone.of(logic, outputs), threads, unroll_after))

    def __getstate__(self) -> tuple[Cone, int | None, int]:
        return self.cone, self._threads, self._unroll_after

    def __setstate__(self, state: tuple[Cone, int | None, int]) -> None:
        self.cone, self._threads, self._unroll_after = state
        native = partial(_native_backend, self.cone)
        self._tiers = Tiers[Backend](self.cone, IntegerBackend(self.cone), native, self._unroll_after)

    @property
    def input_count(self) -> int:
        return self.cone.input_count

    @property
    def outputs(self) -> tuple[int, ...]:
        return self.cone.outputs

    @property
    def threads(self) -> int:
        """Integers hold the GIL, so they get one."""
        return thread_count(self._threads) if self._tiers.is_native else 1

    def run(self, bits: NDArray[Any], out: Bits | None = None) -> Bits:
        """(vectors, inputs) of 0/1, of any real type and layout, to contiguous (vectors, outputs)."""
        _check_inputs(bits.shape[1], self.input_count)
        backend = self.backend_for(len(bits), self.cone.port_count * len(bits))
        results = aligned_array((len(bits), len(self.outputs)), np.uint8) if out is None else out
        step = self.part_vectors(len(bits), _BYTE_PORT_WORK)

        def run_part(start: int) -> int | None:
            part = as_bytes(bits[start : start + step])
            return None if backend.run_bits(part, results[start : start + step]) else start

        if (start := run_parts(run_part, range(0, len(bits), step), self.threads)) is not None:
            check_bits("bits", bits[start : start + step], start)
        return results

    def run_packed(self, words: Words, out: Words | None = None) -> Words:
        """(inputs, n) words, of any layout, to (outputs, n) in contiguous rows."""
        rows, n = words.shape
        _check_inputs(rows, self.input_count)
        backend = self.backend_for(64 * n)
        results = aligned_array((len(self.outputs), n), np.uint64) if out is None else out
        self._touch_pages(results)
        step = self.part_vectors(64 * n, _WORD_PORT_WORK) // 64
        # Parts meet where the results cross into a new cache line.
        shift = -results.ctypes.data % 64 // 8

        def run_part(start: int) -> None:
            columns = slice(start and start + shift, start + shift + step)
            part = words[:, columns]
            if part.strides[1] != 8 or part.dtype != np.uint64:
                part = np.ascontiguousarray(part, np.uint64)
            backend.run_words(part, results[:, columns])

        run_parts(run_part, range(0, n, step), self.threads)
        return results

    def first_hit(self, start: int, stop: int) -> int | None:
        """The lowest k in range(start, stop) at which any output is 1, where input i is bit i of k."""
        if start >= stop:
            return None
        backend, step = self.backend_for(stop - start), self.part_vectors(stop - start)
        parts = range(start - start % step, stop, step)
        return run_parts(
            lambda at: backend.first_hit(max(at, start), min(at + step, stop)), parts, self.threads
        )

    def backend_for(self, vectors: int, unpacked_bytes: int = 0) -> Backend:
        """Count a job towards the total so far, and give the best back end for that total."""
        return self._tiers.backend_for(vectors, unpacked_bytes)

    def part_vectors(self, vectors: int, port_work: int = 0) -> int:
        """How many of a job's vectors a thread takes at a time, so that all threads get as many."""
        parts = vectors * (self.cone.size + port_work * self.cone.port_count) // _PART_WORK + 1
        if parts > 1:
            parts += -parts % self.threads
        return _PART_STEP * max(1, -(-vectors // (parts * _PART_STEP)))

    def _touch_pages(self, results: Words) -> None:
        """Every part writes to every row, so threads would otherwise race to clear the same fresh pages."""
        if results.nbytes > _TOUCH_BYTES and self.threads > 1:
            step = -(-_TOUCH_BYTES // results[0].nbytes)
            rows = range(0, len(results), step)
            run_parts(lambda row: results[row : row + step, :: _PAGE_BYTES // 8].fill(0), rows, self.threads)


def _check_inputs(given: int, needed: int) -> None:
    """Native code trusts the count, so a caller's mistake must stop here."""
    if given != needed:
        raise ValueError(f"{given} inputs were given for {needed}")


def _native_backend(cone: Cone, unrolled: bool) -> Backend:
    from circuitnn.simulate.native.backend import NativeBackend

    return NativeBackend(cone, unrolled)
