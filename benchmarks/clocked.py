"""Clocked circuits, beside Verilator."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import circuitnn
from benchmarks.measure import best_in_turns, best_seconds, print_table
from benchmarks.verilator import ROW_STEP, Verilator
from circuitnn.model.ports import Bits
from circuitnn.simulate.packing import pack
from circuitnn.simulate.simulator import Simulator

CIRCUITS = ["s1423", "s5378", "s15850", "s38417"]
CYCLES = 1 << 16
STREAMS = 4096
STREAM_CYCLES = 256
ROUNDS = 3
# Threads are timed by the clock, which other programs disturb more.
REPEATS = 50


def run(corpus: Path) -> None:
    one, many = zip(*(_rows(corpus / "clocked" / f"{name}.bench") for name in CIRCUITS), strict=True)
    print_table(
        f"One stream of {CYCLES:,} random cycles: millions of cycles a second, and CPU seconds to set up",
        ["circuit", "Verilator", "circuitnn", "× Verilator", "its build s", "our set-up s", "share"],
        one,
    )
    print_table(
        f"{STREAMS:,} streams of {STREAM_CYCLES} cycles on one core, in millions of cycles a second",
        ["circuit", "packed", "× Verilator", "× it, on all cores", "bytes", "× Verilator", "× moving them"],
        many,
    )


def _rows(path: Path) -> tuple[Sequence[object], Sequence[object]]:
    start = time.process_time()
    simulator = Simulator(circuitnn.load(path), threads=1)
    simulator.prepare(1 << 40)
    simulator.run_cycles(_random_bits(simulator, 1))
    set_up = time.process_time() - start

    peer, bits = Verilator(path), _random_bits(simulator, CYCLES)
    rows, expected = _packed_rows(bits), _packed_rows(simulator.run_cycles(bits))
    results = np.zeros_like(expected)
    streams = _random_bits(simulator, STREAMS, STREAM_CYCLES)
    simulator.prepare(1 << 40, streams=STREAMS)
    words, outputs = _packed_streams(streams), simulator.run_cycles(streams)
    jobs = [
        lambda: peer.run(rows, results),
        lambda: simulator.run_cycles(bits),
        lambda: simulator.run_cycles_packed(words),
        lambda: simulator.run_cycles(streams),
        lambda: (streams.max(), outputs.fill(1)),
    ]
    assert np.array_equal(outputs[-1], simulator.run_cycles(streams[-1]))
    assert np.array_equal(simulator.run_cycles_packed(words), _packed_streams(outputs))
    cycles = np.array([CYCLES] * 2 + [STREAMS * STREAM_CYCLES] * 3)
    theirs, ours, packed, unpacked, moving = cycles / best_in_turns(jobs, ROUNDS) / 1e6
    assert np.array_equal(results, expected)
    threaded = Simulator(simulator.circuit)
    threaded.prepare(1 << 40, streams=STREAMS)
    shared = cycles[-1] / best_seconds(lambda: threaded.run_cycles_packed(words), REPEATS) / 1e6
    return (
        (path.stem, theirs, ours, ours / theirs, peer.build_seconds, set_up, set_up / peer.build_seconds),
        (path.stem, packed, packed / theirs, shared / theirs, unpacked, unpacked / theirs, moving / unpacked),
    )


def _random_bits(simulator: Simulator, *shape: int) -> Bits:
    return np.random.default_rng(0).integers(0, 2, (*shape, simulator.circuit.inputs.width), np.uint8)


def _packed_rows(bits: Bits) -> Bits:
    rows = np.packbits(bits, axis=1, bitorder="little")
    return np.pad(rows, [(0, 0), (0, -rows.shape[1] % ROW_STEP)])


def _packed_streams(bits: Bits) -> np.ndarray:
    return pack(bits.reshape(STREAMS, -1)).reshape(*bits.shape[1:], -1)
