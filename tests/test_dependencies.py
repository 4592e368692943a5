"""One short job through each dependency and extra. CI also runs these on the lowest versions admitted."""

import json

import numpy as np
import pytest

import circuitnn

pytestmark = pytest.mark.slow


def test_commands_parse_report_and_refuse(cli, circuits):
    for command in ("run", "verify", "compile", "train", "explain", "synth", "convert", "draw", "info"):
        status, out, _ = cli(command, "--help")
        assert status == 0 and "Usage" in out
    status, out, _ = cli("compile", circuits / "alu.yaml", "--activation", "RELU", "--format", "json")
    assert status == 0 and json.loads(out)["activation"] == "relu"
    assert "proved" in cli("run", circuits / "xor3.yaml")[1]
    assert cli("run", circuits / "xor3.yaml", "--no-such-option")[0] == 2
    assert cli("convert", circuits / "xor3.yaml")[0] == 2


@pytest.mark.parametrize("suffix", ["yaml", "graphml", "v", "npz", "onnx", "safetensors"])
def test_a_file_comes_back(circuits, tmp_path, suffix):
    path = tmp_path / f"adder.{suffix}"
    circuitnn.save(circuitnn.load(circuits / "adder4.yaml"), path)
    assert circuitnn.verify(path, against=circuits / "adder4.yaml").status == "proved"


def test_a_trained_network_is_explained(circuits, tmp_path):
    circuitnn.save(circuitnn.train(circuits / "trained/xor.yaml").network, tmp_path / "xor.onnx")
    found = circuitnn.explain(tmp_path / "xor.onnx")
    assert circuitnn.verify(found.circuit, against=circuits / "xor.yaml").status == "proved"


def test_linear_programs_find_weights_or_rule_them_out():
    table = circuitnn.loads("a b | and xor\n0 0 | 0 0\n0 1 | 0 1\n1 0 | 0 1\n1 1 | 1 0\n", "txt")
    answers = circuitnn.explain(table).separability
    assert answers["and"].integer_form() == ((1, 1), 2) and len(answers["xor"].witnesses) == 4


@pytest.mark.parametrize(("name", "most_gates"), [("xor", 2), ("adder4", 8), ("seven_segment", 20)])
def test_synthesis_keeps_the_function(circuits, name, most_gates):
    small = circuitnn.synthesize(circuits / f"{name}.yaml")
    assert len(small.gates) <= most_gates and circuitnn.verify(small, against=circuits / f"{name}.yaml")


def test_waveforms_are_written(cli, circuits, tmp_path):
    assert cli("run", circuits / "adder4.yaml", "a=9", "b=3", "--vcd", tmp_path / "run.vcd")[0] == 0
    assert "b1100 " in (tmp_path / "run.vcd").read_text()


def test_a_wide_gate_is_simulated():
    rng = np.random.default_rng(0)
    weights, bits = rng.integers(-9, 10, 300), rng.integers(0, 2, (200_000, 300), np.uint8)
    gate = {"inputs": ["x"], "weights": weights, "bias": 0}
    circuit = circuitnn.from_dict({"inputs": {"x": 300}, "outputs": ["y"], "gates": {"y": gate}})
    assert np.array_equal(circuitnn.Simulator(circuit).run(bits)[:, 0], np.einsum("ij,j", bits, weights) > 0)


@pytest.mark.parametrize("suffix", ["svg", "png", "html"])
def test_a_picture_is_drawn(cli, circuits, tmp_path, suffix):
    assert cli("draw", circuits / "xor.yaml", "-o", tmp_path / f"xor.{suffix}")[0] == 0
    assert (b"PNG" if suffix == "png" else b"<svg") in (tmp_path / f"xor.{suffix}").read_bytes()


def test_training_is_plotted(cli, circuits, tmp_path):
    assert cli("train", circuits / "trained/xor.yaml", "--plot", tmp_path / "loss.png")[0] == 0
    assert b"PNG" in (tmp_path / "loss.png").read_bytes()


def test_files_are_proved_on_a_cluster(dask_client, circuits):
    results = circuitnn.verify_files([circuits / "xor.yaml", circuits / "alu.yaml"], executor=dask_client)
    assert [result.status for result in results] == ["proved", "proved"]
