"""One stream of a wide circuit in AVX-512 VBMI: each byte of a register works on a look-up of its own.

`vpermb` brings every lane the byte that holds its operand, from one line of memory at a time, and
`vptestmb` picks the bit. The three bits then pick one of the lane's table, and the 64 results are a mask.
In the assembly %rdi is the signals, %rsi the constants, %rdx the cycle's inputs and %rcx its outputs.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from llvmlite import ir

from circuitnn.model.deadline import in_time
from circuitnn.model.ports import Bits
from circuitnn.simulate.clocked.lookups import LANES, LINE_BITS, Lookup, Lookups
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.mapping import map_to_three_inputs
from circuitnn.simulate.native.jit import POINTER, WORD, Builder, Function, best_simd, host_features
from circuitnn.simulate.native.workspace import LINE_BYTES
from circuitnn.simulate.packing import Words, aligned_bytes

_LINE_WORDS = LINE_BITS // LANES
# The registers that hold the line being filled, and 1 and 16 in every byte.
_FILLING, _ONES, _SIXTEENS = "%zmm4", "%zmm5", "%zmm6"
# Measured nanoseconds: for a level of look-ups, for an instruction here, and for a step in `OneStream`.
_LEVEL_TIME, _INSTRUCTION_TIME, _STEP_TIME = 10, 0.12, 0.3


def wide_stream(cone: Cone) -> WideStream | None:
    """None if the processor cannot run it, or if the circuit is too deep for its size to gain by it."""
    if best_simd() != "avx512" or "avx512vbmi" not in host_features():
        return None
    program = map_to_three_inputs(cone)
    lookups = Lookups(cone, program)
    time_left = _STEP_TIME * len(program.steps) - _LEVEL_TIME * lookups.depth
    if time_left < 0:
        return None
    assembly = _Assembly(lookups)
    return WideStream(assembly) if _INSTRUCTION_TIME * len(assembly.lines) < time_left else None


class WideStream:
    def __init__(self, assembly: _Assembly) -> None:
        self._memory_bytes = assembly.line_count * LINE_BYTES
        self._constants = aligned_bytes(len(assembly.constants))
        self._constants[:] = np.frombuffer(assembly.constants, np.uint8)
        code = Builder(POINTER, POINTER, POINTER, WORD, POINTER, WORD, WORD)
        signals, constants, source, inputs, target, outputs, cycles = code.arguments
        clobbered = ["rax", "memory", *(f"zmm{n}" for n in range(7)), *(f"k{n}" for n in range(1, 5))]
        constraints = ",".join(["{rdi},{rsi},{rdx},{rcx}", *(f"~{{{name}}}" for name in clobbered)])
        with code.loop(0, cycles) as cycle:
            pointers = [signals, constants, code.at(source, cycle, inputs), code.at(target, cycle, outputs)]
            kind = ir.FunctionType(ir.VoidType(), [POINTER] * len(pointers))
            code.asm(kind, ";".join([*assembly.lines, "vzeroupper"]), constraints, pointers, True)
        code.ret(WORD(0))
        self._function = Function(code, "avx512")

    def run_bits(self, bits: Bits, results: Bits, state: Words) -> bool:
        signals, packed = aligned_bytes(self._memory_bytes), np.packbits(state & 1, bitorder="little")
        signals[: len(packed)] = packed
        source, target = (bits.ctypes.data, bits.shape[2]), (results.ctypes.data, results.shape[2])
        self._function(signals.ctypes.data, self._constants.ctypes.data, *source, *target, bits.shape[1])
        state[:, 0] = np.unpackbits(signals, count=len(state), bitorder="little")
        return bool(bits.max(initial=0) <= 1)


class _Assembly:
    """The instructions of one cycle. The next state is gathered in lines at the end, and then copied."""

    def __init__(self, lookups: Lookups) -> None:
        self.lines: list[str] = []
        self.constants = bytearray()
        self.line_count = lookups.line_count + lookups.state_lines
        self._word = lookups.state_lines * _LINE_WORDS
        for value, register in (1, _ONES), (16, _SIXTEENS):
            self.lines.append(f"vmovaps {self._constant([value] * LANES)},{register}")
        for start in range(0, lookups.input_count, LANES):
            self._set_mask(range(min(LANES, lookups.input_count - start)))
            self.lines += f"vmovdqu8 {start}(%rdx),%zmm0{{%k4}}{{z}}", f"vptestmb %zmm0,{_ONES},%k1"
            self._append_word()
        for word in in_time(lookups.inner):
            self._look_up(word)
            self._append_word()
        self._word = lookups.line_count * _LINE_WORDS
        for word in in_time(lookups.next):
            self._look_up(word)
            self._append_word()
        for index, word in enumerate(in_time(lookups.outputs)):
            self._look_up(word)
            self._set_mask(range(len(word)))
            self.lines += (
                f"vmovdqu8 {_ONES},%zmm0{{%k1}}{{z}}",
                f"vmovdqu8 %zmm0,{index * LANES}(%rcx){{%k4}}",
            )
        for line in range(lookups.state_lines):
            self.lines += f"vmovaps {_line(lookups.line_count + line)},%zmm0", f"vmovaps %zmm0,{_line(line)}"

    def _look_up(self, word: Sequence[Lookup]) -> None:
        """Leaves the results in %k1."""
        for operand in range(3):
            self._gather([lookup.places[operand] for lookup in word], f"%k{1 + operand}")
        self.lines += (
            # Operands 1 and 3 move a single bit up by 1 and 4, and operand 2 moves the table down by 2.
            f"vpblendmb {_SIXTEENS},{_ONES},%zmm0{{%k3}}",
            "vpaddb %zmm0,%zmm0,%zmm0{%k1}",
            f"vmovaps {self._constant(lookup.table for lookup in word)},%zmm1",
            "vpsrlw $$2,%zmm1,%zmm2",
            "vmovdqu8 %zmm2,%zmm1{%k2}",
            "vptestmb %zmm0,%zmm1,%k1",
        )

    def _gather(self, places: Sequence[int | None], mask: str) -> None:
        """The bit at each lane's place, into a mask register."""
        lanes_by_line = defaultdict(list)
        for lane, place in enumerate(places):
            if place is not None:
                lanes_by_line[place // LINE_BITS].append(lane)
        if not lanes_by_line:
            return
        self.lines.append(
            f"vmovaps {self._constant((place or 0) % LINE_BITS // 8 for place in places)},%zmm1"
        )
        for count, line in enumerate(sorted(lanes_by_line)):
            source = _FILLING if line == self._word // _LINE_WORDS else _line(line)
            if count:
                self._set_mask(lanes_by_line[line])
            self.lines.append(f"vpermb {source},%zmm1,%zmm0{'{%k4}' if count else ''}")
        self.lines.append(
            f"vptestmb {self._constant(1 << (place or 0) % 8 for place in places)},%zmm0,{mask}"
        )

    def _append_word(self) -> None:
        """Stores %k1. The whole line is written, since the processor cannot pass a part on to a load."""
        line, word = divmod(self._word, _LINE_WORDS)
        self._word += 1
        if word:
            self._set_mask([word])
        self.lines += (
            "kmovq %k1,%rax",
            f"vpbroadcastq %rax,{_FILLING}{'{%k4}' if word else ''}",
            f"vmovaps {_FILLING},{_line(line)}",
        )

    def _set_mask(self, lanes: Iterable[int]) -> None:
        self.lines += f"movq $${sum(1 << lane for lane in lanes)},%rax", "kmovq %rax,%k4"

    def _constant(self, lanes: Iterable[int]) -> str:
        self.constants += bytes(lanes).ljust(LINE_BYTES, b"\0")
        return f"{len(self.constants) - LINE_BYTES}(%rsi)"


def _line(line: int) -> str:
    return f"{line * LINE_BYTES}(%rdi)"
