"""What a cell of a table means: one cell at a time, and whole columns at once."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from circuitnn.formats.netlists.text import excerpt
from circuitnn.formats.tables import radix
from circuitnn.formats.tables.cells import Cells
from circuitnn.model.errors import CircuitError
from circuitnn.model.numbers import parse_bus_value
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE

# How a bus is written when it is not binary at full width. "signed" is for a signed port. "hex" is Logisim's
# bare hex, and "either" its test vectors, where -1 and 255 are the same byte. "cubes" is a column where
# `0x10` is four bits with a don't-care among them.
type Notation = Literal["plain", "signed", "hex", "either", "cubes"]

_OPEN = ("-", "x", "<dc>", "–", "—")
_WORDS = {"0": 0, "1": 1, "f": 0, "t": 1, "false": 0, "true": 1} | dict.fromkeys(_OPEN, DONT_CARE)
_PATTERN_BITS = bytes.maketrans(b"01x-", bytes([0, 1, DONT_CARE, DONT_CARE]))
_NUMBER = re.compile(
    r"-?[0-9][x0-9a-f_]*|(0b)?[-01][-01x]*|x[-01]*x[-01x]*|0o[0-7]+|\*+|"
    r"-?[0-9]+[.,]0+|-?[0-9][.0-9]*e\+[0-9]+"
)
_SCIENTIFIC = re.compile(r"-?[0-9]\.?[0-9]*[eE]\+(0[0-9]|1[0-4])")

_DASH, _OTHER = 16, 255
_DIGITS = bytes(
    int(chr(byte), 16) if chr(byte) in "0123456789abcdefABCDEF" else _DASH if chr(byte) == "-" else _OTHER
    for byte in range(256)
)
_MOST_SPELLINGS = 16


def looks_like_value(text: str) -> bool:
    return text.lower() in _WORDS or bool(_NUMBER.fullmatch(text.lower()))


def is_open(text: str) -> bool:
    return text.lower() in _OPEN


def is_bit(text: str) -> bool:
    return text.lower() in _WORDS


@lru_cache(maxsize=1024)
def cell_bits(text: str, width: int, notation: Notation) -> bytes:
    """A byte of 0, 1 or DONT_CARE for each bit, the least significant first."""
    # nand2tetris fills a cell with stars where any value will do.
    lowered = "x" if set(text) == {"*"} else text.lower()
    if lowered in _OPEN or (width == 1 and lowered in _WORDS):
        return bytes([_WORDS[lowered]]) * width
    pattern = _pattern(lowered, width, notation) or f"{_value(text, width, notation):0{width}b}"
    return pattern.encode().translate(_PATTERN_BITS)[::-1]


def _pattern(text: str, width: int, notation: Notation) -> str | None:
    """The cell as one of `01x-` for each bit, if it is written in a way that can hold don't-cares."""
    if len(text) == width and not text.strip("01x-"):
        is_hex = (
            notation in ("plain", "signed") and re.fullmatch("0x[01]+", text) and not int(text, 16) >> width
        )
        is_number = notation == "either" and re.fullmatch("(0x|-)[01]+", text)
        return None if is_hex or is_number or (notation, text) == ("signed", "-1") else text
    if notation == "hex" and re.fullmatch(r"[-x0-9a-f]+", text) and not text.startswith("0x"):
        digits = "".join("----" if digit in "x-" else f"{int(digit, 16):04b}" for digit in text).zfill(width)
        if "1" in digits[:-width]:
            hint = "Under a ruler of ~, a value is binary at full width, or else hex."
            raise CircuitError(f"{excerpt(text)} does not fit in {width} bits", hint=hint)
        return digits[-width:]
    return text[2:] if len(text) == width + 2 and text[:2] == "0b" and not text[2:].strip("01x-") else None


def _value(text: str, width: int, notation: Notation) -> int:
    if not text:
        raise CircuitError("the cell is empty", hint="Write a value, or x for a don't-care.")
    if notation == "either" and re.fullmatch("-[1-9][0-9]*", text):
        # Read for a wider bus, the digits cannot be taken for binary.
        size = parse_bus_value(text[1:], width + len(text))
        if size > 1 << width - 1:
            raise CircuitError(f"{excerpt(text)} does not fit in {width} bits", hint="Give a smaller value.")
        return (1 << width) - size
    if notation == "either" and re.fullmatch("0o[0-7]+", text):
        return parse_bus_value(hex(int(text, 8)), width)
    signed = notation == "signed"
    if not signed and re.fullmatch("-[1-9][0-9]*", text):
        hint = f"Declare the port as signed({width}), or head the column as in signed(d[{width - 1}:0])."
        raise CircuitError(f"{excerpt(text)} is negative, but the port has no sign", hint=hint)
    if _SCIENTIFIC.fullmatch(text) and (number := Decimal(text)) == int(number):
        # As numpy.savetxt writes it. With no digit for the units, a number may have been rounded.
        is_exact = number.adjusted() < len(number.as_tuple().digits)
        text = format(int(number), "+d" if signed else "#x") if is_exact else text
    # A spreadsheet or data frame may print a whole number as 1.0 or 1,00. In a bus, 1.000 may be a thousand.
    whole = re.fullmatch(r"(-?[0-9]+)[.,]00?" if width > 1 else r"(-?[01])[.,]0+", text)
    return parse_bus_value(whole[1] if whole else text, width, signed) % (1 << width)


class BadCell(Exception):
    """Which of some cells could not be read, and why."""

    def __init__(self, index: int, error: CircuitError) -> None:
        self.index, self.error = index, error


def column_bits(cells: Cells, width: int, notation: Notation) -> Bits:
    """`cell_bits` of each cell, as (cells, width)."""
    if (cells.ends - cells.starts == width).all():
        bits = cells.characters(np.arange(width)[::-1]) - np.uint8(ord("0"))
        if bits.max() <= 1:
            return bits

    def one_cell(index: int) -> Bits:
        try:
            return np.frombuffer(cell_bits(cells.string(index), width, notation), np.uint8)
        except CircuitError as error:
            raise BadCell(index, error) from None

    bits, done = _repeated_words(cells, one_cell) if width == 1 else _numbers(cells, width, notation)
    for index in np.flatnonzero(~done).tolist():
        bits[index] = one_cell(index)
    return bits


def _repeated_words(cells: Cells, one_cell: Callable[[int], Bits]) -> tuple[Bits, NDArray[np.bool_]]:
    """A bit has few spellings, so each is read once and then found by comparison."""
    lengths = cells.lengths()
    keys: NDArray[np.integer] = cells.characters(0)
    if not lengths.min() == lengths.max() == 1:
        keys = cells.tails(8).view("<u8")[:, 0] >> (64 - 8 * np.minimum(lengths, 8)).astype(np.uint64)
    bits, done = np.zeros(len(keys), np.uint8), np.zeros(len(keys), bool)
    for _ in range(_MOST_SPELLINGS if lengths.max() <= 8 else 0):
        if done[index := int(done.argmin())]:
            break
        same = keys == keys[index]
        bits += same.view(np.uint8) * one_cell(index)[0]
        done |= same
    return bits[:, None], done


def _numbers(cells: Cells, width: int, notation: Notation) -> tuple[Bits, NDArray[np.bool_]]:
    """Binary, hex and decimal cells, and which those are. What is rare or wrong is left to `cell_bits`."""
    lengths, first = cells.lengths(), cells.characters(0)
    prefix = (cells.characters(1) | 32) * ((first == ord("0")) & (lengths > 2))
    is_hex = (prefix == ord("x")) & (notation in ("plain", "signed", "either"))
    is_binary = (prefix == ord("b")) & (notation != "hex")
    negative = (first == ord("-")) & (lengths > 1) & (notation in ("signed", "either"))
    counts = lengths - 2 * (is_hex | is_binary) - negative
    size = max(1, min(int(counts.max()), width))
    digits = np.frombuffer(bytearray(cells.tails(size).data).translate(_DIGITS), np.uint8).reshape(-1, size)
    if counts.min() < size:
        ramp = np.repeat(np.array([0, 1], np.uint8), size)
        digits *= sliding_window_view(ramp, size)[np.minimum(counts, size)]

    bits = np.zeros((len(first), width), np.uint8)
    done = np.zeros(len(first), bool)
    if size == width:
        # Shifted this way, a dash is DONT_CARE, and every other digit but 0 and 1 is past it.
        cube = np.where(digits == _DASH, DONT_CARE, digits | (digits > 1).view(np.uint8) << 2)
        done = (counts == width) & ~is_hex & ~negative & ~_any_in_row(cube > DONT_CARE)
        bits = np.ascontiguousarray(cube[:, ::-1])
    if width > radix.WIDEST:
        return bits, done
    bare = ~done & ~is_hex & ~is_binary & (counts < width) & (counts > 0)
    leading_zero = (np.where(negative, cells.characters(1), first) == ord("0")) & (lengths > 1)
    decimal = bare & ~leading_zero & (notation != "hex")
    for base, chosen in ((10, decimal), (16, is_hex & (counts <= size) | bare & (notation == "hex"))):
        if chosen.any():
            rows = slice(None) if chosen.all() else np.flatnonzero(chosen)
            used = digits[rows, size - int(counts[rows].max()) :]
            bits[rows], fits = radix.digits_to_bits(used, base, width)
            done[rows] = fits & ~_any_in_row(used >= base)
    if negative.any():
        bits[negative] = radix.negated(bits[negative])
    # A number that fits has the sign that it was written with.
    checked = negative | decimal & (notation == "signed")
    done[checked] &= bits[checked, -1] == negative[checked]
    return bits, done


def _any_in_row(marks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """NumPy is slow along short rows, and usually nothing is marked at all."""
    found: NDArray[np.bool_] = np.asarray(marks.any(axis=1)) if marks.any() else np.zeros(len(marks), bool)
    return found
