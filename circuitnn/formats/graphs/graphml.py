"""GraphML, through networkx.

yEd renames the nodes, and Gephi drops the graph's own attributes and holds weights as doubles. So names and
ports are attributes of the nodes, and a number that a double may lose is also stored as text.
"""

import io
import re
import warnings
from collections import Counter
from fractions import Fraction
from typing import Any, BinaryIO
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import networkx

from circuitnn.formats.graphs.digraph import POSITION, circuit_of_graph, exact_number, undirected_error
from circuitnn.formats.registry import Context
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, errors_at
from circuitnn.model.numbers import format_number

type _Data = dict[str, Any]

# The ids that yEd, Gephi and igraph make up.
_GENERATED_ID = re.compile(r"(?:n\d+::)*n?\d+")
# XML cannot hold these characters, or reads them as others.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LARGEST_DOUBLE = Fraction(10**308)


def write(circuit: Circuit, stream: BinaryIO, context: Context) -> None:
    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph(name=_NOT_XML.sub(" ", circuit.name))
    for position, name in enumerate(circuit.inputs.names, 1):
        graph.add_node(name, input=position)
    for position, (name, following) in enumerate(zip(circuit.state.names, circuit.next, strict=True), 1):
        start = circuit.initial[position - 1]
        graph.add_node(name, state=position, next=following, initial="any" if start is None else str(start))
    for name, _, perceptron in circuit.gates:
        graph.add_node(name, **_stored("bias", perceptron.written_bias))
    edges = [
        (signal, name, {"position": position, **_stored("weight", weight)})
        for name, signals, perceptron in circuit.gates
        for position, (signal, weight) in enumerate(zip(signals, perceptron.written_weights, strict=True), 1)
    ]
    for position, (name, driver) in enumerate(zip(circuit.outputs.names, circuit.drivers, strict=True), 1):
        graph.add_node(name, output=position)
        if name != driver:
            graph.add_node(name, wire=True)
            edges.append((driver, name, {"weight": 1.0}))
    for index, (signal, name, attributes) in enumerate(edges):
        graph.add_edge(signal, name, f"e{index}", **attributes)
    for name, data in graph.nodes.items():
        if _NOT_XML.search(name):
            raise CircuitError(f"XML cannot hold the name {name!r}", hint="Rename it, or write YAML.")
        data.update(name=name, label=name)
    networkx.write_graphml_xml(graph, stream)


def _stored(key: str, number: Fraction) -> dict[str, float | str]:
    """Six digits survive any tool, even one that computes in float32."""
    double = _double(number)
    if Fraction(f"{double:.6g}") == number and (1e-30 < abs(double) < 1e30 or not number):
        return {key: double}
    text = format_number(number)
    # A number that is past the limits would not be read back.
    exact_number(text, f"a {key}")
    return {key: double, f"exact_{key}": text}


def _double(number: Fraction) -> float:
    return float(max(-_LARGEST_DOUBLE, min(number, _LARGEST_DOUBLE)))


def read(data: bytes, context: Context) -> Circuit:
    with errors_at(Place(context.source)):
        return _circuit(_parsed(data, context), context)


def _parsed(data: bytes, context: Context) -> networkx.MultiDiGraph[str]:
    try:
        root = ElementTree.fromstring(data)
        # It warns of ports, and of keys without a type. Neither changes what is connected to what.
        with warnings.catch_warnings(action="ignore"):
            found = networkx.read_graphml(io.BytesIO(data), force_multigraph=True)
    except ElementTree.ParseError as error:
        place, hint = Place(context.source, error.position[0]), "It may be cut short; copy or save it again."
        raise CircuitError(f"this is not well-formed XML: {ErrorString(error.code)}", place, hint) from None
    except (
        networkx.NetworkXError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
    ) as error:
        hint = "Check that each <data> has a declared <key>, and a value of that key's type."
        raise CircuitError(f"this is not valid GraphML: {str(error)[:200]}", hint=hint) from None
    if not isinstance(found, networkx.MultiDiGraph):
        raise undirected_error()
    graph: networkx.MultiDiGraph[str] = found
    _check_nothing_lost(root, graph)
    # A group of yEd's only draws a box round other nodes.
    for group in (node.get("id", "") for node in root.iterfind(".//{*}graph/..[@id]")):
        if group in graph and graph.degree(group):
            raise CircuitError(f"an edge ends on the group '{group}'", hint="Connect it to a node inside.")
        graph.remove_nodes_from([group])
    return graph


def _check_nothing_lost(root: ElementTree.Element, graph: networkx.MultiDiGraph[str]) -> None:
    """networkx reads the first graph alone, merges what shares an id, and makes up missing nodes."""
    if len(root.findall("{*}graph")) > 1:
        raise CircuitError("this holds more than one graph", hint="Save each circuit in a file of its own.")
    declared = Counter(node.get("id") for node in root.iterfind(".//{*}node"))
    for node, count in declared.items():
        if count > 1:
            raise CircuitError(f"node '{node}' is declared twice", hint="Rename or remove one of the two.")
        if node not in graph:
            cause = "a node has no id" if node is None else f"node '{node}' is in a nested graph"
            raise CircuitError(cause, hint="Give each node an id in the top graph. In yEd, open all folders.")
    for node in graph:
        if node not in declared:
            raise CircuitError(f"an edge ends on the unknown node '{node}'", hint="Declare it as a <node>.")
    if len(root.findall(".//{*}edge")) != graph.number_of_edges():
        raise CircuitError("two edges between the same nodes share an id", hint="Give each its own id.")


def _circuit(stored: networkx.MultiDiGraph[str], context: Context) -> Circuit:
    names = _names(stored)
    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph(name=stored.name or context.stem)
    node_defaults, edge_defaults = (_defaults(stored, kind) for kind in ("node", "edge"))
    # State bits keep their order, which is that of the nodes.
    ranks = {node: _position(own, "state", names[node]) for node, own in stored.nodes.items()}
    graph.add_nodes_from(names[node] for node in sorted(names, key=ranks.__getitem__))
    # Unless the inputs are marked, a default bias would make constants of them.
    marks_inputs = any(own.get("input") for own in stored.nodes.values())
    inputs, outputs = [], []
    for node, own in stored.nodes.items():
        name, data = names[node], node_defaults | own
        edges = [(names[end], edge_defaults | each) for end, _, each in stored.in_edges(node, data=True)]
        driver, position = name, _position(data, "input", name)
        if _position(data, "wire", name):
            driver = _wire_source(name, edges, len(stored.succ[node]))
            graph.remove_node(name)
        elif data.get("next"):
            _add_state(graph, name, data, bool(edges or position))
        elif position or not (edges or "bias" in (data if marks_inputs else own) or own.get("type")):
            if edges:
                raise CircuitError(f"an edge leads into the input '{name}'", hint="Reverse or remove it.")
            # An input without a position follows those that have one.
            inputs.append((not position, position, name))
        else:
            _add_gate(graph, name, data, edges)
        if position := _position(data, "output", name):
            outputs.append((position, name, driver))
    return circuit_of_graph(
        graph,
        [name for *_, name in sorted(inputs, key=lambda each: each[:2])],
        {name: driver for _, name, driver in sorted(outputs, key=lambda each: each[0])} or None,
        context.source,
    )


def _names(stored: networkx.MultiDiGraph[str]) -> dict[str, str]:
    """A node goes by its id, unless a tool made that up."""
    names = {
        node: str(data.get("name") or data.get("label") or node) if _GENERATED_ID.fullmatch(node) else node
        for node, data in stored.nodes.items()
    }
    for name, count in Counter(names.values()).most_common(1):
        if count > 1:
            raise CircuitError(f"two nodes are named '{name}'", hint="Give each its own 'name'.")
    return names


def _defaults(stored: networkx.MultiDiGraph[str], kind: str) -> dict[str, Any]:
    """The declared defaults. yEd declares an empty one for text, which networkx reads as "None"."""
    return {key: value for key, value in stored.graph[f"{kind}_default"].items() if value != "None"}


def _position(data: _Data, key: str, name: str) -> Fraction:
    """Counted from 1, since editors fill in 0 where nothing was given. True counts as 1."""
    return exact_number(data.get(key) or None, f"the '{key}' of '{name}'") or Fraction(0)


def _wire_source(name: str, edges: list[tuple[str, _Data]], readers: int) -> str:
    if len(edges) != 1 or readers or _number(edges[0][1], "weight", f"'{name}'") not in (None, 1):
        raise CircuitError(
            f"the wire '{name}' must have one edge in, of weight 1, and none out",
            hint="A wire is only an output's name for a signal. For a gate, clear 'wire' and give a 'bias'.",
        )
    return edges[0][0]


def _add_state(graph: networkx.MultiDiGraph[str], name: str, data: _Data, is_more: bool) -> None:
    if is_more:
        hint = "State has no edge in and is no input. Its 'next' names the node whose value it takes."
        raise CircuitError(f"'{name}' has a 'next', but is also a gate or an input", hint=hint)
    start = data.get("initial") or 0
    if start != "any" and (start := exact_number(start, f"the initial of '{name}'")) not in (0, 1):
        raise CircuitError(f"'{name}' cannot start at {data['initial']}", hint="Give 0, 1 or any.")
    graph.add_node(name, next=str(data["next"]), initial=None if start == "any" else start)


def _add_gate(
    graph: networkx.MultiDiGraph[str], name: str, data: _Data, edges: list[tuple[str, _Data]]
) -> None:
    graph.add_node(name, bias=_number(data, "bias", f"'{name}'"), type=data.get("type") or None)
    for signal, each in edges:
        weight = _number(each, "weight", f"the edge '{signal}' -> '{name}'")
        graph.add_edges_from(
            [(signal, name, {"weight": weight, POSITION: _position(each, "position", name)})]
        )


def _number(data: _Data, key: str, owner: str) -> Fraction | None:
    """The exact text if there is one. It must still round to the double beside it."""
    rounded, exact = (
        exact_number(None if data.get(each) == "" else data.get(each), f"the {each} of {owner}")
        for each in (key, f"exact_{key}")
    )
    if exact is not None and rounded is not None and _double(exact) != _double(rounded):
        raise CircuitError(
            f"{owner} has the {key} {data[key]}, but the exact_{key} {format_number(exact)[:40]}",
            hint="One was edited, or rounded by another program. Delete the one that is wrong.",
        )
    return rounded if exact is None else exact
