import random

from hypothesis import given
from hypothesis import strategies as st
from random_circuits import exact_outputs, random_circuit

from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.lowering import lower
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.perceptron import Perceptron


def logic_outputs(logic, outputs, bits):
    values = [0, *bits]
    for kind, *operands in logic.nodes[len(values) :]:
        a, b, c = (values[literal >> 1] ^ literal & 1 for literal in operands)
        values.append(a & b if kind == AND else a ^ b ^ c if kind == XOR else int(a + b + c > 1))
    return [values[literal >> 1] ^ literal & 1 for literal in outputs]


@given(st.integers(0, 10**6), st.sampled_from([2, 4, 9, 30, 200]))
def test_lowering_agrees_with_exact_fractions(seed, max_fanin):
    circuit = random_circuit(seed, inputs=max_fanin, gates=6, max_fanin=max_fanin)
    logic, outputs = lower(circuit)
    rng = random.Random(seed)
    for _ in range(8):
        bits = rng.choices((0, 1), k=max_fanin)
        assert logic_outputs(logic, outputs, bits) == exact_outputs(circuit, bits)


@given(st.lists(st.integers(-(10**30), 10**30), min_size=1, max_size=20), st.randoms())
def test_reordered_and_rescaled_gates_hash_equal(weights, rng):
    logic = Logic(len(weights))
    bias = -sum(weights[::2])
    order = rng.sample(range(len(weights)), len(weights))
    rescaled = Perceptron(tuple(7 * weights[index] for index in order), 7 * bias)
    assert lower_perceptron(logic, Perceptron(tuple(weights), bias), logic.inputs) == lower_perceptron(
        logic, rescaled, [logic.inputs[index] for index in order]
    )
