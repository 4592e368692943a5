"""A data set as text: a header, and a line for each row."""

import io
import operator
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from circuitnn.formats.tables.cells import MARKDOWN, SPACE, csv_records, is_comment, split_rows
from circuitnn.formats.tables.sheet import Sheet, open_sheet
from circuitnn.learn.data.arrays import transposed
from circuitnn.learn.data.dataset import Column, Dataset, column_of
from circuitnn.learn.data.numerals import number_in, unclear_thousands
from circuitnn.model.errors import CircuitError, Place, counted


def parse_dataset(text: str, source: str | None, expected: Collection[str] = ()) -> Dataset:
    """A column with no name is left out: it is how data frames write their index."""
    sheet = open_sheet(io.StringIO(text, newline=None), Place(source, 1), expected, has_text=True)
    _check_header(sheet)
    lines = (sheet.top + sheet.rest.read()).rstrip("\n").split("\n")
    columns: Sequence[Column]
    if (numbers := _only_numbers(lines, sheet)) is not None:
        columns, starts = list(transposed(numbers)), sheet.first_line + np.arange(len(lines))
    elif rows := dict(_rows(lines, sheet)):
        starts = np.array(list(rows))
        columns = [_column(cells, starts, sheet) for cells in zip(*rows.values(), strict=True)]
    else:
        raise CircuitError("the data set has no rows", sheet.place, "Write a row of values under the header.")
    named = {name: column for name, column in zip(sheet.names, columns, strict=True) if name}
    marked = () if sheet.divider is None else tuple(filter(None, sheet.names[sheet.divider :]))
    return Dataset(named, marked, True, source, starts)


def _check_header(sheet: Sheet) -> None:
    names = list(filter(None, sheet.names))
    numbers = [number for name in names if (number := number_in(name)) is not None]
    # A data frame made from an array numbers its columns.
    if 2 * len(numbers) > len(names) and (np.diff(numbers) != 1).any():
        hint = "Put the columns' names on a line above the rows."
        raise CircuitError("the data set has no header", sheet.place, hint)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        hint = "Give each column a name of its own, on a line above the rows."
        raise CircuitError(f"two columns are named '{repeated[0]}'", sheet.place, hint)


def _column(cells: Sequence[str], lines: Column, sheet: Sheet) -> Column:
    decimal_comma = sheet.delimiter != ","
    if decimal_comma and (cell := unclear_thousands(cells, ",." if sheet.delimiter == ";" else ",")):
        place = Place(sheet.place.file, int(lines[cells.index(cell)]))
        hint = (
            "Save the column with no separator between thousands, or give this cell a fourth decimal place."
        )
        raise CircuitError(f"'{cell.strip()}' may be in thousands, or have three decimal places", place, hint)
    return column_of(cells, decimal_comma)


def _only_numbers(lines: list[str], sheet: Sheet) -> Column | None:
    """NumPy's own parser is ten times as fast, but takes only full rows of plain numbers."""
    # Between semicolons, a point may separate thousands.
    if not all(lines) or sheet.delimiter == ";":
        return None
    try:
        numbers = np.loadtxt(lines, delimiter=sheet.delimiter, comments=None, ndmin=2)
    except ValueError:
        return None
    return numbers if numbers.shape == (len(lines), len(sheet.names)) else None


def _rows(lines: list[str], sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    count = len(sheet.names)
    least = max(at for at, name in enumerate(sheet.names) if name) + 1
    for line, cells in _cells(lines, sheet):
        if len(cells) < least or any(map(str.strip, cells[count:])):
            cause = f"this row has {counted(len(cells), 'cell')}, but the header has {count:,}"
            hint = "Give one cell for each column. A missing value is an empty cell, or ?."
            raise CircuitError(cause, Place(sheet.place.file, line), hint)
        yield line, cells[:count] + [""] * (count - len(cells))


def _cells(lines: list[str], sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    """A value may begin with #, as colours do, so such a line is a comment only if it is no full row."""
    start = Place(sheet.place.file, sheet.first_line)
    if sheet.delimiter in (SPACE, MARKDOWN):
        yield from split_rows("\n".join(lines), sheet.delimiter, start)
        return
    # Were it not strict, a stray quote in a text would swallow the rows up to the next one.
    for line, cells in csv_records(lines, sheet.delimiter, start, operator.not_, strict=True):
        is_remark = is_comment(cells[0]) and (len(cells) != len(sheet.names) or cells[0][:2] == "# ")
        if any(map(str.strip, cells)) and not is_remark:
            yield line, cells
