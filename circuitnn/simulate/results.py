"""The memory that a Simulator's results are written to."""

import math
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from circuitnn.simulate.arguments import check_writable
from circuitnn.simulate.packing import aligned_array, aligned_bytes

# Smaller results are cheap to allocate, and larger ones are too much to hold on to.
_RECYCLED_BYTES = range(1 << 18, (1 << 28) + 1)


class Results:
    """The system clears fresh pages, which takes as long as simulating a circuit with many outputs. So the
    memory of the last result that its owner dropped, with all views of it, serves for the next of that size.
    """

    def __init__(self) -> None:
        self._spare: deque[NDArray[np.uint8]] = deque(maxlen=1)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Results, ()

    def filled(
        self,
        run: Callable[..., object],
        given: NDArray[Any],
        shape: tuple[int, ...],
        dtype: DTypeLike,
        out: NDArray[Any] | None,
    ) -> NDArray[Any]:
        """`out` or a new array, after `run(given, out=...)`. An awkward `out` is filled by a copy."""
        if out is not None:
            check_writable(out, "out", shape, dtype)
        in_place = out is not None and _suits_native_code(out) and not np.may_share_memory(given, out)
        results = out if out is not None and in_place else self._new(shape, dtype)
        run(given, out=results)
        if out is None or in_place:
            return results
        out[...] = results
        return out

    def _new(self, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if size not in _RECYCLED_BYTES:
            return aligned_array(shape, dtype)
        try:
            memory = self._spare.pop()
        except IndexError:
            memory = None
        if memory is None or len(memory) != size:
            memory = aligned_bytes(size)
        # A view refers to the array that was made from the buffer, so that array dies last.
        array = np.frombuffer(memory.data, dtype)
        weakref.finalize(array, self._spare.append, memory).atexit = False
        return array.reshape(shape)


def _suits_native_code(out: NDArray[Any]) -> bool:
    """Rows of words may lie apart. Bytes may not."""
    return bool(out.flags.aligned and (out.strides[-1] == 8 if out.itemsize == 8 else out.flags.c_contiguous))
