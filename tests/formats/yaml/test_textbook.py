"""The forms that textbooks use, and the hints for those that are not ours. Each hint is followed."""

import random
import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import circuitnn
from circuitnn import CircuitError

HALF_ADDER = Path(__file__).parents[3] / "circuits" / "half_adder.yaml"
PORTS = "inputs: [a, b]\noutputs: [y]\n"
ROWS = list(product((0, 1), repeat=2))
pytestmark = pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")


def column(text):
    circuit = circuitnn.loads(text)
    return [circuit(a=a, b=b)["y"] for a, b in ROWS]


def refusal(text):
    with pytest.raises(CircuitError) as caught:
        circuitnn.loads(text)
    return caught.value


@pytest.mark.parametrize(
    "gates",
    [
        "- {name: g, type: AND, inputs: [a, b]}\n"
        "- {id: y, inputs: [a, b, g], weights: [1, 1, -2], at_least: 1}",
        "- {id: g1, type: AND, inputs: [a, b], output: g}\n"
        "- {output: y, weights: {a: 1, b: 1, g: -2}, bias: 0}",
        "- g: a & b\n- name: y\n  expression: a + b - 2*g > 0\n  description: odd",
        "- g = NAND(a, b)\n- y = AND(g, OR(a, b))",
        "- y:\n  type: XOR\n  inputs: [a, b]",
        "  g: {type: Perceptron, inputs: [a, b], weights: [1, 1], threshold: 1, activation: step}\n"
        "  y: (a | b) & ~g",
        "  g: {type: nand, inputs: [a, b], weights: [-2, -3], bias: 4}\n  y: (a | b) & g",
        "  g: {inputs: [a, b], weights: {b: 2, a: 1}, at_least: 2}\n  y: g ^ a",
        "  g: {inputs: {a: 0.1, b: 0.2}, at_least: 0.3}\n  y: (a | b) & ~g",
        "- for i in range(2):\n  - {name: 'h[i]', weights: {a: 1, b: 1}, at_least: i + 1}\n- y: h[0] & ~h[1]",
    ],
)
def test_ways_to_write_xor(gates, tmp_path):
    assert column(f"{PORTS}gates:\n{gates}") == [0, 1, 1, 0]
    circuit = circuitnn.loads(f"{PORTS}gates:\n{gates}")
    circuitnn.save(circuit, tmp_path / "xor.yaml")
    assert circuitnn.load(tmp_path / "xor.yaml") == circuit


@pytest.mark.parametrize("seed", range(8))
def test_at_least_and_types_agree_with_counting_rows(seed):
    generator = random.Random(seed)
    kinds = {
        "AND": all,
        "OR": any,
        "NAND": lambda x: not all(x),
        "MAJ": lambda x: sum(x) > 1,
        "XOR": lambda x: sum(x) % 2,
    }
    for _ in range(10):
        sign = generator.choice((1, 1, -1))
        *weights, threshold = (Fraction(sign * generator.randint(0, top), 3) for top in (3, 3, 3, 6))
        gate = {"inputs": list("abc"), "weights": weights, "at_least": threshold}
        data = {"inputs": list("abc"), "outputs": ["y"], "gates": {"y": gate}}
        fires = {
            x: sum(w * bit for w, bit in zip(weights, x, strict=True)) >= threshold
            for x in product((0, 1), repeat=3)
        }
        circuit = circuitnn.from_dict(data)
        assert all(circuit(dict(zip("abc", x, strict=True)))["y"] == y for x, y in fires.items())
        for gate["type"], function in kinds.items():
            if all(function(x) == y for x, y in fires.items()):
                assert circuitnn.from_dict(data) == circuit
                continue
            with pytest.raises(CircuitError) as caught:
                circuitnn.from_dict(data)
            row = tuple(map(int, re.findall(r"[abc]=([01])", caught.value.cause)))
            assert fires[row] != function(row)


@pytest.mark.parametrize(
    "rows",
    [
        "[{a: 0, b: 1, y: 1}, {y: 0, b: 1, a: 1}]",
        "[{inputs: [0, 1], output: 1}, {in: {b: 1, a: 1}, expected: {y: 0}}]",
    ],
)
def test_rows_as_mappings(rows):
    for gate, status in (("a ^ b", "passed"), ("a | b", "failed")):
        text = f"{PORTS}gates: {{y: {gate}}}\ntruth_table: {rows}"
        assert circuitnn.verify(circuitnn.loads(text)).status == status


def test_ports_by_name_and_uses_as_a_list():
    text = f"uses: [{HALF_ADDER}]\ninputs: [{{name: a}}, {{name: b, width: 2}}]\noutputs: [y]\n"
    assert column(text + "gates:\n  y: half_adder(a, b[0]).sum") == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gates:\n- {type: AND, inputs: [a, b]}", "has no name"),
        ("gates:\n- y: a\n- y: b", "defined twice"),
        ("gates:\n  y: {inputs: [a, b], weights: {a: 1}, bias: 0}", "the weights are for a"),
        ("gates:\n  y: {weights: {a: 1}, bias: 0, at_least: 1}", "both 'bias' and 'at_least'"),
        ("gates:\n  y: {weights: {a: 1}, bias: 0, activation: sigmoid}", "by a step"),
        ("gates:\n  y: {type: perceptron, inputs: [a, b]}", "has no 'weights'"),
        ("gates: {y: a}\ntruth_table: [{a: 0, y: 1}]", "no value for b"),
        ("gates: {y: a}\ntruth_table: [{a: 0, b: 0, z: 1}]", "'z', which is not a port"),
    ],
)
def test_what_has_no_one_meaning_is_refused(text, message):
    assert message in refusal(PORTS + text).cause


def test_a_tie_leads_to_at_least():
    text = f"{PORTS}gates:\n- {{name: y, type: OR, inputs: [a, b], weights: [1, 1], threshold: 1}}"
    error = refusal(text)
    assert "tie" in error.cause and "a=1 b=0" in error.cause
    assert column(text.replace("threshold: 1", re.search("'(at_least.*?)'", error.hint)[1])) == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("{a, b}", [0, 1, 2, 3]),
        ("{b, a, b}", [0, 5, 2, 7]),
        ("{a[0], b}", [0, 1, 2, 3]),
        ("{a, b} + 1", [1, 2, 3, 4]),
        ("{2{a}}", [0, 0, 3, 3]),
        ("{a, 1'b0}", [0, 0, 2, 2]),
        ("a ? b : 0", [0, 0, 0, 1]),
    ],
)
def test_verilog_leads_to_our_notation(value, expected):
    text = "inputs: [a, b]\noutputs: {y: 3}\ngates:\n  y: "
    assert column(text + refusal(text + value).hint.removeprefix("Write: ")) == expected


def test_tests_leads_to_a_check():
    text = f"{PORTS}gates: {{y: a | b}}\ntests:\n- {{inputs: [1, 1], output: 0}}"
    renamed = text.replace("tests", re.search("'(\\w+)' for rows", refusal(text).hint)[1])
    assert circuitnn.verify(circuitnn.loads(renamed)).counterexample == {"a": 1, "b": 1}


def test_params_leads_to_parameters():
    text = f"params: {{k: 2}}\n{PORTS}gates: {{y: a + b >= k}}"
    assert column(text.replace("params", re.search("'(.*)'", refusal(text).hint)[1])) == [0, 0, 0, 1]


def test_a_signal_as_a_width_leads_to_a_wire():
    text = "inputs: [a, b]\noutputs: {y: g}\ngates:\n  g: a & b\n"
    port, wire = re.search("write (.*) here, and (.*) under 'gates'", refusal(text).hint).groups()
    assert column(f"{text.replace('y: g', port)}  {wire}") == [0, 0, 0, 1]


def test_two_names_for_a_copy_lead_to_its_outputs():
    text = f"uses: {{ha: {HALF_ADDER}}}\ninputs: [a, b]\noutputs: [s, y]\ngates:\n  "
    lines = refusal(text + "s, y: ha(a, b)").hint.partition("line: ")[2]
    circuit = circuitnn.loads(text + lines.replace("; ", "\n  "))
    assert all(circuit(a=a, b=b) == {"s": a ^ b, "y": a & b} for a, b in ROWS)


def test_an_index_between_brackets_leads_to_quotes():
    text = f"{PORTS}gates:\n  h[0]: a\n  y: g[1]\n  for i in range(1, 2):\n    "
    gate = "g[i]: {type: AND, inputs: [h[i - 1], b]}"
    assert column(text + refusal(text + gate).hint.removeprefix("Write: ")) == [0, 0, 0, 1]
