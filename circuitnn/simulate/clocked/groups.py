"""A group of streams in machine code. Each signal is one cache line, with a bit for each stream."""

from functools import cache

import numpy as np
from llvmlite import ir

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.native.block_loops import LoopBuilder
from circuitnn.simulate.native.jit import LINE, POINTER, WORD, Builder, Function, Simd
from circuitnn.simulate.native.machine import Machine
from circuitnn.simulate.native.transposing import fold, from_rows, has_stray_bits, to_rows, unfold
from circuitnn.simulate.native.workspace import LINE_BYTES, Layout, state_rows
from circuitnn.simulate.packing import Words, aligned_bytes

# A group's lines lie too far apart for the processor to guess which comes next.
_CYCLES_AHEAD = 2


class Group:
    def __init__(self, cone: Cone, unrolled: bool) -> None:
        self._machine = Machine(cone, unrolled, Layout(LINE_BYTES, LINE_BYTES))
        self._state = slice(state_rows(cone).start, state_rows(cone).stop)

    def run_words(self, words: Words, results: Words, state: Words) -> None:
        if (n := words.shape[2]) == LINE.count:
            self._run_lines(words, results, state)
            return
        given, found = _lines(*words.shape[:2]), _lines(*results.shape[:2])
        given[:, :, :n] = words
        self._run_lines(given, found, state)
        results[:] = found[:, :, :n]

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        given, found = _lines(*bits.shape[1:]), _lines(*results.shape[1:])
        simd, streams = self._machine.simd, len(bits)
        stray = _convert(_packing_loop(simd), _widened(bits.reshape(streams, -1)), given)
        self._run_lines(given, found, state)
        rows = results.reshape(streams, -1)
        wide = _widened(rows)
        _convert(_unpacking_loop(simd), wide, found)
        if wide is not rows:
            rows[:] = wide[:, : rows.shape[1]]
        return not stray

    def _run_lines(self, given: Words, found: Words, state: Words) -> None:
        source, target = ((lines.ctypes.data, *lines.strides[:2]) for lines in (given, found))
        with self._machine.workspace() as workspace:
            workspace[self._state, : state.shape[1]] = state
            self._machine.run(_cycle_loop, workspace, *source, *target, len(state), len(given))
            state[:] = workspace[self._state, : state.shape[1]]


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
def _cycle_loop(simd: Simd) -> Function:
    """(source, target, state bits, cycles). Source and target each come with their two strides."""
    code = LoopBuilder(*[POINTER, WORD, WORD] * 2, WORD, WORD, row_bytes=LINE_BYTES)
    source, source_cycle, source_row, target, target_cycle, target_row, state_count, cycles = code.own
    with code.loop(0, cycles) as cycle:
        given, wanted = code.at(source, cycle, source_cycle), code.at(target, cycle, target_cycle)
        with code.loop(0, code.sub(code.input_count, state_count)) as index:
            address = code.at(given, index, source_row)
            code.prefetch(code.at(address, _CYCLES_AHEAD, source_cycle))
            code.write(code.read(LINE, address), code.at(code.inputs, index, LINE_BYTES))
        code.run_kernel()
        with code.loop(0, code.sub(code.output_count, state_count)) as index:
            address = code.at(wanted, index, target_row)
            code.prefetch(code.at(address, _CYCLES_AHEAD, target_cycle))
            code.write(code.read(LINE, code.at(code.outputs, index, LINE_BYTES)), address)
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

    def stream(self, index: ir.Value) -> ir.Value:
        """Past the end, the last stream stands in."""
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
        streams = [code.stream(code.add(code.shl(byte, WORD(3)), WORD(bit))) for bit in range(8)]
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
        stream, folded = code.stream(index), code.at(code.buffer, code.lshr(index, WORD(3)), code.columns)
        with code.loop(0, code.columns, LINE_BYTES) as start:
            column = code.within(start)
            line = unfold(code, code.read(LINE, code.at(folded, column)), code.and_(index, WORD(7)))
            code.write(line, code.at(stream, column))
    code.ret(WORD(0))
    return Function(code, simd)
