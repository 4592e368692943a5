"""A diagram as DOT text. Node i is `n<i>`, and the weight on its wire j is the badge `n<i>w<j>`.

A badge is a node of its own, so Graphviz keeps other wires and weights clear of it.
Users' text goes only into labels, through `_escaped`.
"""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Literal, TypeAlias

from circuitnn.render.diagram import Diagram, Node, Number, Wire
from circuitnn.render.text import short_number, visible

Attributes: TypeAlias = Mapping[str, str | float]
Weights: TypeAlias = Literal["badges", "labels"]

_FONT = "Helvetica,Arial,Liberation Sans,DejaVu Sans,sans-serif"
_INK, _SOFT, _FAINT, _PAPER = "#1b2333", "#566075", "#aab2c2", "#ffffff"
_POSITIVE, _NEGATIVE = "#1f66d0", "#c2480a"
_LIT, _LIT_EDGE, _BOX = "#ffe68a", "#8a6500", "#f2f5fa"
# Appended to a colour, for a wire that carries 0.
_FADED = "55"


class DotWriter:
    """`live` leaves room in each node for the values that the page fills in."""

    def __init__(self, diagram: Diagram, weights: Weights = "badges", live: bool = False) -> None:
        self._diagram = diagram
        self._badges = weights == "badges"
        self._live = live

    def text(self, **graph: str | float) -> str:
        """The whole graph. Keywords are Graphviz's own graph attributes."""
        settings = {
            "rankdir": "LR",
            "newrank": "true",
            "nodesep": 0.16,
            "ranksep": 0.36 if self._badges else 0.5,
            "pad": 0.25,
            "bgcolor": _PAPER,
            "fontname": _FONT,
            "fontcolor": _INK,
            "labelloc": "t",
            "labeljust": "l",
            **({} if self._live else {"label": self._heading()}),
            **graph,
        }
        text = {"fontname": _FONT, "fontcolor": _INK, "color": _SOFT}
        statements = [
            _statement("graph", settings),
            _statement("node", {**text, "shape": "box", "style": "rounded,filled", "fillcolor": _PAPER}),
            _statement("edge", {**text, "fontsize": 12, "arrowsize": 0.6}),
            *self._contents(None),
            *self._columns(),
            *self._wires(),
        ]
        return "digraph circuit {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"

    def _heading(self) -> str:
        diagram = self._diagram
        rows = [_span(diagram.title, 19, bold=True)] if diagram.title else []
        rows.append(_span(diagram.note, 12, _SOFT, longest=160))
        return _stack([*rows, _span(" ", 6)], align="left")

    def _contents(self, box: str | None) -> Iterator[str]:
        """Recurs only as deep as boxes nest, which the limit on nested files bounds."""
        diagram = self._diagram
        for index, node in enumerate(diagram.nodes):
            if node.box == box:
                yield _statement(f"n{index}", self._node_look(node))
            if box == (None if diagram.layered else node.box):
                for position, wire in enumerate(node.wires):
                    if wire.weight is not None and self._has_badges(node):
                        yield _statement(f"n{index}w{position}", self._badge_look(wire.source, wire.weight))
        for number, (key, inner) in enumerate(diagram.boxes.items()):
            if inner.parent == box:
                label = _stack([_span(inner.title, 12, _SOFT, bold=True)])
                fill = _BOX if box is None else _PAPER
                look = {"label": label, "style": "rounded,filled", "fillcolor": fill, "color": _FAINT}
                yield f"subgraph cluster{number} {{"
                yield "  " + _statement("graph", {**look, "margin": 10})
                yield from (f"  {statement}" for statement in self._contents(key))
                yield "}"

    def _columns(self) -> Iterator[str]:
        columns: dict[tuple[str, str | None], list[str]] = {}
        for index, node in enumerate(self._diagram.nodes):
            if node.kind in ("input", "output"):
                columns.setdefault(("min" if node.kind == "input" else "max", None), []).append(f"n{index}")
            elif self._diagram.layered:
                columns.setdefault(("same", node.box), []).append(f"n{index}")
        for (rank, _), members in columns.items():
            yield f"{{ rank={rank}; {'; '.join(members)} }}"

    def _has_badges(self, node: Node) -> bool:
        return self._badges and node.kind == "gate"

    def _wires(self) -> Iterator[str]:
        for index, node in enumerate(self._diagram.nodes):
            largest = max((abs(wire.weight or 0) for wire in node.wires), default=0)
            for position, wire in enumerate(node.wires):
                look = self._wire_look(node, wire, largest)
                source, target, badge = f"n{wire.source}", f"n{index}", f"n{index}w{position}"
                if self._has_badges(node):
                    yield _statement(f"{source} -> {badge}", {**look, "dir": "none"})
                    yield _statement(f"{badge} -> {target}", {**look, "weight": 20})
                else:
                    yield _statement(f"{source} -> {target}", look)

    def _wire_look(self, node: Node, wire: Wire, largest: Number | int) -> Attributes:
        source = self._diagram.nodes[wire.source]
        if wire.weight is None or node.kind == "copy":
            colour = _LIT_EDGE if source.active else _FAINT if node.kind == "copy" else _SOFT
            span = 2 if self._badges and node.kind == "copy" else 1
            return {"color": colour, "penwidth": 2.4 if source.active else 1.2, "minlen": span}
        # Only ratios within a gate mean anything, so each gate has its own scale.
        width = 0.8 + 2.0 * float(abs(wire.weight) / largest) if largest else 0.8
        look: dict[str, str | float] = {
            "color": _sign_colour(wire.weight) + (_FADED if _is_off(source) else ""),
            "penwidth": round(width, 2),
            "style": "dashed" if wire.weight < 0 else "solid" if wire.weight else "dotted",
        }
        if not self._badges:
            look["label"] = _stack([_span(short_number(wire.weight, True), 12, _sign_colour(wire.weight))])
        return look

    def _badge_look(self, source: int, weight: Number) -> Attributes:
        colour, origin = _sign_colour(weight), self._diagram.nodes[source]
        return {
            "label": _stack([_span(short_number(weight, signed=True), 12, colour, bold=True)]),
            "color": colour + (_FADED if _is_off(origin) else ""),
            "fillcolor": _LIT if origin.active else _PAPER,
            "margin": "0.06,0.02",
            "width": 0.66 if self._live else 0.42,
            "height": 0.3 if self._live else 0.26,
        }

    def _node_look(self, node: Node) -> Attributes:
        lit = {"fillcolor": _LIT, "color": _LIT_EDGE, "penwidth": 2.2} if node.active else {}
        value = "" if node.value is None else short_number(float(node.value))
        if node.kind == "copy":
            label = _stack([_span(node.name, 11, _SOFT)])
            muted = {"color": _FAINT, "style": "rounded,filled,dashed", "penwidth": 1}
            return {"label": label, "width": 0.6, "height": 0.32, "margin": "0.08,0.02", **lit, **muted}
        if node.kind in ("input", "output"):
            label = _span(node.name, 15, bold=True) + (_span(f" = {value}", 15) if value else "")
            room = {"margin": "0.36,0.04", "height": 0.56} if self._live else {"width": 0.55, "height": 0.42}
            return {"label": _stack([label]), "fillcolor": _BOX, **room, **lit}
        rows = [_span(node.name, 15, bold=True), _span(node.function, 13)]
        if node.bias is not None:
            rows.append(_span(f"bias {short_number(node.bias, signed=True)}", 12, _SOFT))
        if node.total is not None:
            rows.append(_span(f"Σ {short_number(node.total)} → {value}", 12, bold=True))
        size = {"width": 1.6, "height": 1.22} if self._live else {"width": 1.1}
        return {"label": _stack(rows), "margin": "0.12,0.09", "color": _INK, "penwidth": 1.4, **size, **lit}


def _is_off(node: Node) -> bool:
    return node.value is not None and abs(node.value) <= 0.5


def _sign_colour(weight: Number) -> str:
    return _POSITIVE if weight > 0 else _NEGATIVE if weight < 0 else _SOFT


def _escaped(text: str) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and its parser trips on a bare `]`.
    return escape(text).replace("\\", "\\\\").replace("]", "&#93;").replace("&#x27;", "'")


def _span(text: str, size: int, colour: str = _INK, bold: bool = False, longest: int = 60) -> str:
    shown = _escaped(visible(text, longest)) or " "
    return f'<font point-size="{size}" color="{colour}">{f"<b>{shown}</b>" if bold else shown}</font>'


def _stack(rows: list[str], align: str = "center") -> str:
    cells = "".join(f'<tr><td align="{align}">{row}</td></tr>' for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>'


def _statement(subject: str, attributes: Attributes) -> str:
    pairs = (f"{key}={v}" if key == "label" else f'{key}="{v}"' for key, v in attributes.items())
    return f"{subject} [{', '.join(pairs)}]"
