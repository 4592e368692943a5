"""The page of a clocked circuit. Its verdict must hold for all time, or claim less."""

import pytest

import circuitnn

# These circuits start with a gate that never fires, which an edit then wakes.
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::circuitnn.CircuitWarning")]

# With a bias of 0 the alarm goes off, but only once the count has run through every value.
LATE_FAULT = """
inputs: [go]
outputs: [alarm]
state: {{count: {bits}}}
gates:
  top: count == 2**{bits} - 1
  alarm: {{inputs: [top], weights: [1], bias: -2}}
next:
  count: (count + go) % 2**{bits}
assert: [not alarm]
"""


def test_the_clock_moves_the_waves_and_the_state(visit):
    visitor = visit("sequence_detector")
    for bit in "1011":
        if visitor.read()["inputs"] != [bit]:
            visitor.click("#inputs button")
        visitor.click("#tick")
    visitor.click("#untick")
    page = visitor.read()
    assert page["waves"] == {"x": [*"1011"], "found": [*"0001"], "matched": [*"0123"]}
    assert (page["state"], page["status"]) == (["matched=3"], "proved")
    visitor.until(lambda: visitor.browser.current_url.endswith("past=.1.0.1"))
    visitor.browser.refresh()
    assert visitor.read() == page
    visitor.click("#restart")
    assert visitor.read()["state"] == ["matched=0"]


def test_an_edit_that_keeps_the_behaviour_is_proved_again(visit):
    visitor = visit("serial_adder")
    visitor.type_numbers(2, 2, 2, -3.5)
    page = visitor.read()
    assert (page["status"], page["state"]) == ("proved", ["carry=0"])
    assert circuitnn.verify(visitor.download()).status == "proved"


def test_a_fault_that_shows_late_is_found_with_a_shortest_run(visit):
    visitor = visit(circuitnn.loads(LATE_FAULT.format(bits=4)))
    visitor.choose_gate("alarm")
    visitor.type_numbers(1, 0)
    page = visitor.read()
    assert (page["status"], page["state"]) == ("failed", [])
    assert "before your edits" in visitor.text("#states-remark")
    visitor.click("#evidence")
    assert visitor.read()["waves"]["alarm"] == [*"0" * 15, "1"]
    assert visitor.texts("#waves .wrong") == ["✗15"]
    assert len(circuitnn.verify(visitor.download()).cycles) == 16


def test_a_fault_beyond_the_search_is_undecided_and_never_proved(visit):
    visitor = visit(circuitnn.loads(LATE_FAULT.format(bits=16)))
    assert visitor.text("#status") == "proved"
    assert "at most 32 states" in visitor.text("#states-reason")
    visitor.choose_gate("alarm")
    visitor.type_numbers(1, 0)
    assert visitor.text("#status") == "undecided"
    assert visitor.text("#message").startswith("No run of up to")


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("", "proved"),
        ("initial: {q: any}", "failed"),
        ("initial: {q: 1}", "failed"),
        ("initial: {q: any}\nsequence: [[1, 0], [1, 0]]", "failed"),
    ],
)
def test_every_start_is_searched(visit, rest, status):
    gate = "y: {inputs: [q, a], weights: [0, 0], bias: -1}"
    text = f"inputs: [a]\noutputs: [y]\nstate: [q]\ngates:\n  {gate}\nnext: {{q: q}}\nassert: [not y]\n{rest}"
    visitor = visit(circuitnn.loads(text))
    visitor.type_numbers(2, 0, -1)
    assert visitor.text("#status") == circuitnn.verify(visitor.download()).status == status


@pytest.mark.parametrize(
    ("bits", "rest", "status"), [(2, "", "failed"), (2, "assert: [y >= a]", "failed"), (13, "", "undecided")]
)
def test_a_sequence_must_hold_from_every_start(visit, bits, rest, status):
    gates = "gates:\n  y: {inputs: [a, 'q[0]'], weights: [1, 0], bias: -0.5}"
    state = f"state: {{q: {bits}}}\ninitial: {{q: any}}\nnext: {{q: q}}"
    visitor = visit(
        circuitnn.loads(f"inputs: [a]\noutputs: [y]\n{state}\n{gates}\nsequence: [[0, 0]]\n{rest}")
    )
    visitor.type_numbers(1, 1)
    assert (visitor.text("#status"), circuitnn.verify(visitor.download()).status) == (status, "failed")
    if status == "failed":
        visitor.click("#evidence")
        assert (visitor.read()["outputs"], visitor.texts("#waves .wrong")) == (["1"], ["✗0"])


@pytest.mark.parametrize(
    ("function", "checks", "status"),
    [("OR", {}, "proved"), ("XOR", {}, "failed"), ("XOR", {"assert": ["q == past(g)"]}, "failed")],
)
def test_what_was_taught_is_checked_through_the_state(visit, function, checks, status):
    gates = {"g": {"inputs": ["a", "q"], "train": function}}
    data = {"inputs": ["a"], "outputs": ["q"], "state": ["q"], "gates": gates, "next": {"q": "g"}}
    visitor = visit(circuitnn.train(data | checks))
    assert visitor.text("#status") == status
    assert "what was taught" in visitor.text("#message")
    visitor.type_numbers(1, 1, -1.5)
    assert visitor.text("#status") == "failed"


def test_a_run_that_goes_wrong_fails_a_circuit_too_wide_to_search(visit):
    ports = {"inputs": {"x": 20}, "outputs": ["y"], "state": ["seen"], "next": {"seen": "x == 777"}}
    visitor = visit(
        circuitnn.from_dict({**ports, "gates": {"y": "seen & x[0] & x[1]"}, "assert": ["y <= x[0]"]})
    )
    visitor.choose_gate("y")
    visitor.type_numbers(1, 0, 0, -0.5)
    visitor.type("#inputs input", 777)
    visitor.click("#tick")
    assert visitor.text("#status") == "undecided"
    visitor.type("#inputs input", 2)
    assert (visitor.text("#status"), visitor.texts("#waves .wrong")) == ("failed", ["✗1"])


def test_a_circuit_that_is_wrong_as_drawn_shows_the_provers_run(visit):
    visitor = visit(circuitnn.loads(LATE_FAULT.format(bits=3).replace("bias: -2", "bias: 0")))
    assert "in cycle 7" in visitor.text("#message")
    visitor.click("#evidence")
    page = visitor.read()
    assert (page["outputs"], page["state"][0]) == (["1"], "count=7")
