"""Truth tables and test vectors: CSV, TSV, Markdown, spaced text, and the files of Logisim and Digital."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np

from circuitnn.formats.access import announce_read
from circuitnn.formats.files import decode, read_bytes
from circuitnn.formats.registry import Context
from circuitnn.formats.tables import text as table_text
from circuitnn.formats.tables.contradictions import check_consistent
from circuitnn.formats.tables.header import find_heading
from circuitnn.formats.tables.layout import Column, Layout, layout_of
from circuitnn.formats.tables.rows import Rows, read_block, read_cells
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, Place, counted, listing
from circuitnn.model.ports import Ports
from circuitnn.model.table import Table

# The header is looked for in this many lines.
_TOP_LINES = 250
_BLOCK_CHARACTERS = 1 << 18
_BLOCK_BITS = 1 << 25


def read(data: bytes, context: Context) -> Table:
    return parse_text(decode(data, context.source), context)


def parse_text(text: str, context: Context, first_line: int = 1) -> Table:
    """A table whose text begins on this line of the context's file."""
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    layout, blocks = _open(stream, context, first_line)
    if context.outputs and context.outputs.width and not layout.outputs.width:
        unmatched = f" These columns match no port: {listing(layout.ignored)}." if layout.ignored else ""
        hint = f"Columns match ports by name. The outputs are {context.outputs}.{unmatched}"
        raise CircuitError("the table has no column for any output", Place(context.source, first_line), hint)
    return _whole_table(layout, blocks, Place(context.source, first_line))


def from_rows(rows: Sequence[Sequence[str]], lines: Sequence[int], context: Context) -> Table:
    """Each row has a cell for each port of the context, or for each bit: inputs, then outputs."""
    inputs, outputs = context.inputs or Ports(()), context.outputs or Ports(())
    sides = ((inputs, 0), (outputs, inputs.width))
    ports = [(port.name, [at + offset for at in port.positions]) for side, offset in sides for port in side]
    if rows and len(rows[0]) == inputs.width + outputs.width != len(ports):
        ports = [(name, [at]) for at, name in enumerate(inputs.names + outputs.names)]
    for row, line in zip(rows, lines, strict=True):
        if len(row) != len(ports) or not ports:
            cause = f"this row has {counted(len(row), 'value')}, but needs {len(ports):,}"
            hint = f"Give the inputs and then the outputs: {listing(name for name, _ in ports)}."
            raise CircuitError(cause, Place(context.source, line or None), hint)
    columns = [Column(cell, name, tuple(positions)) for cell, (name, positions) in enumerate(ports)]
    layout = Layout(inputs, outputs, columns, len(columns))
    _check_size(len(rows), layout, Place(context.source))
    block = read_cells(zip(lines, rows, strict=True), layout, context.source)
    return _whole_table(layout, [block], Place(context.source))


def read_chunks(path: Path, context: Context) -> Iterator[Table]:
    """The rows of a file of any size, some thousands at a time. They are not checked against each other."""
    context = replace(context, path=path)
    announce_read(path)
    try:
        with path.open("rb") as stream:
            encoding = json.detect_encoding(stream.peek(4)[:4])
            layout, blocks = _open(io.TextIOWrapper(stream, encoding), context, 1)
            for rows in _some_rows(blocks, Place(context.source)):
                yield _table(layout, rows, context.source)
    except (OSError, ValueError):
        # These two put the same fault into words.
        decode(read_bytes(path), context.source)
        raise


def block_text(table: Table) -> str:
    """The table as aligned text, which `parse_text` reads back."""
    return b"".join(table_text.table_chunks(table, table_text.BLOCK)).decode()


def write(table: Table, stream: BinaryIO, context: Context) -> None:
    stream.writelines(table_text.table_chunks(table, table_text.STYLES[context.suffix]))


def _open(stream: TextIO, context: Context, first_line: int) -> tuple[Layout, Iterator[Rows]]:
    top = list(islice(stream, _TOP_LINES))
    heading = find_heading([line.removesuffix("\n") for line in top], first_line, context)
    layout = layout_of(heading, context)
    if not layout.columns:
        raise CircuitError("no column holds a port", Place(context.source, heading.line), "Name the columns.")
    return layout, _blocks(
        "".join(top[heading.length :]), stream, first_line + heading.length, layout, context
    )


def _blocks(text: str, stream: TextIO, line: int, layout: Layout, context: Context) -> Iterator[Rows]:
    """`text` has been read already, and begins on this line."""
    # A cell of two characters may stand for thousands of bits.
    size = min(_BLOCK_CHARACTERS, _BLOCK_BITS * len(layout.columns) // layout.width)
    while text := text + stream.read(size) + stream.readline():
        # A quoted cell may hold line breaks.
        is_open = '"' in text and text.count('"') % 2
        for more in islice(stream, _TOP_LINES if is_open else 0):
            text += more
            if more.count('"') % 2:
                break
        yield read_block(text if text.endswith("\n") else text + "\n", line, layout, context.source)
        line += text.count("\n")
        text = ""


def _some_rows(blocks: Iterable[Rows], place: Place) -> Iterator[Rows]:
    """The blocks that hold rows, of which there must be one."""
    found = False
    for rows in blocks:
        if len(rows.bits):
            found = True
            yield rows
    if not found:
        raise CircuitError("the table has no rows", place, "Write a row of values under the header.")


def _whole_table(layout: Layout, blocks: Iterable[Rows], place: Place) -> Table:
    kept, count = [], 0
    for rows in _some_rows(blocks, place):
        kept.append(rows)
        _check_size(count := count + len(rows.bits), layout, place)
    rows = Rows(np.vstack([rows.bits for rows in kept]), np.concatenate([rows.lines for rows in kept]))
    table = _table(layout, rows, place.file)
    check_consistent(table)
    return table


def _check_size(rows: int, layout: Layout, place: Place) -> None:
    if rows * layout.width > limits.DENSE_BYTES:
        cause = f"this table holds more than the limit of {limits.DENSE_BYTES:,} bits"
        raise CircuitError(cause, place, "Split it. Vectors for circuitnn run may be of any size.")


def _table(layout: Layout, rows: Rows, source: str | None) -> Table:
    input_bits, output_bits = np.hsplit(rows.bits, [layout.inputs.width])
    return Table(
        layout.inputs,
        layout.outputs,
        input_bits,
        output_bits,
        layout.unlisted,
        layout.ignored,
        source,
        rows.lines,
        layout.unchecked,
    )
