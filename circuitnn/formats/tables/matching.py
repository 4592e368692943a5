"""Columns that match no port are left out. These are the ones whose loss would weaken a check."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from circuitnn.formats.tables.values import is_bit, looks_like_value
from circuitnn.model.errors import CircuitError, listing
from circuitnn.model.ports import Ports


class Unmatched(NamedTuple):
    """The names of columns that hold values, by what the table itself says that they are."""

    inputs: list[str]
    outputs: list[str]
    unmarked: list[str]

    @classmethod
    def of(
        cls,
        names: Mapping[int, str],
        samples: Sequence[list[str]],
        taken: tuple[Collection[int], Collection[int]],
        marked_outputs: Collection[int],
    ) -> "Unmatched":
        """`names` are by cell, and `taken` are the cells that matched inputs and outputs."""
        found = cls([], [], [])
        for cell, name in names.items():
            values = samples[cell]
            are_bits = all(map(is_bit, values))
            numbers_rows = counts_upward(values) and (cell == min(names) or not are_bits)
            if cell in taken[1] or not values or numbers_rows or not all(map(looks_like_value, values)):
                continue
            if cell in marked_outputs:
                found.outputs.append(name)
            elif cell not in taken[0] and (marked_outputs or are_bits):
                (found.inputs if marked_outputs else found.unmarked).append(name)
        return found


def counts_upward(values: list[str]) -> bool:
    return values in (list(map(str, range(start, start + len(values)))) for start in (0, 1))


def missing_port_error(names: Sequence[str], role: str, ports: Ports | None) -> CircuitError:
    return CircuitError(
        f"the circuit has no {role} named {listing(names)}, as this table does",
        hint=f"The circuit's {role}s are {ports}. Make the names agree, or remove the column.",
    )
