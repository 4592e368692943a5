"""One stream of a wide circuit: each level's functions run side by side, as table look-ups."""

import numpy as np
from llvmlite import ir

from circuitnn.model.ports import Bits
from circuitnn.simulate.clocked.avx2_lookups import Avx2Lookups
from circuitnn.simulate.clocked.lookup_code import LookupCode
from circuitnn.simulate.clocked.lookups import Lookups
from circuitnn.simulate.clocked.vbmi_lookups import VbmiLookups
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.mapping import map_to_three_inputs
from circuitnn.simulate.native.jit import POINTER, WORD, Builder, Function, best_simd, host_features
from circuitnn.simulate.packing import Words, aligned_bytes

# Measured nanoseconds that `OneStream` takes for a function of three inputs, and for an input or output.
_STEP_TIMES, _PORT_TIME = {"avx512": 0.3, "avx2": 0.35}, 0.8


def wide_stream(cone: Cone) -> WideStream | None:
    """None if the processor cannot run it, or if the circuit is too deep or too tangled to gain by it."""
    if (simd := best_simd()) == "portable":
        return None
    program = map_to_three_inputs(cone)
    kind = VbmiLookups if simd == "avx512" and "avx512vbmi" in host_features() else Avx2Lookups
    lookups = Lookups(cone, program, kind.lanes, kind.line_bits)
    wide = kind.level_time * lookups.depth + kind.shuffle_time * lookups.shuffle_count
    narrow = _STEP_TIMES[simd] * len(program.steps) + _PORT_TIME * (cone.port_count - 2 * cone.state_count)
    return WideStream(kind(lookups)) if wide < narrow else None


class WideStream:
    def __init__(self, cycle_code: LookupCode) -> None:
        self._memory_bytes, self._lanes = cycle_code.memory_bytes, cycle_code.lanes
        self._constants = aligned_bytes(len(cycle_code.constants))
        self._constants[:] = np.frombuffer(cycle_code.constants, np.uint8)
        code = Builder(POINTER, POINTER, POINTER, WORD, POINTER, WORD, WORD)
        signals, constants, source, inputs, target, outputs, cycles = code.arguments
        clobbered = "rax", "memory", *cycle_code.clobbered
        constraints = ",".join(["{rdi},{rsi},{rdx},{rcx}", *(f"~{{{name}}}" for name in clobbered)])
        with code.loop(0, cycles) as cycle:
            pointers = [signals, constants, code.at(source, cycle, inputs), code.at(target, cycle, outputs)]
            kind = ir.FunctionType(ir.VoidType(), [POINTER] * len(pointers))
            code.asm(kind, ";".join([*cycle_code.lines, "vzeroupper"]), constraints, pointers, True)
        code.ret(WORD(0))
        self._function = Function(code, cycle_code.simd)

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        signals, packed = aligned_bytes(self._memory_bytes), np.packbits(state & 1, bitorder="little")
        signals[: len(packed)] = packed
        # The last cycle's words may reach past the caller's arrays.
        given, found = (np.empty(array.size + self._lanes, np.uint8) for array in (bits, results))
        given[: bits.size] = bits.ravel()
        source, target = (given.ctypes.data, bits.shape[2]), (found.ctypes.data, results.shape[2])
        self._function(signals.ctypes.data, self._constants.ctypes.data, *source, *target, bits.shape[1])
        results[:] = found[: results.size].reshape(results.shape)
        state[:, 0] = np.unpackbits(signals, count=len(state), bitorder="little")
        return bool(bits.max(initial=0) <= 1)
