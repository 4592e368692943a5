"""A circuit's compiled kernel, with the workspaces that it runs in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.tape import tape_kernel
from circuitnn.simulate.kernels.unrolling import unrolled_kernel
from circuitnn.simulate.native.jit import Function, Simd, best_simd
from circuitnn.simulate.native.transposing import TILE
from circuitnn.simulate.native.workspace import FIRST_INPUT_ROW, ONES_ROW, Layout, first_scratch_row
from circuitnn.simulate.packing import Words, aligned_array


class CompiledCone:
    """Straight-line code if that is asked for and the processor has AVX2, or else the tape."""

    def __init__(self, cone: Cone, unrolled: bool, layout: Layout) -> None:
        self.simd = best_simd()
        build = unrolled_kernel if unrolled and self.simd != "portable" else tape_kernel
        self._cone, self._layout, self._kernel = cone, layout, build(cone, self.simd, layout)
        self.moves_rows = self._kernel.moves_rows
        self._idle: dict[int, list[Words]] = {}

    def run(self, loop: Callable[[Simd], Function], workspace: Words, *arguments: int) -> int:
        """Call a loop that was made with a `LoopBuilder`."""
        kernel = self._kernel.function.address, self._kernel.tape.ctypes.data
        counts = self._cone.input_count, len(self._cone.outputs)
        return loop(self.simd)(*kernel, workspace.ctypes.data, *counts, *arguments)

    @contextmanager
    def workspaces(self, count: int) -> Iterator[Words]:
        """(count, rows, words) that no other thread is using."""
        idle = self._idle.setdefault(count, [])
        try:
            workspaces = idle.pop()
        except IndexError:
            rows = first_scratch_row(self._cone) + max(self._kernel.scratch_rows, TILE)
            workspaces = aligned_array((count, rows, self._layout.row_bytes // 8), np.uint64)
            workspaces[:, :FIRST_INPUT_ROW] = 0
            workspaces[:, ONES_ROW] = ~np.uint64(0)
        yield workspaces
        idle.append(workspaces)
