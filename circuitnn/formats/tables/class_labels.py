"""The cells of a port whose values stand for a classifier's labels."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from circuitnn.formats.netlists.escaping import decoded, encoder
from circuitnn.formats.netlists.text import excerpt
from circuitnn.formats.tables.cells import Cells
from circuitnn.formats.tables.values import BadCell, is_open
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Bits
from circuitnn.model.table import DONT_CARE

_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?")
# What a reader would take for a comment, a divider or padding, and a spreadsheet for a formula.
_MISREAD = r"""[#|]|^[-=+@'"\s]|\s$"""


def is_number(label: str) -> bool:
    return bool(_NUMBER.fullmatch(label))


def label_spellings(labels: Sequence[str], forbidden: str) -> list[str]:
    """Each label as a cell's text. What a cell cannot hold is percent-encoded."""
    encode = encoder("|".join(filter(None, [_MISREAD, forbidden])))
    return [label if is_number(label) else encode(label) or "%_" for label in labels]


def label_cells(bits: Bits, spellings: Sequence[str], dont_care: str) -> Bits:
    """(rows, bits) of one port as (rows, bytes). Short cells have NUL bytes in front."""
    numbers = np.where((bits == DONT_CARE).any(axis=1), -1, bits @ (1 << np.arange(bits.shape[1])))
    # A value past the last label is written as a number.
    unlabelled = np.unique(numbers[numbers >= len(spellings)])
    texts = [text.encode() for text in (*spellings, *map(str, unlabelled), dont_care)]
    size = max(map(len, texts))
    choices = np.frombuffer(b"".join(text.rjust(size, b"\0") for text in texts), np.uint8).reshape(-1, size)
    return choices.take(np.minimum(numbers, len(spellings)) + unlabelled.searchsorted(numbers), axis=0)


def label_bits(cells: Cells, width: int, labels: Sequence[str]) -> Bits:
    """The number of each cell's label, as (cells, width). A label is never taken for a don't-care."""
    numbers = {label: number for number, label in enumerate(labels)}
    # A data frame may print -1 as -1.0.
    respelt = {f"{label}.0": number for label, number in numbers.items() if is_number(label)}

    @cache
    def bits_of(text: str) -> bytes | None:
        number = numbers.get(decoded(text), numbers.get(text, respelt.get(text)))
        if number is None:
            return bytes([DONT_CARE]) * width if is_open(text) else None
        return bytes(number >> place & 1 for place in range(width))

    rows = []
    for index in range(len(cells.lengths())):
        if (row := bits_of(text := cells.string(index))) is None:
            hint = f"The labels are {listing(labels)}."
            raise BadCell(index, CircuitError(f"{excerpt(text)} is not a label of the model", hint=hint))
        rows.append(row)
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, width)
