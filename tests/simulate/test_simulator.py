import _thread
import gc
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from random_circuits import exact_outputs, random_circuit

import circuitnn
from circuitnn.logic.graph import Logic
from circuitnn.logic.literals import FALSE
from circuitnn.model.circuit import Circuit
from circuitnn.model.errors import CircuitError
from circuitnn.model.perceptron import Gate, Perceptron
from circuitnn.model.ports import Ports
from circuitnn.simulate import engine, tiers
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.native import backend, jit
from circuitnn.simulate.packing import as_integers, pack, random_words, unpack
from circuitnn.simulate.simulator import Simulator
from circuitnn.simulate.sums import SummingLogic, logic_for
from circuitnn.simulate.threads import run_parts

CIRCUIT = random_circuit(3, inputs=6, gates=20, outputs=4)
TABLE = np.array(
    [exact_outputs(CIRCUIT, [row >> bit & 1 for bit in range(6)]) for row in range(64)], np.uint8
)


def sample(count, seed=0):
    """Random vectors for CIRCUIT, and their outputs."""
    bits = np.random.default_rng(seed).integers(0, 2, (count, 6), np.uint8)
    return bits, TABLE[bits @ (1 << np.arange(6))]


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.fixture(params=[0, 1 << 40], ids=["fresh", "prepared"])
def simulator(request, monkeypatch):
    """With parts so small that every test spans several."""
    monkeypatch.setattr(engine, "_PART_WORK", 1)
    made = Simulator(CIRCUIT, threads=3)
    made.prepare(request.param)
    return made


def test_bits_may_be_of_any_real_type_and_layout(simulator):
    bits, expected = sample(10_001)
    assert len(np.unique(expected, axis=0)) > 2
    forms = [bits.astype(dtype) for dtype in (bool, np.int8, np.int64, ">i4", np.float16, np.float64)]
    forms += [bits.tolist(), np.asfortranarray(bits), np.repeat(bits, 2, axis=1)[:, ::2], unaligned(bits)]
    forms += [np.asfortranarray(bits, np.float32), bits[::-1].copy()[::-1]]
    for form in forms:
        found = simulator.run(form)
        assert found.dtype == np.uint8
        assert np.array_equal(found, expected)


def test_words_may_be_of_any_layout(simulator):
    bits, expected = sample(64 * 203)
    words = pack(bits)
    forms = [words, words.view(np.int64), words.astype(">u8"), words.tolist(), np.asfortranarray(words)]
    forms += [unaligned(words), words[::-1].copy()[::-1], np.repeat(words, 2, axis=1)[:, ::2]]
    for form in forms:
        found = simulator.run_packed(form)
        assert found.dtype == np.uint64
        assert np.array_equal(found, pack(expected))


def test_results_go_to_an_array_of_any_layout(simulator):
    bits, expected = sample(64 * 203)
    for run, given, wanted in (
        (simulator.run, bits, expected),
        (simulator.run_packed, pack(bits), pack(expected)),
    ):
        wider = np.zeros((len(wanted), 2 * wanted.shape[1]), wanted.dtype)
        forms = [np.zeros_like(wanted), np.zeros_like(wanted, order="F"), np.zeros_like(wanted)[::-1]]
        for out in *forms, wider[:, 1 : 1 + wanted.shape[1]], wider[:, ::2]:
            assert run(given, out=out) is out
            assert np.array_equal(out, wanted)


def test_results_may_overwrite_the_input(simulator):
    bits, expected = sample(64 * 203)
    memory = np.zeros((6, 303), np.uint64)
    memory[:, :203] = pack(bits)
    assert np.array_equal(simulator.run_packed(memory[:, :203], out=memory[:4, 100:]), pack(expected))


@pytest.mark.parametrize(
    ("out", "found"),
    [
        ([[0]] * 4, "a list"),
        (np.zeros((4, 2), np.uint64), r"\(4, 2\) of uint64"),
        (np.zeros((4, 1), np.uint8), r"\(4, 1\) of uint8"),
        (np.broadcast_to(np.uint64(0), (4, 1)), "a read-only one"),
    ],
)
def test_an_array_that_cannot_hold_the_results_is_refused(out, found):
    with pytest.raises(CircuitError, match=rf"out must be a writable array \(4, 1\) of uint64, not {found}"):
        Simulator(CIRCUIT).run_packed(np.zeros((6, 1), np.uint64), out=out)


def test_memory_is_reused_only_once_every_view_of_a_result_is_gone():
    simulator, (bits, expected) = Simulator(CIRCUIT), sample(1 << 17)
    view = simulator.run(bits)[5:].T[1]
    other = simulator.run(1 - bits)
    assert np.array_equal(view, expected[5:, 1]) and not np.shares_memory(view, other)
    address = other.ctypes.data
    del other
    again = simulator.run(bits)
    assert again.ctypes.data == address and np.array_equal(again, expected)
    assert not np.shares_memory(again, simulator.run(bits))


def test_empty_input_gives_empty_output(simulator):
    assert simulator.run([]).shape == simulator.run(np.zeros((0, 6), bool)).shape == (0, 4)
    assert simulator.run_packed(np.zeros((6, 0), np.uint64)).shape == (4, 0)


@pytest.mark.parametrize("vectors", [0, 1 << 40])
def test_there_may_be_no_inputs_or_no_outputs(vectors):
    constants, nothing = Engine(Logic(0), [1, 0]), Engine(Logic(2), [])
    constants.backend_for(vectors)
    nothing.backend_for(vectors)
    assert constants.run(np.zeros((600, 0), np.uint8)).tolist() == [[1, 0]] * 600
    assert constants.run_packed(np.zeros((0, 1), np.uint64)).tolist() == [[2**64 - 1], [0]]
    assert nothing.run(np.zeros((600, 2), np.uint8)).shape == (600, 0)
    assert nothing.run_packed(np.zeros((2, 3), np.uint64)).shape == (0, 3)
    assert (constants.first_hit(0, 1), nothing.first_hit(0, 4)) == (0, None)


@pytest.mark.parametrize("value", [np.uint8(2), np.int8(-1), 256, 257, -1, 0.5, np.nan, np.inf])
def test_the_first_value_that_is_no_bit_is_named(simulator, value):
    bits = sample(20_000)[0].astype(np.asarray(value).dtype)
    bits[9000, 4] = bits[19_000, 1] = value
    with pytest.raises(CircuitError, match=rf"bits\[9000, 4\] is {value}, not 0 or 1"):
        simulator.run(bits)


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("run", np.zeros((4, 5)), r"shape \(vectors, 6\), not \(4, 5\)"),
        ("run", np.zeros((6, 9)), "transposed"),
        ("run", [0] * 6, "add an axis"),
        ("run", None, "shape"),
        ("run", [[0] * 6, [0]], "equal length"),
        ("run", [list("010101")], "must be 0 or 1"),
        ("run", np.zeros((1, 6), complex), "complex"),
        ("run_packed", np.zeros((9, 6), np.uint64), r"(?s)shape \(6, n\).*transposed"),
        ("run_packed", np.zeros((6, 8), np.uint8), "uint64, not uint8"),
        ("run_packed", np.zeros((6, 8)), "uint64, not float64"),
        ("run_packed", [[2**64]] * 6, "64-bit"),
        ("run_packed", [[0.5]] * 6, "64-bit"),
    ],
)
def test_wrong_arrays_are_refused(method, given, message):
    with pytest.raises(CircuitError, match=message):
        getattr(Simulator(CIRCUIT), method)(given)


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2"])
def test_wrong_thread_counts_are_refused(threads):
    with pytest.raises(CircuitError, match="threads"):
        Simulator(CIRCUIT, threads)


def test_only_a_circuit_is_simulated():
    with pytest.raises(CircuitError, match="needs a Circuit"):
        Simulator("adder.yaml")


def test_a_misspelt_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("CIRCUITNN_SIMD", "avx3")
    with pytest.raises(CircuitError, match="avx512, avx2, portable"):
        Simulator(CIRCUIT).prepare(1 << 40)


def test_threads_share_a_simulator_while_it_compiles(monkeypatch):
    monkeypatch.setattr(tiers, "_LLVM_WORK", 0)
    shared = Simulator(CIRCUIT, threads=2)

    def agrees(seed):
        bits, expected = sample(50_000, seed)
        return np.array_equal(shared.run(bits), expected)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(agrees, range(40)))


def test_a_simulator_survives_pickling(simulator):
    bits, expected = sample(100)
    assert np.array_equal(pickle.loads(pickle.dumps(simulator)).run(bits), expected)


def test_each_kernel_is_built_once_and_only_when_the_work_has_added_up(monkeypatch):
    built, build = [], backend.NativeBackend
    monkeypatch.setattr(
        backend, "NativeBackend", lambda cone, unrolled: built.append(unrolled) or build(cone, unrolled)
    )
    growing = Simulator(random_circuit(0, inputs=100, gates=1500, outputs=1000))
    words = random_words(np.random.default_rng(0), 100, 256)
    first = growing.run_packed(words)
    assert built == []
    for _ in range(70):
        assert np.array_equal(growing.run_packed(words), first)
    assert built == [False, True]


def test_a_dense_layer_is_not_spelt_out_in_adders():
    rng = np.random.default_rng(0)
    weights, bits = rng.integers(-999, 1000, (40, 300)), rng.integers(0, 2, (5000, 300))
    inputs, outputs = [f"x{index}" for index in range(300)], [f"y{index}" for index in range(40)]
    # The first vector is a tie at every gate.
    biases = -weights @ bits[0]
    gates = [
        Gate(name, tuple(inputs), Perceptron(tuple(row), bias))
        for name, row, bias in zip(outputs, weights.tolist(), biases.tolist(), strict=True)
    ]
    layer = Circuit(Ports(inputs), Ports(outputs), tuple(gates), tuple(outputs))
    assert isinstance(logic_for(layer), SummingLogic)
    assert not isinstance(logic_for(CIRCUIT), SummingLogic)
    dense = Simulator(layer)
    for vectors in (0, 1 << 40):
        dense.prepare(vectors)
        assert np.array_equal(dense.run(bits), bits @ weights.T + biases > 0)


@pytest.mark.parametrize("simd", ["avx512", "avx2", "portable"])
def test_the_epfl_multiplier_multiplies(corpus, simd, monkeypatch):
    monkeypatch.setenv("CIRCUITNN_SIMD", simd)
    multiplier = Simulator(circuitnn.load(corpus / "epfl/multiplier.aig"))
    multiplier.prepare(1 << 40)
    bits = np.random.default_rng(0).integers(0, 2, (5000, 128), np.uint8)
    a, b, product = (as_integers(pack(part.T)) for part in (bits[:, :64], bits[:, 64:], multiplier.run(bits)))
    assert product == [x * y for x, y in zip(a, b, strict=True)]


@pytest.mark.parametrize(
    ("features", "limit", "chosen"),
    [
        ("avx2 avx512f avx512bw avx512dq avx512vl", "", "avx512"),
        ("avx2 avx512f avx512bw avx512dq avx512vl", "AVX2", "avx2"),
        ("avx2 avx512f", "", "avx2"),
        ("avx2", "avx512", "avx2"),
        ("sse2 avx", "", "portable"),
    ],
)
def test_no_instruction_is_used_that_the_processor_lacks(features, limit, chosen, monkeypatch):
    monkeypatch.setattr(jit, "host_features", lambda: frozenset(features.split()))
    monkeypatch.setenv("CIRCUITNN_SIMD", limit)
    assert jit.best_simd() == chosen


def test_code_in_a_reference_cycle_is_freed_cleanly():
    bits, expected = sample(100)
    for _ in range(5):
        looped = Simulator(CIRCUIT)
        looped.prepare(1 << 40)
        looped.itself = looped
        gc.collect()
        assert np.array_equal(looped.run(bits), expected)


def test_an_error_on_another_thread_reaches_the_caller():
    failed = threading.Event()

    def job(part):
        if threading.current_thread() is not threading.main_thread():
            failed.set()
            raise MemoryError
        failed.wait(30)

    with pytest.raises(MemoryError):
        run_parts(job, range(2), threads=2)


def test_a_tiny_job_does_not_import_llvm():
    script = (
        "import sys, circuitnn\n"
        "circuit = circuitnn.loads('{inputs: [a, b, c], outputs: [y], gates: {y: a ^ b ^ c}}')\n"
        "simulator = circuitnn.Simulator(circuit)\n"
        "print(simulator.run([[1, 1, 1]] * 10_000).sum(), 'llvmlite' in sys.modules)"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "10000 False\n"


def test_memory_beyond_the_result_is_bounded():
    ready = Simulator(CIRCUIT, threads=1)
    ready.prepare(1 << 40)
    bits = np.broadcast_to(np.ones(6, np.float32), (10_000_000, 6))
    tracemalloc.start()
    results = ready.run(bits)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (results[::9973] == TABLE[63]).all()
    assert peak < results.nbytes + 20_000_000


def test_large_results_are_whole_on_several_threads():
    logic = Logic(2)
    words = random_words(np.random.default_rng(0), 2, 600_001)
    found = Engine(logic, [logic.and_(2, 4), 3], threads=2)
    found.backend_for(1 << 40)
    assert np.array_equal(found.run_packed(words), [words[0] & words[1], ~words[0]])


@pytest.mark.parametrize("threads", [1, 3])
def test_a_sweep_gives_the_lowest_hit_of_all_its_parts(threads, monkeypatch):
    monkeypatch.setattr(engine, "_PART_WORK", 1 << 20)
    logic = Logic(40)
    at_least_7_million = logic.all_of(logic.inputs[20:23])
    swept = Engine(logic, [at_least_7_million], threads)
    assert swept.first_hit(0, 1 << 40) == 7 << 20
    assert swept.first_hit(12_345, 7 << 20) is None
    assert swept.first_hit((7 << 20) + 99, 1 << 40) == (7 << 20) + 99
    assert swept.first_hit(7 << 20, 7 << 20) is None


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_sweep_that_would_take_years(threads):
    endless = Engine(Logic(60), [FALSE], threads)
    assert endless.first_hit(0, 1 << 28) is None
    timer = threading.Timer(0.1, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        endless.first_hit(0, 1 << 60)
    timer.join()
    assert endless.first_hit(0, 1 << 28) is None


@pytest.mark.parametrize(("count", "signals"), [(0, 3), (5, 0), (1, 1), (65, 3), (3000, 70), (200, 2000)])
def test_vector_j_is_bit_j_of_the_packed_words(count, signals):
    bits = np.random.default_rng(0).integers(0, 2, (count, signals), np.uint8)
    words = pack(bits)
    vectors = np.arange(64 * words.shape[1], dtype=np.uint64)
    spread = words[:, vectors // 64] >> vectors % 64 & 1
    assert np.array_equal(spread[:, :count], bits.T)
    assert not spread[:, count:].any()
    assert np.array_equal(unpack(words, count), bits)
