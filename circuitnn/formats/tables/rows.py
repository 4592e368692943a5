"""The rows of a table, a block of text at a time.

A block whose lines all have the shape of its first is read in bulk. Any other is read line by
line, which is also where errors get their words.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.formats.netlists.text import excerpt
from circuitnn.formats.tables.header import (
    MARKDOWN,
    SPACE,
    is_divider,
    is_row,
    is_ruler,
    split_cells,
    split_records,
)
from circuitnn.formats.tables.layout import Column, Layout
from circuitnn.formats.tables.values import cell_bits, column_bits
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.model.ports import Bits

_PUNCTUATION = '\n"#|\\`*'

# These begin like a comment, but stand in a row.
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL)!)")


class Rows(NamedTuple):
    """Bits as (rows, inputs and then outputs), and the line of each row."""

    bits: Bits
    lines: NDArray[np.int64]


def read_block(text: str, first_line: int, layout: Layout, source: str | None) -> Rows:
    """The text is whole lines, and ends with a newline."""
    try:
        rows = _in_bulk(text, first_line, layout)
    except CircuitError:
        rows = None
    return rows or read_cells(_cell_rows(text, first_line, layout), layout, source)


def read_cells(rows: Iterable[tuple[int, Sequence[str]]], layout: Layout, source: str | None) -> Rows:
    """Each row is its line and its cells."""
    values, lines = bytearray(), []
    for line, cells in rows:
        _check_shape(cells, layout, Place(source, line or None))
        for cell, name, positions, notation in layout.columns:
            try:
                values += cell_bits(cells[cell], len(positions), notation)
            except CircuitError as error:
                hint = error.hint
                if layout.standalone and len(positions) == 1:
                    hint += f" For a bus, give the width in the header, as in {name}[3:0]."
                raise CircuitError(
                    f"column '{name}': {error.cause}", Place(source, line or None), hint
                ) from None
        lines.append(line)
    bits = np.frombuffer(values, np.uint8).reshape(len(lines), layout.width)
    return Rows(_in_port_order(bits, layout.columns), np.array(lines, np.int64))


def _in_port_order(bits: Bits, columns: Iterable[Column]) -> Bits:
    positions = [position for column in columns for position in column.positions]
    return bits if positions == sorted(positions) else bits.take(np.argsort(positions), axis=1)


def _check_shape(cells: Sequence[str], layout: Layout, place: Place) -> None:
    needed = layout.columns[-1].cell + 1
    ends_with_notes = layout.delimiter == SPACE and needed < layout.cell_count
    if len(cells) < needed or (any(cells[layout.cell_count :]) and not ends_with_notes):
        cause = f"this row has {counted(len(cells), 'cell')}, but the header has {layout.cell_count:,}"
        raise CircuitError(cause, place, "Give one value for each column. A comment begins with #.")
    for cell in layout.spacers:
        if cell < len(cells) and cells[cell] and not is_divider(cells[cell]):
            cause = f"{excerpt(cells[cell])} stands in column {cell + 1}, which has no name"
            raise CircuitError(cause, place, "Move the value, or name the column in the header.")


def _cell_rows(text: str, first_line: int, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    line = first_line
    for record in split_records(text, layout.delimiter):
        if cells := _row_cells(record, layout):
            yield line, cells
        line += 1 + record.count("\n")


def _row_cells(record: str, layout: Layout) -> list[str] | None:
    """None for a line that is blank, a comment, a ruler, or the prose or a fence of a Markdown page."""
    cells = split_cells(record, layout.delimiter)
    if record.strip() == "```":
        return None
    if _SPREADSHEET_ERROR.match(record):
        return record.split() if layout.delimiter == SPACE else cells
    if layout.delimiter == SPACE:
        cells = [cell for cell in cells if cell[0] != "|"]
    elif layout.delimiter == MARKDOWN and "|" not in record:
        return cells if is_row(record.split()) and not is_ruler(record) else None
    elif "#" in record:
        # A first column that is ignored may hold labels such as #1.
        is_label = layout.columns[0].cell > 0 and len(cells) == layout.cell_count and cells[0][1:].isdigit()
        if cells[0].startswith("#") and not is_label:
            return None
        for cell in range(layout.columns[-1].cell, len(cells)):
            if "#" in cells[cell][cell == layout.columns[-1].cell :]:
                cells[cell:] = [cells[cell].partition("#")[0].strip()]
                break
    is_rule = is_ruler(record) and (len(cells) != layout.cell_count or record.strip("-| \t"))
    return cells if any(cell and not is_divider(cell) for cell in cells) and not is_rule else None


def _in_bulk(text: str, first_line: int, layout: Layout) -> Rows | None:
    if layout.ignored and layout.delimiter not in (SPACE, MARKDOWN):
        text = _without_notes(text, layout)
    model = text.lstrip("\n").partition("\n")[0]
    cells = _row_cells(model, layout)
    if not cells or "#" in model or model.count('"') % 2:
        return None
    _check_shape(cells, layout, Place())
    word = re.compile(f"[^ \t{re.escape(_PUNCTUATION + layout.delimiter)}]+")
    words = [*word.finditer(model)]
    before = [0, *accumulate(len(word.findall(cell)) for cell in cells)]
    if before[-1] != len(words) or not all(word.fullmatch(cells[column.cell]) for column in layout.columns):
        return None
    indices = [before[column.cell] for column in layout.columns]
    data = text.encode()
    if (
        model.isascii()
        and (bits := _aligned_bits(data, [words[index] for index in indices], layout)) is not None
    ):
        return Rows(bits, first_line + np.arange(len(bits)))
    return _words_in_bulk(data, first_line, indices, layout)


def _without_notes(text: str, layout: Layout) -> str:
    """The text with the cells of ignored columns emptied, if every line plainly has all its cells."""
    data = np.frombuffer(text.encode(), np.uint8)
    is_newline = data == ord("\n")
    is_end = (is_newline | (data == ord(layout.delimiter))) & ~np.logical_xor.accumulate(data == ord('"'))
    ends, count = np.flatnonzero(is_end), int(is_newline.sum())
    last_ends = ends[layout.cell_count - 1 :: layout.cell_count]
    if len(ends) != count * layout.cell_count or not is_newline[last_ends].all():
        return text
    if "#" in text and re.search(rf"(?m)^[ \t]*#(?![0-9]+{layout.delimiter})", text):
        return text
    kept = np.zeros(layout.cell_count, bool)
    kept[[*layout.spacers, *[column.cell for column in layout.columns]]] = True
    return str(data[np.repeat(np.tile(kept, count), np.diff(ends, prepend=-1)) | is_end].tobytes(), "utf-8")


def _aligned_bits(data: bytes, words: list[re.Match[str]], layout: Layout) -> Bits | None:
    """The commonest large table: all in binary, so that its lines differ only in their 0s and 1s."""
    size = data.index(b"\n") + 1
    offsets = np.zeros(layout.width, np.intp)
    for word, column in zip(words, layout.columns, strict=True):
        if len(word[0]) != len(column.positions) or word[0].strip("01") or word.end() >= size:
            return None
        offsets[list(column.positions)] = range(word.end() - 1, word.start() - 1, -1)
    if len(data) % size:
        return None
    lines = np.frombuffer(data, np.uint8).reshape(-1, size)
    free = np.zeros(size, np.uint8)
    free[offsets] = 1
    masked = (lines | free).ravel()
    return (
        lines.take(offsets, axis=1) & np.uint8(1) if np.array_equal(masked[size:], masked[:-size]) else None
    )


@lru_cache(maxsize=8)
def _classes(delimiter: str) -> bytes:
    """Translates a blank to 0 and any character of a word to 255. Punctuation stays."""
    kept = (_PUNCTUATION + delimiter.strip(" ")).encode()
    return bytes(byte if byte in kept else 0 if byte in b" \t" else 255 for byte in range(256))


def _words_in_bulk(data: bytes, first_line: int, indices: list[int], layout: Layout) -> Rows | None:
    """`indices` says which word of a line each column is."""
    data = b" " * (max(len(column.positions) for column in layout.columns) + 8) + data
    classes = np.frombuffer(data.translate(_classes(layout.delimiter)), np.uint8)
    in_word = classes == 255
    # A line's skeleton is its punctuation, and one mark for each word.
    skeleton = (classes[1:] * ~(in_word[1:] & in_word[:-1])).tobytes().translate(None, b"\0")
    lines = first_line + np.arange(skeleton.count(b"\n"))
    if skeleton.startswith(b"\n") or b"\n\n" in skeleton:
        marks = np.frombuffer(b"\n" + skeleton, np.uint8)
        is_blank = (marks[1:] == 10) & (marks[:-1] == 10)
        lines, skeleton = lines[~is_blank[marks[1:] == 10]], marks[1:][~is_blank].tobytes()
    shape = skeleton[: skeleton.index(b"\n") + 1]
    if len(skeleton) != len(shape) * len(lines) or skeleton != shape * len(lines):
        return None
    edges = (np.flatnonzero(in_word[1:] != in_word[:-1]) + 1).reshape(len(lines), -1)

    def kind(pair: tuple[Column, int]) -> tuple[int, str]:
        return len(pair[0].positions), pair[0].notation

    parts: list[Bits] = []
    columns: list[Column] = []
    for (width, _), pairs in groupby(sorted(zip(layout.columns, indices, strict=True), key=kind), kind):
        alike, words = zip(*pairs, strict=True)
        starts, ends = (edges.take(2 * np.array(words) + side, axis=1).ravel() for side in (0, 1))
        parts.append(column_bits(data, starts, ends, width, alike[0].notation).reshape(len(lines), -1))
        columns += alike
    return Rows(_in_port_order(np.hstack(parts), columns), lines)
