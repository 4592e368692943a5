"""Clocked circuits on every back end, against the plain evaluator and a model in NumPy."""

import pickle
import random

import numpy as np
import pytest
from random_circuits import random_circuit

import circuitnn
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.errors import CircuitError
from circuitnn.model.evaluator import output_rows
from circuitnn.model.perceptron import Perceptron
from circuitnn.simulate import tiers
from circuitnn.simulate.clocked import engine, groups, wide_stream
from circuitnn.simulate.native.jit import best_simd
from circuitnn.simulate.packing import pack
from circuitnn.simulate.simulator import Simulator

PATHS = ["integers", "tape-portable", "tape"]
PATHS += [f"{kind}-{simd}" for kind in ("unrolled", "lookups") for simd in ("avx2", "avx512")]


@pytest.fixture(params=PATHS)
def simulator_of(request, monkeypatch):
    """Makes a simulator that stays on one back end, with slices so short that a run spans several."""
    kind, _, simd = request.param.partition("-")
    monkeypatch.setenv("CIRCUITNN_SIMD", simd)
    if simd and best_simd() != simd:
        pytest.skip(f"this processor has no {simd}")
    monkeypatch.setitem(wide_stream._STEP_TIMES, simd, 1e9 if kind == "lookups" else -1e9)
    monkeypatch.setattr(tiers, "_LLVM_WORK", 1 << 60 if kind == "integers" else -1 << 60)
    monkeypatch.setattr(engine, "_UNROLL_AFTER", 1 << 60 if kind == "tape" else 0)
    monkeypatch.setattr(engine, "_SLICE_OPERATIONS", 5000)
    return lambda circuit: Simulator(circuit, threads=2)


def random_machine(seed, inputs=4, state=40, gates=80, outputs=9):
    """Much of its state is copied, swapped, inverted or held, which an update in place must get right."""
    rng, builder = random.Random(seed), CircuitBuilder()
    bits = [f"q{index}" for index in range(state)]
    signals = [*(f"x{index}" for index in range(inputs)), *bits]
    for name in signals[:inputs]:
        builder.add_input(name)
    for index in range(gates):
        weights = [rng.choice([-1, 1]) for _ in range(rng.choice([0, 1, 1, 2, 3, 3, 3, 3]))]
        perceptron = Perceptron(tuple(weights), -(sum(weights) // 2))
        builder.add_gate(f"g{index}", rng.sample(signals, len(weights)), perceptron)
        signals.append(f"g{index}")
    for name in bits:
        builder.add_state(name, rng.choice(rng.choice([bits, signals, signals])), rng.choice([0, 1, None]))
    for name in rng.sample(signals, outputs):
        builder.add_output(name)
    return builder.build()


def modelled(circuit, bits):
    """The outputs of (streams, cycles, inputs), and the last state."""
    values = {
        name: np.full(len(bits), bit or 0)
        for name, bit in zip(circuit.state.names, circuit.initial, strict=True)
    }
    results = np.zeros((*bits.shape[:2], circuit.outputs.width), np.uint8)
    for cycle in range(bits.shape[1]):
        values.update(zip(circuit.inputs.names, bits[:, cycle].T.astype(int), strict=True))
        for name, reads, gate in circuit.gates:
            terms = (weight * values[read] for weight, read in zip(gate.weights, reads, strict=True))
            values[name] = (sum(terms, np.full(len(bits), gate.bias)) > 0).astype(int)
        for position, driver in enumerate(circuit.drivers):
            results[:, cycle, position] = values[driver]
        values = {
            name: values[driver] for name, driver in zip(circuit.state.names, circuit.next, strict=True)
        }
    return results, np.array([*values.values()]).T


def random_bits(*shape):
    return np.random.default_rng(shape).integers(0, 2, shape, np.uint8)


MACHINE = random_machine(0)


@pytest.mark.parametrize("seed", range(4))
def test_one_stream_agrees_with_the_plain_evaluator(simulator_of, seed):
    circuit, bits = random_machine(seed, state=5 + 40 * seed, gates=20 + 60 * seed), random_bits(40, 4)
    simulator = simulator_of(circuit)
    state = simulator.initial_state()
    assert simulator.run_cycles(bits, state=state).tolist() == output_rows(circuit, bits.tolist())
    assert np.array_equal(state, modelled(circuit, bits[None])[1][0])


def test_one_stream_of_a_circuit_with_many_ports_and_much_state(simulator_of):
    circuit, bits = random_machine(5, inputs=130, state=600, gates=700, outputs=70), random_bits(1, 12, 130)
    simulator = simulator_of(circuit)
    state, (expected, last) = simulator.initial_state(1), modelled(circuit, bits)
    assert np.array_equal(simulator.run_cycles(bits, state=state), expected)
    assert np.array_equal(state, last)


def test_any_number_of_streams_and_cycles(simulator_of):
    simulator = simulator_of(MACHINE)
    for streams, cycles in [(1, 3), (2, 1), (9, 45), (330, 17), (512, 7), (1100, 30), (0, 5), (3, 0)]:
        bits, state = random_bits(streams, cycles, 4), simulator.initial_state(streams)
        expected, last = modelled(MACHINE, bits)
        assert np.array_equal(simulator.run_cycles(bits), expected)
        assert np.array_equal(simulator.run_cycles(bits, state=state), expected)
        assert np.array_equal(state, last)


@pytest.mark.parametrize("n", [24, 35])
def test_packed_streams(simulator_of, monkeypatch, n):
    """Results are streamed past the cache only if their rows are whole cache lines."""
    monkeypatch.setattr(groups, "CACHED_BYTES", 0)
    bits = random_bits(64 * n, 40, 4)
    words, expected = (
        np.array([pack(each[:, cycle]) for cycle in range(40)]) for each in (bits, modelled(MACHINE, bits)[0])
    )
    simulator = simulator_of(MACHINE)
    for form in (
        words,
        words.tolist(),
        words.astype(">u8"),
        np.asfortranarray(words),
        words[::-1].copy()[::-1],
    ):
        assert np.array_equal(simulator.run_cycles_packed(form), expected)
    out = np.zeros_like(expected)
    assert simulator.run_cycles_packed(words, out=out) is out and np.array_equal(out, expected)


@pytest.mark.parametrize("streams", [(), (70,)])
def test_a_run_goes_on_from_its_state_in_any_type_and_layout(simulator_of, streams):
    simulator, bits = simulator_of(MACHINE), random_bits(*streams, 60, 4)
    whole = simulator.run_cycles(bits)
    for form in (
        bits,
        bits.astype(bool),
        bits.astype(float),
        np.asfortranarray(bits),
        bits[::-1].copy()[::-1],
    ):
        state = simulator.initial_state(*streams)
        halves = [simulator.run_cycles(half, state=state) for half in np.split(form, [23], axis=-2)]
        assert np.array_equal(np.concatenate(halves, axis=-2), whole)


@pytest.mark.parametrize("ports", [{"inputs": 0}, {"outputs": 0}])
def test_there_may_be_no_inputs_or_no_outputs(simulator_of, ports):
    circuit = random_machine(1, **ports)
    simulator = simulator_of(circuit)
    for streams in (1, 5):
        bits = random_bits(streams, 20, circuit.inputs.width)
        assert np.array_equal(simulator.run_cycles(bits), modelled(circuit, bits)[0])


@pytest.mark.parametrize("index", [(33, 2), (520, 33, 2)])
def test_a_value_that_is_no_bit_is_named_and_the_state_is_kept(simulator_of, index):
    simulator, bits = simulator_of(MACHINE), random_bits(*(600, 40, 4)[-len(index) :])
    bits[index] = 2
    state = simulator.initial_state(*bits.shape[:-2])
    with pytest.raises(CircuitError, match=rf"bits\[{str(index)[1:-1]}\] is 2, not 0 or 1"):
        simulator.run_cycles(bits, state=state)
    assert (state == simulator.initial_state()).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.run(np.zeros((1, 4))), "Use Simulator.run_cycles,"),
        (lambda s: s.run_packed(np.zeros((4, 1), np.uint64)), "Use Simulator.run_cycles_packed,"),
        (lambda s: s.run_cycles(np.zeros((3, 5))), r"\(cycles, 4\) or \(streams, cycles, 4\), not \(3, 5\)"),
        (lambda s: s.run_cycles_packed(np.zeros((4, 2), np.uint64)), r"\(cycles, 4, n\), not \(4, 2\)"),
        (lambda s: s.run_cycles([[0] * 4], state=[0] * 40), r"writable array \(40,\) of uint8, not a list"),
        (lambda s: s.run_cycles([[0] * 4], state=s.initial_state(2)), r"not \(2, 40\) of uint8"),
        (lambda s: s.run_cycles([[0] * 4], state=np.full(40, 3, np.uint8)), r"state\[0\] is 3"),
        (lambda s: s.initial_state(-1), "streams cannot be -1"),
        (lambda s: s.prepare("many"), "vectors cannot be 'many'"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises(CircuitError, match=message):
        call(Simulator(MACHINE))


def test_a_combinational_circuit_runs_cycles_too():
    circuit, bits = random_circuit(3, inputs=6, gates=20, outputs=4), random_bits(64, 5, 6)
    simulator, expected = Simulator(circuit), modelled(circuit, bits)[0]
    assert np.array_equal(simulator.run_cycles(bits), expected)
    words = simulator.run_cycles_packed([pack(bits[:, cycle]) for cycle in range(5)])
    assert np.array_equal(words, [pack(expected[:, cycle]) for cycle in range(5)])


def test_a_clocked_simulator_survives_pickling():
    simulator, bits = Simulator(MACHINE), random_bits(20, 4)
    simulator.prepare(1 << 40)
    assert np.array_equal(pickle.loads(pickle.dumps(simulator)).run_cycles(bits), simulator.run_cycles(bits))


@pytest.mark.parametrize("name", ["s1423.bench", "s5378_retimed.aig"])
def test_public_circuits_agree_with_the_model(corpus, name):
    circuit = circuitnn.load(corpus / "clocked" / name)
    simulator, bits = Simulator(circuit), random_bits(3, 30, circuit.inputs.width)
    expected = modelled(circuit, bits)[0]
    for streams in (1, 3):
        simulator.prepare(1 << 40, streams=streams)
        assert np.array_equal(simulator.run_cycles(bits[:streams]), expected[:streams])
