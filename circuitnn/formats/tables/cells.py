"""Dividing a table's text into cells. Nothing here knows what a cell means.

`split_rows` defines the dialects. `split_in_bulk` gives the same cells with no Python step for each
row, and declines any text that holds more than plain rows.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from circuitnn.model.errors import CircuitError, Place
from circuitnn.model.ports import Bits

type Offsets = NDArray[np.intp]

SPACE, MARKDOWN = " ", "|"
# A spreadsheet's errors, such as #N/A, and labels such as #1 are not comments.
_COMMENT = re.compile(r"\s*(#(?!N/A|NAME\?|(REF|VALUE|NUM|NULL|DIV/0|SPILL)!|[0-9]*[,;\t])|```)")
_COMMENT_LINE = re.compile(r"\n[ \t]*#(?![0-9]+[,;\t])")
_RULER = re.compile(r"[-~=+:|_─┼\s]*")


class Cells(NamedTuple):
    """Some rows, as offsets into UTF-8 text. `starts` and `ends` are shaped (rows, columns).

    `text` is shaped (1, bytes), unless all the lines have their cells in the same places. Then it is
    (lines, bytes), and one row of offsets serves for every line.
    """

    text: Bits
    starts: Offsets
    ends: Offsets
    lines: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Cells:
        cells = [cell.encode(errors="replace") for row in rows for cell in row]
        lengths = np.fromiter(map(len, cells), np.intp).reshape(len(rows), -1)
        ends = lengths.cumsum().reshape(lengths.shape)
        text = np.frombuffer(b"".join(cells) + b"\n", np.uint8)
        return cls(text[None], ends - lengths, ends, np.array(lines, np.int64))

    def columns(self, chosen: Sequence[int]) -> Cells:
        return self._replace(starts=self.starts.take(chosen, axis=1), ends=self.ends.take(chosen, axis=1))

    def are_plain(self) -> bool:
        """Whether each cell is filled, and none has a `#` or a doubled quote in it or beside it."""
        text = self.text[0]
        is_quote = text == ord('"')
        marks = np.flatnonzero((text[:-1] == ord("#")) | (is_quote[:-1] & is_quote[1:]))
        if (
            len(marks)
            and (marks.searchsorted(self.starts - 2) < marks.searchsorted(self.ends, "right")).any()
        ):
            return False
        return bool((self.starts < self.ends).all())

    def string(self, index: int) -> str:
        """Cells are counted along each row, and then down."""
        line, cell = divmod(index, self.starts.size)
        return self.text[line, self.starts.item(cell) : self.ends.item(cell)].tobytes().decode().strip()

    def lengths(self) -> Offsets:
        return np.tile((self.ends - self.starts).ravel(), len(self.text))

    def characters(self, index: int | Offsets) -> Bits:
        """That byte, or those bytes, of each cell. Past the end of a cell they mean nothing."""
        picked = self.text.take(np.add.outer(self.starts, index), axis=1, mode="clip")
        return picked.reshape(-1, *np.shape(index))

    def tails(self, size: int) -> Bits:
        """The last bytes up to the end of each cell, as (cells, size)."""
        padded = np.append(np.zeros(size, np.uint8), self.text)
        ends = np.add.outer(self.text.shape[1] * np.arange(len(self.text)), self.ends)
        return np.asarray(sliding_window_view(padded, size)[ends.ravel()])


def is_ruler(line: str) -> bool:
    return bool(_RULER.fullmatch(line))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def split_rows(text: str, delimiter: str, place: Place) -> Iterator[tuple[int, list[str]]]:
    """The line and cells of each row. Empty rows, comments and rulers are left out."""
    lines = text.split("\n")
    if delimiter in (SPACE, MARKDOWN):
        split = _spaced_cells if delimiter == SPACE else _markdown_cells
        rows = ((at, split(line)) for at, line in enumerate(lines, place.line or 1) if not _is_no_row(line))
    else:
        rows = (
            (at, [*map(str.strip, cells)]) for at, cells in csv_records(lines, delimiter, place, _is_no_row)
        )
    return (row for row in rows if any(cell.strip("|") for cell in row[1]))


def csv_records(
    lines: Iterable[str],
    delimiter: str,
    place: Place,
    is_skipped: Callable[[str], bool],
    strict: bool = False,
) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each record. No line is skipped within a quoted cell."""
    start = 0

    def kept() -> Iterator[str]:
        nonlocal start
        for number, line in enumerate(lines, place.line or 1):
            if start or not is_skipped(line):
                start = start or number
                yield line + "\n"
        if start:
            raise csv.Error

    try:
        for cells in csv.reader(kept(), delimiter=delimiter, skipinitialspace=True, strict=strict):
            yield start, cells
            start = 0
    except csv.Error:
        hint = 'Close it just before the next delimiter. Write a quote inside a quoted cell as "".'
        raise CircuitError(
            "a quote is opened and not closed properly", Place(place.file, start), hint
        ) from None


def _is_no_row(line: str) -> bool:
    # Dashes that stand apart are a row of don't-cares.
    return is_comment(line) or (is_ruler(line) and bool(re.search(r"[^-|\s]|^\s*--+\s*$", line)))


def _spaced_cells(line: str) -> list[str]:
    return re.findall(r"[^\s|│]+", re.sub("(?<=.)#.*", "", line))


def _markdown_cells(line: str) -> list[str]:
    if "|" not in line and not re.fullmatch(r"[-\d\s]+", line):
        return []
    parts = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
    return [_plain_markdown(part.strip()) for part in parts]


def _plain_markdown(cell: str) -> str:
    styled = re.fullmatch(r"(\*\*|\*|`)(?!\*+$)(.+)\1", cell)
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", styled[2] if styled else cell)


def split_in_bulk(text: str, delimiter: str, first_line: int, count: int) -> Cells | None:
    """The cells of text whose lines are each empty or a row of `count` cells.

    Only columns that `are_plain` hold what `split_rows` would give.
    """
    marks = '"#\\*`~=+:_─│\xa0' if delimiter in (SPACE, MARKDOWN) else ["```"]
    if any(mark in text for mark in marks) or ("#" in text and _COMMENT_LINE.search("\n" + text)):
        return None
    data = np.frombuffer(text.encode(), np.uint8)
    size = len(text[: text.index("\n") + 1].encode())
    # The commonest large table is all in binary, so its lines differ only in their 0s and 1s.
    grid = data[None]
    if len(data) % size == 0:
        masked = (data.reshape(-1, size) | (data[:size] | 1 == ord("1"))).ravel()
        if np.array_equal(masked[size:], masked[:-size]):
            grid, text = data.reshape(-1, size), text[: text.index("\n")]
    data = grid[0]
    breaks = np.flatnonzero(data == ord("\n"))
    filled = np.flatnonzero(np.diff(breaks, prepend=-1) > 1)
    starts, ends = _word_edges(data) if delimiter == SPACE else _cell_edges(data, delimiter, text)
    if not len(filled) or len(ends) % len(filled) or len(ends) < count * len(filled):
        return None
    starts, ends, breaks = starts.reshape(len(filled), -1), ends.reshape(len(filled), -1), breaks[filled]
    if (ends[:, -1] > breaks).any() or (ends[1:, 0] <= breaks[:-1]).any():
        return None
    if delimiter == MARKDOWN and (starts[:, 0] == ends[:, 0]).all():
        starts, ends = starts[:, 1:], ends[:, 1:]
    elif delimiter == MARKDOWN and (starts[:, 0] == ends[:, 0]).any():
        return None
    if starts.shape[1] < count or (starts[:, count:] < ends[:, count:]).any():
        return None
    return Cells(grid, starts, ends, first_line + (filled if len(grid) == 1 else np.arange(len(grid))))


def _is_blank(data: Bits) -> NDArray[np.bool_]:
    return np.asarray((data == ord(" ")) | (data == ord("\t")) | (data == ord("\n")))


def _word_edges(data: Bits) -> tuple[Offsets, Offsets]:
    edges = np.flatnonzero(np.diff(~_is_blank(data) & (data != ord("|")), prepend=False))
    return edges[::2], edges[1::2]


def _cell_edges(data: Bits, delimiter: str, text: str) -> tuple[Offsets, Offsets]:
    """Without the blanks and quotes around each cell."""
    is_newline, is_quote = data == ord("\n"), data == ord('"')
    is_end = (data == ord(delimiter)) | (is_newline & ~np.append(True, is_newline[:-1]))
    ends = np.flatnonzero(is_end & ~np.logical_xor.accumulate(is_quote) if '"' in text else is_end)
    starts = np.append(0, ends + 1)[:-1]
    is_padding = (_is_blank(data) | is_quote) & ~is_end
    for edges, step in ((starts, 1), (ends, -1)) if is_padding.any() else ():
        while (moves := is_padding.take(edges - (step < 0)) & (starts < ends)).any():
            edges += step * moves
    return starts, ends
