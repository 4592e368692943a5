import hashlib
import json
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn.compiler import pipeline as compiler
from circuitnn.compiler.certificate import CertificateError

ACTIVATIONS = ["step", "relu", "sigmoid"]
CURVES = {
    "step": lambda sums: sums > 0,
    "relu": lambda sums: np.maximum(sums, 0),
    "sigmoid": lambda sums: (1 + np.tanh(sums / 2)) / 2,
}


def forward(network, bits):
    """Dense float32, as any runtime would do it."""
    values = np.asarray(bits, np.float32)
    for layer in network.layers:
        values = CURVES[layer.activation](values @ layer.weights.toarray().T + layer.bias).astype(np.float32)
    return values


def check(network, bits, wanted):
    tolerance = 0.01 if network.layers[-1].activation == "sigmoid" else 0
    assert np.abs(forward(network, bits) - wanted).max() <= tolerance
    assert np.abs(network(bits) - wanted).max() <= tolerance


def some_bits(circuit, count=64):
    return np.random.default_rng(0).integers(0, 2, (count, circuit.inputs.width), np.uint8)


def adder(width):
    return {
        "inputs": {"a": width, "b": width},
        "outputs": {"s": width},
        "gates": {"s": f"(a + b) % {2**width}"},
    }


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([3, 8, 40, 200]))
@pytest.mark.slow
def test_every_evaluator_agrees_on_ties(seed, fanin):
    circuit = random_circuit(seed, inputs=max(5, fanin // 2), gates=10, max_fanin=fanin)
    bits = some_bits(circuit, 24)
    wanted = np.array([exact_outputs(circuit, row) for row in bits])
    assert [list(circuit(circuit.inputs.gather(row)).values()) for row in bits] == wanted.tolist()
    assert np.array_equal(circuitnn.Simulator(circuit).run(bits), wanted)
    for activation in ACTIVATIONS:
        check(circuitnn.compile(circuit, activation), bits, wanted)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(ACTIVATIONS))
@pytest.mark.slow
def test_optimizing_keeps_the_function_and_adds_no_neuron(seed, activation):
    circuit = random_circuit(seed, inputs=6, gates=14, outputs=4)
    bits = circuit.inputs.counting_rows()
    network = circuitnn.compile(circuit, activation, optimize=True)
    check(network, bits, [exact_outputs(circuit, row) for row in bits])
    assert sum(network.sizes) <= sum(circuitnn.compile(circuit, activation).sizes)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("width", [22, 23, 25, 70])
def test_a_comparator_past_float32_is_right_on_near_ties(width, activation):
    weights = [sign << bit for sign in (1, -1) for bit in range(width)]
    gate = {"inputs": ["a", "b"], "weights": weights, "bias": 0}
    circuit = circuitnn.from_dict(
        {"inputs": {"a": width, "b": width}, "outputs": ["y"], "gates": {"y": gate}}
    )
    rng = random.Random(0)
    pairs = [
        (a, a + step) for a in (rng.randrange(1, 2**width - 1) for _ in range(60)) for step in (-1, 0, 1)
    ]
    network = circuitnn.compile(circuit, activation)
    bits = [circuit.inputs.flatten({"a": a, "b": b}) for a, b in pairs]
    check(network, bits, [[int(a > b)] for a, b in pairs])
    for layer in network.layers:
        terms = np.c_[layer.weights.toarray(), layer.bias].astype(float)
        assert max(terms.clip(0).sum(axis=1).max(), (-terms).clip(0).sum(axis=1).max()) <= 2**23


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_weights_of_unlike_size(activation):
    weights = [Fraction(1, 10**30), Fraction(-3, 10**12), Fraction(10**9), Fraction(-(10**9)), Fraction(1)]
    circuit = random_circuit(3, inputs=14, gates=6, max_fanin=14, weights=weights)
    bits = some_bits(circuit, 300)
    check(circuitnn.compile(circuit, activation), bits, [exact_outputs(circuit, row) for row in bits])


def test_sigmoid_errors_do_not_grow_with_depth():
    gates = {f"n{index + 1}": f"NOT(n{index})" for index in range(1501)}
    circuit = circuitnn.from_dict({"inputs": ["n0"], "outputs": ["n1501"], "gates": gates})
    check(circuitnn.compile(circuit, "sigmoid"), [[0], [1]], [[1], [0]])


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_wires_constants_and_repeated_outputs(activation, optimize):
    gates = {"copy": "a", "one": "1", "zero": "0", "y": "AND(a, b)", "again": "y"}
    circuit = circuitnn.from_dict({"inputs": ["a", "b", "idle"], "outputs": [*gates, "b"], "gates": gates})
    bits = circuit.inputs.counting_rows()
    wanted = [[a, 1, 0, a & b, a & b, b] for a, b, _ in bits.tolist()]
    check(circuitnn.compile(circuit, activation, optimize), bits, wanted)


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_step_neuron_has_its_threshold_midway_between_its_sums(seed, optimize):
    circuit = random_circuit(seed, inputs=5, gates=4, weights=[Fraction(n) for n in (-11, -4, 1, 3, 7, 20)])
    network = circuitnn.compile(circuit, optimize=optimize)
    for layer in network.layers:
        for weights, bias in zip(layer.weights.toarray().tolist(), layer.bias.tolist(), strict=True):
            sums = {bias}
            for weight in weights:
                sums |= {total + weight for total in sums}
            assert 0 not in sums
            if min(sums) < 0 < max(sums):
                assert min(total for total in sums if total > 0) == -max(total for total in sums if total < 0)


@pytest.mark.parametrize("factor", [0.999, 1.001])
def test_a_small_error_in_the_weights_changes_no_step_neuron(circuits, factor):
    network = circuitnn.compile(circuits / "full_adder.yaml")
    layers = tuple(replace(layer, weights=layer.weights * factor) for layer in network.layers)
    bits = network.inputs.counting_rows()
    check(replace(network, layers=layers), bits, [[sum(row) % 2, sum(row) // 2] for row in bits.tolist()])


def test_neurons_keep_their_names(circuits):
    network = circuitnn.compile(circuits / "full_adder.yaml")
    assert [layer.labels for layer in network.layers] == [("a", "b", "cin", "cout"), ("sum", "cout")]
    assert network.pass_throughs(0).tolist() == [True, True, True, False]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_certificate_catches_a_wrong_array(circuits, monkeypatch, activation):
    assemble = compiler.assemble

    def faulty(plan, rows):
        (layer, claims), *rest = assemble(plan, rows)
        return [(replace(layer, bias=layer.bias + abs(layer.weights).max()), claims), *rest]

    monkeypatch.setattr(compiler, "assemble", faulty)
    with pytest.raises(CertificateError):
        circuitnn.compile(circuits / "xor.yaml", activation)


@pytest.mark.parametrize("activation", ["step", "relu"])
@pytest.mark.slow
def test_a_long_batch_gives_what_short_ones_give(activation):
    network = circuitnn.compile(adder(8), activation)
    values = some_bits(network, 300_000).astype(np.float32)
    assert np.array_equal(network(values)[::997], forward(network, values[::997]))
    values[-1, :4] = 0.75
    assert np.array_equal(network(values)[-9:], forward(network, values[-9:]))


@pytest.mark.slow
@pytest.mark.parametrize(("width", "most_neurons"), [(8, 31), (32, 170)])
@pytest.mark.slow
def test_optimized_adders_are_small_and_shallow(width, most_neurons):
    network = circuitnn.compile(adder(width), optimize=True)
    assert sum(network.sizes[1:]) <= most_neurons and len(network.layers) <= 5
    bits = some_bits(network, 500)
    sums = [sum(network.inputs.gather(row).values()) % 2**width for row in bits]
    check(network, bits, [[total >> bit & 1 for bit in range(width)] for total in sums])


@pytest.mark.slow
def test_a_neuron_may_use_the_whole_range_on_both_sides():
    weights = [sign << bit for sign in (1, -1) for bit in range(23)]
    gate = {"inputs": ["a", "b"], "weights": weights, "bias": 0}
    network = circuitnn.compile({"inputs": {"a": 23, "b": 23}, "outputs": ["y"], "gates": {"y": gate}})
    pairs = [(2**23 - 2 + up, 2**23 - 2 + down) for up in (-1, 0, 1) for down in (-1, 0, 1)]
    assert list(network.sizes) == [46, 1]
    check(network, [network.inputs.flatten({"a": a, "b": b}) for a, b in pairs], [[a > b] for a, b in pairs])


@pytest.mark.slow
def test_optimized_parity_takes_two_layers():
    network = circuitnn.compile(
        {"inputs": {"x": 16}, "outputs": ["y"], "gates": {"y": "XOR(x)"}}, optimize=True
    )
    assert len(network.layers) == 2 and sum(network.sizes[1:]) <= 17
    bits = network.inputs.counting_rows()
    check(network, bits, bits.sum(axis=1, keepdims=True) % 2)


@pytest.mark.slow
def test_sha256_compiles_sparse_and_is_refused_dense(corpus, tmp_path):
    network = circuitnn.compile(corpus / "crypto/sha256.aig", optimize=True)
    state = 0x6A09E667BB67AE853C6EF372A54FF53A510E527F9B05688C1F83D9AB5BE0CD19
    block = int.from_bytes(b"abc\x80" + bytes(59) + bytes([24]))
    circuitnn.save(network, tmp_path / "sha.npz")
    bits = circuitnn.load(tmp_path / "sha.npz")(network.inputs.flatten({"block": block, "state": state}))
    assert network.outputs.gather(bits)["digest"].to_bytes(32) == hashlib.sha256(b"abc").digest()
    with pytest.raises(circuitnn.CircuitError, match="past the limit of 1 GB"):
        circuitnn.save(network, tmp_path / "sha.onnx")
    assert not (tmp_path / "sha.onnx").exists()


def test_the_command(cli, circuits, tmp_path):
    status, out, _ = cli("compile", circuits / "xor.yaml", "-o", tmp_path / "xor.npz")
    assert status == 0 and "2-2-1" in out and "step(s1 + s2 - 1.5)" in out
    status, out, _ = cli("verify", tmp_path / "xor.npz", "--against", circuits / "xor_nands.yaml")
    assert status == 0 and out.startswith("proved")
    status, out, _ = cli("compile", circuits / "xor.yaml", "--activation", "sigmoid", "--format", "json")
    assert (json.loads(out)["sizes"], json.loads(out)["tolerance"]) == ([2, 2, 1], 0.01)
    status, _, err = cli("compile", circuits / "xor.yaml", "-o", tmp_path / "xor.blif")
    assert status == 2 and ".onnx" in err


def test_long_addition_uses_all_of_a_step_neurons_range():
    rng = random.Random(1)
    weights = [rng.randrange(-1 << 30, 1 << 30) for _ in range(200)]
    gate = {"inputs": [f"x[{index}]" for index in range(200)], "weights": weights, "bias": 1}
    circuit = circuitnn.from_dict({"inputs": {"x": 200}, "outputs": ["y"], "gates": {"y": gate}})
    network = circuitnn.compile(circuit)
    assert sum(network.sizes[1:]) < 1500
    rows = np.random.default_rng(0).integers(0, 2, (64, 200))
    assert network(rows)[:, 0].tolist() == (rows @ weights + 1 > 0).tolist()
