"""The numbers in a data set's cells, as people and spreadsheets write them."""

import math
import re
from collections.abc import Callable, Collection
from functools import partial

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
# These may be categories, so they stand for a missing value only among numbers.
_MISSING_NUMBER = MISSING | {"none", "-", "."}
_TRUTH = {"false": 0.0, "true": 1.0}
# By the decimal mark: a number with a currency, a percent sign or its thousands set apart.
_FORMATTED = {
    mark: re.compile(
        r"(?P<sign>[-+]?)[$€£¥]?\s?"
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?:[{separator}'\s][0-9]{{3}})+|[0-9]+)"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?\s?(?P<unit>[%$€£¥]?)"
    )
    for mark, separator in (".,", ",.")
}


def number_in(text: str) -> float | None:
    """NaN for a missing value, and None for anything else that is no number."""
    if text.lower() in _MISSING_NUMBER:
        return math.nan
    try:
        # Python would read 1_2 as 12.
        return None if "_" in text else float(text)
    except ValueError:
        return _TRUTH.get(text.lower())


def numbers_in(cells: Collection[str], decimal_comma: bool) -> dict[str, float] | None:
    """The number of each cell, in the first notation that fits them all."""
    notations: list[Callable[[str], float | None]] = [_with_either_mark if decimal_comma else number_in]
    notations += [partial(_formatted, mark) for mark in (",." if decimal_comma else ".,")]
    for read in notations:
        numbers = {}
        for cell in cells:
            if (number := read(cell.strip())) is None:
                break
            numbers[cell] = number
        else:
            return numbers
    return None


def unclear_thousands(cells: Collection[str], marks: str) -> str | None:
    """A cell such as 1.260, if its column suggests 1260: the others are like it, or like 950."""
    grouped, hundreds = [], False
    for cell in cells:
        if re.fullmatch(rf"-?[1-9][0-9]{{0,2}}[{marks}][0-9]{{3}}", text := cell.strip()):
            grouped.append(cell)
        elif re.fullmatch("-?[0-9]{1,3}", text):
            hundreds |= abs(int(text)) >= 100
        elif text.lower() not in _MISSING_NUMBER:
            return None
    return grouped[0] if grouped and hundreds else None


def _with_either_mark(text: str) -> float | None:
    return number_in(text.replace(",", "."))


def _formatted(mark: str, text: str) -> float | None:
    if text.lower() in _MISSING_NUMBER:
        return math.nan
    if not (parts := _FORMATTED[mark].fullmatch(text)):
        return None
    whole, exponent = re.sub("[^0-9]", "", parts["whole"]), -2 if parts["unit"] == "%" else 0
    return float(f"{parts['sign']}{whole}.{parts['fraction'] or 0}e{exponent}")
