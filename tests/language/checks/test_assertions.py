"""`let` and `assert`, and checks that call sub-circuits."""

import itertools
import random

import pytest

import circuitnn
from circuitnn import CircuitError
from circuitnn.api.synthesizing import synthesis_report
from circuitnn.synthesis.pipeline import rules_of

MINMAX = """\
inputs: {a: 3, b: 3}
outputs: {low: 3, high: 3}
gates:
  swap: a > b
  gap: a - b
  zero: 0
  first: a[0]
  low: b if swap else a
  high: a if swap else b
"""
HALF_ADDER = {"inputs": ["a", "b"], "outputs": ["sum", "carry"], "gates": {"sum": "a ^ b", "carry": "a & b"}}


@pytest.fixture
def file(tmp_path):
    def write(text, name="circuit.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    circuitnn.save(circuitnn.from_dict(HALF_ADDER), tmp_path / "ha.yaml")
    return write


def asserting(*assertions, head=MINMAX):
    return head + "assert:\n" + "".join(f"  - {each}\n" for each in assertions)


def test_assertions_alone_are_proved_and_the_verdict_says_so(file):
    verdict = circuitnn.verify(file(asserting("low <= high", "low + high == a + b")))
    assert str(verdict) == "proved: the 2 assertions hold on all 64 inputs"
    assert circuitnn.verify(file(asserting("low <= a"))).message.endswith(
        "no assertion reads high[0], high[1], high[2]"
    )


def test_a_failure_names_the_assertion_and_its_line(file):
    verdict = circuitnn.verify(file(asserting("low <= high", "low < high or a != 5")))
    assert verdict.message == (
        "the assertion 'low < high or a != 5' on line 12 is false at a=5 b=5, where low=5 high=5"
    )
    assert (verdict.status, verdict.place.line, verdict.counterexample) == ("failed", 12, {"a": 5, "b": 5})


def test_assume_limits_assertions(file):
    assert circuitnn.verify(file(asserting("low < high") + "assume: a != b\n")).status == "proved"
    with pytest.raises(CircuitError, match="'assume' is never true"):
        circuitnn.verify(file(asserting("low < high") + "assume: a != a\n"))


INNER = ["swap == (gap > 0)", "gap == a - b", "gap[3] == (a < b)", "zero == 0", "first == a % 2"]


def test_assertions_on_gates_survive_yaml_and_the_graph(file, tmp_path):
    circuit = circuitnn.load(file(asserting(*INNER)))
    circuitnn.save(circuit, tmp_path / "copy.yaml")
    for each in (circuit, tmp_path / "copy.yaml", circuitnn.from_graph(circuit.graph.copy())):
        assert str(circuitnn.verify(each)).startswith("proved: the 5 assertions hold")
    assert circuitnn.verify(file(asserting("gap >= 0"))).actual["gap"] < 0


def test_synthesis_keeps_the_assertions_on_ports(file, tmp_path):
    source = file(asserting("low <= high", "gap == a - b", "g1 == low + high") + "let: {g1: a + b}\n")
    report = synthesis_report(source, rules_of("size", None, None))
    assert "left out: 1 assertion on gates" in report.verdict.notes[0]
    circuitnn.save(report.circuit, tmp_path / "small.yaml")
    assert str(circuitnn.verify(tmp_path / "small.yaml")) == "proved: the 2 assertions hold on all 64 inputs"


def test_a_key_reads_only_ports(file):
    circuit = circuitnn.load(file(asserting("swap == (a > b)")))
    ports = "inputs: {a: 3, b: 3}\noutputs: {low: 3, high: 3}\n"
    with pytest.raises(CircuitError, match="unknown name 'swap'"):
        circuitnn.verify(circuit, file(asserting("swap == (a > b)", head=ports), "key.yaml"))
    key = file(asserting("low == (a if swap else b)", head=ports) + "let: {swap: a < b}\n", "key.yaml")
    assert circuitnn.verify(circuit, key).status == "proved"
    verdict = circuitnn.verify(circuit, file(asserting("low == a", head=ports), "key.yaml"))
    assert "on line 4 of key.yaml is false" in verdict.message


def test_a_key_with_assertions_on_its_gates_is_compared_by_its_gates(file):
    key = file(asserting("swap == (a > b)", "low <= high"), "key.yaml")
    assert circuitnn.verify(file(MINMAX.replace("a > b", "a >= b")), key).status == "proved"
    assert circuitnn.verify(file(MINMAX.replace("b if swap else a", "0")), key).status == "failed"


def test_every_check_may_call_a_sub_circuit(file, tmp_path):
    text = """\
uses: {ha: ha.yaml}
inputs: [a, b]
outputs: [y]
gates: {y: a | b}
let: {both: "ha(a, b)"}
spec: {y: both.sum}
assume: not ha(b=a, a=b).carry
assert: y == ha(a, b).sum
"""
    (tmp_path / "out").mkdir()
    circuitnn.save(circuitnn.load(file(text)), tmp_path / "out" / "copy.yaml")
    assert circuitnn.verify(tmp_path / "out" / "copy.yaml").status == "proved"
    assert circuitnn.verify(file(text.replace("assume", "#"))).counterexample == {"a": 1, "b": 1}


def test_a_spec_that_only_calls_the_circuit_proves_nothing(file):
    text = "uses: {ha: ha.yaml}\ninputs: [a, b]\noutputs: [sum, carry]\n"
    text += "gates:\n  h: ha(a, b)\n  sum: h.sum\n  carry: h.carry\n"
    text += "spec:\n  sum: ha(a, b).sum\n  carry: ha(a, b).carry\n"
    with pytest.raises(CircuitError, match="itself"):
        circuitnn.verify(file(text))
    assert circuitnn.verify(file(text.replace("ha(a, b).", "ha(b, a)."))).status == "proved"
    head = "uses: {ha: ha.yaml}\ninputs: [a, b]\noutputs: [sum, carry]\n"
    key = file(asserting("ha(a, b).sum == sum", head=head), "key.yaml")
    with pytest.raises(CircuitError, match="itself"):
        circuitnn.verify(key.with_name("ha.yaml"), key)
    assert circuitnn.verify(HALF_ADDER, key).status == "proved"


def test_a_failure_shows_the_outputs_behind_a_let(file):
    verdict = circuitnn.verify(file(asserting("spread != 7") + "let: {spread: high - low}"))
    assert verdict.actual == {"spread": 7, "low": 0, "high": 7}


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        ("assert: low + high", "an assertion must be a single bit"),
        ("assert: {ordered: low <= high}", "an assertion has no name"),
        ("assert: lwo < 3", "unknown name 'lwo'"),
        ("assert: gap[9]", "'gap' has no bit 9"),
        ("let: {swap: a}", "'swap' is part of the circuit"),
        ("let: {low: a}", "'low' is a port"),
        ("let: {p: q, q: p}", "form a cycle: p -> q -> p"),
        ("let: {unused: nothing}", "unknown name 'nothing'"),
        ("spec: {low: t}\nlet: {t: high}", "unknown name 'high'"),
    ],
)
def test_mistakes_are_found_on_loading(file, checks, cause):
    with pytest.raises(CircuitError, match=cause) as caught:
        circuitnn.load(file(MINMAX + checks))
    assert caught.value.place.line == 10 + checks.count("\n")


@pytest.mark.parametrize("seed", range(40))
def test_random_assertions_agree_with_python(seed):
    rng, names, lets = random.Random(seed), ["a", "b", "y", "g"], {}
    for index in range(3):
        lets[f"t{index}"] = f"{rng.choice(names)} {rng.choice('+-*')} {rng.choice(names)}"
        names.append(f"t{index}")
    claim = f"t2 {rng.choice(['!=', '<=', '>='])} {rng.choice(names)} + {rng.randint(-12, 12)}"
    gates = {"g": "a - b", "y": "(a + g) % 4"}
    design = {"inputs": {"a": 2, "b": 2}, "outputs": {"y": 2}, "gates": gates, "assert": [claim]}
    verdict = circuitnn.verify(circuitnn.from_dict(design | {"let": dict(reversed(lets.items()))}))

    def holds(**values):
        for name, text in (gates | lets).items():
            values[name] = eval(text, {}, values)
        return eval(claim, {}, values)

    if all(holds(a=a, b=b) for a, b in itertools.product(range(4), repeat=2)):
        assert verdict.status == "proved"
    else:
        assert not holds(**verdict.counterexample)


@pytest.mark.parametrize(
    "checks",
    [
        "let:\n  r: ha(a, b)\nspec: {sum: r.sum, carry: r.carry}",
        "let:\n  x: a\n  s: ha(b=b, a=x).sum\n  t: s\nspec: {sum: t}",
        "let:\n  r: ha(a, b)\n  same: r.sum == sum\nassert: [same]",
    ],
)
def test_let_does_not_hide_a_check_against_itself(file, checks):
    head = "uses: [ha.yaml]\ninputs: [a, b]\noutputs: [sum, carry]\n"
    wrapper = "gates:\n  h: ha(a, b)\n  sum: h.sum\n  carry: h.carry\n"
    with pytest.raises(CircuitError, match="itself"):
        circuitnn.verify(file(head + wrapper + checks))
    assert circuitnn.verify(HALF_ADDER, file(head + checks))


@pytest.mark.parametrize("n", [1, 4])
def test_loops_and_parameters_reach_checks_and_their_parts(file, n):
    file("parameters: {w: 2}\ninputs: {a: w, b: w}\noutputs: {s: w + 1}\ngates: {s: a + b}", "add.yaml")
    text = """\
parameters: {n: 2}
uses: {add: {file: add.yaml, parameters: {w: n}}}
inputs: {a: n, b: n}
outputs: {s: n + 1}
gates:
  s: a + b
let:
  c[0]: 0
  for i in range(n):
    c[i + 1]: MAJ(a[i], b[i], c[i])
assert:
  - s == add(b, a)
  - for i in range(n):
      - s[i] == XOR(a[i], b[i], c[i])
"""
    verdict = circuitnn.verify(file(text), parameters={"n": n})
    assert str(verdict) == f"proved: the {n + 1} assertions hold on all {4**n} inputs"
    verdict = circuitnn.verify(file(text.replace("MAJ", "AND")), parameters={"n": n + 1})
    assert (verdict.status, verdict.place.line) == ("failed", 14)


def test_loops_in_next_are_checked_by_loops_over_the_past(file):
    text = """\
parameters: {n: 3}
inputs: [d]
outputs: {q: n}
state: {q: n}
next:
  q[0]: d
  for i in range(1, n):
    q[i]: q[i - 1]
let:
  earlier[0]: past(d)
  for i in range(1, n):
    earlier[i]: past(earlier[i - 1])
assert:
  for i in range(n):
    - q[i] == earlier[i]
"""
    assert circuitnn.verify(file(text)).status == "proved"
    verdict = circuitnn.verify(file(text.replace("q[i - 1]", "q[0]")))
    assert (verdict.assertion, len(verdict.cycles)) == ("q[2] == earlier_2", 3)
