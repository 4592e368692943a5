"""The Verdict: what a check established, and the evidence when it failed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from circuitnn.hooks import Displayable
from circuitnn.model.errors import NOWHERE, Place
from circuitnn.model.evaluator import Step

type Status = Literal["proved", "passed", "failed", "undecided"]


@dataclass(frozen=True, repr=False)
class Verdict(Displayable):
    """Truthy when proved or passed."""

    status: Status
    method: str
    message: str
    # On failure: a value for each input port, and for each output port that is wrong there.
    counterexample: Mapping[str, int] | None = None
    expected: Mapping[str, int] | None = None
    actual: Mapping[str, int] | None = None
    # The gates that the wrong outputs depend on, as the plain evaluator replayed them.
    steps: tuple[Step, ...] = ()
    # The definition of the first wrong output, or the assertion that is false.
    place: Place = NOWHERE
    # When undecided: the output bits that were proved in time.
    proved_outputs: tuple[str, ...] = ()
    # How ports were paired or a network was read, and which table columns were ignored.
    notes: tuple[str, ...] = ()
    # For an output port whose values stand for a classifier's labels: the label of each value.
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # From `verify_files` with a key: the share of rows that are right, where they can be counted,
    # and the size of the flattened circuit.
    share_right: float | None = None
    gates: int | None = None
    depth: int | None = None
    # The text of the assertion that is false. `actual` then has the values that it reads.
    assertion: str | None = None
    # On failure over time: a value for each input port in each cycle. The last cycle is the wrong one.
    cycles: tuple[Mapping[str, int], ...] | None = None
    # The circuit's value for each output port in those cycles.
    cycle_outputs: tuple[Mapping[str, int], ...] = ()
    # Where those cycles start, for each state bit whose start is free: in the circuit, and in its reference.
    start: Mapping[str, int] = field(default_factory=dict)
    reference_start: Mapping[str, int] = field(default_factory=dict)
    # When undecided over time, or if a shorter failure may exist: no run fails within so many cycles.
    bound: int | None = None

    @property
    def headline(self) -> str:
        return self.message if self.status == "failed" else f"{self.message} ({self.method})"

    def __bool__(self) -> bool:
        return self.status in ("proved", "passed")

    def __str__(self) -> str:
        return f"{self.status}: {self.message}"

    def __repr__(self) -> str:
        return f"<Verdict {self}>"
