"""Tables of many wide rows, and the weights that are kept when training does not succeed."""

import json
import random

import pytest

import circuitnn
from circuitnn.learn import examples
from circuitnn.model.errors import CircuitError, Undecided

TWO = {"a": 1, "b": 1}
ONE_GATE = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: {inputs: [a, b], train: XOR}\n"


def wide_table(count, label):
    rng = random.Random(0)
    rows = {x: label(x, rng) for x in (rng.getrandbits(64) for _ in range(count))}
    return rows, "x | y\n" + "".join(f"0x{x:x} | {y}\n" for x, y in rows.items())


@pytest.fixture
def no_solver(monkeypatch):
    monkeypatch.setattr(
        examples, "find_counterexample", lambda *_: pytest.fail("rows are for simulation, not for SAT")
    )


@pytest.mark.parametrize("count", [300, pytest.param(5000, marks=pytest.mark.slow)])
def test_the_rows_of_a_wide_table_are_simulated(layered, no_solver, count):
    rows, table = wide_table(count, lambda x, _: int(x.bit_count() > 32))
    result = circuitnn.train(layered({"x": 64}, {"y": 1}, truth_table=table))
    assert result.status == "passed"
    assert {x: result.circuit(x=x)["y"] for x in rows} == rows


def test_a_spec_beside_a_wide_table_is_still_proved(layered):
    data = layered({"x": 20}, {"y": 1}, truth_table="x | y\n0x0 | 0\n", spec={"y": "x == 123456"})
    result = circuitnn.train(data)
    assert (result.status, result.circuit(x=123456)) == ("proved", {"y": 1})


@pytest.mark.slow
def test_a_wide_table_that_cannot_be_fitted_gets_few_restarts(layered, no_solver, tmp_path):
    rows, table = wide_table(1347, lambda _, rng: rng.getrandbits(1))
    data = layered({"x": 64}, {"y": 1}, 2, truth_table=table)
    result = circuitnn.train(data, tmp_path / "best.yaml", keep_best=True)
    assert result.status == circuitnn.verify(tmp_path / "best.yaml").status == "failed"
    assert result.restarts < 12
    saved = circuitnn.load(tmp_path / "best.yaml")
    assert 0.6 < result.accuracy == sum(saved(x=x)["y"] == y for x, y in rows.items()) / len(rows)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_weights_are_kept_and_not_the_last(one_gate, seed):
    result = circuitnn.train(one_gate({"x": 3}, "XOR"), seed=seed)
    right = sum(result.circuit(x=x)["y"] == x.bit_count() % 2 for x in range(8))
    assert result.accuracy == right / 8 >= max(frame.accuracy for frame in result.history[1:])


@pytest.mark.parametrize(
    "text",
    [
        ONE_GATE,
        ONE_GATE.replace("XOR", "true") + "spec: {y: a ^ b}  # kept\n",
        ONE_GATE.replace("XOR", "AND") + "spec: {y: a ^ b}  # kept\n",
        ONE_GATE.replace("[y]", "[y, z]") + "  z: a\nspec: {z: a}\n",
        ONE_GATE.replace("[y]", "[y, z]") + "  z: a\ntruth_table: |\n  a b | z\n  0 0 | 0\n",
        "inputs: {a: 8, b: 8}\noutputs: [y]\ngates:\n  y: {inputs: [a, b], train: a == b}\n",
    ],
)
# The one gate that comes nearest to a == b always says no.
@pytest.mark.filterwarnings("ignore:'y' can never fire")
def test_kept_weights_fail_verify(cli, tmp_path, text):
    source, output = tmp_path / "in.yaml", tmp_path / "best.yaml"
    source.write_text(text)
    assert "--keep-best" in cli("train", source, "-o", output)[2]
    assert not output.exists()
    status, report, notes = cli("train", source, "-o", output, "--keep-best", "--format", "json")
    assert (status, json.loads(report)["output"]) == (1, str(output))
    assert "not proved" in notes
    assert circuitnn.load(output).untrained is None
    assert ("# kept" in text) == ("# kept" in output.read_text())
    assert cli("verify", output)[0] == 1


def test_wrong_weights_never_replace_the_source(cli, tmp_path):
    (tmp_path / "in.yaml").write_text(ONE_GATE)
    assert cli("train", tmp_path / "in.yaml", "-o", tmp_path / "in.yaml", "--keep-best")[0] == 2
    assert (tmp_path / "in.yaml").read_text() == ONE_GATE
    with pytest.raises(CircuitError, match="no file to keep"):
        circuitnn.train(tmp_path / "in.yaml", keep_best=True)


def test_an_undecided_proof_keeps_its_weights(one_gate, monkeypatch, tmp_path):
    def give_up(*_):
        raise Undecided("out of time", hint="Train smaller parts.")

    monkeypatch.setattr(examples, "find_counterexample", give_up)
    data = one_gate({"x": 20}, "x[3]")
    result = circuitnn.train(data, tmp_path / "best.yaml", keep_best=True)
    assert (result.status, bool(result), result.accuracy) == ("undecided", False, 1)
    assert [circuitnn.load(tmp_path / "best.yaml")(x=x)["y"] for x in (7, 8)] == [0, 1]
    with pytest.raises(Undecided, match="out of time"):
        circuitnn.from_dict(data)


def test_a_smooth_network_that_is_wrong_is_not_written(tmp_path):
    gates = {"n": {"inputs": ["a", "b"], "train": "NAND"}, "o": {"inputs": ["a", "b"], "train": "OR"}}
    gates["y"] = {"inputs": ["n", "o"], "train": "AND"}
    data = {"inputs": TWO, "outputs": ["y"], "gates": gates}
    result = circuitnn.train(data, tmp_path / "net.npz", optimizer="sgd", target_loss=0.6)
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert result.status == "proved"
    assert result.network(corners).round().ravel().tolist() != [0, 1, 1, 0]
    assert circuitnn.load(tmp_path / "net.npz")(corners).round().ravel().tolist() == [0, 1, 1, 0]
    assert "compiled" in result.notes[0]
