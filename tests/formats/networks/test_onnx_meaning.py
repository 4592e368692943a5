"""A model's verdicts are about what onnxruntime computes, or the model is refused by name."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx_campaign
import pytest
from onnx_models import all_rows, from_text, printed, run_model, save_layers

import circuitnn
from circuitnn import CircuitError
from circuitnn.formats.networks.onnx import arithmetic
from circuitnn.formats.networks.onnx.operators import OPERATORS
from circuitnn.formats.networks.onnx.qonnx import QUANTISERS

AND = "float[2,1] W = {2, 2}, float[1] B = {-3}"
# The signature, constants and nodes of a model, and its outputs for 00, 01, 10 and 11.
RIGHT = {
    "ArgMax of one score": (
        "(float[N,2] x) => (int64[N,1] y)",
        AND,
        "z = Gemm(x, W, B) y = ArgMax<axis=1>(z)",
        "0000",
    ),
    "integer Div truncates": (
        "(int32[N,2] x) => (int32[N,1] y)",
        "int32[2,1] W = {1, 1}, int32 two = {2}",
        "s = MatMul(x, W) y = Div(s, two)",
        "0001",
    ),
    "a negative quotient truncates upward": (
        "(int64[N,2] x) => (bool[N,1] y)",
        "int64[2,1] W = {-2, -1}, int64 two = {2}, int64 t = {-1}",
        "s = MatMul(x, W) q = Div(s, two) y = Greater(q, t)",
        "1100",
    ),
    "Cast to float rounds": (
        "(float[N,2] x) => (bool[N,1] y)",
        "double[2,1] W = {0.7, 0.7}, float t = {0.7}",
        "d = Cast<to=11>(x) s = MatMul(d, W) r = Cast<to=1>(s) y = Greater(r, t)",
        "0001",
    ),
    "Softmax of -z and z": (
        "(float[N,2] x) => (int64[N,1] y)",
        AND,
        "z = Gemm(x, W, B) n = Neg(z) c = Concat<axis=1>(n, z) p = Softmax<axis=1>(c) y = ArgMax<axis=1>(p)",
        "0001",
    ),
    "z before -z": (
        "(float[N,2] x) => (int64[N,1] y)",
        AND,
        "z = Gemm(x, W, B) n = Neg(z) c = Concat<axis=1>(z, n) y = ArgMax<axis=1>(c)",
        "1110",
    ),
    "weights stored in half precision": (
        "(float[N,2] x) => (bool[N,1] y)",
        "float[2,1] L = {2049, 2052}, float t = {2048}",
        "H = Cast<to=10>(L) W = Cast<to=1>(H) s = MatMul(x, W) y = Greater(s, t)",
        "0101",
    ),
}
# The nodes after `z = Gemm(x, W, B)`, the opset, and what the refusal says.
REFUSED = [
    ("y, a, b, c, d = BatchNormalization(z, B, B, B, B)", 13, "5 outputs, which means training mode"),
    ("y, a, b = BatchNormalization<training_mode=1>(z, B, B, B, B)", 15, "training_mode = 1"),
    ("y = ArgMax<axis=1, select_last_index=1>(z)", 13, "select_last_index = 1"),
    ("y = ArgMax(z)", 13, "runs over the vectors of a batch"),
    ('y = ai.onnx.ml.Normalizer<norm="MAX">(z)', 13, "result of Normalizer"),
    ("a = Abs(z) y = Relu(a)", 13, "Relu node .y. is no step"),
    ("y = Cast<to=10>(z)", 13, "rounds values to float16"),
    ("y = Cast<to=16>(z)", 13, "rounds values to bfloat16"),
    ("y = Cast<to=17>(z)", 19, "casts to float8"),
    ("y = Cast<to=7>(z)", 13, "rounds values to int64"),
    ("y = Add<axis=0, broadcast=1>(z, B)", 6, "attribute axis"),
    ("b = Greater(z, B) i = Cast<to=6>(b) y = Relu(i)", 13, "Relu node .* computes in int32"),
    ("y = Relu(z)", 5, "opset 5"),
    ("y = Relu(z)", 999, "opset 999"),
    ("y = com.example.Relu(z)", 13, "operator: com.example.Relu"),
    ("d = Cast<to=11>(B) y = Add(z, d)", 13, "different types"),
    ("s = Shape<end=1>(z) n = Cast<to=1>(s) y = Sub(z, n)", 15, "shape of a tensor"),
    ("y = Relu(z) y = Tanh(z)", 13, "given twice"),
]


@pytest.mark.parametrize("case", RIGHT)
def test_right_values(cli, tmp_path, case):
    *text, wanted = RIGHT[case]
    path = from_text(tmp_path / "m.onnx", *text)
    assert "".join(str(int(value > 0)) for value in run_model(path, all_rows(2)).flat) == wanted
    assert "".join(printed(cli, path)) == wanted
    circuit = circuitnn.explain(path).circuit
    assert "".join(str(*circuit(x1=a, x2=b).values()) for a, b in all_rows(2)) == wanted


def test_constants_divide_toward_zero(cli, tmp_path):
    constants = "int64[2,1] L = {-3, 4}, int64 two = {2}"
    path = from_text(
        tmp_path / "m.onnx", "(int64[N,2] x) => (int64[N,1] y)", constants, "W = Div(L, two) y = MatMul(x, W)"
    )
    assert printed(cli, path) == list("0101")


def test_sign_of_constant_weights(cli, tmp_path):
    constants = "float[2,1] L = {0.3, -0.02}, float e = {0.5}"
    nodes = "W = Sign(L) a = MatMul(x, W) u = Add(a, e) y = Sign(u)"
    path = from_text(tmp_path / "m.onnx", "(float[N,2] x) => (float[N,1] y)", constants, nodes)
    assert printed(cli, path, "--input-levels=-1,1") == list("1011")


@pytest.mark.parametrize(("nodes", "opset", "words"), REFUSED)
def test_near_misses_are_refused_by_name(tmp_path, nodes, opset, words):
    signature = "(float[N,2] x) => (float[N,1] y)"
    path = from_text(tmp_path / "m.onnx", signature, AND, f"z = Gemm(x, W, B) {nodes}", opset)
    with pytest.raises(CircuitError, match=f"m.onnx: .*{words}"):
        circuitnn.load(path)


def test_integers_neither_wrap_nor_take_fractions(tmp_path):
    def model(weight):
        constants = f"int32[2,1] W = {{{weight}, {weight}}}"
        return from_text(
            tmp_path / "m.onnx", "(int32[N,2] x) => (int32[N,1] y)", constants, "y = MatMul(x, W)"
        )

    with pytest.raises(CircuitError, match="too large to compute exactly in int32"):
        circuitnn.load(model(2**30))
    with pytest.raises(CircuitError, match="inputs are int32"):
        circuitnn.explain(model(1), input_levels=(0, 0.5))


def test_an_overflow_on_the_way_is_not_folded_away(tmp_path):
    constants = f"{AND}, float up = {{1e30}}, float down = {{1e-30}}"
    nodes = "z = Gemm(x, W, B) a = Mul(z, down) b = Mul(a, down) c = Mul(b, up) y = Mul(c, up)"
    path = from_text(tmp_path / "m.onnx", "(float[N,2] x) => (float[N,1] y)", constants, nodes)
    assert not run_model(path, all_rows(2)).any()
    key = {"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "AND(a, b)"}}
    assert circuitnn.verify(path, against=key).status == "passed"


def test_half_precision_weights_are_judged_in_half_precision(tmp_path):
    key = {"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "AND(a, b)"}}

    def status(weights, bias, dtype):
        arrays = {"W0": np.array([weights], dtype), "b0": np.array([bias], dtype)}
        np.savez(tmp_path / "n.npz", **arrays, activations=["step"])
        return circuitnn.verify(tmp_path / "n.npz", against=key).status

    assert np.float16(4096) + np.float16(1) - np.float16(4096) == 0
    assert status([4096, 1], -4096, "f2") == "passed"
    assert status([4096, 1], -4096, "f4") == status([0.7, 0.7], -1, "f2") == "proved"


def test_float64_weights_are_written_whole(cli, tmp_path):
    np.savez(tmp_path / "n.npz", W0=[[1 + 1e-10, 0]], b0=[-1.0], activations=["step"])
    assert cli("convert", tmp_path / "n.npz", "-o", tmp_path / "n.onnx")[0] == 0
    assert run_model(tmp_path / "n.onnx", all_rows(2)).ravel().tolist() == [0, 0, 1, 1]
    assert printed(cli, tmp_path / "n.onnx") == list("0011")


@pytest.mark.parametrize(
    "ending",
    ["y = Sigmoid(s)", "y = Greater(s, B)", "n = Neg(s) c = Concat<axis=1>(n, s) y = ArgMax<axis=1>(c)"],
)
def test_the_guard_catches_a_wrong_entry_in_the_table(tmp_path, monkeypatch, ending):
    nodes = f"z = Gemm(x, W, B) s = Sub(z, B) {ending}"
    path = from_text(tmp_path / "m.onnx", "(float[N,2] x) => (float[N,1] y)", AND, nodes)
    circuitnn.load(path)
    monkeypatch.setitem(OPERATORS, "Sub", replace(OPERATORS["Sub"], follow=arithmetic.add))
    with pytest.raises(CircuitError, match=r"misread: on the inputs .* reference evaluator gives"):
        circuitnn.load(path)


def test_the_guard_allows_rounding_at_a_threshold(tmp_path):
    # Many of these sums are 0 but for rounding, and Sign magnifies that.
    rng = np.random.default_rng(0)
    hidden = rng.integers(-3, 4, (12, 200)) * 0.1, np.zeros(200), "Sign"
    path = save_layers(tmp_path / "m.onnx", [hidden, (rng.normal(size=(200, 3)), np.zeros(3), "Softmax")])
    assert circuitnn.load(path).sizes == [12, 200, 3]


def test_a_batch_flattened_as_pytorch_does(tmp_path):
    constants = f"{AND}, int64 first = {{0}}, int64[1] axes = {{0}}, int64[1] rest = {{-1}}"
    nodes = """s = Shape(x) n = Gather(s, first) u = Unsqueeze(n, axes) c = Concat<axis=0>(u, rest)
               f = Reshape(x, c) z = Gemm(f, W, B) y = Sigmoid(z)"""
    path = from_text(tmp_path / "m.onnx", "(float[N,1,2] x) => (float[N,1] y)", constants, nodes)
    assert np.allclose(circuitnn.load(path)(all_rows(2)), run_model(path, all_rows(2)[:, None]))


def test_the_manual_lists_the_operators_of_the_table():
    manual = (Path(__file__).parents[3] / "docs" / "networks.md").read_text("utf-8")
    section = manual.partition("## Reading ONNX")[2].partition("###")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    assert sorted(re.findall(r"`(\w+)`", "".join(cells))) == sorted([*OPERATORS, *QUANTISERS])


def test_generated_graphs(tmp_path):
    outcomes = onnx_campaign.campaign(range(80), tmp_path)
    assert outcomes["agreed"] >= 40 and outcomes["refused"] >= 15


@pytest.mark.slow
def test_more_generated_graphs(tmp_path):
    assert onnx_campaign.campaign(range(80, 600), tmp_path)["agreed"] >= 260
