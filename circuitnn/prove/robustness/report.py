"""What was established about each row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from circuitnn.model.errors import counted
from circuitnn.prove.verdict import Status

_WORST_FIRST: tuple[Status, ...] = ("failed", "undecided", "passed", "proved")


@dataclass(frozen=True)
class RobustRow:
    """*Proved* is that no neighbour changes the output, and *passed* that none did but for float rounding."""

    status: Status
    method: str
    # The model's value for each output port on the row itself.
    output: Mapping[str, int]
    # On how many neighbours the output differs. None if they were not counted.
    changed: int | None = None
    # On failure: a value for each input port, the bits that were flipped, and the output there.
    counterexample: Mapping[str, int] | None = None
    flipped: tuple[str, ...] = ()
    counterexample_output: Mapping[str, int] | None = None


@dataclass(frozen=True, repr=False)
class Robustness:
    """Truthy when every row is proved or passed."""

    rows: tuple[RobustRow, ...]
    flips: int
    # How many inputs differ from a row in 1 to `flips` bits.
    neighbours: int
    notes: tuple[str, ...] = ()

    @property
    def status(self) -> Status:
        """The worst of any row."""
        return min((row.status for row in self.rows), key=_WORST_FIRST.index, default="proved")

    def __bool__(self) -> bool:
        return self.status in ("proved", "passed")

    def __str__(self) -> str:
        statuses = Counter(row.status for row in self.rows)
        tally = ", ".join(f"{statuses[each]:,} {each}" for each in reversed(_WORST_FIRST) if statuses[each])
        return f"{counted(len(self.rows), 'row')}, up to {counted(self.flips, 'flip')}: {tally}"

    def __repr__(self) -> str:
        return f"<Robustness of {self}>"
