"""A diagram as DOT text. Node i is `n<i>`, and the weight on its wire j is the badge `n<i>w<j>`.

A badge is a node of its own, so Graphviz keeps other wires and weights clear of it; a dense diagram has
none. A signal enters a sub-circuit once, at a junction, and fans out inside.
The title of layer k is the node `layer<k>`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from circuitnn.render import styles
from circuitnn.render.diagram import Diagram, Vertex
from circuitnn.render.styles import Attributes

_INVISIBLE: Attributes = {"style": "invis"}


class DotWriter:
    def __init__(self, diagram: Diagram, plain: bool = False) -> None:
        """`plain` has one node a gate and one edge a wire, as other programs expect."""
        self._diagram, self._nodes = diagram, diagram.nodes
        self._plain = plain
        self._dense = diagram.is_dense
        self._wires = [wire for node in self._nodes for wire in node.wires]
        # (box, source): the name of the junction at which that node's signal enters that box.
        self._junctions: dict[tuple[str, int], str] = {}
        for node in () if self._plain else self._nodes:
            for source, _ in node.wires:
                if node.box is not None and not self._is_within(self._nodes[source], node.box):
                    self._junctions.setdefault((node.box, source), f"j{len(self._junctions)}")

    def text(self, **graph: str | float) -> str:
        """The whole graph. Keywords are Graphviz's own graph attributes."""
        heading = styles.heading(self._diagram)
        statements = [
            *self._layer_titles(),
            *self._contents(None),
            *self._ranks(),
            *self._input_order(),
            *self._trunks(),
            *self._branches(),
            *(statement(f"n{end} -> n{state}", styles.FEEDBACK) for end, state in self._diagram.feedback),
        ]
        return digraph({**self._spacing(), **heading, **graph}, statements)

    def _stops(self, index: int, position: int) -> list[str]:
        """Where a node's wire starts, its badge if it has one, and where it ends."""
        node = self._nodes[index]
        source = node.wires[position].source
        start = f"n{source}" if node.box is None else self._junctions.get((node.box, source), f"n{source}")
        return [start, *([f"n{index}w{position}"] if self._has_badges(node) else []), f"n{index}"]

    def _has_badges(self, node: Vertex) -> bool:
        return node.kind == "gate" and not (self._plain or self._dense)

    def _is_within(self, node: Vertex, box: str) -> bool:
        around = node.box
        while around is not None and around != box:
            around = self._diagram.boxes[around].parent
        return around is not None

    def _spacing(self) -> Attributes:
        """Wires that fan out widely need room. Junctions add ranks, so those are packed closer."""
        fanout = max(Counter(wire.source for wire in self._wires).values(), default=0)
        gap = 0.3 if self._junctions else round(min(max(0.55, 0.3 + 0.08 * fanout), 1.3), 2)
        gap = 2.2 if self._dense else gap
        return {"rankdir": "LR", "newrank": "true", "nodesep": 0.16, "ranksep": gap}

    def _layer_titles(self) -> Iterator[str]:
        """Clusters would be simpler, but Graphviz does not reorder their nodes to spare crossings."""
        layers = range(1, self._diagram.layer_count + 1)
        yield from (statement(f"layer{layer}", styles.title_style(f"layer {layer}")) for layer in layers)
        yield from (statement(f"layer{a} -> layer{b}", _INVISIBLE) for a, b in pairwise(layers))

    def _contents(self, box: str | None) -> Iterator[str]:
        """Recurs only as deep as boxes nest, which the limit on nested files bounds."""
        for (around, source), junction in self._junctions.items():
            if around == box:
                yield statement(junction, styles.junction_style(self._nodes[source]))
        for index, node in enumerate(self._nodes):
            if node.box == box:
                yield statement(f"n{index}", styles.node_style(node))
                yield from self._badges(index, node) if self._has_badges(node) else ()
        for number, (key, inner) in enumerate(self._diagram.boxes.items()):
            if inner.parent == box:
                yield from _cluster(f"cluster{number}", styles.box_style(inner), self._contents(key))

    def _badges(self, index: int, node: Vertex) -> Iterator[str]:
        badges = []
        for position, (source, weight) in enumerate(node.wires):
            style = styles.badge_style(self._nodes[source], weight or 0.0)
            badges.append(statement(f"n{index}w{position}", style))
        # An invisible cluster keeps one gate's weights side by side.
        return _cluster(f"cluster_n{index}", {**_INVISIBLE, "label": '""', "margin": 0}, badges)

    def _ranks(self) -> Iterator[str]:
        for kind, rank in (("input", "min"), ("output", "max")):
            yield _rank(rank, (f"n{index}" for index, node in enumerate(self._nodes) if node.kind == kind))
        for layer in range(1, self._diagram.layer_count + 1):
            members = (f"n{index}" for index, node in enumerate(self._nodes) if node.layer == layer)
            yield _rank("same", [f"layer{layer}", *members])

    def _input_order(self) -> Iterator[str]:
        """Keeps inputs that feed the same gates in their declared order, which adds no crossings."""
        gates = [{wire.source for wire in node.wires} for node in self._nodes if node.kind == "gate"]
        alike: dict[tuple[bool, ...], list[str]] = {}
        for index, node in enumerate(self._nodes):
            if node.kind == "input" and any(readers := tuple(index in sources for sources in gates)):
                alike.setdefault(readers, []).append(f"n{index}")
        for names in () if self._plain else alike.values():
            yield _rank("same", names)
            for above, below in pairwise(names):
                yield statement(f"{above} -> {below}", {**_INVISIBLE, "minlen": 2})

    def _trunks(self) -> Iterator[str]:
        for (_, source), junction in self._junctions.items():
            style = {**styles.plain_wire_style(self._nodes[source]), "dir": "none"}
            yield statement(f"n{source} -> {junction}", style)

    def _branches(self) -> Iterator[str]:
        largest = max((wire.size for wire in self._wires), default=0) or 1
        for index, node in enumerate(self._nodes):
            for position, (source, weight) in enumerate(node.wires):
                start, *badge, end = self._stops(index, position)
                if weight is None or node.kind == "copy":
                    style = styles.plain_wire_style(self._nodes[source], muted=node.kind == "copy")
                    yield statement(f"{start} -> {end}", style)
                    continue
                style = styles.weighted_wire_style(
                    self._nodes[source], weight, node.wires[position].size / largest
                )
                if badge:
                    yield statement(f"{start} -> {badge[0]}", {**style, "dir": "none"})
                    yield statement(f"{badge[0]} -> {end}", {**style, "weight": 20})
                else:
                    label = styles.weight_label(weight) if self._plain else {}
                    yield statement(f"{start} -> {end}", {**style, **label})


def digraph(attributes: Attributes, statements: Iterable[str]) -> str:
    defaults = {"graph": {**styles.GRAPH, **attributes}, "node": styles.NODE, "edge": styles.EDGE}
    lines = [*(statement(*default) for default in defaults.items()), *statements]
    return "digraph circuit {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _rank(rank: str, names: Iterable[str]) -> str:
    return f"{{ rank={rank}; {' '.join(names)} }}"


def _cluster(name: str, style: Attributes, statements: Iterable[str]) -> Iterator[str]:
    yield f"subgraph {name} {{"
    yield from (f"  {line}" for line in (statement("graph", style), *statements))
    yield "}"


def statement(subject: str, style: Attributes) -> str:
    pairs = (f"{key}={value}" if key == "label" else f'{key}="{value}"' for key, value in style.items())
    return f"{subject} [{', '.join(pairs)}]"
