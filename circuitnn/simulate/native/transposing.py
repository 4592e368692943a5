"""Generates the steps between bytes of 0 and 1, a vector after another, and rows of bits, one a signal.

Eight vectors are folded into the bits of one byte each, which leaves an eighth of the bytes to transpose.
"""

from collections.abc import Sequence

from llvmlite import ir

from circuitnn.simulate.native.jit import BYTE, HALF_WORD, LINE, WORD, Builder
from circuitnn.simulate.native.workspace import LINE_BYTES

# Bytes are transposed in square tiles, which may reach this many rows past the last signal.
TILE = 16

_LOW_BITS = 0x0101_0101_0101_0101


def fold(code: Builder, addresses: Sequence[ir.Value], seen: ir.Value) -> ir.Value:
    """Eight lines as one, line k in bit k of each byte. They are also ORed into the variable `seen`."""
    folded, union = LINE(None), code.load(seen)
    for bit, address in enumerate(addresses):
        line = code.read(LINE, address)
        folded = code.or_(folded, code.shl(line, LINE([bit] * LINE.count)))
        union = code.or_(union, line)
    code.store(union, seen)
    return folded


def unfold(code: Builder, folded: ir.Value, bit: ir.Value) -> ir.Value:
    return code.and_(code.lshr(folded, code.repeated(bit, LINE.count)), LINE([_LOW_BITS] * LINE.count))


def has_stray_bits(code: Builder, line: ir.Value) -> ir.Value:
    """The word 1 if any byte is neither 0 nor 1."""
    return code.zext(code.is_nonzero(code.and_(line, LINE([~_LOW_BITS] * LINE.count))), WORD)


def to_rows(
    code: Builder,
    buffer: ir.Value,
    rows: ir.Value,
    row_bytes: int,
    signals: ir.Value,
    width: ir.Value | int = LINE_BYTES,
) -> None:
    """Transpose (width, signals) of bytes into the first `width` bytes of a row for each signal."""
    with code.loop(0, signals, TILE) as signal, code.loop(0, width, TILE) as byte:
        source = code.at(code.at(buffer, byte, signals), signal)
        _transpose_tile(code, source, signals, code.at(code.at(rows, signal, row_bytes), byte), row_bytes)


def from_rows(
    code: Builder,
    rows: ir.Value,
    row_bytes: int,
    buffer: ir.Value,
    signals: ir.Value,
    width: ir.Value | int = LINE_BYTES,
) -> None:
    # The last tile runs over into the next vector's bytes, so it goes first and is overwritten.
    last = code.and_(code.sub(signals, WORD(1)), WORD(-TILE))
    with code.loop(0, signals, TILE) as back, code.loop(0, width, TILE) as byte:
        signal = code.sub(last, back)
        target = code.at(code.at(buffer, byte, signals), signal)
        _transpose_tile(code, code.at(code.at(rows, signal, row_bytes), byte), row_bytes, target, signals)


def _transpose_tile(
    code: Builder,
    source: ir.Value,
    source_stride: ir.Value | int,
    target: ir.Value,
    target_stride: ir.Value | int,
) -> None:
    """Four perfect shuffles of 256 bytes swap the two halves of each byte's index."""
    half = TILE // 2
    interleavings = [
        ir.VectorType(HALF_WORD, TILE)([start + lane // 2 + lane % 2 * TILE for lane in range(TILE)])
        for start in (0, half)
    ]
    rows = [code.read(ir.VectorType(BYTE, TILE), code.at(source, row, source_stride)) for row in range(TILE)]
    for _ in range(4):
        pairs = zip(rows[:half], rows[half:], strict=True)
        rows = [code.shuffle_vector(upper, lower, lanes) for upper, lower in pairs for lanes in interleavings]
    for row, value in enumerate(rows):
        code.write(value, code.at(target, row, target_stride))
