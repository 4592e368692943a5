import itertools
import random

import pytest
from random_circuits import exact_outputs, random_circuit

from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.model.perceptron import Perceptron
from circuitnn.synthesis.passes.inverters import without_inverters

ROWS = [*itertools.product((0, 1), repeat=5)]


def test_an_inequality_is_its_perceptron_both_ways():
    """Literals repeat, are inverted or constant, and sums tie."""
    rng = random.Random(0)
    for _ in range(300):
        literals = rng.choices(range(12), k=rng.randint(0, 6))
        perceptron = Perceptron(tuple(rng.randint(-4, 4) for _ in literals), rng.randint(-5, 5))
        gate = Inequality.of(perceptron, literals)
        assert list(gate.weights) == sorted(gate.weights, reverse=True) and all(gate.weights)
        for row in ROWS:
            values = (0, *row)
            fires = perceptron.fires(values[literal // 2] ^ literal % 2 for literal in literals)
            read = [values[node] for node in sorted(gate.inputs)]
            assert gate.perceptron.fires(read) == fires != gate.negated().perceptron.fires(read)


def test_a_gate_and_its_negation_share_a_node():
    netlist = Netlist(3)
    gate = Inequality.at_least([2, -1, 1], netlist.inputs, 1)
    assert netlist.add(gate.negated()) == netlist.add(gate) ^ 1 and len(netlist.gates) == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_circuit_survives_the_way_there_and_back(seed):
    circuit = random_circuit(seed, outputs=6)
    netlist = Netlist.from_circuit(circuit)
    assert netlist.names[6:] == [gate.name for gate in circuit.gates]
    plain = without_inverters(netlist.rebuilt(), circuit.inputs, circuit.outputs, duplicate=seed % 2 == 0)
    for back in netlist.circuit(circuit.outputs), plain.circuit(circuit.outputs):
        assert all(exact_outputs(back, row) == exact_outputs(circuit, row) for row in ROWS)
