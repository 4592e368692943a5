"""From a network to the circuit with its exact function."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from circuitnn.logic.netlist import Netlist
from circuitnn.model.circuit import Circuit, Fragility
from circuitnn.model.deadline import stage
from circuitnn.model.errors import Place, Undecided, counted
from circuitnn.model.network import Network
from circuitnn.model.progress import Progress, silent
from circuitnn.model.reading import Reading
from circuitnn.neural.enumeration import MOST_INPUTS, can_enumerate, tabulate
from circuitnn.neural.exact_gates import ExactGates, has_exact_gates
from circuitnn.neural.extraction import cycle_netlist, gate_netlist
from circuitnn.neural.recognition import NotAGate


class NetworkGates(NamedTuple):
    netlist: Netlist
    fragility: Fragility = Fragility()
    # Those of ExactGates, if it made the netlist.
    margins: Mapping[str, float] = {}


@stage("reading the network as logic")
def exact_circuit(network: Network, reading: Reading, progress: Progress = silent) -> Circuit:
    """The circuit with the network's function in exact arithmetic, or Undecided."""
    network, reading = reading.completed(network), reading.resolved(network)
    if network.is_recurrent:
        return _clocked_circuit(network)
    try:
        gates = network_gates(network, reading, progress)
    except NotAGate as reason:
        from circuitnn.explainer.fitting import fit_gates

        check_enumerable(network, reason)
        gates = NetworkGates(fit_gates(network, reading, tabulate(network, reading, progress)).netlist)
    circuit = gates.netlist.circuit(reading.outputs(network), network.name, network.source)
    return replace(circuit.signed_like(network.inputs, circuit.outputs), fragility=gates.fragility)


def network_gates(network: Network, reading: Reading, progress: Progress) -> NetworkGates:
    """A gate for each neuron. Raises NotAGate unless they are hard, or provably act so."""
    # Recognition is far faster on deep, sparse networks, but it sees a folded layer only as it was rounded.
    if not (network.is_hard and any(layer.folded for layer in network.layers)):
        try:
            return NetworkGates(gate_netlist(network, reading))
        except NotAGate:
            # Around a linear layer, gates that are fitted to a truth table have the smaller weights.
            if not has_exact_gates(network) or (
                not network.is_hard and _outputs_are_certain(network, reading, progress)
            ):
                raise
    gates = ExactGates(network, reading)
    if not gates.fragile or _outputs_are_certain(network, reading, progress):
        return NetworkGates(gates.netlist, margins=gates.margins)
    loosened = (
        partial(_loosened, network, reading, 2 * len(gates.netlist.gates)) if gates.is_bounded else None
    )
    fragility = Fragility(tuple(dict.fromkeys(gates.fragile.values())), loosened)
    return NetworkGates(gates.netlist, fragility, gates.margins)


def _outputs_are_certain(network: Network, reading: Reading, progress: Progress) -> bool:
    """Whether a run on every input shows that rounding changes no output."""
    try:
        return can_enumerate(network) and bool(tabulate(network, reading, progress))
    except Undecided:
        return False


def _loosened(network: Network, reading: Reading, most_free: int) -> Circuit:
    # A loosened sign may be 0, which makes more gates after it fragile. A first pass counts them.
    free = len(ExactGates(network, reading, most_free).fragile)
    return ExactGates(network, reading, free).netlist.numbered_circuit(network.name)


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
