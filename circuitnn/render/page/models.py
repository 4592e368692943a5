"""A circuit or a network as the page evaluates it: a list of nodes, ports on those nodes, and sheets.

A signal is the index of a node. The inputs come first, then any state, and each gate after those it reads.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from circuitnn.compiler.layering import describe_shape
from circuitnn.compiler.pipeline import compile_circuit
from circuitnn.learn.tasks import learners_of, with_perceptrons
from circuitnn.model.circuit import Circuit
from circuitnn.model.network import Network
from circuitnn.model.numbers import format_number
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.model.reading import Reading
from circuitnn.render.circuit_diagram import untrained_gates
from circuitnn.render.diagram import Vertex, Wire
from circuitnn.render.network_diagram import network_vertices
from circuitnn.render.page.blocks import Block, Item, contents
from circuitnn.render.page.buses import Bundle, Buses
from circuitnn.render.page.sheets import Sheets, Terminal
from circuitnn.render.text import visible

# A browser checks this many on thousands of rows while a slider is dragged.
MOST_GATES, MOST_WIRES = 3_000, 20_000
# A larger network is left out, since its pass-through neurons would make up most of the page.
_MOST_NEURONS = 600
# A larger network has a block for each layer.
_MOST_NEURONS_A_SHEET = 60


def fits(circuit: Circuit) -> bool:
    ports = circuit.core.inputs.width + circuit.core.outputs.width
    wires = sum(len(gate.inputs) for gate in circuit.gates)
    return max(ports, len(circuit.gates)) <= MOST_GATES and wires <= MOST_WIRES


def signals_of(circuit: Circuit) -> dict[str, int]:
    names = (*circuit.core.inputs.names, *(gate.name for gate in circuit.gates))
    return {name: signal for signal, name in enumerate(names)}


def circuit_model(circuit: Circuit, note: str) -> dict[str, Any]:
    signals = signals_of(circuit)

    def wires(names: Iterable[str]) -> tuple[Wire, ...]:
        return tuple(Wire(signals[name]) for name in names)

    nodes = [Vertex("input", name) for name in circuit.core.inputs.names]
    nodes += [Vertex("gate", gate.name, wires(gate.inputs)) for gate in circuit.gates]
    outputs = zip(circuit.core.outputs.names, circuit.core.drivers, strict=True)
    nodes += [Vertex("output", name, wires([driver])) for name, driver in outputs]
    grouping = partial(contents, names=list(signals), instances=circuit.instances)
    model = _model(circuit, nodes, grouping, _all_names(circuit).items())
    trained, untrained = {each.gate for each in learners_of(circuit)}, untrained_gates(circuit)
    for name, _, perceptron in circuit.gates:
        node = model["nodes"][signals[name]]
        node["numbers"] = [*map(format_number, (*perceptron.written_weights, perceptron.written_bias))]
        node |= {"trained": True, "untrained": name in untrained} if name in trained else {}
    return {**model, "note": note}


def _all_names(circuit: Circuit) -> dict[str, int]:
    """The signal behind every name, with those of the wires and ports inside sub-circuits."""
    signals, scopes = signals_of(circuit), [("", circuit)]
    for prefix, scope in scopes:
        for name, source in scope.wires.items():
            if isinstance(source, str) and prefix + source in signals:
                signals.setdefault(prefix + name, signals[prefix + source])
        for name, kind in scope.instances.items():
            if kind in scope.uses and name.rpartition(".")[0] not in scope.instances:
                scopes.append((f"{prefix}{name}.", scope.uses[kind]))
    return signals


def compiled_model(circuit: Circuit) -> dict[str, Any] | None:
    """Only the wiring. The page works out each neuron's weights from those of its `origin` in the circuit."""
    if len(circuit.gates) > _MOST_NEURONS:
        return None
    # With every weight 1, the compiler drops no wire that an edit on the page could bring into use.
    ors = {gate.name: Perceptron.at_least([1] * len(gate.inputs), 1) for gate in circuit.gates}
    network = compile_circuit(with_perceptrons(circuit.core, ors))
    if not _fits(network):
        return None
    model, signals = _network_model(circuit, network, network_vertices(network)), signals_of(circuit)
    for node in model["nodes"]:
        node["origin"] = signals[node["name"]]
    return model


def stored_model(network: Network, reading: Reading) -> dict[str, Any] | None:
    """The network of a file, with its own weights, activations and input levels."""
    if network.is_recurrent or not _fits(network):
        return None
    network, reading = reading.completed(network), reading.resolved(network)
    vertices = network_vertices(network)
    model = _network_model(network, network, vertices)
    for node, vertex in zip(model["nodes"], vertices, strict=False):
        if vertex.layer:
            numbers = (*(wire.weight for wire in vertex.wires), vertex.bias)
            node["numbers"] = [format_number(Fraction(number or 0)) for number in numbers]
            node["layer"] = vertex.layer
            node["activation"] = network.layers[vertex.layer - 1].activation.value
    return {**model, "levels": reading.levels, "read": reading.read, "isStored": True}


def _fits(network: Network) -> bool:
    return sum(network.sizes[1:]) <= _MOST_NEURONS and network.weight_count <= MOST_WIRES


def _network_model(ports: Circuit | Network, network: Network, nodes: Sequence[Vertex]) -> dict[str, Any]:
    names = [f"layer {node.layer}.{signal}" for signal, node in enumerate(nodes)]
    layers = {f"layer {node.layer}": "" for node in nodes}

    def grouping(block: Block) -> list[Item]:
        if sum(network.sizes[1:]) <= _MOST_NEURONS_A_SHEET:
            return list(block.gates)
        return contents(block, names, layers)

    return {**_model(ports, nodes, grouping, []), "note": f"network {describe_shape(network.sizes)}"}


def _model(
    thing: Circuit | Network,
    nodes: Sequence[Vertex],
    grouping: Callable[[Block], list[Item]],
    aliases: Iterable[tuple[str, int]],
) -> dict[str, Any]:
    """`aliases` are further names of signals."""
    first_gate, first_output = thing.core.inputs.width, len(nodes) - thing.core.outputs.width
    drivers = [node.wires[0].source for node in nodes[first_output:]]
    inputs = _ports("input", thing.inputs, range(first_gate))
    inputs += _ports("state", thing.state, range(thing.inputs.width, first_gate))
    outputs = _ports("output", thing.outputs, drivers)
    outputs += _ports("next", thing.state, drivers[thing.outputs.width :])
    names = [(node.name, signal) for signal, node in enumerate(nodes[:first_output])]
    names += [*zip(thing.outputs.names, drivers, strict=False), *aliases]
    buses = Buses(names, thing.inputs.signed | thing.outputs.signed | thing.state.signed)
    # An output that is a state is drawn once.
    held = [(port["label"], port["signals"]) for port in inputs if port["role"] == "state"]
    drawn = [port for port in outputs if (port["label"], port["signals"]) not in held]
    whole = Block(thing.name or "all", list(range(first_gate, first_output)))
    return {
        "nodes": [_node(node) for node in nodes[:first_output]],
        "drivers": drivers,
        "ports": inputs + outputs,
        "sheets": Sheets(nodes, buses, grouping).data(whole, _terminals(inputs), _terminals(drawn)),
    }


def _ports(role: str, ports: Ports, signals: Sequence[int]) -> list[dict[str, Any]]:
    return [
        {
            "role": role,
            "label": visible(f"next {name}" if role == "next" else name),
            "positions": positions,
            "signals": [signals[at] for at in positions],
            "signed": signed,
            "classes": [*map(visible, ports.labels.get(name, ()))],
        }
        for name, positions, signed in ports
    ]


def _terminals(ports: list[dict[str, Any]]) -> list[Terminal]:
    return [
        Terminal(each["role"], Bundle(each["label"], each["signals"], signed=each["signed"]))
        for each in ports
    ]


def _node(node: Vertex) -> dict[str, Any]:
    sources = [wire.source for wire in node.wires]
    return {"kind": node.kind, "name": node.name, "label": visible(node.name), "sources": sources}
