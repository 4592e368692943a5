"""`state`, `initial`, `next` and `sequence` in YAML."""

import pytest

import circuitnn
from circuitnn import CircuitError
from circuitnn.model.evaluator import output_rows

COUNTER = """\
parameters: {n: 3}
inputs: [up]
outputs: {count: n}
state: {count: n}
initial: {count: 2**n - 2}
next:
  count: (count + up) % 2**n
"""


def run(circuit, *cycles):
    rows = output_rows(circuit, [circuit.inputs.flatten(each) for each in cycles])
    return [tuple(circuit.outputs.gather(row).values()) for row in rows]


def test_a_file_with_next_needs_no_gates():
    counted = run(circuitnn.loads(COUNTER), *({"up": up} for up in (1, 0, 1, 1, 1)))
    assert counted == [(6,), (7,), (7,), (0,), (1,)]


def test_loops_and_signs():
    circuit = circuitnn.loads("""
inputs: [d]
outputs: {q: 3, level: signed(3)}
state: {q: 3, level: signed(3)}
initial:
  level: -3
  for i in range(1, 3):
    q[i]: i % 2
next:
  level: min(level + 1, 3)
  q[0]: d
  for i in range(2):
    q[i + 1]: q[i]
""")
    assert run(circuit, {"d": 1}, {"d": 0}, {"d": 0}) == [(2, -3), (5, -2), (2, -1)]


def test_each_copy_of_a_sub_circuit_has_its_own_state(tmp_path):
    (tmp_path / "counter.yaml").write_text(COUNTER)
    (tmp_path / "top.yaml").write_text("""
uses: {two: {file: counter.yaml, parameters: {n: 2}}}
inputs: [up]
outputs: {total: 4}
gates:
  low: two(up)
  total: concat(two(up & (low == 3)), low)
""")
    circuit = circuitnn.load(tmp_path / "top.yaml")
    assert run(circuit, *[{"up": 1}] * 8) == [((10 + cycle) % 16,) for cycle in range(8)]
    circuitnn.save(circuit, tmp_path / "flat.yaml")
    assert circuitnn.load(tmp_path / "flat.yaml") == circuit


def test_yaml_keeps_free_starts_constants_and_clashing_names(tmp_path):
    circuit = circuitnn.loads("""
inputs: [a]
outputs: [y]
state: [p, q: 2, r: signed(2)]
initial: {p: any, "q[1]": 1, r: -2}
gates: {next_p: a ^ p, y: next_p}
next: {p: 1, q: "concat(next_p, q[1])", r: r}
""")
    assert circuit.initial == (None, 0, 1, 0, 1)
    circuitnn.save(circuit, tmp_path / "copy.yaml")
    assert circuitnn.load(tmp_path / "copy.yaml") == circuit


SEQUENCE = "sequence: |\n  up | count\n  1 | 6\n  1 | -\n  1 | 0\n  0 | 1\n"


def test_a_sequence_alone_is_passed(tmp_path):
    circuitnn.save(circuitnn.loads(COUNTER + SEQUENCE), tmp_path / "copy.yaml")
    verdict = circuitnn.verify(tmp_path / "copy.yaml")
    assert str(verdict) == "passed: right on the sequence of 4 cycles, but no other was tried"


def test_a_wrong_cycle_is_named_with_its_line():
    verdict = circuitnn.verify(circuitnn.loads(COUNTER + SEQUENCE.replace("1 | 0", "1 | 5")))
    assert verdict.message == "count is 0 in cycle 2, but the sequence says 5, at up=1"
    assert (verdict.place.line, verdict.cycles) == (12, ({"up": 1},) * 3)


def test_a_sequence_may_be_a_file(tmp_path):
    (tmp_path / "run.csv").write_text("up,count\n1,6\n1,7\n1,0\n")
    (tmp_path / "counter.yaml").write_text(COUNTER + "sequence: run.csv")
    assert circuitnn.verify(tmp_path / "counter.yaml").status == "passed"


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("state: [y]", "'next' gives no value for y", 3),
        ("state: [y]\ngates: {y: a}", "'y' is state, so it cannot be a gate", 4),
        ("gates: {y: a}\nnext: {y: a}", "'next' names 'y', which is not state", 4),
        ("gates: {y: a}\ninitial: {y: 1}", "'initial' names 'y', which is not state", 4),
        ("state: [y]\nnext: {y: y + a}", "'y' has 1 bit, but its value ranges from 0 to 2", 4),
        ("state: [y]\ninitial: {y: 2}", "cannot start at 2", 4),
        ("state: [y, q: 4]\ninitial: {q: 0010}", "leading zero", 4),
        ("state: [a]\nnext: {a: 0}", "both an input and state", 3),
        ("state: {y: 2}\nnext: {y: 0}", "differ", 3),
        ('state: [y, q: 2]\nnext: {y: 0, q: 0, "q[1]": 1}', r"gives 'q\[1\]' twice", 4),
        ("registers: [y]", "Declare them under 'state'", 3),
        ("state: [y]\nnext: {y: {inputs: [a], weights: [1], bias: 0}}", "must be an expression", 4),
        ("state: [y, k]\nnext: {y: a, k: a}\nsequence: |\n  a | y k\n  0 | 0 1", "'k' is state", 7),
        ("gates: {y: past(a)}", "past is for checks", 3),
        ("gates: {y: a}\nsequence: |\n  a | y\n  - | 0", "don't-care input", 6),
    ],
)
def test_mistakes(text, cause, line):
    with pytest.raises(CircuitError, match=cause) as caught:
        circuitnn.loads("inputs: [a]\noutputs: [y]\n" + text)
    assert caught.value.place.line == line


def test_the_hint_for_a_cycle_leads_to_state():
    with pytest.raises(CircuitError, match=r"write state: \[y\], and move its definition under 'next'"):
        circuitnn.loads("inputs: [a]\noutputs: [y]\ngates: {y: a ^ y}")
    toggle = circuitnn.loads("inputs: [a]\noutputs: [y]\nstate: [y]\nnext: {y: a ^ y}")
    assert run(toggle, {"a": 1}, {"a": 1}, {"a": 0}) == [(0,), (1,), (0,)]


def test_graphs_keep_state(tmp_path):
    circuit = circuitnn.loads(COUNTER.replace("{count: 2**n - 2}", '{"count[1]": 1, "count[2]": any}'))
    circuitnn.save(circuit, tmp_path / "counter.graphml")
    assert circuitnn.load(tmp_path / "counter.graphml") == circuit
    graph = circuit.graph.copy()
    assert circuitnn.from_graph(graph) == circuit
    graph.nodes["count[0]"]["initial"] = 1
    assert circuitnn.from_graph(graph).initial == (1, 1, None)
    graph.nodes["count[0]"]["next"] = "nothing"
    with pytest.raises(CircuitError, match="is not a node"):
        circuitnn.from_graph(graph)


def test_feedback_through_a_register_inside_an_expression():
    register = circuitnn.loads("inputs: [d]\noutputs: [q]\nstate: [q]\nnext: {q: d}")
    design = {"uses": {"dff": register}, "inputs": ["a"], "outputs": ["y"]}
    with pytest.raises(CircuitError, match="Give the copy a line of its own"):
        circuitnn.from_dict(design | {"gates": {"t": "a ^ dff(t)", "y": "t"}})
    toggle = circuitnn.from_dict(design | {"gates": {"t": "a ^ held", "held": "dff(t)", "y": "t"}})
    assert run(toggle, {"a": 1}, {"a": 0}, {"a": 1}) == [(1,), (1,), (0,)]


def test_state_counts_toward_the_limits(tmp_path):
    (tmp_path / "wide.yaml").write_text("inputs: [a]\noutputs: [a]\nstate: {q: 60000}\nnext: {q: q}")
    gates = "gates:\n  for i in range(100):\n    copy[i]: wide(a)"
    (tmp_path / "top.yaml").write_text("uses: [wide.yaml]\ninputs: [a]\noutputs: [a]\n" + gates)
    with pytest.raises(CircuitError, match="limit"):
        circuitnn.load(tmp_path / "top.yaml")
