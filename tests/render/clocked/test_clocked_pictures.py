from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import pytest
from random_circuits import random_machine

import circuitnn
from circuitnn.model.evaluator import output_bits
from circuitnn.render.clocked.state_graph import state_graph


@pytest.mark.parametrize("seed", range(8))
def test_the_state_graph_has_every_step_that_the_evaluator_takes(seed):
    circuit = random_machine(seed)
    steps, queue = set(), [circuit.initial]
    for state in queue:
        for inputs in product((0, 1), repeat=2):
            following = tuple(output_bits(circuit.core, [*inputs, *state])[2:])
            steps.add((state, following))
            queue += [following] * (following not in queue)
    states, transitions = state_graph(circuit)
    assert {(states[each.source].bits, states[each.target].bits) for each in transitions} == steps
    assert [state.bits for state in states if state.is_initial] == [circuit.initial]


def test_transitions_say_when_they_are_taken_and_what_they_give(circuits):
    _, transitions = state_graph(circuitnn.load(circuits / "serial_adder.yaml"))
    assert sorted(each[1:] for each in transitions if each.source == 0) == [
        (0, "XOR(a, b)", "sum=1"),
        (0, "a=0 b=0", "sum=0"),
        (1, "a=1 b=1", "sum=0"),
    ]


def test_each_start_of_a_free_state_is_marked():
    states, _ = state_graph(replace(random_machine(0), initial=(1, None, 0)))
    assert [state.bits for state in states if state.is_initial] == [(1, 0, 0), (1, 1, 0)]


def test_the_gate_diagram_feeds_the_state_back(circuits):
    text = circuitnn.draw(circuits / "serial_adder.yaml", format="dot", values={"a": 1, "b": 0}).data.decode()
    assert "next_carry" in text
    assert text.count('style="dotted"') == 1


def test_waveforms_show_the_values_of_the_run(cli, circuits, tmp_path):
    status, _, _ = cli(
        "draw", circuits / "counter.yaml", "enable=1", "--cycles", 18, "-o", tmp_path / "w.svg"
    )
    # Matplotlib notes each text in a comment beside its outline.
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    texts = [
        each.text.strip() for each in ElementTree.parse(tmp_path / "w.svg", parser).iter(ElementTree.Comment)
    ]
    assert status == 0
    assert texts[-19:] == [*map(str, range(16)), "0", "1", "counter: 18 cycles"]


@pytest.mark.parametrize(
    ("file", "options", "words"),
    [
        ("xor.yaml", ["--states"], "no state"),
        ("counter.yaml", ["--states", "--set", "n=8"], "at most 32 states"),
        ("counter.yaml", ["--states", "--random", "4"], "one picture at a time"),
        ("counter.yaml", ["--random", "4", "--cycles", "4"], "two ways"),
        ("counter.yaml", ["--random", "0"], "no cycles"),
    ],
)
def test_what_cannot_be_drawn_is_refused(file, options, words, cli, circuits, tmp_path):
    status, _, err = cli("draw", circuits / file, *options, "-o", tmp_path / "p.svg")
    assert (status, words in err) == (2, True), err
    assert not (tmp_path / "p.svg").exists()
