"""Clocked circuits through `verify`, as a user meets it."""

import json
import random
from itertools import product

import pytest

import circuitnn
from benchmarks import sequential
from circuitnn import CircuitError, from_dict, verify
from circuitnn.model.evaluator import output_rows
from circuitnn.prove.sequential import verification
from circuitnn.prove.sequential.prover import Run, SequenceOutcome

DELAY = {"inputs": ["d"], "outputs": ["q"], "state": ["q"], "next": {"q": "d"}}
# q is d of the cycle before, and anything at first.
FREE_DELAY = "aag 2 1 1 1 0\n2\n4 2 4\n4\ni0 d\nl0 r\no0 q\n"


def counter(width, **checks):
    count = {"count": width}
    step = f"MUX(reset, (count + enable) % {1 << width}, 0)"
    return from_dict(
        {"inputs": ["enable", "reset"], "outputs": count, "state": count, "next": {"count": step}} | checks
    )


def test_a_bug_after_200_cycles_is_found_by_a_shortest_run():
    verdict = verify(counter(8, **{"assert": ["count != 201"]}))
    assert (verdict.status, verdict.assertion, verdict.actual) == ("failed", "count != 201", {"count": 201})
    assert verdict.cycles[:-1] == ({"enable": 1, "reset": 0},) * 201
    assert [each["count"] for each in verdict.cycle_outputs] == [*range(202)]
    assert "in cycle 201" in verdict.message


def test_a_search_to_a_bound_is_undecided():
    verdict = verify(counter(48, **{"assert": [f"count != {1 << 47}"]}), timeout=0.5)
    assert verdict.status == "undecided"
    assert f"no run of up to {verdict.bound:,} cycle" in verdict.message


def test_two_encodings_of_a_machine_are_equal_and_the_start_matters():
    ports = {"inputs": ["step"], "outputs": ["last"]}
    binary = ports | {"state": {"n": 2}, "gates": {"last": "n == 2"}, "next": {"n": "(n + step) % 3"}}
    turn = "MUX(step, ring, concat(ring[1:0], ring[2]))"
    ring = ports | {"state": {"ring": 3}, "gates": {"last": "ring[2]"}, "next": {"ring": turn}}
    verdict = verify(from_dict(ring | {"initial": {"ring": 1}}), from_dict(binary))
    assert (verdict.status, verdict.notes) == ("proved", ("runs start from ring=1",))
    assert "every input sequence" in verdict.message
    verdict = verify(from_dict(ring | {"initial": {"ring": 2}}), from_dict(binary))
    assert (len(verdict.cycles), verdict.actual, verdict.expected) == (2, {"last": 1}, {"last": 0})


def test_either_side_may_have_no_state():
    wire = from_dict({"inputs": ["d"], "outputs": ["q"], "gates": {"q": "d"}})
    unused = from_dict(DELAY | {"state": ["s"], "next": {"s": "d"}, "gates": {"q": "d"}})
    for clocked, status in (unused, "proved"), (from_dict(DELAY), "failed"):
        assert verify(clocked, wire).status == verify(wire, clocked).status == status
    assert verify(wire, {"inputs": ["d"], "outputs": ["q"], "spec": {"q": "d | past(d)"}}).cycles == (
        {"d": 1},
        {"d": 0},
    )


def test_a_truth_table_must_hold_in_every_cycle():
    sticky = DELAY | {"state": ["s"], "next": {"s": "s | d"}, "truth_table": "d | q\n0 | 0\n1 | 1"}
    assert verify(from_dict(sticky | {"gates": {"q": "d & (d | s)"}})).status == "proved"
    assert verify(from_dict(sticky | {"gates": {"q": "d | s"}})).cycles == ({"d": 1}, {"d": 0})
    one_row = sticky | {"gates": {"q": "d | s"}, "truth_table": "d | q\n1 | 1"}
    assert verify(from_dict(one_row)).status == "passed"


def test_an_assumption_holds_up_to_the_failing_cycle():
    never = {"assert": ["count != 3"]}
    assert verify(counter(4, assume="reset == past(enable)", **never)).status == "proved"
    verdict = verify(counter(4, assume="~(enable & past(enable))", **never))
    assert [each["enable"] for each in verdict.cycles] == [1, 0, 1, 0, 1, 0]


@pytest.mark.parametrize("assume", ["enable & ~enable", "past(enable)"])
def test_an_assumption_that_no_run_meets_gives_no_proof(assume):
    with pytest.raises(CircuitError, match="'assume' is never true"):
        verify(counter(2, assume=assume, **{"assert": ["count == 3"]}))


def test_an_uninitialised_latch_is_free(tmp_path):
    (path := tmp_path / "free.aag").write_text(FREE_DELAY)
    verdict = verify(path, from_dict(DELAY))
    assert (len(verdict.cycles), verdict.start, verdict.reference_start) == (1, {"r": 1}, {})
    assert "r=1" in verdict.notes[0]
    assert verify(from_dict(DELAY), path).reference_start == {"r": 1}
    later = verify(path, {"inputs": ["d"], "outputs": ["q"], "assert": ["past(1) <= (q == past(d))"]})
    assert (later.status, later.notes) == ("proved", ("runs start from any value of r",))


@pytest.mark.slow
def test_arithmetic_between_registers_goes_to_the_combinational_prover():
    multiplier = {
        "inputs": {"a": 8, "b": 8},
        "outputs": {"p": 16},
        "state": {"p": 16},
        "next": {"p": "a * b"},
    }
    assert verify(from_dict(multiplier | {"spec": {"p": "past(b) * past(a)"}})).status == "proved"


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (SequenceOutcome(False, Run([0, 0], [[0]]), 0, "IC3"), "undecided"),
        (SequenceOutcome(True, None, 0, "IC3"), "failed"),
    ],
)
def test_the_plain_evaluator_overrules_a_wrong_prover(monkeypatch, outcome, status):
    monkeypatch.setattr(verification, "prove_never", lambda *arguments, **options: outcome)
    assert verify(from_dict(DELAY), from_dict(DELAY | {"next": {"q": "~d"}})).status == status


def random_machine(rng):
    def term():
        a, b, c = (rng.choice(["", "~"]) + rng.choice(["x", "r", "s"]) for _ in range(3))
        return f"({a} {rng.choice('&|^')} {b}) {rng.choice('&|^')} {c}"

    state = {"state": ["r", "s"], "initial": {"r": rng.getrandbits(1)}, "next": {"r": term(), "s": term()}}
    return from_dict({"inputs": ["x"], "outputs": ["y"], "gates": {"y": "r & s & x"}} | state)


@pytest.mark.parametrize("seed", range(20))
def test_random_pairs_agree_with_trying_every_sequence(seed):
    """Two machines of four states that differ do so within seven cycles."""
    rng = random.Random(seed)
    ours, theirs = random_machine(rng), random_machine(rng)
    differences = [
        cycle + 1
        for rows in product([[0], [1]], repeat=7)
        for cycle, (a, b) in enumerate(zip(output_rows(ours, rows), output_rows(theirs, rows), strict=True))
        if a != b
    ]
    verdict = verify(ours, theirs)
    assert verdict.status == ("failed" if differences else "proved")
    assert len(verdict.cycles or ()) == min(differences, default=0)


def test_the_command_prints_a_table_of_cycles(cli, tmp_path):
    circuitnn.save(counter(6, **{"assert": ["count != 40"]}), path := tmp_path / "counter.yaml")
    status, text, _ = cli("verify", path)
    rows = [line.split() for line in text.splitlines()]
    assert status == 1
    assert ["cycle", "enable", "reset", "|", "count"] in rows
    assert ["39", "1", "0", "|", "39"] in rows
    assert ["..."] in rows
    [report] = json.loads(cli("verify", path, "--format", "json")[1])
    assert (len(report["cycles"]), report["cycles"][0]) == (41, {"enable": 1, "reset": 0})


@pytest.mark.slow
@pytest.mark.parametrize(("name", "cycles"), [("s382", 1), ("s9234", 3), ("s1423", 0), ("s5378", 0)])
def test_retimed_public_circuits(corpus, name, cycles):
    verdict = verify(corpus / f"clocked/{name}_retimed.aig", corpus / f"clocked/{name}.bench")
    assert (verdict.status, len(verdict.cycles or ())) == ("failed" if cycles else "proved", cycles)
    assert any("start at 0" in note for note in verdict.notes)


@pytest.mark.slow
def test_verdicts_on_mutants_agree_with_abc(corpus, oracle, tmp_path):
    oracle("berkeley-abc")
    judgements = list(sequential.judge_mutants(corpus, range(18), tmp_path))
    assert [each for each in judgements if each.ours != each.abc] == []
    assert {each.ours.status for each in judgements} == {"proved", "failed"}


def test_a_sequence_must_be_right_from_every_start():
    file = {"inputs": ["reset"], "outputs": {"q": 2}, "state": {"q": 2}, "initial": {"q": "any"}}
    file["sequence"] = "reset | q\n1 | x\n0 | 0\n0 | 1"
    verdict = verify(from_dict(file | {"next": {"q": "0 if reset else (q + 1) % 4"}}))
    assert (verdict.status, "from every start" in verdict.message) == ("passed", True)
    verdict = verify(from_dict(file | {"next": {"q": "q & 2 if reset else (q + 1) % 4"}}))
    assert (len(verdict.cycles), verdict.actual, verdict.start["q[1]"]) == (2, {"q": 2}, 1)


def test_the_shorter_failure_is_shown_when_a_sequence_fails_too():
    late = DELAY | {"sequence": "d | q\n0 | 0\n0 | 0\n0 | 1"}
    assert verify(from_dict(late | {"assert": ["not q"]})).assertion == "not q"
    for holds in "q == past(d)", "not past(past(q))":
        verdict = verify(from_dict(late | {"assert": [holds]}))
        assert (verdict.method, len(verdict.cycles)) == ("sequence", 3)


def test_a_note_on_the_ports_leaves_the_note_on_the_start():
    started = from_dict(DELAY | {"initial": {"q": 1}})
    notes = verify(started, from_dict(DELAY | {"initial": {"q": 1}}), match="position").notes
    assert (len(notes), notes[-1]) == (2, "runs start from q=1")


@pytest.mark.slow
def test_a_trained_circuit_is_written_as_a_recurrent_network(tmp_path):
    gates = {"seen": {"inputs": ["d", "q"], "train": "OR"}}
    circuitnn.train(DELAY | {"gates": gates, "next": {"q": "seen"}}, tmp_path / "net.npz")
    assert verify(tmp_path / "net.npz", from_dict(DELAY | {"next": {"q": "d | q"}})).status == "proved"


def test_info_shows_the_start(cli, tmp_path):
    two = DELAY | {"state": ["q", "r"], "next": {"q": "r", "r": "d"}, "initial": {"q": 1, "r": "any"}}
    circuitnn.save(from_dict(two), path := tmp_path / "two.yaml")
    assert "start q=1, and any value of r" in " ".join(cli("info", path)[1].split())
