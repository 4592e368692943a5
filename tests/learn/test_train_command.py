import itertools
import json

import numpy as np
import pytest

import circuitnn
from circuitnn.model.evaluator import trace_sigmoid
from circuitnn.render.training_plot import training_figure

ONE_GATE = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: {inputs: [a, b], train: XOR}\n"
CORNERS = np.array(list(itertools.product((0, 1), repeat=2)), np.float32)


def test_report(cli, circuits, tmp_path):
    status, text, _ = cli("train", circuits / "trained" / "xor.yaml", "-o", tmp_path / "out.yaml")
    report = json.loads(cli("train", circuits / "trained" / "xor.yaml", "--format", "json")[1])
    assert (status, report["status"], report["accuracy"]) == (0, "proved", 1)
    assert report["stalled"] > 0
    for words in (
        f"{report['epochs']:,}",
        "100%",
        f"{report['stalled']} stalled at",
        "31 restarts",
        "proved",
    ):
        assert words in text
    circuit = circuitnn.load(tmp_path / "out.yaml")
    for name, _, perceptron in circuit.gates:
        assert report["weights"][name]["weights"] == list(map(float, perceptron.written_weights))
        assert f" {abs(report['weights'][name]['bias'])} > 0" in text
    errors = np.abs([trace_sigmoid(circuit, row)[-1].output - (row[0] != row[1]) for row in CORNERS.tolist()])
    assert report["largest_error"] == pytest.approx(errors.max(), rel=0.02)
    assert report["loss"] == pytest.approx((errors**2).mean(), rel=0.02)


def test_options_override_the_file(cli, circuits):
    options = "--optimizer adam --loss cross-entropy --learning-rate 0.2 --batch-size 2 --epochs 500"
    options += " --target-loss 1e-2 --init random --seed 7 --restarts 9 --format json"
    [task] = json.loads(cli("train", circuits / "trained" / "xor.yaml", *options.split())[1])["lessons"]
    assert list(task["settings"].values()) == ["adam", "cross-entropy", 0.2, 2, 500, 0.01, "random", 7, 9]


def test_failure_says_why_and_still_plots(cli, tmp_path):
    (tmp_path / "one.yaml").write_text(ONE_GATE)
    output, plot = tmp_path / "out.yaml", tmp_path / "plot.png"
    status, text, notes = cli("train", tmp_path / "one.yaml", "-o", output, "--plot", plot)
    assert status == 1
    assert "one.yaml:4: one gate cannot learn 'y': no line separates these rows" in text
    assert "was not written" in notes
    assert not output.exists()
    assert plot.read_bytes().startswith(b"\x89PNG")
    status, text, _ = cli("train", tmp_path / "one.yaml", "--format", "json")
    assert (status, json.loads(text)["status"]) == (1, "failed")


@pytest.mark.parametrize("options", [("-o", "out.what"), ("--plot", "plot.gif"), ("--epochs", "0")])
def test_bad_usage_is_refused_before_training(cli, tmp_path, options):
    (tmp_path / "one.yaml").write_text(ONE_GATE)
    status, text, _ = cli("train", tmp_path / "one.yaml", *options)
    assert (status, text) == (2, "")


def test_plot_shows_curves_and_boundaries(circuits, mixed):
    result = circuitnn.train(circuits / "trained" / "half_adder.yaml")
    loss, accuracy, carry, total = training_figure(result).axes
    assert list(loss.lines[1].get_ydata()) == [frame.loss for frame in result.tasks[1].history]
    assert accuracy.lines[0].get_ydata()[-1] == 100
    for axes, wanted in ((carry, [[0, 0], [0, 1]]), (total, [[0, 1], [1, 0]])):
        assert np.round(axes.images[0].get_array()[25::100, 25::100]).tolist() == wanted
    assert len(training_figure(circuitnn.train(mixed)).axes) == 2


def test_names_in_a_plot_stay_text(tmp_path):
    gates = {"y": {"inputs": ["$\\oops{$"], "train": "NOT"}}
    circuitnn.train({"inputs": ["$\\oops{$"], "outputs": ["y"], "gates": gates}, plot=tmp_path / "plot.svg")
    assert "$\\oops{$" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(("name", "kinds"), [("xor", "sigmoid sigmoid"), ("xnor", "tanh sigmoid")])
def test_smooth_network_is_written(cli, circuits, tmp_path, name, kinds):
    source = circuits / "trained" / f"{name}.yaml"
    circuit = circuitnn.load(source)
    expected = [[trace_sigmoid(circuit, row)[-1].output] for row in CORNERS.tolist()]
    for suffix in ("npz", "onnx", "safetensors"):
        assert cli("train", source, "-o", tmp_path / f"net.{suffix}")[0] == 0
        network = circuitnn.load(tmp_path / f"net.{suffix}")
        assert [layer.activation for layer in network.layers] == kinds.split()
        np.testing.assert_allclose(network(CORNERS), expected, atol=0.002)


@pytest.mark.parametrize("seed", range(4))
def test_onnxruntime_gives_the_trained_outputs_of_a_mixed_circuit(mixed, tmp_path, seed):
    import onnxruntime

    result = circuitnn.train(mixed, tmp_path / "net.onnx", seed=seed)
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    rows = list(itertools.product((0, 1), repeat=3))[1:]
    [outputs] = session.run(None, {session.get_inputs()[0].name: np.array(rows, np.float32)})
    wanted = [[a ^ b, a ^ (b & c), a & (1 - b), b] for a, b, c in rows]
    assert np.abs(outputs - wanted).max() == pytest.approx(result.largest_error, abs=0.001)


def test_gates_of_the_perceptron_rule_export_as_steep_sigmoids(one_gate):
    network = circuitnn.train(one_gate({"a": 1, "b": 1}, "NAND"), optimizer="perceptron").network
    np.testing.assert_allclose(network(CORNERS), [[1], [1], [1], [0]], atol=1e-6)
