"""The Diagram: what a picture shows, before it has a look or a layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

Number: TypeAlias = Fraction | float

# Past these a picture is a hairball, and Graphviz, which cannot be interrupted, takes many seconds.
MOST_NODES = 150
MOST_WIRES = 300
MOST_SPAN = 1_200


class Wire(NamedTuple):
    """`source` is the index of an earlier node. The wire to an output has no weight."""

    source: int
    weight: Number | None = None


class Node(NamedTuple):
    """A `copy` is a pass-through neuron, and a `layer` stands for all the neurons of one."""

    kind: Literal["input", "gate", "copy", "layer", "output"]
    name: str
    wires: tuple[Wire, ...] = ()
    function: str = ""
    bias: Number | None = None
    box: str | None = None
    # Known when input values are given. `total` is w·x + b.
    value: float | None = None
    total: Number | None = None

    @property
    def active(self) -> bool:
        return self.value is not None and self.value > 0.5


class Box(NamedTuple):
    """A sub-circuit or a layer. `parent` is the key of the box around it."""

    title: str
    parent: str | None = None


@dataclass(frozen=True)
class Diagram:
    """Nodes come after those that they read. When `layered`, each box is one column."""

    title: str
    note: str
    nodes: tuple[Node, ...]
    boxes: Mapping[str, Box]
    layered: bool = False

    @property
    def wire_count(self) -> int:
        return sum(len(node.wires) for node in self.nodes)
