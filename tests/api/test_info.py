import itertools
from fractions import Fraction

import pytest
from random_circuits import random_circuit

import circuitnn


def changes_a_gate(circuit, error):
    """Whether some relative error of at most this size, in each number, flips some gate on some input."""
    for _, _, (weights, bias, _) in circuit.gates:
        for bits in itertools.product((0, 1), repeat=len(weights)):
            active = [bias, *itertools.compress(weights, bits)]
            slack = error * sum(map(abs, active))
            if (sum(active) + slack > 0) != (sum(active) - slack > 0):
                return True
    return False


@pytest.mark.parametrize("seed", range(40))
def test_weight_tolerance_is_safe_and_tight(seed):
    circuit = random_circuit(seed, gates=2, weights=[Fraction(n, 7) for n in (-90, -41, -13, 17, 29, 53)])
    gates = [
        gate._replace(perceptron=gate.perceptron._replace(bias=gate.perceptron.bias + seed % 4))
        for gate in circuit.gates
    ]
    circuit = circuitnn.Circuit(circuit.inputs, circuit.outputs, tuple(gates), circuit.drivers)
    tolerance = Fraction(circuitnn.info(circuit)["weight_tolerance"])
    assert not changes_a_gate(circuit, tolerance)
    assert tolerance > 0.99 or changes_a_gate(circuit, tolerance * Fraction(101, 100) + Fraction(1, 10**9))


def test_the_facts_of_an_adder(circuits):
    facts = circuitnn.info(circuits / "adder4.yaml")
    assert facts["inputs"] == [f"{bus}[{bit}]" for bus in "ab" for bit in range(4)]
    assert [facts[key] for key in ("gates", "depth", "max_fanin", "max_weight")] == [8, 5, 4, 2]
