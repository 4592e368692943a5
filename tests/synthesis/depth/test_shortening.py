import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import circuitnn
from circuitnn.logic.graph import Logic
from circuitnn.logic.inequality import Inequality
from circuitnn.logic.netlist import Netlist
from circuitnn.logic.simulation import simulate
from circuitnn.synthesis.depth.selection import with_selects
from circuitnn.synthesis.depth.shortening import with_shorter_paths
from circuitnn.synthesis.pipeline import rules_of


def answers(netlist, rows):
    """By adding up the weights, with none of the package's simulators."""
    for row in rows:
        values = [0, *row]
        for weights, literals, threshold, _ in netlist.gates.values():
            bits = [values[literal // 2] ^ literal % 2 for literal in literals]
            values.append(int(sum(map(int.__mul__, weights, bits)) >= threshold))
        yield [values[literal // 2] ^ literal % 2 for literal in netlist.outputs]


def deep_netlist(rng, inputs, count):
    """ANDs, majorities, full adders and multiplexers, each of which reads a recent signal."""
    netlist = Netlist(inputs)
    signals = [*netlist.inputs]

    def add(weights, literals, threshold):
        signals.append(netlist.add(Inequality.at_least(weights, literals, threshold)))
        return signals[-1]

    for _ in range(count):
        picked = rng.choice(signals[-2:]), rng.choice(signals), rng.choice(netlist.inputs)
        a, b, c = (literal ^ rng.getrandbits(1) for literal in picked)
        match rng.randrange(5):
            case 0:
                add([1, 1, 1, -2], [a, b, c, add([1, 1, 1], [a, b, c], 2)], 1)
            case 1:
                add([1, 1], [add([1, 1], [c, a], 2), add([1, 1], [c ^ 1, b], 2)], 1)
            case _:
                add([rng.randint(1, 2), 1, 1], [a, b, c], rng.randint(1, 3))
    netlist.set_outputs(signals[-1::-5])
    return netlist.rebuilt()


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from([4, 8, None]), st.sampled_from([2, 5, None]), st.booleans())
def test_the_function_and_the_limits_stay_and_depth_does_not_rise(seed, fanin, weight, thorough):
    rng, rules = random.Random(seed), rules_of("depth", fanin, weight)
    netlist = deep_netlist(rng, rng.choice([6, 30]), 20)
    shorter = with_shorter_paths(netlist, rules, thorough=thorough)
    rows = [[rng.getrandbits(1) for _ in netlist.inputs] for _ in range(64)]
    assert [*answers(shorter, rows)] == [*answers(netlist, rows)]
    assert shorter.depth <= netlist.depth
    assert rules.admit_all(shorter) or not rules.admit_all(netlist)


def test_a_carry_chain_gets_look_ahead():
    """A gate of 8 inputs compares 4 digits, or joins 4 groups, so 64 digits take three levels."""
    netlist, carry = Netlist(128), 0
    for a, b in zip(netlist.inputs[::2], netlist.inputs[1::2], strict=True):
        carry = netlist.add(Inequality.at_least([1, 1, 1], [a, b, carry], 2))
    netlist.set_outputs([carry])
    shorter = with_shorter_paths(netlist, rules_of("depth", 8, None), thorough=False)
    pairs = [(a, 2**64 - a - less) for a in random.Random(0).sample(range(1, 2**62), 20) for less in (0, 1)]
    rows = [[number >> at & 1 for at in range(64) for number in pair] for pair in pairs]
    assert shorter.depth == 3 and [*answers(shorter, rows)] == [[1], [0]] * 20


def test_a_chain_of_full_adders_takes_a_level_for_each():
    netlist = Netlist(21)
    total, *addends = netlist.inputs
    for a, b in zip(addends[::2], addends[1::2], strict=True):
        carry = netlist.add(Inequality.at_least([1, 1, 1], [a, b, total], 2))
        total = netlist.add(Inequality.at_least([1, 1, 1, -2], [a, b, total, carry], 1))
    netlist.set_outputs([total])
    shorter = with_shorter_paths(netlist, rules_of("depth", 8, None), thorough=False)
    rng = random.Random(0)
    rows = [[rng.getrandbits(1) for _ in range(21)] for _ in range(40)]
    assert (netlist.depth, shorter.depth) == (20, 11)
    assert [*answers(shorter, rows)] == [[sum(row) % 2] for row in rows]


def test_selects_halve_a_chain_of_multiplexers():
    logic, rng = Logic(120), random.Random(0)
    state = logic.inputs[:2]
    for select, flip in zip(logic.inputs[2::2], logic.inputs[3::2], strict=True):
        state = [logic.either(select, *state), logic.xor(flip, logic.either(select, *state[::-1]))]
    halved, outputs = with_selects(logic, state)
    vectors = [rng.getrandbits(500) for _ in logic.inputs]
    before, after = simulate(logic, vectors, 500), simulate(halved, vectors, 500)
    assert [after[literal] for literal in outputs] == [before[literal] for literal in state]


@pytest.mark.parametrize(("expression", "width", "depth"), [("a + b", 33, 4), ("a > b", 1, 3)])
@pytest.mark.slow
def test_arithmetic_takes_few_levels(expression, width, depth):
    spec = {"inputs": {"a": 32, "b": 32}, "outputs": {"y": width}, "spec": {"y": expression}}
    assert circuitnn.synthesize(spec, "depth", 8).depth <= depth
