"""From a network to the circuit with its exact function."""

from dataclasses import replace

from circuitnn.model.circuit import Circuit
from circuitnn.model.deadline import stage
from circuitnn.model.errors import Place, Undecided, counted
from circuitnn.model.network import Network, Reading
from circuitnn.model.progress import Progress, silent
from circuitnn.neural.enumeration import MOST_INPUTS, can_enumerate, tabulate
from circuitnn.neural.extraction import cycle_netlist, gate_netlist
from circuitnn.neural.recognition import NotAGate


@stage("reading the network as logic")
def exact_circuit(network: Network, reading: Reading, progress: Progress = silent) -> Circuit:
    """The circuit that agrees with every floating-point run of the network, or Undecided."""
    network, reading = reading.completed(network), reading.resolved(network)
    if network.is_recurrent:
        return _clocked_circuit(network)
    try:
        netlist = gate_netlist(network, reading)
    except NotAGate as reason:
        from circuitnn.explainer.fitting import fit_gates

        check_enumerable(network, reason)
        netlist = fit_gates(network, reading, tabulate(network, reading, progress)).netlist
    circuit = netlist.circuit(reading.outputs(network), network.name, network.source)
    return circuit.signed_like(network.inputs, circuit.outputs)


def _clocked_circuit(network: Network) -> Circuit:
    try:
        core = cycle_netlist(network).circuit(network.core.outputs, network.name, network.source)
    except NotAGate as reason:
        cause = f"the recurrent network's exact function cannot be established: {reason}"
        raise Undecided(cause, Place(network.source), "That takes neurons that act as gates.") from None
    ports = Circuit(network.inputs, network.outputs, (), (), network.name, source=network.source)
    return replace(ports, state=network.state, initial=network.initial).with_core(core)


def check_enumerable(network: Network, reason: NotAGate) -> None:
    if not can_enumerate(network):
        raise Undecided(
            f"the network's exact function cannot be established: {reason}, "
            f"and with {counted(network.inputs.width, 'input')} it is too large to run on every one",
            Place(network.source),
            f"That takes neurons that act as gates, or at most {MOST_INPUTS} inputs.",
        )
