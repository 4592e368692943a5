"""The small kernel that interprets a tape, in generic vectors that LLVM fits to any processor.

A tape is entries of 32-bit fields: a kind, its operands and its results. Those are byte offsets of rows in
the workspace, and an operand's is odd if it is read inverted. A result may overwrite an operand.
"""

from collections.abc import Callable
from functools import cache
from itertools import islice

from llvmlite import ir

from circuitnn.logic.graph import AND, MAJ, XOR
from circuitnn.model.adders import add_columns
from circuitnn.simulate.native.jit import HALF_WORD, POINTER, WORD, Builder, Function, Simd
from circuitnn.simulate.native.workspace import LINE_BYTES

# AND, XOR and MAJ have three operands, of which AND ignores the last, and one result.
COUNT, END = MAJ + 1, MAJ + 2
# A count adds this many operands worth 1, 2, 4 and 8. Its results are the four bits of their total.
COUNTED = (9, 1, 1, 0)


@cache
def tape_interpreter(simd: Simd, block_bytes: int, counts: bool) -> Function:
    """Counts take most of the time to compile, so they are left out where no entry needs them."""
    code = Builder(POINTER, POINTER)
    rows, tape = code.arguments
    cursor = code.variable(tape)
    width = min(block_bytes, LINE_BYTES)
    vector = ir.VectorType(WORD, width // 8)

    def full_adder(x: ir.Value, y: ir.Value, z: ir.Value) -> tuple[ir.Value, ir.Value]:
        odd = code.xor(x, y)
        return code.xor(odd, z), code.or_(code.and_(x, y), code.and_(odd, z))

    def count(*values: ir.Value) -> list[ir.Value]:
        remaining = iter(values)
        return add_columns([list(islice(remaining, size)) for size in COUNTED], full_adder, vector(None))

    def field(index: int) -> ir.Value:
        return code.zext(code.read(HALF_WORD, code.at(entry, index, 4)), WORD)

    def operand(offset: ir.Value) -> tuple[ir.Value, ir.Value]:
        """A mask does the inversion, since a branch for it could not be predicted."""
        mask = code.repeated(code.neg(code.and_(offset, WORD(1))), vector.count)
        return code.at(rows, code.and_(offset, WORD(-2))), mask

    def handle(kind: int, operands: int, results: int, formula: Callable[..., list[ir.Value]]) -> None:
        with code.if_then(code.icmp_unsigned("==", entry_kind, WORD(kind))):
            reads = [operand(field(1 + index)) for index in range(operands)]
            writes = [code.at(rows, field(1 + operands + index)) for index in range(results)]
            for offset in range(0, block_bytes, width):
                values = [code.xor(code.read(vector, code.at(row, offset)), mask) for row, mask in reads]
                for value, row in zip(formula(*values), writes, strict=True):
                    code.write(value, code.at(row, offset))
            code.store(code.at(entry, 1 + operands + results, 4), cursor)
            code.branch(dispatch)

    dispatch = code.append_basic_block()
    code.branch(dispatch)
    code.position_at_end(dispatch)
    entry = code.load(cursor)
    entry_kind = field(0)
    handle(AND, 3, 1, lambda x, y, _: [code.and_(x, y)])
    handle(XOR, 3, 1, lambda *values: [full_adder(*values)[0]])
    handle(MAJ, 3, 1, lambda *values: [full_adder(*values)[1]])
    if counts:
        handle(COUNT, sum(COUNTED), len(COUNTED), count)
    code.ret(WORD(0))
    return Function(code, simd)
