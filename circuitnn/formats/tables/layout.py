"""Which cells of a row hold which bits, from the header and what is known of the circuit."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from circuitnn.formats.netlists.escaping import decoded
from circuitnn.formats.registry import Context
from circuitnn.formats.tables.header import MARKDOWN, SPACE, Heading, is_divider, stem_of
from circuitnn.formats.tables.matching import Unmatched, counts_upward, missing_port_error
from circuitnn.formats.tables.values import Notation, is_bit
from circuitnn.model import limits
from circuitnn.model.errors import CircuitError, Place, did_you_mean, listing
from circuitnn.model.ports import Ports, bit_names, split_index

_RANGE = re.compile(r"(.+?) ?\[([0-9]{1,9})(?:\.\.|:)([0-9]{1,9})\]")
_LOGISIM_BIT = re.compile(r"(.+):(0|[1-9][0-9]{0,8})")


class Column(NamedTuple):
    """`positions` are those of its bits, low first, in a row of all the inputs and then all the outputs."""

    cell: int
    name: str
    positions: tuple[int, ...]
    notation: Notation = "plain"


class Layout(NamedTuple):
    inputs: Ports
    outputs: Ports
    columns: Sequence[Column]
    cell_count: int
    # Cells that hold nothing, or a `|`.
    spacers: Sequence[int] = ()
    ignored: tuple[str, ...] = ()
    unlisted: Literal["unknown", "zero"] = "unknown"
    delimiter: str = SPACE
    # Whether the header alone gave the widths, with no circuit to ask.
    standalone: bool = False
    unchecked: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return self.inputs.width + self.outputs.width


class _Field(NamedTuple):
    """A column as the header gives it. `bits` are flat names, low first."""

    cell: int
    name: str
    bits: list[str]
    # Whether the header gave a width.
    sized: bool = False


def layout_of(heading: Heading, context: Context) -> Layout:
    try:
        return _layout(heading, context)
    except CircuitError as error:
        raise error.at(Place(context.source, heading.line)) from None


def _layout(heading: Heading, context: Context) -> Layout:
    names, rows = heading.names, heading.samples
    dividers = [cell for cell, name in enumerate(names) if is_divider(name)]
    if heading.delimiter == SPACE:
        # Rows may leave their bars out. Among several, only a double one divides.
        bars = [cell for cell in dividers if len(dividers) == 1 or names[cell] == "||"]
        dividers = [cell - dividers.index(cell) for cell in bars]
        names, *rows = ([cell for cell in row if cell[0] != "|"] for row in [names, *rows])
    samples = [[row[cell] for row in rows if cell < len(row) and row[cell]] for cell in range(len(names))]
    spacers = [cell for cell, name in enumerate(names) if is_divider(name) or not (name or samples[cell])]
    fields, ignored = _fields(names, samples, set(spacers), heading.encoded, context)
    gaps = [cell for cell in spacers if fields and fields[0].cell < cell < fields[-1].cell]
    divider = next(iter(dividers or gaps), None)
    signed = any(field.sized and split_index(names[field.cell]) for field in fields)
    if context.inputs is None:
        fields = _without_row_numbers(fields, samples, divider, ignored)
        inputs, outputs = _sides_from_header(fields, divider, context.output_names)
        input_ports, output_ports = _ports(inputs), _ports(outputs)
    else:
        inputs, outputs = _sides_from_ports(fields, context.inputs, context.outputs or Ports(()), ignored)
        input_ports = context.inputs
        _check_inputs(input_ports, inputs, ignored)
        given = _ports(outputs).position
        output_ports = Ports(name for name in (context.outputs or Ports(())).names if name in given)
    notation: Notation = "hex" if "~" in heading.ruler else "signed" if signed else "plain"
    columns = [
        Column(
            cell,
            name,
            tuple([offset + ports.position[bit] for bit in bits]),
            _notation(samples[cell], notation),
        )
        for side, ports, offset in ((inputs, input_ports, 0), (outputs, output_ports, input_ports.width))
        for cell, name, bits, _ in side
    ]
    # Digital and Logic Friday leave out the rows that give 0, and divide with an empty column.
    digital = not dividers and heading.delimiter not in (SPACE, MARKDOWN) and _parted(inputs, outputs, gaps)
    unchecked = []
    if context.inputs is not None:
        unmatched = _unmatched(fields, samples, (inputs, outputs), divider, context)
        if unmatched.inputs and digital:
            raise missing_port_error(unmatched.inputs, "input", context.inputs)
        if unmatched.outputs and context.is_key:
            raise missing_port_error(unmatched.outputs, "output", context.outputs)
        unchecked = unmatched.outputs + unmatched.unmarked
    return Layout(
        input_ports,
        output_ports,
        sorted(columns),
        len(names),
        spacers,
        tuple(ignored),
        "zero" if digital else "unknown",
        heading.delimiter,
        standalone=context.inputs is None,
        unchecked=tuple(unchecked),
    )


def _unmatched(
    fields: list[_Field],
    samples: list[list[str]],
    sides: tuple[list[_Field], list[_Field]],
    divider: int | None,
    context: Context,
) -> Unmatched:
    inputs, outputs = ({field.cell for field in side} for side in sides)
    # With a matched output on its left, a divider says nothing about which side is which.
    divider = divider if min(outputs, default=0) >= (divider or 0) else None
    marked = {field.cell for field in _sides_from_header(fields, divider, context.output_names)[1]}
    return Unmatched.of({field.cell: field.name for field in fields}, samples, (inputs, outputs), marked)


def _fields(
    names: list[str], samples: list[list[str]], spacers: set[int], encoded: bool, context: Context
) -> tuple[list[_Field], list[str]]:
    """The columns that have names, and what to call those that have none."""
    known = [ports for ports in (context.inputs, context.outputs) if ports]
    decode = decoded if encoded else str
    names = _in_port_case(names, known)
    widths = _width_columns(names, samples, known)
    fields: list[_Field] = []
    unnamed = []
    ranged_bits = 0
    for cell, written in enumerate(names):
        name = decode(written)
        if cell in spacers or (fields and cell <= fields[-1].cell):
            continue
        if not name:
            unnamed.append(f"column {cell + 1}")
        elif any(ports.find(name) for ports in known):
            fields.append(_Field(cell, name, [name]))
        elif cell in widths:
            stem = decode(written.rpartition("[")[0])
            fields.append(_Field(cell, stem, bit_names(stem, widths[cell]), sized=True))
        elif ranged := _RANGE.fullmatch(written):
            stem, high, low = decode(ranged[1]), int(ranged[2]), int(ranged[3])
            limits.check_bus_width(abs(high - low) + 1)
            limits.check_gate_count(ranged_bits := ranged_bits + abs(high - low))
            step = 1 if high >= low else -1
            bits = [f"{stem}[{index}]" for index in range(low, high + step, step)]
            spanned = range(cell + 1, cell + len(bits))
            if spanned.stop <= len(names) and not any(names[at] or at in spacers for at in spanned):
                fields += [_Field(at, bit, [bit], True) for at, bit in enumerate(reversed(bits), cell)]
            else:
                fields.append(_Field(cell, stem, bits, sized=True))
        elif bit := _LOGISIM_BIT.fullmatch(written):
            fields.append(_Field(cell, name, [f"{decode(bit[1])}[{bit[2]}]"], sized=True))
        else:
            fields.append(_Field(cell, name, bit_names(name, 1 if known else _binary_width(samples[cell]))))
    return fields, unnamed


def _in_port_case(names: list[str], known: list[Ports]) -> list[str]:
    """`CIN` is the port `cin`, unless letter case tells ports or columns apart."""
    stems = [stem_of(name) for name in names]
    ports = {stem_of(name) for side in known for name in side.names}
    spellings = Counter(stem.casefold() for stem in ports.union(stems))
    unclaimed = Counter(stem.casefold() for stem in {*stems} - ports)
    absent = {
        folded: port
        for port in ports.difference(stems)
        if spellings[folded := port.casefold()] == 2 and unclaimed[folded] == 1
    }
    return [
        absent.get(stem.casefold(), stem) + name[len(stem) :] for stem, name in zip(stems, names, strict=True)
    ]


def _width_columns(names: list[str], samples: list[list[str]], known: list[Ports]) -> dict[int, int]:
    """In Logisim's test vectors `A[4]` is a bus of four bits. Anywhere else it is one bit of a bus."""
    indexed = {cell: split for cell, name in enumerate(names) if (split := split_index(name)) and split[1]}
    if known:
        ports = {(port.name, port.width) for side in known for port in side}
        return {cell: split[1] for cell, split in indexed.items() if split in ports}
    stems = Counter(name.rpartition("[")[0] for name in names)
    widths = {cell: width for cell, (stem, width) in indexed.items() if stems[stem] == 1}
    if all(is_bit(value) for cell in widths for value in samples[cell]):
        return {}
    limits.check_bus_width(max(widths.values()))
    limits.check_gate_count(sum(widths.values()))
    return widths


def _binary_width(values: list[str]) -> int:
    """A column shows its width if it is binary of one length, with a leading zero to rule decimal out."""
    patterns = [value for value in values if not is_bit(value) or value.isdigit()]
    is_binary = len(set(map(len, patterns))) == 1 and not "".join(patterns).strip("01-")
    width = len(patterns[0]) if is_binary and any(value[0] == "0" for value in patterns) else 1
    limits.check_bus_width(width)
    return width


def _notation(values: list[str], usual: Notation) -> Notation:
    has_cubes = any(re.fullmatch("(?!0x[01]+$)(?=.*x)(?=.*[01])[-01x]+", value.lower()) for value in values)
    return "cubes" if has_cubes and usual != "hex" else usual


def _without_row_numbers(
    fields: list[_Field], samples: list[list[str]], divider: int | None, ignored: list[str]
) -> list[_Field]:
    """A first column that counts upward, beside other inputs, only numbers the rows."""
    if len(fields) < 3 or fields[0].sized or (divider is not None and fields[1].cell >= divider):
        return fields
    values = samples[fields[0].cell]
    if not counts_upward(values) or all(map(is_bit, values)):
        return fields
    ignored.append(fields[0].name)
    return fields[1:]


def _sides_from_header(
    fields: list[_Field], divider: int | None, output_names: Sequence[str]
) -> tuple[list[_Field], list[_Field]]:
    cells = {field.cell for field in fields if divider is not None and field.cell >= divider}
    if output_names:
        cells = set()
        # Where an output is also an input, the later column is the output.
        named = {name: field for field in fields for name in (field.name, *field.bits)}
        buses: dict[str, set[int]] = {}
        for name, field in named.items():
            if split := split_index(name):
                buses.setdefault(split[0], set()).add(field.cell)
        for name in output_names:
            if name not in named and name not in buses:
                hint = did_you_mean(
                    name, named, f"The columns are {listing(field.name for field in fields)}."
                )
                raise CircuitError(f"there is no column named '{name}'", hint=hint)
            cells |= {named[name].cell} if name in named else buses[name]
    return [f for f in fields if f.cell not in cells], [f for f in fields if f.cell in cells]


def _sides_from_ports(
    fields: list[_Field], inputs: Ports, outputs: Ports, ignored: list[str]
) -> tuple[list[_Field], list[_Field]]:
    sides: tuple[list[_Field], list[_Field]] = ([], [])
    given: set[str] = set()
    for field in fields:
        found = {
            side: bits for side, ports in enumerate((inputs, outputs)) if (bits := _bits_in(ports, field))
        }
        if not found:
            ignored.append(field.name)
            continue
        # An output may share its name with an input. Then the later column is the output.
        is_repeat = 0 in found and not given.isdisjoint(found[0])
        side = max(found) if is_repeat else min(found)
        if side == 0:
            given.update(found[0])
        sides[side].append(field._replace(bits=found[side]))
    return sides


def _bits_in(ports: Ports, field: _Field) -> list[str] | None:
    if all(bit in ports.position for bit in field.bits):
        return field.bits
    port = ports.by_name.get(field.name)
    if port and field.sized and port.width != len(field.bits):
        cause = f"column '{field.name}' has {len(field.bits):,} bits, but that port has {port.width:,}"
        raise CircuitError(cause, hint="Make the two widths the same.")
    return [ports.names[position] for position in port.positions] if port else None


def _ports(fields: list[_Field]) -> Ports:
    names = [bit for field in fields for bit in field.bits]
    if len(set(names)) < len(names):
        repeated = next(name for name, count in Counter(names).items() if count > 1)
        raise CircuitError(f"'{repeated}' has two columns", hint="Rename or remove one of the two.")
    return Ports(names)


def _check_inputs(ports: Ports, fields: list[_Field], ignored: list[str]) -> None:
    given = _ports(fields).position
    missing = [
        name
        for port in ports
        if (absent := [ports.names[at] for at in port.positions if ports.names[at] not in given])
        for name in ([port.name] if len(absent) == port.width else absent)
    ]
    if missing:
        unmatched = f" These columns match no port: {listing(ignored)}." if ignored else ""
        hint = f"Columns match ports by name. The inputs are {ports}.{unmatched}"
        raise CircuitError(f"the table has no column for input {listing(missing)}", hint=hint)


def _parted(inputs: list[_Field], outputs: list[_Field], gaps: list[int]) -> bool:
    """Whether a gap has all the inputs on its left, and all the outputs on its right."""
    return bool(inputs and outputs) and any(inputs[-1].cell < gap < outputs[0].cell for gap in gaps)
