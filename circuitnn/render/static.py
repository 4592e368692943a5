"""Static pictures of circuits and networks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from circuitnn.model.circuit import Circuit
from circuitnn.model.network import Network
from circuitnn.render.circuit_diagram import circuit_diagram
from circuitnn.render.diagram import Diagram
from circuitnn.render.dot import DotWriter
from circuitnn.render.excerpt import excerpt, input_bits
from circuitnn.render.graphviz import run_dot
from circuitnn.render.network_diagram import network_diagram, network_summary
from circuitnn.render.picture import Picture
from circuitnn.render.styles import Attributes

# A PNG has twice the pixels of a screen, until a side would pass about 6,000.
_PNG: Attributes = {"dpi": 192, "size": "31,31"}
# Graphviz titles each shape with its id, which a browser would show as a tooltip.
_IDS = re.compile(rb"<title>[^<]*</title>\n|<!--.*?-->\n|<!DOCTYPE[^>]*>\n", re.DOTALL)


def draw_circuit(
    circuit: Circuit,
    format: str,
    values: Mapping[str, int] | None = None,
    cone: Sequence[str] = (),
    depth: int | None = None,
    warning: str = "",
) -> Picture:
    part = excerpt(circuit, cone, depth)
    bits = input_bits(part, circuit, values) if values else None
    return _picture(circuit_diagram(part.circuit, part.note, bits), format, part.whole, warning)


def draw_network(
    network: Network,
    format: str,
    values: Mapping[str, int] | None = None,
    levels: tuple[float, float] = (0, 1),
    warning: str = "",
) -> Picture:
    """Every neuron if they fit, and otherwise one box for each layer. Bits enter as `levels`."""
    inputs = [levels[bit] for bit in network.inputs.flatten(values)] if values else None
    neurons = network_diagram(network, inputs)
    return _picture(neurons or network_summary(network), format, neurons is not None, warning)


def _picture(diagram: Diagram, format: str, whole: bool, warning: str) -> Picture:
    writer = DotWriter(replace(diagram, warning=warning), "plain" if format == "dot" else "static")
    if format == "dot":
        data = writer.text().encode()
    elif format == "png":
        data = run_dot(writer.text(**_PNG), "png")
    else:
        data = _IDS.sub(b"", run_dot(writer.text(), "svg"))
    return Picture(data, format, diagram.note, whole)
