"""Seeded random circuits, and an evaluator in exact fractions that shares no code with the package."""

import random
from dataclasses import replace
from fractions import Fraction

from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports

TIE_PRONE = [Fraction(tenths, 10) for tenths in (-10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10)]


def random_circuit(seed, inputs=5, gates=12, outputs=3, max_fanin=6, weights=TIE_PRONE):
    """Each bias cancels some subset of the gate's weights, so exact ties are common."""
    rng = random.Random(seed)
    builder = CircuitBuilder()
    signals = [f"x{index}" for index in range(inputs)]
    for name in signals:
        builder.add_input(name)
    for index in range(gates):
        read = rng.choices(signals, k=rng.randint(1, max_fanin))
        chosen = rng.choices(weights, k=len(read))
        bias = -sum(weight for weight in chosen if rng.random() < 0.5)
        builder.add_gate(f"g{index}", read, Perceptron.from_numbers(chosen, bias))
        signals.append(f"g{index}")
    for index in range(outputs):
        builder.add_wire(f"y{index}", signals[-1] if index == 0 else rng.choice(signals))
        builder.add_output(f"y{index}")
    return builder.build(f"random{seed}")


def random_machine(seed, inputs=2, state=3, outputs=2, **options):
    """A random circuit whose last outputs are fed back to its last inputs."""
    core = random_circuit(seed, inputs + state, outputs=outputs + state, **options)
    ports = Circuit(Ports(core.inputs.names[:inputs]), Ports(core.outputs.names[:outputs]), (), ())
    initial = tuple(random.Random(seed).choices((0, 1), k=state))
    return replace(ports, state=Ports(core.inputs.names[inputs:]), initial=initial).with_core(core)


def exact_outputs(circuit, bits):
    values = dict(zip(circuit.inputs.names, map(int, bits), strict=True))
    for gate in circuit.gates:
        weights, bias, scale = gate.perceptron
        total = sum(Fraction(w, scale) * values[name] for w, name in zip(weights, gate.inputs, strict=True))
        values[gate.name] = int(total + Fraction(bias, scale) > 0)
    return [values[driver] for driver in circuit.drivers]
