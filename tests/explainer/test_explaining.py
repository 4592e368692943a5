import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx_models import run_model, save_layers
from random_circuits import exact_outputs, random_circuit

import circuitnn

# The truth table over (a, b) = 00, 01, 10, 11.
SIXTEEN = {
    "0000": "0",
    "0001": "AND(a, b)",
    "0010": "INH(a, b)",
    "0011": "a",
    "0100": "INH(b, a)",
    "0101": "b",
    "0110": "XOR(a, b)",
    "0111": "OR(a, b)",
    "1000": "NOR(a, b)",
    "1001": "XNOR(a, b)",
    "1010": "NOT(b)",
    "1011": "IMPLY(b, a)",
    "1100": "NOT(a)",
    "1101": "IMPLY(a, b)",
    "1110": "NAND(a, b)",
    "1111": "1",
}
# Each operator, and its slope from its value.
CURVES = {
    "Relu": (lambda z: np.maximum(z, 0), lambda h: h > 0),
    "Sigmoid": (lambda z: (1 + np.tanh(z / 2)) / 2, lambda h: h * (1 - h)),
    "Tanh": (np.tanh, lambda h: 1 - h * h),
}


def all_outputs(circuit):
    return [exact_outputs(circuit, row) for row in itertools.product((0, 1), repeat=circuit.inputs.width)]


def check_formulas(found):
    """They load as the gates of a file, with the function of the circuit."""
    ports = {"inputs": [*found.circuit.inputs.names], "outputs": [*found.circuit.outputs.names]}
    assert all_outputs(circuitnn.from_dict(ports | {"gates": dict(found.formulas)})) == all_outputs(
        found.circuit
    )


def explained(gates, inputs="abcde", outputs="y"):
    found = circuitnn.explain({"inputs": [*inputs], "outputs": [*outputs], "gates": gates})
    return {neuron.name: neuron for neuron in found.neurons}, found


def table(outputs, inputs="ab"):
    rows = itertools.product("01", repeat=len(inputs))
    lines = [f"{' '.join(row)} | {bit}" for row, bit in zip(rows, outputs, strict=True)]
    return "\n".join([f"{' '.join(inputs)} | y", *lines])


@pytest.mark.parametrize("bits", SIXTEEN)
def test_all_sixteen_functions_are_named(bits):
    minterms = {f"m{at}": ["NOR(a, b)", "INH(b, a)", "INH(a, b)", "AND(a, b)"][at] for at in range(4)}
    output = {"inputs": [*minterms], "weights": [*map(int, bits)], "bias": -0.5}
    assert explained(minterms | {"y": output}, "ab")[0]["y"].overall == SIXTEEN[bits]


@pytest.mark.parametrize(
    ("gate", "function", "formula"),
    [
        ("0.9*a + 1.1*b + c > 1.7", "MAJ", "MAJ(a, b, c)"),
        ("5*a + 6*b + 5*c + 6*d + 5*e > 8", "at least 2 of 5", "a + b + c + d + e >= 2"),
        ("7*a + 3*b + 4*c > 6", "threshold", "OR(a, AND(b, c))"),
        ("20*a + 11*b + 10*c - 9*d > 15", "threshold", "2*a + b + c - d >= 2"),
        ("3*a - 2*b + 0.01*c > 2", "INH", "INH(a, b)"),
    ],
)
def test_gates_are_named_by_function_not_by_weights(gate, function, formula):
    neuron = explained({"y": gate})[0]["y"]
    assert (neuron.function, neuron.formula) == (function, formula)


def test_constant_dead_and_duplicate_neurons():
    gates = {"p": "AND(a, b)", "q": "NOR(~a, ~b)", "never": "INH(p, a)", "idle": "OR(a, c)"}
    neurons, found = explained(gates | {"y": "p + q + 5*never + 2*c + 0.1*idle > 1"})
    assert [neurons[name].mark for name in (*gates, "y")] == [None, "duplicate", "constant", "dead", None]
    assert neurons["q"].duplicate_of == "p"
    assert str(found) == "y = OR(c, AND(a, b))"


@pytest.mark.slow
@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_a_circuit_keeps_its_function(seed):
    circuit = random_circuit(seed, gates=14, outputs=4)
    found = circuitnn.explain(circuit)
    assert all_outputs(found.circuit) == all_outputs(circuit)
    check_formulas(found)


@pytest.mark.parametrize("activation", ["step", "relu", "sigmoid"])
def test_a_compiled_network_of_any_width_reads_back(activation):
    wide = {"inputs": {"a": 40, "b": 40}, "outputs": {"s": 41}, "gates": {"s": "a + b"}}
    found = circuitnn.explain(circuitnn.compile(wide, activation))
    assert circuitnn.verify(found.circuit, wide).status == "proved"


def trained_layers(rng, values, targets, last, epochs):
    """Plain gradient descent on cross-entropy."""
    hidden = rng.choice(list(CURVES), rng.integers(1, 3)).tolist()
    sizes = [values.shape[1], *rng.integers(2, 9, len(hidden)), targets.shape[1]]
    layers = [[rng.normal(size=shape), rng.normal(size=shape[1]) / 4] for shape in itertools.pairwise(sizes)]
    for _ in range(epochs):
        signals = [values]
        for (weights, bias), name in zip(layers, hidden, strict=False):
            signals.append(CURVES[name][0](signals[-1] @ weights + bias))
        sums = signals[-1] @ layers[-1][0] + layers[-1][1]
        scores = np.exp(sums - sums.max(axis=1, keepdims=True))
        output = (
            scores / scores.sum(axis=1, keepdims=True) if last == "Softmax" else CURVES["Sigmoid"][0](sums)
        )
        error = (output - targets) / len(values)
        for layer, signal, name in reversed([*zip(layers, signals, [None, *hidden], strict=True)]):
            step, error = error, name and error @ layer[0].T * CURVES[name][1](signal)
            layer[:] = layer[0] - 0.7 * signal.T @ step, layer[1] - 0.7 * step.sum(axis=0)
    return [(*layer, name) for layer, name in zip(layers, [*hidden, last], strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(start, start + 25) for start in range(0, 200, 25)], ids=str)
def test_trained_networks_match_onnxruntime(cli, tmp_path, seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        bits = np.array([*itertools.product((0, 1), repeat=rng.integers(2, 7))])
        low, last = rng.choice([0, -1]), ["Sigmoid", "Identity", "Softmax"][seed % 3]
        values, classes = np.where(bits, 1, low), rng.integers(0, 3, len(bits))
        targets = np.eye(3)[classes] if last == "Softmax" else np.c_[bits.sum(axis=1) % 2, classes == 0]
        layers = trained_layers(rng, values, targets, last, rng.choice([3, 40, 400, 2000]))
        model = save_layers(tmp_path / "model.onnx", layers)
        status, _, err = cli("explain", model, f"--input-levels={low},1", "-o", tmp_path / "exact.yaml")
        assert status == 0, (seed, err)
        scores = run_model(model, values)
        wanted = scores > (0.5 if last == "Sigmoid" else 0)
        if last == "Softmax":
            wanted = scores.argmax(axis=1)[:, None] >> np.arange(2) & 1
        assert np.array_equal(all_outputs(circuitnn.load(tmp_path / "exact.yaml")), wanted), seed
        check_formulas(circuitnn.explain(model, (low, 1)))


def test_a_relu_that_counts_is_named(cli, tmp_path):
    layers = [([[1, 1], [1, 1]], [0, -1], "Relu"), ([[1], [-2]], [-0.5], "Identity")]
    status, out, _ = cli("explain", save_layers(tmp_path / "xor.onnx", layers))
    assert status == 0 and "input levels 0,1; outputs read as logits" in out
    assert "not a gate: a ReLU that counts, from 1 to 2" in out and out.count("not a gate") == 1
    assert "y = INH(OR(x1, x2), AND(x1, x2))" in out


def test_hardening_would_be_wrong(tmp_path):
    """The one hidden sigmoid is on everywhere, and its value still tells the rows apart."""
    layers = [([[0.3], [0.3]], [0.1], "Sigmoid"), ([[100]], [-63], "Sigmoid")]
    found = circuitnn.explain(save_layers(tmp_path / "soft.onnx", layers))
    assert (str(found), found.from_table) == ("y = AND(x1, x2)", ("y",))
    assert "unsaturated sigmoid" in found.neurons[0].not_a_gate


def test_what_cannot_be_established_is_undecided(cli, tmp_path):
    rng = np.random.default_rng(0)
    wide = [(rng.normal(size=(60, 4)) / 8, np.zeros(4), "Tanh"), (np.ones((4, 1)), [0.1], "Sigmoid")]
    on_the_boundary = [([[0.1], [0.2]], [0], "Relu"), ([[1]], [-0.3], "Sigmoid")]
    for layers, words in (wide, "too large to run on every one"), (on_the_boundary, "rounding could change"):
        status, out, err = cli("explain", save_layers(tmp_path / "m.onnx", layers), "-o", tmp_path / "m.yaml")
        assert (status, out) == (3, "") and words in err and not (tmp_path / "m.yaml").exists()


def test_a_table_gives_weights_or_a_certificate(cli, tmp_path):
    (tmp_path / "t.txt").write_text(table("00011111", "abc"))
    assert "Its smallest weights: 2*a + b + c >= 2" in cli("explain", tmp_path / "t.txt")[1]
    (tmp_path / "t.txt").write_text(table("011-"))
    assert "y = OR(a, b)" in cli("explain", tmp_path / "t.txt")[1]
    (tmp_path / "t.txt").write_text(table("0110"))
    assert "XOR(a, b), is not one perceptron" in cli("explain", tmp_path / "t.txt")[1]
    rows = json.loads(cli("explain", tmp_path / "t.txt", "--format", "json")[1])["separability"]["y"][
        "certificate"
    ]
    sides = [
        sum(row["times"] * np.r_[1, row["inputs"]] for row in rows if row["output"] == bit) for bit in (0, 1)
    ]
    assert np.array_equal(*sides) and sides[0][0] > 0


@pytest.mark.parametrize("width", [3, 5, pytest.param(9, marks=pytest.mark.slow)])
def test_the_circuit_of_a_table_meets_it(width):
    cells = np.random.default_rng(width).choice([*"001-"], 1 << width)
    found = circuitnn.explain(circuitnn.loads(table(cells, "abcdefghij"[:width]), "txt"))
    assert all(cell in ("-", str(bit)) for cell, [bit] in zip(cells, all_outputs(found.circuit), strict=True))


def test_a_pla_is_a_table(cli, tmp_path):
    (tmp_path / "t.pla").write_text(".i 2\n.o 1\n01 1\n10 1\n11 -\n.e\n")
    out = cli("explain", tmp_path / "t.pla")[1]
    assert "Its smallest weights: x0 + x1 >= 1" in out and "z0 = OR(x0, x1)" in out


def test_a_mirrored_neuron_is_a_duplicate_and_not_dead(tmp_path):
    layers = [([[2, -2], [2, -2]], [-1, 1], "Tanh"), ([[3], [-3]], [0], "Sigmoid")]
    mirror = circuitnn.explain(save_layers(tmp_path / "or.onnx", layers), read="probability").neurons[1]
    assert (mirror.mark, mirror.duplicate_of) == ("duplicate", "NOT(h1_1)")


def test_rows_that_a_table_leaves_as_zero_count():
    found = circuitnn.explain(circuitnn.loads("a,b,,y\n0,1,,1\n1,0,,1\n", "csv"))
    assert all_outputs(found.circuit) == [[0], [1], [1], [0]]


@pytest.mark.parametrize("width", [3, 9])
def test_a_separable_table_becomes_its_one_gate(width):
    majority = [int(2 * sum(row) > width) for row in itertools.product((0, 1), repeat=width)]
    found = circuitnn.explain(circuitnn.loads(table(majority, "abcdefghi"[:width]), "txt"))
    assert (str(found), len(found.circuit.gates)) == (f"y = MAJ({', '.join('abcdefghi'[:width])})", 1)


def test_the_products_of_a_table_are_merged():
    assert str(circuitnn.explain(circuitnn.loads(table("01010011", "sab"), "txt"))).count("s") == 2


def test_formulas_beside_signals_that_are_named_like_numbers():
    gates = {"y": "`0` & ~`0`", "z": "`0` + `1` + `2` + d >= 0x2"}
    check_formulas(explained(gates, "012d", "yz")[1])


@pytest.mark.parametrize("levels", [1, (0, 0), (0, 1e40), "high", (0, 1, 2)])
def test_bad_input_levels(circuits, levels):
    with pytest.raises(circuitnn.CircuitError, match="input levels"):
        circuitnn.explain(circuits / "xor.yaml", input_levels=levels)


@pytest.mark.parametrize(("rows", "status"), [("0 0 | 0\n1 1 | 1", "passed"), ("0 - | 0\n1 - | 1", "proved")])
def test_rows_that_are_not_given_are_named_and_never_proved(cli, tmp_path, rows, status):
    (tmp_path / "t.txt").write_text(f"a b | y\n{rows}\n")
    assert json.loads(cli("explain", tmp_path / "t.txt", "--format", "json")[1])["status"] == status
    assert ("leaves out 2 rows: a=0 b=1" in cli("explain", tmp_path / "t.txt")[1]) == (status == "passed")


def test_weights_are_called_smallest_only_where_the_search_is_complete(cli, tmp_path):
    (tmp_path / "t.csv").write_text(f"{','.join('abcdefghijklm')},|,y\n0{',-' * 12},|,0\n1{',-' * 12},|,1\n")
    out = cli("explain", tmp_path / "t.csv")[1]
    assert "a >= 1" in out and "smallest" not in out
