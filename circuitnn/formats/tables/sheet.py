"""A file as a header over rows of cells. What the cells mean is left to the caller."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TextIO

import numpy as np

from circuitnn.formats.netlists.escaping import NOTICE, decoded
from circuitnn.formats.tables.cells import (
    MARKDOWN,
    SPACE,
    Cells,
    is_comment,
    is_ruler,
    split_in_bulk,
    split_rows,
)
from circuitnn.formats.tables.values import is_bit, looks_like_value
from circuitnn.model.deadline import count_work
from circuitnn.model.errors import CircuitError, Place, counted

# The header is looked for in this many lines. Those below it are the sample.
_TOP_LINES = 250
BLOCK_CHARACTERS = 1 << 18
# The heading of a column in two's complement: `signed(d[4:0])`.
SIGNED = re.compile(r"signed\((.+)\)", re.IGNORECASE)


class Sheet(NamedTuple):
    """`names` has an empty string for a column with no name, and for a column of `|`."""

    names: list[str]
    place: Place
    delimiter: str
    # The first column to the right of a `|`.
    divider: int | None
    ruler: str
    # Whether the names are percent-encoded.
    encoded: bool
    # For each column, its filled cells among the first rows.
    samples: list[list[str]]
    # The rows: the text that has been read already, the line where it begins, and the rest.
    top: str
    first_line: int
    rest: TextIO

    def blocks(self, columns: Sequence[int], size: int = BLOCK_CHARACTERS) -> Iterator[Cells]:
        """The cells of these columns, from about `size` characters at a time. It can be called once."""
        text, line = self.top, self.first_line
        while text := text + self.rest.read(size) + self.rest.readline():
            count_work(len(text) // 16)
            # A quoted cell may hold line breaks.
            for more in islice(self.rest, _TOP_LINES if '"' in text and text.count('"') % 2 else 0):
                text += more
                if more.count('"') % 2:
                    break
            cells = split_in_bulk(text.removesuffix("\n") + "\n", self.delimiter, line, len(self.names))
            if cells and (cells := cells.columns(columns)).are_plain():
                yield cells
            elif rows := dict(self._rows(text, line, columns)):
                yield Cells.of(list(rows.values()), list(rows))
            # NumPy counts several times as fast as str.count.
            line += int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
            text = ""

    def _rows(self, text: str, first_line: int, columns: Sequence[int]) -> Iterator[tuple[int, list[str]]]:
        last, count = max(columns), len(self.names)
        # In spaced text, a remark in the last column may be several words.
        is_open_ended = self.delimiter == SPACE and last < count - 1
        for line, cells in split_rows(text, self.delimiter, Place(self.place.file, first_line)):
            # `#1` is a label in a column that is not wanted. Elsewhere it begins a comment.
            if (0 in columns or len(cells) < count) and re.fullmatch("#[0-9]*", cells[0]):
                continue
            cells = _without_comment(cells, last)
            if len(cells) <= last or (any(cells[count:]) and not is_open_ended):
                if is_ruler("".join(cells)) and "--" in cells[0]:
                    continue
                cause = f"this row has {counted(len(cells), 'cell')}, but the header has {count:,}"
                hint = "Give one value for each column. A comment begins with #."
                raise CircuitError(cause, Place(self.place.file, line), hint)
            yield line, [cells[column] for column in columns]


def _without_comment(cells: list[str], last: int) -> list[str]:
    """A comment may follow the cell at `last`."""
    for at in range(last, len(cells)):
        if "#" in cells[at][at == last :]:
            return [*cells[:at], cells[at].partition("#")[0].strip()]
    return cells


def stem_of(name: str) -> str:
    """Without its sign, bit, range or width."""
    name = marked[1] if (marked := SIGNED.fullmatch(name)) else name
    return re.sub(r" ?\[[0-9.:]+\]$|:[0-9]+$", "", name)


def open_sheet(stream: TextIO, start: Place, expected: Collection[str] = (), has_text: bool = False) -> Sheet:
    """The header is the line with the most expected names, or else the one under which values begin.

    With `has_text`, rows may look like headers, so it is the first line that is as full as the next.
    """
    top = list(islice(stream, _TOP_LINES))
    known = {stem_of(name).casefold() for name in expected}
    candidates = list(_candidates(top, start, known, has_text))
    if not candidates:
        raise CircuitError("the table is empty", start, "Write a header and rows.")
    _, index, delimiter, cells = max(candidates, key=lambda candidate: candidate[0])
    place = Place(start.file, (start.line or 1) + index)
    filled = [cell for cell in cells if cell.strip("|")]
    if all(map(is_bit, filled)) and len(set(filled)) < len(filled):
        raise CircuitError(
            "the table has no header", place, "Put the columns' names on a line above the rows."
        )
    divider = next((at for at, cell in enumerate(cells) if cell in ("|", "||")), None)
    if delimiter == SPACE:
        # Among several bars, only a double one divides.
        header = top[index].partition("#")[0].replace("│", "|").strip().strip("|")
        sides = header.split("||" if "||" in header else "|")
        divider = len(sides[0].replace("|", " ").split()) if len(sides) == 2 else None
    # An apostrophe keeps a spreadsheet from taking a name for a formula.
    names = [re.sub(r"^'(?=[-=+@'])|^\|\|?$", "", cell) for cell in cells]
    below = next((at for at in range(index + 1, len(top)) if top[at].strip()), index)
    ruler = top[below] if is_ruler(top[below]) else ""
    length = below + 1 if ruler else index + 1
    last = max(at for at, name in enumerate(names) if name)
    text = "".join(top[length:])
    rows = [_without_comment(row, last) for row in _sample_rows(top[length:], delimiter)]
    samples = [[row[at] for row in rows if at < len(row) and row[at].strip("|")] for at in range(len(names))]
    if divider is None:
        # Bars under an empty heading divide as one in the header does.
        bars = (
            at for at, name in enumerate(names) if not name and ["|"] in (row[at : at + 1] for row in rows)
        )
        divider = next(bars, None)
    encoded = any(NOTICE in line for line in top[:index])
    first_line = (start.line or 1) + length
    return Sheet(names, place, delimiter, divider, ruler, encoded, samples, text, first_line, stream)


def _sample_rows(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    # The sample may end inside a quoted cell.
    with suppress(CircuitError):
        rows += (cells for _, cells in split_rows("".join(lines), delimiter, Place()))
    return rows


def _candidates(
    top: Sequence[str], start: Place, known: set[str], has_text: bool
) -> Iterator[tuple[tuple[int, int], int, str, list[str]]]:
    """Each way to split each line, with its score, down to the first line that holds only values."""
    # Outside these files, a tab is more often alignment than a delimiter.
    delimiters = ",;\t " if (start.file or "").lower().endswith((".csv", ".tsv")) else ",; \t"
    filled = [index for index, line in enumerate(top) if not is_comment(line) and line.strip()]
    for rank, index in enumerate(filled):
        line, below = top[index], [top[at] for at in filled[rank + 1 : rank + 6]]
        ruler = below[0] if below and is_ruler(below[0]) else ""
        markdown = line.lstrip().startswith("|") or (line.count("|") > 1 and "|" in ruler)
        present = [each for each in delimiters if each in line.replace("|", " ").replace("│", " ")]
        for delimiter in [] if NOTICE in line else MARKDOWN if markdown else present or ",":
            for cells in _sample_rows([line], delimiter):
                row = next(iter(_sample_rows(below[bool(ruler) :], delimiter)), [])
                matches = len(known & {stem_of(decoded(cell)).casefold() for cell in cells})
                words = [cell for cell in cells if cell.strip("|")]
                is_row = all(map(looks_like_value, words))
                rise = _numerals(row) - _numerals(cells) + 2 * (len(row) == len(cells) > 1)
                if has_text:
                    # An index column has no name.
                    rise = len(row) == len(cells) and len(words) >= max(2, sum(map(bool, row)) - 1)
                yield (matches, -1 if is_row else rise), index, delimiter, cells
                if is_row and len(words) > 1:
                    return


def _numerals(cells: Sequence[str]) -> int:
    """How much these look like values. Digits count double, since `x` and `F` may also be names."""
    return sum(1 + cell[0].isdigit() for cell in cells if looks_like_value(cell))
