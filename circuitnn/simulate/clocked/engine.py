"""Runs a clocked circuit on streams of cycles. Streams are independent, and each has a state of its own."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from circuitnn.model.deadline import check_deadline
from circuitnn.model.ports import Bits
from circuitnn.simulate.clocked.integers import IntegerCycles
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.packing import Words, as_bytes, check_bits
from circuitnn.simulate.threads import run_parts, thread_count
from circuitnn.simulate.tiers import Tiers

# Streams run in groups, one to each bit of a cache line.
GROUP_STREAMS = 512
# A thread takes up to this many groups of packed words, since it reads longer runs of memory faster.
_MOST_GROUPS = 8

# Straight-line code has paid for itself after about this many cycles of one stream or one group.
_UNROLL_AFTER = 1 << 14
# Bytes are converted a slice of cycles at a time. With this many for a group, they stay in the cache.
_SLICE_BYTES = 1 << 23
# Ctrl-C is noticed after at most about this many operations.
_SLICE_OPERATIONS = 1 << 22


class StreamBackend(Protocol):
    """`state` is (state bits, words), with a bit for each stream. It is advanced in place."""

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        """(streams, cycles, ports), each stream contiguous. Also tells whether every byte was 0 or 1."""


class GroupBackend(StreamBackend, Protocol):
    def run_words(self, words: Words, results: Words, state: Words) -> None:
        """(cycles, ports, words), contiguous along the last axis."""


class ClockedEngine:
    """Safe to share among threads, and to pickle."""

    def __init__(self, cone: Cone, threads: int | None = None) -> None:
        thread_count(threads)
        self.cone, self._threads = cone, threads
        self.input_count = cone.input_count - cone.state_count
        self.output_count = len(cone.outputs) - cone.state_count
        integers = IntegerCycles(cone)
        self._alone = Tiers[StreamBackend](cone, integers, partial(_one_stream, cone), _UNROLL_AFTER)
        self._grouped = Tiers[GroupBackend](cone, integers, partial(_groups, cone), _UNROLL_AFTER)

    def __reduce__(self) -> tuple[type, tuple[Cone, int | None]]:
        return ClockedEngine, (self.cone, self._threads)

    def run(self, bits: NDArray[Any], out: Bits, state: Words) -> None:
        """(cycles, inputs) or (streams, cycles, inputs) of 0/1, of any real type, to contiguous outputs."""
        given, results = (bits, out) if bits.ndim == 3 else (bits[None], out[None])
        streams, cycles, _ = given.shape
        backend = self.backend_for(streams, cycles)

        def run_part(group: slice, words: slice, times: slice) -> bool:
            return backend.run_bits(_as_streams(given[group, times]), results[group, times], state[:, words])

        if not self._run_slices(
            run_part, streams, cycles, GROUP_STREAMS, 1 if streams == 1 else GROUP_STREAMS
        ):
            check_bits("bits", bits)

    def run_packed(self, words: Words, out: Words, state: Words) -> None:
        """(cycles, inputs, n) words, of any layout, to (cycles, outputs, n) in contiguous rows."""
        cycles, _, n = words.shape
        backend = self._group_backend(64 * n, cycles)

        def run_part(_: slice, columns: slice, times: slice) -> bool:
            part = words[times, :, columns]
            if part.strides[2] != 8 or part.dtype != np.uint64:
                part = np.ascontiguousarray(part, np.uint64)
            backend.run_words(part, out[times, :, columns], state[:, columns])
            return True

        groups = min(_MOST_GROUPS, max(1, -(-64 * n // (GROUP_STREAMS * thread_count(self._threads)))))
        self._run_slices(run_part, 64 * n, cycles, groups * GROUP_STREAMS, GROUP_STREAMS // 8)

    def backend_for(self, streams: int, cycles: int) -> StreamBackend:
        """Count a job towards the total so far, and give the best back end for that total."""
        if streams == 1:
            return self._alone.backend_for(cycles, calls=cycles)
        return self._group_backend(streams, cycles)

    def _group_backend(self, streams: int, cycles: int) -> GroupBackend:
        runs = -(-streams // GROUP_STREAMS) * cycles
        return self._grouped.backend_for(runs, calls=runs)

    def _run_slices(
        self,
        run_part: Callable[[slice, slice, slice], bool],
        streams: int,
        cycles: int,
        part_streams: int,
        port_bytes: int,
    ) -> bool:
        """Give `run_part` some streams, their words and a slice of the cycles, until it fails.

        `port_bytes` is what a group's input or output takes in one cycle.
        """
        cycle_bytes = 1 + port_bytes * (self.input_count + self.output_count)
        step = max(1, min(_SLICE_BYTES // cycle_bytes, _SLICE_OPERATIONS // self.cone.size))
        threads = thread_count(self._threads) if self._grouped.is_native else 1

        def run_streams(times: slice, first: int) -> int | None:
            end = first + part_streams
            return None if run_part(slice(first, end), slice(first // 64, end // 64), times) else first

        for start in range(0, cycles, step):
            check_deadline()
            job = partial(run_streams, slice(start, start + step))
            if run_parts(job, range(0, streams, part_streams), threads) is not None:
                return False
        return True


def _as_streams(bits: NDArray[Any]) -> Bits:
    """Bytes in which each stream is contiguous. They are copied only if they must be."""
    return bits.view(np.uint8) if bits.itemsize == 1 and bits[0].flags.c_contiguous else as_bytes(bits)


def _one_stream(cone: Cone, unrolled: bool) -> StreamBackend:
    from circuitnn.simulate.clocked.one_stream import OneStream
    from circuitnn.simulate.clocked.wide_stream import wide_stream

    return (wide_stream(cone) if unrolled else None) or OneStream(cone, unrolled)


def _groups(cone: Cone, unrolled: bool) -> GroupBackend:
    from circuitnn.simulate.clocked.groups import Groups

    return Groups(cone, unrolled)
