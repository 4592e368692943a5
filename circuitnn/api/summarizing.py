"""`info`: the size of a circuit or a network, and how much error its weights can take."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor
from typing import Any

import numpy as np

from circuitnn.api.loading import Source, resolve
from circuitnn.api.reading import circuit_of
from circuitnn.logic.tolerance import gate_robustness
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.network import Network
from circuitnn.model.reading import Reading
from circuitnn.neural.tolerance import network_robustness


def info(
    source: Source,
    input_levels: tuple[float, float] | None = None,
    read: str | None = None,
    activations: Sequence[str] | None = None,
    weights: Sequence[str] | None = None,
) -> dict[str, Any]:
    """`weight_tolerance` is a relative error in all weights and biases that provably changes no output.

    A network is described by its own weights. The other arguments say how it is read.
    """
    reading, thing = Reading.of(input_levels, read, activations, weights), resolve(source)
    if isinstance(thing, Network):
        return _network_facts(reading.completed(thing), reading.resolved(thing))
    return _circuit_facts(circuit_of(thing))


def _circuit_facts(circuit: Circuit) -> dict[str, Any]:
    perceptrons = {gate.perceptron for gate in circuit.gates}
    heaviest = max((abs(each.heaviest_weight) for each in perceptrons), default=0)
    tolerance = min((gate_robustness(each).tolerance for each in perceptrons), default=Fraction(1))
    return {
        "name": circuit.name,
        "inputs": list(circuit.inputs.names),
        "outputs": list(circuit.outputs.names),
        **_state_facts(circuit),
        "gates": len(circuit.gates),
        "depth": circuit.depth,
        "critical_path": circuit.critical_path,
        "max_fanin": max((len(each.weights) for each in perceptrons), default=0),
        "max_weight": _plain(heaviest),
        "weight_tolerance": _just_below(tolerance),
    }


def _network_facts(network: Network, reading: Reading) -> dict[str, Any]:
    matrices = [layer.weights for layer in network.layers]
    heaviest = max(np.abs(matrix.data).max(initial=0) for matrix in matrices)
    # The figures of one cycle hold for all time only if the state comes back as exact bits.
    is_exact = not network.is_recurrent or network.layers[-1].activation == Activation.STEP
    found = network_robustness(network.core, reading) if is_exact else None
    return {
        "name": network.name,
        "inputs": list(network.inputs.names),
        "outputs": list(reading.outputs(network).names),
        **_state_facts(network),
        "gates": sum(network.sizes[1:]),
        "depth": len(network.layers),
        "sizes": network.sizes,
        "activations": [str(layer.activation) for layer in network.layers],
        "max_fanin": max(int(np.diff(matrix.indptr).max(initial=0)) for matrix in matrices),
        # As it prints, so that a float32 0.1 is not 0.10000000149.
        "max_weight": _plain(Fraction(str(heaviest))),
        "margin": found and float(min(found.margin, Fraction(1e300))),
        "weight_tolerance": found and _just_below(found.tolerance),
    }


def _state_facts(thing: Circuit | Network) -> dict[str, Any]:
    return {"state": list(thing.state.names), "initial": list(thing.initial)} if thing.initial else {}


def _plain(number: Fraction | int) -> float:
    return float(number) if number.denominator > 1 and number < 1 << 53 else round(number)


def _just_below(limit: Fraction) -> float:
    """Four digits. At the limit itself a sum may reach zero, so the figure stays under it."""
    if limit < 1e-300:
        return 0.0
    scale: int = 10 ** (3 + len(str(floor(1 / limit))))
    return (-floor(-limit * scale) - 1) / scale
