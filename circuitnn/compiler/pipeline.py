"""From a circuit to a strictly layered network that is certified to equal it."""

from circuitnn.compiler.assembly import GateRows, assemble
from circuitnn.compiler.certificate import certified
from circuitnn.compiler.planning import Plan
from circuitnn.compiler.ranges import FITS
from circuitnn.logic.netlist import Netlist
from circuitnn.model import limits
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, did_you_mean
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.neural.running import AcceleratedNetwork


def compile_circuit(
    circuit: Circuit, activation: str = Activation.STEP, optimize: bool = False, progress: Progress = silent
) -> Network:
    if activation not in FITS:
        hint = did_you_mean(str(activation), FITS, f"Choose from {', '.join(FITS)}.")
        raise CircuitError(f"cannot compile to the activation '{activation}'", hint=hint)
    activation = Activation(activation)
    netlist = Netlist.from_circuit(circuit)
    if optimize:
        from circuitnn.compiler.optimizing import smallest_plan

        plan = smallest_plan(circuit, netlist, activation, progress)
    else:
        plan = Plan.of(netlist, activation)
    limits.check_connection_count(plan.neuron_count, circuit.place())
    rows, layers = GateRows(plan.netlist), []
    for layer in certified(plan.netlist, rows, assemble(plan, rows)):
        layers.append(layer)
        progress("Building and certifying layers", len(layers) / plan.spans.depth)
    return AcceleratedNetwork(
        circuit.inputs, circuit.outputs, tuple(layers), True, circuit.name, circuit.source
    )
