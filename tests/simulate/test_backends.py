"""Every back end, on every instruction set, against evaluators that share no code with it."""

import random
from dataclasses import replace

import numpy as np
import pytest
from random_circuits import TIE_PRONE, exact_outputs, random_circuit

from circuitnn.logic.graph import AND, MAJ, XOR, Logic
from circuitnn.logic.literals import FALSE, TRUE
from circuitnn.logic.lowering import lower, lower_into
from circuitnn.logic.threshold import lower_perceptron
from circuitnn.model.evaluator import evaluate
from circuitnn.model.perceptron import Perceptron
from circuitnn.model.ports import Ports
from circuitnn.simulate.cone import Cone
from circuitnn.simulate.integers import IntegerBackend
from circuitnn.simulate.native import backend as native
from circuitnn.simulate.native.backend import NativeBackend
from circuitnn.simulate.native.jit import best_simd
from circuitnn.simulate.packing import aligned_array, pack, random_words, unpack
from circuitnn.simulate.sums import SummingLogic

PATHS = ["integers", "tape-portable", "tape-avx2", "tape-avx512", "unrolled-avx2", "unrolled-avx512"]


@pytest.fixture(params=PATHS)
def build(request, monkeypatch):
    """Makes a back end of one kind from logic and its outputs."""
    kind, _, simd = request.param.partition("-")
    if kind == "integers":
        return lambda logic, outputs: IntegerBackend(Cone.of(logic, outputs))
    monkeypatch.setenv("CIRCUITNN_SIMD", simd)
    if best_simd() != simd:
        pytest.skip(f"this processor has no {simd}")
    return lambda logic, outputs: NativeBackend(Cone.of(logic, outputs), unrolled=kind == "unrolled")


def random_logic(seed, inputs, operations, outputs, reach):
    """Operands come from the last `reach` nodes. Outputs repeat, and include inputs and constants."""
    rng = random.Random(seed)
    logic = Logic(inputs)
    literals = [FALSE, *logic.inputs]
    for _ in range(operations):
        operands = [rng.choice(literals[-reach:] if rng.random() < 0.8 else literals) for _ in range(3)]
        kind = rng.choice([AND, AND, AND, XOR, XOR, MAJ])
        if rng.random() < 0.5:
            operands[2] = FALSE
        literals.append(logic.apply(kind, *(operand ^ rng.getrandbits(1) for operand in operands)))
    chosen = [rng.choice(literals) ^ rng.getrandbits(1) for _ in range(outputs)]
    return logic, [*chosen, chosen[0], chosen[0] ^ 1, literals[-1], 2 * inputs + 1, TRUE, FALSE]


def counted_outputs(logic, outputs, bits):
    """Each node from the number of its operands that are 1."""
    values = [np.zeros(len(bits), np.uint8), *bits.T]
    for kind, *operands in logic.nodes[len(values) :]:
        ones = sum(values[operand >> 1] ^ operand & 1 for operand in operands)
        values.append(ones % 2 if kind == XOR else ones // 2)
    return np.array([values[output >> 1] ^ output & 1 for output in outputs]).T


def run_bits(backend, bits, output_count):
    """The bytes on either side of the results must stay as they were."""
    guarded = np.full((len(bits) + 2, output_count), 7, np.uint8)
    assert backend.run_bits(bits, guarded[1:-1])
    assert (guarded[[0, -1]] == 7).all()
    return guarded[1:-1]


def run_words(backend, words, output_count):
    guarded = np.full((output_count, words.shape[1] + 2), 7, np.uint64)
    backend.run_words(words, guarded[:, 1:-1])
    assert (guarded[:, [0, -1]] == 7).all()
    return guarded[:, 1:-1]


@pytest.mark.parametrize(("inputs", "gates", "max_fanin"), [(5, 30, 3), (9, 25, 12), (120, 8, 200)])
def test_tie_prone_circuits_agree_with_fractions_and_the_plain_evaluator(build, inputs, gates, max_fanin):
    for seed in range(4):
        circuit = random_circuit(seed, inputs, gates, outputs=6, max_fanin=max_fanin)
        bits = np.random.default_rng(seed).integers(0, 2, (40, inputs), np.uint8)
        backend = build(*lower(circuit))
        expected = [exact_outputs(circuit, row) for row in bits]
        assert [[evaluate(circuit, row)[driver] for driver in circuit.drivers] for row in bits] == expected
        assert run_bits(backend, bits, 6).tolist() == expected
        assert unpack(run_words(backend, pack(bits), 6), len(bits)).tolist() == expected


@pytest.mark.parametrize("build", PATHS[:4], indirect=True)
@pytest.mark.parametrize(
    "weights",
    [[-1, 1], TIE_PRONE, range(-2000, 2000), [sign * (10**30 + k) for sign in (-1, 1) for k in (0, 1, 7)]],
    ids=["signs", "tenths", "large", "huge"],
)
@pytest.mark.parametrize(("inputs", "max_fanin"), [(14, 30), (150, 200)])
def test_wide_gates_kept_whole_agree_with_fractions(build, weights, inputs, max_fanin):
    for seed in range(3):
        circuit = random_circuit(seed, inputs, gates=12, max_fanin=max_fanin, weights=weights)
        signals = tuple(gate.name for gate in circuit.gates)
        circuit = replace(circuit, outputs=Ports(signals), drivers=signals)
        logic = SummingLogic(inputs)
        backend = build(logic, lower_into(logic, circuit, logic.inputs))
        assert logic.sums
        bits = np.random.default_rng(seed).integers(0, 2, (30, inputs), np.uint8)
        bits[0], bits[1] = 0, 1
        assert run_bits(backend, bits, 12).tolist() == [exact_outputs(circuit, row) for row in bits]


@pytest.mark.parametrize("build", PATHS[:4], indirect=True)
def test_a_whole_gate_tells_a_tie_from_one_more(build):
    """Three times one 40-bit number against another, which float32 could not compare."""
    weights = tuple(factor << bit for factor in (3, -1) for bit in range(40))
    logic = SummingLogic(80)
    backend = build(logic, [lower_perceptron(logic, Perceptron(weights, 0), logic.inputs)])
    a = np.random.default_rng(0).integers(1, 2**38, 900)
    b = 3 * a + np.arange(900) % 3 - 1
    bits = np.hstack([number[:, None] >> np.arange(40) & 1 for number in (a, b)]).astype(np.uint8)
    assert logic.sums
    assert np.array_equal(run_bits(backend, bits, 1)[:, 0], 3 * a > b)


@pytest.mark.parametrize(
    ("inputs", "operations", "outputs", "reach"),
    [
        (0, 3, 1, 2),
        (1, 5, 1, 2),
        (3, 200, 200, 3),
        (8, 300, 10, 4),
        (40, 1500, 60, 30),
        (70, 3000, 300, 3000),
    ],
)
def test_random_logic_agrees_with_counting(build, inputs, operations, outputs, reach):
    for seed in range(3):
        logic, literals = random_logic(seed, inputs, operations, outputs, reach)
        bits = np.random.default_rng(seed).integers(0, 2, (700, inputs), np.uint8)
        found = run_bits(build(logic, literals), bits, len(literals))
        assert np.array_equal(found, counted_outputs(logic, literals, bits))


def test_more_live_values_than_the_spill_bases_reach(build):
    logic = Logic(80)
    terms = [logic.maj(a, b, 2) for a in logic.inputs[1:] for b in range(4, a, 2)]
    forward = backward = FALSE
    for term in terms:
        forward = logic.xor(forward, term)
    for term in reversed(terms):
        backward = logic.xor(logic.and_(term, forward), backward)
    bits = np.random.default_rng(0).integers(0, 2, (600, 80), np.uint8)
    expected = counted_outputs(logic, [backward], bits)
    assert 0 < expected.sum() < len(bits)
    assert np.array_equal(run_bits(build(logic, [backward]), bits, 1), expected)


@pytest.mark.parametrize("width", [1, 2, 15, 16, 17, 33, 130])
def test_every_bit_keeps_its_place_at_awkward_sizes(build, width):
    logic = Logic(width)
    backend = build(logic, [literal ^ 1 for literal in reversed(logic.inputs)])
    rng = np.random.default_rng(width)
    for count in (1, 511, 512, 513, 4096, 9001):
        bits = rng.integers(0, 2, (count, width), np.uint8)
        assert np.array_equal(run_bits(backend, bits, width), 1 - bits[:, ::-1])
    for n in (1, 63, 64, 65, 200):
        words = random_words(rng, width, n)
        assert np.array_equal(run_words(backend, words, width), ~words[::-1])


@pytest.mark.parametrize("value", [2, 128, 255])
def test_a_stray_byte_is_noticed_anywhere(build, value):
    backend = build(Logic(5), [2])
    for place in [(0, 0), (511, 4), (4100, 2), (4999, 4)]:
        bits = np.ones((5000, 5), np.uint8)
        bits[place] = value
        assert not backend.run_bits(bits, np.empty((5000, 1), np.uint8))


@pytest.mark.parametrize("inputs", [3, 12, 15, 48, 70])
def test_a_sweep_finds_the_first_planted_assignment_in_its_range(build, inputs):
    rng = random.Random(inputs)
    total = 1 << min(inputs, 48)
    # Counting across the middle changes every input at once.
    low, high = max(0, total // 2 - 20_000), min(total, total // 2 + 20_000)
    planted = sorted({low, total // 2, high - 1, *(rng.randrange(low, high) for _ in range(3))})
    logic = Logic(inputs)
    outputs = [logic.all_of(x ^ 1 ^ k >> bit & 1 for bit, x in enumerate(logic.inputs)) for k in planted]
    backend = build(logic, outputs)
    edges = sorted({low, high, *planted, *(k + 1 for k in planted)})
    for index, start in enumerate(edges):
        for stop in edges[index + 1 :]:
            assert backend.first_hit(start, stop) == next((k for k in planted if start <= k < stop), None)


def test_constant_results_are_streamed_without_any_input(build, monkeypatch):
    monkeypatch.setattr(native, "CACHED_BYTES", 0)
    results = np.ones((2, 1024), np.uint64)
    build(Logic(0), [FALSE, TRUE]).run_words(np.empty((0, 1024), np.uint64), results)
    assert not results[0].any() and not (~results[1]).any()


@pytest.mark.parametrize(("inputs", "outputs"), [(3, 1), (5, 23), (70, 45)])
def test_results_that_are_streamed_past_the_cache_fill_just_their_words(build, monkeypatch, inputs, outputs):
    """At every alignment, with rows that share it or do not, and with a part of a block at either end."""
    monkeypatch.setattr(native, "CACHED_BYTES", 0)
    monkeypatch.setattr(native, "_FEWEST_OVERLAPPED", 1)
    logic, literals = random_logic(inputs, inputs, 150, outputs, reach=40)
    backend, words = build(logic, literals), random_words(np.random.default_rng(0), inputs, 300)
    expected = pack(counted_outputs(logic, literals, unpack(words, 64 * 300)))
    for stride, start, n in [
        (320, 0, 64),
        (320, 8, 256),
        (320, 3, 300),
        (320, 7, 129),
        (320, 1, 3),
        (317, 2, 200),
    ]:
        guarded = aligned_array((len(literals) + 1, stride), np.uint64)
        guarded[:] = 7
        backend.run_words(words[:, :n], guarded[:-1, start : start + n])
        assert np.array_equal(guarded[:-1, start : start + n], expected[:, :n])
        guarded[:-1, start : start + n] = 7
        assert (guarded == 7).all()
