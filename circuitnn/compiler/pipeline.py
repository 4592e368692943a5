"""From a circuit to a strictly layered network that is certified to equal it."""

from circuitnn.compiler.assembly import GateRows, assemble, sigmoid_error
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
    initial = tuple(bit for bit in circuit.initial if bit is not None)
    if len(initial) < circuit.state.width:
        free = circuit.state.names[circuit.initial.index(None)]
        cause = f"the state '{free}' may start at either value, and a network has one start"
        raise CircuitError(cause, circuit.place(free), "Give it a start value.")
    netlist = Netlist.from_circuit(circuit.core)
    if optimize:
        from circuitnn.compiler.optimizing import smallest_plan

        plan = smallest_plan(circuit.core, netlist, activation, progress)
    else:
        plan = Plan.of(netlist, activation)
    limits.check_connection_count(plan.neuron_count, circuit.place())
    rows, layers = GateRows(plan.netlist), []
    drift = sigmoid_error(plan.netlist) if initial and activation == Activation.SIGMOID else 0
    for layer in certified(plan.netlist, rows, assemble(plan, rows), len(initial), drift):
        layers.append(layer)
        progress("Building and certifying layers", len(layers) / plan.spans.depth)
    return AcceleratedNetwork(
        circuit.inputs,
        circuit.outputs,
        tuple(layers),
        True,
        circuit.name,
        circuit.source,
        state=circuit.state,
        initial=initial,
    )
