"""Gates that learn from the checks of a circuit with state."""

import pytest

import circuitnn
from circuitnn import CircuitError, from_dict, train

# It remembers two inputs, and learns what to make of them.
WINDOW = {
    "inputs": ["x"],
    "outputs": ["y"],
    "state": ["old", "older"],
    "next": {"old": "x", "older": "old"},
    "gates": {"y": {"inputs": ["x", "old", "older"], "train": True}},
}
ADDER = {"inputs": ["a", "b"], "outputs": ["sum"], "state": ["carry"], "next": {"carry": "cout"}}
SUM = {"sum": "a ^ b ^ carry"}
LEARNED_CARRY = ADDER | {"gates": SUM | {"cout": {"inputs": ["a", "b", "carry"], "train": True}}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("checks", "status"),
    [
        ({"spec": {"y": "x & ~past(x) & past(past(x))"}}, "proved"),
        ({"spec": {"y": "x ^ past(x)"}, "assume": "~(x & past(x))"}, "proved"),
        ({"truth_table": "x | y\n0 | 1\n1 | 0"}, "proved"),
        ({"sequence": "x | y\n1 | 0\n1 | 1\n0 | 0\n1 | 0\n1 | 1\n1 | x"}, "passed"),
    ],
)
def test_outputs_are_learned_from_checks_over_time(checks, status):
    assert train(WINDOW | checks).verdict.status == status


def test_too_little_memory_is_named():
    with pytest.raises(CircuitError, match=r"both 0 and 1 of 'y' at x=. old=. older=."):
        train(WINDOW | {"spec": {"y": "past(past(past(x)))"}})


def test_the_next_state_is_learned_from_a_reference_with_the_same_state():
    reference = from_dict(ADDER | {"gates": SUM | {"cout": "MAJ(a, b, carry)"}})
    assert train(LEARNED_CARRY | {"reference": reference}).verdict.status == "proved"


def test_outputs_alone_do_not_teach_the_next_state():
    with pytest.raises(CircuitError, match="'cout' decides the next state"):
        train(LEARNED_CARRY | {"sequence": "a b | sum\n1 1 | 0\n0 0 | 1"})


def test_rows_of_data_are_not_taken_for_cycles():
    network = circuitnn.compile(from_dict(WINDOW | {"gates": {"y": "older"}}))
    with pytest.raises(CircuitError, match="recurrent network"):
        circuitnn.score(network, ([[0], [1]], [0, 1]))
