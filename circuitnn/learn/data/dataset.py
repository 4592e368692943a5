"""The Dataset: named columns of numbers or text. Unlike a Table's, its rows may repeat and disagree."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from circuitnn.learn.data.numerals import MISSING, number_in, numbers_in
from circuitnn.model.errors import CircuitError, Place, did_you_mean, listing
from circuitnn.model.features import number_text

# Numbers, with NaN where one is missing, or else text, with the empty string where it is.
type Column = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    columns: Mapping[str, Column]
    # The columns to predict, where the format marks them.
    targets: tuple[str, ...] = ()
    # If not, the columns' names are made up, and they may pair with ports by position.
    is_named: bool = True
    source: str | None = None
    lines: NDArray[np.int64] | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, row: int | None = None) -> Place:
        return Place(self.source, None if row is None or self.lines is None else int(self.lines[row]))

    def find(self, name: str) -> str | None:
        """The column of that name, or else the only one that differs from it in letter case alone."""
        return name if name in self.columns else self._by_folded_name.get(name.casefold())

    @cached_property
    def _by_folded_name(self) -> Mapping[str, str | None]:
        found: dict[str, str | None] = {}
        for name in self.columns:
            found[name.casefold()] = None if name.casefold() in found else name
        return found

    def require(self, name: str) -> str:
        if (found := self.find(name)) is None:
            hint = did_you_mean(name, self.columns, f"The columns are {listing(self.columns)}.", cutoff=0.7)
            raise CircuitError(f"there is no column named '{name}'", self.place(), hint)
        return found

    def rows(self, chosen: NDArray[Any] | slice) -> Dataset:
        columns = {name: column[chosen] for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=None if self.lines is None else self.lines[chosen])

    def bad_cell(self, name: str, row: int, fault: str, hint: str) -> CircuitError:
        text = texts(self.columns[name][row : row + 1])[0]
        where = (
            f"column '{name}'"
            if self.lines is not None or len(self) == 1
            else f"column '{name}', row {row + 1:,}"
        )
        cell = f"'{text[:40]}'" if text else "an empty cell"
        return CircuitError(f"{where}: {cell} {fault}", self.place(row), hint)

    def numbers(self, name: str) -> Column:
        column = self.columns[name]
        if not is_text(column):
            return column
        values = [number_in(text) for text in column.tolist()]
        if None in values:
            hint = "Correct it, or leave the cell empty if the value is missing."
            raise self.bad_cell(name, values.index(None), "is not a number", hint)
        return np.array(values, float)


def is_text(column: Column) -> bool:
    return column.dtype.kind == "U"


def is_missing(column: Column) -> NDArray[np.bool_]:
    return np.asarray(column == "" if is_text(column) else column != column)


def texts(column: Column) -> Column:
    if is_text(column):
        return column
    values, index = np.unique(column, return_inverse=True)
    texts: Column = np.array([number_text(value) for value in values.tolist()], str)[index]
    return texts


def column_of(cells: Sequence[str], decimal_comma: bool = False) -> Column:
    """Numbers if every filled cell is one. True and False are 1 and 0."""
    distinct = set(cells)
    if (numbers := numbers_in(distinct, decimal_comma)) is not None:
        return np.fromiter(map(numbers.__getitem__, cells), float, len(cells))
    # An accent may be stored with its letter or apart from it.
    clean = {each: unicodedata.normalize("NFC", each.strip()) for each in distinct}
    clean |= {each: "" for each, text in clean.items() if text.lower() in MISSING}
    return np.array([*map(clean.__getitem__, cells)], str)
