"""The Design: a circuit file as parsed, before its expressions, sub-circuits and training are resolved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import NOWHERE, Place
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.table import Table


class Formula(NamedTuple):
    """`target: text`. A target is a name, a bit or a slice."""

    target: str
    line: int
    text: str


class WeightedGate(NamedTuple):
    target: str
    line: int
    inputs: tuple[str, ...]
    perceptron: Perceptron


class TypedGate(NamedTuple):
    target: str
    line: int
    inputs: tuple[str, ...]
    kind: str


class TrainedGate(NamedTuple):
    """`function` is what one gate is taught; None means that it is learned from the spec."""

    target: str
    line: int
    inputs: tuple[str, ...]
    function: str | None
    width: int | None
    activation: Activation


Definition: TypeAlias = Formula | WeightedGate | TypedGate | TrainedGate


class Link(NamedTuple):
    """Another file, relative to this one, or a circuit that was passed in code."""

    target: str | Circuit
    line: int


@dataclass(frozen=True)
class Training:
    """The `training` section. None leaves the choice to the trainer."""

    optimizer: Literal["perceptron", "sgd", "adam"] | None = None
    loss: Literal["cross-entropy", "mse"] | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    epochs: int | None = None
    target_loss: float | None = None
    init: Literal["random", "zeros"] | None = None
    seed: int | None = None
    restarts: int | None = None
    place: Place = NOWHERE


@dataclass(frozen=True, eq=False)
class Design:
    inputs: Ports
    outputs: Ports
    # None for a file without `gates`, which is a spec.
    definitions: tuple[Definition, ...] | None
    uses: Mapping[str, Link] = field(default_factory=dict)
    # A table in the file itself is read on demand, since `--against` sets a file's checks aside.
    table: Callable[[], Table] | Link | None = None
    spec: tuple[Formula, ...] = ()
    reference: Link | None = None
    assume: Formula | None = None
    training: Training = field(default_factory=Training)
    name: str = ""
    description: str = ""
    source: str | None = None
    input_lines: Mapping[str, int] = field(default_factory=dict)
    output_lines: Mapping[str, int] = field(default_factory=dict)

    def place(self, line: int = 0) -> Place:
        return Place(self.source, line or None)


class Learner(NamedTuple):
    """One gate whose weights are still to be learned. Until then they are all zero."""

    gate: str
    definition: TrainedGate
    # Its input i is the gate's input i. None for a gate that is learned from the spec.
    target: Circuit | None


class Untrained(NamedTuple):
    """A circuit as elaborated, and its gates that still need training, if any."""

    circuit: Circuit
    learners: tuple[Learner, ...]
    training: Training
