"""Reads a data set, by its file's extension."""

from collections.abc import Collection
from pathlib import Path

from circuitnn.formats.datasets.delimited import parse_dataset
from circuitnn.formats.files import decode, read_bytes
from circuitnn.formats.registry import FORMATS, Context
from circuitnn.learn.data.arrays import dataset_of, transposed
from circuitnn.learn.data.dataset import Dataset
from circuitnn.model.errors import CircuitError, Place, errors_at, listing

SUFFIXES = (*(suffix for suffix, format in FORMATS.items() if format.holds == "table"), ".pla", ".npz")


def read_dataset(path: Path, expected: Collection[str] = ()) -> Dataset:
    """Names of `expected` columns help to find the header, and the sheet of a workbook."""
    source, suffix = str(path), path.suffix.lower()
    if suffix not in SUFFIXES:
        raise CircuitError(
            "this is not a data set", Place(source), f"A data set is one of {' '.join(SUFFIXES)}"
        )
    data = read_bytes(path)
    with errors_at(Place(source)):
        if suffix == ".npz":
            return _read_arrays(data, source)
        if suffix == ".pla":
            return _read_pla(data, path)
        if suffix == ".xlsx":
            from circuitnn.formats.tables.workbook import workbook_text

            return parse_dataset(workbook_text(data, source, expected), source, expected)
        return parse_dataset(decode(data, source), source, expected)


def _read_arrays(data: bytes, source: str) -> Dataset:
    from circuitnn.formats.networks.npz import members

    arrays = {key.lower(): array for key, array in members(data)}
    if "x" not in arrays:
        hint = f"Write it with numpy.savez(path, X=X, y=y). This one holds {listing(arrays) or 'nothing'}."
        raise CircuitError("a data set in .npz has the arrays X and y", hint=hint)
    return dataset_of(arrays["x"], arrays.get("y"), source)


def _read_pla(data: bytes, path: Path) -> Dataset:
    """Each row is one example, whatever the file's type."""
    from circuitnn.formats.netlists.pla import read_rows

    table, _ = read_rows(data, Context(path))
    if not len(table):
        raise CircuitError("the data set has no rows")
    for bits in (table.input_bits, table.output_bits):
        if (is_open := (bits > 1).any(axis=1)).any():
            cause = "this row has a don't-care, so it is not one example"
            hint = "Give each cell 0 or 1. For a circuit that matches the file exactly, use circuitnn synth."
            raise CircuitError(cause, table.place(int(is_open.argmax())), hint)
    columns = [*transposed(table.input_bits), *transposed(table.output_bits)]
    names = (*table.inputs.names, *table.outputs.names)
    is_named = b".ilb" in data
    return Dataset(
        dict(zip(names, columns, strict=True)), table.outputs.names, is_named, str(path), table.lines
    )
