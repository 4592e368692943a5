"""Checks that look back in time: their gates and the monitor, against Python lists."""

import random

import pytest

import circuitnn
from circuitnn import CircuitError
from circuitnn.language.checks.monitor import Monitor
from circuitnn.language.specs import spec_circuit
from circuitnn.model.evaluator import output_rows
from circuitnn.model.ports import Ports

TOTAL = {
    "inputs": {"d": 3},
    "outputs": {"q": 4},
    "state": {"q": 4},
    "initial": {"q": 9},
    "next": {"q": "(q + d) % 16"},
}


def before(values, cycles=1):
    return values[-1 - cycles] if len(values) > cycles else 0


# Each function takes the values of a and of s up to this cycle.
@pytest.mark.parametrize(
    ("text", "let", "wanted"),
    [
        ("past(a)", {}, lambda a, s: before(a)),
        ("past(past(s)) - s", {}, lambda a, s: before(s, 2) - s[-1]),
        ("past(a + 3)", {}, lambda a, s: before([each + 3 for each in a])),
        ("past(s - 9)", {}, lambda a, s: before([each - 9 for each in s])),
        ("~past(a)", {}, lambda a, s: 7 - before(a)),
        ("past(1)", {}, lambda a, s: int(len(a) > 1)),
        ("past(t) + t", {"t": "a * s"}, lambda a, s: before(a) * before(s) + a[-1] * s[-1]),
        ("n", {"n[3:0]": "(past(n) + a) % 16"}, lambda a, s: sum(a) % 16),
        ("p", {"p[0]": "a[0]", "p[1]": "past(p[0])"}, lambda a, s: a[-1] % 2 + before(a) % 2 * 2),
        ("total(a)", {}, lambda a, s: (9 + sum(a[:-1])) % 16),
        ("past(t.q)", {"t": "total(past(a))"}, lambda a, s: (9 + sum(a[:-3])) % 16 * (len(a) > 1)),
    ],
)
def test_both_agree_with_python(text, let, wanted):
    ports = {"inputs": {"a": 3, "s": "signed(3)"}, "outputs": {"y": "signed(8)"}}
    uses = {"total": circuitnn.from_dict(TOTAL)}
    spec = circuitnn.from_dict(ports | {"uses": uses, "let": let, "spec": {"y": text}})
    rng = random.Random(text)
    a, s = rng.choices(range(8), k=30), rng.choices(range(-4, 4), k=30)
    rows = [spec.inputs.flatten({"a": one, "s": other}) for one, other in zip(a, s, strict=True)]
    expected = [{"y": wanted(a[:stop], s[:stop])} for stop in range(1, 31)]
    monitor = Monitor(spec, Ports(()))
    assert [spec.outputs.gather(monitor.wanted(row)) for row in rows] == expected
    assert list(map(spec.outputs.gather, output_rows(spec_circuit(spec), rows))) == expected


def test_a_name_that_reads_its_own_past_needs_a_width():
    design = {"inputs": ["a"], "outputs": ["y"], "spec": {"y": "n"}}
    with pytest.raises(CircuitError, match=r"its width is not known\n.* n\[0\]: \.\.\. for one bit"):
        circuitnn.from_dict(design | {"let": {"n": "past(n) ^ a"}})
    assert circuitnn.from_dict(design | {"let": {"n[0]": "past(n) ^ a"}}).has_checks


def test_synthesis_and_training_do_not_guess_state():
    design = {"inputs": ["a"], "outputs": ["y"], "spec": {"y": "past(a)"}}
    with pytest.raises(CircuitError, match="synthesis cannot follow"):
        circuitnn.synthesize(design)
    with pytest.raises(CircuitError, match="training cannot follow"):
        circuitnn.from_dict(design | {"gates": {"y": {"inputs": ["a"], "train": True}}})
