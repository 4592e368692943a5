"""The workspace: the memory in which one thread computes one block of vectors.

It is rows of one block each: all ones, all zeros, the inputs, the outputs, and then the kernel's own
scratch space. A kernel is a function `(workspace, tape)` that fills the outputs and keeps the inputs.
That of a clocked circuit runs one cycle: it replaces the state, which is the last inputs, by its next value.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.logic.literals import is_inverted, node_of
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.native.jit import Function

BLOCK_WORDS = 64
BLOCK_BYTES = 8 * BLOCK_WORDS
BLOCK_VECTORS = 64 * BLOCK_WORDS
LINE_BYTES = 64
# An odd number of cache lines, so that the same column of many rows spreads over the whole cache.
ROW_BYTES = BLOCK_BYTES + LINE_BYTES
# A job whose words take more than this would not stay in the second cache, so results are written past it.
CACHED_BYTES = 1 << 20

ONES_ROW, ZEROS_ROW, FIRST_INPUT_ROW = range(3)


class Layout(NamedTuple):
    """How many bytes of each row a kernel computes, and how far apart the rows lie."""

    block_bytes: int
    row_bytes: int


BLOCKS = Layout(BLOCK_BYTES, ROW_BYTES)


class Kernel(NamedTuple):
    function: Function
    tape: NDArray[np.uint32]
    scratch_rows: int
    # Whether it can also move rows for the blocks before and after, as `kernels/moving.py` explains.
    moves_rows: bool = False


def leaf_rows(cone: Cone) -> dict[int, int]:
    """The rows of the constant node and of the inputs."""
    return {node: ZEROS_ROW + node for node in range(cone.input_count + 1)}


def state_rows(cone: Cone) -> range:
    end = FIRST_INPUT_ROW + cone.input_count
    return range(end - cone.state_count, end)


def output_rows(cone: Cone) -> range:
    return range(FIRST_INPUT_ROW + cone.input_count, first_scratch_row(cone))


def rows_by_node(rows: Iterable[int], literals: Sequence[int]) -> dict[int, list[tuple[int, int]]]:
    """For each node among the literals: the rows that it fills, and whether each is inverted."""
    found = defaultdict(list)
    for row, literal in zip(rows, literals, strict=True):
        found[node_of(literal)].append((row, is_inverted(literal)))
    return dict(found)


def first_scratch_row(cone: Cone) -> int:
    return FIRST_INPUT_ROW + cone.port_count
