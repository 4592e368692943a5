"""Bad states and constraints, against ABC."""

import pytest
from format_checks import read, run_abc, written

import circuitnn
from circuitnn.model.evaluator import output_rows

# Counts to 2 and stays there, but goes on to 3 if `push` is 1.
COUNTER = """inputs: [push]
outputs: [top]
state: {n: 2}
gates: {top: n >= 2}
next: {n: (n + (n < 2 or push)) % 4}
"""
CHECKS = {
    "assert: [n != 3]": "failed",
    "assert: [n != 3]\nassume: not push": "proved",
    "assert: [n != 3]\nassume: not past(push)": "proved",
    "assert: [n != 3]\nassume: not (push and past(push))": "failed",
    "assert: [top or n < 2, n == 0 or n != past(n) or top]": "proved",
    "assert: [top or n < 2, top >= past(top)]": "failed",
}


@pytest.mark.parametrize("checks", CHECKS)
def test_assertions_are_written_as_bad_states(checks, oracle, tmp_path):
    circuit = circuitnn.loads(COUNTER + checks)
    circuitnn.save(circuit, tmp_path / "t.aig")
    # ABC takes the ordinary output for a property too.
    report = run_abc(oracle("berkeley-abc"), f"read {tmp_path}/t.aig; zeropo -N 0; fold; pdr")
    assert ("Property proved" if CHECKS[checks] == "proved" else "was asserted") in report


@pytest.mark.parametrize("checks", CHECKS)
def test_a_key_with_bad_states_stands_for_its_gates(checks):
    circuit = circuitnn.loads(COUNTER + checks)
    key, rows = read("t.aig", written(circuit, "t.aig"), is_key=True), [[0], [1], [1], [1], [0], [0]]
    assert (key.spec, key.outputs, output_rows(key, rows)) == (
        None,
        circuit.outputs,
        output_rows(circuit, rows),
    )


@pytest.mark.parametrize(("constraint", "status"), [(2, "failed"), (3, "proved")])
def test_a_bad_state_without_latches(constraint, status):
    text = f"aag 3 2 0 0 1 1 1\n2\n4\n6\n{constraint}\n6 2 4\nb0 it broke\nc0 rule\n"
    assert circuitnn.verify(read("t.aag", text)).status == status
