"""`robust`, and each of its methods alone, against brute force."""

import itertools
import json
import random

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save_model
from random_circuits import random_circuit

import circuitnn
from circuitnn import CircuitError
from circuitnn.model.evaluator import output_bits
from circuitnn.prove.robustness import flips, schedule, simulation
from circuitnn.prove.robustness.bounds import FlipSolver, near
from circuitnn.prove.robustness.search import search
from circuitnn.prove.timer import TurnTimer


def neighbours(row, most):
    sets = [each for size in range(most) for each in itertools.combinations(range(len(row)), size + 1)]
    rows = np.tile(row, (len(sets), 1))
    for neighbour, positions in zip(rows, sets, strict=True):
        neighbour[list(positions)] ^= 1
    return rows


def changed_by_brute_force(circuit, row, most):
    own = output_bits(circuit, row)
    return [each for each in neighbours(row, most) if output_bits(circuit, each) != own]


def random_rows(seed, count, width):
    return np.random.default_rng(seed).integers(0, 2, (count, width), dtype=np.uint8)


def at_least(threshold, width):
    gates = {"y": f"popcount(x) >= {threshold}"}
    return circuitnn.from_dict({"inputs": {"x": width}, "outputs": ["y"], "gates": gates})


def sign_network(path, layers):
    """Layers of (weights, bias), with the sign between them."""
    nodes, arrays, value = [], [], "x"
    for at, (weights, bias) in enumerate(layers):
        arrays += [
            numpy_helper.from_array(np.float32(x), f"{k}{at}") for k, x in (("w", weights), ("b", bias))
        ]
        if at:
            nodes.append(helper.make_node("Sign", [value], [value := f"sign{at}"]))
        nodes.append(helper.make_node("Gemm", [value, f"w{at}", f"b{at}"], [value := f"sum{at}"]))
    ends = (("x", len(layers[0][0])), (value, len(layers[-1][1])))
    given, scores = (helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", n]) for name, n in ends)
    graph = helper.make_graph(nodes, "signs", [given], [scores], arrays)
    save_model(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)
    return path


@pytest.mark.parametrize("by_differences", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_counts_and_counterexamples_are_those_of_brute_force(seed, by_differences, monkeypatch):
    if by_differences:
        monkeypatch.setattr(simulation, "_WIDE_ADDERS", 1)
    circuit, most = random_circuit(seed), seed % 4
    rows = random_rows(seed, 4, circuit.inputs.width)
    result = circuitnn.robust(circuit, rows, most)
    assert result.neighbours == len(neighbours(rows[0], most))
    for row, found in zip(rows, result.rows, strict=True):
        changed = changed_by_brute_force(circuit, row, most)
        assert (found.status, found.changed) == ("failed" if changed else "proved", len(changed))
        if changed:
            assert len(found.flipped) == (changed[0] != row).sum()
            assert circuit(found.counterexample) == found.counterexample_output != found.output


@pytest.mark.parametrize("seed", range(30))
def test_bounds_and_sat_agree_with_brute_force(seed):
    circuit, most = random_circuit(seed), random.Random(seed).randint(1, 2)
    for row in random_rows(seed, 3, circuit.inputs.width):
        changed = [each.tolist() for each in changed_by_brute_force(circuit, row, most)]
        if (reduced := near(circuit, row.tolist(), most)) is None:
            assert not changed
            continue
        flipped = FlipSolver(reduced, row.tolist(), output_bits(circuit, row), most, TurnTimer(60)).solve()
        row[flipped] ^= 1
        assert row.tolist() in changed if changed else flipped == []


def test_every_set_comes_once_across_blocks(monkeypatch):
    monkeypatch.setattr(flips, "_BLOCK_SETS", 64)
    monkeypatch.setattr(flips, "_KEPT_BLOCKS", 3)
    sets = flips.Neighbourhood(12, 4)
    wanted = sorted(np.flatnonzero(each).tolist() for each in neighbours(np.zeros(12, np.uint8), 4))
    for _ in range(2):
        assert sorted(block.flipped(at) for block in sets for at in range(len(block))) == wanted


def test_far_too_many_neighbours_are_settled_by_bounds():
    [row] = circuitnn.robust(at_least(41, 300), np.zeros((1, 300), np.uint8), 40).rows
    assert (row.status, row.method, row.changed) == ("proved", "bounds", 0)


def test_the_search_finds_rare_flips():
    # One set of 6 flips in 10^8 does it.
    gates = {"y": "popcount(x[11:0]) >= 6"}
    circuit = circuitnn.from_dict({"inputs": {"x": 200}, "outputs": ["y"], "gates": gates})
    subject, row = simulation.SimulatedCircuit(circuit), np.zeros(200, np.uint8)
    flipped = search(subject, row, [0], 6, np.random.default_rng(0))
    assert len(flipped) == 6 and max(flipped) < 12


@pytest.mark.slow
@pytest.mark.parametrize(("most", "status"), [(15, "proved"), (16, "failed")])
def test_sat_settles_what_nothing_else_can(most, status):
    circuit = circuitnn.from_dict(
        {"inputs": {"x": 80}, "outputs": ["y"], "gates": {"y": "(x[7:0] == 255) & (x[79:8] == 255)"}}
    )
    [row] = circuitnn.robust(circuit, np.zeros((1, 80), np.uint8), most).rows
    assert (row.status, row.method) == (status, "SAT")
    assert row.counterexample == ({"x": 0xFFFF} if status == "failed" else None)


def test_a_row_that_runs_out_of_time_is_undecided():
    result = circuitnn.robust(at_least(3, 8), np.zeros((1, 8), np.uint8), 2, timeout=1e-9)
    assert (result.status, result.rows[0].changed, bool(result)) == ("undecided", None, False)


@pytest.mark.parametrize("counts", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_network_agrees_with_onnxruntime(counts, tmp_path, monkeypatch):
    import onnxruntime

    if not counts:
        monkeypatch.setattr(schedule, "_MOST_COUNTED_WORK", 0)
    rng = np.random.default_rng(0)
    layers = [
        (rng.choice([-1, 1], shape), rng.integers(-4, 4, shape[1]) + 0.5) for shape in ((20, 7), (7, 3))
    ]
    path, rows = sign_network(tmp_path / "net.onnx", layers), random_rows(1, 20, 20)
    session = onnxruntime.InferenceSession(path)
    result = circuitnn.robust(path, rows, 2, input_levels=(-1, 1), read="argmax")
    assert {row.status for row in result.rows} == {"proved", "failed"}
    for row, found in zip(rows, result.rows, strict=True):
        bits = np.vstack([row, neighbours(row, 2)])
        classes = session.run(None, {"x": np.float32(bits) * 2 - 1})[0].argmax(axis=1)
        changed = (classes != classes[0]).sum()
        assert (found.output, found.status) == ({"class": classes[0]}, "failed" if changed else "proved")
        assert found.changed == (changed if counts or not changed else None)


def test_a_row_is_only_passed_where_rounding_could_decide(tmp_path):
    # With three of the 30 inputs at 1, the hidden sum is within rounding of 0.
    layers = [(np.full((30, 1), 0.1), [-0.3000001]), ([[1]], [0.5])]
    path = sign_network(tmp_path / "net.onnx", layers)
    rows = np.uint8(np.arange(30) < np.array([[1], [2], [3], [9]]))
    result = circuitnn.robust(path, rows, 1, read="logit")
    assert [row.status for row in result.rows] == ["proved", "passed", "failed", "proved"]
    assert "rounding" in result.notes[0]


def test_a_network_with_no_circuit_is_run_in_floats(tmp_path):
    rng = np.random.default_rng(0)
    arrays = {"0.weight": rng.normal(size=(6, 30)), "0.bias": rng.normal(size=6)}
    arrays |= {"2.weight": rng.normal(size=(3, 6)), "2.bias": rng.normal(size=3)}
    np.savez(tmp_path / "net.npz", **arrays)
    rows = random_rows(0, 12, 30)
    result = circuitnn.robust(tmp_path / "net.npz", rows, 1, read="argmax", activations=["relu", "linear"])
    assert {row.status for row in result.rows} == {"passed", "failed"}
    for row, found in zip(rows, result.rows, strict=True):
        hidden = (np.vstack([row, neighbours(row, 1)]) @ arrays["0.weight"].T + arrays["0.bias"]).clip(min=0)
        classes = (hidden @ arrays["2.weight"].T + arrays["2.bias"]).argmax(axis=1)
        assert found.changed == (classes != classes[0]).sum()


def test_the_command(cli, circuits, tmp_path):
    model, data = tmp_path / "vote.yaml", tmp_path / "rows.csv"
    model.write_text("inputs: [a, b, c]\noutputs: [y]\ngates: {y: a + b + c >= 2}")
    data.write_text("a,b,c\n0,0,0\n0,1,0\n0,0,0\n")
    status, out, _ = cli("robust", model, data, "--flips", 1, "--format", "json")
    rows = [(row["status"], row["changed"], row["counterexample"]) for row in json.loads(out)["rows"]]
    assert status == 1
    assert rows == [("proved", 0, None), ("failed", 2, {"a": 1, "b": 1, "c": 0}), ("proved", 0, None)]
    assert "3 rows, up to 1 flip: 2 proved, 1 failed" in cli("robust", model, data)[1]
    assert cli("robust", model, data, "--flips", 0)[0] == 0
    assert cli("robust", model, data, "--timeout", 1e-9)[0] == 3
    assert cli("robust", circuits / "counter.yaml", data)[0] == 2


@pytest.mark.parametrize("most", [-1, 1.5, "2"])
def test_flips_are_a_whole_number(most):
    with pytest.raises(CircuitError, match="cannot flip"):
        circuitnn.robust(at_least(1, 2), np.zeros((1, 2)), most)
