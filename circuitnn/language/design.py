"""The Design: a circuit file as parsed, before its expressions, sub-circuits and training are resolved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from circuitnn.model.circuit import Circuit, GradingRules
from circuitnn.model.errors import Place
from circuitnn.model.expression import Node
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.table import Table
from circuitnn.model.training import TrainedGate, Training


class Formula(NamedTuple):
    """`target: text`. A target is a name, a bit or a slice."""

    target: str
    line: int
    text: str
    # The text as parsed, where parameters or loop variables were filled in.
    root: Node | None = None


class WeightedGate(NamedTuple):
    target: str
    line: int
    inputs: tuple[str, ...]
    perceptron: Perceptron
    # "bias" or "threshold", as it was written.
    offset_key: str = "bias"


class TypedGate(NamedTuple):
    target: str
    line: int
    inputs: tuple[str, ...]
    kind: str


type Definition = Formula | WeightedGate | TypedGate | TrainedGate


class Link(NamedTuple):
    """Another file, relative to this one, or a circuit that was passed in code."""

    target: str | Circuit
    line: int
    # The values that it gives to that file's parameters, sorted by name.
    parameters: tuple[tuple[str, int], ...] = ()


class Repetition(NamedTuple):
    """A definition in a loop. No pass needs fewer gates than `least` does."""

    least: Node
    line: int
    passes: int


@dataclass(frozen=True, eq=False)
class Design:
    inputs: Ports
    outputs: Ports
    # None for a file without `gates`, which is a spec. Its loops are expanded when it is first read.
    definitions: Sequence[Definition] | None
    uses: Mapping[str, Link] = field(default_factory=dict)
    # A table in the file itself is read on demand, since `--against` sets a file's checks aside.
    table: Callable[[], Table] | Link | None = None
    spec: tuple[Formula, ...] = ()
    # Names for the checks' own use, and what must be 1 on every input. An assertion has no target.
    let: tuple[Formula, ...] = ()
    assertions: tuple[Formula, ...] = ()
    reference: Link | None = None
    # Like `table`, but each row is the next cycle.
    sequence: Callable[[], Table] | Link | None = None
    state: Ports = field(default=Ports(()))
    # The start of each state bit that is not 0. None is either value.
    initial: Mapping[str, int | None] = field(default_factory=dict)
    next: Sequence[Formula] = ()
    assume: Formula | None = None
    rules: GradingRules | None = None
    training: Training = field(default_factory=Training)
    # The value that each parameter has. Every formula has them, and its loops, filled in already.
    parameters: Mapping[str, int] = field(default_factory=dict)
    name: str = ""
    description: str = ""
    source: str | None = None
    input_lines: Mapping[str, int] = field(default_factory=dict)
    output_lines: Mapping[str, int] = field(default_factory=dict)
    state_lines: Mapping[str, int] = field(default_factory=dict)
    repetitions: tuple[Repetition, ...] = ()

    @property
    def links(self) -> list[Link]:
        named = (*self.uses.values(), self.table, self.sequence, self.reference)
        return [each for each in named if isinstance(each, Link)]

    @property
    def has_checks(self) -> bool:
        return any((self.table, self.spec, self.reference, self.assertions, self.sequence))

    def path_of(self, link: Link) -> Path:
        # Files typed on Windows name their neighbours with backslashes.
        return Path(self.source or "").parent / str(link.target).replace("\\", "/")

    def place(self, line: int = 0) -> Place:
        return Place(self.source, line or None)
