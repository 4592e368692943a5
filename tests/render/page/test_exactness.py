"""The page has its own evaluator, names, compiler rules and check. Each must agree with Python's."""

import itertools
import json
import random
from fractions import Fraction
from importlib.resources import files

import numpy as np
import pytest
import yaml
from random_circuits import exact_outputs, random_circuit
from scipy.sparse import csr_array

import circuitnn
from circuitnn.explainer.naming import function_name
from circuitnn.model.activations import Activation
from circuitnn.model.evaluator import trace_sigmoid
from circuitnn.model.network import Layer
from circuitnn.model.numbers import format_number, parse_bus_value
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports

AND = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: AND(a, b)\n"


@pytest.fixture
def script(visitors):
    """Calls a function with the page's arithmetic in scope."""
    folder = files("circuitnn.render") / "page" / "scripts" / "model"
    names = ("numbers", "perceptron", "naming", "row")
    source = "\n".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
    return lambda function, items: visitors("chromium").run(
        f"{source}\nreturn arguments[0].map({function})", items
    )


def verified(cli, path):
    return json.loads(cli("verify", path, "--format", "json")[1])[0]["status"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_every_row_equals_exact_arithmetic(visit, seed):
    circuit = random_circuit(seed, inputs=6, gates=10, outputs=6, max_fanin=4)
    rows = itertools.product((0, 1), repeat=6)
    expected = [[*map(str, [*bits, *exact_outputs(circuit, bits)])] for bits in rows]
    visitor = visit(circuit)
    assert visitor.rows() == expected
    visitor.switch_to("network")
    assert visitor.rows() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("weights", "bias", "outputs"),
    [
        ("0.1, 0.2", "-0.3", "0000"),
        ("1/3, 2/3", "-1", "0000"),
        ("9007199254740992, 1", "-9007199254740992", "0001"),
        ("1e400, 1e-400", "-1e400", "0001"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*can never fire:circuitnn.CircuitWarning")
def test_ties_and_near_ties_that_floats_get_wrong(visit, weights, bias, outputs):
    circuit = circuitnn.loads(
        AND.replace("AND(a, b)", f"{{inputs: [a, b], weights: [{weights}], bias: {bias}}}")
    )
    visitor = visit(circuit)
    assert "".join(row[2] for row in visitor.rows()) == outputs
    assert circuitnn.load(visitor.download()) == circuit


def test_a_bus_is_one_column_in_counting_order(visit):
    expected = [[str(a), str(b), str(a + b), "✓"] for a in range(16) for b in range(16)]
    visitor = visit("adder4")
    first = visitor.rows()
    visitor.click("#later")
    assert first + visitor.rows() == expected


@pytest.mark.slow
def test_sigmoid_values_equal_pythons(visit, circuits):
    circuit = circuitnn.load(circuits / "xor_sigmoid.yaml")
    visitor = visit(circuit)
    visitor.switch_to("sigmoid")
    expected = [trace_sigmoid(circuit, bits)[-1].output for bits in itertools.product((0, 1), repeat=2)]
    assert [row[2] for row in visitor.rows()] == [f"{value:.2f}" for value in expected]


@pytest.mark.slow
def test_the_network_follows_edits_as_the_compiler_would(visit):
    visitor = visit("full_adder", network=True)
    assert len(visitor.texts(".part.copy")) == 4
    visitor.switch_to("circuit")
    visitor.type_numbers(0.4, 0.6, -1.4, 0.5)
    visitor.switch_to("network")
    edited = circuitnn.load(visitor.download())
    for activation in ("step", "sigmoid"):
        visitor.switch_to(activation)
        network = circuitnn.compile(edited, activation=activation)
        weights, biases = [], []
        for index, layer in enumerate(network.layers):
            gates = ~network.pass_throughs(index)
            weights += layer.weights[np.flatnonzero(gates)].data.tolist()
            biases += layer.bias[gates].tolist()
        for selector, numbers in ((".pin .weight", weights), (".gate .bias", biases)):
            texts = visitor.texts(selector)
            assert [float(text.split()[-1].replace("−", "-")) for text in texts] == numbers


def test_functions_have_the_names_that_python_gives(script):
    rng = random.Random(0)
    gates = [
        Perceptron(tuple(rng.randint(-most, most) for _ in range(fanin)), rng.randint(-2 * most, 2 * most))
        for fanin in range(7)
        for most in (1, 2, 9)
        for _ in range(20)
    ]
    texts = [[*map(str, gate.weights), str(gate.bias)] for gate in gates]
    names = script("texts => functionName(Perceptron.parse(texts))", texts)
    assert names == [function_name(gate) for gate in gates]
    assert {"AND", "OR", "NAND", "NOR", "INH", "IMPLY", "MAJ", "threshold"} <= set(names)


def test_numbers_are_read_and_written_exactly(script):
    rng = random.Random(0)
    numbers = [
        Fraction(rng.randint(-999, 999), rng.choice([1, 2, 3, 8, 70])) * Fraction(10) ** rng.randint(-40, 40)
        for _ in range(300)
    ]
    texts = [format_number(number) for number in [*numbers, Fraction(0), Fraction(100)]]
    assert script("text => formatNumber(parseNumber(text))", texts) == texts
    assert script("parseNumber", ["", "-", ".", "1/0", "1e", "NaN", "1,500"]) == [None] * 7


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "as_and", "as_or"),
    [
        ("spec: {y: a & b}", "proved", "failed"),
        ("spec: {y: a & b}\nassume: a == b", "proved", "proved"),
        ("truth_table: [[0, 0, 0], [0, 1, x], [1, 0, x], [1, 1, 1]]", "proved", "proved"),
        ("truth_table: [[0, 0, 0], [1, 1, 1]]", "passed", "passed"),
        ("truth_table: rows.csv", "passed", "failed"),
        ("reference: other.yaml", "proved", "failed"),
        ("assert: [y <= a]", "proved", "failed"),
        ("assert: [y <= a]\nassume: a == b", "proved", "proved"),
        ("assert: [y <= a]\ntruth_table: [[0, 0, 0], [1, 1, 1]]", "passed", "failed"),
        ("assert: [past(y) == past(a & b)]", "proved", "failed"),
        ("sequence: [[1, 1, 1], [0, 1, 0]]", "passed", "failed"),
    ],
)
def test_verify_judges_the_download_as_the_page_does(visit, cli, tmp_path, check, as_and, as_or):
    (tmp_path / "other.yaml").write_text(AND)
    (tmp_path / "rows.csv").write_text("b,a,y\n0,-,0\n1,1,1\n")
    (tmp_path / "gate.yaml").write_text(AND + check)
    visitor = visit(tmp_path / "gate.yaml")
    assert visitor.text("#status") == verified(cli, visitor.download()) == as_and
    visitor.type_numbers(1, 1, -0.5)
    assert visitor.text("#status") == verified(cli, visitor.download()) == as_or


@pytest.mark.slow
def test_a_download_that_cannot_carry_an_assertion_is_not_passed_without_it(visit, cli, tmp_path):
    (tmp_path / "model.yaml").write_text("inputs: [a, b]\noutputs: [y]\ngates: {y: a & b}")
    path, gates = tmp_path / "lab.yaml", "gates: {y: a & b, z: a}\nspec: {z: a}"
    path.write_text(
        f"uses: [model.yaml]\ninputs: [a, b]\noutputs: [y, z]\n{gates}\nassert: ['y == model(a, b)']"
    )
    visitor = visit(path)
    visitor.type_numbers(1, 1, -0.5)
    download = visitor.download()
    assert visitor.text("#status") == "failed"
    assert "--against" in download.read_text().splitlines()[0]
    assert (cli("verify", download)[0], cli("verify", download, "--against", path)[0]) == (2, 1)


def test_with_nothing_to_check_against_there_is_no_verdict(visit, cli):
    visitor = visit(circuitnn.loads(AND))
    for _ in ("as drawn", "edited"):
        assert visitor.read()["status"] is None
        assert visitor.texts("#columns th") == ["a", "b", "y"]
        assert "nothing to check" in "".join(cli("verify", visitor.download())[1:])
        visitor.type_numbers(1, 1, -0.5)


@pytest.mark.slow
def test_a_gate_that_fails_is_checked_against_what_it_was_taught(visit, cli):
    result = circuitnn.train(yaml.safe_load(AND.replace("AND(a, b)", "{inputs: [a, b], train: XOR}")))
    visitor = visit(result)
    assert visitor.text("#failure").strip() == f"Training failed{result.message}"
    assert "no line separates these rows" in result.message
    assert visitor.text("#status") == verified(cli, visitor.download()) == "failed"
    assert "what was taught" in visitor.text("#message")
    visitor.type_numbers(1, 1, -0.5)
    assert [row[2] for row in visitor.rows()] == ["0", "1", "1", "1≠0"]


@pytest.mark.slow
def test_gates_left_untrained_say_so_until_they_are_edited(visit, half_trained):
    visitor = visit(circuitnn.train(half_trained))
    assert "Left untrained: y." in visitor.text("#failure")
    visitor.choose_gate("y")
    assert visitor.text("#gate-function") == "untrained"
    assert visitor.read()["gates"]["y"]["function"] == "untrained"
    visitor.type_numbers(1, 1, -0.5)
    assert visitor.text("#gate-function") == "OR"


@pytest.mark.slow
def test_a_wide_circuit_is_proved_only_until_it_is_edited(visit, cli):
    visitor = visit(
        circuitnn.loads("inputs: {a: 8, b: 8}\noutputs: {s: 9}\ngates: {s: a + b}\nspec: {s: a + b}")
    )
    page = visitor.read()
    assert (page["status"], page["message"]) == ("proved", "Right on all 65,536 inputs.")
    assert all(int(a) + int(b) == int(total) for a, b, total, _ in page["rows"])
    visitor.type_numbers(*(2 * Fraction(text) for text in page["fields"]))
    assert visitor.text("#status") == "undecided"
    visitor.type("[aria-label='bias, exactly']", 50)
    assert visitor.text("#status") == verified(cli, visitor.download()) == "failed"


@pytest.mark.slow
def test_a_cone_is_a_circuit_of_its_own(visit, cli):
    visitor = visit("adder4", values={"a": 3, "b": 1}, cone="s[2]", depth=2)
    page = visitor.read()
    assert (page["outputs"], page["status"]) == (["1"], None)
    assert circuitnn.load(visitor.download()).outputs.names == ("s[2]",)
    assert "nothing to check" in "".join(cli("verify", visitor.download())[1:])


@pytest.mark.parametrize("signed", [False, True])
def test_a_bus_reads_what_the_command_line_does(script, signed):
    texts = [*map(str, range(-10, 18)), "0x7", "0xF", "0x10", "0b101", "0101", "1111", "", "1.5", "a"]
    expected = []
    for text in texts:
        try:
            expected.append([parse_bus_value(text, 4, signed) >> place & 1 for place in range(4)])
        except circuitnn.CircuitError:
            expected.append(None)
    assert script(f"text => parseBus({{signals: Array(4), signed: {int(signed)}}}, text)", texts) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hidden", "last", "levels"),
    [
        *((each, "linear", (-1, 1)) for each in Activation if each not in ("softmax", "unstated")),
        ("relu", "softmax", (0, 1)),
        ("sign", "sigmoid", (0, 2)),
    ],
)
def test_a_stored_network_keeps_its_activations_and_levels(visit, hidden, last, levels):
    rng = np.random.default_rng(0)
    layers = (
        # The first neuron ties on two rows.
        Layer(csr_array([[1, -1], [0.3, 0.9]]), np.array([0, -0.4]), hidden, ("g", "h")),
        Layer(csr_array(rng.normal(size=(2, 2))), rng.normal(size=2), last, ("y[0]", "y[1]")),
    )
    network = circuitnn.Network(Ports("ab"), Ports(["y[0]", "y[1]"]), layers)
    rows = visit(network, input_levels=levels).rows()
    shown = [[float(cell.replace("−", "-")) for cell in row[2:]] for row in rows]
    assert np.allclose(shown, network([*itertools.product(levels, repeat=2)]), atol=0.0051)


def test_checks_that_contradict_each_other_are_refused():
    circuit = circuitnn.loads(AND + "spec: {y: a & b}\ntruth_table: [[1, 1, 0]]")
    with pytest.raises(circuitnn.CircuitError, match="contradict each other on 'y' at a=1"):
        circuitnn.draw(circuit, format="html")
