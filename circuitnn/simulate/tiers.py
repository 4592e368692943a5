"""Chooses among three back ends, each faster than the last and dearer to set up.

They are Python integers, a tape, and straight-line code. The next is set up when the work done so far
makes that worth while.
"""

import threading
from collections.abc import Callable

from circuitnn.simulate.cone import Cone

_INTEGERS, _TAPE, _UNROLLED = range(3)

# The unit of work is one operation on one vector, on the integer back end. These are other costs in it.
_CALL_VECTORS = 1 << 12  # the overhead of a call or a cycle, as so many more vectors
_TAPE_VECTORS = 1 << 16  # laying out the tape, as so many vectors
_BYTE_WORK = 32  # packing one byte
_LLVM_WORK = 1 << 31  # starting LLVM
# Circuits of more operations stay on the tape, since their code would not fit in any cache.
_MOST_UNROLLED = 1 << 20


class Tiers[Backend]:
    """`native` builds the tape or, given True, straight-line code: that after `unroll_after` vectors."""

    def __init__(
        self, cone: Cone, integers: Backend, native: Callable[[bool], Backend], unroll_after: int
    ) -> None:
        self._cone, self._backend, self._native, self._unroll_after = cone, integers, native, unroll_after
        self._level = _INTEGERS
        self._vectors = self._work = 0
        self._lock = threading.Lock()

    @property
    def is_native(self) -> bool:
        return self._level != _INTEGERS

    def backend_for(self, vectors: int, unpacked_bytes: int = 0, calls: int = 1) -> Backend:
        """Count a job towards the total so far, and give the best back end for that total."""
        cone = self._cone
        with self._lock:
            self._vectors += vectors
            self._work += cone.size * (vectors + calls * _CALL_VECTORS) + _BYTE_WORK * unpacked_bytes
            if self._work > _LLVM_WORK + (len(cone.nodes) + cone.port_count) * _TAPE_VECTORS:
                long = self._vectors >= self._unroll_after and cone.size <= _MOST_UNROLLED and not cone.sums
                if (level := _UNROLLED if long else _TAPE) > self._level:
                    self._backend, self._level = self._native(long), level
            return self._backend
