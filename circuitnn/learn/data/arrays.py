"""Data sets from arrays and data frames."""

from typing import Any

import numpy as np

from circuitnn.learn.data.dataset import Column, Dataset, column_of
from circuitnn.model.errors import CircuitError, Place, counted

_ROWS_AT_ONCE = 1024


def dataset_of(X: Any, y: Any = None, source: str | None = None) -> Dataset:
    """`X` has a row for each example, which may be an image. A data frame's columns keep their names."""
    is_named = hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)
    if is_named and len(set(X.columns)) < len(X.columns):
        raise CircuitError("two columns of X have the same name", Place(source), "Rename one of the two.")
    if is_named:
        columns = {name: _column(np.asarray(X[name]), source) for name in X.columns}
    else:
        columns = {f"x{at}": each for at, each in enumerate(_columns(X, "X", 2, source))}
    inputs = Dataset(columns, (), is_named, source)
    if not len(inputs):
        raise CircuitError("X is empty", Place(source), "Give it a row for each example.")
    if y is None:
        return inputs
    found = _columns(y, "y", 1, source)
    if not found or len(found[0]) != len(inputs):
        cause = f"X has {counted(len(inputs), 'row')}, but y has {len(found[0]) if found else 0:,}"
        raise CircuitError(cause, Place(source), "Give one label for each row.")
    stem = y.name if isinstance(getattr(y, "name", None), str) else "y"
    while any(name in columns for name in (stem, *(f"{stem}{at}" for at in range(len(found))))):
        stem += "_"
    targets = {stem: found[0]} if len(found) == 1 else {f"{stem}{at}": each for at, each in enumerate(found)}
    return Dataset(columns | targets, tuple(targets), is_named, source)


def _columns(given: Any, name: str, least_axes: int, source: str | None) -> list[Column]:
    try:
        array = np.asarray(given)
    except ValueError:
        raise CircuitError(f"the rows of {name} differ in length", Place(source)) from None
    if array.ndim < least_axes:
        hint = "Give it a row for each example."
        raise CircuitError(f"{name} has the shape {array.shape}", Place(source), hint)
    rows = array.reshape(len(array), -1) if array.size else np.empty((0, 0))
    return [_column(each, source) for each in transposed(rows)]


def transposed(rows: Column) -> Column:
    """A contiguous copy. Made in blocks that fit in the cache, it takes a fraction of NumPy's own time."""
    columns = np.empty(rows.shape[::-1], rows.dtype)
    for row in range(0, len(rows), _ROWS_AT_ONCE):
        for at in range(0, len(columns), _ROWS_AT_ONCE):
            down, across = slice(row, row + _ROWS_AT_ONCE), slice(at, at + _ROWS_AT_ONCE)
            columns[across, down] = rows[down, across].T
    return columns


def _column(values: Column, source: str | None) -> Column:
    if values.dtype.kind in "biuf":
        return values.view(np.uint8) if values.dtype == bool else values
    if values.dtype.kind == "M":
        # Dates are text, as they are in a CSV file.
        values = np.where(np.isnat(values), "", np.datetime_as_string(values, "auto"))
    if values.dtype.kind not in "OSU":
        raise CircuitError(f"values of type {values.dtype} are neither numbers nor text", Place(source))
    cells = (cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in values.tolist())
    return column_of(["" if cell is None else str(cell) for cell in cells])
