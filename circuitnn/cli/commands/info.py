"""`circuitnn info`"""

from typing import Any

from circuitnn.api.reading import circuit_of
from circuitnn.api.summarizing import info
from circuitnn.cli import options
from circuitnn.cli.output import note, print_columns, print_json, styled
from circuitnn.compiler.layering import describe_shape
from circuitnn.model.builder import describe_path
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import counted
from circuitnn.model.network import Network
from circuitnn.model.ports import Ports
from circuitnn.model.reading import Reading
from circuitnn.prove.sequential.starts import describe_start


def command(reader: options.Reader, file: options.File, format: options.Format = "text") -> None:
    """Show the ports and size of a circuit or network, and how much error its weights can take."""
    reading = reader.reading
    thing = reader.load(file)
    if isinstance(thing, Network):
        note(reading.remark(thing))
    else:
        thing = circuit_of(thing)
    facts = info(thing, reading.input_levels, reading.read, reading.activations, reading.weights)
    if format == "json":
        print_json(facts)
        return
    rows = _network_rows(thing, reading, facts) if isinstance(thing, Network) else _circuit_rows(thing, facts)
    print_columns([styled(title, "dim"), value] for title, value in rows.items() if value)


def _circuit_rows(circuit: Circuit, facts: dict[str, Any]) -> dict[str, str]:
    return {
        "name": circuit.name,
        "description": " ".join(circuit.description.split()),
        **_ports(circuit.inputs, circuit.outputs, circuit.state),
        **_start(circuit),
        "gates": f"{facts['gates']:,}",
        "depth": f"{facts['depth']:,}",
        "critical path": describe_path(facts["critical_path"]),
        **_weights(facts),
        "weight tolerance": f"an error of {100 * facts['weight_tolerance']:.4g}% changes no gate",
    }


def _network_rows(network: Network, reading: Reading, facts: dict[str, Any]) -> dict[str, str]:
    rows = {
        "name": facts["name"],
        **_ports(network.inputs, reading.resolved(network).outputs(network), network.state),
        **_start(network),
        "network": describe_shape(facts["sizes"]),
        "activations": ", ".join(dict.fromkeys(facts["activations"])),
        **_weights(facts),
    }
    if facts["margin"] is None:
        return rows | {"weight tolerance": "not known: that takes step or sign neurons, or fewer inputs"}
    margin, tolerance = facts["margin"], facts["weight_tolerance"]
    return rows | {
        "margin": f"{margin:.4g}" if margin else "0: a sum may sit on its threshold",
        "weight tolerance": f"an error of {100 * tolerance:.4g}% changes no output",
    }


def _ports(inputs: Ports, outputs: Ports, state: Ports) -> dict[str, str]:
    sides = {"inputs": inputs, "outputs": outputs} | ({"state": state} if state.width else {})
    return {side: f"{ports} ({counted(ports.width, 'bit')})" for side, ports in sides.items()}


def _start(thing: Circuit | Network) -> dict[str, str]:
    return {"start": describe_start(thing.state, thing.initial)} if thing.initial else {}


def _weights(facts: dict[str, Any]) -> dict[str, str]:
    return {"max fan-in": f"{facts['max_fanin']:,}", "max weight": f"{facts['max_weight']:,}"}
