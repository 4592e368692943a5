from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from random_circuits import random_machine

import circuitnn
from circuitnn.compiler import assembly
from circuitnn.compiler.certificate import CertificateError
from circuitnn.model.errors import Undecided
from circuitnn.model.evaluator import output_rows

ACTIVATIONS = ["step", "relu", "sigmoid"]


def random_cycles(circuit, cycles, streams, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (cycles, streams, circuit.inputs.width), np.uint8)


def expected(circuit, cycles):
    return np.stack([output_rows(circuit, stream) for stream in cycles.transpose(1, 0, 2).tolist()], axis=1)


def run_onnx(path, cycles):
    return onnxruntime.InferenceSession(path).run(None, {"inputs": cycles.astype(np.float32)})[0]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("seed", range(4))
def test_the_network_and_its_onnx_follow_the_circuit(seed, activation, tmp_path):
    circuit = random_machine(seed, inputs=seed)
    network = circuitnn.compile(circuit, activation, optimize=seed == 3)
    circuitnn.save(network, tmp_path / "n.onnx")
    onnx.checker.check_model(tmp_path / "n.onnx", full_check=True)
    cycles = random_cycles(circuit, 30, 3)
    for outputs in network(cycles), run_onnx(tmp_path / "n.onnx", cycles):
        assert np.abs(outputs - expected(circuit, cycles)).max() <= (0.01 if activation == "sigmoid" else 0)
    assert np.array_equal(network(cycles[:, 0]).round(), expected(circuit, cycles)[:, 0])


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("suffix", [".onnx", ".npz", ".safetensors"])
def test_what_is_written_loads_again_as_the_same_machine(activation, suffix, tmp_path):
    circuit, path = random_machine(5), tmp_path / f"n{suffix}"
    circuitnn.save(circuitnn.compile(circuit, activation), path)
    network = circuitnn.load(path)
    assert (network.state, network.initial) == (circuit.state, circuit.initial)
    assert circuitnn.info(network)["state"] == list(circuit.state.names)
    cycles = random_cycles(circuit, 20, 4)
    assert np.array_equal(expected(circuitnn.explain(network).circuit, cycles), expected(circuit, cycles))


@pytest.mark.slow
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_no_bit_is_wrong_in_100000_steps(activation, tmp_path):
    examples = (circuitnn.load(path) for path in sorted(Path("circuits").glob("*.yaml")))
    for circuit in [random_machine(1), *(each for each in examples if each.is_clocked)]:
        circuitnn.save(circuitnn.compile(circuit, activation), tmp_path / "n.onnx")
        cycles = random_cycles(circuit, 100_000, 1)
        wanted = circuitnn.Simulator(circuit).run_cycles(cycles[:, 0])
        assert np.abs(run_onnx(tmp_path / "n.onnx", cycles)[:, 0] - wanted).max() <= 0.01, circuit.name


def test_a_sigmoid_whose_error_could_grow_gets_no_certificate(monkeypatch):
    latch = circuitnn.loads("INPUT(a)\nOUTPUT(q)\nq = DFF(d)\nd = OR(a, q)\n", format="bench")
    monkeypatch.setattr(assembly, "sigmoid_gain", lambda _: 4)
    with pytest.raises(CertificateError):
        circuitnn.compile(latch, "sigmoid")


def test_a_network_whose_state_leaks_is_not_read_as_a_circuit():
    latch = circuitnn.loads("INPUT(a)\nOUTPUT(q)\nq = DFF(d)\nd = OR(a, q)\n", format="bench")
    network = circuitnn.compile(latch, "sigmoid")
    [layer] = network.layers
    shrink = 1.8 / abs(layer.bias[0])
    leaky = replace(
        network, layers=(replace(layer, weights=layer.weights * shrink, bias=layer.bias * shrink),)
    )
    assert leaky(np.zeros((1, 1)))[0, 0] < 0.2 < leaky(np.zeros((200, 1)))[-1, 0]
    with pytest.raises(Undecided, match="recurrent"):
        circuitnn.explain(leaky)


@pytest.mark.parametrize("change", ["start", "direction", "wiring"])
def test_a_scan_that_was_changed_is_refused(change, tmp_path):
    path = tmp_path / "n.onnx"
    circuitnn.save(circuitnn.compile(random_machine(2, inputs=3)), path)
    model = onnx.load(path)
    scan = model.graph.node[-1]
    if change == "start":
        start = 1 - onnx.numpy_helper.to_array(model.graph.initializer[0])
        model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(start, "initial"))
    elif change == "direction":
        scan.attribute.append(onnx.helper.make_attribute("scan_input_directions", [1]))
    else:
        scan.attribute[0].g.node[0].input.reverse()
    onnx.save(model, path)
    with pytest.raises(circuitnn.CircuitError, match="was changed"):
        circuitnn.load(path)


def test_a_state_with_no_start_value_is_refused():
    with pytest.raises(circuitnn.CircuitError, match="may start at either value"):
        circuitnn.compile(replace(random_machine(0), initial=(0, None, 0)))


@pytest.mark.parametrize("seed", range(3))
def test_synthesis_and_explaining_keep_the_machine(seed):
    circuit = random_machine(seed)
    cycles = random_cycles(circuit, 20, 4)
    for result in circuitnn.synthesize(circuit, max_fanin=3), circuitnn.explain(circuit).circuit:
        assert np.array_equal(expected(result, cycles), expected(circuit, cycles))
