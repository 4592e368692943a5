"""Where Graphviz puts each part of a diagram, for the page to draw. The origin is at the top left."""

import itertools
import json
import math
from typing import Any

from circuitnn.render.diagram import Diagram
from circuitnn.render.dot import DotWriter, Mode
from circuitnn.render.graphviz import run_dot

type Point = tuple[float, float]

_POINTS_PER_INCH = 72
# Room for the ring around a selected node.
_MARGIN = 8
_ARROW_LENGTH, _ARROW_HALF_WIDTH = 9, 4.5


def page_layout(diagram: Diagram, mode: Mode) -> dict[str, Any]:
    """Boxes are [x, y, width, height] about their centres."""
    writer = DotWriter(diagram, mode)
    placed = _Placed(json.loads(run_dot(writer.text(), "json0")))
    return {
        "width": placed.width + 2 * _MARGIN,
        "height": placed.height + 2 * _MARGIN,
        "nodes": [placed.node(f"n{index}") for index in range(len(diagram.nodes))],
        "wires": [
            [placed.wire(writer.stops(index, at)) for at in range(len(node.wires))]
            for index, node in enumerate(diagram.nodes)
        ],
        "junctions": [
            {"source": source, "box": placed.node(name), "path": placed.path([f"n{source}", name])}
            for (_, source), name in writer.junctions.items()
        ],
        "layers": [placed.node(f"layer{index + 1}") for index in range(diagram.layer_count)],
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

    def wire(self, stops: list[str]) -> dict[str, Any]:
        tip, *_, base = self._splines[stops[-2], stops[-1]].split()
        return {
            "path": self.path(stops),
            "arrow": _arrowhead(self._point(base), self._point(tip.removeprefix("e,"))),
            "badge": self.node(stops[1]) if len(stops) == 3 else None,
        }

    def path(self, stops: list[str]) -> str:
        """One SVG path, from the centre of its first node and on under any between its ends."""
        path = f"M{_joined([self._point(self._objects[stops[0]]['pos'])])}"
        for ends in itertools.pairwise(stops):
            # A spline is its control points, after `e,x,y` if it has an arrowhead.
            texts = (text for text in self._splines[ends].split() if not text.startswith("e"))
            start, *controls = map(self._point, texts)
            path += f"L{_joined([start])}C{_joined(controls)}"
        return path

    def _point(self, text: str) -> Point:
        x, y = map(float, text.split(","))
        return round(x + _MARGIN, 1), round(self.height - y + _MARGIN, 1)


def _arrowhead(base: Point, tip: Point) -> str:
    angle = math.atan2(tip[1] - base[1], tip[0] - base[0])
    length = max(_ARROW_LENGTH, math.dist(base, tip) + 0.5)
    back_x, back_y = tip[0] - length * math.cos(angle), tip[1] - length * math.sin(angle)
    aside_x, aside_y = -_ARROW_HALF_WIDTH * math.sin(angle), _ARROW_HALF_WIDTH * math.cos(angle)
    return f"M{_joined([tip, (back_x + aside_x, back_y + aside_y), (back_x - aside_x, back_y - aside_y)])}Z"


def _joined(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
