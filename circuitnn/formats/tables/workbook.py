"""Excel workbooks, to and from CSV text, so that they are read and written as any other table is."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from typing import Any, BinaryIO

from circuitnn.model.errors import CircuitError, Place, listing

# Excel's own limits.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 1 << 20, 1 << 14, 32_767, 15


def workbook_text(data: bytes, source: str | None, expected: Collection[str] = ()) -> str:
    """The one visible sheet that holds anything, or else the one that holds the most expected names."""
    sheets = {title: rows for title, rows in _sheets(data, source).items() if any(map(any, rows))}
    wanted = {name.casefold() for name in expected}
    scores = {
        title: max(len(wanted & {cell.partition("[")[0].strip().casefold() for cell in row}) for row in rows)
        for title, rows in sheets.items()
    }
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        best = [
            title for title in best if any({"0", "1", "True"} & set(row) for row in sheets[title])
        ] or best
    if len(best) > 1:
        cause = f"more than one sheet may be the table: {listing(best)}"
        raise CircuitError(cause, Place(source), "Hide or remove the others, or save that one as CSV.")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sheets[best[0]] if best else [])
    return text.getvalue()


def _sheets(data: bytes, source: str | None) -> dict[str, list[list[str]]]:
    import openpyxl

    try:
        # openpyxl warns of the styles and extensions that it drops.
        with warnings.catch_warnings(action="ignore"):
            books = [
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=values).worksheets
                for values in (True, False)
            ]
            return {
                values.title: list(_rows(values, formulas, source))
                for values, formulas in zip(*books, strict=True)
                if values.sheet_state == "visible"
            }
    except CircuitError:
        raise
    except Exception as error:
        # A damaged file raises whatever the zip and XML libraries do.
        hint = "Save it again as .xlsx, with no password, or as CSV."
        raise CircuitError("this is not a readable Excel workbook", Place(source), hint) from error


def _rows(values: Any, formulas: Any, source: str | None) -> Iterator[list[str]]:
    """Some programs state a wrong size for a sheet, so it is read to its end."""
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, written in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for cell, formula in zip(row, written, strict=True):
            if cell.value is None and formula.data_type == "f" and cell.data_type == "n":
                cause = f"the formula in {formula.coordinate} was saved without its value"
                raise CircuitError(
                    cause, Place(source, formula.row), "Open it in a spreadsheet, and save it."
                )
        yield [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    if cell.value is not None and cell.is_date:
        # A day is stored as its midnight.
        return str(cell.value).removesuffix(" 00:00:00")
    if type(cell.value) not in (int, float):
        return "" if cell.value is None else " ".join(str(cell.value).splitlines())
    # A longer number was rounded when it was typed. It keeps an exponent, and is refused as a value.
    text = f"{cell.value:.{_MOST_DIGITS}g}"
    # Under the format 0000, the number 11 is shown as 0011.
    return text.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format) else text


def write_workbook(chunks: Iterable[bytes], stream: BinaryIO) -> None:
    import openpyxl

    book = openpyxl.Workbook()
    lines = (line for chunk in chunks for line in chunk.decode().splitlines())
    for number, row in enumerate(csv.reader(lines)):
        if number >= _MOST_ROWS or len(row) > _MOST_COLUMNS or max(map(len, row)) > _MOST_CHARACTERS:
            raise CircuitError("the table is larger than a worksheet can be", hint="Write .csv instead.")
        is_number = re.compile(f"0|-?[1-9][0-9]{{0,{_MOST_DIGITS - 1}}}").fullmatch
        book.worksheets[0].append([int(cell) if is_number(cell) else cell or None for cell in row])
    book.save(stream)
