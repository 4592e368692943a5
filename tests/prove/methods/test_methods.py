"""Each method alone, on graphs small enough to know the truth."""

import random
from dataclasses import replace
from itertools import product
from math import inf

import numpy as np
import pytest
from random_circuits import exact_outputs, random_circuit

from circuitnn.logic.graph import Logic
from circuitnn.logic.lowering import lower, lower_into
from circuitnn.logic.simulation import simulate
from circuitnn.logic.truth_tables import decompose, input_tables
from circuitnn.model.perceptron import Perceptron
from circuitnn.prove.methods import sweeping
from circuitnn.prove.methods.diagrams import build_diagrams
from circuitnn.prove.methods.exhaustion import Exhaustion
from circuitnn.prove.methods.inequalities import compare_gates
from circuitnn.prove.methods.plain_sat import solve
from circuitnn.prove.methods.sampling import sample
from circuitnn.prove.miter import Miter, Refuted
from circuitnn.prove.timer import TurnTimer
from circuitnn.simulate.matrices import MatrixEngine
from circuitnn.simulate.packing import pack, unpack

COMPLETE = {
    "exhaustion": lambda miter, timer, rng: Exhaustion(miter, timer, None).run(inf),
    "diagrams": lambda miter, timer, rng: build_diagrams(miter, timer, inf, int(rng.integers(4))),
    "sweeping": lambda miter, timer, rng: sweeping.sweep(miter, timer, rng, inf, 100),
    "solving": lambda miter, timer, rng: solve(miter, timer, inf),
}


def tables(logic, outputs):
    values = simulate(logic, input_tables(logic.input_count), 1 << logic.input_count)
    return [values[output] for output in outputs]


def run(method, logic, outputs, seed):
    """Checks all that the method claims against the truth tables. Gives whether it settled the question."""
    truth, miter = tables(logic, outputs), Miter(logic, outputs)
    refuted = False
    try:
        if miter.open:
            method(miter, TurnTimer(inf), np.random.default_rng(seed))
    except Refuted as counterexample:
        number = sum(bit << index for index, bit in enumerate(counterexample.bits))
        assert any(table >> number & 1 for table in truth)
        refuted = True
    left = dict(zip(miter.open, tables(miter.logic, miter.outputs), strict=True))
    assert [left.get(index, 0) for index in range(len(outputs))] == truth
    return refuted or not miter.open


def rebuilt_from_tables(seed):
    """A circuit against logic made from its truth tables. With an odd seed, one entry is wrong."""
    rng = random.Random(seed)
    logic, outputs = lower(random_circuit(seed, inputs=7, gates=14, max_fanin=rng.choice([3, 6])))
    wanted = tables(logic, outputs)
    wanted[rng.randrange(len(wanted))] ^= seed % 2 << rng.randrange(128)
    copies = [logic.include(made, logic.inputs, [x])[0] for made, x in (decompose(t, 7) for t in wanted)]
    return logic, [*map(logic.xor, outputs, copies)]


def with_disturbed_weights(seed):
    """Wide gates against copies with scaled and slightly changed weights, which may or may not matter."""
    rng = random.Random(seed)
    weights = [*range(-40, -20), *range(20, 40)]
    circuit = random_circuit(seed, inputs=13, gates=5, max_fanin=40, weights=weights)

    def disturbed(gate):
        weights, bias, _ = gate.perceptron
        weights = tuple(100 * weight + rng.randint(-1, 1) for weight in weights)
        bias = 100 * bias + (50 if seed % 2 and rng.random() < 0.3 else -50)
        return gate._replace(perceptron=Perceptron(weights, bias))

    logic, outputs = lower(circuit)
    others = lower_into(logic, replace(circuit, gates=tuple(map(disturbed, circuit.gates))), logic.inputs)
    return logic, [*map(logic.xor, outputs, others)]


@pytest.mark.parametrize("name", COMPLETE)
def test_complete_methods_settle_every_question_rightly(name):
    for seed in range(40):
        assert run(COMPLETE[name], *rebuilt_from_tables(seed), seed)
    for seed in range(4):
        assert run(COMPLETE[name], *with_disturbed_weights(seed), seed)


def test_sweeping_needs_no_luck_from_simulation(monkeypatch):
    def zeros(width):
        return np.zeros((width, 1), np.uint64)

    monkeypatch.setattr(sweeping, "corner_words", zeros)
    monkeypatch.setattr(sweeping, "varied_words", lambda rng, width, count: zeros(width))
    monkeypatch.setattr(sweeping, "neighbour_words", lambda rng, bits, count: pack(bits[None]))
    for seed in range(40):
        assert run(COMPLETE["sweeping"], *rebuilt_from_tables(seed), seed)


def test_comparing_gates_claims_only_what_is_true():
    def method(miter, timer, rng):
        compare_gates(miter, timer, rng, inf)

    settled = [run(method, *with_disturbed_weights(seed), seed) for seed in range(40)]
    assert any(settled[::2]) and any(settled[1::2])


def test_sampling_refutes_but_never_proves():
    def method(miter, timer, rng):
        sample(miter, timer, rng, 0)

    for seed in range(20):
        logic, outputs = rebuilt_from_tables(seed)
        if any(outputs):
            assert run(method, logic, outputs, seed) == bool(seed % 2)


@pytest.mark.parametrize("largest", [5, 1 << 26, 1 << 60])
def test_matrix_products_agree_with_exact_fractions(largest):
    rng = random.Random(largest)
    weights = [sign * (largest - rng.randrange(4)) for sign in (1, -1) * 8]
    bits = np.array([rng.choices((0, 1), k=30) for _ in range(70)], np.uint8)
    for seed in range(4):
        circuit = random_circuit(seed, inputs=30, gates=8, max_fanin=40, weights=weights)
        results = unpack(MatrixEngine(*lower(circuit)).run_packed(pack(bits)), len(bits))
        assert results.tolist() == [exact_outputs(circuit, row) for row in bits]


def test_exhaustion_tries_only_the_inputs_that_an_output_reads():
    logic = Logic(300)
    triples = [logic.inputs[start : start + 3] for start in range(0, 300, 3)]
    spelt_out = [logic.any_of(logic.and_(x, y) for x, y in product(t, t) if x < y) for t in triples]
    miter = Miter(
        logic, [logic.xor(logic.maj(*t), other) for t, other in zip(triples, spelt_out, strict=True)]
    )
    assert len(miter.open) == 100
    Exhaustion(miter, TurnTimer(inf), None).run(inf)
    assert not miter.open
