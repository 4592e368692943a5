"""Every ISCAS'85 and EPFL circuit beside straight-line C, and beside the cost of only moving its words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import circuitnn
from benchmarks.c_baseline import CBaseline
from benchmarks.measure import best_in_turns, print_table
from circuitnn.logic.lowering import lower
from circuitnn.simulate.packing import random_words
from circuitnn.simulate.simulator import Simulator

# gcc needs many minutes for this one, which has 557 operations a port.
LEFT_OUT = "hyp"
WORDS = 1 << 15
# A job grows until its words take this much, so that none is timed on the overhead of a call.
LEAST_BYTES = 1 << 23
ROUNDS = 3


def run(corpus: Path) -> None:
    paths = [*sorted(corpus.glob("iscas85/*.bench")), *sorted(corpus.glob("epfl/*.aig"))]
    print_table(
        "Simulator.run_packed on one core. Moving is one pass over the inputs and one over the outputs",
        ["circuit", "ports", "operations", "words", "ms", "× C", "× moving", "with out=, × moving"],
        (_row(path) for path in paths if path.stem != LEFT_OUT),
    )


def _row(path: Path) -> Sequence[object]:
    circuit = circuitnn.load(path)
    logic, outputs = lower(circuit)
    ports = logic.input_count + len(outputs)
    n = max(WORDS, 1 << (LEAST_BYTES // (8 * ports)).bit_length())
    words, out = (
        random_words(np.random.default_rng(0), logic.input_count, n),
        np.empty((len(outputs), n), np.uint64),
    )
    baseline, transposed, expected = CBaseline(logic, outputs), words.T.copy(), out.T.copy()
    simulator = Simulator(circuit, threads=1)
    simulator.prepare(1 << 40)
    jobs = [
        lambda: baseline.run(transposed, expected),
        lambda: (words.max(), out.fill(1)),
        lambda: simulator.run_packed(words),
        lambda: simulator.run_packed(words, out=out),
    ]
    in_c, moving, ours, given = best_in_turns(jobs, ROUNDS)
    assert np.array_equal(out, expected.T) and np.array_equal(simulator.run_packed(words), out)
    return path.stem, ports, logic.operation_count, n, 1e3 * ours, in_c / ours, ours / moving, given / moving
