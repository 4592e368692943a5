"""Which columns of a sheet hold which ports' bits, from its header and the ports of the circuit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from circuitnn.formats.netlists.escaping import decoded
from circuitnn.formats.registry import Context
from circuitnn.formats.tables.cells import MARKDOWN, SPACE
from circuitnn.formats.tables.remarks import holds_remarks, names_remarks, numbers_rows
from circuitnn.formats.tables.sheet import SIGNED, Sheet, stem_of
from circuitnn.formats.tables.values import Notation, is_bit
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, did_you_mean, listing
from circuitnn.model.ports import Ports, bit_names, split_index
from circuitnn.model.table import Table

_RANGE = re.compile(r"(.+?) ?\[([0-9]{1,9})(?:\.\.|:)([0-9]{1,9})\]")
_LOGISIM_BIT = re.compile(r"(.+):(0|[1-9][0-9]{0,8})")
_CUBE = re.compile("(?!0x[01]+$)(?=.*x)(?=.*[01])[-01x]+", re.IGNORECASE)


class Column(NamedTuple):
    """`bits` are flat names, low first."""

    cell: int
    name: str
    bits: list[str]
    notation: Notation = "plain"
    # Whether the header gave the width.
    sized: bool = False
    # A classifier's labels, if the column stands for such a port under another name.
    labels: tuple[str, ...] = ()


class ColumnLayout(NamedTuple):
    """The columns of each side, and a table with no rows that has all the rest."""

    inputs: list[Column]
    outputs: list[Column]
    table: Table

    @classmethod
    def of(cls, inputs: list[Column], outputs: list[Column], context: Context) -> ColumnLayout:
        """Bits stand in the circuit's order, if there is one."""
        inputs, outputs = _with_signs(inputs, context.inputs), _with_signs(outputs, context.outputs)
        sides = []
        for columns, ports in ((inputs, context.inputs), (outputs, context.outputs)):
            given = Counter(bit for column in columns for bit in column.bits)
            if repeated := [name for name, count in given.items() if count > 1]:
                raise CircuitError(
                    f"'{repeated[0]}' has two columns", hint="Rename or remove one of the two."
                )
            names = (name for name in (ports.names if ports else given) if name in given)
            labels = {column.name: column.labels for column in columns if column.labels}
            signed = [stem_of(column.bits[0]) for column in columns if column.notation == "signed"]
            sides.append(
                Ports(names, ports.labels).signed_like(ports) if ports else Ports(names, labels, signed)
            )
        no_rows = np.zeros((0, 0), np.uint8)
        return cls(inputs, outputs, Table(sides[0], sides[1], no_rows, no_rows, source=context.source))


def _with_signs(columns: list[Column], ports: Ports | None) -> list[Column]:
    """A column that holds the whole of a signed port takes negative numbers."""
    whole = {tuple(bit_names(port.name, port.width, True)) for port in ports or () if port.signed}
    return [
        each._replace(notation="signed") if each.notation == "plain" and tuple(each.bits) in whole else each
        for each in columns
    ]


def layout_of(sheet: Sheet, context: Context) -> ColumnLayout:
    known = [ports for ports in (context.inputs, context.outputs) if ports and context.match == "name"]
    columns = list(_columns(sheet, known, context.suffix))
    blank = [cell for cell, name in enumerate(sheet.names) if not name and not sheet.samples[cell]]
    gaps = [cell for cell in blank if columns[0].cell < cell < columns[-1].cell]
    divider = next(iter(gaps), None) if sheet.divider is None else sheet.divider
    marked = _marked_outputs(columns, divider, context.output_names)
    candidates = _without_labels(columns, sheet, marked, context)
    if context.inputs and known:
        inputs, outputs = _sides_by_name(columns, context.inputs, context.outputs or Ports(()))
    else:
        inputs = [column for column in candidates if column.cell not in marked]
        outputs = [column for column in candidates if column.cell in marked]
        if context.inputs and context.outputs:
            inputs, outputs = _sides_by_position(inputs, outputs, context.inputs, context.outputs, sheet)
    used = {column.cell for column in inputs + outputs}
    named = {column.cell: column.name for column in columns}
    left_out = sorted(set(range(len(sheet.names))).difference(used, blank))
    ignored = [named.get(cell, f"column {cell + 1}") for cell in left_out]
    layout = ColumnLayout.of(inputs, outputs, context if known else Context(context.path))
    if context.inputs and known:
        _check_inputs(layout.table.inputs, context.inputs, ignored)
    if not used:
        raise CircuitError("no column holds a port", hint="Name the columns, and write rows of values below.")

    # Digital and Logic Friday leave out the rows that give 0, and divide with an empty column.
    is_csv = sheet.delimiter not in (SPACE, MARKDOWN) and context.suffix != ".xlsx"
    parted = inputs and outputs and any(inputs[-1].cell < gap < outputs[0].cell for gap in gaps)
    is_digital = is_csv and sheet.divider is None and bool(parted)
    # With a matched output on its left, a divider says nothing about which side is which.
    if outputs and outputs[0].cell < (divider or 0) and not context.output_names:
        marked = set()
    lost = [column for column in candidates if column.cell not in used]
    if is_digital and (names := [column.name for column in lost if column.cell not in marked]):
        raise _missing_port(names, "input", context.inputs)
    lost += [column for column in inputs if column.cell in marked]
    if context.is_key and (names := [column.name for column in lost if column.cell in marked]):
        raise _missing_port(names, "output", context.outputs)
    table = replace(
        layout.table,
        unlisted="zero" if is_digital else "unknown",
        ignored_columns=tuple(ignored),
        unchecked_columns=tuple(column.name for column in lost),
    )
    return layout._replace(table=table)


def _columns(sheet: Sheet, known: Sequence[Ports], suffix: str) -> Iterator[Column]:
    decode = decoded if sheet.encoded else str
    marks = [
        None if any(ports.find(name) for ports in known) else SIGNED.fullmatch(name) for name in sheet.names
    ]
    bare = [mark[1] if mark else name for mark, name in zip(marks, sheet.names, strict=True)]
    names = _in_case_of([name for ports in known for name in ports.names], bare)
    widths = _width_columns(names, sheet.samples, known)
    usual: Notation = "hex" if "~" in sheet.ruler else "either" if widths or suffix == ".cmp" else "plain"
    total = 0
    for cell, (written, values) in enumerate(zip(names, sheet.samples, strict=True)):
        if not written:
            continue
        name, stem = decode(written), decode(stem_of(written))
        notation = "cubes" if usual != "hex" and any(map(_CUBE.fullmatch, values)) else usual
        notation = "signed" if marks[cell] and notation != "cubes" else notation
        indices: Sequence[int] = ()
        if any(ports.find(name) for ports in known):
            pass
        elif cell in widths:
            indices = range(widths[cell])
        elif ranged := _RANGE.fullmatch(written):
            high, low = int(ranged[2]), int(ranged[3])
            indices = range(low, high + 1) if high >= low else range(low, high - 1, -1)
        elif single := _LOGISIM_BIT.fullmatch(written):
            indices = [int(single[2])]
        limits.check_bus_width(len(indices))
        limits.check_gate_count(total := total + len(indices))
        bits = [stem] if widths.get(cell) == 1 else [f"{stem}[{index}]" for index in indices]
        spanned = range(cell + 1, cell + len(bits))
        if not bits:
            yield Column(cell, name, bit_names(name, 1 if known else _binary_width(values)), notation)
        elif spanned and all(at < len(names) and not names[at] and sheet.samples[at] for at in spanned):
            # In Logisim's CSV a bus spans the unnamed columns after it, high bit first.
            yield from (Column(at, bit, [bit], usual, True) for at, bit in enumerate(reversed(bits), cell))
        else:
            yield Column(cell, name if _LOGISIM_BIT.fullmatch(written) else stem, bits, notation, True)


def _in_case_of(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """`CIN` becomes the wanted `cin`, unless letter case tells the wanted names or these apart."""
    ours, theirs = set(map(stem_of, names)), set(map(stem_of, wanted))
    spellings = Counter(stem.casefold() for stem in ours | theirs)
    absent = {stem.casefold(): stem for stem in theirs - ours if spellings[stem.casefold()] == 2}
    respelt = {stem: absent.get(stem.casefold(), stem) for stem in ours - theirs}
    return [respelt.get(stem := stem_of(name), stem) + name[len(stem) :] for name in names]


def _width_columns(names: list[str], samples: list[list[str]], known: Sequence[Ports]) -> dict[int, int]:
    """In Logisim's test vectors `A[4]` is a bus of four bits. Anywhere else it is one bit of a bus."""
    indexed = {cell: split for cell, name in enumerate(names) if (split := split_index(name)) and split[1]}
    if known:
        ports = {(port.name, port.width) for side in known for port in side}
        return {cell: split[1] for cell, split in indexed.items() if split in ports}
    stems = Counter(name.rpartition("[")[0] for name in names)
    widths = {cell: width for cell, (stem, width) in indexed.items() if stems[stem] == 1}
    return {} if all(is_bit(value) for cell in widths for value in samples[cell]) else widths


def _binary_width(values: list[str]) -> int:
    """A column shows its width if it is binary of one length, with a leading zero to rule decimal out."""
    patterns = [value for value in values if not is_bit(value) or value.isdigit()]
    is_binary = len(set(map(len, patterns))) == 1 and not "".join(patterns).strip("01-")
    width = len(patterns[0]) if is_binary and any(value[0] == "0" for value in patterns) else 1
    limits.check_bus_width(width)
    return width


def _without_labels(columns: list[Column], sheet: Sheet, marked: set[int], context: Context) -> list[Column]:
    """The columns that may be ports. One that has a width, or that the user names as an output, is one."""
    classes = {label for each in (context.outputs or Ports(())).labels.values() for label in each}
    kept: list[Column] = []
    for index, column in enumerate(columns):
        values = sheet.samples[column.cell]
        # Row numbers stand before the inputs, and are never the only one.
        is_first = not kept and index + 2 < len(columns) and columns[index + 1].cell not in marked
        if values:
            is_label = holds_remarks(values) or numbers_rows(column.name, values, is_first)
        else:
            # With no circuit to ask, an empty column may be a port that was not filled in.
            is_label = context.inputs is not None or names_remarks(column.name)
        is_named = bool(context.output_names) and column.cell in marked
        if column.sized or is_named or not is_label or not classes.isdisjoint(map(decoded, values)):
            kept.append(column)
    return kept


def _marked_outputs(columns: list[Column], divider: int | None, names: Sequence[str]) -> set[int]:
    """The cells that the table, or the user, says are outputs."""
    if not names:
        return {column.cell for column in columns if divider is not None and column.cell >= divider}
    # Where an output is also an input, the later column is the output.
    cells = {name: column.cell for column in columns for name in (column.name, *column.bits)}
    marked = set()
    for name in _in_case_of(cells, names):
        found = {cells[name]} if name in cells else {cells[bit] for bit in cells if stem_of(bit) == name}
        if not found:
            hint = did_you_mean(name, cells, f"The columns are {listing(column.name for column in columns)}.")
            raise CircuitError(f"there is no column named '{name}'", hint=hint)
        marked |= found
    return marked


def _sides_by_name(columns: list[Column], inputs: Ports, outputs: Ports) -> tuple[list[Column], list[Column]]:
    sides: tuple[list[Column], list[Column]] = ([], [])
    given: set[str] = set()
    for column in columns:
        as_input, as_output = _bits_in(inputs, column), _bits_in(outputs, column)
        # An output may share its name with an input. Then the later column is the output.
        if as_input and (not as_output or given.isdisjoint(as_input)):
            given.update(as_input)
            sides[0].append(column._replace(bits=as_input))
        elif as_output:
            sides[1].append(column._replace(bits=as_output))
    return sides


def _sides_by_position(
    inputs: list[Column], outputs: list[Column], input_ports: Ports, output_ports: Ports, sheet: Sheet
) -> tuple[list[Column], list[Column]]:
    """A table that marks no outputs has them after a column for each input."""
    count = len(input_ports.by_name)
    if not outputs and len(inputs) - count in (len(output_ports.by_name), output_ports.width):
        inputs, outputs = inputs[:count], inputs[count:]
    return _widened(inputs, input_ports, sheet), _widened(outputs, output_ports, sheet)


def _widened(columns: list[Column], ports: Ports, sheet: Sheet) -> list[Column]:
    """A column that shows no width takes its port's. If it alone holds numbers, it takes the spare bits."""
    unsized = {column.cell for column in columns if not column.sized and len(column.bits) == 1}
    numbers = [cell for cell in unsized if not all(map(is_bit, sheet.samples[cell]))]
    spare = ports.width - sum(len(column.bits) for column in columns)
    paired = list(ports) if len(columns) == len(ports.by_name) else []
    widened = []
    for column, port in zip_longest(columns, paired):
        if column.cell in unsized and spare > 0 and (port or numbers == [column.cell]):
            column = column._replace(bits=bit_names(column.name, port.width if port else 1 + spare))
        widened.append(column._replace(labels=ports.labels.get(port.name, ())) if port else column)
    return widened


def _bits_in(ports: Ports, column: Column) -> list[str]:
    if all(bit in ports.position for bit in column.bits):
        return column.bits
    port = ports.by_name.get(column.name)
    if port and column.sized and port.width != len(column.bits):
        cause = f"column '{column.name}' has {len(column.bits):,} bits, but that port has {port.width:,}"
        raise CircuitError(cause, hint="Make the two widths the same.")
    return [ports.names[position] for position in port.positions] if port else []


def _check_inputs(given: Ports, wanted: Ports, ignored: list[str]) -> None:
    if missing := Ports(name for name in wanted.names if name not in given.position).by_name:
        unmatched = f" These columns match no port: {listing(ignored)}." if ignored else ""
        hint = f"Columns match ports by name. The inputs are {wanted}.{unmatched}"
        raise CircuitError(f"the table has no column for input {listing(missing)}", hint=hint)


def _missing_port(names: Sequence[str], role: str, ports: Ports | None) -> CircuitError:
    return CircuitError(
        f"the circuit has no {role} named {listing(names)}, as this table does",
        hint=f"The circuit's {role}s are {ports}. Add that port to the circuit, or make the names agree.",
    )
