import itertools
import json
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.literals import input_literal
from circuitnn.synthesis.pipeline import rules_of


def survives(perceptron, error):
    """On every input, with each number off in the direction that hurts."""
    for bits in itertools.product((0, 1), repeat=len(perceptron.weights)):
        terms = [perceptron.bias, *itertools.compress(perceptron.weights, bits)]
        if abs(sum(terms)) <= error * sum(map(abs, terms)):
            return False
    return True


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(1, 12), st.integers(0, 33))
def test_a_gate_is_admitted_exactly_if_it_survives_in_every_polarity(weights, threshold, percent):
    forms = [
        Inequality.at_least(weights, itertools.starmap(input_literal, enumerate(flips)), threshold)
        for flips in itertools.product((0, 1), repeat=len(weights))
    ]
    wanted = all(survives(form.perceptron, Fraction(percent, 100)) for form in forms)
    assert rules_of("size", None, None, f"{percent}%").admit(forms[0]) == wanted


@settings(max_examples=25)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["size", "depth", "weight"]),
    st.sampled_from([2, 4, None]),
    st.sampled_from(["0", "0.03", "0.05", "0.1", "0.15", "0.2", "0.3333"]),
)
@pytest.mark.slow
def test_the_function_stays_and_every_gate_survives(seed, goal, fanin, tolerance):
    circuit = random_circuit(seed, inputs=5, gates=12, outputs=3)
    result = circuitnn.synthesize(circuit, goal, fanin, tolerance=float(tolerance))
    for row in itertools.product((0, 1), repeat=5):
        assert exact_outputs(result, row) == exact_outputs(circuit, row)
    assert all(survives(gate.perceptron, Fraction(tolerance)) for gate in result.gates)


@pytest.mark.parametrize(("expression", "gates"), [("x != 0", 1), ("x == 0", 1), ("x == 511", 2)])
def test_a_wide_gate_is_kept_only_in_a_polarity_that_survives(expression, gates):
    spec = {"inputs": {"x": 9}, "outputs": ["y"], "spec": {"y": expression}}
    assert len(circuitnn.synthesize(spec, tolerance="5%").gates) == gates


def test_info_confirms_what_the_command_wrote(cli, circuits, tmp_path):
    assert cli("synth", circuits / "xor.yaml", "--tolerance", "20%", "-o", tmp_path / "x.yaml")[0] == 0
    assert json.loads(cli("info", tmp_path / "x.yaml", "--format", "json")[1])["weight_tolerance"] >= 0.2


@pytest.mark.parametrize(
    ("tolerance", "words"),
    [("40%", "largest that can be met is 33.33%"), (5, "such as 5%"), (-0.1, "from 0"), ("much", "not a")],
)
def test_impossible_tolerances(circuits, tolerance, words):
    with pytest.raises(circuitnn.CircuitError, match=words):
        circuitnn.synthesize(circuits / "xor.yaml", tolerance=tolerance)
