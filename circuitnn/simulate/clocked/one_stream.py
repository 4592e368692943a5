"""One stream in machine code. Each signal is the lowest bit of the narrowest vector register."""

from functools import cache

from llvmlite import ir

from circuitnn.model.ports import Bits
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.native.block_loops import LoopBuilder
from circuitnn.simulate.native.compiled import CompiledCone
from circuitnn.simulate.native.jit import BYTE, POINTER, WORD, Function, Simd
from circuitnn.simulate.native.workspace import Layout, state_rows
from circuitnn.simulate.packing import Words

_ROW_BYTES = 16


class OneStream:
    def __init__(self, cone: Cone, unrolled: bool) -> None:
        self._code = CompiledCone(cone, unrolled, Layout(_ROW_BYTES, _ROW_BYTES))
        self._state = slice(state_rows(cone).start, state_rows(cone).stop)

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        with self._code.workspaces(1) as [workspace]:
            workspace[self._state, :1] = state
            self._code.run(
                _cycle_loop, workspace, bits.ctypes.data, results.ctypes.data, len(state), bits.shape[1]
            )
            state[:] = workspace[self._state, :1]
        return bool(bits.max(initial=0) <= 1)


@cache
def _cycle_loop(simd: Simd) -> Function:
    """(source, target, state bits, cycles). Source and target are (cycles, signals) of bytes."""
    code = LoopBuilder(POINTER, POINTER, WORD, WORD, row_bytes=_ROW_BYTES)
    source, target, state_count, cycles = code.own
    inputs, outputs = code.sub(code.input_count, state_count), code.sub(code.output_count, state_count)
    with code.loop(0, cycles) as cycle:
        given, wanted = code.at(source, cycle, inputs), code.at(target, cycle, outputs)
        with code.loop(0, inputs) as index:
            # A row is written whole, since the processor cannot pass a part of it on to a load.
            bit = code.zext(code.read(BYTE, code.at(given, index)), WORD)
            row = code.insert_element(ir.VectorType(WORD, _ROW_BYTES // 8)(None), bit, WORD(0))
            code.write(row, code.at(code.inputs, index, _ROW_BYTES))
        code.run_kernel()
        with code.loop(0, outputs) as index:
            low = code.read(BYTE, code.at(code.outputs, index, _ROW_BYTES))
            code.write(code.and_(low, BYTE(1)), code.at(wanted, index))
    code.ret(WORD(0))
    return Function(code, simd)
