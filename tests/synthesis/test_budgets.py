import random

import numpy as np
import pytest

import circuitnn
from circuitnn.logic.graph import Logic
from circuitnn.logic.simulation import simulate
from circuitnn.logic.truth_tables import Decomposer, TooManyNodes, input_tables
from circuitnn.prove.budgeted import prove_zero_within_budget
from circuitnn.prove.timer import TurnTimer
from circuitnn.synthesis import search
from circuitnn.synthesis.passes import mapping


def majorities(count, width, seed=0):
    """Random majority gates. Their truth tables have no structure to find."""
    rng, signals, gates = random.Random(seed), [f"x[{at}]" for at in range(width)], {}
    for at in range(count):
        gates[f"g{at}"] = {"inputs": rng.sample(signals[-40:], 3), "weights": [1, 1, -1], "bias": -0.5}
        signals.append(f"g{at}")
    return circuitnn.from_dict({"inputs": {"x": width}, "outputs": signals[-8:], "gates": gates})


def outputs_of(circuit):
    return circuitnn.Simulator(circuit).run(circuit.inputs.counting_rows())


@pytest.mark.parametrize("work", [0, 1 << 24, 1 << 60])
def test_a_decomposition_is_right_whatever_work_it_gets(work):
    table, logic = random.Random(1).getrandbits(1 << 7), Logic(7)
    output = Decomposer(logic, work).build(table, tuple(logic.inputs))
    assert simulate(logic, input_tables(7), 1 << 7)[output] == table


def test_a_decomposition_stops_at_its_limit():
    logic = Logic(16)
    with pytest.raises(TooManyNodes):
        Decomposer(logic, 1 << 28, 50).build(random.Random(1).getrandbits(1 << 16), tuple(logic.inputs))
    assert logic.operation_count < 60


def test_spent_budgets_still_give_the_function(monkeypatch):
    monkeypatch.setattr(mapping, "_FIRST_TABLES", -(10**9))
    monkeypatch.setattr(search, "_WHOLE_WINDOW_EVALUATIONS", 200)
    circuit = majorities(24, 8)
    assert np.array_equal(outputs_of(circuitnn.synthesize(circuit)), outputs_of(circuit))


def test_a_budgeted_proof_never_reads_the_clock(monkeypatch):
    monkeypatch.setattr(TurnTimer, "running", None)
    logic = Logic(60)
    forward = backward = 0
    for first, second in zip(logic.inputs, reversed(logic.inputs), strict=True):
        forward, backward = logic.xor(forward, first), logic.xor(backward, second)
    assert prove_zero_within_budget(logic, [logic.xor(forward, backward)]).proved == {0}
    assert prove_zero_within_budget(logic, [logic.all_of(logic.inputs)]).counterexample == (1,) * 60


@pytest.mark.slow
def test_random_logic_is_finished_and_no_larger():
    circuit = majorities(100, 16)
    result = circuitnn.synthesize(circuit)
    assert len(result.gates) <= len(circuit.cone())
    assert np.array_equal(outputs_of(result), outputs_of(circuit))
