"""Native loops that feed a kernel block after block, so that Python is not called in between.

Each takes (kernel, tape, workspace, input count, output count), and then arguments of its own.
"""

from functools import cache

from llvmlite import ir

from circuitnn.simulate.native.jit import LINE, POINTER, WORD, Builder, Function, Simd
from circuitnn.simulate.native.transposing import fold, from_rows, has_stray_bits, to_rows, unfold
from circuitnn.simulate.native.workspace import (
    BLOCK_BYTES,
    BLOCK_VECTORS,
    FIRST_INPUT_ROW,
    LINE_BYTES,
    ROW_BYTES,
)

# Bytes are packed a group of vectors at a time: one cache line of each row.
GROUP_VECTORS = 8 * LINE_BYTES
# Inputs from this one up are the same throughout a block of consecutive assignments.
FIRST_STEADY_INPUT = BLOCK_VECTORS.bit_length() - 1


class LoopBuilder(Builder):
    def __init__(self, *parameters: ir.Type, row_bytes: int = ROW_BYTES) -> None:
        kernel = ir.FunctionType(WORD, [POINTER, POINTER]).as_pointer()
        super().__init__(kernel, POINTER, POINTER, WORD, WORD, *parameters)
        self.kernel, self._tape, self.workspace, self.input_count, self.output_count, *self.own = (
            self.arguments
        )
        self.inputs = self.at(self.workspace, FIRST_INPUT_ROW, row_bytes)
        self.outputs = self.at(self.inputs, self.input_count, row_bytes)

    def run_kernel(self, workspace: ir.Value | None = None) -> None:
        self.call(self.kernel, [workspace or self.workspace, self._tape])


@cache
def counting_loop(simd: Simd) -> Function:
    """(first block, stop block), with the first one's inputs in the workspace.

    Stops at the first block in which an output has a 1, and returns its number, or else the stop.
    """
    code = LoopBuilder(WORD, WORD)
    first, stop = code.own
    lines = range(0, BLOCK_BYTES, LINE_BYTES)
    with code.loop(first, stop) as block:
        code.run_kernel()
        hits = code.variable(LINE(None))
        with code.loop(0, code.output_count) as index:
            row, seen = code.at(code.outputs, index, ROW_BYTES), code.load(hits)
            for offset in lines:
                seen = code.or_(seen, code.read(LINE, code.at(row, offset)))
            code.store(seen, hits)
        with code.if_then(code.is_nonzero(code.load(hits))):
            code.ret(block)
        # Counting up flips the trailing ones and the zero above them.
        flips = code.ctpop(code.xor(block, code.add(block, WORD(1))))
        last = code.lesser(code.add(flips, WORD(FIRST_STEADY_INPUT)), code.input_count)
        with code.loop(FIRST_STEADY_INPUT, last) as index:
            row = code.at(code.inputs, index, ROW_BYTES)
            flipped = code.xor(code.read(LINE, row), LINE([-1] * LINE.count))
            for offset in lines:
                code.write(flipped, code.at(row, offset))
    code.ret(stop)
    return Function(code, simd)


@cache
def byte_loop(simd: Simd) -> Function:
    """(source, target, groups, a buffer of a line for each input or output and one more).

    Source and target are (vectors, signals) of 0 and 1. Returns nonzero if the source held anything else.

    Nobody sees the order of vectors within a row, so the cheapest serves: a group is eight slabs of
    64 vectors, and slab k becomes bit k of each byte. That leaves an eighth of the bytes to transpose.
    """
    code = LoopBuilder(POINTER, POINTER, WORD, POINTER)
    source, target, count, buffer = code.own
    seen = code.variable(LINE(None))
    with code.loop(0, count, BLOCK_VECTORS // GROUP_VECTORS) as start:
        groups = code.lesser(code.sub(count, start), BLOCK_VECTORS // GROUP_VECTORS)
        with code.loop(0, groups) as group:
            first = code.mul(code.add(start, group), WORD(GROUP_VECTORS))
            _fold(code, code.at(source, first, code.input_count), buffer, code.input_count, seen)
            to_rows(code, buffer, code.at(code.inputs, group, LINE_BYTES), ROW_BYTES, code.input_count)
        code.run_kernel()
        with code.loop(0, groups) as group:
            first = code.mul(code.add(start, group), WORD(GROUP_VECTORS))
            from_rows(code, code.at(code.outputs, group, LINE_BYTES), ROW_BYTES, buffer, code.output_count)
            _unfold(code, buffer, code.at(target, first, code.output_count), code.output_count)
    code.ret(has_stray_bits(code, code.load(seen)))
    return Function(code, simd)


def _fold(code: Builder, slabs: ir.Value, buffer: ir.Value, signals: ir.Value, seen: ir.Value) -> None:
    size = code.mul(signals, WORD(LINE_BYTES))
    with code.loop(0, size, LINE_BYTES) as offset:
        lines = [code.at(code.at(slabs, bit, size), offset) for bit in range(8)]
        code.write(fold(code, lines, seen), code.at(buffer, offset))


def _unfold(code: Builder, buffer: ir.Value, slabs: ir.Value, signals: ir.Value) -> None:
    size = code.mul(signals, WORD(LINE_BYTES))
    with code.loop(0, 8) as bit, code.loop(0, size, LINE_BYTES) as offset:
        line = unfold(code, code.read(LINE, code.at(buffer, offset)), bit)
        code.write(line, code.at(code.at(slabs, bit, size), offset))
