"""A trained circuit as a strictly layered, smooth Network."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from circuitnn.learn.affine import Affine, small_integer_form
from circuitnn.model import limits
from circuitnn.model.activations import Activation
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.network import Layer, Network
from circuitnn.model.perceptron import Gate

# A logit this far from zero gives a bit, as far as float32 can tell.
_STEEP = 17.0
_BIT_COPY = Affine((2 * _STEEP,), -_STEEP)
# Near zero a sigmoid is almost linear, so with this small weight it copies a real value to within 0.0001.
_SHALLOW = 1 / 16
_REAL_COPY = Affine((_SHALLOW,), -_SHALLOW / 2)
_MOST_TOTAL_WEIGHT = 1 << 18


class _Unit(NamedTuple):
    """A sigmoid neuron of a layer. The signal is `scale * sigmoid + offset`."""

    label: str
    signal: str
    inputs: tuple[str, ...]
    neuron: Affine
    scale: float = 1.0
    offset: float = 0.0


def smooth_network(
    circuit: Circuit, neurons: Mapping[str, Affine], activations: Mapping[str, Activation]
) -> Network:
    """Gates that are not in `neurons` become steep sigmoids. A hidden layer of tanh learners stays tanh."""
    gates = {gate.name: gate for gate in circuit.cone()}

    def computed(label: str, signal: str) -> _Unit:
        if signal not in gates:
            return _Unit(label, signal, (signal,), _BIT_COPY)
        gate = gates[signal]
        return _Unit(label, signal, gate.inputs, neurons.get(signal) or steep(gate, circuit))

    def carried(signal: str) -> _Unit:
        if signal in neurons:
            return _Unit(signal, signal, (signal,), _REAL_COPY, 4 / _SHALLOW, 0.5 - 2 / _SHALLOW)
        return _Unit(signal, signal, (signal,), _BIT_COPY)

    # Every output is computed in the last layer. Each earlier layer holds what the next one reads.
    rows = [list(map(computed, circuit.outputs.names, circuit.drivers))]
    count = 0
    for level in reversed(range(1, circuit.depth)):
        read = dict.fromkeys(signal for unit in rows[-1] for signal in unit.inputs)
        rows.append(
            [computed(name, name) if circuit.levels[name] == level else carried(name) for name in read]
        )
        limits.check_gate_count(count := count + len(read), circuit.place())
    layers = []
    held = {name: (index, 1.0, 0.0) for index, name in enumerate(circuit.inputs.names)}
    for units in reversed(rows):
        kinds = {activations.get(unit.signal) for unit in units if unit.inputs != (unit.signal,)} - {None}
        is_tanh = kinds == {Activation.TANH} and units is not rows[0]
        layers.append(_layer(units, held, is_tanh))
        # sigmoid(z) = (tanh(z / 2) + 1) / 2
        held = {
            unit.signal: (index, unit.scale / 2, unit.offset + unit.scale / 2)
            if is_tanh
            else (index, unit.scale, unit.offset)
            for index, unit in enumerate(units)
        }
    return Network(circuit.inputs, circuit.outputs, tuple(layers), name=circuit.name)


def _layer(units: Sequence[_Unit], held: Mapping[str, tuple[int, float, float]], is_tanh: bool) -> Layer:
    """`held` gives each signal's place in the layer before, and the scale and offset that recover it."""
    rows, columns, weights = [], [], []
    bias = np.array([unit.neuron.bias for unit in units])
    for row, unit in enumerate(units):
        for signal, weight in zip(unit.inputs, unit.neuron.weights, strict=True):
            column, scale, offset = held[signal]
            rows.append(row)
            columns.append(column)
            weights.append(weight * scale)
            bias[row] += weight * offset
    factor = 0.5 if is_tanh else 1.0
    matrix = coo_array((factor * np.array(weights), (rows, columns)), shape=(len(units), len(held)))
    return Layer(
        matrix.tocsr().astype(np.float32),
        (factor * bias).astype(np.float32),
        Activation.TANH if is_tanh else Activation.SIGMOID,
        tuple(unit.label for unit in units),
    )


def steep(gate: Gate, circuit: Circuit) -> Affine:
    """The weights with which a sigmoid gives the gate's bits."""
    weights, threshold = small_integer_form(gate.perceptron)
    total = sum(map(abs, weights))
    if total > _MOST_TOTAL_WEIGHT:
        raise CircuitError(
            f"the weights of '{gate.name}' are too far apart for one float32 neuron",
            circuit.place(gate.name),
            "Write the trained circuit as .yaml, and compile that with --activation sigmoid.",
        )
    gain = 2 * (_STEEP + math.log1p(total))
    return Affine(tuple(gain * weight for weight in weights), gain * (0.5 - threshold))
