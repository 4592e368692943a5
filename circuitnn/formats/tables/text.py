"""Rows of bits as text, with no Python loop over the rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from circuitnn.formats.netlists.escaping import NOTICE, encoder, needs_encoding
from circuitnn.formats.tables.radix import decimal_text
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits, Port, Ports
from circuitnn.model.table import DONT_CARE, Table

# Rows are turned into text this many bits at a time, which fits the cache.
_BLOCK_BITS = 1 << 19
# Names that a reader would take for something else: a comment, a divider, a range or a bit.
_MISREAD = r"^[\s#]|\s$|^\|(?=\|?$)|(?<=[0-9])[:.](?=\.?[0-9]+\]$)|:(?=[0-9]+$)"
_LISTABLE_INPUTS = 24


class Style(NamedTuple):
    separator: str
    divider: str
    # What a name cannot hold, beyond what any style forbids.
    forbidden: str
    dont_care: str = "-"
    # Between the two ends of a bus's range.
    through: str = ":"
    comment: str = "# {}"
    aligned: bool = True
    ruler: str = ""
    binary: bool = False


BLOCK = Style(" ", "|", r"""[\s#|│,;"]|^'""")
_CSV = Style(",", "|", "", dont_care="x", aligned=False)
STYLES = {
    ".csv": _CSV,
    ".tsv": _CSV._replace(separator="\t"),
    ".md": Style(" | ", "", "^'", comment="<!-- {} -->\n", ruler="-"),
    ".txt": BLOCK._replace(through="..", ruler="~", binary=True),
}


def csv_header(inputs: Ports, outputs: Ports) -> bytes:
    return _delimited([port.name for port in [*inputs, *outputs]], ",").encode(errors="replace")


def csv_rows(inputs: Ports, outputs: Ports, input_bits: Bits, output_bits: Bits) -> bytes:
    """A bus is one unsigned decimal column."""
    return b"".join(_delimited_rows([(inputs, input_bits), (outputs, output_bits)], _CSV, divider=None))


def _delimited(names: Sequence[str], separator: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula."""
    guarded = [f"'{name}" if re.match(r"[-=+@'\t\r]", name) else name for name in names]
    # Quotes also keep other delimiters in a name from splitting it.
    quoted = (
        '"' + name.replace('"', '""') + '"' if re.search(r'[,;"\s]', name) else name for name in guarded
    )
    return separator.join(quoted) + "\n"


def table_chunks(table: Table, style: Style) -> Iterator[bytes]:
    """A file that says all there is to know of the table: widths, and which columns are outputs."""
    if not table.inputs.width + table.outputs.width:
        raise CircuitError("there are no ports to make a table of", hint="Write a netlist instead.")
    if table.unlisted == "zero" and style.aligned:
        table = _completed(table)
    sides = [(table.inputs, table.input_bits), (table.outputs, table.output_bits)]
    stems = [port.name for ports, _ in sides for port in ports]
    forbidden = "|".join(filter(None, [_MISREAD, style.forbidden]))
    encode: Callable[[str], str] = str
    if needs_encoding(stems, forbidden):
        encode = encoder(forbidden)
        yield (style.comment.format(NOTICE) + "\n").encode()
    headers = [[_heading(ports, port, encode, style) for port in ports] for ports, _ in sides]
    divider = None if not table.outputs.width else "" if table.unlisted == "zero" else style.divider
    names = [*headers[0], *([] if divider is None else [divider]), *headers[1]]
    if style.aligned:
        yield from _aligned_lines(sides, names, divider, style)
    else:
        yield _delimited(names, style.separator).encode()
        yield from _delimited_rows(sides, style, divider)


def _heading(ports: Ports, port: Port, encode: Callable[[str], str], style: Style) -> str:
    name = encode(port.name)
    if port.width > 1:
        name += f"[{port.width - 1}{style.through}0]"
    elif ports.names[port.positions[0]] != port.name:
        name += "[0]"
    is_markdown = "|" in style.separator
    return re.sub(r"[\\|*`<>&~$!(]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", name) if is_markdown else name


def _blocks(sides: Sequence[tuple[Ports, Bits]]) -> Iterator[slice]:
    step = max(64, _BLOCK_BITS // max(1, sum(ports.width for ports, _ in sides)))
    return (slice(start, start + step) for start in range(0, len(sides[0][1]), step))


def _cells(bits: Bits, ports: Sequence[Port], style: Style) -> Bits:
    """Ports of one width, as (rows, ports, characters). Short numbers have NUL bytes in front."""
    positions = [position for port in ports for position in port.positions]
    run = range(positions[0], positions[0] + len(positions))
    values = bits[:, run.start : run.stop] if positions == list(run) else bits.take(positions, axis=1)
    width = ports[0].width
    has_open = values.max() == DONT_CARE
    if width > 1 and not style.binary and not has_open:
        return decimal_text(values.reshape(-1, width)).reshape(len(bits), len(ports), -1)
    text = values + np.uint8(ord("0"))
    if has_open:
        text[values == DONT_CARE] = ord(style.dont_care if width == 1 else "-")
    text = text.reshape(len(bits), len(ports), width)[:, :, ::-1]
    if width == 1 or style.aligned:
        return text
    # A spreadsheet would drop leading zeros, and take a leading dash for a formula.
    return np.concatenate(
        [np.broadcast_to(np.frombuffer(b"0b", np.uint8), (*text.shape[:2], 2)), text], axis=2
    )


def _delimited_rows(
    sides: Sequence[tuple[Ports, Bits]], style: Style, divider: str | None
) -> Iterator[bytes]:
    runs = [[list(run) for _, run in groupby(ports, lambda port: port.width)] for ports, _ in sides]
    for rows in _blocks(sides):
        inputs, outputs = (
            [_cells(bits[rows], run, style) for run in side]
            for (_, bits), side in zip(sides, runs, strict=True)
        )
        count = len(sides[0][1][rows])
        between = [] if divider is None else [_repeated(divider, count)[:, None]]
        parts = [*inputs, *between, *outputs]
        sizes = [part.shape[1] * (part.shape[2] + 1) for part in parts]
        text = np.full((count, max(1, sum(sizes))), ord(style.separator), np.uint8)
        for part, size, end in zip(parts, sizes, np.cumsum(sizes), strict=True):
            text[:, end - size : end].reshape(count, part.shape[1], -1)[:, :, :-1] = part
        text[:, -1] = ord("\n")
        has_numbers = any(part.shape[2] > 1 for part in parts)
        yield text.tobytes().translate(None, b"\0") if has_numbers else text.tobytes()


def _repeated(text: str, count: int) -> Bits:
    return np.broadcast_to(np.frombuffer(text.encode(), np.uint8), (count, len(text)))


def _aligned_lines(
    sides: Sequence[tuple[Ports, Bits]], names: list[str], divider: str | None, style: Style
) -> Iterator[bytes]:
    columns: list[tuple[Bits, Port] | None] = [(bits, port) for ports, bits in sides for port in ports]
    if divider is not None:
        columns.insert(len(sides[0][0].by_name), None)
    sizes = [
        max(len(name), _cell_size(*column, style) if column else 1)
        for name, column in zip(names, columns, strict=True)
    ]
    left, right = ("| ", " |") if "|" in style.separator else ("", "")
    header = left + style.separator.join(map(str.rjust, names, sizes)) + right
    yield f"{header}\n".encode()
    if style.ruler:
        dashes = "|".join(["", *(style.ruler * (size + 1) + ":" for size in sizes), ""])
        yield f"{dashes if left else style.ruler * len(header)}\n".encode()
    for rows in _blocks(sides):
        count = len(sides[0][1][rows])
        parts = []
        for index, (column, size) in enumerate(zip(columns, sizes, strict=True)):
            cell = (
                _cells(column[0][rows], [column[1]], style)[:, 0]
                if column
                else _repeated(divider or "", count)
            )
            parts += [
                _repeated((style.separator if index else left) + " " * (size - cell.shape[1]), count),
                cell,
            ]
        yield np.hstack([*parts, _repeated(right + "\n", count)]).tobytes().replace(b"\0", b" ")


def _cell_size(bits: Bits, port: Port, style: Style) -> int:
    """The most characters that a cell of this column takes."""
    return int(_cells(bits.max(axis=0, keepdims=True, initial=0), [port], style).shape[2])


def _completed(table: Table) -> Table:
    """A row for every input, for the styles that cannot say that what is left out is 0."""
    width = table.inputs.width
    if width > _LISTABLE_INPUTS:
        cause = f"this table leaves out its zeros, and {width} inputs are too many to list them"
        raise CircuitError(cause, table.place(), "Write .csv or .pla instead.")
    # A 1 outranks a don't-care, which outranks a 0.
    ranks = np.array([0, 2, 1], np.uint8)
    highest = np.zeros((2,) * width + (table.outputs.width,), np.uint8)
    order = [position for port in table.inputs for position in reversed(port.positions)]
    for cube, outputs in zip(table.input_bits[:, order].tolist(), ranks[table.output_bits], strict=True):
        covered = highest[tuple([slice(None) if bit == DONT_CARE else bit for bit in cube])]
        np.maximum(covered, outputs, out=covered)
    output_bits = ranks[highest.reshape(1 << width, -1)]
    return Table(table.inputs, table.outputs, table.inputs.counting_rows(), output_bits)
