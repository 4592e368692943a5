"""Bad states and constraints, against a search of all states and against ABC."""

import itertools
import random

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


def random_model(seed):
    """A file with two inputs, three latches and a bad state, and whether some run reaches that."""
    rng = random.Random(seed)
    ands = [(2 * node, rng.randrange(2, 2 * node), rng.randrange(2, 2 * node)) for node in range(6, 12)]
    latches = [(own, rng.randrange(24), rng.choice([0, 0, 1, own])) for own in (6, 8, 10)]
    bad, constraints = rng.choice(ands)[0], rng.choices(range(2, 24), k=seed % 3)
    outputs = [rng.randrange(24)] * (seed % 2)
    header = ["aag", 11, 2, 3, len(outputs), 6, 1, len(constraints)]
    rows = [header, [2], [4], *latches, *([each] for each in [*outputs, bad, *constraints]), *ands]
    states = list(itertools.product(*([0, 1] if reset > 1 else [reset] for _, _, reset in latches)))
    is_reached = False
    for state in states:
        for inputs in itertools.product((0, 1), repeat=2):
            values = [each for bit in (0, *inputs, *state) for each in (bit, 1 - bit)]
            for _, left, right in ands:
                values += [values[left] & values[right], 1 - (values[left] & values[right])]
            if all(values[each] for each in constraints):
                is_reached |= values[bad]
                following = tuple(values[each] for _, each, _ in latches)
                states += [] if following in states else [following]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows), is_reached


@pytest.mark.parametrize("suffix", [None, ".aig", ".yaml"])
def test_verdicts_agree_with_a_search_of_all_states(suffix, tmp_path):
    statuses = set()
    for seed in range(24):
        text, is_reached = random_model(seed)
        circuit = read("t.aag", text)
        if suffix:
            circuitnn.save(circuit, tmp_path / f"t{seed}{suffix}")
            circuit = circuitnn.load(tmp_path / f"t{seed}{suffix}")
        assert circuit.outputs.names == (("po0",) if seed % 2 else ("bad0",))
        statuses.add(status := circuitnn.verify(circuit).status)
        assert status == ("failed" if is_reached else "proved"), text
    assert len(statuses) == 2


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
