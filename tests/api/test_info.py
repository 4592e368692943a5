import itertools
import json
from fractions import Fraction

import numpy as np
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


def saved(path, layers, activations):
    arrays = {
        f"{kind}{at}": np.array(x, np.float32)
        for at, pair in enumerate(layers)
        for kind, x in zip("Wb", pair, strict=True)
    }
    np.savez(path, activations=activations, **arrays)
    return path


def test_a_network_on_a_tie_tolerates_no_error(cli, tmp_path):
    tied = saved(tmp_path / "tied.npz", [([[1, 1, 1]], [-1])], ["step"])
    facts = json.loads(cli("info", tied, "--format", "json")[1])
    assert (facts["margin"], facts["weight_tolerance"]) == (0, 0)
    assert "a sum may sit on its threshold" in cli("info", tied)[1]


def test_a_network_is_described_by_its_own_weights(circuits, tmp_path):
    facts = circuitnn.info(saved(tmp_path / "and.npz", [([[10, 10]], [-19])], ["step"]))
    assert (facts["max_weight"], facts["margin"]) == (10, 1)
    assert facts["weight_tolerance"] == pytest.approx(1 / 39, rel=1e-3)
    facts = circuitnn.info(circuitnn.compile(circuits / "full_adder.yaml"))
    assert [facts[key] for key in ("gates", "depth", "sizes", "margin")] == [6, 2, [3, 4, 2], 0.5]
    assert facts["weight_tolerance"] == pytest.approx(1 / 11, rel=1e-3)


@pytest.mark.parametrize("levels", [(0, 1), (-1, 1)])
@pytest.mark.parametrize("read", ["logit", "probability", "argmax"])
@pytest.mark.parametrize("hidden", ["step", "sign", "relu", "tanh"])
def test_no_error_within_a_networks_tolerance_changes_an_output(tmp_path, hidden, read, levels):
    rng = np.random.default_rng(len(hidden) + len(read))
    layers = [
        (np.float32(rng.normal(size=shape)), np.float32(rng.normal(size=shape[0])))
        for shape in ((3, 4), (3, 3))
    ]
    curve = {
        "step": lambda x: 1.0 * (x > 0),
        "sign": np.sign,
        "relu": lambda x: x * (x > 0),
        "tanh": np.tanh,
    }[hidden]
    inputs = np.array([*itertools.product(levels, repeat=4)])

    def outputs(error):
        w0, b0, w1, b1 = (x * (1 + error * rng.choice([-1, 1], x.shape)) for layer in layers for x in layer)
        sums = curve(inputs @ w0.T + b0) @ w1.T + b1
        return (sums.argmax(axis=1) if read == "argmax" else sums > 0.5 * (read == "probability")).tolist()

    path = saved(tmp_path / "random.npz", layers, [hidden, "linear"])
    tolerance, wanted = circuitnn.info(path, levels, read)["weight_tolerance"], outputs(0)
    assert tolerance > 0 and all(outputs(tolerance) == wanted for _ in range(200))


def test_a_tolerance_that_is_not_known_is_not_given(cli, tmp_path):
    path = saved(tmp_path / "wide.npz", [(np.ones((2, 40)), [-3, -7]), ([[1, -2]], [0])], ["relu", "linear"])
    assert circuitnn.info(path)["weight_tolerance"] is None
    assert "not known" in cli("info", path)[1]


@pytest.mark.parametrize("seed", range(10))
def test_the_critical_path_is_a_path_of_the_circuits_depth(seed):
    circuit = random_circuit(seed, gates=15)
    facts, gates = circuitnn.info(circuit), {gate.name: gate for gate in circuit.gates}
    path = facts["critical_path"]
    assert sum(name in gates for name in path) == facts["depth"] and path[-1] in circuit.drivers
    assert all(signal in gates[reader].inputs for signal, reader in itertools.pairwise(path))


def test_the_command_shows_the_critical_path(cli, circuits):
    assert "a -> cout -> sum" in cli("info", circuits / "full_adder.yaml")[1]
