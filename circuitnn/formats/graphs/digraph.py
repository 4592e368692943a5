"""A networkx graph as a circuit: the inverse of `Circuit.graph`.

A node with a `bias` or a `type` is a gate, and the edges into it carry its weights. A node with a `next`
is a bit of state. Other nodes are inputs.
"""

from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import networkx

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, did_you_mean, listing
from circuitnn.model.numbers import parse_number
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.standard_gates import ASYMMETRIC_GATES, STANDARD_GATES, standard_gate

# A reader's key for an edge's place among a gate's inputs. networkx would group parallel edges.
POSITION = "circuitnn.position"


def circuit_of_graph(
    graph: networkx.DiGraph[Any],
    inputs: Iterable[Hashable] | None = None,
    outputs: Iterable[Hashable] | Mapping[str, Hashable] | None = None,
    source: str | None = None,
) -> Circuit:
    _check_graph(graph)
    # The circuit whose `graph` this is, or is a copy of.
    origin = found if isinstance(found := graph.graph.get("circuit"), Circuit) else None
    originals = {gate.name: gate for gate in origin.gates} if origin else {}
    # A subgraph lists its nodes in any order, so those of the original circuit get their order back.
    rank = {name: at for at, name in enumerate(origin.levels)} if origin else {}
    nodes = sorted(graph, key=lambda node: rank.get(node, len(rank)))
    gates = {node: gate for node in nodes if (gate := _gate(graph, node, originals))}
    if outputs is None and origin:
        outputs = dict(zip(origin.outputs.names, origin.drivers, strict=True))
    builder = CircuitBuilder(source)
    state = {node: _state(graph, node, gates) for node in nodes if graph.nodes[node].get("next") is not None}
    for node in _inputs(graph, [node for node in nodes if node not in gates and node not in state], inputs):
        builder.add_input(str(node))
    for node, (following, start) in state.items():
        builder.add_state(str(node), following, start)
    for gate in gates.values():
        builder.add_gate(*gate)
    stored = {following for following, _ in state.values()}
    for name, driver in _outputs(graph, [node for node in gates if str(node) not in stored], outputs):
        builder.add_output(name)
        if name != driver:
            builder.add_wire(name, driver)
    circuit = builder.build(str(graph.name))
    return _with_checks(circuit.signed_like(origin.inputs, origin.outputs), origin) if origin else circuit


def exact_number(value: object, what: str) -> Fraction | None:
    """A float counts as it prints, so 0.1 is one tenth."""
    if value is None:
        return None
    if isinstance(value, Fraction | int):
        return Fraction(value)
    try:
        return parse_number(str(value).strip())
    except CircuitError as error:
        raise CircuitError(f"{what}: {error.cause}", hint=error.hint) from None


def undirected_error() -> CircuitError:
    return CircuitError("the graph is undirected", hint="Direct each edge from a signal to its reader.")


def _check_graph(graph: object) -> None:
    if not isinstance(graph, networkx.Graph):
        raise CircuitError(f"expected a graph, not {type(graph).__name__}", hint="Give a networkx.DiGraph.")
    if not graph.is_directed():
        raise undirected_error()
    if "" in graph:
        raise CircuitError("a node has an empty name", hint="Give it a name.")


def _state(
    graph: networkx.DiGraph[Any], node: Hashable, gates: Container[Hashable]
) -> tuple[str, int | None]:
    """The signal that a state bit takes next, and its start."""
    data = graph.nodes[node]
    if node in gates:
        raise CircuitError(f"'{node}' is both a gate and state", hint="Give the 'next' to a node of its own.")
    if not isinstance(data["next"], Hashable) or data["next"] not in graph:
        hint = "Name the node whose value it takes after each cycle."
        raise CircuitError(f"the 'next' of '{node}' is not a node of the graph", hint=hint)
    if (start := data.get("initial", 0)) not in (0, 1, None):
        raise CircuitError(f"'{node}' cannot start at {start!r}", hint="Give 0, 1, or None for either.")
    return str(data["next"]), None if start is None else int(start)


def _gate(graph: networkx.DiGraph[Any], node: Hashable, originals: Mapping[str, Gate]) -> Gate | None:
    """The `gate` attribute keeps what edges cannot: the order of the inputs, and their repeats."""
    stated = graph.nodes[node].get("gate")
    if not isinstance(stated, Gate | None):
        raise CircuitError(
            f"the 'gate' of '{node}' is not a Gate", hint="Give the node a 'bias' or a 'type'."
        )
    drawn = _drawn_gate(graph, node, stated)
    if stated is None or drawn is None:
        return drawn
    if _terms(stated) == _terms(drawn):
        return stated._replace(name=drawn.name)
    original = originals.get(stated.name, stated)
    if stated == original:
        return drawn
    if _terms(drawn) == _terms(original) and set(stated.inputs) == set(drawn.inputs):
        # The `gate` was edited, and nothing else.
        return stated._replace(name=drawn.name)
    raise CircuitError(
        f"the 'gate' of '{node}' was replaced, and disagrees with its edges or its bias",
        hint="Make them agree, or delete the node's 'gate'.",
    )


def _drawn_gate(graph: networkx.DiGraph[Any], node: Hashable, stated: Gate | None) -> Gate | None:
    """The gate that a node's attributes and edges describe, or None for an input."""
    data = graph.nodes[node]
    edges = sorted(graph.in_edges([node], data=True), key=lambda edge: edge[2].get(POSITION, 0))
    signals = tuple(str(signal) for signal, _, _ in edges)
    bias = exact_number(data.get("bias", stated and stated.perceptron.written_bias), f"the bias of '{node}'")
    weights = [
        exact_number(each.get("weight"), f"the weight of the edge '{signal}' -> '{node}'")
        for signal, _, each in edges
    ]
    if data.get("type") is not None:
        gate = Gate(str(node), signals, _standard(node, str(data["type"]), len(signals)))
        # Numbers that came with the old gate give way to the type. Others must be the type's own.
        allowed = [_terms(each) for each in (gate, stated) if each]
        if bias not in (None, *(own for _, own in allowed)) or any(
            weight not in (None, *(own.get(signal) for own, _ in allowed))
            for signal, weight in zip(signals, weights, strict=True)
        ):
            hint = "Delete the 'type', or else the node's 'bias' and the weights of its edges."
            raise CircuitError(f"'{node}' has a 'type', and other numbers than that type's", hint=hint)
        return gate
    if bias is None and edges:
        hint = "Give it a 'bias', or a 'type' such as AND. An edge leads from a signal to its reader."
        raise CircuitError(f"'{node}' reads {listing(signals)}, but has no 'bias'", hint=hint)
    if bias is None:
        return None
    given = [weight for weight in weights if weight is not None]
    if len(given) < len(weights):
        cause = f"the edge '{signals[weights.index(None)]}' -> '{node}' has no 'weight'"
        raise CircuitError(cause, hint="Give it one, such as 1 or -0.5.")
    return Gate(str(node), signals, Perceptron.from_numbers(given, bias))


def _standard(node: Hashable, kind: str, fanin: int) -> Perceptron:
    # Edges without weights cannot tell the inputs of a gate apart.
    kinds = [each for each in STANDARD_GATES if each not in ASYMMETRIC_GATES]
    if kind.upper() not in kinds:
        hint = f"The types are {', '.join(kinds)}. Any other gate takes a 'bias' and weights."
        raise CircuitError(f"'{node}' has the type '{kind[:40]}', which a graph cannot hold", hint=hint)
    try:
        return standard_gate(kind.upper(), fanin)
    except CircuitError as error:
        raise CircuitError(f"'{node}': {error.cause}", hint="Give it an edge from each input.") from None


def _terms(gate: Gate) -> tuple[dict[str, Fraction], Fraction]:
    return gate.weights_by_signal(), gate.perceptron.written_bias


def _inputs(
    graph: networkx.DiGraph[Any], found: list[Hashable], given: Iterable[Hashable] | None
) -> list[Hashable]:
    if given is None:
        return found
    listed, known = _nodes(graph, given, "input"), set(found)
    if gates := [str(node) for node in listed if node not in known]:
        raise CircuitError(
            f"input '{gates[0]}' is a gate or state", hint="Remove its attributes and the edges into it."
        )
    if unlisted := known.difference(listed):
        names = listing(str(node) for node in found if node in unlisted)
        hint = "List each among the inputs, give it a 'bias', or remove it."
        raise CircuitError(f"these nodes are neither inputs nor gates: {names}", hint=hint)
    return listed


def _outputs(
    graph: networkx.DiGraph[Any],
    gates: Iterable[Hashable],
    given: Iterable[Hashable] | Mapping[str, Hashable] | None,
) -> list[tuple[str, str]]:
    """Each output's name, and the signal behind it."""
    if given is None:
        given = [node for node in gates if not graph.succ[node]]
        if not given and networkx.is_directed_acyclic_graph(graph):
            raise CircuitError(
                "the graph has no gates", hint="Give a node a 'bias', or a 'type' such as AND."
            )
    drivers = _nodes(graph, given.values() if isinstance(given, Mapping) else given, "output")
    names = given if isinstance(given, Mapping) else drivers
    return [(str(name), str(driver)) for name, driver in zip(names, drivers, strict=True)]


def _nodes(graph: networkx.DiGraph[Any], given: Iterable[Hashable], role: str) -> list[Hashable]:
    listed: list[Hashable] = [given] if isinstance(given, str) else list(given)
    for node in listed:
        if node not in graph:
            hint = f"{did_you_mean(str(node), map(str, graph))} Name the {role}s with {role}s=[...]."
            raise CircuitError(f"the {role} '{node}' is not a node of the graph", hint=hint.strip())
    return listed


def _with_checks(circuit: Circuit, origin: Circuit) -> Circuit:
    """An edited circuit is still held to the original's checks, as long as it has the same ports."""
    if (circuit.inputs, circuit.outputs) != (origin.inputs, origin.outputs):
        return replace(circuit, files=origin.files)
    circuit = replace(circuit, state=circuit.state.signed_like(origin.state))
    if circuit == origin:
        return origin if circuit.name == origin.name else replace(origin, name=circuit.name)
    return replace(
        circuit,
        description=origin.description,
        spec=origin.spec,
        probes=origin.probes,
        dont_care=origin.dont_care,
        files=origin.files,
    )
