"""The prover: wide circuits against their specs, equivalence beside ABC, mutants, and Dask's overhead.

CIRCUITNN_PAIRS=voter,div limits the EPFL pairs to those named.
"""

import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from math import inf
from pathlib import Path

import circuitnn
from benchmarks import mutants
from benchmarks.families import FAMILIES
from benchmarks.measure import CIRCUITNN, abc, best_seconds, print_table
from circuitnn.logic.lowering import lower
from circuitnn.prove.cluster import as_executor, thread_count
from circuitnn.prove.methods import partitioning
from circuitnn.prove.timer import TurnTimer

_SECONDS_A_PAIR = 120
# log2 is settled by trying all 2^32 inputs.
_OUR_SECONDS = {"log2": 300}
# ABC spends its whole time limit on these.
_LAST = ["sin", "log2", "multiplier"]
_MUTANTS = 1000


def run(corpus: Path) -> None:
    print_table("Against a spec", ["circuit", "bits", "gates", "verdict", "method", "s"], _families())
    with tempfile.TemporaryDirectory() as scratch:
        header = ["mutants", "both find a bug", "both prove equal", "disagree or undecided"]
        print_table("Mutants, beside ABC's cec", header, [_mutants(corpus, Path(scratch))])
        header = ["executor", "threads", "s", "billion vectors/s", "time over threads'"]
        print_table("All 2^36 inputs of a multiplier's middle bit", header, _executors())
        header = ["pair", "verdict", "method", "circuitnn s", "ABC", "ABC s"]
        print_table("epfl against epfl_best, whole commands", header, _pairs(corpus, Path(scratch)))


def _families() -> Iterator[list[object]]:
    for family in FAMILIES:
        for width in 64, 128:
            circuit = circuitnn.from_dict(family(width))
            began = time.perf_counter()
            verdict = circuitnn.verify(circuit)
            seconds = time.perf_counter() - began
            name = family.__name__.replace("_", " ")
            yield [name, width, len(circuit.gates), verdict.status, verdict.method, seconds]


def _mutants(corpus: Path, scratch: Path) -> list[object]:
    verdicts = Counter((each.ours, each.abc) for each in mutants.judge(corpus, range(_MUTANTS), scratch))
    failed, proved = verdicts["failed", "failed"], verdicts["proved", "proved"]
    return [_MUTANTS, failed, proved, _MUTANTS - failed - proved]


def _executors() -> Iterator[list[object]]:
    """The search is run directly, so that no other method can take the proof away from it."""
    from distributed import Client, LocalCluster

    products = {"p": "(a * b)[17]", "q": "(b * a)[17]"}
    logic, outputs = lower(
        circuitnn.from_dict({"inputs": {"a": 18, "b": 18}, "outputs": [*products], "gates": products})
    )
    wrong, threads = [logic.xor(*outputs)], thread_count(None)
    assert wrong != [0], "the two products were built alike"

    def seconds(executor) -> float:
        return best_seconds(lambda: partitioning.search(logic, wrong, TurnTimer(inf), executor), repeats=1)

    local = seconds(None)
    yield ["threads", threads, local, 2**36 / local / 1e9, 1.0]
    cluster = LocalCluster(n_workers=threads, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        remote = seconds(as_executor(client))
    yield ["Dask, fresh worker processes", threads, remote, 2**36 / remote / 1e9, remote / local]


def _pairs(corpus: Path, scratch: Path) -> Iterator[list[object]]:
    best = {path.name.partition("_size")[0]: path for path in sorted(corpus.glob("epfl_best/*_size*"))}
    chosen = os.environ.get("CIRCUITNN_PAIRS")
    names = chosen.split(",") if chosen else list(best)
    totals = [0.0, 0.0]
    for name in sorted(names, key=lambda name: _LAST.index(name) if name in _LAST else -1):
        original = corpus / "epfl" / f"{name}.aig"
        ours = _ours(original, best[name], _OUR_SECONDS.get(name, _SECONDS_A_PAIR))
        theirs = _theirs(original, best[name], scratch)
        if theirs[0] == "proved" and theirs[1] > 1:
            totals = [totals[0] + ours[2], totals[1] + theirs[1]]
        yield [name, *ours, *theirs]
    yield ["those that ABC proves in over 1 s", "", "", totals[0], "", totals[1]]


def _ours(original: Path, best: Path, limit: int) -> tuple[str, str, float]:
    options = ["--against", str(original), "--match", "position", "--timeout", str(limit), "--format", "json"]
    began = time.perf_counter()
    report = subprocess.run([CIRCUITNN, "verify", str(best), *options], capture_output=True, check=False)
    [verdict] = json.loads(report.stdout)
    return verdict["status"], verdict["method"], time.perf_counter() - began


def _theirs(original: Path, best: Path, scratch: Path) -> tuple[str, float]:
    graph = scratch / "best.aig"
    began = time.perf_counter()
    try:
        report = abc(f"read {best}; strash; write_aiger {graph}; &cec {original} {graph}", _SECONDS_A_PAIR)
    except subprocess.TimeoutExpired:
        report = ""
    status = (
        "proved" if "are equivalent" in report else "failed" if "NOT EQUIVALENT" in report else "undecided"
    )
    return status, time.perf_counter() - began
