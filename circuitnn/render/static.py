"""Static pictures of circuits and networks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted
from circuitnn.model.network import Network
from circuitnn.render.circuit_diagram import circuit_diagram
from circuitnn.render.clocked.state_diagram import state_dot
from circuitnn.render.clocked.state_graph import state_graph
from circuitnn.render.diagram import Diagram
from circuitnn.render.dot import DotWriter
from circuitnn.render.excerpt import excerpt, input_bits, with_start
from circuitnn.render.graphviz import run_dot
from circuitnn.render.network_diagram import network_diagram, network_summary
from circuitnn.render.picture import Picture
from circuitnn.render.styles import Attributes

# A PNG has twice the pixels of a screen, until a side would pass about 6,000.
_PNG: Attributes = {"dpi": 192, "size": "31,31"}


def draw_circuit(
    circuit: Circuit,
    format: str,
    values: Mapping[str, int] | None = None,
    cone: Sequence[str] = (),
    depth: int | None = None,
    warning: str = "",
) -> Picture:
    """A circuit with state is drawn as one cycle. State that `values` leave out is as at the start."""
    part = excerpt(circuit.core, cone, depth)
    bits = input_bits(part, circuit, values) if values else None
    diagram = _fed_back(circuit_diagram(part.circuit, part.note, bits), circuit)
    return _picture(diagram, format, part.whole, warning)


def draw_network(
    network: Network,
    format: str,
    values: Mapping[str, int] | None = None,
    levels: tuple[float, float] = (0, 1),
    warning: str = "",
) -> Picture:
    """Every neuron if they fit, and otherwise one box for each layer. Bits enter as `levels`."""
    inputs = (
        [levels[bit] for bit in network.core.inputs.flatten(with_start(network, values))] if values else None
    )
    neurons = network_diagram(network.core, inputs)
    diagram = _fed_back(neurons or network_summary(network.core), network)
    return _picture(diagram, format, neurons is not None, warning)


def draw_states(circuit: Circuit, format: str) -> Picture:
    graph = state_graph(circuit)
    note = counted(len(graph.states), "reachable state")
    return Picture(
        _laid_out(partial(state_dot, graph, Diagram(circuit.name, note, ())), format), format, note
    )


def _fed_back(diagram: Diagram, thing: Circuit | Network) -> Diagram:
    """With an arrow from each next value to its state, where both are shown."""
    if not thing.initial:
        return diagram
    index = {(node.kind, node.name): at for at, node in enumerate(diagram.nodes)}
    pairs = zip(thing.core.outputs.names[thing.outputs.width :], thing.state.names, strict=True)
    feedback = tuple(
        (index["output", end], index["input", state])
        for end, state in pairs
        if ("output", end) in index and ("input", state) in index
    )
    return replace(
        diagram, note=f"{diagram.note}; one cycle, with the state {thing.state}", feedback=feedback
    )


def _picture(diagram: Diagram, format: str, whole: bool, warning: str) -> Picture:
    writer = DotWriter(replace(diagram, warning=warning), plain=format == "dot")
    return Picture(_laid_out(writer.text, format), format, diagram.note, whole)


def _laid_out(dot: Callable[..., str], format: str) -> bytes:
    """`dot` gives the text, and takes Graphviz's graph attributes."""
    if format == "dot":
        return dot().encode()
    return run_dot(dot(**_PNG), "png") if format == "png" else run_dot(dot(), "svg")
