import shutil
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from random_circuits import random_circuit

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.standard_gates import standard_gate

EXAMPLES = sorted((Path(__file__).parents[3] / "circuits").glob("*.yaml"))
AWKWARD = [
    *(
        "on",
        "010",
        "1",
        "0",
        "~",
        "<<",
        "a[3:0]",
        "`a`",
        "a",
        "a b",
        "a:4",
        "x: y",
        "#",
        "!a",
        "f(",
        "f(x)",
        "not",
    ),
    *("AND", "a + b", "é", "'", '"', " lead", "tab\t", "two\nlines", "a.b", "-", "*", "x[0]", "x[1]", "\\"),
]


def round_trip(thing, path):
    circuitnn.save(thing, path)
    return circuitnn.load(path)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_examples_keep_their_gates_and_checks(example, tmp_path):
    original = circuitnn.load(example)
    copy = round_trip(original, tmp_path / "copy.yaml")
    assert copy == original
    assert (copy.name, copy.description) == (original.name, original.description)
    assert circuitnn.verify(copy).status == "proved"


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_random_circuits(seed, tmp_path):
    original = random_circuit(seed)
    assert round_trip(original, tmp_path / "copy.yaml") == original


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(AWKWARD) | st.text(min_size=1).filter(str.strip), min_size=5, max_size=5, unique=True
    )
)
def test_any_names(tmp_path_factory, names):
    first, second, inner, gate, wire = names
    builder = CircuitBuilder()
    builder.add_input(first)
    builder.add_input(second)
    builder.add_gate(inner, [first, second], standard_gate("NAND", 2))
    builder.add_gate(gate, [inner, second], Perceptron((3, -1), -1, 3))
    builder.add_wire(wire, inner)
    for output in (gate, wire, first):
        builder.add_output(output)
    path = tmp_path_factory.getbasetemp() / "names.yaml"
    assert round_trip(builder.build(), path) == builder.build()
    assert all(isinstance(key, str) for key in yaml.safe_load(path.read_text("utf-8"))["gates"])


def test_an_inner_gate_named_like_a_bus_is_renamed(tmp_path):
    original = circuitnn.loads(
        "INPUT(a)\nOUTPUT(s[0])\nOUTPUT(s[1])\ns = NOT(a)\ns[0] = NOT(s)\ns[1] = OR(s, a)", "bench"
    )
    copy = round_trip(original, tmp_path / "copy.yaml")
    assert [copy(a=0), copy(a=1)] == [{"s": 2}, {"s": 3}]


def test_a_spec_keeps_its_assumption(tmp_path):
    spec = circuitnn.loads("inputs: {a: 2}\noutputs: [y]\nspec: {y: a == 2}\nassume: a < 3")
    circuit = circuitnn.loads("inputs: {a: 2}\noutputs: [y]\ngates:\n  y: a[1]")
    assert circuitnn.verify(circuit, round_trip(spec, tmp_path / "spec.yaml")).status == "proved"


def test_a_circuit_is_not_written_over_its_own_reference(circuits, tmp_path):
    for name in ("xor.yaml", "xor_nands.yaml"):
        shutil.copy(circuits / name, tmp_path)
    with pytest.raises(circuitnn.CircuitError, match="is an input"):
        circuitnn.save(circuitnn.load(tmp_path / "xor_nands.yaml"), tmp_path / "xor.yaml")
    assert (tmp_path / "xor.yaml").read_bytes() == (circuits / "xor.yaml").read_bytes()


def test_dont_cares_are_kept_as_a_truth_table(tmp_path):
    original = circuitnn.loads(".i 2\n.o 1\n.ilb a b\n.ob y\n11 1\n10 -\n", "pla")
    copy = round_trip(original, tmp_path / "copy.yaml")
    choices = [f"inputs: [a, b]\noutputs: [y]\ngates: {{y: {text}}}" for text in ("a", "a & b", "b")]
    assert [bool(circuitnn.verify(circuitnn.loads(text), copy)) for text in choices] == [True, True, False]


def test_gates_keep_the_form_that_the_user_gave_them(cli, tmp_path):
    ports = "inputs: [a, b, c]\noutputs: [y]\ngates:\n"
    majority = "{inputs: [a, b, c], weights: [1, 1, 1], bias: -1.5}"
    (tmp_path / "part.yaml").write_text(f"{ports}  y: {majority}")
    buffer = "{inputs: [m.y], weights: [1], threshold: 0.5}"
    top = f"uses: {{p: part.yaml}}\n{ports}  m: p(a, b, c)\n  y: {buffer}\nspec: {{y: 'MAJ(a, b, c)'}}"
    (tmp_path / "top.yaml").write_text(top)
    copy = tmp_path / "copy.yaml"
    assert cli("convert", tmp_path / "top.yaml", "-o", copy)[0] == 0
    assert majority in copy.read_text() and buffer in copy.read_text()
    assert cli("verify", copy, "--primitive")[0] == 0
    circuitnn.save(circuitnn.loads(f"{ports}  y: MAJ(a, b, c)"), copy)
    assert "MAJ(a, b, c)" in copy.read_text()
