"""Finding a table's header among the lines at its top, and how its lines divide into cells."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from circuitnn.formats.escaping import NOTICE, decoded
from circuitnn.formats.registry import Context
from circuitnn.formats.table_values import is_bit, looks_like_value
from circuitnn.model.errors import CircuitError, Place

SPACE, MARKDOWN = " ", "|"
_CANDIDATES = 100


class Heading(NamedTuple):
    """A header line, and some rows from below it."""

    delimiter: str
    names: list[str]
    line: int
    # How many lines the header and all above it take, with its ruler.
    length: int
    ruler: str
    # Whether the names are percent-encoded.
    encoded: bool
    samples: list[list[str]]


def split_cells(line: str, delimiter: str) -> list[str]:
    """In spaced text a `|` is a cell only in the header, so it is left to the caller to drop."""
    if delimiter == SPACE:
        return re.findall(r"\|+|[^\s|]+", line.partition("#")[0].replace("│", "|"))
    if delimiter == MARKDOWN:
        cells = re.findall(r"((?:\\.|[^|\\])*+)\|", line.strip().removeprefix("|") + "|")
        cells = cells[:-1] if line.rstrip().endswith("|") and cells and not cells[-1] else cells
        return [_plain_markdown(cell.strip()) for cell in cells]
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def split_records(text: str, delimiter: str) -> list[str]:
    """The lines of a text that ends with a newline, but joined where a quoted cell goes on over several."""
    if delimiter in (SPACE, MARKDOWN) or '"' not in text:
        return text.split("\n")
    cell = rf'(?: *"(?:[^"]++|"")*+")?[^{delimiter}\n]*+'
    return re.findall(rf"( *#.*+|{cell}(?:{delimiter}{cell})*+)\n", text)


def _plain_markdown(cell: str) -> str:
    styled = re.fullmatch(r"(\*\*|\*|`)(.+)\1", cell)
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", styled[2] if styled else cell)


def is_divider(cell: str) -> bool:
    return cell in ("|", "||")


def is_row(cells: Sequence[str]) -> bool:
    """Whether these look more like values than like names or prose."""
    filled = [cell for cell in cells if cell and not is_divider(cell)]
    values = [cell for cell in filled if looks_like_value(cell)]
    if len(values) == len(filled):
        return bool(filled)
    return 2 * len(values) > len(filled) and any(len(cell) > 1 or cell.isdigit() for cell in values)


def find_heading(lines: Sequence[str], first_line: int, context: Context) -> Heading:
    """The line that names the most ports, or else the first that stands over a row like itself."""
    filled = [index for index, line in enumerate(lines) if line.strip(' \t,;"')]
    if not filled:
        raise CircuitError(
            "the table is empty", Place(context.source, first_line), "Write a header and rows."
        )
    known = {*context.output_names}
    for ports in filter(None, (context.inputs, context.outputs)):
        known.update(ports.by_name, ports.names)
    # Outside these files, a tab is more often alignment than a delimiter.
    delimiters = ",;\t " if context.suffix in (".csv", ".tsv") else ",; \t"
    encoded = False
    best: tuple[tuple[int, ...], Heading] | None = None
    for rank, index in enumerate(filled[:_CANDIDATES]):
        line = lines[index]
        if NOTICE in line:
            encoded = True
            continue
        below = filled[rank + 1 : rank + _CANDIDATES]
        ruled = bool(below) and is_ruler(lines[below[0]])
        ruler, length = (lines[below[0]], below[0] + 1) if ruled else ("", index + 1)
        rows = [lines[row] for row in below[ruled:] if not lines[row].lstrip().startswith("#")]
        markdown = line.lstrip().startswith("|") or (line.count("|") > 1 and "|" in ruler)
        for delimiter in MARKDOWN if markdown else [each for each in delimiters if each in line] or SPACE:
            names = [_name(cell) for cell in split_cells(line, delimiter)]
            heading = Heading(delimiter, names, first_line + index, length, ruler, encoded, [])
            score = _score(heading, line, split_cells(rows[0], delimiter) if rows else None, known)
            if best is None or score > best[0]:
                best, sample_lines = (score, heading), rows
        if best and _is_bits(split_cells(line, best[1].delimiter)):
            break
    if best is None or _is_bits(best[1].names):
        hint = "Put the names of the columns on a line above the rows."
        raise CircuitError("the table has no header", Place(context.source, first_line + filled[0]), hint)
    heading = best[1]
    records = split_records("\n".join([*sample_lines, ""]), heading.delimiter)
    samples = (record if '"' in record else record.partition(" #")[0] for record in records)
    return heading._replace(samples=[split_cells(sample, heading.delimiter) for sample in samples])


def is_ruler(line: str) -> bool:
    """Dashes alone may also be a row of don't-cares, which would say nothing."""
    return not line.strip("-~=+:|_─┼ \t")


def _is_bits(cells: Sequence[str]) -> bool:
    """Whether this is certainly a row: names do not repeat as bits do."""
    filled = [cell for cell in cells if cell and not is_divider(cell)]
    return all(map(is_bit, filled)) and len(set(filled)) < len(filled) and not {"x", "X"}.issuperset(filled)


def _name(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula."""
    return cell[1:] if re.match(r"'[-=+@']", cell) else cell


def _score(heading: Heading, line: str, row: list[str] | None, known: set[str]) -> tuple[int, ...]:
    names = [name for name in heading.names if name and not is_divider(name)]
    spellings = ({name, decoded(name), re.sub(r"\[[0-9.:]+\]$|:[0-9]+$", "", name)} for name in set(names))
    matches = sum(not known.isdisjoint(spelling) for spelling in spellings)
    values = [cell for cell in row or names if cell and not is_divider(cell)]
    same_shape = len(values) == len(names) or (len(names) > 1 and len(row or ()) == len(heading.names))
    over_a_row = row is not None and (is_row(row) or "~" in heading.ruler)
    is_comment = line.lstrip().startswith("#") and not line.lstrip().startswith("#" + heading.delimiter)
    return (
        not is_comment and bool(names),
        matches,
        over_a_row and same_shape,
        over_a_row and not is_row(names),
    )
