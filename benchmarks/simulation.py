"""The engine beside straight-line C, onnxruntime and a plain copy of the data."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

import circuitnn
from benchmarks import ports
from benchmarks.c_baseline import CBaseline
from benchmarks.measure import best_seconds, measure_process, print_table
from circuitnn.logic.lowering import lower
from circuitnn.model.builder import CircuitBuilder
from circuitnn.model.circuit import Circuit
from circuitnn.model.perceptron import Perceptron
from circuitnn.simulate.engine import Engine
from circuitnn.simulate.packing import random_words
from circuitnn.simulate.simulator import Simulator

Row = Sequence[object]

EPFL = ["sin", "arbiter", "voter", "multiplier", "log2", "mem_ctrl", "div"]
# These played no part in the engine's design.
UNTUNED = [
    "iscas85/c6288.bench",
    "iscas85/c7552.bench",
    "epfl_best/multiplier_size_2024.blif",
    "epfl_best/div_size_2024.blif",
]
BYTES = ["iscas85/c17.bench", "iscas85/c6288.bench", "epfl/adder.aig", "epfl/voter.aig"]
FIRST_CALLS = [64, 1 << 14, 1 << 18, 1 << 22]
WORDS = 1 << 15
REPEATS = 7


def run(corpus: Path) -> None:
    print_table(
        f"Simulator.run_packed on {64 * WORDS:,} vectors, in billions of operations a second",
        [
            "circuit",
            "operations",
            "set-up s",
            "C",
            "one core",
            "× C",
            "two cores × one",
            "AVX2 × C",
            "tape × C",
        ],
        (_packed_row(corpus / name) for name in [*(f"epfl/{name}.aig" for name in EPFL), *UNTUNED]),
    )
    ports.run(corpus)
    print_table(
        "Wide gates: Simulator.run beside onnxruntime in float32, in millions of vectors a second",
        [
            "network",
            "threads",
            "set-up s",
            "onnxruntime",
            "circuitnn",
            "ratio",
            "onnxruntime's wrong vectors",
        ],
        _wide_rows(corpus),
    )
    print_table(
        "Simulator.run on 200 MB of bytes in and out, on one core",
        ["circuit", "inputs", "outputs", "GB/s", "× the time to read the input and fill a result"],
        (_byte_row(corpus / name) for name in BYTES),
    )
    print_table(
        "A first call, with lowering and all set-up, in seconds",
        ["circuit", *(f"{vectors:,} vectors" for vectors in FIRST_CALLS)],
        (_first_call_row(corpus / name) for name in ["epfl/sin.aig", "epfl/div.aig"]),
    )
    print_table(
        "An exhaustive sweep of 2^28 assignments, on one core",
        ["circuit", "operations", "seconds", "billions of operations a second"],
        [_sweep_row(corpus / "epfl/log2.aig")],
    )
    print_table(
        "Loading and simulating 2^20 vectors in a fresh process",
        ["circuit", "seconds", "peak MB"],
        (_memory_row(corpus / name) for name in ["epfl/hyp.aig", "crypto/sha256.aig"]),
    )


def _prepared(circuit: Circuit, threads: int, simd: str = "") -> tuple[Simulator, float]:
    """A simulator with all of its tuning done, and the seconds that this took."""
    start = time.perf_counter()
    with patch.dict(os.environ, {"CIRCUITNN_SIMD": simd} if simd else {}):
        simulator = Simulator(circuit, threads)
        simulator.prepare(1 << 40)
    return simulator, time.perf_counter() - start


def _packed_row(path: Path) -> Row:
    circuit = circuitnn.load(path)
    logic, outputs = lower(circuit)
    operations = len(Engine(logic, outputs).cone.nodes)
    words = random_words(np.random.default_rng(0), logic.input_count, WORDS)
    baseline = CBaseline(logic, outputs)
    transposed, expected = words.T.copy(), np.zeros((WORDS, len(outputs)), np.uint64)
    in_c = best_seconds(lambda: baseline.run(transposed, expected))

    def seconds(simulator: Simulator | Engine) -> float:
        assert np.array_equal(simulator.run_packed(words), expected.T)
        return best_seconds(lambda: simulator.run_packed(words), REPEATS)

    simulator, set_up = _prepared(circuit, threads=1)
    one, two = seconds(simulator), seconds(_prepared(circuit, threads=2)[0])
    avx2 = seconds(_prepared(circuit, threads=1, simd="avx2")[0])
    on_tape = Engine(logic, outputs, threads=1, unroll_after=1 << 60)
    on_tape.backend_for(1 << 40)
    tape = seconds(on_tape)
    work = operations * 64 * WORDS / 1e9
    return (
        path.name,
        operations,
        set_up,
        work / in_c,
        work / one,
        in_c / one,
        one / two,
        in_c / avx2,
        in_c / tape,
    )


def _wide_rows(corpus: Path) -> Iterator[Row]:
    layered = [circuitnn.load(path) for path in sorted(corpus.glob("threshold/binarized_*.th"))]
    for circuit in [_sign_network([784, 256, 10]), *layered]:
        bits = np.random.default_rng(0).integers(0, 2, (1 << 16, circuit.inputs.width), np.uint8)
        for threads in (1, 2):
            yield _wide_row(circuit, bits, threads)


def _in_onnxruntime(circuit: Circuit, bits: np.ndarray, threads: int) -> tuple[float, np.ndarray]:
    """Seconds and outputs. It gets its best batch size, and its input already converted."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(_float32_model(circuit), options)
    floats = bits.astype(np.float32)

    def in_batches(size: int) -> list[np.ndarray]:
        return [session.run(None, {"x0": floats[at : at + size]})[0] for at in range(0, len(bits), size)]

    seconds = min(best_seconds(partial(in_batches, size)) for size in (512, 4096, len(bits)))
    return seconds, np.concatenate(in_batches(4096))


def _wide_row(circuit: Circuit, bits: np.ndarray, threads: int) -> Row:
    theirs, rounded = _in_onnxruntime(circuit, bits, threads)
    simulator, set_up = _prepared(circuit, threads)
    exact = simulator.run(bits)
    ours = best_seconds(lambda: simulator.run(bits), REPEATS)
    wrong = int((rounded != exact).any(axis=1).sum())
    return (
        circuit.name,
        threads,
        set_up,
        len(bits) / theirs / 1e6,
        len(bits) / ours / 1e6,
        theirs / ours,
        wrong,
    )


def _sign_network(sizes: Sequence[int]) -> Circuit:
    """Dense layers with random weights of ±1, each neuron firing about half of the time."""
    rng = np.random.default_rng(0)
    builder = CircuitBuilder()
    signals = [f"x{index}" for index in range(sizes[0])]
    for name in signals:
        builder.add_input(name)
    for layer, size in enumerate(sizes[1:]):
        names = [f"h{layer}_{index}" for index in range(size)]
        for name, weights in zip(names, rng.choice([-1, 1], (size, len(signals))).tolist(), strict=True):
            builder.add_gate(name, signals, Perceptron(tuple(weights), -sum(weights) // 2))
        signals = names
    for name in signals:
        builder.add_output(name)
    return builder.build("-".join(map(str, sizes)))


def _float32_model(circuit: Circuit) -> bytes:
    """A strictly layered circuit as one dense product and one comparison a layer, with its own weights."""
    nodes, arrays = [], {}
    signals = circuit.inputs.names
    for level in range(1, circuit.depth + 1):
        gates = [gate for gate in circuit.gates if circuit.levels[gate.name] == level]
        row = {name: index for index, name in enumerate(signals)}
        weights = arrays[f"w{level}"] = np.zeros((len(signals), len(gates)), np.float32)
        for column, gate in enumerate(gates):
            weights[[row[name] for name in gate.inputs], column] = gate.perceptron.weights
        arrays[f"t{level}"] = np.array([-gate.perceptron.bias for gate in gates], np.float32)
        nodes += [
            helper.make_node("MatMul", [f"x{level - 1}", f"w{level}"], [f"sum{level}"]),
            helper.make_node("Greater", [f"sum{level}", f"t{level}"], [f"fires{level}"]),
            helper.make_node("Cast", [f"fires{level}"], [f"x{level}"], to=TensorProto.FLOAT),
        ]
        signals = tuple(gate.name for gate in gates)
    assert signals == circuit.drivers
    ends = [
        [helper.make_tensor_value_info(f"x{level}", TensorProto.FLOAT, None)] for level in (0, circuit.depth)
    ]
    tensors = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = helper.make_graph(nodes, circuit.name, *ends, tensors)
    return helper.make_model(
        graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]
    ).SerializeToString()


def _byte_row(path: Path) -> Row:
    circuit = circuitnn.load(path)
    inputs, outputs = circuit.inputs.width, circuit.outputs.width
    vectors = 200_000_000 // (inputs + outputs)
    bits = np.random.default_rng(0).integers(0, 2, (vectors, inputs), np.uint8)
    simulator, _ = _prepared(circuit, threads=1)
    ours = best_seconds(lambda: simulator.run(bits), REPEATS)
    moving = best_seconds(lambda: (bits.max(), np.ones((vectors, outputs), np.uint8)), REPEATS)
    return path.name, inputs, outputs, 0.2 / ours, ours / moving


def _first_call_row(path: Path) -> Row:
    circuit = circuitnn.load(path)
    batches = [random_words(np.random.default_rng(0), circuit.inputs.width, n // 64) for n in FIRST_CALLS]
    return path.name, *(
        best_seconds(lambda w=words: Simulator(circuit, 1).run_packed(w), 1) for words in batches
    )


def _sweep_row(path: Path) -> Row:
    """Looks for an input that makes every output 1. There is none in this range."""
    logic, outputs = lower(circuitnn.load(path))
    engine = Engine(logic, [logic.all_of(outputs)], threads=1)
    assert engine.first_hit(0, 1 << 28) is None
    seconds = best_seconds(lambda: engine.first_hit(0, 1 << 28), 1)
    operations = len(engine.cone.nodes)
    return path.name, operations, seconds, operations * (1 << 28) / seconds / 1e9


def _memory_row(path: Path) -> Row:
    script = (
        "import sys, numpy, circuitnn\n"
        "circuit = circuitnn.load(sys.argv[1])\n"
        "shape = circuit.inputs.width, 2**14\n"
        "words = numpy.random.default_rng(0).integers(0, 2**64, shape, numpy.uint64)\n"
        "circuitnn.Simulator(circuit).run_packed(words)"
    )
    usage = measure_process(sys.executable, "-c", script, path)
    assert usage.status == 0
    return path.name, usage.seconds, usage.peak_megabytes
