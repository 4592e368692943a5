"""A diagram as DOT text. Node i is `n<i>`, and the weight on its wire j is the badge `n<i>w<j>`.

A badge is a node of its own, so Graphviz keeps other wires and weights clear of it. A signal enters a
sub-circuit once, at a junction, and fans out inside.
"""

import itertools
from collections.abc import Iterator
from typing import Literal, TypeAlias

from circuitnn.render import looks
from circuitnn.render.diagram import Diagram, Node
from circuitnn.render.looks import Look

# `plain` has one node a gate and one edge a wire, as other programs expect. `live` is for the page.
Manner: TypeAlias = Literal["still", "plain", "live"]


class DotWriter:
    def __init__(self, diagram: Diagram, manner: Manner = "still") -> None:
        self._diagram = diagram
        self._plain, self._live = manner == "plain", manner == "live"
        self._largest = max((abs(w.weight or 0) for node in diagram.nodes for w in node.wires), default=0)
        # (box, source): the name of the junction at which that node's signal enters that box.
        self.junctions: dict[tuple[str, int], str] = {}
        for node in () if self._plain or diagram.layered else diagram.nodes:
            for source, _ in node.wires:
                if node.box is not None and not self._is_within(diagram.nodes[source], node.box):
                    self.junctions.setdefault((node.box, source), f"j{len(self.junctions)}")

    def text(self, **graph: str | float) -> str:
        """The whole graph. Keywords are Graphviz's own graph attributes."""
        spacing: Look = {"rankdir": "LR", "newrank": "true", "nodesep": 0.16}
        # Junctions add ranks, so those diagrams are packed closer.
        spacing["ranksep"] = 0.3 if self.junctions else 0.55
        heading = {} if self._live else looks.heading(self._diagram)
        statements = [
            _statement("graph", {**looks.GRAPH, **spacing, **heading, **graph}),
            _statement("node", looks.NODE),
            _statement("edge", looks.EDGE),
            *self._contents(None),
            *self._columns(),
            *self._wires(),
        ]
        return "digraph circuit {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"

    def stops(self, index: int, position: int) -> list[str]:
        """Where a node's wire starts, its badge if it has one, and where it ends."""
        node = self._diagram.nodes[index]
        source = node.wires[position].source
        start = f"n{source}" if node.box is None else self.junctions.get((node.box, source), f"n{source}")
        return [start, *([f"n{index}w{position}"] if self._has_badges(node) else []), f"n{index}"]

    def _has_badges(self, node: Node) -> bool:
        return node.kind == "gate" and not self._plain

    def _is_within(self, node: Node, box: str) -> bool:
        around = node.box
        while around is not None and around != box:
            around = self._diagram.boxes[around].parent
        return around is not None

    def _contents(self, box: str | None) -> Iterator[str]:
        """Recurs only as deep as boxes nest, which the limit on nested files bounds."""
        diagram = self._diagram
        for (around, source), junction in self.junctions.items():
            if around == box:
                yield _statement(junction, looks.junction_look(diagram.nodes[source]))
        for index, node in enumerate(diagram.nodes):
            if node.box == box:
                yield _statement(f"n{index}", looks.node_look(node, self._live))
            if self._has_badges(node) and box == (None if diagram.layered else node.box):
                yield from self._badges(index, node)
        for number, (key, inner) in enumerate(diagram.boxes.items()):
            if inner.parent == box:
                yield from _cluster(f"cluster{number}", looks.box_look(inner), self._contents(key))

    def _badges(self, index: int, node: Node) -> Iterator[str]:
        badges = (
            _statement(
                f"n{index}w{at}", looks.badge_look(self._diagram.nodes[source], weight or 0.0, self._live)
            )
            for at, (source, weight) in enumerate(node.wires)
        )
        # An unseen cluster keeps one gate's weights side by side.
        return _cluster(f"cluster_n{index}", {"style": "invis", "label": '""', "margin": 0}, badges)

    def _columns(self) -> Iterator[str]:
        nodes = self._diagram.nodes
        columns: dict[tuple[str, str | None], list[str]] = {}
        for index, node in enumerate(nodes):
            if node.kind in ("input", "output"):
                columns.setdefault(("min" if node.kind == "input" else "max", None), []).append(f"n{index}")
            elif self._diagram.layered:
                columns.setdefault(("same", node.box), []).append(f"n{index}")
        for (rank, _), members in columns.items():
            yield f"{{ rank={rank}; {'; '.join(members)} }}"
        yield from self._input_order()

    def _input_order(self) -> Iterator[str]:
        """Inputs that go to the same gates cross no more wires in their declared order."""
        nodes = self._diagram.nodes
        alike: dict[tuple[int, ...], list[str]] = {}
        for index in (index for index, node in enumerate(nodes) if node.kind == "input"):
            readers = (
                at for at, node in enumerate(nodes) if node.kind == "gate" and index in dict(node.wires)
            )
            alike.setdefault(tuple(readers), []).append(f"n{index}")
        for names in () if self._plain else alike.values():
            for above, below in itertools.pairwise(names):
                yield _statement(f"{above} -> {below}", {"style": "invis", "minlen": 2})

    def _wires(self) -> Iterator[str]:
        nodes = self._diagram.nodes
        for (_, source), junction in self.junctions.items():
            yield _statement(
                f"n{source} -> {junction}", {**looks.plain_wire_look(nodes[source]), "dir": "none"}
            )
        for index, node in enumerate(nodes):
            for position, (source, weight) in enumerate(node.wires):
                start, *badge, end = self.stops(index, position)
                if weight is None or node.kind == "copy":
                    look = looks.plain_wire_look(nodes[source], muted=node.kind == "copy")
                    span = 2 if node.kind == "copy" and not self._plain else 1
                    yield _statement(f"{start} -> {end}", {**look, "minlen": span})
                    continue
                look = looks.weighted_wire_look(nodes[source], weight, self._largest)
                if badge:
                    yield _statement(f"{start} -> {badge[0]}", {**look, "dir": "none"})
                    yield _statement(f"{badge[0]} -> {end}", {**look, "weight": 20})
                else:
                    yield _statement(f"{start} -> {end}", {**look, **looks.weight_label(weight)})


def _cluster(name: str, look: Look, statements: Iterator[str]) -> Iterator[str]:
    yield f"subgraph {name} {{"
    yield from (f"  {statement}" for statement in (_statement("graph", look), *statements))
    yield "}"


def _statement(subject: str, look: Look) -> str:
    pairs = (f"{key}={value}" if key == "label" else f'{key}="{value}"' for key, value in look.items())
    return f"{subject} [{', '.join(pairs)}]"
