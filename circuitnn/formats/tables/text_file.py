"""Truth tables and test vectors: CSV, Markdown, spaced text, workbooks, and the files of other tools."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np

from circuitnn.formats.access import announce_read
from circuitnn.formats.files import decode, read_bytes
from circuitnn.formats.registry import Context
from circuitnn.formats.tables.cells import Cells
from circuitnn.formats.tables.class_labels import label_bits
from circuitnn.formats.tables.columns import Column, ColumnLayout, layout_of
from circuitnn.formats.tables.contradictions import check_consistent
from circuitnn.formats.tables.sheet import BLOCK_CHARACTERS, open_sheet
from circuitnn.formats.tables.values import BadCell, Notation, column_bits
from circuitnn.formats.tables.workbook import workbook_text, write_workbook
from circuitnn.formats.tables.writing import BLOCK, STYLES, table_chunks
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, Place, counted, errors_at, listing
from circuitnn.model.ports import Ports
from circuitnn.model.table import DONT_CARE, Table

_BLOCK_BITS = 1 << 25


def read(data: bytes, context: Context) -> Table:
    if context.suffix == ".xlsx":
        return parse_text(workbook_text(data, context.source, _expected_names(context)), context)
    return parse_text(decode(data, context.source), context)


def parse_text(text: str, context: Context, first_line: int = 1) -> Table:
    """A table whose text begins on this line of the context's file."""
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    layout, blocks = _open(stream, context, first_line)
    if context.outputs and context.outputs.width and context.match == "name" and not layout.outputs:
        ignored = layout.table.ignored_columns
        unmatched = f" These columns match no port: {listing(ignored)}." if ignored else ""
        hint = f"Columns match ports by name. The outputs are {context.outputs}.{unmatched}"
        raise CircuitError("the table has no column for any output", Place(context.source, first_line), hint)
    return _joined(_tables(layout, blocks, Place(context.source, first_line)), context)


def from_rows(rows: Sequence[Sequence[str]], lines: Sequence[int], context: Context) -> Table:
    """Each row has a cell for each port of the context, or for each bit: inputs, then outputs."""
    sides = context.inputs or Ports(()), context.outputs or Ports(())
    by_bit = bool(rows) and len(rows[0]) == sides[0].width + sides[1].width
    inputs, outputs = (
        [Column(0, name, [name]) for name in side.names]
        if by_bit
        else [Column(0, port.name, [side.names[at] for at in port.positions]) for port in side]
        for side in sides
    )
    for row, line in zip(rows, lines, strict=True):
        if len(row) != len(inputs + outputs) or not row:
            cause = f"this row has {counted(len(row), 'value')}, but needs {len(inputs + outputs):,}"
            hint = f"Give the inputs and then the outputs: {listing(each.name for each in inputs + outputs)}."
            raise CircuitError(cause, Place(context.source, line or None), hint)
    _check_size(len(rows) * (sides[0].width + sides[1].width), Place(context.source))
    blocks = [Cells.of(rows, lines)] if rows else []
    return _joined(_tables(ColumnLayout.of(inputs, outputs, context), blocks, Place(context.source)), context)


def read_chunks(path: Path, context: Context) -> Iterator[Table]:
    """The rows of a file of any size, some thousands at a time. They are not checked against each other."""
    context = replace(context, path=path)
    if context.suffix == ".xlsx":
        rows = io.StringIO(workbook_text(read_bytes(path), context.source, _expected_names(context)))
        yield from _tables(*_open(rows, context, 1), Place(context.source))
        return
    announce_read(path)
    try:
        with path.open("rb") as stream:
            text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]))
            yield from _tables(*_open(text, context, 1), Place(context.source))
    except OSError, ValueError:
        # These two put the same fault into words.
        decode(read_bytes(path), context.source)
        raise


def block_text(table: Table) -> str:
    """The table as aligned text, which `parse_text` reads back.

    Columns that may be ports stay, without their values, so that the table proves no more than it did.
    """
    if lost := [name for name in table.unchecked_columns if name not in table.outputs.position]:
        output_bits = np.pad(table.output_bits, ((0, 0), (0, len(lost))), constant_values=DONT_CARE)
        table = replace(
            table,
            outputs=Ports([*table.outputs.names, *lost], signed=table.outputs.signed),
            output_bits=output_bits,
        )
    return b"".join(table_chunks(table, BLOCK)).decode()


def write(table: Table, stream: BinaryIO, context: Context) -> None:
    chunks = table_chunks(table, STYLES[context.suffix])
    if context.suffix == ".xlsx":
        write_workbook(chunks, stream)
    else:
        stream.writelines(chunks)


def _expected_names(context: Context) -> list[str]:
    ports = [name for side in (context.inputs, context.outputs) if side for name in side.by_name]
    return [*ports, *context.output_names]


def _open(stream: TextIO, context: Context, first_line: int) -> tuple[ColumnLayout, Iterator[Cells]]:
    sheet = open_sheet(stream, Place(context.source, first_line), _expected_names(context))
    with errors_at(sheet.place):
        layout = layout_of(sheet, context)
    columns = layout.inputs + layout.outputs
    # A cell of two characters may stand for thousands of bits.
    size = _BLOCK_BITS * len(columns) // sum(len(column.bits) for column in columns)
    return layout, sheet.blocks([column.cell for column in columns], min(size, BLOCK_CHARACTERS))


def _tables(layout: ColumnLayout, blocks: Iterable[Cells], place: Place) -> Iterator[Table]:
    """Each block has the layout's inputs, and then its outputs. Columns of one kind are read together."""
    columns, inputs, outputs = layout.inputs + layout.outputs, layout.table.inputs, layout.table.outputs
    positions = [[inputs.position[bit] for bit in column.bits] for column in layout.inputs]
    positions += [[inputs.width + outputs.position[bit] for bit in column.bits] for column in layout.outputs]
    kinds: dict[tuple[int, Notation, tuple[str, ...]], list[int]] = {}
    for index, column in enumerate(columns):
        labels = outputs.labels.get(column.name, ())
        kinds.setdefault((len(column.bits), column.notation, labels), []).append(index)
    order = np.argsort([at for kind in kinds.values() for index in kind for at in positions[index]])
    cells = None
    for cells in blocks:
        parts = []
        for (width, notation, labels), kind in kinds.items():
            try:
                chosen = cells.columns(kind)
                bits = label_bits(chosen, width, labels) if labels else column_bits(chosen, width, notation)
                parts.append(bits.reshape(len(cells.lines), -1))
            except BadCell as bad:
                row, index = divmod(bad.index, len(kind))
                name, hint = columns[kind[index]].name, bad.error.hint
                if width == 1 and not labels and not columns[kind[index]].sized:
                    hint += f" For a bus, give the width in the header, as in {name}[3:0]."
                place = Place(place.file, int(cells.lines[row]) or None)
                raise CircuitError(f"column '{name}': {bad.error.cause}", place, hint) from None
        bits = np.hstack(parts) if len(parts) > 1 else parts[0]
        bits = bits.take(order, axis=1) if (order[1:] < order[:-1]).any() else bits
        input_bits, output_bits = np.hsplit(bits, [inputs.width])
        yield replace(layout.table, input_bits=input_bits, output_bits=output_bits, lines=cells.lines)
    if cells is None:
        raise CircuitError("the table has no rows", place, "Write a row of values under the header.")


def _joined(tables: Iterable[Table], context: Context) -> Table:
    parts, size = [], 0
    for part in tables:
        parts.append(part)
        _check_size(size := size + part.input_bits.size + part.output_bits.size, part.place())
    table = replace(
        parts[0],
        input_bits=np.vstack([part.input_bits for part in parts]),
        output_bits=np.vstack([part.output_bits for part in parts]),
        lines=np.concatenate([part.lines for part in parts if part.lines is not None]),
    )
    if not context.is_sequence:
        check_consistent(table)
    elif (unknown := (table.input_bits == DONT_CARE).any(axis=1)).any():
        hint = "A sequence is one run, so give each input a value. Outputs may be don't-cares."
        raise CircuitError("this cycle has a don't-care input", table.place(int(unknown.argmax())), hint)
    return table


def _check_size(bits: int, place: Place) -> None:
    if bits > limits.DENSE_BYTES:
        cause = f"this table holds more than the limit of {limits.DENSE_BYTES:,} bits"
        raise CircuitError(cause, place, "Split it. Vectors for circuitnn run may be of any size.")
