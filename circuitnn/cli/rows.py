"""Evaluated rows as a text table, as CSV or as JSON."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from circuitnn.cli.output import is_colourful, one_line, print_columns, say, styled
from circuitnn.cli.traces import Tracer
from circuitnn.formats.tables.class_labels import is_number, label_spellings
from circuitnn.formats.tables.writing import BLOCK, csv_header, csv_rows
from circuitnn.model.ports import Bits, Port, Ports, format_labelled

# Gives the text that is printed for each of a port's labels.
Speller = Callable[[Sequence[str]], list[str]]


class Batch(NamedTuple):
    """(rows, flat bits) on each side. The smooth view has real numbers, in place of uint8."""

    inputs: NDArray[Any]
    outputs: NDArray[Any]
    # That of a clocked circuit in each cycle. It has columns only if it is to be shown.
    state: Bits | None = None

    def seen(self, row: int) -> list[Any]:
        """What the gates read in a row: the inputs, and then any state."""
        return [*self.inputs[row].tolist(), *([] if self.state is None else self.state[row].tolist())]


class RowPrinter:
    """In the smooth view, each bit is a column of its own. Otherwise a bus is one column."""

    def __init__(self, inputs: Ports, outputs: Ports, batches: Iterable[Batch], smooth: bool) -> None:
        self._inputs, self._outputs = (
            _Unbundled(each.names) if smooth else each for each in (inputs, outputs)
        )
        self._batches = batches
        self._smooth = smooth

    def print_csv(self) -> None:
        sys.stdout.flush()
        header = csv_header(self._inputs, self._outputs)
        for batch in self._batches:
            # The header waits for the first rows, so that a bad file of vectors prints nothing.
            sys.stdout.buffer.write(header)
            sys.stdout.buffer.write(self._csv(batch, self._outputs, ".6g"))
            header = b""
        sys.stdout.buffer.write(header)

    def print_table(self, tracer: Tracer | None, numbered: bool) -> None:
        """Numbered rows are cycles, counted from 0."""
        names = [one_line(port.name) for ports in (self._inputs, self._outputs) for port in ports]
        split = len(self._inputs.by_name)
        digits = [max(len(str(end)) for end in port.bounds) for port in (*self._inputs, *self._outputs)]
        for index, port in enumerate(self._outputs, split):
            digits[index] = max(
                map(len, _as_cells(self._outputs.labels.get(port.name, ()))), default=digits[index]
            )
        digits[split:] = [6] * len(digits[split:]) if self._smooth else digits[split:]
        fields = [f"%{max(len(name), width)}s" for name, width in zip(names, digits, strict=True)]
        bar = "│" if is_colourful(sys.stdout) else "|"
        template = " ".join([*fields[:split], bar, *fields[split:]])
        template = f"%5s {template}" if numbered else template
        header, cycles = template % ("cycle", *names)[not numbered :], count()
        for batch, lines in self._cells(".4f", _as_cells):
            for cells in lines if numbered else ():
                cells.insert(0, str(next(cycles)))
            if header:
                say(styled(header, "bold"))
                header = ""
            if tracer is None:
                sys.stdout.write("".join([template % tuple(cells) + "\n" for cells in lines]))
                continue
            for row, cells in enumerate(lines):
                say(template % tuple(cells))
                tracer.print(batch.seen(row), "    ")

    def print_values(self, tracer: Tracer | None) -> None:
        """The outputs of a single row, one to a line."""
        [(batch, [cells])] = self._cells(".4f", lambda labels: [*map(one_line, labels)])
        if tracer:
            tracer.print(batch.seen(0), "")
            say()
        values = zip(self._outputs, cells[len(self._inputs.by_name) :], strict=True)
        for port, text in values:
            is_wide = port.width > 4 and port.name not in self._outputs.labels
            in_hex = (
                styled(f"(0x{int(text) % (1 << port.width):0{-(-port.width // 4)}x})", "dim")
                if is_wide
                else ""
            )
            print_columns([[f"{port.name} = {text}", in_hex]])

    def print_json(self, tracer: Tracer | None, more: dict[str, Any]) -> None:
        """One object. Its rows are streamed, and `more` holds the members that follow them."""
        inputs, outputs = (
            ", ".join(json.dumps(port.name).replace("%", "%%") + ": %s" for port in ports)
            for ports in (self._inputs, self._outputs)
        )
        template = f'    {{"inputs": {{{inputs}}}, "outputs": {{{outputs}}}%s}}'
        opening = '{\n  "rows": ['
        for batch, lines in self._cells(".17g", _as_json):
            for row, cells in enumerate(lines):
                trace = f", {json.dumps(tracer.json(batch.seen(row)))[1:-1]}" if tracer else ""
                sys.stdout.write(f"{opening}\n{template % (*cells, trace)}")
                opening = ","
        members = "".join(f",\n  {json.dumps(key)}: {json.dumps(value)}" for key, value in more.items())
        print(f"{opening.strip(',')}\n  ]{members}\n}}")

    def _cells(self, real_format: str, spell: Speller) -> Iterator[tuple[Batch, list[list[str]]]]:
        numbered = (
            Ports(self._outputs.names, signed=self._outputs.signed) if self._outputs.labels else self._outputs
        )
        spellings = {
            index: spell(self._outputs.labels[port.name])
            for index, port in enumerate(self._outputs, len(self._inputs.by_name))
            if port.name in self._outputs.labels
        }
        for batch in self._batches:
            lines = bytes(self._csv(batch, numbered, real_format)).decode().splitlines()
            rows = [line.split(",") if line else [] for line in lines]
            for index, texts in spellings.items():
                for cells in rows:
                    cells[index] = format_labelled(int(cells[index]), texts)
            yield batch, rows

    def _csv(self, batch: Batch, outputs: Ports, real_format: str) -> bytes:
        if not self._smooth:
            return csv_rows(self._inputs, outputs, batch.inputs, batch.outputs)
        line = ",".join(["%.15g"] * self._inputs.width + [f"%{real_format}"] * self._outputs.width) + "\n"
        return (line * len(batch.inputs) % tuple(np.hstack(batch[:2]).ravel().tolist())).encode()


def _as_cells(labels: Sequence[str]) -> list[str]:
    return label_spellings(labels, BLOCK.forbidden)


def _as_json(labels: Sequence[str]) -> list[str]:
    return list(labels if all(map(is_number, labels)) else map(json.dumps, labels))


class _Unbundled(Ports):
    """Ports in which no bits form a bus."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(names)
        self.by_name = {name: Port(name, (position,)) for position, name in enumerate(names)}
