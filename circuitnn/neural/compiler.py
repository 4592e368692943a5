"""From a circuit to a strictly layered network that is certified to equal it."""

from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, did_you_mean
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.neural.assembly import PLAIN, Rows, assemble, gate_forms, with_buffers
from circuitnn.neural.certificate import certified
from circuitnn.neural.layering import earliest_layers, spans
from circuitnn.neural.netlist import Netlist
from circuitnn.neural.ranges import FITS, within_range
from circuitnn.neural.running import AcceleratedNetwork


def compile_circuit(
    circuit: Circuit, activation: str = "step", optimize: bool = False, progress: Progress = silent
) -> Network:
    if activation not in FITS:
        hint = did_you_mean(str(activation), FITS, f"Choose from {', '.join(FITS)}.")
        raise CircuitError(f"cannot compile to the activation '{activation}'", hint=hint)
    netlist = within_range(Netlist.from_circuit(circuit), FITS[activation])
    if activation == "relu":
        netlist = with_buffers(netlist)
    forms, rows = gate_forms(netlist, activation), Rows(netlist)
    placed = spans(netlist, earliest_layers(netlist), forms == PLAIN)
    layers = []
    for layer in certified(netlist, rows, assemble(netlist, rows, forms, placed, activation)):
        layers.append(layer)
        progress("Building and certifying layers", len(layers) / placed.depth)
    return AcceleratedNetwork(
        circuit.inputs, circuit.outputs, tuple(layers), name=circuit.name, source=circuit.source
    )
