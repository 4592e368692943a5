"""Finding a table's header among the lines at its top, and how its lines divide into cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from circuitnn.formats.netlists.escaping import NOTICE, decoded
from circuitnn.formats.registry import Context
from circuitnn.formats.tables.values import is_bit, looks_like_value
from circuitnn.model.errors import CircuitError, Place

SPACE, MARKDOWN = " ", "|"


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


def stem_of(name: str) -> str:
    """Without its bit, range or width."""
    return re.sub(r" ?\[[0-9.:]+\]$|:[0-9]+$", "", name)


def is_ruler(line: str) -> bool:
    """Dashes alone may also be a row of don't-cares, which would say nothing."""
    return not line.strip("-~=+:|_─┼ \t")


def is_row(cells: Sequence[str]) -> bool:
    """Whether these look more like values than like names or prose."""
    filled = _filled(cells)
    values = [cell for cell in filled if looks_like_value(cell)]
    if len(values) == len(filled):
        return bool(filled)
    return 2 * len(values) >= len(filled) > 2 and any(len(cell) > 1 or cell.isdigit() for cell in values)


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell and not is_divider(cell)]


def find_heading(lines: Sequence[str], first_line: int, context: Context) -> Heading:
    """The line that names the most ports, or else the one that looks most like names over a row."""
    known = {*context.output_names}
    for ports in filter(None, (context.inputs, context.outputs)):
        known.update(ports.by_name, ports.names)
    candidates = list(_candidates(lines, first_line, context.suffix))
    if not candidates:
        raise CircuitError(
            "the table is empty", Place(context.source, first_line), "Write a header and rows."
        )
    heading, rows = max(candidates, key=lambda candidate: _score(candidate[0], candidate[1], known))
    names = _filled(heading.names)
    if all(map(is_bit, names)) and len(set(names)) < len(names):
        hint = "Put the names of the columns on a line above the rows."
        raise CircuitError("the table has no header", Place(context.source, heading.line), hint)
    records = split_records("\n".join([*rows, ""]), heading.delimiter)
    samples = (record if '"' in record else record.partition(" #")[0] for record in records)
    return heading._replace(samples=[split_cells(sample, heading.delimiter) for sample in samples])


def _candidates(lines: Sequence[str], first_line: int, suffix: str) -> Iterator[tuple[Heading, list[str]]]:
    """Each way to split each line, with the lines below it. A row of values is the last to be tried."""
    filled = [index for index, line in enumerate(lines) if line.strip(' \t,;"')]
    # Outside these files, a tab is more often alignment than a delimiter.
    delimiters = ",;\t " if suffix in (".csv", ".tsv") else ",; \t"
    encoded = False
    for rank, index in enumerate(filled):
        line, below = lines[index], filled[rank + 1 :]
        if NOTICE in line:
            encoded = True
            continue
        ruled = bool(below) and is_ruler(lines[below[0]])
        ruler, length = (lines[below[0]], below[0] + 1) if ruled else ("", index + 1)
        rows = [lines[row] for row in below[ruled:] if not lines[row].lstrip().startswith("#")]
        markdown = line.lstrip().startswith("|") or (line.count("|") > 1 and "|" in ruler)
        all_values = False
        for delimiter in MARKDOWN if markdown else [each for each in delimiters if each in line] or SPACE:
            names = [_name(cell) for cell in split_cells(line, delimiter)]
            # `#` alone in a cell heads a column of row numbers.
            if _filled(names) and not re.match("#.", names[0]) and not (is_ruler(line) and "--" in line):
                yield Heading(delimiter, names, first_line + index, length, ruler, encoded, []), rows
                all_values |= len(_filled(names)) > 1 and all(map(looks_like_value, _filled(names)))
        if all_values:
            return


def _name(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking a name for a formula."""
    return cell[1:] if re.match(r"'[-=+@']", cell) else cell


def _score(heading: Heading, rows: list[str], known: set[str]) -> tuple[int, ...]:
    names = _filled(heading.names)
    spellings = ({name, decoded(name), stem_of(name)} for name in set(names))
    matches = sum(not known.isdisjoint(spelling) for spelling in spellings)
    row = split_cells(rows[0], heading.delimiter) if rows else []
    over_a_row = len(names) > 1 and (is_row(row) or "~" in heading.ruler)
    same_shape = len(_filled(row)) == len(names) or (len(names) > 1 and len(row) == len(heading.names))
    return (
        matches,
        over_a_row and (bool(heading.ruler) or any(map(is_divider, heading.names))),
        over_a_row and not is_row(names),
        same_shape and is_row(row),
    )
