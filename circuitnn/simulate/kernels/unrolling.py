"""The kernel for long jobs on x86: the whole circuit as straight-line AVX2 or AVX-512.

LLVM's own register allocator takes minutes over such a function, so registers are allocated here, in
linear time, and LLVM only assembles. In the assembly, %rdi points at a column of the workspace, and the
result is the last operand.
"""

from functools import cache

import numpy as np
from llvmlite import ir

from circuitnn.model.deadline import in_time
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels.mapping import Program, map_to_three_inputs, map_to_two_inputs
from circuitnn.simulate.kernels.registers import SPILL_BASES, Registers
from circuitnn.simulate.kernels.scheduling import schedule
from circuitnn.simulate.native import workspace
from circuitnn.simulate.native.jit import POINTER, WORD, Builder, Function, Simd
from circuitnn.simulate.native.workspace import BLOCK_BYTES, ONES_ROW, ROW_BYTES, Kernel

# For each true function of two operands: its instruction, whether that takes them swapped, and whether
# it gives the inverse. vandnps inverts its first operand.
_BINARY = {
    table ^ 0xFF * inverse: (mnemonic, swapped, inverse)
    for table, mnemonic, swapped in [
        (0x88, "vandps", False),
        (0xEE, "vorps", False),
        (0x66, "vxorps", False),
        (0x44, "vandnps", False),
        (0x22, "vandnps", True),
    ]
    for inverse in (0, 1)
}


def unrolled_kernel(cone: Cone, simd: Simd) -> Kernel:
    program, width = (map_to_three_inputs(cone), 64) if simd == "avx512" else (map_to_two_inputs(cone), 32)
    assembly = _Assembly(cone, program, width)
    registers = assembly.registers
    middle = workspace.first_scratch_row(cone) * ROW_BYTES + registers.reach // 2
    lines = [
        *(f"leaq {middle + index * registers.reach}(%rdi),%{base}" for index, base in enumerate(SPILL_BASES)),
        f"movl $${BLOCK_BYTES // width},%esi",
        "1:",
        *assembly.lines,
        f"addq $${width},%rdi",
        "decl %esi",
        "jnz 1b",
        "vzeroupper",
    ]
    clobbered = [*SPILL_BASES, "rsi", "memory", "flags", *(name[1:] for name in registers.names)]
    constraints = ",".join(["={rdi},0", *(f"~{{{name}}}" for name in clobbered)])
    code = Builder(POINTER, POINTER)
    code.asm(ir.FunctionType(POINTER, [POINTER]), ";".join(lines), constraints, code.arguments[:1], True)
    code.ret(WORD(0))
    return Kernel(Function(code, simd), np.zeros(1, np.uint32), -(-registers.spill_bytes // ROW_BYTES))


class _Assembly:
    """The instructions for one column. A value may be kept inverted, so that no NOT is ever computed."""

    def __init__(self, cone: Cone, program: Program, width: int) -> None:
        steps = program.steps
        order = schedule({node: reads for node, (_, reads) in steps.items()}, program.outputs)
        leaves, outputs = workspace.leaf_rows(cone), workspace.output_rows(cone.input_count, program.outputs)
        self.lines: list[str] = []
        self.registers = Registers(width, [steps[node][1] for node in order], self.lines)
        self.registers.addresses.update((node, _address(row)) for node, row in leaves.items())
        self._inverted = dict.fromkeys(leaves, 0)
        for leaf in outputs.keys() & leaves.keys():
            self.registers.load(leaf)
            self._write_outputs(leaf, outputs[leaf])
        for node in in_time(order):
            table, reads = steps[node]
            if len(reads) == 2 and table in _BINARY:
                self._binary(node, table, reads)
            else:
                self._ternary(node, table, reads)
            if node in outputs:
                self._write_outputs(node, outputs[node])

    def _binary(self, node: int, table: int, reads: tuple[int, ...]) -> None:
        """Only the second operand may be in memory."""
        registers, inverted = self.registers, self._inverted
        a, b = reads
        mnemonic, swapped, inverted[node] = _BINARY[_rewired(table, (0, 1, 2), (inverted[a], inverted[b], 0))]
        if mnemonic != "vandnps" and a not in registers.held:
            swapped = b in registers.held or registers.use_after_next(b) < registers.use_after_next(a)
        if swapped:
            a, b = b, a
        if a not in registers.held:
            registers.load(a)
        operands = f"{registers.place(b)},{registers.place(a)}"
        self.lines.append(f"{mnemonic} {operands},{registers.define(node, reads)}")

    def _ternary(self, node: int, table: int, reads: tuple[int, ...]) -> None:
        """vpternlogd overwrites one operand, and takes one from memory."""
        registers, inverted = self.registers, self._inverted
        missing = sorted([read for read in reads if read not in registers.held], key=registers.use_after_next)
        for read in missing[:-1] if len(reads) == 3 else missing:
            registers.load(read)
        a, b, c = (reads * 3)[:3]
        places = registers.place(a), registers.place(b), registers.place(c)
        result = registers.define(node, reads)
        first, second, third = sorted(range(3), key=lambda i: (places[i] != result, "(" in places[i]))
        if places[first] != result:
            first, third = third, first
            self.lines.append(f"vmovaps {places[first]},{result}")
        table = _rewired(table, (third, second, first), (inverted[a], inverted[b], inverted[c]))
        self.lines.append(f"vpternlogd $${table},{places[third]},{places[second]},{result}")
        inverted[node] = 0

    def _write_outputs(self, node: int, rows: list[tuple[int, int]]) -> None:
        """From then on the output's row holds the value, so it is never spilled."""
        name = self.registers.place(node)
        for row, inverted in rows:
            if inverted != self._inverted[node]:
                self.lines.append(f"vxorps {_address(ONES_ROW)},{name},{name}")
            self.lines.append(f"vmovaps {name},{_address(row)}")
            self.registers.addresses[node], self._inverted[node] = _address(row), inverted


def _address(row: int) -> str:
    return f"{row * ROW_BYTES}(%rdi)"


@cache
def _rewired(table: int, order: tuple[int, int, int], inverted: tuple[int, int, int]) -> int:
    """The table when its operands come in this order, and some of them inverted."""
    result = 0
    for row in range(8):
        source = sum((row >> place & 1 ^ inverted[operand]) << operand for place, operand in enumerate(order))
        result |= (table >> source & 1) << row
    return result
