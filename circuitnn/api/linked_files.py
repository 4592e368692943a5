"""The file that a link in a design names, and the table in it."""

from collections.abc import Callable
from pathlib import Path

from circuitnn.api.reading import read_file
from circuitnn.formats.access import announce_read
from circuitnn.formats.files import read_bytes
from circuitnn.formats.registry import PLA, Context, format_of
from circuitnn.language.design import Design, Link
from circuitnn.model.errors import CircuitError, did_you_mean
from circuitnn.model.table import Table


def linked_path(design: Design, link: Link) -> Path:
    path = design.path_of(link)
    try:
        announce_read(path)
        format_of(path)
        if path.is_file():
            return path
        hint = did_you_mean(path.name, (entry.name for entry in path.parent.glob("*")))
    except CircuitError as error:
        raise error.moved(design.place(link.line)) from None
    except OSError:
        hint = ""
    hint = hint or "A path is relative to the file that names it."
    raise CircuitError(f"there is no file '{link.target}'", design.place(link.line), hint)


def sequence_of(design: Design) -> Table | None:
    sequence = table_of(design, design.sequence, is_sequence=True)
    if sequence is None:
        return None
    for name in sequence.ignored_columns:
        if design.state.find(name):
            hint = "List it under 'outputs' too, or remove the column."
            raise CircuitError(
                f"a sequence checks only outputs, and '{name}' is state", sequence.place(0), hint
            )
    return sequence


def linked_table(design: Design, link: Link, is_sequence: bool = False) -> Table:
    """Its columns are read by the design's ports."""
    path = linked_path(design, link)
    context = Context(path, inputs=design.inputs, outputs=design.outputs, is_sequence=is_sequence)
    if format_of(path) is PLA and not is_sequence:
        from circuitnn.formats.netlists import pla

        return pla.read_table(read_bytes(path), context)
    table = format_of(path).holds == "table" and read_file(path, context)
    if not isinstance(table, Table):
        hint = "Name another circuit under 'reference'."
        raise CircuitError(f"'{path.name}' is not a table", design.place(link.line), hint)
    return table


def table_of(
    design: Design, table: Callable[[], Table] | Link | None, is_sequence: bool = False
) -> Table | None:
    if isinstance(table, Link):
        return linked_table(design, table, is_sequence)
    return table() if table else None
