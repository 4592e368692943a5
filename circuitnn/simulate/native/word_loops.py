"""The native loops for packed words. With many ports for the logic, their time is that of moving them.

Each takes (source, its bytes from row to row, target, its bytes from row to row, bytes in a row), and some
one more argument.
"""

from functools import cache

from llvmlite import ir

from circuitnn.simulate.kernels.moving import Moves
from circuitnn.simulate.native.block_loops import LoopBuilder
from circuitnn.simulate.native.jit import LINE, POINTER, WORD, Builder, Function, Simd, register_bytes
from circuitnn.simulate.native.workspace import BLOCK_BYTES, FIRST_INPUT_ROW, LINE_BYTES, ROW_BYTES

# Rows lie too far apart for the processor to guess which comes next, so it is told this far ahead.
_ROWS_AHEAD = 6


@cache
def word_loop(simd: Simd) -> Function:
    """The last argument says to write the target past the caches, which saves reading it first."""
    code = LoopBuilder(POINTER, WORD, POINTER, WORD, WORD, WORD)
    source, source_stride, target, target_stride, length, streaming = code.own
    with code.loop(0, length, BLOCK_BYTES) as start:
        size = code.lesser(code.sub(length, start), BLOCK_BYTES)
        with code.loop(0, code.input_count) as row:
            given = code.at(code.at(source, start), row, source_stride)
            ahead = _ahead(code, given, row, code.input_count, source_stride)
            _copy(code, given, code.at(code.inputs, row, ROW_BYTES), size, ahead)
        code.run_kernel()
        with code.loop(0, code.output_count) as row:
            found, wanted = (
                code.at(code.outputs, row, ROW_BYTES),
                code.at(code.at(target, start), row, target_stride),
            )
            ahead = _ahead(code, wanted, row, code.output_count, target_stride)
            with code.if_else(code.icmp_signed("!=", streaming, WORD(0))) as (past_caches, through_caches):
                with past_caches:
                    _stream(code, found, wanted, size, ahead)
                with through_caches:
                    _copy(code, found, wanted, size, ahead)
    code.fence("seq_cst")
    code.ret(WORD(0))
    return Function(code, simd)


@cache
def mixing_loop(simd: Simd) -> Function:
    """For whole blocks with at least one input, whose results start on cache lines and are streamed.

    Each round fetches the inputs of a block and sends off the outputs of the block before, with the rows
    evenly mixed, so that reading and writing overlap. The first round has no outputs yet. What it writes to
    the first block is replaced in the second.
    """
    code = LoopBuilder(POINTER, WORD, POINTER, WORD, WORD)
    source, source_stride, target, target_stride, length = code.own
    inputs, outputs = code.input_count, code.output_count
    offsets = range(0, BLOCK_BYTES, register_bytes(simd))
    register = ir.VectorType(WORD, offsets.step // 8)
    with code.loop(0, code.add(length, WORD(BLOCK_BYTES)), BLOCK_BYTES) as start:
        read = code.at(source, code.lesser(start, code.sub(length, WORD(BLOCK_BYTES))))
        written = code.at(target, code.sub(start, code.lesser(start, BLOCK_BYTES)))
        sent = code.variable(WORD(0))
        with code.loop(0, inputs) as index:
            given, row = code.at(read, index, source_stride), code.at(code.inputs, index, ROW_BYTES)
            ahead = _ahead(code, given, index, inputs, source_stride)
            for offset in offsets:
                if not offset % LINE_BYTES:
                    code.prefetch(code.at(ahead, offset))
                code.write(code.read(register, code.at(given, offset)), code.at(row, offset))
            code.prefetch(code.at(ahead, BLOCK_BYTES - 1))
            due = code.sdiv(code.mul(code.add(index, WORD(1)), outputs), inputs)
            with code.loop(code.load(sent), due) as output:
                row, wanted = (
                    code.at(code.outputs, output, ROW_BYTES),
                    code.at(written, output, target_stride),
                )
                for offset in offsets:
                    code.stream(code.read(register, code.at(row, offset)), code.at(wanted, offset))
            code.store(due, sent)
        with code.if_then(code.icmp_signed("<", start, length)):
            code.run_kernel()
    code.fence("seq_cst")
    code.ret(WORD(0))
    return Function(code, simd)


@cache
def overlapping_loop(simd: Simd) -> Function:
    """For a kernel that moves rows itself, on whole blocks. The last argument is a second workspace.

    The first two rounds have no outputs yet. What they write to the first block is replaced in the third.
    """
    code = LoopBuilder(POINTER, WORD, POINTER, WORD, WORD, POINTER)
    source, source_stride, target, target_stride, length, second = code.own
    tape = code.alloca(WORD, len(Moves._fields))
    computed, moved = code.variable(code.workspace), code.variable(second)
    rows, ahead, wrapped = _distances(code, code.input_count, source_stride)
    with code.loop(0, code.add(length, WORD(2 * BLOCK_BYTES)), BLOCK_BYTES) as start:
        workspace, other = code.load(computed), code.load(moved)
        inputs = code.at(other, FIRST_INPUT_ROW, ROW_BYTES)
        outputs = code.at(inputs, code.input_count, ROW_BYTES)
        written = code.sub(start, code.lesser(start, 2 * BLOCK_BYTES))
        moves = Moves(
            source=code.at(source, code.lesser(start, code.sub(length, WORD(BLOCK_BYTES)))),
            source_stride=source_stride,
            inputs=inputs,
            inputs_end=outputs,
            target=code.at(target, written),
            target_stride=target_stride,
            outputs=outputs,
            outputs_end=code.at(outputs, code.output_count, ROW_BYTES),
            ahead=ahead,
            wrap=code.at(inputs, rows, ROW_BYTES),
            wrapped=wrapped,
        )
        for index, value in enumerate(moves):
            word = value if value.type == WORD else code.ptrtoint(value, WORD)
            code.write(word, code.at(tape, index, 8))
        code.call(code.kernel, [workspace, tape])
        code.store(other, computed)
        code.store(workspace, moved)
    code.fence("seq_cst")
    code.ret(WORD(0))
    return Function(code, simd)


def _distances(code: Builder, count: ir.Value, stride: ir.Value) -> tuple[ir.Value, ir.Value, ir.Value]:
    """How many rows look ahead within their block, by how many bytes, and the rest into the next block."""
    rows = code.lesser(count, _ROWS_AHEAD)
    wrapped = code.add(code.mul(code.sub(rows, count), stride), WORD(BLOCK_BYTES))
    return code.sub(count, rows), code.mul(rows, stride), wrapped


def _ahead(code: Builder, address: ir.Value, row: ir.Value, count: ir.Value, stride: ir.Value) -> ir.Value:
    rows, ahead, wrapped = _distances(code, count, stride)
    return code.at(address, code.select(code.icmp_signed("<", row, rows), ahead, wrapped))


def _copy(code: Builder, source: ir.Value, target: ir.Value, size: ir.Value, ahead: ir.Value) -> None:
    whole = code.and_(size, WORD(-LINE_BYTES))
    with code.loop(0, whole, LINE_BYTES) as offset:
        code.prefetch(code.at(ahead, offset))
        code.write(code.read(LINE, code.at(source, offset)), code.at(target, offset))
    code.prefetch(code.at(code.at(ahead, whole), -1))
    _copy_words(code, source, target, whole, size)


def _stream(code: Builder, source: ir.Value, target: ir.Value, size: ir.Value, ahead: ir.Value) -> None:
    """Only whole cache lines can be streamed. The part of one at either end is fetched as usual."""
    head = code.lesser(code.and_(code.neg(code.ptrtoint(target, WORD)), WORD(LINE_BYTES - 1)), size)
    tail = code.add(head, code.and_(code.sub(size, head), WORD(-LINE_BYTES)))
    with code.if_then(
        code.icmp_signed("!=", code.and_(code.ptrtoint(ahead, WORD), WORD(LINE_BYTES - 1)), WORD(0))
    ):
        code.prefetch(ahead)
        code.prefetch(code.at(ahead, size))
    _copy_words(code, source, target, 0, head)
    with code.loop(head, tail, LINE_BYTES) as offset:
        code.stream(code.read(LINE, code.at(source, offset)), code.at(target, offset))
    _copy_words(code, source, target, tail, size)


def _copy_words(
    code: Builder, source: ir.Value, target: ir.Value, start: ir.Value | int, stop: ir.Value
) -> None:
    with code.loop(start, stop, 8) as offset:
        code.write(code.read(WORD, code.at(source, offset)), code.at(target, offset))
