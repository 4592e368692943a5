"""From a network to the circuit with its exact function."""

from numpy.typing import ArrayLike

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError, Place, Undecided, counted
from circuitnn.model.network import Network, Reading
from circuitnn.model.ports import Bits, Ports
from circuitnn.model.progress import Progress, silent
from circuitnn.neural.enumeration import MOST_INPUTS, can_enumerate, read_bits, survey
from circuitnn.neural.netlist import Netlist
from circuitnn.neural.recognition import NotAGate
from circuitnn.neural.structure import gate_netlist


def output_bits(network: Network, reading: Reading, bits: ArrayLike) -> Bits:
    """Rows of input bits to the bits of `reading.outputs(network)`, by running the network."""
    return read_bits(reading.values(network, bits), reading.resolved(network).read)


def exact_circuit(network: Network, reading: Reading, progress: Progress = silent) -> Circuit:
    """The circuit that agrees with every floating-point run of the network, or Undecided."""
    network, reading = reading.completed(network), reading.resolved(network)
    try:
        netlist = gate_netlist(network, reading)
    except NotAGate as obstacle:
        from circuitnn.neural.derivation import derive

        check_enumerable(network, obstacle)
        netlist = derive(network, reading, survey(network, reading, progress)).netlist
    return netlist_circuit(netlist, network, reading.outputs(network))[0]


def check_enumerable(network: Network, obstacle: NotAGate) -> None:
    if not can_enumerate(network):
        raise Undecided(
            f"the network's exact function cannot be established: {obstacle}, "
            f"and with {counted(network.inputs.width, 'input')} it is too large to run on every one",
            Place(network.source),
            f"That takes neurons that act as gates, or at most {MOST_INPUTS} inputs.",
        )


def netlist_circuit(netlist: Netlist, network: Network, outputs: Ports) -> tuple[Circuit, list[str]]:
    """The gates that the outputs need, and the name that each signal gets. Labels need not be unique."""
    builder = CircuitBuilder(network.source)
    names = list(network.inputs.names)
    for name in names:
        builder.add_input(name)
    owners: dict[int, str] = {}
    for name, driver in zip(outputs.names, netlist.drivers, strict=True):
        builder.add_output(name)
        if name not in network.inputs.position:
            owners.setdefault(driver, name)
        elif network.inputs.position[name] != driver:
            raise CircuitError(
                f"output '{name}' is not the input of the same name", Place(network.source), "Rename one."
            )
    for signal, gate in netlist.numbered():
        sources = [names[source] for source in gate.sources]
        if signal in owners:
            builder.add_gate(owners[signal], sources, gate.perceptron)
        names.append(
            owners.get(signal) or builder.add_helper(netlist.names[signal] or "h", sources, gate.perceptron)
        )
    for name, driver in zip(outputs.names, netlist.drivers, strict=True):
        if names[driver] != name:
            builder.add_wire(name, names[driver])
    return builder.build(network.name), names
