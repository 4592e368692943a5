"""Rows of bits as text, with no Python loop over the rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from circuitnn.formats.netlists.escaping import NOTICE, encoder, needs_encoding
from circuitnn.formats.tables.class_labels import is_number, label_cells, label_spellings
from circuitnn.formats.tables.radix import decimal_text, signed_decimal_text
from circuitnn.model.errors import CircuitError
from circuitnn.model.ports import Bits, Port, Ports
from circuitnn.model.table import DONT_CARE, Table

type Side = tuple[Ports, Bits]
type Labels = tuple[str, ...] | None

# Rows are turned into text this many bits at a time, which fits the cache.
_BLOCK_BITS = 1 << 19
# Names that a reader would take for something else: a comment, a divider, a range, a bit or a sign.
_MISREAD = r"^[\s#]|\s$|^\|(?=\|?$)|(?<=[0-9])[:.](?=\.?[0-9]+\]$)|:(?=[0-9]+$)|(?<=^(?i:signed))\("


class TableStyle(NamedTuple):
    separator: str
    divider: str
    # What a name cannot hold, beyond what any style forbids.
    forbidden: str
    dont_care: str = "-"
    # Between the two ends of a bus's range.
    through: str = ":"
    comment: str = "# {}"
    aligned: bool = True
    # Whether it can say that the rows left out are 0.
    omits_zeros: bool = False
    ruler: str = ""
    binary: bool = False
    # Whether a bus with don't-cares needs no `0b` in front.
    bare_cubes: bool = True
    # What stands before and after each line.
    edges: tuple[str, str] = ("", "")


BLOCK = TableStyle(" ", "|", r"""[\s#|│,;"]|^'""")
_CSV = TableStyle(",", "|", "", dont_care="x", aligned=False, bare_cubes=False, omits_zeros=True)
STYLES = {
    ".csv": _CSV,
    ".tsv": _CSV._replace(separator="\t"),
    ".xlsx": _CSV._replace(omits_zeros=False),
    ".cmp": TableStyle(" | ", "", "^'", binary=True, bare_cubes=False, edges=("| ", " |")),
    ".md": TableStyle(" | ", "", "^'", comment="<!-- {} -->\n", ruler="-", edges=("| ", " |")),
    ".txt": BLOCK._replace(through="..", ruler="~", binary=True),
}


def csv_header(inputs: Ports, outputs: Ports) -> bytes:
    return _delimited([port.name for port in [*inputs, *outputs]], ",").encode(errors="replace")


def csv_rows(inputs: Ports, outputs: Ports, input_bits: Bits, output_bits: Bits) -> bytes:
    """A bus is one column: its label, or else its decimal value."""
    return b"".join(_rows([(inputs, input_bits), (outputs, output_bits)], _CSV, divider=None))


def spreadsheet_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula."""
    return f"'{name}" if re.match(r" *[-=+@]|['\t\r]", name) else name


def quoted_cell(text: str) -> str:
    """Quotes also keep other delimiters in a text from splitting it."""
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"\s]', text) else text


def _delimited(names: Sequence[str], separator: str) -> str:
    return separator.join(quoted_cell(spreadsheet_text(name)) for name in names) + "\n"


def table_chunks(table: Table, style: TableStyle) -> Iterator[bytes]:
    """A file that says all there is to know of the table: widths, and which columns are outputs."""
    if not table.inputs.width + table.outputs.width:
        raise CircuitError("there are no ports to make a table of", hint="Write a netlist instead.")
    if table.unlisted == "zero" and not style.omits_zeros:
        from circuitnn.prove.tabulation import truth_table
        from circuitnn.synthesis.covers import table_circuit

        table = truth_table(table_circuit(table))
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
    if not style.aligned:
        yield _delimited(names, style.separator).encode()
        yield from _rows(sides, style, divider)
        return
    input_sizes, output_sizes = (
        [
            max(len(name), _cell_size(bits, port, style, ports.labels.get(port.name)))
            for name, port in zip(header, ports, strict=True)
        ]
        for header, (ports, bits) in zip(headers, sides, strict=True)
    )
    sizes = [*input_sizes, *[1] * (divider is not None), *output_sizes]
    header = style.separator.join(map(str.rjust, names, sizes)).join(style.edges)
    yield f"{header}\n".encode()
    if style.ruler:
        dashes = "|".join(["", *(style.ruler * (size + 1) + ":" for size in sizes), ""])
        yield f"{dashes if any(style.edges) else style.ruler * len(header)}\n".encode()
    yield from _rows(sides, style, divider, input_sizes + output_sizes)


def _heading(ports: Ports, port: Port, encode: Callable[[str], str], style: TableStyle) -> str:
    name = encode(port.name)
    if port.width > 1:
        name += f"[{port.width - 1}{style.through}0]"
    elif ports.names[port.positions[0]] != port.name:
        name += "[0]"
    if port.signed and not style.binary:
        name = f"signed({name})"
    is_markdown = "|" in style.separator
    return re.sub(r"[\\|*`<>&~$!(]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", name) if is_markdown else name


def _spellings(labels: Sequence[str], style: TableStyle) -> list[str]:
    if style.aligned:
        return label_spellings(labels, BLOCK.forbidden + r"|[\\*`<>&]")
    texts = label_spellings(labels, style.forbidden)
    return [text if is_number(text) else _delimited([text], style.separator)[:-1] for text in texts]


def _cells(bits: Bits, ports: Sequence[Port], style: TableStyle, labels: Labels) -> Bits:
    """Ports that are alike, as (rows, ports, characters). Short cells have NUL bytes in front."""
    positions = [position for port in ports for position in port.positions]
    run = range(positions[0], positions[0] + len(positions))
    values = bits[:, run.start : run.stop] if positions == list(run) else bits.take(positions, axis=1)
    width, signed = ports[0].width, ports[0].signed
    if labels:
        cells = label_cells(values.reshape(-1, width), _spellings(labels, style), style.dont_care)
        return cells.reshape(len(bits), len(ports), -1)
    has_open = values.max() == DONT_CARE
    if (width > 1 or signed) and not style.binary and not has_open:
        spell = signed_decimal_text if signed else decimal_text
        return spell(values.reshape(-1, width)).reshape(len(bits), len(ports), -1)
    text = values + np.uint8(ord("0"))
    if has_open:
        text[values == DONT_CARE] = ord(style.dont_care if width == 1 else "-")
    text = text.reshape(len(bits), len(ports), width)[:, :, ::-1]
    if width == 1 or (style.bare_cubes and not signed) or not has_open:
        return text
    # A spreadsheet would drop leading zeros, and a leading dash looks like a formula or a sign.
    return np.concatenate(
        [np.broadcast_to(np.frombuffer(b"0b", np.uint8), (*text.shape[:2], 2)), text], axis=2
    )


def _runs(ports: Ports, sizes: Iterator[int]) -> list[tuple[int, list[Port], Labels]]:
    """Adjacent ports whose cells are alike, with the size and the labels of those."""
    runs = groupby(ports, lambda port: (port.width, port.signed, next(sizes, 0), ports.labels.get(port.name)))
    return [(size, list(run), labels) for (_, _, size, labels), run in runs]


def _rows(
    sides: Sequence[Side], style: TableStyle, divider: str | None, sizes: Sequence[int] = ()
) -> Iterator[bytes]:
    """With `sizes`, each port's cells are padded to that many characters."""
    left, right = style.edges
    padded = iter(sizes)
    runs = [_runs(ports, padded) for ports, _ in sides]
    step = max(64, _BLOCK_BITS // max(1, sum(ports.width for ports, _ in sides)))
    for start in range(0, len(sides[0][1]), step):
        parts, count = [], len(sides[0][1][start : start + step])
        for side, (_, bits) in enumerate(sides):
            if side and divider is not None:
                parts.append((int(style.aligned), _repeated(divider, count)[:, None]))
            parts += [
                (size, _cells(bits[start : start + step], run, style, labels))
                for size, run, labels in runs[side]
            ]
        slots = [[" " * max(size, part.shape[2])] * part.shape[1] for size, part in parts]
        blank = left + style.separator.join(slot for run in slots for slot in run) + right + "\n"
        # The slack at the end of a line gives its last cell the shape of the others.
        text = _repeated(blank.ljust(len(blank) + len(style.separator) - 1, "\0"), count).copy()
        end = len(left)
        for (_, part), run in zip(parts, slots, strict=True):
            size = len(run[0])
            begin, end = end, end + len(run) * (size + len(style.separator))
            text[:, begin:end].reshape(count, len(run), -1)[:, :, size - part.shape[2] : size] = part
        lines = text[:, : len(blank)].tobytes()
        if any(part.shape[2] > 1 for _, part in parts):
            lines = lines.replace(b"\0", b" ") if style.aligned else lines.translate(None, b"\0")
        yield lines


def _repeated(text: str, count: int) -> Bits:
    return np.broadcast_to(np.frombuffer(text.encode(), np.uint8), (count, len(text)))


def _cell_size(bits: Bits, port: Port, style: TableStyle, labels: Labels) -> int:
    """The most characters that a cell of this column takes."""
    if labels:
        return max(len(text.encode()) for text in _spellings(labels, style))
    return int(_cells(bits.max(axis=0, keepdims=True, initial=0), [port], style, None).shape[2])
