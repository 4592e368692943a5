"""Printing. Results go to stdout and everything else to stderr, in colour only on a terminal."""

import json
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import typer

from circuitnn.model.errors import CircuitWarning

EXIT_STATUS = {"proved": 0, "passed": 0, "failed": 1, "error": 2, "undecided": 3, "internal": 4}
_COLOURS = {
    "proved": "green",
    "passed": "cyan",
    "failed": "red",
    "error": "red",
    "undecided": "yellow",
    "warning": "yellow",
    "internal": "magenta",
}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_STYLE_CODES = re.compile("\x1b\\[[0-9;]*m")


class Styled(str):
    """Text whose escape codes are our own."""


def printable(text: str) -> str:
    """Escape control characters, so that a name in a file cannot send commands to the terminal."""
    return text if isinstance(text, Styled) else _CONTROLS.sub(lambda control: repr(control[0])[1:-1], text)


def one_line(text: str) -> str:
    return text if isinstance(text, Styled) else printable(text).replace("\n", "\\n")


def is_colourful(stream: TextIO) -> bool:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return wanted and stream.isatty()


def styled(text: str, style: str, stream: TextIO | None = None) -> str:
    """`style` is `bold`, `dim`, or a status, which has its colour."""
    if not is_colourful(stream or sys.stdout):
        return text
    bold, dim = (None, True) if style == "dim" else (True, None)
    return Styled(typer.style(printable(text), fg=_COLOURS.get(style), bold=bold, dim=dim))


def say(*parts: str) -> None:
    """One line of results. The parts are joined as they are."""
    print("".join(map(printable, parts)))


def note(*parts: str) -> None:
    """One line that is not a result."""
    if sys.stdout.isatty():
        sys.stdout.flush()
    try:
        print("".join(map(printable, parts)), file=sys.stderr)
    except OSError:
        # A failure of stderr cannot be reported, and must not change the exit status.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send all further output on this stream to the null device."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def printing_warnings() -> Iterator[None]:
    """Each CircuitWarning is printed once, though a command may build the same file twice."""
    printed: set[str] = set()
    show_other = warnings.showwarning

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if not isinstance(message, CircuitWarning):
            show_other(message, *details, **more)
        elif (text := f"{message.place}: {message}") not in printed:
            printed.add(text)
            complain("warning", text)

    with warnings.catch_warnings(action="always", category=CircuitWarning):
        warnings.showwarning = show
        yield


def complain(status: str, message: str) -> None:
    note(styled(f"{status}:", status, sys.stderr), " ", message)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_columns(rows: Iterable[Sequence[str]], indent: str = "") -> None:
    """Left-aligned columns. A cell may be `styled`."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    lengths = [[len(_STYLE_CODES.sub("", cell)) for cell in row] for row in cells]
    widths = [min(max(column), 60) for column in zip(*lengths, strict=True)]
    for row, row_lengths in zip(cells, lengths, strict=True):
        padded = (
            cell + " " * (width - length)
            for cell, length, width in zip(row, row_lengths, widths, strict=True)
        )
        print((indent + "  ".join(padded)).rstrip())


def print_table(titles: Iterable[str], rows: Iterable[Sequence[str]], style: str = "dim") -> None:
    print_columns([[styled(one_line(title), style) for title in titles], *rows], "  ")
