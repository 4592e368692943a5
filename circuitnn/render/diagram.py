"""The Diagram: what a picture shows, before it has a style or a layout."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

type Number = Fraction | float

# Past these a picture is unreadable, and Graphviz, which cannot be interrupted, takes many seconds.
MOST_NODES = 120
MOST_WIRES = 200
# The levels that wires cross, summed over all wires.
MOST_SPAN = 600
# More weights than this into one level make a column that nobody can read.
_MOST_WEIGHTS_A_LEVEL = 60
_HUGE = 1e300


class Wire(NamedTuple):
    """`source` is the index of an earlier node. The wire to an output has no weight."""

    source: int
    weight: Number | None = None

    @property
    def size(self) -> float:
        """The weight's magnitude, kept finite for the sake of line widths."""
        weight = self.weight or 0
        return float(max(weight, -weight)) if -_HUGE < weight < _HUGE else _HUGE


class Vertex(NamedTuple):
    """A `copy` is a pass-through neuron, and a `layer` stands for all the neurons of one."""

    kind: Literal["input", "gate", "copy", "layer", "output"]
    name: str
    wires: tuple[Wire, ...] = ()
    function: str = ""
    bias: Number | None = None
    box: str | None = None
    # In a network, counted from 1.
    layer: int = 0
    # Known when input values are given. `total` is w·x + b.
    value: float | None = None
    total: Number | None = None

    @property
    def active(self) -> bool:
        return self.value is not None and self.value > 0.5


class Box(NamedTuple):
    """A sub-circuit. `parent` is the key of the box around it."""

    title: str
    parent: str | None = None


@dataclass(frozen=True)
class Diagram:
    """Nodes come after those that they read."""

    title: str
    note: str
    nodes: tuple[Vertex, ...]
    boxes: Mapping[str, Box] = field(default_factory=dict)
    warning: str = ""
    # The index of each next value's output, and of the input that is its state.
    feedback: tuple[tuple[int, int], ...] = ()

    @property
    def is_dense(self) -> bool:
        levels: list[int] = []
        weights: Counter[int] = Counter()
        for node in self.nodes:
            levels.append(1 + max((levels[wire.source] for wire in node.wires), default=-1))
            weights[levels[-1]] += len(node.wires) if node.kind == "gate" else 0
        return max(weights.values(), default=0) > _MOST_WEIGHTS_A_LEVEL

    @property
    def layer_count(self) -> int:
        return max((node.layer for node in self.nodes), default=0)
