"""The style of each part of a diagram, as Graphviz attributes. Users' text enters only through `_span`."""

from html import escape
from typing import Any

from circuitnn.render.diagram import Box, Diagram, Number, Vertex
from circuitnn.render.text import short_number, visible

type Attributes = dict[str, str | float]

_INK, _SOFT, _FAINT, _PAPER = "#1b2333", "#566075", "#aab2c2", "#ffffff"
_POSITIVE, _NEGATIVE = "#1f66d0", "#c2480a"
_LIT, _LIT_WASH, _LIT_EDGE, _TINT = "#ffdf6b", "#fff3c2", "#8a6500", "#f2f5fa"
# For a wire that carries 0.
_FADED = {_POSITIVE: "#b1cbef", _NEGATIVE: "#eabfa9", _SOFT: _FAINT}
_TEXT: Attributes = {"fontname": "Helvetica,Arial,Liberation Sans,DejaVu Sans,sans-serif", "fontcolor": _INK}

GRAPH: Attributes = {**_TEXT, "bgcolor": _PAPER, "pad": 0.25, "labelloc": "t", "labeljust": "l"}
NODE: Attributes = {**_TEXT, "shape": "box", "style": "rounded,filled", "color": _SOFT, "fillcolor": _PAPER}
EDGE: Attributes = {**_TEXT, "color": _SOFT, "fontsize": 12, "arrowsize": 0.6}
FEEDBACK: Attributes = {"style": "dotted", "constraint": "false", "penwidth": 1.5}
START: Attributes = {"shape": "point", "width": 0.12, "color": _INK, "fillcolor": _INK}
# For Matplotlib. Names are text, so a dollar sign in one starts no formula.
PLOT_STYLE: dict[str, Any] = {"text.parse_math": False, "font.size": 9, "svg.hashsalt": "circuitnn"}


def heading(diagram: Diagram) -> Attributes:
    rows = [_span(diagram.title, 19, bold=True)] if diagram.title else []
    rows.append(_span(diagram.note, 12, _SOFT, longest=160))
    if diagram.warning:
        rows.append(_span(diagram.warning, 12, _NEGATIVE, bold=True, longest=160))
    return {"label": _stack(*rows, _span("", 6), align="left")}


def box_style(box: Box) -> Attributes:
    return {
        "label": _stack(_span(box.title, 12, _SOFT, bold=True)),
        "labeljust": "r",
        "style": "rounded,filled",
        "color": _FAINT,
        "fillcolor": _TINT if box.parent is None else _PAPER,
        "margin": 10,
    }


def title_style(title: str) -> Attributes:
    return {"label": _stack(_span(title, 12, _SOFT, bold=True)), "shape": "plain", "style": "solid"}


def node_style(node: Vertex) -> Attributes:
    lit: Attributes = {"fillcolor": _LIT_WASH, "color": _LIT_EDGE, "penwidth": 2.2} if node.active else {}
    value = "" if node.value is None else short_number(float(node.value))
    if node.kind == "copy":
        muted: Attributes = {"color": _FAINT, "style": "rounded,filled,dashed", "penwidth": 1}
        return {"label": _stack(_span(node.name, 11, _SOFT)), "width": 0.6, "height": 0.32, **lit, **muted}
    if node.kind in ("input", "output"):
        label = _span(node.name, 15, bold=True) + (_span(f" = {value}", 15) if value else "")
        return {"label": _stack(label), "fillcolor": _TINT, "width": 0.55, "height": 0.42, **lit}
    rows = [_span(node.name, 15, bold=True)]
    if node.function:
        rows.append(_span(node.function, 13))
    if node.bias is not None:
        rows.append(_span(f"bias {short_number(node.bias, signed=True)}", 12, _SOFT))
    if node.total is not None:
        rows.append(_span(f"Σ {short_number(node.total)} → {value}", 12, bold=True))
    return {
        "label": _stack(*rows),
        "margin": "0.12,0.09",
        "color": _INK,
        "penwidth": 1.4,
        "width": 1.1,
        **lit,
    }


def state_style(values: list[str], outputs: list[str]) -> Attributes:
    rows = [
        *(_span(value, 13, bold=True) for value in values),
        *(_span(each, 12, _NEGATIVE) for each in outputs),
    ]
    return {"label": _stack(*rows), "fillcolor": _TINT, "color": _INK, "penwidth": 1.4}


def transition_style(lines: list[str]) -> Attributes:
    return {"label": _stack(*(_span(line, 12, _POSITIVE) for line in lines)), "arrowsize": 0.8}


def junction_style(source: Vertex) -> Attributes:
    colour = _LIT_EDGE if source.active else _SOFT
    return {"shape": "point", "width": 0.1, "style": "filled", "color": colour, "fillcolor": colour}


def badge_style(source: Vertex, weight: Number) -> Attributes:
    return {
        **weight_label(weight),
        "color": _wire_colour(source, weight),
        "fillcolor": _LIT if source.active else _PAPER,
        "margin": "0.06,0.02",
        "width": 0.42,
        "height": 0.26,
    }


def weight_label(weight: Number) -> Attributes:
    return {"label": _stack(_span(short_number(weight, signed=True), 12, _sign_colour(weight), bold=True))}


def plain_wire_style(source: Vertex, muted: bool = False) -> Attributes:
    if source.active:
        return {"color": _LIT_EDGE, "penwidth": 1.4 if muted else 2.2}
    return {"color": _FAINT if muted or source.value is not None else _SOFT, "penwidth": 1.3}


def weighted_wire_style(source: Vertex, weight: Number, share: float) -> Attributes:
    """`share` is the weight's size, as a part of the largest."""
    return {
        "color": _wire_colour(source, weight),
        "penwidth": round(0.7 + 2.0 * share, 2),
        "style": "dashed" if weight < 0 else "solid" if weight else "dotted",
    }


def _sign_colour(weight: Number) -> str:
    return _POSITIVE if weight > 0 else _NEGATIVE if weight < 0 else _SOFT


def _wire_colour(source: Vertex, weight: Number) -> str:
    is_off = source.value is not None and abs(source.value) <= 0.5
    return _FADED[_sign_colour(weight)] if is_off else _sign_colour(weight)


def _span(text: str, size: int, colour: str = _INK, bold: bool = False, longest: int = 60) -> str:
    # Graphviz expands \N and its kin even in HTML labels, and its parser trips on a bare `]`.
    shown = escape(visible(text, longest), quote=False).replace("\\", "\\\\").replace("]", "&#93;") or " "
    return f'<font point-size="{size}" color="{colour}">{f"<b>{shown}</b>" if bold else shown}</font>'


def _stack(*rows: str, align: str = "center") -> str:
    cells = "".join(f'<tr><td align="{align}">{row}</td></tr>' for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="1">{cells}</table>>'
