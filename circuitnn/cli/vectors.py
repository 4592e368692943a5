"""The input rows that `run` and `draw` evaluate, in batches, so that memory stays bounded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer
from numpy.typing import NDArray

from circuitnn.cli.options import port_value, real_number, split_assignments
from circuitnn.cli.output import note
from circuitnn.formats.registry import Context, format_of
from circuitnn.model.activations import Reals
from circuitnn.model.errors import CircuitError, Place, listing
from circuitnn.model.ports import Bits, Ports
from circuitnn.model.table import DONT_CARE
from circuitnn.prove.pairing import pair

_BATCH_CELLS = 1 << 22
_BATCH_ROWS = 1 << 16
_MOST_LISTED_INPUTS = 40


class Stimulus(NamedTuple):
    """The options that give input rows or cycles. A command with such a parameter takes them all."""

    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Input values, such as a=1 b=0x2F.")
    ] = None
    table: Annotated[
        Path | None, typer.Option("--vectors", metavar="TABLE", help="Take its rows as inputs, or as cycles.")
    ] = None
    random: Annotated[
        int | None, typer.Option("--random", metavar="N", min=0, help="Take N random inputs or cycles.")
    ] = None
    seed: Annotated[int, typer.Option(min=0, help="The seed of random inputs.")] = 0
    cycles: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Hold the given inputs for N clock cycles.")
    ] = None

    @property
    def is_held(self) -> bool:
        return bool(self.assignments) or self.cycles is not None

    @property
    def is_one_row(self) -> bool:
        return self.ways == 1 and bool(self.assignments) and self.cycles is None

    @property
    def ways(self) -> int:
        """In how many ways rows are given. More than one is a mistake."""
        return self.is_held + (self.table is not None) + (self.random is not None)

    def rows(self, inputs: Ports, outputs: Ports, batch: int, smooth: bool = False) -> Iterator[NDArray[Any]]:
        if self.table:
            return _table_rows(inputs, outputs, self.table)
        if self.random is not None:
            return _random_rows(inputs, batch, self.random, self.seed)
        row, count = (
            _assigned_row(inputs, self.assignments or [], smooth),
            1 if self.cycles is None else self.cycles,
        )
        return (np.repeat(row, min(batch, count - start), axis=0) for start in range(0, count, batch))


def batch_rows(*columns: Ports) -> int:
    """A power of two, so that it fills whole words."""
    rows = min(_BATCH_ROWS, _BATCH_CELLS // (1 + sum(ports.width for ports in columns)))
    return 1 << max(6, rows.bit_length() - 1)


def all_rows(inputs: Ports, batch: int) -> Iterator[Bits]:
    if inputs.width > _MOST_LISTED_INPUTS:
        cause = f"2^{inputs.width} rows are past the limit of 2^{_MOST_LISTED_INPUTS}"
        raise CircuitError(cause, hint="Take a sample with --random N.")
    count = 1 << inputs.width
    return (inputs.counting_rows(start, min(start + batch, count)) for start in range(0, count, batch))


def _random_rows(inputs: Ports, batch: int, count: int, seed: int) -> Iterator[Bits]:
    rng = np.random.default_rng(seed)
    for start in range(0, count, batch):
        rows = min(batch, count - start)
        packed = np.frombuffer(rng.bytes(-(-rows * inputs.width // 8)), np.uint8)
        yield np.unpackbits(packed, count=rows * inputs.width).reshape(rows, inputs.width)


def _table_rows(inputs: Ports, outputs: Ports, path: Path) -> Iterator[Bits]:
    from circuitnn.formats.tables.text_file import read_chunks

    if (raw := _raw_rows(inputs, outputs, path)) is not None:
        step = batch_rows(inputs, outputs)
        yield from (raw[start : start + step] for start in range(0, len(raw), step))
        return
    if format_of(path).holds != "table":
        raise CircuitError(
            "--vectors takes a table", Place(str(path)), "Name a .csv, .tsv, .md, .txt, .cmp or .xlsx file."
        )
    for number, table in enumerate(read_chunks(path, Context(path, inputs=inputs, outputs=outputs))):
        if number == 0 and table.ignored_columns:
            note(f"{path}: these columns match no port: {listing(table.ignored_columns)}")
        if table.input_bits.max(initial=0) == DONT_CARE:
            row = int(np.argmax((table.input_bits == DONT_CARE).any(axis=1)))
            raise CircuitError("a vector's input is a don't-care", table.place(row), "Give it 0 or 1.")
        positions = pair((inputs, outputs), (table.inputs, Ports(())), "name", table.place()).inputs
        yield table.input_bits if table.inputs == inputs else table.input_bits[:, np.argsort(positions)]


def _raw_rows(inputs: Ports, outputs: Ports, path: Path) -> Bits | None:
    """A data set's rows as input bits. None for a table of the bits themselves."""
    if not inputs.features and path.suffix.lower() != ".npz":
        return None
    from circuitnn.formats.datasets.dataset_file import read_dataset
    from circuitnn.learn.data.encoding import input_bits, with_targets

    columns = [feature.column for feature in inputs.features.values()]
    data = read_dataset(path, [*columns, *inputs.by_name])
    if inputs.features and not _is_raw(data.columns, inputs):
        return None
    return input_bits(with_targets(data, None, inputs, outputs), inputs)


def _is_raw(given: Collection[str], inputs: Ports) -> bool:
    """Whether these name a data set's columns, and not the input bits that features make of them."""
    columns = {feature.column for feature in inputs.features.values()}
    bits = inputs.features.keys() - columns
    return bool(columns) and (columns.issubset(given) or bits.isdisjoint(given))


def _raw_row(inputs: Ports, texts: Mapping[str, str]) -> Bits:
    from circuitnn.learn.data.dataset import Dataset, column_of
    from circuitnn.learn.data.encoding import input_bits

    columns = dict.fromkeys(
        inputs.features[name].column if name in inputs.features else port.name
        for port in inputs
        for name in (inputs.names[at] for at in port.positions)
    )
    if missing := [name for name in columns if name not in texts]:
        hint = f"The circuit reads {listing(columns)}. Write ? for a value that is not known."
        raise CircuitError(f"no value is given for {listing(missing)}", hint=hint)
    if unused := [name for name in texts if name not in columns]:
        note(f"the circuit does not read {listing(unused)}")
    return input_bits(Dataset({name: column_of([text]) for name, text in texts.items()}), inputs)


def _assigned_row(inputs: Ports, assignments: Sequence[str], smooth: bool) -> Bits | Reals:
    """In the smooth view, a single bit may take any real value."""
    texts = split_assignments(assignments)
    if _is_raw(texts, inputs):
        return _raw_row(inputs, texts)
    reals = {
        name: real_number(text)
        for name, text in texts.items()
        if smooth and inputs.require(name, "input").bounds == (0, 1)
    }
    values = {name: 0 if name in reals else port_value(name, text, inputs) for name, text in texts.items()}
    row = np.array([inputs.flatten(values)], float if smooth else np.uint8)
    for name, real in reals.items():
        row[0, inputs.require(name, "input").positions[0]] = real
    return row
