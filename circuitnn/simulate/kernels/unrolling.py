"""The kernel for long jobs on x86: the whole circuit as straight-line AVX2 or AVX-512.

LLVM's own register allocator takes minutes over such a function, so registers are allocated here, in
linear time, and LLVM only assembles. In the assembly, %rdi points at a column of the workspace, and the
result is the last operand.
"""

from collections.abc import Collection

import numpy as np
from llvmlite import ir

from circuitnn.model.deadline import in_time
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.kernels import moving
from circuitnn.simulate.kernels.mapping import Program, map_to_three_inputs, map_to_two_inputs, reordered
from circuitnn.simulate.kernels.registers import Registers
from circuitnn.simulate.kernels.scheduling import schedule
from circuitnn.simulate.native import workspace
from circuitnn.simulate.native.jit import POINTER, WORD, Builder, Function, Simd, register_bytes
from circuitnn.simulate.native.workspace import BLOCKS, ONES_ROW, Kernel, Layout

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


def unrolled_kernel(cone: Cone, simd: Simd, layout: Layout) -> Kernel:
    program = map_to_three_inputs(cone) if simd == "avx512" else map_to_two_inputs(cone)
    width = min(register_bytes(simd), layout.block_bytes)
    moves_rows = simd == "avx512" and layout == BLOCKS and moving.has_many_ports(cone)
    reserved = moving.REGISTERS if moves_rows else ()
    assembly = _Assembly(cone, program, simd, width, layout, reserved)
    registers = assembly.registers
    middle = assembly.origin + registers.reach // 2
    lines = [
        *(
            f"leaq {middle + index * registers.reach}(%rdi),{base}"
            for index, base in enumerate(registers.bases)
        ),
        *(moving.before_columns() if moves_rows else ()),
        f"movl $${layout.block_bytes // width},%r13d",
        "1:",
        *(moving.with_moves(assembly.lines, cone) if moves_rows else assembly.lines),
        f"addq $${width},%rdi",
        "decl %r13d",
        "jnz 1b",
        *(moving.after_columns() if moves_rows else ()),
        "vzeroupper",
    ]
    clobbered = [name[1:] for name in (*registers.bases, *registers.names, *reserved, "%r13")]
    constraints = ",".join(["={rdi},0,{rsi}", *(f"~{{{name}}}" for name in (*clobbered, "memory", "flags"))])
    code = Builder(POINTER, POINTER)
    code.asm(ir.FunctionType(POINTER, [POINTER, POINTER]), ";".join(lines), constraints, code.arguments, True)
    code.ret(WORD(0))
    rows = -(-(assembly.origin + registers.spill_end) // layout.row_bytes)
    no_moves = np.zeros(2 * len(moving.Moves._fields), np.uint32)
    return Kernel(Function(code, simd), no_moves, rows - workspace.first_scratch_row(cone), moves_rows)


class _Assembly:
    """The instructions for one column. A value may be kept inverted, so that no NOT is ever computed."""

    def __init__(
        self, cone: Cone, program: Program, simd: Simd, width: int, layout: Layout, reserved: Collection[str]
    ) -> None:
        steps = program.steps
        order = schedule({node: reads for node, (_, reads) in steps.items()}, program.outputs)
        leaves, state = workspace.leaf_rows(cone), workspace.state_rows(cone)
        rows = [*workspace.output_rows(cone)[: len(cone.outputs) - len(state)], *state]
        self._unwritten = workspace.rows_by_node(rows, program.outputs)
        self._state = {row: node for node, row in leaves.items() if row in state}
        passed_on = tuple(leaf for leaf in leaves if leaf in self._unwritten)

        self._row_bytes = layout.row_bytes
        scratch = workspace.first_scratch_row(cone) * layout.row_bytes
        # Where the bases start. With only one column, the rows can be reached from them too.
        self.origin = 0 if width == layout.block_bytes else scratch
        self.lines: list[str] = []
        uses = [*(steps[node][1] for node in order), passed_on]
        self.registers = Registers(simd, width, reserved, scratch - self.origin, uses, self.lines)
        self.registers.addresses.update((node, self._address(row)) for node, row in leaves.items())
        self._inverted = dict.fromkeys(leaves, 0)
        for node in in_time(order):
            table, reads = steps[node]
            if len(reads) == 2 and table in _BINARY:
                self._binary(node, table, reads)
            else:
                self._ternary(node, table, reads)
            if node in self._unwritten:
                self._write_outputs(node)
        for leaf in passed_on:
            self._write_outputs(leaf)

    def _binary(self, node: int, table: int, reads: tuple[int, ...]) -> None:
        """Only the second operand may be in memory."""
        registers, inverted = self.registers, self._inverted
        a, b = reads
        mnemonic, swapped, inverted[node] = _BINARY[
            reordered(table, (0, 1, 2), (inverted[a], inverted[b], 0))
        ]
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
        # An output is computed in the polarity in which it is written.
        inverted[node] = self._unwritten[node][0][1] if node in self._unwritten else 0
        table = reordered(table, (third, second, first), (inverted[a], inverted[b], inverted[c]))
        table ^= 0xFF * inverted[node]
        self.lines.append(f"vpternlogd $${table},{places[third]},{places[second]},{result}")

    def _write_outputs(self, first: int) -> None:
        """From then on the output's row holds the value, so it is never spilled.

        State is replaced in place. A bit that this displaces is written to its own outputs at once.
        """
        registers, pending = self.registers, [first]
        while pending:
            node = pending.pop()
            for row, inverted in self._unwritten.pop(node, ()):
                if node not in registers.held:
                    registers.load(node)
                name, address = registers.place(node), self._address(row)
                old = self._state.get(row, node)
                if old != node and registers.addresses[old] == address:
                    registers.give_up_address(old, sparing=node)
                    pending.append(old)
                if inverted != self._inverted[node]:
                    self.lines.append(f"vxorps {self._address(ONES_ROW)},{name},{name}")
                self.lines.append(f"vmovaps {name},{address}")
                registers.addresses[node], self._inverted[node] = address, inverted

    def _address(self, row: int) -> str:
        offset = row * self._row_bytes
        return f"{offset}(%rdi)" if self.origin else self.registers.address(offset)
