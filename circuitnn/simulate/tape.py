"""The tape: operations on rows of the frame, and the one small kernel that walks it on any processor.

A tape is the number of entries, and then (kind, result, a, b, c) for each. The last four are byte offsets
of rows, and an operand's is odd if it is read inverted.
"""

from functools import cache

import numpy as np
from llvmlite import ir

from circuitnn.logic.graph import AND, MAJ, XOR
from circuitnn.simulate import frame
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.frame import BLOCK_BYTES, LINE_BYTES, ROW_BYTES, Kernel
from circuitnn.simulate.jit import HALF_WORD, POINTER, WORD, Builder, Function, Simd
from circuitnn.simulate.scheduling import schedule

_FIELDS = 5


def tape_kernel(cone: Cone, simd: Simd) -> Kernel:
    operands = cone.operands()
    order = schedule(operands, cone.outputs)
    last_reader = {operand: node for node in order for operand in operands[node] if operand in operands}
    offsets = {node: row * ROW_BYTES for node, row in frame.leaf_rows(cone).items()}
    outputs = frame.output_rows(cone.input_count, cone.outputs)
    zeros = offsets[0]
    entries: list[int] = []

    def write_outputs(node: int) -> None:
        for row, inverted in outputs[node]:
            entries.extend((XOR, row * ROW_BYTES, offsets[node] + inverted, zeros, zeros))

    for leaf in outputs.keys() & offsets.keys():
        write_outputs(leaf)
    free: list[int] = []
    end = frame.first_scratch_row(cone)
    for node in order:
        for operand in operands[node]:
            if last_reader.get(operand) == node:
                free.append(offsets[operand])
        if not free:
            free.append(end * ROW_BYTES)
            end += 1
        offsets[node] = result = free.pop() if node in last_reader else free[-1]
        kind, a, b, c = cone.nodes[node]
        entries += (
            kind,
            result,
            offsets[a >> 1] + (a & 1),
            offsets[b >> 1] + (b & 1),
            offsets[c >> 1] + (c & 1),
        )
        if node in outputs:
            write_outputs(node)
    tape = np.array([len(entries) // _FIELDS, *entries], np.uint32)
    return Kernel(_walker(simd), tape, end - frame.first_scratch_row(cone))


@cache
def _walker(simd: Simd) -> Function:
    code = Builder(POINTER, POINTER)
    rows, tape = code.arguments
    line = ir.VectorType(WORD, LINE_BYTES // 8)

    def field(entry: ir.Value, index: int) -> ir.Value:
        return code.zext(code.read(HALF_WORD, code.at(entry, index, 4)), WORD)

    def operand(offset: ir.Value) -> tuple[ir.Value, ir.Value]:
        """A mask does the inversion, since a branch for it could not be predicted."""
        mask = code.repeated(code.neg(code.and_(offset, WORD(1))), line.count)
        return code.at(rows, code.and_(offset, WORD(-2))), mask

    formulas = {
        AND: code.and_,
        XOR: lambda x, y, z: code.xor(code.xor(x, y), z),
        MAJ: lambda x, y, z: code.or_(code.and_(x, y), code.and_(z, code.or_(x, y))),
    }
    with code.loop(0, field(tape, 0)) as index:
        entry = code.at(code.at(tape, 4), index, 4 * _FIELDS)
        for kind, formula in formulas.items():
            with code.if_then(code.icmp_unsigned("==", field(entry, 0), WORD(kind))):
                result = code.at(rows, field(entry, 1))
                reads = [operand(field(entry, place)) for place in range(2, 4 if kind == AND else 5)]
                for offset in range(0, BLOCK_BYTES, LINE_BYTES):
                    values = [code.xor(code.read(line, code.at(row, offset)), mask) for row, mask in reads]
                    code.write(formula(*values), code.at(result, offset))
    code.ret(WORD(0))
    return Function(code, simd)
