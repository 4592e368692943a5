"""Espresso's PLA: a row for each cube, with what it does to each output."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from circuitnn.formats.files import decode
from circuitnn.formats.netlists.escaping import NOTICE, decoded, encoder, needs_encoding, unescaped
from circuitnn.formats.netlists.text import excerpt, numbered_names, statements, text_lines, write_lines
from circuitnn.formats.registry import Context
from circuitnn.formats.tables.contradictions import check_consistent, contradiction
from circuitnn.model import limits
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, counted
from circuitnn.model.ports import Ports
from circuitnn.model.table import DONT_CARE, Table
from circuitnn.synthesis.covers import plane_circuit, table_circuit

_NO_MEANING = 3
# As in Espresso's reader, 3 is another spelling of 0, 4 of 1, and 2 of a dash.
_VALUES = bytes.maketrans(b"0314-2xX~", bytes([0, 0, 1, 1, *[DONT_CARE] * 4, _NO_MEANING]))
# Which sets the rows give: f is where an output is 1, r where it is 0, and d its don't-cares.
_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
# ABC reads only ASCII in names.
_FORBIDDEN = r"[^!-~]|[#|]|\\$"
_ROW_HINT = "A row has 0, 1 or - for each input, then 0, 1, - or ~ for each output."


@dataclass
class _Plane:
    """A file as it is read. `counts` and `names` are by directive, each with its line."""

    counts: dict[str, tuple[int, int]] = field(default_factory=dict)
    names: dict[str, tuple[list[str], int]] = field(default_factory=dict)
    kind: str = "fd"
    # Whether the first line is a title. Without sizes to follow, it would be a damaged row.
    titled: bool = False
    ended: bool = False
    pieces: list[tuple[int, list[str]]] = field(default_factory=list)


def read(data: bytes, context: Context) -> Circuit | Table:
    """Type fdr lists the don't-cares too, so an input in no row is not given. Only a table can say that."""
    rows, kind = read_rows(data, Context(context.path))
    if kind == "fdr":
        from circuitnn.prove.coverage import missing_rows

        if missing_rows(rows):
            return read_table(data, Context(context.path))
    return unescaped(replace(_circuit(rows, kind), name=context.stem), data)


def read_table(data: bytes, context: Context) -> Table:
    """The same function as `read` gives, as rows."""
    table, kind = read_rows(data, context)
    ones, open_cells = table.output_bits == 1, (table.output_bits == DONT_CARE) & ("d" in kind)
    if kind in ("fr", "fdr"):
        cells = np.hstack([table.input_bits, np.minimum(table.output_bits, DONT_CARE)])
        lines = table.lines
        if kind == "fr" and lines is not None:
            # Whatever this type does not list is a don't-care.
            cells, lines = np.pad(cells, ((0, 1), (0, 0)), constant_values=DONT_CARE), np.append(lines, 0)
        input_bits, output_bits = np.hsplit(cells, [table.inputs.width])
        table = replace(table, input_bits=input_bits, output_bits=output_bits, lines=lines)
        check_consistent(table)
    elif "f" in kind and not _overlap(table, ones, open_cells):
        table = replace(table, output_bits=(ones + DONT_CARE * open_cells).astype(np.uint8), unlisted="zero")
    else:
        from circuitnn.prove.tabulation import truth_table

        table = replace(truth_table(_circuit(table, kind)), source=context.source)
    if NOTICE in decode(data, context.source):
        inputs, outputs = (Ports(map(decoded, ports.names)) for ports in (table.inputs, table.outputs))
        table = replace(table, inputs=inputs, outputs=outputs)
    return table


def _overlap(table: Table, ones: NDArray[np.bool_], open_cells: NDArray[np.bool_]) -> bool:
    """Whether a row's 1 meets another's don't-care. In a PLA the don't-care wins, and in a table the 1."""
    marks = np.select([ones, open_cells], [1, 0], DONT_CARE).astype(np.uint8)
    return contradiction(replace(table, output_bits=marks)) is not None


def read_rows(data: bytes, context: Context) -> tuple[Table, str]:
    """The rows as they stand, and the type that says what they mean."""
    plane = _parsed(statements(text_lines(data, context.source)), context.source)
    input_count, output_count = (_width(plane, side, context.source) for side in (0, 1))
    rows = list(_rows(plane.pieces, input_count, output_count, context.source))
    expected, line = plane.counts.get(".p", (0, 0))
    if not plane.ended and (len(rows) < expected or not (rows or line)):
        cause = f"the file ends after {counted(len(rows), 'row')}" + (f" of {expected:,}" if line else "")
        raise CircuitError(cause, Place(context.source, line or None), "If it is complete, end it with .e")
    text = "".join([row for _, row in rows]).encode().translate(_VALUES)
    cells = np.frombuffer(text, np.uint8).reshape(len(rows), input_count + output_count)
    inputs = _ports(plane, ".ilb", numbered_names("x", input_count), (), context.source)
    outputs = _ports(plane, ".ob", numbered_names("z", output_count), inputs.names, context.source)
    if context.inputs and context.outputs and not plane.names:
        # Like a list of rows, a file with no names has the circuit's bits in order.
        fits = (context.inputs.width, context.outputs.width) == (input_count, output_count)
        if fits:
            inputs = inputs if {*context.inputs.names} == {*inputs.names} else context.inputs
            outputs = outputs if {*context.outputs.names} == {*outputs.names} else context.outputs
    lines = np.array([line for line, _ in rows], np.int64)
    table = Table(
        inputs, outputs, cells[:, :input_count], cells[:, input_count:], source=context.source, lines=lines
    )
    return table, plane.kind


def _parsed(lines: Iterable[tuple[int, list[str]]], source: str | None) -> _Plane:
    plane = _Plane()
    for index, (line, words) in enumerate(lines):
        if plane.ended:
            raise CircuitError(
                "there is more text after .e", Place(source, line), "Remove it, or move .e below it."
            )
        if words[0][0] == ".":
            _add_directive(plane, words, Place(source, line), line)
        elif index == 0 and re.search("[^-0-4xX~|]", "".join(words)):
            plane.titled = True
        else:
            plane.pieces.append((line, words))
    return plane


def _add_directive(plane: _Plane, words: list[str], place: Place, line: int) -> None:
    directive, *arguments = words
    argument = " ".join(arguments)
    if directive in plane.counts or directive in plane.names:
        raise CircuitError(f"{directive} is given twice", place, "Remove one of the two.")
    if directive in (".i", ".o", ".p") and re.fullmatch("[0-9]{1,18}", argument):
        plane.counts[directive] = int(argument), line
    elif directive in (".ilb", ".ob"):
        plane.names[directive] = arguments, line
    elif directive == ".type" and argument in _TYPES:
        plane.kind = argument
    elif directive in (".e", ".end") and not arguments:
        plane.ended = True
    elif directive in (".mv", ".kiss", ".symbolic", ".symbolic-output", ".label"):
        cause = f"{directive} belongs to multiple-valued logic and state machines, which are not supported"
        raise CircuitError(cause, place, "Encode the values in bits.")
    elif directive == ".phase" and "0" in argument:
        cause = ".phase leaves it unclear whether the rows give some outputs or their complements"
        raise CircuitError(cause, place, "Remove the line to read the rows as they stand.")
    elif directive not in (".phase", ".model", ".pair"):
        hint = f"Directives are .i N, .o N, .p N, .ilb NAMES, .ob NAMES, .type {'|'.join(_TYPES)} and .e"
        raise CircuitError(f"cannot understand {excerpt(' '.join(words))}", place, hint)


def _width(plane: _Plane, side: int, source: str | None) -> int:
    """The number of inputs (side 0) or outputs (side 1): as declared, or as the names or first row show."""
    count, names = (".i", ".o")[side], (".ilb", ".ob")[side]
    if count in plane.counts:
        width, line = plane.counts[count]
    elif names in plane.names:
        width, line = len(plane.names[names][0]), plane.names[names][1]
    elif plane.pieces and not plane.titled and len(plane.pieces[0][1]) == 2:
        width, line = len(plane.pieces[0][1][side]), plane.pieces[0][0]
    else:
        role = ("inputs", "outputs")[side]
        raise CircuitError(
            f"the file does not say how many {role} it has", Place(source), f"Add a line: {count} N"
        )
    limits.check_bus_width(width, Place(source, line))
    return width


def _rows(
    pieces: Iterable[tuple[int, list[str]]], inputs: int, outputs: int, source: str | None
) -> Iterator[tuple[int, str]]:
    """A row may be wrapped over lines, but ends where a line does."""
    shape = re.compile(f"[-012xX]{{{inputs}}}[-0-4xX~]{{{outputs}}}")
    row, start = "", 0
    for line, words in [*pieces, (0, [])]:
        start = start if row else line
        row += "".join(words).replace("|", "")
        if row and (len(row) >= inputs + outputs or not words):
            if not shape.fullmatch(row):
                ports = f"{counted(inputs, 'input')} and {counted(outputs, 'output')}"
                raise CircuitError(
                    f"{excerpt(row)} is not a row for {ports}", Place(source, start), _ROW_HINT
                )
            yield start, row
            row = ""


def _ports(
    plane: _Plane, directive: str, defaults: list[str], taken: Iterable[str], source: str | None
) -> Ports:
    """Ports past the last name keep their default."""
    names, line = plane.names.get(directive, ([], 0))
    if len(names) > len(defaults):
        cause = f"{directive} has {counted(len(names), 'name')} for {counted(len(defaults), 'column')}"
        raise CircuitError(cause, Place(source, line), "Give one name for each column.")
    namer = CircuitBuilder(source)
    namer.reserve(taken)
    for name in names:
        namer.add_input(name, line)
    for default in defaults[len(names) :]:
        namer.add_input(namer.fresh_name(default))
    return Ports(namer.lines)


def _circuit(table: Table, kind: str) -> Circuit:
    ones, zeros, open_cells = (table.output_bits == value for value in (1, 0, DONT_CARE))
    if kind in ("fr", "fdr"):
        table = replace(table, output_bits=np.minimum(table.output_bits, DONT_CARE))
        check_consistent(table)
        return table_circuit(table)
    if "f" in kind:
        circuit = table_circuit(replace(table, output_bits=ones.view(np.uint8), unlisted="zero"))
    else:
        circuit = plane_circuit(table, None, zeros)
    # As in Espresso, a don't-care outranks a row that gives a value.
    return replace(
        circuit, dont_care=plane_circuit(table, open_cells) if "d" in kind and open_cells.any() else None
    )


def write(thing: Circuit | Table, stream: BinaryIO, context: Context) -> None:
    """A table is one that leaves rows out. It keeps its own rows, as type fdr."""
    limits.check_bus_width(max(thing.inputs.width, thing.outputs.width), Place(context.source))
    names = [thing.inputs.names, thing.outputs.names]
    if needs_encoding(names[0] + names[1], _FORBIDDEN):
        write_lines(stream, [f"# {NOTICE}"])
        names = [tuple(map(encoder(_FORBIDDEN), side)) for side in names]
    if isinstance(thing, Table):
        cells = np.frombuffer(b"01-", np.uint8)
        pairs = zip(cells[thing.input_bits], cells[thing.output_bits], strict=True)
        kind, rows = "fdr", [f"{cube.tobytes().decode()} {marks.tobytes().decode()}" for cube, marks in pairs]
    else:
        kind, rows = "fd", _product_rows(thing, context)
    write_lines(stream, [f".i {thing.inputs.width}", f".o {thing.outputs.width}"])
    write_lines(stream, [" ".join([".ilb", *names[0]]), " ".join([".ob", *names[1]])])
    write_lines(stream, [f".type {kind}", f".p {len(rows)}", *rows, ".e"])


def _product_rows(circuit: Circuit, context: Context) -> list[str]:
    from circuitnn.synthesis.two_level import products

    inputs, outputs = circuit.inputs, circuit.outputs
    planes = [("1", products(circuit)), ("-", products(circuit.dont_care) if circuit.dont_care else [])]
    size = sum(len(cover) for _, covers in planes for cover in covers) * (inputs.width + outputs.width)
    if size > limits.DENSE_BYTES:
        cause = f"the rows would pass the limit of {limits.DENSE_BYTES:,} bytes"
        raise CircuitError(cause, Place(context.source), "Write .blif instead.")
    rows: dict[tuple[bytes, str], bytearray] = {}
    for mark, covers in planes:
        for position, cover in enumerate(covers):
            for product in cover:
                pattern = bytearray(b"-" * inputs.width)
                for column, value in product:
                    pattern[column] = ord("0") + value
                rows.setdefault((bytes(pattern), mark), bytearray(b"0" * outputs.width))[position] = ord(mark)
    return [f"{pattern.decode()} {marks.decode()}" for (pattern, _), marks in rows.items()]
