import itertools
import random

import pytest
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn import CircuitError
from circuitnn.language.operators import arithmetic

OR_GATE = "inputs: [a, b]\noutputs: [y]\ngates:\n  y: a | b\n"


def verdict(checks, circuit=OR_GATE):
    return circuitnn.verify(circuitnn.loads(circuit + checks))


@pytest.mark.parametrize(
    ("checks", "status", "words"),
    [
        ("spec: {y: a + b >= 1}", "proved", "all 4 inputs"),
        ("spec: {y: a ^ b}", "failed", "y is 1, but the spec says 0, at a=1 b=1"),
        ("spec: {y: a ^ b}\nassume: a + b < 2", "proved", "where a + b < 2"),
        ("truth_table: [[0,0,0], [0,1,1], [1,0,1], [1,1,x]]", "proved", "all 4"),
        ("truth_table: [[0,0,0], [x,1,1], [1,x,1]]", "proved", "all 4"),
        ("truth_table: [[0,0,0], [0,1,1], [1,0,1]]", "passed", "1 row: a=1 b=1"),
        ("truth_table: [[0,0,0], [0,0,0], [0,1,1], [1,0,1]]", "passed", "1 row: a=1 b=1"),
        ("truth_table: [[0,0,0], [x,1,1]]", "passed", "a=1 b=0"),
        ("truth_table: [[0,0,0], [0,1,1], [1,0,1]]\nassume: ~(a & b)", "proved", "where"),
        ("truth_table: [[0,0,0], [1,1,0]]\nassume: a == b", "failed", "the truth table says 0"),
        ("truth_table: [[0,0,0], [1,1,0]]\nassume: ~a", "passed", "a=0 b=1"),
        ("truth_table: [[0,0,0]]\nspec: {y: a | b}", "proved", "all 4"),
        ("truth_table: [[0,0,1]]\nspec: {y: a | b}", "failed", "the truth table says 1"),
        ("truth_table: [[0,x,0]]", "failed", "a=0 b=1"),
    ],
)
def test_verdicts(checks, status, words):
    result = verdict(checks)
    assert (result.status, bool(result)) == (status, status != "failed")
    assert words in result.message


def test_an_output_without_a_check_only_passes():
    result = verdict("spec: {y: a}", "inputs: [a]\noutputs: [y, z]\ngates: {y: a, z: ~a}\n")
    assert (result.status, result.message.endswith("nothing checks z")) == ("passed", True)


@pytest.mark.parametrize(
    "checks",
    [
        "",
        "assume: a",
        "spec: {y: a}\nassume: a & ~a",
        "spec: {y: a}\nassume: 0",
        "truth_table: [[0,0,x]]",
        "truth_table: [[0,0,1]]\nassume: a",
    ],
)
def test_checking_nothing_is_an_error(checks):
    with pytest.raises(CircuitError, match="nothing"):
        verdict(checks)


@pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")
def test_a_tie_is_pointed_out():
    result = verdict(
        "spec: {y: a & b}", OR_GATE.replace("a | b", "{inputs: [a, b], weights: [0.1, 0.2], bias: -0.3}")
    )
    assert (result.counterexample, result.expected, result.actual) == ({"a": 1, "b": 1}, {"y": 1}, {"y": 0})
    assert "y sits exactly on its threshold" in result.message


def test_against_replaces_the_circuits_own_checks():
    cheat = circuitnn.loads(OR_GATE + "spec: {y: a | b}\nassume: a != b")
    key = circuitnn.loads("inputs: [b, a]\noutputs: [y]\ngates: {y: a ^ b}")
    assert circuitnn.verify(cheat, key).counterexample == {"a": 1, "b": 1}


def test_ports_match_by_position_only_when_asked():
    ours = circuitnn.loads("inputs: [a, b]\noutputs: [y]\ngates: {y: a & ~b}")
    theirs = circuitnn.loads("inputs: [p, q]\noutputs: [r]\ngates: {r: p > q}")
    with pytest.raises(CircuitError, match="--match position"):
        circuitnn.verify(ours, theirs)
    result = circuitnn.verify(ours, theirs, match="position")
    assert (result.status, result.notes) == ("proved", ("ports are paired by position: a = p, b = q; y = r",))


def test_a_circuit_that_lacks_an_output_of_the_key_does_not_pass(circuits):
    with pytest.raises(CircuitError, match="no output named carry"):
        circuitnn.verify(
            circuitnn.loads("inputs: [a, b]\noutputs: [sum]\ngates: {sum: a ^ b}"),
            circuits / "half_adder.yaml",
        )


def test_a_table_file_is_read_by_the_circuits_ports(tmp_path):
    (tmp_path / "key.csv").write_text("row,y,b,a\n1,0,0,0\n2,0,1,0\n3,1,0,1\n4,0,1,1\n")
    result = circuitnn.verify(circuitnn.loads(OR_GATE.replace("|", ">")), tmp_path / "key.csv")
    assert result.status == "proved" and "row" in result.notes[0]


def test_a_fault_shared_by_gates_and_spec_does_not_cancel_out(monkeypatch):
    monkeypatch.setattr(arithmetic, "shift_right", lambda drafts, value, amount: value)
    result = verdict("spec: {y: a >> 1}", "inputs: {a: 2}\noutputs: {y: 2}\ngates: {y: a >> 1}\n")
    assert (result.status, result.method) == ("failed", "spot check")


@pytest.mark.parametrize("seed", range(60))
def test_verdicts_agree_with_exact_enumeration(seed):
    ours = random_circuit(seed, inputs=4, gates=3, outputs=1)
    theirs = random_circuit(random.Random(seed).randrange(8), inputs=4, gates=3, outputs=1)
    rows = itertools.product((0, 1), repeat=4)
    differing = [row for row in rows if exact_outputs(ours, row) != exact_outputs(theirs, row)]
    result = circuitnn.verify(ours, theirs)
    assert result.status == ("failed" if differing else "proved")
    assert not differing or tuple(result.counterexample.values()) in differing
