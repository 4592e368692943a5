"""The Table: rows of input and output bits, with don't-cares on both sides."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from circuitnn.hooks import Displayable
from circuitnn.model.errors import NeedsOption, Place, counted
from circuitnn.model.ports import Bits, Ports

DONT_CARE = 2


@dataclass(frozen=True, eq=False, repr=False)
class Table(Displayable):
    """Cells are 0, 1 or DONT_CARE, shaped (rows, flat bits). Test vectors may have no outputs.

    Readers refuse rows that contradict each other. With `unlisted="zero"` there are none:
    an output is 1 where any row says 1, else a don't-care where any row says so, else 0.
    """

    inputs: Ports
    outputs: Ports
    input_bits: Bits
    output_bits: Bits
    unlisted: Literal["unknown", "zero"] = "unknown"
    # Columns of the file that matched no port. Commands name them.
    ignored_columns: tuple[str, ...] = ()
    source: str | None = None
    lines: NDArray[np.int64] | None = None
    # Those of the ignored columns that may be ports. With any, a circuit is at best passed.
    unchecked_columns: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.input_bits)

    def __repr__(self) -> str:
        return f"<Table ({self.inputs}) -> {self.outputs}: {counted(len(self), 'row')}>"

    def check_has_outputs(self) -> None:
        if not self.outputs.width:
            hint = "Put a | column before the outputs, or name them with --outputs."
            raise NeedsOption("the table does not say which columns are outputs", self.place(), hint)

    def place(self, row: int | None = None) -> Place:
        return Place(self.source, None if row is None or self.lines is None else int(self.lines[row]) or None)
