"""Binarised networks in many spellings, against onnxruntime and against exact arithmetic."""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import onnx
import pytest
from onnx import helper
from onnx_models import all_rows, from_text, node, printed, run_model, save_layers, save_model

import circuitnn
from circuitnn import CircuitError
from circuitnn.formats.networks.onnx.operators import OPERATORS

SIGNED = {"input_levels": (-1, 1), "read": "argmax"}
NUMBERS = "float zero = {0}, float one = {1}, float two = {2}, float half = {0.5}, float minus = {-1}"
NUMBERS += ", float far = {1e6}"
# Each takes z to h.
STEPS = {
    "sign": "h = Sign(z)",
    "where": "c = GreaterOrEqual(z, zero) h = Where(c, one, minus)",
    "ones_like": """c = Greater(z, zero) s = Shape(z) o = ConstantOfShape<value = float[1] {1}>(s) n = Neg(o)
                    h = Where(c, o, n)""",
    "cast": "c = Less(z, zero) n = Not(c) f = CastLike(n, z) d = Mul(f, two) h = Sub(d, one)",
    "straight through": "s = Sign(z) d = Sub(s, z) h = Add(z, d)",
    "through a clip": "s = Sign(z) c = Clip(z, minus, one) d = Sub(s, c) h = Add(d, c)",
    "through a tanh": "s = Sign(z) t = Tanh(z) d = Sub(s, t) u = Tanh(z) h = Add(d, u)",
    "sign of a sign": "s = Sign(z) a = Add(s, half) h = Sign(a)",
    "rounded sigmoid": "p = Sigmoid(z) h = Round(p)",
    "rounded clip": "a = Add(z, one) d = Div(a, two) c = Clip(d, zero, one) h = Round(c)",
    "quotient": "a = Abs(z) h = Div(z, a)",
    "ternary": "a = Abs(z) c = Greater(a, half) f = Cast<to=1>(c) s = Sign(z) h = Mul(s, f)",
    "normalised ReLU": "r = Relu(z) n = BatchNormalization(r, G, S, S, V) h = Sign(n)",
}
NO_STEPS = {
    "a slope is left": "s = Sign(z) d = Sub(s, z) e = Mul(z, half) h = Add(d, e)",
    "only far from 0": "s = Sign(z) c = Min(z, far) d = Sub(s, c) h = Add(d, z)",
    "hardtanh": "h = Clip(z, minus, one)",
    "other curves": "s = Sign(z) t = Tanh(z) d = Sub(s, t) u = Sigmoid(z) h = Add(d, u)",
    "endless": "h = Round(z)",
}


def literal(name, array):
    return f"float{list(array.shape)} {name} = {{{', '.join(map(str, array.astype('f4').flat))}}}"


def network(path, step, inputs=30):
    """inputs-6-4, with latent weights and a batch normalisation after each sum."""
    rng = np.random.default_rng(1)
    shapes = {"A": (inputs, 6), "G": (6,), "S": (6,), "B": (6, 4), "H": (4,), "T": (4,)}
    arrays = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    arrays |= {
        "V": rng.uniform(4, 9, 6),
        "U": rng.uniform(1, 3, 4),
        "H": rng.uniform(1, 2, 4),
        "T": arrays["T"] / 9,
    }
    constants = ", ".join([NUMBERS, *(literal(*item) for item in arrays.items())])
    nodes = f"""W = Sign(A) m = MatMul(x, W) z = BatchNormalization(m, G, S, S, V) {step}
                X = Sign(B) k = MatMul(h, X) y = BatchNormalization(k, H, T, T, U)"""
    return from_text(path, f"(float[N,{inputs}] x) => (float[N,4] y)", constants, nodes)


def classes(circuit, bits):
    return circuitnn.Simulator(circuit).run(bits.astype(np.uint8)) @ (1 << np.arange(circuit.outputs.width))


@pytest.mark.parametrize(
    "step", [pytest.param(x, marks=[pytest.mark.slow] * (at % 3 > 0)) for at, x in enumerate(STEPS)]
)
def test_every_spelling_of_a_step_converts(tmp_path, step):
    path, bits = (
        network(tmp_path / "m.onnx", STEPS[step]),
        np.random.default_rng(0).integers(2, size=(400, 30)),
    )
    circuit, wanted = circuitnn.explain(path, **SIGNED).circuit, run_model(path, 2 * bits - 1).argmax(axis=1)
    assert len(set(wanted)) > 1 and (classes(circuit, bits) == wanted).all()
    assert max(abs(weight) for gate in circuit.gates for weight in gate.perceptron.integer_form()[0]) < 100


@pytest.mark.parametrize("step", NO_STEPS)
def test_what_is_nearly_a_step_is_refused(tmp_path, step):
    with pytest.raises(CircuitError, match=r"node 'h' is no step"):
        circuitnn.load(network(tmp_path / "m.onnx", NO_STEPS[step]))


def test_the_guard_catches_a_wrong_meaning(tmp_path, monkeypatch):
    monkeypatch.setitem(OPERATORS, "Less", replace(OPERATORS["Less"], meaning=OPERATORS["Greater"].meaning))
    with pytest.raises(CircuitError, match="misread"):
        circuitnn.load(network(tmp_path / "m.onnx", STEPS["cast"]))


@pytest.mark.parametrize(
    ("bits", "signed", "narrow"), [(0, 1, 1), (1, 1, 1), (2, 1, 1), (2, 0, 0), (3, 1, 0)]
)
def test_qonnx_quantisers(tmp_path, bits, signed, narrow):
    rng, rows = np.random.default_rng(0), all_rows(6)
    constants = {
        "A": rng.normal(size=(6, 5)),
        "B": rng.normal(size=(5, 3)),
        "s": 0.7,
        "o": 0.0,
        "n": float(bits),
    }
    options = {"domain": "qonnx.custom_op.general"} | ({"signed": signed, "narrow": narrow} if bits else {})
    quantiser = node(*(("Quant", "z s o n") if bits else ("BipolarQuant", "z s")), "h", **options)
    nodes = [node("MatMul", "x A", "z"), quantiser, node("MatMul", "h B", "y")]
    model = onnx.load(path := save_model(tmp_path / "m.onnx", nodes, constants, ["N", 6]))
    model.opset_import.append(helper.make_opsetid("qonnx.custom_op.general", 2))
    onnx.save(model, path)
    scaled = (2 * rows - 1) @ constants["A"] / 0.7
    ends = (narrow - 2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    levels = np.where(scaled >= 0, 1, -1) if bits < 2 else scaled.clip(*ends).round()
    assert (
        classes(circuitnn.explain(path, **SIGNED).circuit, rows) == (levels @ constants["B"]).argmax(1)
    ).all()


@pytest.mark.parametrize("seed", range(3))
def test_ties_are_decided_in_exact_arithmetic(cli, tmp_path, seed):
    rng, rows = np.random.default_rng(seed), all_rows(6)
    first, last = rng.choice([-1, 1], (6, 5)), rng.choice([-1, 1], (5, 4))
    layers = [(first * 0.1, np.zeros(5), "Sign"), (last * 0.3, np.zeros(4), "Identity")]
    path, wanted = (
        save_layers(tmp_path / "m.onnx", layers),
        (np.sign((2 * rows - 1) @ first) @ last).argmax(1),
    )
    found = circuitnn.explain(path, **SIGNED)
    assert (classes(found.circuit, rows) == wanted).all() and found.fragile
    assert printed(cli, path, "--input-levels=-1,1", "--read", "argmax") == [*map(str, wanted)]


def test_a_tie_survives_a_division(cli, tmp_path):
    constants = f"{NUMBERS}, float[2,1] W = {{2, 3}}, float five = {{5}}, float three = {{3}}"
    nodes = "m = MatMul(x, W) s = Sub(m, five) z = Div(s, three) y = GreaterOrEqual(z, zero)"
    path = from_text(tmp_path / "m.onnx", "(float[N,2] x) => (bool[N,1] y)", constants, nodes)
    assert [circuitnn.explain(path).circuit(x1=a, x2=b)["y"] for a, b in all_rows(2)] == [0, 0, 0, 1]
    assert printed(cli, path) == list("0001")


def test_real_weights_and_linear_layers_are_exact(tmp_path):
    rng = np.random.default_rng(0)
    first, second, last = (rng.normal(size=shape).astype("f4") for shape in [(40, 3), (3, 5), (5, 3)])
    layers = [
        (first, np.zeros(3), "Identity"),
        (second, np.zeros(5), "Sign"),
        (last, np.zeros(3), "Identity"),
    ]
    circuit, bits = (
        circuitnn.explain(save_layers(tmp_path / "m.onnx", layers), **SIGNED).circuit,
        rng.integers(2, size=(50, 40)),
    )
    a, b, c = (np.vectorize(Fraction, [object])(each.astype(float)) for each in (first, second, last))
    assert (classes(circuit, bits) == (np.sign((2 * bits - 1) @ a @ b) @ c).argmax(axis=1)).all()


class TestRounding:
    """h1_1 is at least 15 of 30 inputs, with a margin that rounding may cross. h1_2 is x1."""

    @staticmethod
    def model(tmp_path, weights, bias):
        first = np.column_stack([np.full(30, 0.1), np.eye(30)[0]])
        layers = [(first, [-1.4999999, -0.5], "Sign"), (np.transpose([weights]), [bias], "Identity")]
        return save_layers(tmp_path / "m.onnx", layers)

    @staticmethod
    def key(formula, **more):
        return {"inputs": {"x": 30}, "outputs": ["y"], "spec": {"y": formula}, **more}

    COUNT = " + ".join(f"x[{at}]" for at in range(30))

    def test_a_neuron_that_matters_is_named(self, cli, tmp_path):
        path = self.model(tmp_path, [1, 0], 0)
        verdict = circuitnn.verify(path, against=self.key(f"{self.COUNT} >= 15"))
        assert verdict.status == "passed" and "move h1_1 across its threshold" in verdict.message
        wrong = circuitnn.verify(path, against=self.key(f"{self.COUNT} >= 16"))
        assert wrong.status == "failed" and "h1_1" in wrong.notes[-1]
        assert "h1_1" in cli("convert", path, "-o", tmp_path / "m.yaml")[2]
        assert circuitnn.verify(tmp_path / "m.yaml", against=path).status == "passed"
        report = json.loads(cli("explain", path, "--format", "json")[1])
        assert (report["status"], report["fragile"]) == ("passed", ["h1_1"])

    def test_one_that_is_outvoted_leaves_a_proof(self, tmp_path):
        verdict = circuitnn.verify(self.model(tmp_path, [1, 3], 0.5), against=self.key("x[0]"))
        assert verdict.status == "proved" and "holds either way" in verdict.notes[-1]

    @pytest.mark.slow
    def test_so_does_an_assumption_that_avoids_it(self, tmp_path):
        key = self.key(f"{self.COUNT} >= 15", assume=f"{self.COUNT} != 15")
        assert circuitnn.verify(self.model(tmp_path, [1, 0], 0), against=key).status == "proved"

    def test_a_rounded_zero_is_not_proved_to_be_below_a_logit_of_zero(self, tmp_path):
        constants = f"{NUMBERS}, float[2,1] W = {{2, 2}}, float[1] B = {{-3}}"
        nodes = "z = Gemm(x, W, B) c = Greater(z, zero) f = Cast<to=1>(c) d = Sub(f, z) y = Add(d, z)"
        path = from_text(tmp_path / "m.onnx", "(float[N,2] x) => (float[N,1] y)", constants, nodes)
        key = {"inputs": ["a", "b"], "outputs": ["y"], "gates": {"y": "AND(a, b)"}}
        statuses = [
            circuitnn.verify(path, against=key, read=read).status for read in ("probability", "logit")
        ]
        assert statuses == ["proved", "passed"]


def test_a_large_network_is_summarised_by_layer(cli, tmp_path):
    rng = np.random.default_rng(0)
    first, bias, last = (
        rng.choice([-1, 1], (30, 24)),
        np.full(24, 0.5),
        rng.integers(1, 4, (24, 3)).cumsum(axis=1) * rng.choice([-1, 1], (24, 1)),
    )
    first[:, 1], first[:, 2], bias[2], bias[3], last[4] = first[:, 0], -first[:, 0], -0.5, 99, 0
    first[6, 5], bias[5], last[:3] = -7, 0.25, [[1, 0, 0], [0, 2, 0], [0, 0, 4]]
    path = save_layers(tmp_path / "m.onnx", [(first, bias, "Sign"), (last, np.zeros(3), "Identity")])
    found = circuitnn.explain(path, **SIGNED)
    assert found.layers[0] == (1, 24, 30, 7, ("h1_4",), ("h1_2", "h1_3"), ("h1_5",), 0.25, 0.5)
    assert next(iter(found.neurons[5].strongest.items())) == ("x7", -7)
    out = cli("explain", path, "--input-levels=-1,1", "--read", "argmax")[1]
    assert "duplicate: h1_2 = h1_1, h1_3 = NOT(h1_1)" in out and "strongest: -7*x7" in out
    assert len(out.splitlines()) < 40
