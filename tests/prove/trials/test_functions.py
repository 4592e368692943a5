"""`verify(circuit, against=function)`."""

import pytest

import circuitnn
from circuitnn import CircuitError


def subtractor(width=3):
    ports = {"inputs": {"a": width, "b": width}, "outputs": {"d": f"signed({width + 1})", "less": 1}}
    return circuitnn.from_dict(ports | {"gates": {"d": "a - b", "less": "a < b"}})


@pytest.mark.parametrize(
    ("function", "status"),
    [
        (lambda a, b: (a - b, a < b), "proved"),
        (lambda b, a: {"less": a < b, "d": a - b}, "proved"),
        (lambda x, y: [x - y, x < y], "proved"),
        (lambda **ports: (ports["a"] - ports["b"], ports["a"] < ports["b"]), "proved"),
        (lambda a, b: (a - b, 0) if a >= b else None, "proved"),
        (lambda a, b: {"d": a - b}, "passed"),
        (lambda a, b: (a - b, a <= b), "failed"),
        (lambda a, b: (a - b + 16, a < b), "failed"),
    ],
)
def test_verdicts(function, status):
    assert circuitnn.verify(subtractor(), against=function).status == status


def test_one_wrong_input_is_found():
    verdict = circuitnn.verify(subtractor(), lambda a, b: (a - b - ((a, b) == (2, 7)), a < b))
    assert verdict.message.startswith("d is -5, but the function says -6, at a=2 b=7")
    assert (verdict.counterexample, verdict.expected) == ({"a": 2, "b": 7}, {"d": -6})


def test_too_many_inputs_are_sampled_and_never_proved():
    assert circuitnn.verify(subtractor(70), lambda a, b: (a - b, a < b)).status == "passed"
    assert circuitnn.verify(subtractor(70), lambda a, b: (a - b, a <= b)).status == "failed"


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda a: a, "the function takes"),
        (lambda b, c: (0, 0), "the function takes"),
        (lambda a, b: a - b, "1 value for 2 outputs"),
        (lambda a, b: {"e": 0}, "'e', which is not an output"),
        (lambda a, b: (0.5, 0), "not whole numbers"),
        (lambda a, b: None, "nothing is checked"),
    ],
)
def test_a_function_that_does_not_fit_is_refused(function, cause):
    with pytest.raises(CircuitError, match=cause):
        circuitnn.verify(subtractor(), function)
