"""Moves rows of packed words between the caller's arrays and a workspace, in the midst of a kernel.

A circuit with many ports for its logic waits on memory. Its straight-line code therefore also fetches the
next block's inputs, and sends off the last block's outputs, a row every few instructions. Those are in a
second workspace. Reading, writing and computing then overlap, which they do not at any coarser grain.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from circuitnn.simulate.cone import Cone
from circuitnn.simulate.native.workspace import BLOCK_BYTES, LINE_BYTES, ROW_BYTES

# Past this many operations for each port, moving words is too small a part of the time.
_OPERATIONS_A_PORT = 64
# With more ports, two workspaces would not stay in the second cache.
_MOST_PORTS = 1200

VECTOR = "%zmm31"
_CURSORS = {"source": "%r10", "inputs": "%r11", "target": "%r14", "outputs": "%r15"}
_SPARE = "%r12"
REGISTERS = (*_CURSORS.values(), _SPARE, VECTOR)
_LINES = range(0, BLOCK_BYTES, LINE_BYTES)


class Moves(NamedTuple):
    """The words that such a kernel takes as its tape, in %rsi. If all are 0, it moves nothing."""

    source: Any
    source_stride: Any
    inputs: Any
    inputs_end: Any
    # The target's rows must start on cache lines.
    target: Any
    target_stride: Any
    outputs: Any
    outputs_end: Any
    # How far past a source row to prefetch: `ahead` for rows of the workspace before `wrap`, else `wrapped`.
    ahead: Any
    wrap: Any
    wrapped: Any


_FIELDS = Moves(*(f"{8 * index}(%rsi)" for index in range(len(Moves._fields))))


def has_many_ports(cone: Cone) -> bool:
    return len(cone.nodes) < _OPERATIONS_A_PORT * cone.port_count and cone.port_count <= _MOST_PORTS


def before_columns() -> list[str]:
    """Each move is a subroutine. With one copy of its instructions, the processor learns their strides.

    The stack pointer steps over the 128 bytes below it, which the function around us may be using.
    """
    cursors = (f"movq {getattr(_FIELDS, name)},{register}" for name, register in _CURSORS.items())
    return ["jmp 5f", "3:", _fetch(), "4:", _send(), "5:", "subq $$128,%rsp", *cursors]


def after_columns() -> list[str]:
    return ["addq $$128,%rsp"]


def with_moves(lines: Sequence[str], cone: Cone) -> list[str]:
    """The instructions of one column, with its share of the rows spread evenly among them."""
    places = list(enumerate(lines))
    for move, rows in ("callq 3b", cone.input_count), ("callq 4b", len(cone.outputs)):
        count = -(-rows // len(_LINES))
        places += [(index * len(lines) // count, move) for index in range(count)]
    return [line for _, line in sorted(places, key=lambda place: place[0])]


def _fetch() -> str:
    source, inputs = _CURSORS["source"], _CURSORS["inputs"]
    return _move(
        inputs,
        _FIELDS.inputs_end,
        f"movq {_FIELDS.ahead},{_SPARE}",
        f"cmpq {_FIELDS.wrap},{inputs}",
        f"cmovaeq {_FIELDS.wrapped},{_SPARE}",
        # A source that is not aligned reaches into one more line.
        *(f"prefetchnta {at}({source},{_SPARE})" for at in (*_LINES, BLOCK_BYTES - 1)),
        *(f"vmovups {at}({source}),{VECTOR};vmovaps {VECTOR},{at}({inputs})" for at in _LINES),
        f"addq {_FIELDS.source_stride},{source}",
    )


def _send() -> str:
    target, outputs = _CURSORS["target"], _CURSORS["outputs"]
    return _move(
        outputs,
        _FIELDS.outputs_end,
        *(f"vmovaps {at}({outputs}),{VECTOR};vmovntps {VECTOR},{at}({target})" for at in _LINES),
        f"addq {_FIELDS.target_stride},{target}",
    )


def _move(row: str, end: str, *lines: str) -> str:
    """A subroutine for the next row of the workspace, unless all its rows are done."""
    return ";".join([f"cmpq {end},{row}", "jae 2f", *lines, f"addq $${ROW_BYTES},{row}", "2:", "retq"])
