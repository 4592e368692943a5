import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_circuits import exact_outputs, random_circuit

from circuitnn.logic.graph import AND, XOR, Logic
from circuitnn.logic.lowering import lower, lower_signals
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.logic.truth_tables import decompose
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.standard_gates import conjunction, standard_gate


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


def every_row(width):
    return [row[::-1] for row in product((0, 1), repeat=width)]


def test_every_small_gate_is_right_on_any_literals():
    """Operands repeat, are constant, or are carries of each other, as the special cases need."""
    rng = random.Random(0)
    for _ in range(6000):
        logic = Logic(3)
        a, b, c = (literal ^ rng.getrandbits(1) for literal in logic.inputs)
        pool = [a, b, c, logic.maj(a, b, c), logic.and_(a, b), logic.xor(a, b), 0]
        read = rng.choice([pool[:4], [a, b, pool[4]], [a, b, pool[5]], rng.choices(pool, k=rng.randrange(6))])
        read = [literal ^ (rng.random() < 0.2) for literal in read]
        weights = [rng.choice([1, 1, 1, 1, -1, 0, 5] if literal < 8 else [-2, -2, 2, 1]) for literal in read]
        perceptron = Perceptron(tuple(weights), rng.randint(-3, 2))
        output = lower_perceptron(logic, perceptron, read)
        for row in every_row(3):
            fired, *bits = logic_outputs(logic, [output, *read], row)
            assert fired == perceptron.fires(bits)


@pytest.mark.parametrize("width", [4, 40])
def test_decimal_factors_negation_and_saturation_hash_equal(width):
    rng = random.Random(width)
    logic = Logic(width + 1)
    weights = [2 * rng.randint(-50, 50) for _ in range(width)]

    def lowered(first, factor=1):
        numbers = [factor * weight for weight in (first, *weights)]
        return Perceptron.from_numbers(numbers, factor * -(sum(weights) // 2))

    output = lower_perceptron(logic, lowered(10**6), logic.inputs)
    assert output > 1
    assert lower_perceptron(logic, lowered(10**6, Fraction("0.037")), logic.inputs) == output
    assert lower_perceptron(logic, lowered(10**9 + 1), logic.inputs) == output
    assert lower_perceptron(logic, lowered(10**6).negated(), logic.inputs) == output ^ 1


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("inverted", [0, 1])
def test_the_two_gate_adder_lowers_to_an_xor(width, inverted):
    logic = Logic(width)
    addends = [logic.inputs[0] ^ inverted, *logic.inputs[1:]]
    carry = lower_perceptron(logic, Perceptron.at_least([1] * width, 2), addends)
    total = lower_perceptron(logic, Perceptron.at_least([1] * width + [-2], 1), [*addends, carry])
    assert total == logic.xor(*addends)


@given(st.integers(0, 10**6), st.integers(0, 7))
def test_decomposition_keeps_the_function(seed, width):
    rng = random.Random(seed)
    rows = every_row(width)
    structured = random_circuit(seed, inputs=width, max_fanin=3) if width else None
    for column in [
        rng.choices((0, 1), k=len(rows)),
        [structured and exact_outputs(structured, r)[0] for r in rows],
    ]:
        logic, output = decompose(sum(bool(bit) << k for k, bit in enumerate(column)), width)
        assert [logic_outputs(logic, [output], row)[0] for row in rows] == [bool(bit) for bit in column]


def cover_circuit(cubes, width, kind):
    builder = CircuitBuilder()
    for index in range(width):
        builder.add_input(f"x{index}")
    for number, cube in enumerate(cubes):
        builder.add_gate(f"c{number}", [f"x{i}" for i in cube], conjunction(tuple(cube.values())))
    builder.add_gate("y", [f"c{number}" for number in range(len(cubes))], standard_gate(kind, len(cubes)))
    builder.add_output("y")
    return builder.build("cover")


@given(st.integers(0, 10**6), st.sampled_from(["OR", "NOR", "AND", "NAND"]))
def test_collapsed_covers_keep_the_function(seed, kind):
    rng = random.Random(seed)
    cubes = [
        {index: rng.random() < 0.5 for index in rng.sample(range(5), rng.randint(1, 5))}
        for _ in range(rng.randint(3, 9))
    ]
    circuit = cover_circuit(cubes, 5, kind)
    logic, outputs = lower(circuit)
    for row in every_row(5):
        assert logic_outputs(logic, outputs, row) == exact_outputs(circuit, row)


def test_the_minterms_of_parity_collapse_but_stay_available_by_name():
    circuit = cover_circuit(
        [dict(enumerate(map(bool, row))) for row in every_row(6) if sum(row) % 2], 6, "OR"
    )
    assert lower(circuit)[0].operation_count <= 5
    logic = Logic(6)
    assert set(lower_signals(logic, circuit, logic.inputs)) >= {gate.name for gate in circuit.gates}
