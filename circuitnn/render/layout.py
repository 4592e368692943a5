"""Where Graphviz puts each part of a diagram, for the page to draw. The origin is at the top left."""

import itertools
import json
import math
from typing import Any, TypeAlias

from circuitnn.render.diagram import Diagram
from circuitnn.render.dot import DotWriter
from circuitnn.render.graphviz import run_dot

Point: TypeAlias = tuple[float, float]

_POINTS_PER_INCH = 72
# Room for the ring around a selected node.
_MARGIN = 8
_ARROW_LENGTH, _ARROW_HALF_WIDTH = 9, 4.5


def page_layout(diagram: Diagram, tall: bool) -> dict[str, Any]:
    """Boxes are [x, y, width, height] about their centres. A `tall` layout runs from top to bottom."""
    direction = {"rankdir": "TB", "ranksep": "0.26"} if tall else {}
    placed = _Placed(json.loads(run_dot(DotWriter(diagram, live=True).text(**direction), "json0")))
    return {
        "width": placed.width + 2 * _MARGIN,
        "height": placed.height + 2 * _MARGIN,
        "nodes": [placed.node(f"n{index}") for index in range(len(diagram.nodes))],
        "wires": [
            [placed.wire(wire.source, index, at) for at, wire in enumerate(node.wires)]
            for index, node in enumerate(diagram.nodes)
        ],
        "boxes": [
            {"title": box.title, **placed.cluster(f"cluster{number}")}
            for number, box in enumerate(diagram.boxes.values())
        ],
    }


class _Placed:
    def __init__(self, graph: dict[str, Any]) -> None:
        self.width, self.height = map(float, graph["bb"].split(",")[2:])
        objects = graph.get("objects", [])
        self._objects = {each["name"]: each for each in objects}
        self._splines = {
            (objects[edge["tail"]]["name"], objects[edge["head"]]["name"]): edge["pos"]
            for edge in graph.get("edges", [])
        }

    def node(self, name: str) -> list[float]:
        node = self._objects[name]
        size = (round(float(node[side]) * _POINTS_PER_INCH, 1) for side in ("width", "height"))
        return [*self._point(node["pos"]), *size]

    def cluster(self, name: str) -> dict[str, Any]:
        cluster = self._objects[name]
        corners = cluster["bb"].split(",")
        (left, bottom), (right, top) = self._point(",".join(corners[:2])), self._point(",".join(corners[2:]))
        box = [(left + right) / 2, (top + bottom) / 2, right - left, bottom - top]
        return {"box": [round(number, 1) for number in box], "label": self._point(cluster["lp"])}

    def wire(self, source: int, target: int, position: int) -> dict[str, Any]:
        """One path, which runs on under the wire's badge if it has one."""
        badge = f"n{target}w{position}"
        stops = [f"n{source}", *([badge] if badge in self._objects else []), f"n{target}"]
        path = ""
        for ends in itertools.pairwise(stops):
            # A spline is its control points, after `e,x,y` if it has an arrowhead.
            texts = self._splines[ends].split()
            start, *controls = (self._point(text) for text in texts if not text.startswith("e"))
            path += f"{'L' if path else 'M'}{_joined([start])}C{_joined(controls)}"
        arrow = _arrowhead(controls[-1], self._point(texts[0].removeprefix("e,")))
        return {"path": path, "arrow": arrow, "badge": self.node(badge) if len(stops) == 3 else None}

    def _point(self, text: str) -> Point:
        x, y = map(float, text.split(","))
        return round(x + _MARGIN, 1), round(self.height - y + _MARGIN, 1)


def _arrowhead(base: Point, tip: Point) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    back_x, back_y = tip[0] - _ARROW_LENGTH * math.cos(angle), tip[1] - _ARROW_LENGTH * math.sin(angle)
    aside_x, aside_y = -_ARROW_HALF_WIDTH * math.sin(angle), _ARROW_HALF_WIDTH * math.cos(angle)
    return f"M{_joined([tip, (back_x + aside_x, back_y + aside_y), (back_x - aside_x, back_y - aside_y)])}Z"


def _joined(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
