"""Many streams in machine code, with a bit of each signal for each stream.

A column is as many streams as a register has bits, and has a workspace of its own. Bytes are converted for
a group of streams at a time, which is a cache line of each signal.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from llvmlite import ir

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.native.block_loops import LoopBuilder
from circuitnn.simulate.native.compiled import CompiledCone
from circuitnn.simulate.native.jit import (
    LINE,
    POINTER,
    WORD,
    Builder,
    Function,
    Simd,
    best_simd,
    register_bytes,
)
from circuitnn.simulate.native.transposing import fold, from_rows, has_stray_bits, to_rows, unfold
from circuitnn.simulate.native.workspace import CACHED_BYTES, LINE_BYTES, Layout, state_rows
from circuitnn.simulate.packing import Words, aligned_bytes


class Groups:
    def __init__(self, cone: Cone, unrolled: bool) -> None:
        width = register_bytes(best_simd())
        self._code, self._column_words = CompiledCone(cone, unrolled, Layout(width, width)), width // 8
        self._state = slice(state_rows(cone).start, state_rows(cone).stop)

    def run_words(self, words: Words, results: Words, state: Words) -> None:
        rest = words.shape[2] % self._column_words
        if end := words.shape[2] - rest:
            streaming = len(words) * abs(results.strides[0]) > CACHED_BYTES
            self._run_columns(words[:, :, :end], results[:, :, :end], state[:, :end], streaming)
        if rest:
            given, found = _lines(*words.shape[:2]), _lines(*results.shape[:2])
            given[:, :, :rest] = words[:, :, end:]
            self._run_columns(given, found, state[:, end:])
            results[:, :, end:] = found[:, :, :rest]

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        given, found = _lines(*bits.shape[1:]), _lines(*results.shape[1:])
        simd, streams = self._code.simd, len(bits)
        stray = _convert(_packing_loop(simd), _widened(bits.reshape(streams, -1)), given)
        self._run_columns(given, found, state)
        rows = results.reshape(streams, -1)
        wide = _widened(rows)
        _convert(_unpacking_loop(simd), wide, found)
        if wide is not rows:
            rows[:] = wide[:, : rows.shape[1]]
        return not stray

    def _run_columns(self, given: Words, found: Words, state: Words, streaming: bool = False) -> None:
        """`given` and `found` must have whole columns, even where `state` ends within one."""
        source, target = ((lines.ctypes.data, *lines.strides[:2]) for lines in (given, found))
        streaming &= not any(number % LINE_BYTES for number in target)
        columns = -(-state.shape[1] // self._column_words)
        padded = np.empty((len(state), columns * self._column_words), np.uint64)
        padded[:, : state.shape[1]] = state
        # NumPy copies a row much faster as one item than as a few words.
        items = padded.view(np.dtype((np.void, 8 * self._column_words))).T
        with self._code.workspaces(columns) as workspaces:
            held = workspaces.view(items.dtype)[:, self._state, 0]
            held[:] = items
            counts = len(state), len(given), workspaces.strides[0], streaming
            self._code.run(partial(_cycle_loop, columns=columns), workspaces, *source, *target, *counts)
            items[:] = held
        state[:] = padded[:, : state.shape[1]]


def _lines(cycles: int, signals: int) -> Words:
    """(cycles, signals) of cache lines. Spare lines follow, for the conversions to run over into."""
    count = cycles * signals
    memory = aligned_bytes((count + LINE_BYTES) * LINE_BYTES)[: count * LINE_BYTES]
    return memory.view(np.uint64).reshape(cycles, signals, LINE.count)


def _widened(rows: Bits) -> Bits:
    """The conversions need a whole cache line of each stream."""
    missing = LINE_BYTES - rows.shape[1]
    return np.pad(rows, [(0, 0), (0, missing)]) if missing > 0 else rows


def _convert(loop: Function, rows: Bits, lines: Words) -> int:
    buffer = aligned_bytes((rows.shape[1] + 1) * LINE_BYTES)
    return loop(rows.ctypes.data, rows.strides[0], *rows.shape, lines.ctypes.data, buffer.ctypes.data)


@cache
def _cycle_loop(simd: Simd, columns: int) -> Function:
    """(source, target, state bits, cycles, bytes from one workspace to the next, streaming).

    Source and target each come with their bytes from cycle to cycle, and from row to row. They are passed
    over in order, a cycle of all columns at a time, since the processor then fetches ahead by itself.
    """
    width = register_bytes(simd)
    register = ir.VectorType(WORD, width // 8)
    code = LoopBuilder(*[POINTER, WORD, WORD] * 2, *[WORD] * 4, row_bytes=width)
    source, source_cycle, source_row, target, target_cycle, target_row = code.own[:6]
    state_count, cycles, workspace_bytes, streaming = code.own[6:]

    def write_outputs(rows: ir.Value, write: Callable[[ir.Value, ir.Value], None]) -> None:
        with code.loop(0, code.sub(code.output_count, state_count)) as index:
            found, wanted = code.at(code.outputs, index, width), code.at(rows, index, target_row)
            for column in range(columns):
                value = code.read(register, code.at(found, column, workspace_bytes))
                write(value, code.at(wanted, column, width))

    with code.loop(0, cycles) as cycle:
        with code.loop(0, code.sub(code.input_count, state_count)) as index:
            given = code.at(code.at(source, cycle, source_cycle), index, source_row)
            row = code.at(code.inputs, index, width)
            for column in range(columns):
                value = code.read(register, code.at(given, column, width))
                code.write(value, code.at(row, column, workspace_bytes))
        with code.loop(0, columns) as column:
            code.run_kernel(code.at(code.workspace, column, workspace_bytes))
        rows = code.at(target, cycle, target_cycle)
        with code.if_else(code.icmp_signed("!=", streaming, WORD(0))) as (past_caches, through_caches):
            with past_caches:
                write_outputs(rows, code.stream)
            with through_caches:
                write_outputs(rows, code.write)
    code.fence("seq_cst")
    code.ret(WORD(0))
    return Function(code, simd)


class _Conversion(Builder):
    """(bytes, their stride, streams, columns, lines, a buffer of a line for each column and one more).

    The bytes are (streams, columns). Stream j is bit j % 8 of byte j // 8 in its column's line.
    """

    def __init__(self) -> None:
        super().__init__(POINTER, WORD, WORD, WORD, POINTER, POINTER)
        self._bytes, self._stride, self.streams, self.columns, self.lines, self.buffer = self.arguments
        self.width = self.lshr(self.add(self.streams, WORD(7)), WORD(3))

    def start_of(self, index: ir.Value) -> ir.Value:
        """The address of a stream's bytes. Past the end, the last stream stands in."""
        return self.at(self._bytes, self.lesser(index, self.sub(self.streams, WORD(1))), self._stride)

    def within(self, column: ir.Value) -> ir.Value:
        """The last 64 columns overlap those before, so that none is past the end."""
        return self.lesser(column, self.sub(self.columns, WORD(LINE_BYTES)))


@cache
def _packing_loop(simd: Simd) -> Function:
    """Returns nonzero if a byte was neither 0 nor 1."""
    code = _Conversion()
    seen = code.variable(LINE(None))
    with code.loop(0, code.width) as byte:
        streams = [code.start_of(code.add(code.shl(byte, WORD(3)), WORD(bit))) for bit in range(8)]
        with code.loop(0, code.columns, LINE_BYTES) as start:
            column = code.within(start)
            folded = fold(code, [code.at(stream, column) for stream in streams], seen)
            code.write(folded, code.at(code.at(code.buffer, byte, code.columns), column))
    to_rows(code, code.buffer, code.lines, LINE_BYTES, code.columns, code.width)
    code.ret(has_stray_bits(code, code.load(seen)))
    return Function(code, simd)


@cache
def _unpacking_loop(simd: Simd) -> Function:
    code = _Conversion()
    from_rows(code, code.lines, LINE_BYTES, code.buffer, code.columns, code.width)
    with code.loop(0, code.streams) as index:
        stream, folded = code.start_of(index), code.at(code.buffer, code.lshr(index, WORD(3)), code.columns)
        with code.loop(0, code.columns, LINE_BYTES) as start:
            column = code.within(start)
            line = unfold(code, code.read(LINE, code.at(folded, column)), code.and_(index, WORD(7)))
            code.write(line, code.at(stream, column))
    code.ret(WORD(0))
    return Function(code, simd)
