"""Waveforms as a Value Change Dump (IEEE 1364), which GTKWave and Surfer show. A unit of time is a cycle."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from vcd import VCDWriter

from circuitnn.formats.files import atomic_file
from circuitnn.formats.netlists.escaping import encoder
from circuitnn.logic.table_arrays import row_numbers
from circuitnn.model.ports import Bits, Ports

# A name is one word of printable ASCII, and only keywords start with a dollar sign.
_spelt = encoder(r"[^!-~]|^\$")


class Waveforms:
    """A port that has the same bits as an earlier one, such as an output that is a state, appears once."""

    def __init__(self, writer: VCDWriter, name: str, groups: Sequence[Ports]) -> None:
        self._writer = writer
        self.cycles = 0
        self._last: Bits | None = None
        self._variables = []
        self._columns: list[list[int]] = []
        scope, start = [_spelt(name)], 0
        shown: dict[str, set[str]] = {}
        for ports in groups:
            for port in ports:
                label, bits = _spelt(port.name), {ports.names[position] for position in port.positions}
                while label in shown and shown[label] != bits:
                    label += "_"
                if label not in shown:
                    shown[label] = bits
                    self._variables.append(writer.register_var(scope, label, "wire", port.width))
                    self._columns.append([start + position for position in port.positions])
            start += ports.width

    def add(self, rows: Bits) -> None:
        """More cycles: a row for each, with the flat bits of all the groups."""
        if not len(rows):
            return
        differs = rows != np.vstack([1 - rows[0] if self._last is None else self._last, rows[:-1]])
        changed = np.empty((len(rows), len(self._columns)), bool)
        values = []
        for index, columns in enumerate(self._columns):
            changed[:, index] = differs[:, columns].any(axis=1)
            values.append(iter(row_numbers(rows[:, columns][changed[:, index]])))
        for cycle, row in enumerate(changed, self.cycles):
            for index in row.nonzero()[0].tolist():
                self._writer.change(self._variables[index], cycle, next(values[index]))
        self.cycles += len(rows)
        self._last = rows[-1].copy()


@contextmanager
def waveform_file(path: Path, name: str, groups: Sequence[Ports]) -> Iterator[Waveforms]:
    with atomic_file(path) as stream:
        text = io.TextIOWrapper(stream, "ascii", newline="\n")
        # With no date, the same run gives the same file.
        writer = VCDWriter(text, timescale="1 ns", date="", version="circuitnn")
        waveforms = Waveforms(writer, name, groups)
        yield waveforms
        writer.close(waveforms.cycles)
        text.detach()
