"""What the line-based netlist formats share: lines, words, and the errors that all of them give."""

from collections.abc import Iterable, Iterator
from itertools import batched
from typing import BinaryIO

from circuitnn.formats.files import decode
from circuitnn.model.deadline import in_time
from circuitnn.model.errors import CircuitError, Place, escape_unprintable

_LINES_PER_WRITE = 1 << 14


def clean_text(data: bytes, source: str | None) -> str:
    """The text with `\\n` after each line, whichever system saved it. An empty file is an error."""
    text = decode(data, source)
    if not text or text.isspace():
        raise CircuitError("the file is empty", Place(source), "Check that it was saved completely.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_lines(data: bytes, source: str | None) -> list[str]:
    return clean_text(data, source).split("\n")


def statements(lines: Iterable[str], first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each statement's line and words. `#` starts a comment, and a final backslash joins the next line."""
    held: list[str] = []
    start = 0
    for number, line in enumerate(in_time(lines), first_line):
        if "#" in line:
            line = line[: line.index("#")]
        if "\\" in line and line.rstrip().endswith("\\"):
            held += line.rstrip()[:-1].split()
            start = start or number
        elif held:
            yield start, held + line.split()
            held, start = [], 0
        elif words := line.split():
            yield number, words
            start = 0
    if held:
        yield start, held


def write_lines(stream: BinaryIO, lines: Iterable[str]) -> None:
    for batch in batched(lines, _LINES_PER_WRITE, strict=False):
        stream.write("\n".join([*batch, ""]).encode())


def excerpt(text: str) -> str:
    """A piece of a file, made short and printable for a message."""
    shown = escape_unprintable(text.strip()[:60])
    return f"'{shown}...'" if len(text.strip()) > 60 else f"'{shown}'"


def no_outputs_error(source: str | None, example: str) -> CircuitError:
    return CircuitError("the file declares no outputs", Place(source), f"Add a line such as: {example}")


def numbered_names(stem: str, count: int) -> list[str]:
    """Names for ports that have none. They are padded as ABC pads them, so that the two agree."""
    digits = len(str(max(count - 1, 0)))
    return [f"{stem}{index:0{digits}}" for index in range(count)]
