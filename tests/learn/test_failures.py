import pytest

import circuitnn
from circuitnn.model.errors import CircuitError, TrainingFailed

TWO = {"a": 1, "b": 1}
XOR_ROWS = "    a b | y\n    0 0 | 0\n    0 1 | 1\n    1 0 | 1\n    1 1 | 0\n"


@pytest.mark.parametrize("optimizer", ["perceptron", "sgd", "adam"])
def test_one_gate_fails_at_xor_at_once(one_gate, layered, optimizer):
    for data in (one_gate(TWO, "XOR"), layered(TWO, {"y": 1}, spec={"y": "a ^ b"})):
        result = circuitnn.train(data, optimizer=optimizer, epochs=10**9, restarts=10**6)
        assert not result
        assert f"no line separates these rows:\n{XOR_ROWS}" in result.message
        assert (result.epochs, result.restarts) == (50, 0)


def test_a_wide_gate_fails_at_parity(one_gate):
    assert "no line separates" in circuitnn.train(one_gate({"x": 24}, "XOR")).message


def test_loading_raises_the_reason(one_gate):
    with pytest.raises(TrainingFailed, match="no line separates"):
        circuitnn.from_dict(one_gate(TWO, "XNOR"))


def test_an_unseen_input_is_named_as_the_cause(xor):
    xor["gates"]["h0"]["inputs"] = ["a"]
    assert "must tell these rows apart, but it sees only a," in circuitnn.train(xor).message


def test_checks_that_disagree(xor):
    result = circuitnn.train({**xor, "truth_table": [[1, 1, 1]]})
    assert "asked to be both 0 and 1" in result.message


def test_too_few_hidden_gates_use_up_the_restarts(layered):
    result = circuitnn.train(layered(TWO, {"y": 1}, 1, spec={"y": "a ^ b"}), restarts=40)
    assert (result.status, result.restarts, result.accuracy) == ("failed", 40, 0.75)
    assert "in 41 attempts (41 stalled at" in result.message


def test_a_single_attempt_keeps_the_epochs_it_was_given(layered):
    assert (
        circuitnn.train(layered(TWO, {"y": 1}, 1, spec={"y": "a ^ b"}), restarts=0, epochs=999).epochs == 999
    )


def test_zeros_leave_hidden_gates_alike(xor):
    result = circuitnn.train(xor, init="zeros")
    assert not result
    assert "init: random" in result.message


def test_a_huge_rate_fails_quietly(xor):
    result = circuitnn.train(xor, optimizer="sgd", learning_rate=10**6, epochs=50, restarts=0)
    assert not result
    assert result.history[-1].epoch == 50


def test_a_taught_gate_that_breaks_the_spec(one_gate):
    data = {**one_gate(TWO, "AND"), "spec": {"y": "a | b"}}
    result = circuitnn.train(data)
    assert result.status == "failed"
    assert result.verdict.counterexample in ({"a": 0, "b": 1}, {"a": 1, "b": 0})
    assert circuitnn.from_dict(data) == result.circuit


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"spec": {}}, "learn from"),
        ({"assume": "a & ~a"}, "nothing|never"),
        ({"gates": {"y": "a ^ b"}}, "no gate to train"),
        ({"gates": {"y": "a ^ b", "idle": {"inputs": ["a"], "train": True}}}, "'idle'"),
        ({"training": {"optimizer": "perceptron"}}, r"'h0\[0\]' is hidden behind y"),
    ],
)
def test_files_that_cannot_be_trained(xor, change, words):
    with pytest.raises(CircuitError, match=words) as caught:
        circuitnn.train({**xor, **change})
    assert type(caught.value) is CircuitError


@pytest.mark.slow
def test_a_layer_past_the_limit_is_refused(layered):
    with pytest.raises(CircuitError, match="past the limit of 1,000,000 weights"):
        circuitnn.train(layered(TWO, {"y": 1}, 1001, 1001, spec={"y": "a ^ b"}))
    with pytest.raises(CircuitError, match="past the limit of 20,000,000 values"):
        circuitnn.train(layered({"a": 12}, {"y": 1}, 5000, spec={"y": "a[0]"}))


@pytest.mark.parametrize(
    ("options", "words"),
    [({"sed": 1}, "Did you mean 'seed'"), ({"seed": -1}, "whole number"), ({"loss": "hinge"}, "Choose from")],
)
def test_bad_options(xor, options, words):
    with pytest.raises(CircuitError, match=words):
        circuitnn.train(xor, **options)
